"""The twin of `enhancers/klt.py`: the same filters from matrix products, with no eigenvectors.

An eigenproblem of size 32 takes as long as a hundred products of that size. The filter is
H = Rs inverse(Rs + mu Rn), where Rs is Ry - Rn without its negative directions, and those can be
taken out with the matrix sign function (Higham 2008, Functions of Matrices, chapter 5):

    Ry + Rn = C C',    T = inverse(C) (Ry - Rn) inverse(C'),    Rs = C (T + T sign(T)) C' / 2

The eigenvalues of T lie between -1 and 1, however loud the speech is.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dtrtri

# The first steps of `_sign` overshoot, so that small eigenvalues grow sooner.
_BOOSTS = (1.7, 1.65, 1.55, 1.35, 1.1, 1.0, 1.0)


def filters_by_products(
    Ry: np.ndarray, Rn: np.ndarray, mu_for: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """As `filters_by_eigenvectors`, to within about 0.002 in any gain."""
    C, inverse_C = _factor(Ry + Rn)
    T = (inverse_C @ (Ry - Rn) @ inverse_C.mT).astype(np.float32)
    Rs = C @ ((T + T @ _sign(T)) / 2) @ C.mT
    is_new = np.append(True, (Rn[1:] != Rn[:-1]).any(axis=(1, 2, 3)))  # it holds during speech
    white = _factor(Rn[is_new])[1][np.cumsum(is_new) - 1]
    snr = np.vecdot(white @ Rs, white).mean(axis=(1, 2))  # the mean eigenvalue of inverse(Rn) Rs
    white = _factor(Rs + mu_for(snr)[:, None, None, None] * Rn)[1]
    return Rs @ white.mT @ white


def _sign(T: np.ndarray) -> np.ndarray:
    """Newton-Schulz steps x <- (3 x - x^3) / 2, which drive each eigenvalue to -1 or 1."""
    identity = np.eye(T.shape[-1], dtype=T.dtype)
    for boost in _BOOSTS:
        step = T @ T
        step *= -(boost**3) / 2
        step += 1.5 * boost * identity
        T = T @ step
    return T


def _factor(R: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cholesky factors, and their inverses."""
    C = np.linalg.cholesky(R)
    inverses = C.copy()
    for matrix in inverses.reshape(-1, *R.shape[-2:]):
        dtrtri(matrix.T, overwrite_c=True)
    return C, inverses
