"""One channel of a reference and its estimate, and the work that their scores share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")


class UnscorableError(ValueError):
    """This measure is not defined for these signals. The message says why."""


@dataclass(frozen=True, eq=False)
class Pair:
    """Two float64 (samples,) of one length."""

    reference: np.ndarray
    estimate: np.ndarray
    sample_rate: int
    _results: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False)

    def measure(self, function: Callable[[np.ndarray, np.ndarray, int], Result]) -> Result:
        """`function(reference, estimate, sample_rate)`, run once however many scores need it."""
        if function not in self._results:
            self._results[function] = function(self.reference, self.estimate, self.sample_rate)
        return self._results[function]


def check_sound(reference: np.ndarray, estimate: np.ndarray) -> None:
    """Refuse signals on which no measure means anything."""
    for name, signal in (("reference", reference), ("estimate", estimate)):
        if not np.isfinite(signal).all():
            raise UnscorableError(f"the {name} holds NaN or infinite samples")
        if not signal.any():
            raise UnscorableError(f"the {name} is {'silent' if signal.size else 'empty'}")


def batches(*arrays: np.ndarray, size: int = 512) -> Iterator[tuple[np.ndarray, ...]]:
    """Walk along overlapping views together, so that long audio is never copied frame by frame."""
    for start in range(0, len(arrays[0]), size):
        yield tuple(array[start : start + size] for array in arrays)
