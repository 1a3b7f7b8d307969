"""MP3, m4a and the sound of videos, through PyAV. Imported only when needed: it loads slowly."""

import warnings
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import av
import numpy as np

from sepkit.audio import headers
from sepkit.audio.recording import CHUNK_SAMPLES, Layout, Recording, TruncatedError

# Only formats that hold their own audio: a playlist could name other files, or network addresses.
_LOCAL_ONLY = {
    "protocol_whitelist": "file",
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,"
    "mpegts,nistsphere,ogg,wav,wv",
}
# Before version 19, a tag that is not UTF-8 would otherwise stop PyAV from opening the file.
_LENIENT_TAGS = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
_PCM = {"u8": "PCM_U8", "s24": "PCM_24", "s32": "PCM_32", "f32": "FLOAT", "f64": "DOUBLE"}
_TECHNICAL_TAGS = ("encoder", "major_brand", "minor_version", "compatible_brands", "itun", "tlen")
_LONGEST_FRAME = 2048
_SLACK_SECONDS = 0.1  # encoders disagree on whether their delay counts towards the length
_BITS_PER_SAMPLE, _MAX_BITS_PER_SECOND = 3, 128_000  # for each channel of a lossy output


def _open(path: Path, **options: str) -> Any:
    name = f"file:{path.absolute()}"
    return av.open(name, container_options=_LOCAL_ONLY | options, **_LENIENT_TAGS)


def probe(path: Path) -> Recording:
    """Read the header of the first sound track."""
    options = {"ignore_length": "1"} if headers.is_unfinished_wav(path) else {}
    try:
        container = _open(path, **options)
    except av.FFmpegError as error:
        raise _unreadable(path) from error
    with container:
        if not container.streams.audio:
            raise ValueError(f"{path} has no sound track; choose a file that has one")
        stream = container.streams.audio[0]
        codec = stream.codec_context
        if not (codec and codec.sample_rate and codec.channels):
            raise _unreadable(path)
        if container.streams.audio[1:]:
            warnings.warn(f"{path} has several sound tracks; reading the first", stacklevel=2)
        if options:
            warnings.warn(f"{path} has no true length in its header; reading it all", stacklevel=2)
        tags = {
            "tracknumber" if name.lower() == "track" else name.lower(): text.encode(
                errors="replace"
            ).decode()
            for name, text in container.metadata.items()
            if not name.lower().startswith(_TECHNICAL_TAGS)
        }
        layout = Layout(codec.sample_rate, codec.channels, _subtype(codec), tags)
        seconds = (container.duration or 0) / av.time_base
        evidence = headers.missing_matroska(path)
        damage = TruncatedError(path, evidence) if evidence else None
        return Recording(path, layout, seconds, partial(_decode, path, options), damage)


def _unreadable(path: Path) -> ValueError:
    return ValueError(
        f"{path} is not audio, or is truncated or damaged; give a whole recording, "
        "such as WAV, FLAC, MP3, Ogg, m4a or a video"
    )


def _subtype(codec: Any) -> str:
    if codec.name.startswith("pcm_"):
        return _PCM.get(codec.name[4:7], "PCM_16")
    if codec.name in ("alac", "flac", "ape", "wavpack") and codec.format.bits > 16:
        return "PCM_24"
    return "PCM_16"


def _decode(path: Path, options: dict[str, str], start: int) -> Iterator[np.ndarray]:
    """Decode from the beginning, because only that counts samples exactly."""
    try:
        with _open(path, **options) as container:
            stream = container.streams.audio[0]
            codec = stream.codec_context
            rate, n_channels = codec.sample_rate, codec.channels
            stated = round(_promised_seconds(container, stream) * rate)
            frames = _as_floats(_frames(path, container, stream), codec.layout, rate)
            chunks = (frame.to_ndarray().reshape(-1, n_channels).copy() for frame in frames)
            position = 0
            for chunk in _without_padding(chunks, stated):
                position += len(chunk)
                if position > start and len(chunk):
                    yield chunk[start - position :]
    except av.FFmpegError as error:
        raise TruncatedError(path, error.strerror.lower()) from error


def _without_padding(chunks: Iterator[np.ndarray], stated: int) -> Iterator[np.ndarray]:
    """Drop what fills the last frame past the `stated` length; more than that is real audio."""
    surplus, position = [], 0
    for chunk in chunks:
        within = max(stated - position, 0)
        position += len(chunk)
        yield chunk[:within]
        if position > stated:
            surplus.append(chunk[within:])
        if not stated or position > stated + _LONGEST_FRAME:
            yield from surplus
            surplus = []


def _as_floats(frames: Iterator[Any], layout: Any, sample_rate: int) -> Iterator[Any]:
    """Long interleaved frames in one layout, even if a joined file changes layout part-way."""
    for _, run in groupby(frames, lambda f: (f.format.name, f.layout.name, f.sample_rate)):
        resampler = av.AudioResampler("flt", layout, sample_rate, frame_size=CHUNK_SAMPLES)
        try:
            for frame in run:
                frame.pts = None
                yield from resampler.resample(frame)
        except TruncatedError:
            yield from resampler.resample(None)
            raise
        yield from resampler.resample(None)


def _frames(path: Path, container: Any, stream: Any) -> Iterator[Any]:
    """Decode every packet, and compare where they end with where the header says they do."""
    tick = float(stream.time_base)
    reached, readable, unreadable, ends_short = 0.0, 0, [], False
    for packet in container.demux(stream):
        ends_short = packet.is_corrupt if packet.size else ends_short
        try:
            yield from packet.decode()
        except av.FFmpegError:
            unreadable.append(readable)
            continue
        readable += packet.size > 0
        if packet.pts is not None:
            reached = max(reached, (packet.pts + (packet.duration or 0)) * tick)
    promised = _promised_seconds(container, stream)
    if reached < promised - _SLACK_SECONDS:
        evidence = f"its header promises {promised:.2f} s, but it ends at {reached:.2f} s"
        raise TruncatedError(path, evidence)
    if ends_short and container.format.name != "wav":  # read to its end, in packets of any size
        raise TruncatedError(path, "it ends in the middle of a frame")
    if unreadable and not readable:
        raise _unreadable(path)
    # What fails before the first good packet, or after the last, is tags and not audio.
    if lost := sum(0 < place < readable for place in unreadable):
        warnings.warn(f"{path} is damaged: left out {lost} unreadable frame(s)", stacklevel=2)


def _promised_seconds(container: Any, stream: Any) -> float:
    """The length that the file states, or 0 where FFmpeg would only guess from the bit rate.

    An MP3 states it in the same header as its encoder's delay, which gives it a start time.
    """
    kind = container.format.name.split(",")[0]
    is_stated = kind in ("mov", "flac") or (kind == "mp3" and stream.start_time)
    return float((stream.duration or 0) * stream.time_base) if is_stated else 0.0


def encode(path: Path, container: str, layout: Layout, chunks: Iterable[np.ndarray]) -> None:
    """Write (samples, channels) chunks, in mono or stereo, as an "mp3" or an "ipod" (m4a)."""
    rate, channels = layout.sample_rate, "mono" if layout.n_channels == 1 else "stereo"
    # An m4a states its length in these units; the default of milliseconds would round it.
    options = {"movie_timescale": str(rate)} if container == "ipod" else {}
    try:
        with av.open(f"file:{path.absolute()}", "w", container, container_options=options) as file:
            for name, text in layout.tags.items():
                file.metadata["track" if name == "tracknumber" else name] = text
            codec = "aac" if container == "ipod" else "libmp3lame"
            stream = file.add_stream(codec, rate, layout=channels)
            bit_rate = min(_BITS_PER_SAMPLE * rate, _MAX_BITS_PER_SECOND)
            stream.codec_context.bit_rate = layout.n_channels * bit_rate
            file.start_encoding()
            position = 0
            for chunk in chunks:
                frame = av.AudioFrame.from_ndarray(chunk.reshape(1, -1), "flt", channels)
                frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), position
                file.mux(with_whole_delay(stream.encode(frame)))
                position += len(chunk)
            # A last packet of padding alone would make an MP3 state too long a length.
            file.mux(with_whole_delay([p for p in stream.encode(None) if p.duration]))
    except av.FFmpegError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def with_whole_delay(packets: list[Any]) -> list[Any]:
    """FFmpeg 9 spreads an MP3's delay over two short packets, and then records only the first's.

    A packet's negative time is all the delay that is still to come, so state that instead.
    """
    for packet in packets:
        if packet.pts < 0 and packet.has_sidedata("skip_samples"):
            skip = packet.get_sidedata("skip_samples")
            skip.update((-packet.pts).to_bytes(4, "little") + bytes(skip)[4:])
            packet.set_sidedata(skip)
    return packets
