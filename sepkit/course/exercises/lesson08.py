"""Checks for lesson 08: dictionary plus low rank."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, expect_shape, is_close


def check_silencing_weights(silencing_weights: Callable, rng: np.random.Generator) -> None:
    Y, W = rng.random((6, 9)) ** 3, rng.random((6, 12))
    W /= np.linalg.norm(W, axis=0)
    weights = silencing_weights(Y, W)
    expect_shape(weights, (2,))
    lambda_h, lambda_l = weights
    likeness, sigma = W.T @ Y, np.linalg.svd(Y, compute_uv=False)
    expect(not is_close(lambda_h, sigma[0]), "the weights are swapped: lambda_h comes first.")
    expect(likeness <= lambda_h + 1e-9, "at this lambda_h, some atom would still be used.")
    expect_close(lambda_h, likeness.max(), "a smaller lambda_h would do. What is E when H = L = 0?")
    expect(lambda_l >= sigma[0] - 1e-9, "at this lambda_l, L would still take something.")
    expect_close(lambda_l, sigma[0], "a smaller lambda_l would do: use one singular value only.")


def check_weighted_z_step(weighted_z_step: Callable, rng: np.random.Generator) -> None:
    H, Omega = rng.standard_normal((2, 9, 9))  # square, so that a wrong axis runs and gets advice
    weights, epsilon, rho = rng.uniform(0.1, 2, 9), rng.uniform(0.3, 1), rng.uniform(2, 4)
    Z = weighted_z_step(H, Omega, weights, epsilon, rho)
    expect_shape(Z, H.shape)
    expect(Z >= 0, "some codes are negative. The threshold is one-sided.")

    def is_optimal(prices: np.ndarray, square: float = epsilon) -> bool:
        slope = prices + square * Z + rho * (Z - H - Omega)  # zero where Z > 0, never negative
        return is_close(np.minimum(slope, Z), np.zeros_like(Z))

    by_atom = weights[:, None]
    expect(not is_optimal(weights), "the weights run along frames, but atoms are rows.")
    expect(not is_optimal(rho * by_atom), "the threshold must be divided by rho.")
    expect(not is_optimal(by_atom, square=0), "the squared penalty is missing. Use epsilon.")
    expect(is_optimal(by_atom), "this Z is not the minimum. Set each entry's derivative to zero.")
