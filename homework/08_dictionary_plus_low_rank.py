"""The answer to the homework of lesson 08."""

import numpy as np


def stepwise_level(y, weight):
    """Return the x that minimises |y - x|^2 / 2 + weight * sum |x[t + 1] - x[t]|."""
    ### BEGIN SOLUTION
    rho, A = 5.0, np.diff(np.eye(len(y)), axis=0)
    inverse = np.linalg.inv(np.eye(len(y)) + rho * A.T @ A)
    z, omega = np.zeros((2, len(A)))
    for _ in range(3000):
        x = inverse @ (y + rho * A.T @ (z - omega))
        target = A @ x + omega
        z = np.sign(target) * np.maximum(abs(target) - weight / rho, 0)
        omega = target - z
    return x
    ### END SOLUTION
