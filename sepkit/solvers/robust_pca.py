"""Robust PCA: a matrix as a sparse part plus a low-rank part (lesson 07).

    minimise  |S|_1 + lambda_l |L|_*    subject to  Y = S + L        (Chen and Ellis, equation 1)

ADMM with the multiplier Lambda and the penalty mu (Candès, Li, Ma and Wright 2011):

    L <- threshold the singular values of  Y - S + Lambda / mu  by  lambda_l / mu
    S <- threshold the entries of          Y - L + Lambda / mu  by  1 / mu
    Lambda <- Lambda + mu (Y - L - S)
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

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
    starting_point,
)
from sepkit.solvers.penalty import RELAXATION, first_penalty, next_penalty
from sepkit.solvers.proximal import gram_threshold, soft_threshold


@dataclass(frozen=True)
class RpcaResult:
    """`L`, `S` and the constraint's `multiplier`, all shaped like Y."""

    L: np.ndarray
    S: np.ndarray
    multiplier: np.ndarray
    converged: bool
    history: Sequence[Iteration]


def rpca(
    Y: ArrayLike,
    *,
    lambda_l: float | None = None,
    tolerance: float = 1e-3,
    max_iterations: int = 2000,
    start: RpcaResult | None = None,
) -> RpcaResult:
    """Split Y (rows, columns) into a low-rank L and a sparse S, in Y's precision.

    `lambda_l` is sqrt(max(rows, columns)) by default. It weights the nuclear norm, so it is the
    inverse of the weight that most other code puts on S. `Iteration.within` explains
    `tolerance`. `start` is the result for a similar problem of this shape.
    """
    Y = as_matrix(Y, "Y")
    check_positive(lambda_l=lambda_l)
    check_stopping(tolerance, max_iterations)
    lambda_l = float(lambda_l or math.sqrt(max(Y.shape)))
    S = starting_point(start, "S", Y.shape, Y)
    multiplier = starting_point(start, "multiplier", Y.shape, Y)
    mu, size = first_penalty(Y, 1.0, warm=start is not None), norm(Y)
    history: list[Iteration] = []

    for _ in range(max_iterations):
        shift = multiplier / mu
        L, nuclear_norm = gram_threshold(Y - S + shift, lambda_l / mu)
        rest = Y - L
        target = S + RELAXATION * (rest - S) + shift
        last_S, S = S, soft_threshold(target, 1 / mu)
        multiplier = mu * (target - S)

        objective = float(np.abs(rest).sum()) + lambda_l * nuclear_norm
        dual_residual = relative(S - last_S, norm(multiplier) / mu)
        history.append(Iteration(objective, relative(rest - S, size), dual_residual))
        if history[-1].within(tolerance):
            break
        mu = next_penalty(mu, history)
    return RpcaResult(L, S, multiplier, report("rpca", history, tolerance), history)
