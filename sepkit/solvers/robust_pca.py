"""Robust PCA: a matrix as a sparse part plus a low-rank part (lesson 07).

    minimise  |S|_1 + lambda_l |L|_*    subject to  Y = S + L        (Chen and Ellis, equation 1)

ADMM with the multiplier Lambda = mu U and the penalty mu (Candès, Li, Ma and Wright 2011):

    L <- threshold the singular values of  Y - S + U  by  lambda_l / mu
    S <- threshold the entries of          Y - L + U  by  1 / mu
    U <- U + Y - L - S

A small mu settles which entries and singular values are non-zero; a large one makes the parts add
up. So mu starts small, and grows for as long as the primal residual lags behind.
"""

from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from sepkit.options import checked
from sepkit.solvers.iterations import (
    PRIMAL_WEIGHT,
    Count,
    Decomposition,
    Iteration,
    NonNegative,
    Steps,
    Weight,
    as_matrix,
    converge,
    norm,
    relative,
)
from sepkit.solvers.proximal import gram_threshold, soft_threshold

RELAXATION = 1.7  # overshooting each step takes fewer of them (Boyd et al. 2011, section 3.4.3)


@checked
def rpca(
    Y: ArrayLike,
    *,
    lambda_l: Weight | None = None,
    tolerance: NonNegative = 1e-3,
    max_iterations: Count = 2000,
) -> Decomposition:
    """Split Y (rows, columns) into a low-rank L and a sparse S, in Y's precision.

    `lambda_l` is sqrt(max(rows, columns)) by default. It weights the nuclear norm, so it is the
    inverse of the weight that most other code puts on S. `Iteration.within` explains `tolerance`.
    """
    Y = as_matrix(Y, "Y")
    return converge("rpca", _admm(Y, lambda_l or max(Y.shape) ** 0.5), tolerance, max_iterations)


def _admm(Y: np.ndarray, lambda_l: float) -> Steps:
    S = multiplier = np.zeros_like(Y)
    mu, size, slack = penalty_for(Y, 1.0, entries=10), norm(Y), 0.0
    for iteration in count(1):
        U = multiplier / mu
        L, nuclear_norm = gram_threshold(Y - S + U, lambda_l / mu, slack)
        rest = Y - L
        target = S + RELAXATION * (rest - S) + U
        last_S, S = S, soft_threshold(target, 1 / mu)
        multiplier = mu * (target - S)

        objective = float(np.abs(rest).sum()) + lambda_l * nuclear_norm
        dual = relative(S - last_S, norm(multiplier) / mu)
        record = Iteration(objective, relative(rest - S, size), dual)
        yield record, {"L": L, "S": S, "multiplier": multiplier}
        mu = next_penalty(mu, record, iteration, most=2.0)
        slack = record.primal_residual / 10  # a step need not be much more exact than the iterate


def penalty_for(Y: np.ndarray, lambda_s: float, entries: float) -> float:
    """The penalty that thresholds S at this many typical entries of Y."""
    return lambda_s / entries / (float(np.abs(Y).mean()) or 1.0)


def next_penalty(mu: float, record: Iteration, iteration: int, most: float) -> float:
    """Move the penalty, by a factor of `most` at most, towards balancing the two residuals."""
    if iteration >= 200:  # ADMM's convergence proof needs a penalty that is constant in the end
        return mu
    imbalance = PRIMAL_WEIGHT * record.primal_residual / max(record.dual_residual, 1e-30)
    return mu * min(max(imbalance**0.25, 1 / most), most)
