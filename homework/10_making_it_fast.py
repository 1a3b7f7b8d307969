"""The answer to the homework of lesson 10."""

import numpy as np


def threshold_by_products(times, transposed_times, n_rows, tau):
    """Return D_tau(X), where times(A) is X @ A and transposed_times(A) is X.T @ A."""
    ### BEGIN SOLUTION
    P = np.random.default_rng(0).standard_normal((n_rows, 10))
    for _ in range(8):
        P = np.linalg.qr(times(transposed_times(P)))[0]
    U, sigma, Vt = np.linalg.svd(transposed_times(P).T, full_matrices=False)
    return P @ (U * np.maximum(sigma - tau, 0)) @ Vt
    ### END SOLUTION
