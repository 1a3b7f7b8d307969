"""The generalised subspace filter for coloured noise (Hu and Loizou 2003; lesson 03).

For each 32 ms frame, with Ry and Rn the covariances of 4 ms of the mixture and of the noise:

    Ry V = Rn V (I + Lambda),    V' Rn V = I
    H = Rn V diag(l / (l + mu)) V',    l = max(Lambda, 0)

H filters every 4 ms sub-frame. mu trades residual noise for distortion, by the frame's SNR.
"""

from collections.abc import Callable

import numpy as np


def filters_by_eigenvectors(
    Ry: np.ndarray, Rn: np.ndarray, mu_for: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """H for (frames, halves, n, n) covariances, where `mu_for` maps each frame's SNR to its mu.

    The method runs its twin, in `solvers/fast/subspace.py`.
    """
    whiten = np.linalg.inv(np.linalg.cholesky(Rn))
    eigenvalues, U = np.linalg.eigh(whiten @ Ry @ whiten.mT)
    V = whiten.mT @ U
    snr = np.maximum(eigenvalues - 1, 0)
    gains = snr / (snr + mu_for(snr.mean(axis=(1, 2)))[:, None, None])
    return Rn @ (V * gains[:, :, None]) @ V.mT


def subspace_filters(
    mixture: np.ndarray,
    noise: np.ndarray,
    mu: float,
    solve: Callable[..., np.ndarray] = filters_by_eigenvectors,
) -> np.ndarray:
    """The (frames, order, order) filters H, from (frames, order) autocorrelations."""

    def mu_for(snr: np.ndarray) -> np.ndarray:
        snr_db = 10 * np.log10(np.clip(snr, 10**-0.5, 100))
        return np.maximum(mu - 0.16 * snr_db, 1)

    even, odd = solve(_halves(mixture), _halves(noise), mu_for).swapaxes(0, 1)
    lower_rows = np.concatenate([(even - odd)[:, :, ::-1], even + odd], axis=2) / 2
    return np.concatenate([lower_rows[:, ::-1, ::-1], lower_rows], axis=1)


def _halves(autocorrelations: np.ndarray) -> np.ndarray:
    """T + K and T - K, with T Toeplitz and K Hankel, as (frames, 2, order / 2, order / 2).

    A Toeplitz covariance never couples an even signal to an odd one, so each eigenproblem splits
    into these two of half the size.
    """
    half = np.arange(autocorrelations.shape[1] // 2)
    T = autocorrelations.take(np.abs(half[:, None] - half), axis=1)
    K = autocorrelations.take(half[:, None] + half + 1, axis=1)
    return np.stack([T + K, T - K], axis=1)
