"""Checks for lesson 07: proximal operators, ADMM and robust PCA."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, expect_shape, is_close


def check_shrink_columns(shrink_columns: Callable, rng: np.random.Generator) -> None:
    tau = rng.uniform(0.5, 2)
    directions = rng.standard_normal((5, 8))
    directions /= np.linalg.norm(directions, axis=0)
    lengths = tau * np.append(rng.uniform(0.2, 0.9, 3), rng.uniform(1.5, 4, 5))
    X = directions * lengths
    Z = shrink_columns(X, tau)
    expect_shape(Z, X.shape)
    found = np.sum(Z * directions, axis=0)
    expect_close(Z, directions * found, "a column changed direction. Scale each as a whole.")
    expect_close(found[:3], np.zeros(3), "a column shorter than tau should become exactly zero.")
    expect_close(found[3:], lengths[3:] - tau, "a long column should become shorter by tau.")
    X[:, 0] = 0
    expect_shape(shrink_columns(X, tau), X.shape)


def check_lower_bound(lower_bound: Callable, rng: np.random.Generator) -> None:
    Y, Lambda = rng.random((2, 6, 9))
    Lambda = (Lambda - 0.3) * rng.choice([0.2, 5])
    product, entry, spectral = np.sum(Lambda * Y), abs(Lambda).max(), np.linalg.norm(Lambda, 2)
    lambda_l = rng.uniform(0.2, 0.8) * spectral / entry  # here the singular value decides
    found = lower_bound(Y, Lambda, lambda_l)
    expect_shape(found, ())
    expect(
        not is_close(found, product * lambda_l / np.linalg.norm(Lambda)),
        "that is the Frobenius norm. The largest singular value is np.linalg.norm(Lambda, 2).",
    )
    expect_close(
        found,
        product * lambda_l / spectral,
        "the factor is wrong where the largest singular value of Lambda is what limits it.",
    )
    expect_close(
        lower_bound(-Y, -Lambda, 10 * lambda_l),
        product / entry,
        "the factor is wrong where the largest entry limits it. Negative entries count by size.",
    )
