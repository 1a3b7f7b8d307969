"""What the low-rank solvers share: input checks, the record of an iteration, the warning."""

import math
import warnings
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

# The objective's error goes with the primal residual, but roughly with the square of the dual one.
PRIMAL_WEIGHT = 100


class ConvergenceWarning(UserWarning):
    """A solver ran out of iterations before it met its tolerance."""


@dataclass(frozen=True)
class Iteration:
    """The objective at a feasible point, and how far from feasible and optimal the iterate is.

    Both residuals are relative, so that one tolerance suits data of any size and scale.
    """

    objective: float
    primal_residual: float
    dual_residual: float

    def within(self, tolerance: float) -> bool:
        """The stopping test: the dual residual within `tolerance`, the primal within 1% of it."""
        return max(PRIMAL_WEIGHT * self.primal_residual, self.dual_residual) <= tolerance


def relative(residual: np.ndarray, size: float) -> float:
    """The Frobenius norm of `residual` over `size`, where 0 / 0 is 0."""
    return norm(residual) / max(size, 1e-300)


def norm(X: np.ndarray) -> float:
    """The Frobenius norm."""
    return float(np.linalg.norm(X))


def report(name: str, history: list[Iteration], tolerance: float) -> bool:
    """Whether the last iteration met the tolerance; warns if it did not."""
    last = history[-1]
    if not last.within(tolerance):
        warnings.warn(
            f"{name} did not converge in {len(history)} iterations (residuals "
            f"{last.primal_residual:.1e} and {last.dual_residual:.1e}, tolerance {tolerance:g}); "
            "raise max_iterations or tolerance",
            ConvergenceWarning,
            stacklevel=3,
        )
    return last.within(tolerance)


def as_matrix(value: ArrayLike, name: str) -> np.ndarray:
    """A finite, real matrix in column order: float32 if it came so, and otherwise float64."""
    X = np.asarray(value)
    if X.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be real, not {X.dtype}; for a spectrum, pass abs({name})")
    if X.ndim != 2 or not X.size:
        raise ValueError(f"{name} must be a matrix with rows and columns, not of shape {X.shape}")
    if not np.isfinite(X).all():
        raise ValueError(f"{name} holds NaN or infinity; replace those entries with finite ones")
    return np.asfortranarray(X, np.float32 if X.dtype == np.float32 else np.float64)


def as_data_and_atoms(Y: ArrayLike, W: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Y (rows, columns) and W (rows, atoms), both in Y's precision."""
    Y, W = as_matrix(Y, "Y"), as_matrix(W, "W")
    if len(W) != len(Y):
        raise ValueError(f"W has {len(W)} rows and Y has {len(Y)}; put atoms and frames in columns")
    return Y, W.astype(Y.dtype, copy=False)


def check_positive(**numbers: float | None) -> None:
    """Refuse any of the named numbers that is not finite and above zero. None is a default."""
    for name, number in numbers.items():
        if number is not None and not (isinstance(number, Real) and 0 < number < math.inf):
            raise ValueError(f"{name} must be a number above 0, not {number!r}")


def check_stopping(tolerance: float, max_iterations: int) -> None:
    """Refuse a stopping rule that makes no sense."""
    if not (isinstance(tolerance, Real) and tolerance >= 0):
        raise ValueError(f"tolerance must be a number of 0 or more, not {tolerance!r}")
    if not (isinstance(max_iterations, Integral) and max_iterations >= 1):
        raise ValueError(f"max_iterations must be a whole number from 1, not {max_iterations!r}")


def starting_point(
    start: object, name: str, shape: tuple[int, ...], like: np.ndarray
) -> np.ndarray:
    """The matrix `name` of an earlier result, or zeros if there is none, in `like`'s precision."""
    if start is None:
        return np.zeros(shape, like.dtype, order="F")
    if np.shape(getattr(start, name, 0)) != shape:
        raise ValueError(f"start must be this solver's result, with {name} of shape {shape}")
    return np.asfortranarray(getattr(start, name), like.dtype)
