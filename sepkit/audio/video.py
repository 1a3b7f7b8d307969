"""The picture and the other streams of a video, copied as they are beside a new sound track."""

import io
import warnings
from collections.abc import Callable, Iterator
from itertools import batched, chain
from pathlib import Path
from typing import Any

import av

from sepkit.audio.decoding import clean_tags, is_cover, open_container
from sepkit.audio.packets import kind_of, origin_of
from sepkit.interrupts import between_signals

_STREAM_TAGS = ("language", "title", "filename", "mimetype", "alpha_mode")
_PACKETS_AT_ONCE = 16  # holding the signals takes longer than reading one packet


def check_streams(video: Path, output: Path, muxer: str) -> None:
    """Refuse a picture that the output cannot hold, and name the other streams that it cannot."""
    with open_container(video) as source:
        for stream in source.streams:
            if stream is source.streams.audio[0] or _is_chapters(stream) or _holds(muxer, stream):
                continue
            kind = "cover" if is_cover(stream) else stream.type
            what = f"{output.suffix} cannot hold the {kind} stream {stream.index} of {video}"
            if kind == "video":
                raise ValueError(f"{what}; use its own format, .mkv, or .wav for the sound alone")
            warnings.warn(f"{what}, so it is left out", stacklevel=2)
        picture = source.streams.video[0]
        shapes = {picture.sample_aspect_ratio or 1, picture.codec_context.sample_aspect_ratio or 1}
        if len(shapes) > 1 and muxer in ("matroska", "webm"):  # PyAV has no way to set it
            warnings.warn(f"{output} loses the shape of its pixels; .mp4 keeps it", stacklevel=2)


def copy_streams(source: Any, file: Any, add_sound: Callable[[], Any]) -> tuple[Any, Iterator[Any]]:
    """Give `file` the streams of `source`. Return its new sound track, and the others' packets."""
    twins, muxer = {}, file.format.name
    # In Matroska, a cover that is not an attachment would become a film of one frame.
    attached = [stream for stream in source.streams if is_cover(stream) and muxer == "matroska"]
    for stream in source.streams:
        if stream is source.streams.audio[0]:
            sound = twin = add_sound()
        elif stream in attached or _is_chapters(stream) or not _holds(muxer, stream):
            continue
        else:
            twins[stream.index] = twin = _add_twin(file, stream)
        tags = clean_tags(stream.metadata)
        twin.metadata.update({name: tags[name] for name in _STREAM_TAGS if name in tags})
        twin.disposition = stream.disposition
    if attached:
        _attach_covers(Path(source.name.removeprefix("file:")), file)
    if "creation_time" in source.metadata:  # photo libraries sort by it
        file.metadata["creation_time"] = source.metadata["creation_time"]
    file.set_chapters(source.chapters())
    return sound, _packets(source, twins)


def _add_twin(file: Any, stream: Any) -> Any:
    twin, muxer = file.add_stream_from_template(stream, opaque=True), file.format.name
    if stream.type != "video":
        return twin
    codec = stream.codec_context
    if stream.sample_aspect_ratio:
        twin.codec_context.sample_aspect_ratio = stream.sample_aspect_ratio
    if codec.name == "hevc" and muxer != "matroska":
        twin.codec_context.codec_tag = "hvc1"  # Apple's players do not open "hev1"
    elif codec.name == "prores" or kind_of(stream.container) == muxer == "mov":
        twin.codec_context.codec_tag = codec.codec_tag  # it tells the variants of a codec apart
    return twin


def _packets(source: Any, twins: dict[int, Any]) -> Iterator[Any]:
    """Each packet for its twin, on the clock of the cleaned sound, which starts at 0."""
    origin = origin_of(source)
    groups = batched(source.demux(), _PACKETS_AT_ONCE, strict=False)
    for packet in chain.from_iterable(between_signals(groups)):
        if packet.size and packet.stream.index in twins:
            shift = round(origin / packet.time_base)
            packet.pts = None if packet.pts is None else packet.pts - shift
            packet.dts = None if packet.dts is None else packet.dts - shift
            packet.stream = twins[packet.stream.index]
            yield packet


def _attach_covers(video: Path, file: Any) -> None:
    with open_container(video) as source:
        for stream in filter(is_cover, source.streams):
            kind = "png" if stream.codec_context.name == "png" else "jpeg"
            name = stream.metadata.get("filename", f"cover.{kind}")
            mimetype = stream.metadata.get("mimetype", f"image/{kind}")
            file.add_attachment(name, mimetype, bytes(next(source.demux(stream))))


def _is_chapters(stream: Any) -> bool:
    """Whether this is an MP4's track of chapters, which FFmpeg writes anew."""
    return kind_of(stream.container) == "mov" and stream.discard == av.stream.Discard.all


def _holds(muxer: str, stream: Any) -> bool:
    if stream.type == "data" and not stream.name:  # FFmpeg would write it without its description
        return False
    if stream.type == "video" and not stream.codec_context:
        return False
    if is_cover(stream) and muxer == "mov":  # FFmpeg would drop it
        return False
    try:
        with av.open(io.BytesIO(), "w", muxer) as trial:
            _add_twin(trial, stream)
            trial.start_encoding()
    except ValueError, av.FFmpegError:
        return False
    return True
