"""Proximal operators: each returns argmin_Z  threshold * g(Z) + |Z - X|^2 / 2  (lesson 07)."""

import numpy as np


def soft_threshold(X: np.ndarray, threshold: float) -> np.ndarray:
    """For g = the l1 norm: move every entry towards zero by `threshold`, and no further."""
    return X - np.clip(X, -threshold, threshold)


def nonnegative_threshold(X: np.ndarray, threshold: float) -> np.ndarray:
    """For g = the l1 norm where Z >= 0, and infinity elsewhere."""
    return np.maximum(X - threshold, 0)


def singular_value_threshold(X: np.ndarray, threshold: float) -> tuple[np.ndarray, float]:
    """For g = the nuclear norm: shrink the singular values. Returns Z and its nuclear norm."""
    U, sigma, Vt = np.linalg.svd(X, full_matrices=False)
    shrunk = nonnegative_threshold(sigma, threshold)
    return (U * shrunk) @ Vt, float(shrunk.sum())


def gram_threshold(X: np.ndarray, threshold: float, slack: float = 0.0) -> tuple[np.ndarray, float]:
    """`singular_value_threshold` from the eigenvectors of X X' or X'X, whichever is smaller.

    With X X' = U sigma^2 U', Z = U (1 - threshold / sigma)+ U'X. This is several times faster.
    Squaring halves the digits: in single precision, Z is off by about 2e-7 |X| / threshold of |X|.
    Where that is over 2e-5, and over the `slack` that the caller allows, the Gram matrix is double.
    """
    from scipy.linalg import eigh  # NumPy's would work in double precision whatever it is given

    size, tall = np.linalg.norm(X), len(X) > X.shape[1]
    precision = np.float64 if 2e-7 * size > threshold * max(slack, 2e-5) else X.dtype
    wide = (X.T if tall else X).astype(precision, copy=False)
    # Few singular values can pass a large threshold, and one driver can look for those alone.
    few = {"driver": "evr", "subset_by_value": (threshold**2, np.inf)}
    search = few if threshold > 0.15 * size else {"driver": "evd"}
    squares, U = eigh((wide @ wide.T).T, **search, overwrite_a=True, check_finite=False)
    kept = squares > threshold**2
    U, sigma = U[:, kept].astype(X.dtype, copy=False), np.sqrt(squares[kept]).astype(X.dtype)
    shrink = [U * (1 - threshold / sigma), U.T]
    # multi_dot takes the cheaper order of products. Z ends in column order, as the solvers' Y is.
    Z = np.linalg.multi_dot([*shrink, X.T] if tall else [X.T, *shrink]).T
    return Z, float((sigma - threshold).sum())
