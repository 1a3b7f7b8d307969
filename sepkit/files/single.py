"""One recording: read, enhance and write in blocks, so that its length does not matter."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from sepkit.audio import AudioWriter, Recording, open_audio
from sepkit.enhancers import enhance_stream
from sepkit.files.plan import Job, check_absent, check_names
from sepkit.files.plot import BeforeAndAfter
from sepkit.files.settings import Settings
from sepkit.files.span import Span
from sepkit.storage import PathLike

Progress = Callable[[float, float], None]
Pairs = Iterator[tuple[np.ndarray, np.ndarray]]

# A preview is cleaned with this much on either side, as the models would have in a full run.
_CONTEXT_SECONDS = 10.0


def enhance_file(
    source: PathLike,
    output: PathLike,
    settings: Settings | None = None,
    *,
    residual: PathLike | None = None,
    plot: PathLike | None = None,
    progress: Progress | None = None,
) -> None:
    """Clean one file, keeping its rate, channels and length, and if possible its depth and tags.

    `residual` gets what was removed, and `plot` spectrograms of before and after. `progress` is
    told the seconds done, and the seconds expected (0 if the file does not say).
    """
    settings = settings or Settings()
    extras = (None if path is None else Path(path) for path in (residual, plot))
    job = Job(Path(source), Path(output), *extras)
    check_names([job], settings.also_read)
    if not settings.overwrite:
        check_absent([job])

    recording = open_audio(source, salvage=settings.salvage)
    layout, span = recording.layout, settings.preview or Span()
    expected = max(min(span.end, recording.seconds) - span.start, 0)
    picture = BeforeAndAfter(layout.sample_rate, span.start) if job.plot else None
    writers = [
        AudioWriter(path, layout, overwrite=settings.overwrite)
        for path in filter(None, (job.output, job.residual))
    ]
    pairs = _noisy_and_clean(recording, settings, span)
    with ExitStack() as stack:
        kept, *removed = (stack.enter_context(writer) for writer in writers)
        for noisy, clean in pairs:
            kept.write(clean)
            if removed:
                removed[0].write(noisy - clean)
            if picture:
                picture.add(noisy, clean)
            if progress:
                progress(kept.n_samples / layout.sample_rate, expected)
        if settings.preview and not kept.n_samples:
            raise ValueError(f"{source} ends before {span.start:g} s; preview an earlier part")
        if picture and job.plot:
            title = f"{job.source.name}, cleaned by {settings.chosen_method.name}"
            picture.save(job.plot, title, settings.overwrite)
        # The output comes last, so that its being there means that the job is done.
        for writer in (*removed, kept):
            writer.finish()


def _noisy_and_clean(recording: Recording, settings: Settings, span: Span) -> Pairs:
    """Matching (samples, channels) chunks of the input and of the output, within `span`."""
    rate, n_channels = recording.layout.sample_rate, recording.layout.n_channels
    start, stop = span.samples(rate)
    context = round(_CONTEXT_SECONDS * rate)
    first = max(start - context, 0)
    waiting: deque[np.ndarray] = deque()

    def remembered() -> Iterator[np.ndarray]:
        for chunk in recording.chunks(first, stop + context):
            waiting.append(chunk)
            yield chunk

    cleaned = enhance_stream(
        remembered(),
        rate,
        n_channels,
        settings.method,
        settings.noise_sample(recording),
        max_attenuation_db=settings.max_attenuation_db,
        **settings.options,
    )
    return _crop(_pair_up(waiting, cleaned), start - first, stop - first)


def _pair_up(waiting: deque[np.ndarray], cleaned: Iterable[np.ndarray]) -> Pairs:
    """Cut each cleaned chunk to match the input chunks, which have been read ahead of it."""
    for clean in cleaned:
        while len(clean):
            noisy = waiting.popleft()
            size = min(len(noisy), len(clean))
            if size < len(noisy):
                waiting.appendleft(noisy[size:])
            yield noisy[:size], clean[:size]
            clean = clean[size:]


def _crop(pairs: Pairs, start: int, stop: float) -> Pairs:
    position = 0
    for noisy, clean in pairs:
        low, high = max(start - position, 0), int(min(stop - position, len(noisy)))
        if low < high:
            yield noisy[low:high], clean[low:high]
        position += len(noisy)
