"""`score`: any of the metrics, on audio of any rate, length and number of channels."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from sepkit.install import MissingExtraError
from sepkit.metrics.pair import Pair, UnscorableError, check_sound
from sepkit.metrics.table import Metric, choose_metrics
from sepkit.samples import LENGTH_TOLERANCE_SECONDS, as_samples, check_sample_rate


class Scores(dict[str, float]):
    """Scores by name. One that could not be computed is NaN, with its reason in `missing`."""

    def __init__(self) -> None:
        super().__init__()
        self.missing: dict[str, str] = {}


def score(
    reference: ArrayLike,
    estimate: ArrayLike,
    sample_rate: int,
    metrics: str | Metric | Iterable[str | Metric] | None = None,
) -> Scores:
    """Score an estimate against the clean speech, both (samples,) or (samples, channels).

    `metrics` are names from `METRICS`: by default sdr, si_sdr, pesq_raw, pesq_mos and stoi.
    Each is a mean over the channels in which the reference has sound. The signals must start
    together; if one is up to 0.25 s longer, its end is cut off.
    """
    chosen = choose_metrics(metrics)
    pairs = _pair_channels(reference, estimate, check_sample_rate(sample_rate))
    scores = Scores()
    for metric in chosen:
        try:
            scores[metric.name] = sum(_compute(metric, pair) for pair in pairs) / len(pairs)
        except (UnscorableError, MissingExtraError, np.linalg.LinAlgError) as error:
            scores[metric.name], scores.missing[metric.name] = math.nan, str(error)
    return scores


def _compute(metric: Metric, pair: Pair) -> float:
    check_sound(pair.reference, pair.estimate)
    value = float(metric.compute(pair))
    if not math.isfinite(value):
        raise UnscorableError(f"{metric.name} came out as {value}")
    return value


def _pair_channels(reference: ArrayLike, estimate: ArrayLike, sample_rate: int) -> list[Pair]:
    clean, processed = _channels(reference, "reference"), _channels(estimate, "estimate")
    if len(clean) != len(processed) and 1 not in (len(clean), len(processed)):
        raise ValueError(
            f"the reference has {len(clean)} channels and the estimate {len(processed)}; "
            "give both the same channels, or make one mono"
        )
    lengths = clean.shape[1], processed.shape[1]
    if max(lengths) - min(lengths) > LENGTH_TOLERANCE_SECONDS * sample_rate:
        raise ValueError(
            f"the reference lasts {lengths[0] / sample_rate:.2f} s and the estimate "
            f"{lengths[1] / sample_rate:.2f} s; cut both to the same stretch of speech"
        )
    channels = np.broadcast_arrays(clean[:, : min(lengths)], processed[:, : min(lengths)])
    pairs = [Pair(s, y, sample_rate) for s, y in zip(*channels, strict=True)]
    return [pair for pair in pairs if pair.reference.any()] or pairs


def _channels(audio: ArrayLike, name: str) -> np.ndarray:
    """Float64 (channels, samples). NaN passes: a method that returns it earns a missing score."""
    array = np.asarray(audio)
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        samples = as_samples(np.zeros(array.shape), name) + math.nan
    else:
        samples = as_samples(array, name)
    return np.atleast_2d(np.ascontiguousarray(samples.T, np.float64))
