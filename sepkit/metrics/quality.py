"""PESQ (ITU-T P.862) on its three scales, through the optional `pesq` library (lesson 02)."""

import math

import numpy as np

from sepkit.install import require
from sepkit.metrics.pair import UnscorableError
from sepkit.samples import resample

NARROW_RATE, WIDE_RATE = 8_000, 16_000
# The library overruns a table at 50 utterances, and one with its pause lasts at least 0.4 s.
_SEGMENT_SECONDS = 18
_PAUSE_ENERGY = 1e-4  # of the loudest segment's: PESQ would turn room tone up and rate it


def pesq_raw(reference: np.ndarray, estimate: np.ndarray, sample_rate: int) -> float:
    """Narrow-band PESQ on the raw P.862 scale, -0.5 to 4.5, which papers before 2010 report."""
    rate = WIDE_RATE if sample_rate >= WIDE_RATE else NARROW_RATE
    segments = _segment_scores(reference, estimate, sample_rate, rate, "nb")
    return float(np.mean([raw_from_mos(mos) for mos in segments]))


def pesq_wb(reference: np.ndarray, estimate: np.ndarray, sample_rate: int) -> float:
    """Wide-band PESQ as MOS-LQO (P.862.2), 1.04 to 4.64."""
    if sample_rate < WIDE_RATE:
        raise UnscorableError(f"wide-band PESQ needs {WIDE_RATE} Hz or more, not {sample_rate} Hz")
    return float(np.mean(_segment_scores(reference, estimate, sample_rate, WIDE_RATE, "wb")))


def mos_from_raw(raw: float) -> float:
    """The P.862.1 map from raw narrow-band PESQ to MOS-LQO, 1.02 to 4.55."""
    return 0.999 + 4 / (1 + math.exp(4.6607 - 1.4945 * raw))


def raw_from_mos(mos: float) -> float:
    """The inverse of `mos_from_raw`."""
    return (4.6607 - math.log(4 / (mos - 0.999) - 1)) / 1.4945


def _segment_scores(
    reference: np.ndarray, estimate: np.ndarray, sample_rate: int, pesq_rate: int, mode: str
) -> list[float]:
    """MOS-LQO of each of the equal segments in which the reference has speech."""
    require("pesq", "pesq")
    import pesq

    if len(reference) < sample_rate / 4:
        raise UnscorableError("PESQ needs at least 0.25 s of audio")
    count = math.ceil(len(reference) / (_SEGMENT_SECONDS * sample_rate))
    references, estimates = (
        np.array_split(resample(signal / np.abs(signal).max(), sample_rate, pesq_rate), count)
        for signal in (reference, estimate)
    )
    loudest = max(clean @ clean for clean in references)
    scores = []
    for clean, processed in zip(references, estimates, strict=True):
        if clean @ clean <= _PAUSE_ENERGY * loudest:
            continue
        try:
            scores.append(pesq.pesq(pesq_rate, clean, processed, mode))
        except pesq.NoUtterancesError:
            continue
        except ValueError as error:  # the library's way to fail on silence
            raise UnscorableError("the estimate is silent where the reference speaks") from error
    if not scores:
        raise UnscorableError("PESQ found no speech in the reference")
    return scores
