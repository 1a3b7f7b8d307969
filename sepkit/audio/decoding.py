"""Compressed audio and the sound of videos, through PyAV, which is imported only when needed."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
import soxr

from sepkit.audio import ogg
from sepkit.audio.formats import OPUS_RATES, PCM_CODECS
from sepkit.audio.packets import LONGEST_FRAME, kind_of, origin_of, pieces, stated_end
from sepkit.audio.recording import CHUNK_SAMPLES, SPEAKERS, TAGS, Layout, Recording, Report
from sepkit.audio.timeline import Shifted, keep_time, place
from sepkit.interrupts import between_signals

_OPTIONS = {
    # Only formats that hold their own audio: a playlist could name other files, or addresses.
    "protocol_whitelist": "file",
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,"
    "mpegts,nistsphere,ogg,w64,wav,wv",
}
# So that damage shows: an AVI is read by its index, and bare AAC keeps its true byte positions.
_FLAGS = {"avi": "+sortdts", "aac": "+noparse+nofillin"}


def open_container(path: Path, **options: str) -> Any:
    """Open a local file with FFmpeg."""
    with path.open("rb") as file:
        if file.read(12)[8:] == b"WAVE":  # its header may be stale
            options["ignore_length"] = "1"
    return av.open(f"file:{path.absolute()}", container_options=_OPTIONS | options)


def probe(path: Path) -> Recording:
    """Read the header of the first sound track."""
    unreadable = ValueError(
        f"{path} is not audio, or is truncated or damaged; give a whole recording, "
        "such as WAV, FLAC, MP3, Ogg, m4a or a video"
    )
    try:
        container = open_container(path)
    except av.FFmpegError as error:
        raise unreadable from error
    with container:
        if not container.streams.audio:
            raise ValueError(f"{path} has no sound track; choose a file that has one")
        kind, stream = kind_of(container), container.streams.audio[0]
        codec = stream.codec_context
        if not (codec and codec.sample_rate and codec.channels):
            raise unreadable
        if container.streams.audio[1:]:
            warnings.warn(f"{path} has several sound tracks; reading the first", stacklevel=2)
        rate = codec.sample_rate
        if kind == "ogg" and codec.name == "opus":  # decoded at 48 kHz, whatever was recorded
            recorded = int.from_bytes(codec.extradata[12:16], "little") or rate
            rate = next((allowed for allowed in OPUS_RATES if allowed >= recorded), rate)
        tags = clean_tags((stream if kind == "ogg" else container).metadata)
        tags["tracknumber"] = tags.get("track", "")
        tags = {name: tags[name] for name in TAGS if tags.get(name)}
        filmed = not all(map(is_cover, container.streams.video))
        speakers, order = _speakers(codec)
        layout = Layout(
            rate, codec.channels, _subtype(codec), tags, speakers, path if filmed else None
        )
        seconds = (container.duration or 0) / av.time_base
        return Recording(path, layout, seconds, partial(_decode, path, kind, rate), order)


def is_cover(stream: Any) -> bool:
    """Whether a stream is a still picture, such as an album's cover."""
    return bool(stream.disposition & av.stream.Disposition.attached_pic)


def clean_tags(metadata: dict[str, str]) -> dict[str, str]:
    """Tags with their names in lower case, and valid Unicode."""
    return {name.lower(): text.encode(errors="replace").decode() for name, text in metadata.items()}


def find_speakers(path: Path) -> tuple[str, list[int] | None]:
    """The `speakers` and the `order` of a file that libsndfile reads, which does not tell them."""
    with suppress(av.FFmpegError), open_container(path) as container:
        if codec := container.streams.audio[0].codec_context:
            return _speakers(codec)
    return "", None


def _speakers(codec: Any) -> tuple[str, list[int] | None]:
    names = [channel.name for channel in codec.layout.channels]
    placed = [name for name in SPEAKERS if name in names]
    if len(names) < 3 or len(placed) < len(names):
        return "", None
    return "+".join(placed), [names.index(name) for name in placed]


def _subtype(codec: Any) -> str:
    if codec.name.startswith("pcm_"):
        return next((s for s, name in PCM_CODECS.items() if name[:7] == codec.name[:7]), "PCM_16")
    if codec.name in ("alac", "flac", "ape", "wavpack"):
        return "PCM_24" if codec.format.bits > 16 else "PCM_16"
    return codec.name.upper()


def _decode(path: Path, kind: str, rate: int, start: int, report: Report) -> Iterator[np.ndarray]:
    if kind == "ogg":
        ogg.check(path, report)
    with open_container(path, fflags=_FLAGS.get(kind, "+autobsf")) as container:
        stream, origin = container.streams.audio[0], origin_of(container)
        frames = keep_time(pieces(container, origin, report), report)
        codec = stream.codec_context
        decoded_rate, n_channels = codec.sample_rate, codec.channels
        chunks = place(between_signals(_as_floats(frames, codec, report)), decoded_rate)
        if rate != decoded_rate:
            chunks = _resampled(chunks, decoded_rate, rate, n_channels)
        for chunk in _without_padding(chunks, round((stated_end(container) - origin) * rate)):
            if len(chunk) > start:
                yield chunk[start:]
            start = max(start - len(chunk), 0)


def _as_floats(frames: Shifted, codec: Any, report: Report) -> Shifted:
    """Long (samples, channels) chunks, all in the rate and the layout that the track starts in."""
    layout, n_channels, rate = codec.layout, codec.channels, codec.sample_rate
    for (_, new_rate, new_channels), run in groupby(_gathered(frames), lambda pair: _form(pair[1])):
        if new_rate > rate or new_channels > n_channels:
            report(
                f"changes part-way from {rate} Hz with {n_channels} channel(s) to "
                f"{new_rate} Hz with {new_channels}, and one output cannot hold both"
            )
        resampler = av.AudioResampler("flt", layout, rate)
        for shift, frame in chain(run, [(0.0, None)]):
            parts = [part.to_ndarray().ravel() for part in resampler.resample(frame)]
            yield shift, np.concatenate([np.zeros(0, np.float32), *parts]).reshape(-1, n_channels)


def _gathered(frames: Shifted) -> Shifted:
    """Join the frames that follow each other without a shift: a few long ones convert faster."""
    queue, first_shift, form = av.AudioFifo(), 0.0, None
    for shift, frame in frames:
        previous, form = form, _form(frame)
        if shift or form != previous or queue.samples >= CHUNK_SAMPLES:
            if queue.samples:
                yield first_shift, queue.read()
            queue, first_shift = av.AudioFifo(), shift
        frame.pts = None
        queue.write(frame)
    if queue.samples:
        yield first_shift, queue.read()


def _form(frame: Any) -> tuple[str, int, int]:
    return frame.format.name, frame.sample_rate, frame.layout.nb_channels


def _resampled(
    chunks: Iterable[np.ndarray], old: int, new: int, width: int
) -> Iterator[np.ndarray]:
    resampler = soxr.ResampleStream(old, new, width)
    yield from map(resampler.resample_chunk, chunks)
    yield resampler.resample_chunk(np.zeros((0, width), np.float32), last=True)


def _without_padding(chunks: Iterator[np.ndarray], stated: int) -> Iterator[np.ndarray]:
    """Drop what fills the last frame past the `stated` length; more than that is real audio."""
    surplus, position = [], 0
    for chunk in chunks:
        within = max(stated - position, 0)
        position += len(chunk)
        yield chunk[:within]
        if position > stated:
            surplus.append(chunk[within:])
        if stated <= 0 or position > stated + LONGEST_FRAME:
            yield from surplus
            surplus = []
