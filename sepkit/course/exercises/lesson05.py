"""Checks for lesson 05: dictionary learning."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, expect_shape, is_close
from sepkit.dictionaries.factors import unit_columns


def check_rival_gradient(rival_gradient: Callable, rng: np.random.Generator) -> None:
    D, X, C, B = (rng.standard_normal(shape) for shape in [(5, 4), (5, 9), (4, 9), (5, 3)])

    def finite_differences(lambda_d: float) -> np.ndarray:
        def J(atoms: np.ndarray) -> float:
            return np.sum((X - atoms @ C) ** 2) + lambda_d * np.sum((B.T @ atoms) ** 2)

        steps = 1e-3 * np.eye(D.size).reshape(-1, *D.shape)
        return np.reshape([(J(D + step) - J(D - step)) / 2e-3 for step in steps], D.shape)

    misfit = finite_differences(0)
    expect_close(
        rival_gradient(D, X, C, B, 0.0),
        misfit,
        "even with lambda_d = 0 it differs from finite differences. Check the sign and the factor "
        "of the first term against equation (5), and that lambda_d multiplies the second.",
    )
    lambda_d = rng.uniform(2, 4)
    found, penalty = rival_gradient(D, X, C, B, lambda_d), finite_differences(lambda_d) - misfit
    expect(
        not is_close(found, misfit + 2 * penalty),
        "the penalty's part is twice too large. D appears only once in B.T @ D.",
    )
    expect_close(found, misfit + penalty, "the first term is right, but the penalty's part is not.")


def check_update_with_gaps(update_with_gaps: Callable, rng: np.random.Generator) -> None:
    W, H = unit_columns(rng.uniform(0.1, 1, (12, 4))), rng.uniform(0.1, 1, (4, 7))
    X, known = rng.uniform(0.1, 1, (12, 7)), 1.0 * (rng.random((12, 7)) < 0.7)
    lambda_h = rng.uniform(0.5, 2)
    new = update_with_gaps(X, known, W, H, lambda_h)
    expect_shape(new, H.shape)
    expect_close(
        update_with_gaps(X + 5 * (1 - known), known, W, H, lambda_h),
        new,
        "the ruined bins of X still change the result. Leave them out of the numerator.",
    )
    expect_close(
        update_with_gaps(W @ H, known, W, H, 0.0),
        H,
        "with no penalty, a perfect fit should stay as it is. Do the numerator and the "
        "denominator both sum over the known bins only?",
    )
    shares = W[:, :, None] * H / (W @ H)[:, None]
    slope = np.einsum("kt,kjt->jt", known, W[:, :, None] - X[:, None] * shares / new) + lambda_h
    expect_close(
        slope, np.zeros_like(H), "the bound is not least there. Is lambda_h in the denominator?"
    )
