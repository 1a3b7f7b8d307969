"""`whle` and `whls`: the twins of Algorithms 1 and 2, with an exact step for H (lesson 10)."""

from itertools import count
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from sepkit.options import checked
from sepkit.solvers.iterations import (
    Count,
    Decomposition,
    Iteration,
    NonNegative,
    Steps,
    Weight,
    as_data_and_atoms,
    converge,
    norm,
    relative,
)
from sepkit.solvers.proximal import gram_threshold, soft_threshold
from sepkit.solvers.robust_pca import RELAXATION, next_penalty, penalty_for
from sepkit.solvers.whle_algorithm_1 import default_rho, measured_algorithm_1
from sepkit.solvers.whls_algorithm_2 import measured_algorithm_2
from sepkit.solvers.working_set import WorkingSetLasso


@checked
def whle(
    Y: ArrayLike,
    W: ArrayLike,
    *,
    lambda_h: Weight,
    lambda_l: Weight,
    solver: Literal["working-set", "admm"] = "working-set",
    rho: Weight | None = None,
    tolerance: NonNegative = 1e-3,
    max_iterations: Count = 5000,
) -> Decomposition:
    """Minimise |Y - W H - L|^2 / 2 + lambda_h |H|_1 + lambda_l |L|_* over H >= 0 and L.

    Y is (rows, columns) and sets the precision; W is (rows, atoms). `solver="admm"` is the paper's
    Algorithm 1, and `rho` its penalty. `Iteration.within` explains `tolerance`.
    """
    Y, W = as_data_and_atoms(Y, W)
    if _uses_admm(solver, rho):
        steps = measured_algorithm_1(Y, W, lambda_h, lambda_l, rho or default_rho(W))
    else:
        steps = _whle_steps(Y, W, lambda_h, lambda_l)
    return converge("whle", steps, tolerance, max_iterations)


@checked
def whls(
    Y: ArrayLike,
    W: ArrayLike,
    *,
    lambda_h: Weight,
    lambda_l: Weight,
    lambda_s: Weight,
    solver: Literal["working-set", "admm"] = "working-set",
    rho: Weight | None = None,
    tolerance: NonNegative = 5e-4,
    max_iterations: Count = 10_000,
) -> Decomposition:
    """Minimise lambda_h |H|_1 + lambda_l |L|_* + lambda_s |S|_1 with Y = W H + L + S and H >= 0.

    The arguments are as for `whle`, and `solver="admm"` is Algorithm 2. No general theorem says
    that either solver converges, so look at `converged`.
    """
    Y, W = as_data_and_atoms(Y, W)
    if _uses_admm(solver, rho):
        steps = measured_algorithm_2(Y, W, lambda_h, lambda_l, lambda_s, rho or default_rho(W))
    else:
        steps = _whls_steps(Y, W, lambda_h, lambda_l, lambda_s)
    return converge("whls", steps, tolerance, max_iterations)


def _uses_admm(solver: str, rho: float | None) -> bool:
    if rho and solver != "admm":
        raise ValueError("rho belongs to the paper's algorithm; add solver='admm'")
    return solver == "admm"


def _whle_steps(Y: np.ndarray, W: np.ndarray, lambda_h: float, lambda_l: float) -> Steps:
    """Alternate exact steps in H and L, with momentum on L.

    With H minimised out, the loss is smooth in L with the gradient -E, so a round is one proximal
    gradient step, and Nesterov's momentum applies. No constraint is ever broken.
    """
    lasso, streak, objective = WorkingSetLasso(W, Y.shape[1]), 0, np.inf
    # From L = 0, many atoms would enter only to mimic noise; a heavier weight keeps them out.
    ahead = L = gram_threshold(Y - lasso.solve(Y, 2.5 * lambda_h), lambda_l)[0]
    while True:
        last_L, last_objective = L, objective
        fit = lasso.solve(Y - ahead, lambda_h)
        rest = Y - fit
        L, nuclear_norm = gram_threshold(rest, lambda_l)

        error = norm(rest - L)
        objective = error**2 / 2 + lambda_h * lasso.total() + lambda_l * nuclear_norm
        record = Iteration(objective, 0.0, relative(L - ahead, error))
        yield record, {"H": lasso.H, "L": L, "fit": fit}
        streak = 0 if objective > last_objective else streak + 1
        ahead = L + streak / (streak + 3) * (L - last_L)


def _whls_steps(
    Y: np.ndarray, W: np.ndarray, lambda_h: float, lambda_l: float, lambda_s: float
) -> Steps:
    """The loop of `rpca` with one more step: an exact lasso for H, which needs no copy Z."""
    L = S = multiplier = np.zeros_like(Y)
    # The atoms and L take their shares while mu is small, and trade them only slowly afterwards.
    # So mu starts lower than in `rpca`, and grows more gently.
    lasso, mu, size = WorkingSetLasso(W, Y.shape[1]), penalty_for(Y, lambda_s, entries=16), norm(Y)
    for iteration in count(1):
        last_L, last_S, U = L, S, multiplier / mu
        wanted = Y - S + U
        fit = lasso.solve(wanted - L, lambda_h / mu)
        L, nuclear_norm = gram_threshold(wanted - fit, lambda_l / mu)
        rest = Y - fit - L
        target = S + RELAXATION * (rest - S) + U
        S = soft_threshold(target, lambda_s / mu)
        multiplier = mu * (target - S)

        objective = lambda_h * lasso.total() + lambda_l * nuclear_norm
        objective += lambda_s * float(np.abs(rest).sum())
        # Each block was optimal for the later blocks as they stood: L for S, and H for L + S.
        moved, unit = S - last_S, norm(multiplier) / mu
        dual = max(relative(moved, unit), relative(moved + L - last_L, unit))
        record = Iteration(objective, relative(rest - S, size), dual)
        yield record, {"H": lasso.H, "L": L, "S": S, "fit": fit, "multiplier": multiplier}
        mu = next_penalty(mu, record, iteration, most=1.4)
