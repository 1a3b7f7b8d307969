"""What a file's own bytes say about its length, where the decoders read on without a word."""

import os
import re
from pathlib import Path

# The sizes that recorders write to a pipe, where they cannot come back to fill in the real one.
_PLACEHOLDERS = (0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)
_HEADER_BYTES = 128
_OVERSTATED = re.compile(
    r"^ *(RIFF|RIFX|riff|Riff size|FORM|data|SSND|Data Size) *: (\d+) \(should be (\d+)\)", re.M
)
_LONGEST_OGG_PAGE = 65_307


def peek(path: Path, offset: int = 0, size: int = 1024) -> bytes:
    """Read a few bytes; a negative offset counts from the end."""
    with path.open("rb") as file:
        file.seek(offset if offset >= 0 else max(file.seek(0, os.SEEK_END) + offset, 0))
        return file.read(size)


def is_mp3(path: Path) -> bool:
    """Whether libsndfile would take the file for an MP3, by its first bytes or by its name."""
    head = peek(path)
    named = path.suffix.lower() == ".mp3" and not head.startswith((b"RIFF", b"fLaC", b"OggS"))
    return named or re.match(rb"ID3|\xff[\xe0-\xff]", head) is not None


def is_unfinished_wav(path: Path) -> bool:
    """Whether a WAV's header lacks its true length, as after a crash, a pipe or 4 GiB."""
    head = peek(path)
    if head[:4] != b"RIFF" or head[8:12] != b"WAVE":
        return False
    size, actual = int.from_bytes(head[4:8], "little"), path.stat().st_size - 8
    if size > actual:
        return any(abs(size - placeholder) < _HEADER_BYTES for placeholder in _PLACEHOLDERS)
    # Taggers also write past the stated end, but what they add starts with a name.
    tagged = size > _HEADER_BYTES and re.match(rb"\0?\w{3}", peek(path, size + 8))
    return actual - size > 1024 and not tagged


def missing_audio(path: Path, log: str, n_samples: int) -> str | None:
    """The evidence that a file was cut, given libsndfile's `log` and the samples that it found."""
    for chunk, promised, present in _OVERSTATED.findall(log):
        # Writers disagree on a last byte of padding, and on the 8 bytes of the file's heading.
        if int(promised) > int(present) + (1 if chunk in ("data", "SSND", "Data Size") else 8):
            return _shortfall(int(promised), int(present), "bytes")
    head = peek(path)
    count = re.search(rb"sample_count -i (\d+)", head) if head.startswith(b"NIST") else None
    if count and int(count[1]) > n_samples:
        return _shortfall(int(count[1]), n_samples, "samples")
    if head.startswith(b"NIST") and len(head) < 1024:
        return "it ends inside its header"
    if head.startswith(b"OggS") and not _is_whole(_last_ogg_page(path)):
        return "it ends in the middle of an Ogg page"
    return None


def missing_matroska(path: Path) -> str | None:
    """The evidence that an MKV or WebM file was cut, from the size of its segment (RFC 8794)."""
    before, mark, after = peek(path).partition(b"\x18\x53\x80\x67")
    if not before.startswith(b"\x1a\x45\xdf\xa3") or not after:
        return None
    width = 9 - after[0].bit_length()
    unknown = 2 ** (7 * width) - 1
    size = int.from_bytes(after[:width]) & unknown
    promised, present = len(before + mark) + width + size, path.stat().st_size
    return _shortfall(promised, present, "bytes") if size < unknown and promised > present else None


def _shortfall(promised: int, present: int, unit: str) -> str:
    return f"its header promises {promised:,} {unit}, but {present:,} are there"


def is_chained_ogg(path: Path) -> bool:
    """Whether an Ogg file ends in another stream than it starts with."""
    head = peek(path)
    return head.startswith(b"OggS") and _last_ogg_page(path)[14:18] not in head[14:18]


def is_unclosed_ogg(path: Path) -> bool:
    """Whether an Ogg file lacks its end mark: it was cut between pages, or never got one."""
    page = _last_ogg_page(path) if peek(path).startswith(b"OggS") else b""
    return _is_whole(page) and not page[5] & 4


def _last_ogg_page(path: Path) -> bytes:
    """From the start of the last page to the end of the file; RFC 3533 gives the fields."""
    _, mark, rest = peek(path, -_LONGEST_OGG_PAGE, _LONGEST_OGG_PAGE).rpartition(b"OggS\0")
    return mark + rest if mark else b""


def _is_whole(page: bytes) -> bool:
    return len(page) > 26 and len(page) >= 27 + page[26] + sum(page[27 : 27 + page[26]])
