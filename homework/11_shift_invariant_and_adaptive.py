"""The answer to the homework of lesson 11."""

import numpy as np


def pursue_patch(Y, patch, n_steps):
    """Return codes of shape (F - f + 1, T - p + 1), for Y of (F, T) and a patch of (f, p)."""
    ### BEGIN SOLUTION
    residual = Y.copy()
    windows = np.lib.stride_tricks.sliding_window_view(residual, patch.shape)
    codes = np.zeros(windows.shape[:2])
    for _ in range(n_steps):
        correlations = np.einsum("ktfp,fp->kt", windows, patch)
        k, t = np.unravel_index(correlations.argmax(), codes.shape)
        codes[k, t] += correlations[k, t]
        residual[k : k + patch.shape[0], t : t + patch.shape[1]] -= correlations[k, t] * patch
    return codes
    ### END SOLUTION
