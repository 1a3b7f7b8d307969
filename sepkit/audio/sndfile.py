"""WAV, FLAC, Ogg and the other formats of libsndfile."""

import errno
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from sepkit.audio import headers
from sepkit.audio.recording import CHUNK_SAMPLES, Layout, Recording, TruncatedError

_TAGS = (
    "title",
    "artist",
    "album",
    "date",
    "genre",
    "tracknumber",
    "comment",
    "copyright",
    "license",
)
_MAX_TAG_BYTES = 2000
_UNKNOWN_LENGTH = 2**63 - 1
# A read that meets damage returns nothing, so the last one is repeated in pieces of this size.
_SALVAGE_SAMPLES = 1024


def _open(path: Path, *args: Any, **kwargs: Any) -> soundfile.SoundFile:
    # As bytes, a name need not be valid UTF-8.
    name = str(path.absolute()) if sys.platform == "win32" else os.fsencode(path.absolute())
    return soundfile.SoundFile(name, *args, **kwargs)


def probe(path: Path) -> Recording | None:
    """Read the header, or return None if libsndfile would not read the whole file correctly.

    It garbles MP3 that is read in chunks, stops at a guessed length in some, and stops at the
    first stream of a chained Ogg.
    """
    if headers.is_mp3(path) or headers.is_chained_ogg(path) or headers.is_unfinished_wav(path):
        return None
    try:
        file = _open(path)
    except (soundfile.LibsndfileError, TypeError):  # the TypeError is for a name ending in .raw
        return None
    with file:
        evidence = headers.missing_audio(path, file.extra_info, file.frames)
        unsure = file.frames in (0, _UNKNOWN_LENGTH) or file.subtype.startswith("MPEG")
        if file.format == "RAW" or (unsure and not evidence):
            return None
        tags = {name: text for name in _TAGS if (text := getattr(file, name))}
        layout = Layout(file.samplerate, file.channels, file.subtype, tags)
        damage = TruncatedError(path, evidence) if evidence else None
        return Recording(
            path, layout, file.frames / file.samplerate, partial(_decode, path), damage
        )


def _decode(path: Path, start: int) -> Iterator[np.ndarray]:
    if headers.is_unclosed_ogg(path):
        warnings.warn(f"{path} has no end mark, so it may be truncated", stacklevel=2)
    position = start
    for size in (CHUNK_SAMPLES, _SALVAGE_SAMPLES):
        with _open(path) as file, suppress(soundfile.LibsndfileError):
            promised, rate = file.frames, file.samplerate
            # Seeking in Ogg is not exact, and some codecs cannot seek at all.
            exact = file.seekable() and file.format != "OGG"
            reached = file.seek(min(position, promised)) if exact and position else 0
            while len(chunk := file.read(size, "float32", always_2d=True)):
                reached += len(chunk)
                if reached > position:
                    yield chunk[position - reached :]
                    position = reached
        if position >= promised:
            return
    evidence = (
        f"its header promises {promised / rate:.2f} s, but it ends at {position / rate:.2f} s"
    )
    raise TruncatedError(path, evidence)


def encode(path: Path, container: str, layout: Layout, chunks: Iterable[np.ndarray]) -> None:
    """Write (samples, channels) chunks. They must be small: one long write of Ogg crashes."""
    rate, n_channels, written = layout.sample_rate, layout.n_channels, 0
    path.touch()  # Python says why this fails; libsndfile only says "System error"
    try:
        with _open(path, "w", rate, n_channels, layout.subtype, format=container) as file:
            for name in _TAGS:
                if layout.tags.get(name):
                    with suppress(soundfile.LibsndfileError):  # the format has no such tag
                        setattr(file, name, _fitted(layout.tags[name], container))
            for chunk in chunks:
                file.write(chunk)
                written += len(chunk)
        whole = not written or _ends_at(path, written)
    except (soundfile.LibsndfileError, AssertionError):  # soundfile asserts that all was written
        whole = False
    if not whole:
        raise OSError(errno.EIO, "could not be written whole; is the disk full?", str(path))


def _fitted(text: str, container: str) -> str:
    """In most containers, libsndfile cannot read a longer tag back, or spoils the header."""
    limit = None if container in ("FLAC", "OGG") else _MAX_TAG_BYTES
    return text.encode()[:limit].decode(errors="ignore")


def _ends_at(path: Path, n_samples: int) -> bool:
    """Read the end back, because libsndfile ignores a write that fails while it closes a file."""
    with _open(path) as file:
        if file.frames < n_samples or headers.missing_audio(path, file.extra_info, file.frames):
            return False
        return file.format != "FLAC" or file.seek(n_samples - 1) + len(file.read(1)) == n_samples
