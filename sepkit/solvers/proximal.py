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


def gram_threshold(X: np.ndarray, threshold: float) -> tuple[np.ndarray, float]:
    """`singular_value_threshold` from the eigenvectors of X X' or X'X, whichever is smaller.

    With X X' = U sigma^2 U', Z = U (1 - threshold / sigma)+ U'X. This is several times faster.
    Squaring halves the digits, so a small threshold gets its Gram matrix in double precision.
    """
    from scipy.linalg import eigh  # NumPy's would work in double precision whatever it is given

    if len(X) > X.shape[1]:
        Z, norm = gram_threshold(X.T, threshold)
        return Z.T, norm
    wide = X.astype(np.float64, copy=False) if threshold < 0.01 * np.linalg.norm(X) else X
    squares, U = eigh((wide @ wide.T).T, driver="evd", overwrite_a=True, check_finite=False)
    kept = squares > threshold**2
    U, sigma = U[:, kept].astype(X.dtype, copy=False), np.sqrt(squares[kept]).astype(X.dtype)
    return (U * (1 - threshold / sigma)) @ (U.T @ X), float((sigma - threshold).sum())
