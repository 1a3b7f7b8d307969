"""WHLE with patches that move in time and frequency (Chen and Ellis, section 4.1; lesson 11).

    minimise  |Y - W * H - L|^2 / 2 + lambda_h |H|_1 + lambda_l |L|_*    over H >= 0 and L

    (W * H)[f, t] = sum_{s, k, u} W_k[f - s, t - u] H[s, k, u]

Each atom W_k is a patch of `span` columns. H[s, k, u] places it s rows up, starting at column u.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from sepkit.solvers.iterations import (
    Iteration,
    as_matrix,
    check_positive,
    check_stopping,
    norm,
    relative,
    report,
)
from sepkit.solvers.proximal import gram_threshold
from sepkit.solvers.working_set import WorkingSetLasso


@dataclass(frozen=True)
class ShiftInvariantResult:
    """The codes `H` (shifts, atoms, columns - span + 1); `fit` = W * H and `L`, shaped like Y."""

    H: np.ndarray
    fit: np.ndarray
    L: np.ndarray
    converged: bool
    history: Sequence[Iteration]


def shift_invariant_whle(
    Y: ArrayLike,
    W: ArrayLike,
    *,
    lambda_h: float,
    lambda_l: float,
    max_shift: int = 1,
    tolerance: float = 1e-3,
    max_iterations: int = 5000,
) -> ShiftInvariantResult:
    """Split Y (rows, columns) over the patches W (span * rows, atoms), earliest column first.

    Patches that start `span` columns apart never overlap, so with the others held still, their
    codes are an ordinary lasso. An iteration solves each of the `span` such groups exactly, and
    then L. This is block coordinate descent on a convex problem: the objective never rises.
    """
    Y, W = as_matrix(Y, "Y"), as_matrix(W, "W")
    check_positive(lambda_h=lambda_h, lambda_l=lambda_l)
    check_stopping(tolerance, max_iterations)
    n_rows, n_columns = Y.shape
    span, remainder = divmod(len(W), n_rows)
    if remainder or span > n_columns:
        raise ValueError(f"W has {len(W)} rows, which is no patch that fits Y of shape {Y.shape}")
    if not (isinstance(max_shift, Integral) and max_shift >= 0):
        raise ValueError(f"max_shift must be a whole number from 0, not {max_shift!r}")

    atoms = shifted_atoms(W.astype(Y.dtype, copy=False), n_rows, max_shift)
    gram, n_starts = atoms.T @ atoms, n_columns - span + 1
    sizes = [(n_columns - first) // span for first in range(min(span, n_starts))]
    lassos = [WorkingSetLasso(atoms, size, gram=gram) for size in sizes]
    fits = [np.zeros((len(W), size), Y.dtype, order="F") for size in sizes]
    E, L = Y.copy(order="F"), np.zeros_like(Y)
    history: list[Iteration] = []
    for _ in range(max_iterations):
        last_E, last_L = E.copy(order="F"), L
        for first, lasso in enumerate(lassos):
            # In column order, patches side by side are a view of E, so this updates E.
            patches = E[:, first : first + span * sizes[first]].reshape(len(W), -1, order="F")
            patches += fits[first]
            fits[first] = lasso.solve(patches, lambda_h)
            patches -= fits[first]
        rest = E + L
        L, nuclear_norm = gram_threshold(rest, lambda_l)
        E = np.asfortranarray(rest - L)

        error, l1_norm = norm(E), sum(lasso.total() for lasso in lassos)
        objective = error**2 / 2 + lambda_h * l1_norm + lambda_l * nuclear_norm
        change = max(relative(E - last_E, error), relative(L - last_L, error))
        history.append(Iteration(objective, 0.0, change))
        if history[-1].within(tolerance):
            break

    H = np.zeros((2 * max_shift + 1, W.shape[1], n_starts), Y.dtype)
    for first, lasso in enumerate(lassos):
        H[:, :, first::span] = lasso.codes().reshape(*H.shape[:2], -1)
    converged = report("shift_invariant_whle", history, tolerance)
    return ShiftInvariantResult(H, Y - E - L, L, converged, history)


def shifted_atoms(W: np.ndarray, n_rows: int, max_shift: int) -> np.ndarray:
    """Every patch moved by -max_shift to max_shift rows: (span * rows, shifts * atoms)."""
    padded = np.pad(W.reshape(-1, n_rows, W.shape[1]), ((0, 0), (max_shift, max_shift), (0, 0)))
    moved = [padded[:, start : start + n_rows] for start in range(2 * max_shift, -1, -1)]
    return np.concatenate(moved, axis=2).reshape(len(W), -1)
