"""The answer to the homework of lesson 09."""

import numpy as np


def fit_through_clicks(y, B):
    """Return the x that minimises sum(abs(y - B @ x)). B has more rows than columns."""
    ### BEGIN SOLUTION
    least_squares = np.linalg.pinv(B)
    s, omega = np.zeros((2, len(y)))
    for _ in range(1000):
        x = least_squares @ (y - s + omega)
        rest = y - B @ x + omega
        omega = np.clip(rest, -1, 1)
        s = rest - omega
    return x
    ### END SOLUTION
