"""The answer to the homework of lesson 12."""

import numpy as np


def step_derivative(W, x, h_star, lambda_h, eta, n):
    """Return dJ / d(eta), a number. W is (F, K), x is (F,) and h_star is (K,)."""
    ### BEGIN SOLUTION
    h, slope = np.zeros((2, W.shape[1]))
    for _ in range(n):
        pull = W.T @ (x - W @ h) - lambda_h
        h = np.maximum(0, h + eta * pull)
        slope = (slope + pull - eta * W.T @ (W @ slope)) * (h > 0)
    return (h - h_star) @ slope
    ### END SOLUTION
