"""Checks for lesson 12: from iterations to layers."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, expect_shape, is_close


def check_mask_gradient(mask_gradient: Callable, rng: np.random.Generator) -> None:
    Z = rng.standard_normal((5, 7))
    Y, S = rng.uniform(0.2, 3, (2, 5, 7))

    def errors(Z: np.ndarray) -> np.ndarray:
        return 0.5 * ((0.5 + 0.5 * np.tanh(Z)) * Y - S) ** 2

    slopes = (errors(Z + 1e-5) - errors(Z - 1e-5)) / 2e-5
    found = mask_gradient(Z, Y, S)
    expect_shape(found, Z.shape)
    expect(not is_close(found, 2 * slopes), "it is twice too large: G has a half before its tanh.")
    expect(not is_close(found * Y, slopes), "a factor is missing: G is multiplied by Y.")
    expect(not is_close(found, -slopes), "the sign is reversed: the gradient points uphill.")
    expect_close(found, slopes, "it differs from finite differences. Is tanh' = 1 - tanh^2 there?")


def check_noise_activations(noise_activations: Callable, rng: np.random.Generator) -> None:
    Y, Q, u = rng.random((6, 9)), rng.random((6, 9)), rng.uniform(0.2, 2, 6)
    v = noise_activations(Y, Q, u)
    expect_shape(v, (9,))
    expect(not is_close(v, u @ Y / (u @ u)), "it trusts every entry equally. Weight them by Q.")
    slopes = u @ (Q * (Y - np.outer(u, v)))
    expect_close(slopes, np.zeros(9), "the error still has a slope in v. Check the denominator.")
