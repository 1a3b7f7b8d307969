"""One channel of an estimate and its reference, and the work that their scores share."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

PAUSE_ENERGY = 1e-4  # of the loudest segment's


class UnscorableError(ValueError):
    """This measure is not defined for these signals. The message says why."""


@dataclass(frozen=True, eq=False)
class Signals:
    """Float64 (samples,) of one length, and the words. A real recording has no reference."""

    reference: np.ndarray | None
    estimate: np.ndarray
    sample_rate: int
    transcript: str | None = None
    _results: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False)

    def measure[Result](self, function: Callable[..., Result]) -> Result:
        """`function(reference, estimate, sample_rate)`, run once however many scores need it."""
        if function not in self._results:
            self._results[function] = function(self.reference, self.estimate, self.sample_rate)
        return self._results[function]


def check_sound(signal: np.ndarray, name: str, allow_silence: bool = False) -> None:
    """Refuse a signal on which no measure means anything."""
    if not np.isfinite(signal).all():
        raise UnscorableError(f"the {name} holds NaN or infinite samples")
    if not signal.any() and not (allow_silence and signal.size):
        raise UnscorableError(f"the {name} is {'silent' if signal.size else 'empty'}")


def spoken_segments(
    reference: np.ndarray, estimate: np.ndarray, longest: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Equal parts of at most `longest` samples, without those that are all pause.

    PESQ and STOI would turn the room tone of such a part up, and rate that.
    """
    count = math.ceil(len(reference) / longest)
    references, estimates = np.array_split(reference, count), np.array_split(estimate, count)
    loudest = max(clean @ clean for clean in references)
    for clean, processed in zip(references, estimates, strict=True):
        if clean @ clean > PAUSE_ENERGY * loudest:
            yield clean, processed
