"""The answer to the homework of lesson 07."""

import numpy as np


def complete_matrix(Y, known):
    """Return the L of least nuclear norm that equals Y wherever the boolean `known` is true."""
    ### BEGIN SOLUTION
    S, Omega = np.zeros((2, *Y.shape))
    for _ in range(500):
        U, sigma, Vt = np.linalg.svd(Y - S + Omega, full_matrices=False)
        L = (U * np.maximum(sigma - 1, 0)) @ Vt
        S = np.where(known, 0, Y - L + Omega)
        Omega = Omega + Y - L - S
    return L
    ### END SOLUTION
