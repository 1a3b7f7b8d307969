"""The check of the practice exercise in notebook 00."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, is_close


def check_to_decibels(to_decibels: Callable, rng: np.random.Generator) -> None:
    level = rng.uniform(3, 30)
    found = to_decibels(10 ** (level / 10))
    expect(not is_close(found, 2 * level), "20 log10 is for amplitudes; energies take half that.")
    expect(not is_close(found, np.log(10) * level), "np.log is the natural logarithm: use log10.")
    expect_close(found, level, "a ratio of 1 should give 0 dB, and each factor of ten 10 dB more.")
