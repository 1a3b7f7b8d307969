"""How alike atoms are, within a dictionary and between two (lessons 04 and 05)."""

import numpy as np
from numpy.typing import ArrayLike

from sepkit.dictionaries.factors import unit_columns


def cosines(A: ArrayLike, B: ArrayLike | None = None) -> np.ndarray:
    """|cos| of the angle from each column of A to each of B: (columns of A, columns of B).

    Without B, it is flat, with one value for each pair of different columns of A.
    """
    first = unit_columns(np.asarray(A))
    if B is None:
        return cosines(first, first)[np.triu_indices(first.shape[1], 1)]
    return np.minimum(np.abs(first.T @ unit_columns(np.asarray(B))), 1)


def self_coherence(D: ArrayLike) -> float:
    """max |d_i' d_j| over i != j: 0 for orthogonal atoms, and 1 if two are parallel."""
    return float(cosines(D).max(initial=0))


def mutual_coherence(A: ArrayLike, B: ArrayLike) -> float:
    """max |a_i' b_j|: near 1, an atom of one dictionary can stand in for one of the other."""
    return float(cosines(A, B).max())
