"""Checks for lesson 09: transients."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, expect_shape, is_close


def check_robust_code(robust_code: Callable, rng: np.random.Generator) -> None:
    w = rng.uniform(0.1, 1, 41)
    code = rng.uniform(0.5, 2)
    x = code * w
    x[rng.choice(len(w), 3, replace=False)] += 50
    found = robust_code(x, w)
    expect_shape(found, ())
    expect(not is_close(found, x @ w / (w @ w)), "that is least squares, which a chirp misleads.")
    expect_close(found, code, "three loud bins moved the code. Sort the ratios x / w.")

    x = rng.random(len(w))  # now the strong bins have the small ratios, so the weights matter
    w = w**4
    least = min(abs(x - ratio * w).sum() for ratio in x / w)
    expect(
        abs(x - robust_code(x, w) * w).sum() <= least + 1e-9,
        "another code has less error. Each bin pulls with the strength w, so weight the median.",
    )


def check_huber(huber: Callable, rng: np.random.Generator) -> None:
    lambda_s = rng.uniform(0.3, 0.8)
    small, large = lambda_s * rng.uniform(-1, 1, (2, 5)), lambda_s * rng.uniform(2, 9, (2, 5))
    expect_close(huber(small, lambda_s), small**2 / 2, "a small r has s = 0, and costs r^2 / 2.")
    found = huber(large, lambda_s)
    expect_shape(found, large.shape)
    expect(not is_close(found, lambda_s * large), "the cost jumps at lambda_s. What is the best s?")
    s = np.linspace(0, 9 * lambda_s, 2000)[:, None, None]
    least = np.min((large - s) ** 2 / 2 + lambda_s * s, axis=0)
    expect_close(found, least, "the cost of a large r is wrong. Add up both terms.", 1e-4)
    expect_close(huber(-large, lambda_s), found, "r and -r should cost the same.")
