"""MP3, m4a, Opus, surround sound and videos, through PyAV, which is imported only when needed."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from sepkit.audio.decoding import open_container
from sepkit.audio.formats import PCM_CODECS, Format
from sepkit.audio.recording import Layout
from sepkit.audio.video import copy_streams
from sepkit.interrupts import signals_held

_BITS_PER_SAMPLE, _MAX_BITS_PER_SECOND = 3, 128_000  # for each channel of a lossy output


def encode(path: Path, chosen: Format, layout: Layout, chunks: Iterable[np.ndarray]) -> None:
    """Write (samples, channels) chunks, in place of the first sound track of `layout.video`."""
    options = _options(chosen, layout)
    try:
        with ExitStack() as stack:
            name = f"file:{path.absolute()}"
            file = stack.enter_context(av.open(name, "w", chosen.muxer, container_options=options))
            for tag, text in layout.tags.items():
                file.metadata["track" if tag == "tracknumber" else tag] = text
            copied: Iterable[Any] = ()
            if layout.video:
                source = stack.enter_context(open_container(layout.video, fflags="+genpts"))
                sound, copied = copy_streams(source, file, lambda: _add_sound(file, chosen, layout))
            else:
                sound = _add_sound(file, chosen, layout)
            file.start_encoding()
            for packet in heapq.merge(_encoded(sound, layout, chunks), copied, key=_seconds):
                file.mux(packet)
    except av.FFmpegError as error:
        if layout.video and not isinstance(error, OSError):
            raise ValueError(
                f"the picture of {layout.video} could not be copied ({error.strerror.lower()}); "
                "write the sound alone, as .wav"
            ) from error
        raise OSError(error.errno, error.strerror, str(path)) from error


def _options(chosen: Format, layout: Layout) -> dict[str, str]:
    if chosen.muxer in ("ipod", "mov", "mp4"):
        # Milliseconds, the default, would round the length; strictness would drop Dolby Vision.
        return {"movie_timescale": str(layout.sample_rate), "strict": "unofficial"}
    return {"rf64": "always"} if chosen.container == "RF64" else {}


def _seconds(packet: Any) -> float:
    return (packet.dts or 0) * float(packet.time_base)


def _add_sound(file: Any, chosen: Format, layout: Layout) -> Any:
    encoder = PCM_CODECS[layout.subtype] if chosen.encoder == "pcm" else chosen.encoder
    rate = 48_000 if chosen.muxer == "webm" else layout.sample_rate
    speakers = layout.speakers or {1: "mono", 2: "stereo"}.get(layout.n_channels)
    stream = file.add_stream(encoder, rate, layout=speakers or f"{layout.n_channels} channels")
    if encoder == "libopus" and layout.n_channels > 8:
        stream.codec_context.options = {"mapping_family": "255"}  # channels without places
    if chosen.codec:
        bit_rate = min(_BITS_PER_SAMPLE * rate, _MAX_BITS_PER_SECOND)
        stream.codec_context.bit_rate = layout.n_channels * bit_rate
    elif encoder == "flac" and layout.subtype == "PCM_24":
        stream.codec_context.format = "s32"
    return stream


def _encoded(stream: Any, layout: Layout, chunks: Iterable[np.ndarray]) -> Iterator[Any]:
    rate, position = layout.sample_rate, 0
    for chunk in chunks:
        frame = av.AudioFrame.from_ndarray(chunk.reshape(1, -1), "flt", stream.codec_context.layout)
        frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), position
        with signals_held():
            packets = stream.encode(frame)
        yield from with_whole_delay(packets)
        position += len(chunk)
    with signals_held():
        packets = stream.encode(None)
    # A last packet of padding alone would make an MP3 state too long a length.
    yield from with_whole_delay([p for p in packets if p.duration or not p.size])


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
