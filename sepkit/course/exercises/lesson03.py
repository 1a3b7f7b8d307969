"""Checks for lesson 03: four classical methods."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, expect_shape, is_close


def check_subtraction_gain(subtraction_gain: Callable, rng: np.random.Generator) -> None:
    sigma, speech = rng.uniform(1.5, 3, (5, 1)), rng.uniform(2, 9, (5, 8))
    power, alpha = sigma[:, 0] ** 2, rng.uniform(1.5, 3)
    for p, advice in (
        (2, "with p = 2 the gain should be equation (1). Is the root taken, and alpha used?"),
        (1, "it is right for p = 2 only. noise_power is already squared: raise it to p / 2."),
        (rng.uniform(0.5, 1.5), "it is right for p = 1 and 2, but not for other exponents."),
    ):
        Y = (speech**p + alpha * sigma**p) ** (1 / p)
        expect_close(subtraction_gain(Y, power, p, alpha, 0.0) * Y, speech, advice)
    floor = rng.uniform(0.05, 0.3)
    quiet = subtraction_gain(sigma * rng.uniform(0.1, 1, (5, 8)), power, 2, alpha, floor)
    expect(
        not np.isnan(quiet).any(), "bins below the noise give NaN. Clip at zero before the root."
    )
    expect_close(
        quiet, np.full((5, 8), floor), "bins below the noise should get exactly the floor."
    )


def check_speech_evidence(speech_evidence: Callable, rng: np.random.Generator) -> None:
    gamma, xi = rng.uniform(0.1, 6, (2, 7, 11))
    evidence = speech_evidence(gamma, xi)
    expect_shape(evidence, (11,))
    with_speech, without = (np.exp(-gamma / power) / (np.pi * power) for power in (1 + xi, 1))
    wanted = np.log(with_speech / without).mean(axis=0)
    expect(not is_close(evidence, -wanted), "the ratio is upside down: speech should score high.")
    expect(not is_close(evidence, 7 * wanted), "take the mean over the bins, not the sum.")
    expect_close(
        speech_evidence(0 * gamma, xi),
        -np.log1p(xi).mean(axis=0),
        "it is wrong where gamma is 0. Each density has its power in the denominator too.",
    )
    expect_close(evidence, wanted, "the term in gamma is wrong. Subtract the two exponents.")
