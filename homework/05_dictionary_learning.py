"""The answer to the homework of lesson 05."""

import numpy as np


def update_atoms(D, XCt, CCt):
    """Return the new atoms (M, K), from the old ones, X @ C.T (M, K) and C @ C.T (K, K)."""
    ### BEGIN SOLUTION
    D = D.copy()
    for j in np.flatnonzero(np.diag(CCt)):
        direction = XCt[:, j] - D @ CCt[:, j] + D[:, j] * CCt[j, j]
        D[:, j] = direction / np.linalg.norm(direction)
    return D
    ### END SOLUTION
