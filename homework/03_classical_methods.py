"""The answer to the homework of lesson 03."""

import numpy as np


def noise_from_quantile(Y, q):
    """Return the noise power (bins,) from magnitudes Y (bins, frames), for 0 < q < 1."""
    ### BEGIN SOLUTION
    return np.quantile(Y**2, q, axis=1) / -np.log(1 - q)
    ### END SOLUTION
