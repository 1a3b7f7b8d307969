"""The penalty and over-relaxation of ADMM on a constraint Y = ... + S (lesson 07).

A small penalty mu settles which entries and singular values are non-zero; a large one makes the
parts add up. So mu starts small, and grows for as long as the primal residual lags behind.
"""

import numpy as np

from sepkit.solvers.iterations import PRIMAL_WEIGHT, Iteration

RELAXATION = 1.7  # overshooting each step takes fewer of them (Boyd et al. 2011, section 3.4.3)
_GROWTH = 1.4
_LAST_CHANGE = 200  # ADMM's convergence proof needs a penalty that is constant in the end


def first_penalty(Y: np.ndarray, sparse_weight: float, warm: bool) -> float:
    """A penalty that thresholds S at ten typical entries of Y, or far less from a warm start."""
    return (3.0 if warm else 0.1) * sparse_weight / (float(np.abs(Y).mean()) or 1.0)


def next_penalty(mu: float, history: list[Iteration]) -> float:
    """Move the penalty to keep the residuals in the proportion that the stopping test asks for."""
    primal, dual = PRIMAL_WEIGHT * history[-1].primal_residual, history[-1].dual_residual
    if len(history) >= _LAST_CHANGE or primal <= dual <= 2 * primal:
        return mu
    return mu * _GROWTH if primal > dual else mu / _GROWTH
