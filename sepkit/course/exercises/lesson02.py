"""Checks for lesson 02: measuring quality."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, expect_shape, is_close


def check_split_estimate(split_estimate: Callable, rng: np.random.Generator) -> None:
    s, v, estimate = rng.standard_normal((3, 50))
    v += 0.5 * s
    estimate += s + v
    parts = split_estimate(estimate, s, v)
    expect_shape(parts, (3, 50))
    target, interference, artefacts = parts
    expect_close(
        target + interference + artefacts, estimate, "the parts do not sum to the estimate."
    )
    expect_close(target, target @ s / (s @ s) * s, "the target is not a multiple of s.")
    expect_close((estimate - target) @ s, 0, "the target is not the nearest multiple of s.")
    expect_close(
        [artefacts @ s, artefacts @ v],
        [0, 0],
        "the artefacts still hold some s or v. Project on both at once: they are not orthogonal.",
    )
    unexplained = np.linalg.lstsq(np.stack([s, v], axis=1), interference)[1]
    expect_close(unexplained, [0], "the interference is not made of s and v alone.")


def check_segmental_snr(segmental_snr: Callable, rng: np.random.Generator) -> None:
    length = int(rng.integers(8, 30))
    s = rng.standard_normal(4 * length)

    def scored(levels: np.ndarray) -> float:
        result = segmental_snr(s, s + s * np.repeat(10 ** (-levels / 20), length), length)
        expect_shape(result, ())
        return result

    level = rng.uniform(3, 15)
    same = scored(np.full(4, level))
    expect(not is_close(same, 2 * level), "it is twice too large: energies take 10 log10.")
    expect_close(same, level, f"frames that all have {level:.1f} dB should give just that.")
    levels = rng.permutation([-5, 0, level, 30])
    expect_close(scored(levels), levels.mean(), "average the decibels of consecutive frames.")
    expect_close(
        scored(np.array([-40, level, level, 70])),
        (25 + 2 * level) / 4,
        "limit each frame to between -10 and 35 dB before you average.",
    )
