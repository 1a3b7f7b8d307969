"""WHLE: dictionary codes, a low-rank part and a small dense error E (lesson 08).

    minimise  |Y - W H - L|^2 / 2 + lambda_h |H|_1 + lambda_l |L|_*    over H >= 0 and L

This is equation 4 of Chen and Ellis (2013). Two solvers reach the same optimum.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from sepkit.solvers.iterations import (
    Iteration,
    as_data_and_atoms,
    check_positive,
    check_stopping,
    norm,
    relative,
    report,
    starting_point,
)
from sepkit.solvers.proximal import gram_threshold, nonnegative_threshold, singular_value_threshold
from sepkit.solvers.working_set import WorkingSetLasso

Solver = Literal["working-set", "admm"]
_Solution = tuple[np.ndarray, np.ndarray, list[Iteration]]


@dataclass(frozen=True)
class WhleResult:
    """The codes `H` (atoms, columns) and the low-rank part `L`, shaped like Y."""

    H: np.ndarray
    L: np.ndarray
    converged: bool
    history: Sequence[Iteration]


def whle(
    Y: ArrayLike,
    W: ArrayLike,
    *,
    lambda_h: float,
    lambda_l: float,
    solver: Solver = "working-set",
    rho: float | None = None,
    tolerance: float = 1e-3,
    max_iterations: int = 5000,
    start: WhleResult | None = None,
) -> WhleResult:
    """Split Y (rows, columns) over the atoms W (rows, atoms), in Y's precision.

    `solver="admm"` is the paper's Algorithm 1, and `rho` its penalty. `Iteration.within` explains
    `tolerance`. `start` is the result for a similar problem of this shape.
    """
    Y, W = as_data_and_atoms(Y, W)
    check_positive(lambda_h=lambda_h, lambda_l=lambda_l, rho=rho)
    check_stopping(tolerance, max_iterations)
    check_solver(solver, rho=rho)
    H = starting_point(start, "H", (W.shape[1], Y.shape[1]), Y)
    L = starting_point(start, "L", Y.shape, Y)
    settings = float(lambda_h), float(lambda_l), tolerance, max_iterations
    if solver == "admm":
        H, L, history = _algorithm_1(Y, W, H, L, float(rho or default_rho(W)), *settings)
    else:
        H, L, history = _working_set(Y, W, H if start else None, L, *settings)
    return WhleResult(H, L, report("whle", history, tolerance), history)


def check_solver(solver: str, **admm_only: float | None) -> None:
    """Refuse an unknown solver, and settings that the chosen one would ignore."""
    if solver not in ("working-set", "admm"):
        raise ValueError(f"solver must be 'working-set' or 'admm', not {solver!r}")
    for name, value in admm_only.items():
        if solver != "admm" and value is not None:
            raise ValueError(f"{name} belongs to the paper's algorithm; add solver='admm'")


def default_rho(W: np.ndarray) -> float:
    """Twice the mean squared norm of the atoms, since rho is added to W'W."""
    return 2 * norm(W) ** 2 / W.shape[1] or 1.0


def _working_set(
    Y: np.ndarray,
    W: np.ndarray,
    H: np.ndarray | None,
    L: np.ndarray,
    lambda_h: float,
    lambda_l: float,
    tolerance: float,
    max_iterations: int,
) -> _Solution:
    """Alternate exact steps in H and L, with momentum on L.

    With H minimised out, the loss is smooth in L with the gradient -E, so a round is one proximal
    gradient step, and Nesterov's momentum applies. No constraint is ever broken.
    """
    lasso, streak = WorkingSetLasso(W, Y.shape[1], H), 0
    if H is None:
        # From L = 0, many atoms would enter only to mimic noise; a heavier weight keeps them out.
        L, _ = gram_threshold(Y - lasso.solve(Y, 2.5 * lambda_h), lambda_l)
    ahead = L
    history: list[Iteration] = []
    for _ in range(max_iterations):
        rest = Y - lasso.solve(Y - ahead, lambda_h)
        last_L, (L, nuclear_norm) = L, gram_threshold(rest, lambda_l)

        error = norm(rest - L)
        objective = error**2 / 2 + lambda_h * lasso.total() + lambda_l * nuclear_norm
        history.append(Iteration(objective, 0.0, relative(L - ahead, error)))
        if history[-1].within(tolerance):
            break
        overshot = len(history) > 1 and objective > history[-2].objective
        streak = 0 if overshot else streak + 1
        ahead = L + streak / (streak + 3) * (L - last_L)
    return lasso.codes(), L, history


def _algorithm_1(
    Y: np.ndarray,
    W: np.ndarray,
    Z: np.ndarray,
    L: np.ndarray,
    rho: float,
    lambda_h: float,
    lambda_l: float,
    tolerance: float,
    max_iterations: int,
) -> _Solution:
    """ADMM on the split H = Z, as printed. Z is returned, since H is neither sparse nor >= 0."""
    inverse = np.linalg.inv(W.T @ W + rho * np.eye(W.shape[1], dtype=W.dtype))
    # The multiplier that goes with a warm start; the paper's zero otherwise.
    Omega = W.T @ (Y - W @ Z - L) / rho if Z.any() else np.zeros_like(Z)
    code_size = norm(Y) / default_rho(W) ** 0.5  # what H - Z is measured against
    history: list[Iteration] = []
    for _ in range(max_iterations):
        last_Z, last_L = Z, L
        H = inverse @ (W.T @ (Y - L) + rho * (Z - Omega))
        L, nuclear_norm = singular_value_threshold(Y - W @ H, lambda_l)
        Z = nonnegative_threshold(H + Omega, lambda_h / rho)
        Omega = Omega + H - Z

        objective = norm(Y - W @ Z - L) ** 2 / 2 + lambda_h * Z.sum() + lambda_l * nuclear_norm
        # The loss couples H to L, so the textbook residual rho dZ alone would stop too early.
        dual_residual = relative(rho * (Z - last_Z) - W.T @ (L - last_L), rho * norm(Omega))
        history.append(Iteration(float(objective), relative(H - Z, code_size), dual_residual))
        if history[-1].within(tolerance):
            break
    return Z, L, history
