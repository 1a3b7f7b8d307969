"""Checks for lesson 01: the STFT and masks."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, expect_shape, is_close


def check_mix_at_snr(mix_at_snr: Callable, rng: np.random.Generator) -> None:
    s, v = rng.standard_normal((2, 200)) * rng.uniform(0.1, 5, (2, 1))
    snr_db = rng.choice([-1, 1]) * rng.uniform(3, 20)
    y = mix_at_snr(s, v, snr_db)
    expect_shape(y, s.shape)
    g = (y - s) @ v / (v @ v)
    expect_close(y, s + abs(g) * v, "the result is not s plus a positive multiple of v.")
    found = 10 * np.log10((s @ s) / (g**2 * v @ v))
    expect(not is_close(found, -snr_db), "the sign is reversed: a higher SNR means less noise.")
    expect(not is_close(found, 2 * snr_db), "g scales amplitude, not power: divide the dB by 20.")
    expect_close(found, snr_db, f"the SNR is {found:.1f} dB, not {snr_db:.1f}. Use both norms.")


def check_best_equaliser(best_equaliser: Callable, rng: np.random.Generator) -> None:
    s, v = rng.standard_normal((2, 9, 30)) + 1j * rng.standard_normal((2, 9, 30))
    v *= np.geomspace(0.3, 10, 9)[:, None]
    v[0] = -0.5 * s[0]  # the best gain is above 1 in the first bin, and near 0 in the last
    y, floor = s + v, rng.uniform(0.15, 0.3)
    gains = best_equaliser(s, y, floor)
    expect_shape(gains, (9,))
    expect(np.isrealobj(gains), "the gains are complex. Take the real part, as equation (4) does.")
    expect((gains >= floor) & (gains <= 1), "some gains lie outside [floor, 1].")
    averaged = np.clip((s / y).real.mean(axis=1), floor, 1)
    expect(not is_close(gains, averaged), "do not average the frames' gains: add up their errors.")

    def errors(gains: np.ndarray) -> np.ndarray:
        return np.sum(abs(gains[:, None] * y - s) ** 2, axis=1)

    least = np.min([errors(np.full(9, gain)) for gain in np.linspace(floor, 1, 200)], axis=0)
    expect(
        errors(gains) <= least + 1e-9,
        "in some bins another gain has less error. Does yours depend on the angle between s and y?",
    )
