"""What a worker does with one mixture: mix it, then run, time and score each row."""

import os
import random
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from sepkit import __version__
from sepkit.audio import read_mono
from sepkit.benchmark.rows.entries import Entry
from sepkit.benchmark.rows.measures import Measure
from sepkit.benchmark.rows.outputs import Sound
from sepkit.benchmark.rows.plugins import Source, declaration, one_line
from sepkit.corpora.mixing import Mixture, Recipe, mix
from sepkit.enhancers import METHODS, Method, enhance, ratio_mask
from sepkit.metrics import score
from sepkit.metrics.alignment import find_delay
from sepkit.samples import LENGTH_TOLERANCE_SECONDS, as_samples, resample
from sepkit.stft import Analysis, istft, stft

Enhancer = Callable[[np.ndarray, int, np.ndarray | None], Any]
_ready: dict[str, Enhancer] = {}  # a worker's process serves one run


@dataclass(frozen=True)
class Request:
    """A row to score: from its `kept` output, from a folder's `file`, or by running its method."""

    entry: Entry
    measures: Sequence[Measure]
    kept: Sound | None = None
    file: str | None = None


@dataclass(frozen=True)
class Task:
    """Some rows of one mixture."""

    recipe: Recipe
    requests: Sequence[Request]
    version: str = __version__


# A row's values, and its output if the method ran and did not fail.
Answer = tuple[dict[str, Any], Sound | None]


def evaluate(task: Task) -> list[Answer]:
    """One answer for each request. A method's failure is an answer too."""
    if task.version != __version__:
        raise ValueError(f"a worker has sepkit {__version__}; install {task.version} on it")
    mixture = mix(task.recipe)
    return [_answer(request, mixture) for request in task.requests]


def ideal_mask(noisy: np.ndarray, clean: np.ndarray, sample_rate: int) -> np.ndarray:
    """Apply |S|^2 / (|S|^2 + |N|^2) to the mixture, in 32 ms frames (lesson 01)."""
    analysis = Analysis()
    mixture, speech = stft(noisy, sample_rate, analysis), stft(clean, sample_rate, analysis)
    gain = ratio_mask(np.abs(speech), np.abs(mixture - speech), power=2)
    return istft(gain * mixture, sample_rate, analysis, len(noisy))


def _answer(request: Request, mixture: Mixture) -> Answer:
    rate, sound = mixture.sample_rate, request.kept
    values: dict[str, Any] = {"duration": len(mixture.noisy) / rate}
    if sound is None:
        try:
            output, values["cpu_seconds"] = _output(request, mixture)
            output = _checked(output, mixture)
        except (Exception, SystemExit) as error:
            return values | {"error": one_line(error)}, None
        sound = Sound.encode(output, rate)
        values |= sound.identity()
        if request.entry.kind in ("plugin", "folder"):
            delay, values["polarity"] = find_delay(mixture.noisy, output, rate)
            values["delay_ms"] = 1000 * delay / rate
    output = mixture.noisy if request.entry.kind == "noisy" else sound.samples()
    values["scores"] = _scores(request.measures, mixture, output)
    return values, None if request.kept else sound


def _scores(measures: Sequence[Measure], mixture: Mixture, output: np.ndarray) -> dict[str, Any]:
    """For each measure's key, its columns: a number, or the reason that there is none."""

    def columns(*chosen: Measure) -> dict[str, float | str]:
        metrics, rate = [measure.load() for measure in chosen], mixture.sample_rate
        scores = score(mixture.reference, output, rate, metrics, transcript=mixture.transcript)
        return {**scores, **scores.missing}

    # sepkit's own metrics share their work within one call. A plug-in may give several columns.
    own = columns(*(measure for measure in measures if not measure.source))
    return {m.key: columns(m) if m.source else {m.name: own[m.name]} for m in measures}


def _output(request: Request, mixture: Mixture) -> tuple[Any, float | None]:
    """The method's output, and the processor time that it took if that means anything."""
    entry, rate = request.entry, mixture.sample_rate
    if entry.kind == "noisy":
        return mixture.noisy, None
    if entry.kind == "oracle":
        return ideal_mask(mixture.noisy, mixture.clean, rate), None
    if entry.kind == "folder":
        if request.file is None:
            raise ValueError("the folder has no file for this mixture")
        return read_mono(request.file, rate), None

    if entry.key not in _ready:
        _ready[entry.key] = load_enhancer(entry)
        with suppress(Exception):  # an untimed warm-up; a fault that matters will come again
            _ready[entry.key](mixture.noisy[:rate], rate, mixture.noise_sample)
    # A plug-in that draws from the global generators must not depend on what ran before it.
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    start = processor_time()
    output = _ready[entry.key](mixture.noisy, rate, mixture.noise_sample)
    return output, processor_time() - start


def processor_time() -> float:
    """Of this process, and of the programs that it has started and waited for."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def load_enhancer(entry: Entry) -> Enhancer:
    """A method or a plug-in as `function(noisy, sample_rate, noise)`, with its options set."""
    target = entry.source.load() if isinstance(entry.source, Source) else METHODS[entry.source]
    options = dict(entry.options)
    is_method = isinstance(target, Method)
    native_rate = declaration(target).sample_rate
    if is_method:
        limit = options.pop("max_attenuation_db", None)
        options = {**target.check_options(options), "method": target}
        options["max_attenuation_db"] = None if limit is None else float(limit)
    function: Any = enhance if is_method else target

    def enhancer(noisy: np.ndarray, sample_rate: int, noise: np.ndarray | None) -> np.ndarray:
        rate = native_rate or sample_rate
        # Copies, because the other rows need these samples too.
        sample: dict[str, Any] = {"noise": None} if entry.informed else {}
        if entry.informed and noise is not None:
            sample["noise"] = resample(noise, sample_rate, rate).copy()
        output = function(resample(noisy, sample_rate, rate).copy(), rate, **options, **sample)
        return resample(as_samples(np.squeeze(output), "the output"), rate, sample_rate)

    return enhancer


def _checked(output: np.ndarray, mixture: Mixture) -> np.ndarray:
    """The output as long as the mixture, or the reason that it cannot be scored."""
    output, wanted = as_samples(output, "the output"), len(mixture.noisy)
    tolerance = LENGTH_TOLERANCE_SECONDS * mixture.sample_rate
    if output.ndim != 1 or abs(len(output) - wanted) > tolerance:
        raise ValueError(f"the output has shape {output.shape}, where the input has ({wanted},)")
    if not output[:wanted].any():
        raise ValueError("the output is digital silence")
    return np.pad(output[:wanted], (0, max(wanted - len(output), 0)))
