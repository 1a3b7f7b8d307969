"""WHLS: dictionary codes, a low-rank part and a sparse residual for transients (lesson 09).

    minimise  lambda_h |H|_1 + lambda_l |L|_* + lambda_s |S|_1   subject to  Y = W H + L + S, H >= 0

This is equation 7 of Chen and Ellis (2013). Both solvers update three blocks in turn, which no
general convergence theorem covers, so look at `converged`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sepkit.solvers.dense_residual import Solver, check_solver, default_rho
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
from sepkit.solvers.penalty import RELAXATION, first_penalty, next_penalty
from sepkit.solvers.proximal import (
    gram_threshold,
    nonnegative_threshold,
    singular_value_threshold,
    soft_threshold,
)
from sepkit.solvers.working_set import WorkingSetLasso

_Point = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # H, L, S and the multiplier


@dataclass(frozen=True)
class WhlsResult:
    """The codes `H` (atoms, columns); `L`, `S` and the constraint's `multiplier`, shaped like Y."""

    H: np.ndarray
    L: np.ndarray
    S: np.ndarray
    multiplier: np.ndarray
    converged: bool
    history: Sequence[Iteration]


def whls(
    Y: ArrayLike,
    W: ArrayLike,
    *,
    lambda_h: float,
    lambda_l: float,
    lambda_s: float,
    solver: Solver = "working-set",
    rho: float | None = None,
    weight_scale: float | None = None,
    tolerance: float = 5e-4,
    max_iterations: int = 10_000,
    start: WhlsResult | None = None,
) -> WhlsResult:
    """Split Y (rows, columns) over the atoms W (rows, atoms), in Y's precision.

    `solver="admm"` is the paper's Algorithm 2 with the penalty `rho`, run on all three weights
    times `weight_scale`, which changes its pace and not the optimum. `Iteration.within` explains
    `tolerance`. `start` is the result for a similar problem of this shape.
    """
    Y, W = as_data_and_atoms(Y, W)
    check_positive(lambda_h=lambda_h, lambda_l=lambda_l, lambda_s=lambda_s)
    check_positive(rho=rho, weight_scale=weight_scale)
    check_stopping(tolerance, max_iterations)
    check_solver(solver, rho=rho, weight_scale=weight_scale)
    H = starting_point(start, "H", (W.shape[1], Y.shape[1]), Y)
    L, S, multiplier = (
        starting_point(start, name, Y.shape, Y) for name in ("L", "S", "multiplier")
    )
    point = H, L, S, multiplier
    settings = float(lambda_h), float(lambda_l), float(lambda_s), tolerance, max_iterations
    if solver == "admm":
        scale = float(weight_scale or 1 / first_penalty(Y, float(lambda_s), warm=True))
        point, history = _algorithm_2(Y, W, point, float(rho or default_rho(W)), scale, *settings)
    else:
        point, history = _working_set(Y, W, point, start is not None, *settings)
    return WhlsResult(*point, report("whls", history, tolerance), history)


def _working_set(
    Y: np.ndarray,
    W: np.ndarray,
    point: _Point,
    warm: bool,
    lambda_h: float,
    lambda_l: float,
    lambda_s: float,
    tolerance: float,
    max_iterations: int,
) -> tuple[_Point, list[Iteration]]:
    """The loop of `rpca` with one more step: an exact lasso for H, which needs no copy Z."""
    H, L, S, multiplier = point
    lasso = WorkingSetLasso(W, Y.shape[1], H if warm else None)
    mu, size = first_penalty(Y, lambda_s, warm), norm(Y)
    history: list[Iteration] = []
    for _ in range(max_iterations):
        last_L, last_S, shift = L, S, multiplier / mu
        wanted = Y - S + shift
        fit = lasso.solve(wanted - L, lambda_h / mu)
        L, nuclear_norm = gram_threshold(wanted - fit, lambda_l / mu)
        rest = Y - fit - L
        target = S + RELAXATION * (rest - S) + shift
        S = soft_threshold(target, lambda_s / mu)
        multiplier = mu * (target - S)

        objective = lambda_h * lasso.total() + lambda_l * nuclear_norm
        objective += lambda_s * float(np.abs(rest).sum())
        # Each block was optimal for the later blocks as they stood: L for S, and H for L + S.
        moved, unit = S - last_S, norm(multiplier) / mu
        dual_residual = max(relative(moved, unit), relative(moved + L - last_L, unit))
        history.append(Iteration(objective, relative(rest - S, size), dual_residual))
        if history[-1].within(tolerance):
            break
        mu = next_penalty(mu, history)
    return (lasso.codes(), L, S, multiplier), history


def _algorithm_2(
    Y: np.ndarray,
    W: np.ndarray,
    point: _Point,
    rho: float,
    scale: float,
    lambda_h: float,
    lambda_l: float,
    lambda_s: float,
    tolerance: float,
    max_iterations: int,
) -> tuple[_Point, list[Iteration]]:
    """ADMM on the split H = Z and the constraint, as printed. Z is returned as the codes."""
    Z, L, S, multiplier = point
    inverse = np.linalg.inv(W.T @ W + rho * np.eye(W.shape[1], dtype=W.dtype))
    Omega_2 = scale * multiplier
    Omega_1 = W.T @ Omega_2 / rho
    history: list[Iteration] = []
    for _ in range(max_iterations):
        last_Z, last_L, last_S = Z, L, S
        H = inverse @ (W.T @ (Y - L - S + Omega_2) + rho * (Z - Omega_1))
        fit = W @ H
        L, nuclear_norm = singular_value_threshold(Y - fit - S + Omega_2, scale * lambda_l)
        Z = nonnegative_threshold(H + Omega_1, scale * lambda_h / rho)
        S = soft_threshold(Y - fit - L + Omega_2, scale * lambda_s)
        Omega_1 = Omega_1 + H - Z
        Omega_2 = Omega_2 + Y - fit - L - S

        rest = Y - W @ Z - L
        objective = lambda_h * Z.sum() + lambda_l * nuclear_norm + lambda_s * np.abs(rest).sum()
        primal_residual = max(relative(rest - S, norm(Y)), relative(Y - fit - L - S, norm(Y)))
        dual_residual = max(
            relative(rho * (Z - last_Z) - W.T @ (L - last_L + S - last_S), rho * norm(Omega_1)),
            relative(S - last_S, norm(Omega_2)),
        )
        history.append(Iteration(float(objective), primal_residual, dual_residual))
        if history[-1].within(tolerance):
            break
    return (Z, L, S, Omega_2 / scale), history
