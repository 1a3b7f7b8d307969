"""Checks for lesson 11: shift-invariant and adaptive dictionaries."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, expect_shape, is_close


def check_rank_one_correlation(rank_one_correlation: Callable, rng: np.random.Generator) -> None:
    spectrum, envelope, E = rng.random(7), rng.random(4), rng.standard_normal((7, 15))
    found = rank_one_correlation(spectrum, envelope, E)
    expect_shape(found, (12,))
    patch = np.outer(spectrum, envelope)
    right, backwards = (
        np.array([np.sum(P * E[:, u : u + 4]) for u in range(12)]) for P in (patch, patch[:, ::-1])
    )
    expect(not is_close(found, backwards), "the envelope is reversed: correlate, do not convolve.")
    expect_close(found, right, "entry u is not the inner product of the patch and E[:, u : u + 4].")


def check_best_gain(best_gain: Callable, rng: np.random.Generator) -> None:
    w0, h, lambda_w = rng.random(8), rng.random(5), rng.uniform(0.5, 2)
    for planted in (rng.uniform(1.2, 1.7), 20.0, -5.0):
        X = planted * np.outer(w0, h) + 0.1 * rng.standard_normal((8, 5))
        gain = best_gain(X, w0, h, lambda_w)
        expect_shape(gain, ())
        expect(0.5 <= gain <= 2, "the gain lies outside [1/2, 2].")
        costs = [
            np.sum((X - a * np.outer(w0, h)) ** 2) + lambda_w * np.sum((a * w0 - w0) ** 2)
            for a in (gain, *np.linspace(0.5, 2, 301))
        ]
        expect(
            costs[0] <= min(costs) + 1e-9,
            "another gain costs less. Does your penalty pull the gain towards 1?",
        )
