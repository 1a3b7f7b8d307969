"""WAV, FLAC, Ogg and the other formats of libsndfile."""

import errno
import io
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from sepkit.audio import ogg
from sepkit.audio.formats import BITS, OGG_ORDER, Format
from sepkit.audio.recording import CHUNK_SAMPLES, TAGS, Layout, Recording, Report

_MAX_TAG_BYTES = 2000
_UNKNOWN_LENGTH = 2**63 - 1
_MP3 = re.compile(rb"ID3|\xff[\xe0-\xff]")
_RECORDER_FORMATS = ("WAV", "WAVEX", "RF64", "AIFF", "AU", "CAF")
# What may follow the samples: a tag, or a chunk, which has a name and a size of a few megabytes.
_LABEL = re.compile(rb"\0?(ID3|APETAGEX|[\w ]{4}(\0|...\0))", re.S)
_STRAY_BYTES = 1024
# libsndfile reads a cut file without a word, but notes the cut in its log.
_SIZES = re.compile(
    r"^ *(RIFF|RIFX|riff|Riff size|FORM|data|SSND|Data Size) *: (\d+) \(should be (\d+)\)", re.M
)
# The sizes that recorders write to a pipe, where they cannot come back to fill in the real one.
_PLACEHOLDERS = (0x7F000000, 0x7FFFF000, 0x80000000, 0xFFFFFFFF, 2**63)


def _open(path: Path, *args: Any, **kwargs: Any) -> soundfile.SoundFile:
    # As bytes, a name need not be valid UTF-8.
    name = str(path.absolute()) if sys.platform == "win32" else os.fsencode(path.absolute())
    return soundfile.SoundFile(name, *args, **kwargs)


def probe(path: Path, salvage: bool) -> Recording | None:
    """Read the header, or return None if the file is one for FFmpeg.

    libsndfile garbles MP3 that is read in chunks. It is the faster for FLAC and Ogg, but knows no
    timestamps, so it cannot follow a gap or find its place again after damage.
    """
    with path.open("rb", buffering=0) as raw:
        head = raw.read(1024)
        raw.seek(0)
        if _MP3.match(head) or (salvage and head.startswith((b"fLaC", b"OggS"))):
            return None
        try:
            # Without its name, from which libsndfile would guess a format.
            file = soundfile.SoundFile(io.FileIO(raw.fileno(), closefd=False))
        except soundfile.LibsndfileError:
            return None
        with file:
            first_byte = raw.tell()
            if file.frames == _UNKNOWN_LENGTH or file.subtype.startswith("MPEG"):
                return None
            if file.format == "OGG" and (file.channels > 2 or not ogg.is_plain(path)):
                return None
            return _describe(path, file, head, first_byte)


def _describe(path: Path, file: Any, head: bytes, first_byte: int) -> Recording | None:
    tags = {name: text for name in TAGS if (text := getattr(file, name))}
    if file.subtype == "OPUS" and (comment := ogg.description(path)):
        tags.setdefault("comment", comment)
    layout = Layout(file.samplerate, file.channels, file.subtype, tags)
    width = file.channels * BITS.get(file.subtype, 0) // 8
    fault, unfinished = _check_sizes(file.extra_info, head, file.frames)
    stated = re.search(r"^data : (\d+)", file.extra_info, re.M)  # for samples of no fixed width
    size = file.frames * width if width else int(stated[1]) if stated else path.stat().st_size
    stale = file.format in _RECORDER_FORMATS and _audio_follows(path, first_byte + size)
    if stale or unfinished:
        warnings.warn(f"{path} has no true length in its header; reading it all", stacklevel=2)
    if not stale:
        return Recording(path, layout, file.frames / file.samplerate, partial(_decode, path, fault))
    if not width:
        return None
    usual = "BIG" if file.format in ("AIFF", "AU", "CAF") else "LITTLE"
    endian = usual if file.endian == "FILE" else file.endian
    seconds = (path.stat().st_size - first_byte) // width / file.samplerate
    return Recording(path, layout, seconds, partial(_decode_bare, path, layout, first_byte, endian))


def _audio_follows(path: Path, offset: int) -> bool:
    """Whether the samples go on past the end that the header states, as after a crash."""
    with path.open("rb") as file:
        file.seek(offset)
        rest = file.read(_STRAY_BYTES)
    return len(rest) == _STRAY_BYTES and not _LABEL.match(rest)


def _check_sizes(log: str, head: bytes, n_samples: int) -> tuple[str | None, bool]:
    """How the file falls short of its header, if it does; whether the header has a placeholder."""
    count = re.match(rb"NIST.*?sample_count -i (\d+)", head, re.S)
    if count and int(count[1]) > n_samples:
        return f"its header promises {int(count[1]):,} samples, but {n_samples:,} are there", False
    for name, *sizes in _SIZES.findall(log):
        promised, present = map(int, sizes)
        if any(abs(promised - placeholder) < 128 for placeholder in _PLACEHOLDERS):
            return None, True
        # Writers disagree on a last byte of padding, and on the 8 bytes of the file's heading.
        if promised > present + (1 if name in ("data", "SSND", "Data Size") else 8):
            return f"its header promises {promised:,} bytes, but {present:,} are there", False
    return None, False


def _decode(path: Path, fault: str | None, start: int, report: Report) -> Iterator[np.ndarray]:
    if fault:
        report(f"is truncated: {fault}")
    with _open(path) as file:
        position = 0
        with suppress(soundfile.LibsndfileError):
            # Seeking in Ogg is not exact, and some codecs cannot seek at all.
            if start and file.seekable() and file.format != "OGG":
                position = file.seek(min(start, file.frames))
            while len(chunk := file.read(CHUNK_SAMPLES, "float32", always_2d=True)):
                position += len(chunk)
                if position > start:
                    yield chunk[start - position :]
        if position != file.frames:
            promised = file.frames / file.samplerate
            report(f"is truncated or damaged: it promises {promised:.2f} s, and holds less")


def _decode_bare(
    path: Path, layout: Layout, first: int, endian: str, start: int, _: Report
) -> Iterator[np.ndarray]:
    """Take everything from the byte `first` on as samples, whatever the header says."""
    width = layout.n_channels * BITS[layout.subtype] // 8
    form = (layout.sample_rate, layout.n_channels, layout.subtype, endian, "RAW")
    with path.open("rb") as raw:
        raw.seek(first + start * width)
        while data := raw.read(CHUNK_SAMPLES * width):
            with soundfile.SoundFile(io.BytesIO(data), "r", *form) as file:
                yield file.read(-1, "float32", always_2d=True)


def encode(path: Path, chosen: Format, layout: Layout, chunks: Iterable[np.ndarray]) -> None:
    """Write (samples, channels) chunks. They must be small: one long write of Ogg crashes."""
    rate, n_channels, written = layout.sample_rate, layout.n_channels, 0
    order = OGG_ORDER.get(layout.speakers) if chosen.container == "OGG" else None
    # In most containers, libsndfile cannot read a longer tag back, or spoils the header.
    limit = None if chosen.container in ("FLAC", "OGG") else _MAX_TAG_BYTES
    path.touch()  # Python says why this fails; libsndfile only says "System error"
    try:
        with _open(path, "w", rate, n_channels, layout.subtype, format=chosen.container) as file:
            for name in TAGS:
                if text := layout.tags.get(name):
                    with suppress(soundfile.LibsndfileError):  # the format has no such tag
                        setattr(file, name, text.encode()[:limit].decode(errors="ignore"))
            for chunk in chunks:
                file.write(chunk[:, order] if order else chunk)
                written += len(chunk)
        whole = not written or _ends_at(path, written)
    except soundfile.LibsndfileError, AssertionError:  # soundfile asserts that all was written
        whole = False
    if not whole:
        raise OSError(errno.EIO, "could not be written whole; is the disk full?", str(path))


def _ends_at(path: Path, n_samples: int) -> bool:
    """Read the end back, because libsndfile ignores a write that fails while it closes a file."""
    with _open(path) as file:
        cut = _check_sizes(file.extra_info, b"", file.frames)[0]
        if (
            cut
            or not n_samples <= file.frames < _UNKNOWN_LENGTH
            or "end-of-stream" in file.extra_info
        ):
            return False
        return file.format != "FLAC" or file.seek(n_samples - 1) + len(file.read(1)) == n_samples
