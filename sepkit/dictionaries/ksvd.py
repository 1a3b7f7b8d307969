"""K-SVD (Aharon, Elad and Bruckstein 2006; lesson 05).

    minimise |X - DC|^2   over unit-norm atoms D and codes C of at most n_nonzero atoms each

Each iteration codes X by OMP, then refits each atom together with its coefficients: the best
rank-one fit to what the other atoms leave of the observations that use it.
"""

import numpy as np
from numpy.typing import ArrayLike

from sepkit.dictionaries.factors import Callback, Factors, exemplars, unit_columns
from sepkit.solvers.compiled import compiled
from sepkit.solvers.iterations import as_matrix
from sepkit.solvers.matching_pursuit import omp

_TWIN_COSINE = 0.99


def ksvd(
    X: ArrayLike,
    n_atoms: int,
    *,
    n_nonzero: int = 5,
    n_iter: int = 40,
    seed: int = 0,
    replace_dead: bool = True,
    callback: Callback | None = None,
) -> Factors:
    """Learn `n_atoms` atoms for X (features, observations), starting from exemplars."""
    X = as_matrix(X, "X")
    D, history = np.asfortranarray(exemplars(X, n_atoms, seed)), []
    C = np.zeros((n_atoms, X.shape[1]), X.dtype)
    for iteration in range(n_iter):
        C = omp(X, D, n_nonzero)
        users, atoms = np.divmod(np.flatnonzero(C.T != 0), n_atoms)
        n_users, residual = np.bincount(atoms, minlength=n_atoms), X.T.copy()
        _refit_atoms(D.T, C.T, residual, users, atoms, n_users)

        errors = np.vecdot(residual, residual)
        history.append(float(errors.sum()))
        if replace_dead and iteration < 0.8 * n_iter - 1:  # the last ones let new atoms settle
            _replace_dead(D, C, X, errors, with_weakest=iteration % 2 == 0)
        if callback:
            callback(D)
    return Factors(D, C, history)


@compiled
def _refit_atoms(
    Dt: np.ndarray,
    Ct: np.ndarray,
    residual: np.ndarray,
    users: np.ndarray,
    atoms: np.ndarray,
    n_users: np.ndarray,
) -> None:
    """Update D' and C', and turn X' into (X - DC)'. C is non-zero at [atoms, users].

    With E the residual without atom d, on the observations that use it, one power iteration stands
    in for the SVD: d <- Ec / |Ec|, c <- E'd. It cannot raise the error (Rubinstein et al. 2008).
    """
    real, n_features = Dt.dtype.type, Dt.shape[1]
    ends, by_atom = np.cumsum(n_users) - n_users, np.empty_like(users)
    for n, k in zip(users, atoms):  # noqa: B905 (numba's zip has no `strict`)
        by_atom[ends[k]], weight = n, Ct[n, k]
        ends[k] += 1
        for f in range(n_features):
            residual[n, f] -= weight * Dt[k, f]

    for k in range(len(Dt)):
        own_users, new = by_atom[ends[k] - n_users[k] : ends[k]], np.zeros(n_features)
        for n in own_users:
            weight = Ct[n, k]
            for f in range(n_features):
                residual[n, f] += weight * Dt[k, f]
                new[f] += weight * residual[n, f]
        norm = np.sqrt((new * new).sum())
        for f in range(n_features):
            Dt[k, f] = new[f] / norm if norm else Dt[k, f]
        for n in own_users:
            weight = real(0)
            for f in range(n_features):
                weight += residual[n, f] * Dt[k, f]
            for f in range(n_features):
                residual[n, f] -= weight * Dt[k, f]
            Ct[n, k] = weight


def _replace_dead(
    D: np.ndarray, C: np.ndarray, X: np.ndarray, errors: np.ndarray, with_weakest: bool
) -> None:
    """Swap atoms that are unused, or the twin of an earlier one, for the worst-fitted data.

    Also swapping the atom that would be missed least gets K-SVD out of its usual local minimum,
    where two atoms share one source and another source has none.
    """
    cosines = np.abs(np.triu(D.T @ D, 1))
    usage = np.einsum("kn,kn->k", C, C)
    dead = (usage == 0) | (cosines.max(axis=0) > _TWIN_COSINE)
    if with_weakest:
        nearest = np.maximum(cosines.max(axis=0), cosines.max(axis=1))
        dead[np.argmin(usage * (1 - nearest**2))] = True
    places = np.flatnonzero(dead)[: np.count_nonzero(errors)]
    D[:, places] = unit_columns(X[:, np.argsort(-errors)[: len(places)]])
