"""Least angle regression (Efron et al. 2004) and LARC (Sigg, Dikk and Buhmann 2012); lesson 04.

The active atoms all have the same absolute correlation C with the residual, and no other atom has
more. Moving their coefficients along u = G_AA^-1 signs lowers C at unit speed and keeps the tie,
until another atom catches up and joins. If an atom also leaves when its coefficient reaches zero,
every point of the path solves the lasso

    minimise |x - Dc|^2 / 2 + C |c|_1,   which is also   minimise |x - Dc| with |c|_1 <= a bound.

`lars` and `larc` follow this one path and differ in where they stop.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from sepkit.solvers.active_set import (
    GramForm,
    combine_rows,
    gram_form,
    largest,
    substitute_backwards,
)
from sepkit.solvers.compiled import compiled


def lars(
    X: ArrayLike,
    D: ArrayLike,
    n_nonzero: int | None = None,
    *,
    l1_bound: float = math.inf,
    penalty: float = 0.0,
    nonnegative: bool = False,
    lasso: bool = True,
    max_steps: int | None = None,
    weights: ArrayLike | None = None,
    gram: np.ndarray | None = None,
) -> np.ndarray:
    """Code X (features, observations) in D (features, atoms): (atoms, observations).

    The path stops at the first of: one atom more than `n_nonzero` would join; |c|_1 reaches
    `l1_bound`; C falls to `penalty`; `max_steps` pieces are done. With `lasso=False`, signed
    coefficients pass through zero. `weights` turns |c|_1 into sum(weights |c|).
    `gram` is D'D, if already known.
    """
    if not (l1_bound >= 0 and penalty >= 0):
        raise ValueError(f"l1_bound and penalty must be 0 or more, not {l1_bound} and {penalty}")
    form = gram_form(X, D, gram)
    if (penalty or l1_bound < math.inf) and not np.allclose(form.norms, 1, atol=1e-4):
        raise ValueError("l1_bound and penalty need atoms of unit norm; divide D by its norms")
    if l1_bound < math.inf and not (lasso or nonnegative):
        raise ValueError("l1_bound belongs to the lasso; leave lasso=True")
    stops = l1_bound, penalty, 0.0
    return _code(form.weighted(weights), n_nonzero, stops, nonnegative, lasso, max_steps)


def larc(
    X: ArrayLike,
    D: ArrayLike,
    coherence: float,
    *,
    n_nonzero: int | None = None,
    nonnegative: bool = False,
    weights: ArrayLike | None = None,
    gram: np.ndarray | None = None,
) -> np.ndarray:
    """Plain LARS that adds no more atoms once max|D'r| / |r| is below `coherence`.

    The rule ignores the level of x: what resembles the atoms gets many, and noise few or none.
    Each atom's correlation is divided by its entry in `weights`.
    """
    if not 0 <= coherence <= 1:
        raise ValueError(f"coherence must be from 0 to 1, not {coherence}")
    form = gram_form(X, D, gram).weighted(weights)
    return _code(form, n_nonzero, (math.inf, 0.0, coherence), nonnegative, False)


def _code(
    form: GramForm,
    n_nonzero: int | None,
    stops: tuple[float, float, float],
    nonnegative: bool,
    lasso: bool,
    max_steps: int | None = None,
) -> np.ndarray:
    most = form.most_active(n_nonzero)
    counts = most, 20 * most + 20 if max_steps is None else int(max_steps)
    limits = tuple(map(float, (*stops, form.tolerance)))
    rules = bool(nonnegative), bool(lasso or nonnegative)
    _follow_paths(form.rows, form.energy, form.gram, counts, limits, rules, form.scratch())
    return form.codes()


@compiled
def _follow_paths(
    rows: np.ndarray,
    energies: np.ndarray,
    G: np.ndarray,
    counts: tuple[int, int],
    limits: tuple[float, float, float, float],
    rules: tuple[bool, bool],
    scratch: tuple[np.ndarray, np.ndarray],
) -> None:
    """Replace each row of correlations D'x by the code of x."""
    (most, max_steps), (nonnegative, lasso), (scores, bits) = counts, rules, scratch
    l1_bound, penalty, coherence, tolerance = limits
    real = scores.dtype.type
    active, L = np.empty(most + 1, np.int64), np.empty((most + 1, most + 1))
    code, signs, u = np.empty(most + 1), np.empty(most + 1), np.empty(most + 1)
    slope, waiting = np.empty_like(scores), np.empty_like(scores)

    for n in range(len(rows)):
        row, energy, k, l1 = rows[n], np.float64(energies[n]), 0, 0.0
        for j in range(len(row)):
            scores[j], waiting[j] = row[j] if nonnegative else abs(row[j]), 1
        joining = largest(bits)
        C = np.float64(scores[joining])
        lowest = max(penalty, tolerance * abs(C))

        for _ in range(max_steps):
            if lowest >= C or coherence**2 * energy > C * C:
                break
            if joining >= 0:
                active[k], signs[k], code[k] = joining, np.sign(row[joining]), 0.0
                waiting[joining] = 0
                if _extend_cholesky(L, G, active, k) > tolerance:  # else it adds nothing new
                    if k == most:
                        break
                    k += 1
            _solve_cholesky(L, signs, k, u)
            combine_rows(G, active, u, k, slope)

            # The step ends at the first event: an atom joins, one leaves, or a limit is met.
            _catch_up_rates(row, slope, waiting, real(C), nonnegative, scores)
            joining, leaving, growth = largest(bits), -1, 0.0
            step = 1 / np.float64(scores[joining]) if scores[joining] > 0 else np.inf
            for i in range(k):
                growth += signs[i] * u[i]
                if lasso and signs[i] * u[i] < 0 and -code[i] / u[i] < step:
                    step, joining, leaving = -code[i] / u[i], -1, i
            room = min(C - penalty, (l1_bound - l1) / growth)
            last = step >= min(room, C - lowest)
            step = room if last else step

            for i in range(k):
                code[i] += step * u[i]
            if last:
                break
            for j in range(len(row)):
                row[j] -= real(step) * slope[j]
            energy -= step * growth * (2 * C - step)
            C, l1 = C - step, l1 + step * growth
            if leaving >= 0:
                waiting[active[leaving]] = 1
                k -= 1
                for i in range(leaving, k):
                    active[i], signs[i], code[i] = active[i + 1], signs[i + 1], code[i + 1]
                    _extend_cholesky(L, G, active, i)

        for j in range(len(row)):
            row[j] = 0
        for i in range(k):
            row[active[i]] = max(code[i], 0.0) if nonnegative else code[i]


@compiled
def _catch_up_rates(
    row: np.ndarray,
    slope: np.ndarray,
    waiting: np.ndarray,
    C: float,
    nonnegative: bool,
    rates: np.ndarray,
) -> None:
    """1 / step at which each waiting atom's correlation, row - step slope, meets +-(C - step)."""
    real = rates.dtype.type
    one, gap = real(1), C * real(1e-12)
    if nonnegative:
        for j in range(len(row)):
            rates[j] = waiting[j] * (one - slope[j]) / max(C - row[j], gap)
    else:
        for j in range(len(row)):
            above = (one - slope[j]) / max(C - row[j], gap)
            below = (one + slope[j]) / max(C + row[j], gap)
            rates[j] = waiting[j] * max(above, below)


@compiled
def _extend_cholesky(L: np.ndarray, G: np.ndarray, active: np.ndarray, k: int) -> float:
    """Give row k to L, where LL' = G[active, active].

    Returns the squared sine of the angle from atom active[k] to the span of those before it.
    """
    distance = np.float64(G[active[k], active[k]])
    for i in range(k):
        value = np.float64(G[active[k], active[i]])
        for j in range(i):
            value -= L[i, j] * L[k, j]
        L[k, i] = value / L[i, i]
        distance -= L[k, i] ** 2
    L[k, k] = np.sqrt(max(distance, 1e-30))
    return float(distance / G[active[k], active[k]])


@compiled
def _solve_cholesky(L: np.ndarray, b: np.ndarray, k: int, out: np.ndarray) -> None:
    """Solve LL' out = b in the first k unknowns."""
    for i in range(k):
        value = b[i]
        for j in range(i):
            value -= L[i, j] * out[j]
        out[i] = value / L[i, i]
    substitute_backwards(L, k, out)
