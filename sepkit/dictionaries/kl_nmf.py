"""Sparse non-negative matrix factorisation with the Kullback-Leibler divergence (lesson 05).

    minimise  sum(V log(V / WH) - V + WH) + sum_k sparsity_k |w_k| sum_t H[k, t]   over W, H >= 0

Weighting the penalty by the atom's norm is the same as holding atoms at unit norm: the penalty
cannot be dodged by growing W and shrinking H. With R = V / WH, each update minimises an upper bound
of the objective, and is Lee and Seung's (2001) when the sparsity is zero:

    H <- H (W'R) / (W'1 + sparsity)
    W <- the positive root of  sparsity W^2 + W = A,  where  A = W (RH') / (1H')

These are gradient steps on log H and log W, so Nesterov's momentum applies there: each update
starts from a point further along the last move. With steps a quarter longer, and a nudge that lets
vanished codes return, that takes about a third of the iterations. When all the atoms are learned,
the two updates also share one R, which saves a quarter of the products.
"""

import numpy as np
from numpy.typing import ArrayLike

from sepkit.dictionaries.factors import Callback, Factors, exemplars, unit_columns
from sepkit.options import checked
from sepkit.solvers.iterations import Count, NonNegative, as_matrix

# Entries stay above this: zeros could never grow again, and subnormal floats are very slow.
_FLOOR = 1e-7
_NUDGE = 3e-3  # of a column's mean code, fading with the iterations


@checked
def kl_nmf(
    V: ArrayLike,
    n_atoms: int,
    *,
    sparsity: NonNegative = 1.0,
    n_iter: Count = 60,
    seed: int = 0,
    callback: Callback | None = None,
) -> Factors:
    """Learn `n_atoms` atoms for a non-negative V (features, observations), from exemplars."""
    V = as_matrix(V, "V")
    W = exemplars(V, n_atoms, seed)
    W += 0.1 * W.mean(axis=1, keepdims=True)
    return fit_kl(V, W, sparsity=sparsity, n_iter=n_iter, callback=callback)


def fit_kl(
    V: ArrayLike,
    W: ArrayLike,
    H: np.ndarray | None = None,
    *,
    n_fixed: int = 0,
    sparsity: ArrayLike = 1.0,
    n_iter: int = 60,
    momentum: float = 0.9,
    callback: Callback | None = None,
) -> Factors:
    """Fit V ~ WH from the atoms W, of which the first `n_fixed` do not change.

    `H` is a start for unit-norm atoms. `sparsity` is one weight, or one for each atom.
    `momentum=0` gives the plain updates. The history has the objective where each iteration starts.
    """
    V, W = np.asarray(V, np.float32), np.asarray(W, np.float32)
    if V.ndim != 2 or W.ndim != 2 or len(V) != len(W) or not V.size or not W.size:
        raise ValueError(f"V and W must be matrices with equal rows, not {V.shape} and {W.shape}")
    if not all(0 <= A.min() <= A.max() < np.inf for A in (V, W, np.asarray(sparsity))):
        raise ValueError("NMF needs finite, non-negative data, atoms and sparsity")
    scale = float(V.mean(dtype=np.float64)) or 1.0
    V = np.maximum(V / scale, _FLOOR, order="C")
    W = np.maximum(unit_columns(W), _FLOOR)
    weights = np.broadcast_to(np.asarray(sparsity, np.float32), W.shape[1])
    if H is None:
        H = np.tile(V.sum(axis=0) / (W.sum() + weights.sum()), (W.shape[1], 1))
    else:
        H = np.maximum(H / scale, _FLOOR, dtype=np.float32)
    free, learning = slice(n_fixed, None), n_fixed < W.shape[1]
    atoms = W[:, free]  # a view, so W changes with it
    joint = momentum > 0 and n_fixed == 0
    nudge = _NUDGE * H.mean(axis=0)
    last_H, last_W = H.copy(), W[:, free].copy()
    R, work, total = np.empty_like(V), np.empty_like(V), V.sum(dtype=np.float64)
    history: list[float] = []
    cost, ones = _costs(W, weights), np.ones(H.shape[1], np.float32)  # H @ ones is a faster sum

    for iteration in range(n_iter):
        push = min(iteration / (iteration + 3), momentum) if iteration > 1 else 0.0
        _extrapolate(H, last_H, push)
        if joint:
            _extrapolate(atoms, last_W, push)
        cost[free] = _costs(atoms, weights[free])
        if push and learning:  # an atom that has moved may be wanted where it was not
            np.maximum(H, nudge * min(1, (30 / iteration) ** 2), out=H)
        np.divide(V, np.matmul(W, H, out=R), out=R)
        misfit = np.vecdot(V, np.log(R, out=work)).sum(dtype=np.float64) - total
        history.append(scale * float(misfit + cost @ (H @ ones)))
        ratio, RH = W.T @ R, R @ H.T if joint else None
        ratio /= cost[:, None]
        H *= ratio
        if push:
            H *= np.sqrt(np.sqrt(ratio, out=ratio), out=ratio)  # ratio^1.25 in all
        np.clip(H, _FLOOR, np.inf, out=H)  # NumPy is faster with both limits

        if learning:
            if RH is None:
                _extrapolate(atoms, last_W, push)
                RH = np.divide(V, np.matmul(W, H, out=R), out=R) @ H[free].T
            curvature = weights[free] / np.linalg.norm(atoms, axis=0)
            A = atoms * RH / (H[free] @ ones)
            root = 2 * A / (1 + np.sqrt(1 + 4 * curvature * A))
            atoms[:] = root * np.sqrt(np.sqrt(root / atoms)) if push else root
            norms = np.linalg.norm(np.maximum(atoms, _FLOOR, out=atoms), axis=0)
            atoms /= norms
            H[free] *= norms[:, None]
        if callback:
            callback(W)
    return Factors(W, H * scale, history)


def _costs(W: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What one unit of each atom's code adds to the objective's linear terms."""
    return W.sum(axis=0) + weights * np.sqrt(np.einsum("fk,fk->k", W, W))


def _extrapolate(factor: np.ndarray, last: np.ndarray, push: float) -> None:
    """In place: times (factor / last)^push, to first order. `last` gets the factor as it was."""
    move = factor / last
    last[:] = factor
    if push:
        np.clip(move, 0.7, 1.5, out=move)
        move *= push
        move += 1 - push
        factor *= move
