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


def check_best_bounded_mask(best_bounded_mask: Callable, rng: np.random.Generator) -> None:
    s, v = rng.standard_normal((2, 9, 30)) + 1j * rng.standard_normal((2, 9, 30))
    y, floor = s + v, rng.uniform(0.05, 0.3)
    mask = best_bounded_mask(s, y, floor)
    expect_shape(mask, y.shape)
    expect(np.isrealobj(mask), "the gains are complex. Take the real part, as equation (4) does.")
    expect((mask >= floor) & (mask <= 1), "some gains lie outside [floor, 1].")
    least = np.min([abs(gain * y - s) for gain in np.linspace(floor, 1, 50)], axis=0)
    expect(
        abs(mask * y - s) <= least + 1e-9,
        "in some bins another gain has less error. Does yours depend on the angle between s and y?",
    )
