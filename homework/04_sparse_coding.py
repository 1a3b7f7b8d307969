"""The answer to the homework of lesson 04."""

import numpy as np


def shared_omp(X, D, m):
    """Return codes (K, T) with m non-zero rows, for X (M, T) and unit atoms D (M, K)."""
    ### BEGIN SOLUTION
    C, active = np.zeros((D.shape[1], X.shape[1])), []
    for _ in range(m):
        correlations = D.T @ (X - D @ C)
        active.append(np.argmax(np.sum(correlations**2, axis=1)))
        C[active] = np.linalg.lstsq(D[:, active], X)[0]
    return C
    ### END SOLUTION
