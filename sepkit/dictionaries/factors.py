"""What the three learners share: their result, their start and their callback (lesson 05)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

# Called with the atoms after each iteration.
Callback = Callable[[np.ndarray], object]


@dataclass(frozen=True)
class Factors:
    """X ~ atoms @ codes, with unit-norm atoms. `history` is the objective at each iteration."""

    atoms: np.ndarray
    codes: np.ndarray
    history: list[float]


def unit_columns(matrix: np.ndarray) -> np.ndarray:
    """Scale each column to unit norm; a zero column stays zero."""
    norms = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
    return matrix / np.where(norms > 0, norms, 1)


def exemplars(X: np.ndarray, n_atoms: int, seed: int = 0) -> np.ndarray:
    """`n_atoms` columns of X that are not zero, drawn at random and scaled to unit norm."""
    usable = np.flatnonzero(X.any(axis=0))
    if not 1 <= n_atoms <= len(usable):
        raise ValueError(
            f"n_atoms must be from 1 to the number of non-zero observations ({len(usable)}), "
            f"not {n_atoms}"
        )
    return unit_columns(X[:, np.random.default_rng(seed).choice(usable, n_atoms, replace=False)])
