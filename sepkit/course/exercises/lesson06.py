"""Checks for lesson 06: speech and interferer dictionaries."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, expect_shape, is_close
from sepkit.dictionaries.factors import unit_columns


def check_unstack(unstack: Callable, rng: np.random.Generator) -> None:
    n, n_blocks = int(rng.integers(2, 5)), 9

    def stack(Y: np.ndarray) -> np.ndarray:
        return np.vstack([Y[:, shift : shift + n_blocks] for shift in range(n)])

    Y = rng.uniform(1, 2, (6, n_blocks + n - 1))
    found = unstack(stack(Y), n)
    expect_shape(found, Y.shape)
    inner = slice(n - 1, 1 - n)
    expect(not is_close(found[:, inner], n * Y[:, inner]), "the copies are summed, not averaged.")
    expect_close(
        found[:, inner],
        Y[:, inner],
        "the blocks of a spectrogram do not give it back. The top rows hold the earliest frame.",
    )
    expect_close(found, Y, "the ends are wrong. The first and last frames have fewer copies.")

    blocks = rng.uniform(1, 2, (6 * n, n_blocks))
    residual = blocks - stack(unstack(blocks, n))
    expect_close(
        np.sum(residual * stack(Y)),
        0,
        "when the copies of a frame disagree, another spectrogram is nearer. Use all the copies.",
    )


def check_code_with_importance(code_with_importance: Callable, rng: np.random.Generator) -> None:
    D, X = unit_columns(rng.random((10, 4))), rng.random((10, 6))
    w, given = rng.uniform(0.2, 5, 10), []

    def least_squares(observations: np.ndarray, atoms: np.ndarray) -> np.ndarray:
        given.append(atoms)
        return np.linalg.lstsq(atoms, observations)[0]

    C = code_with_importance(X, D, w, least_squares)
    expect_shape(C, (4, 6))
    expect(len(given) > 0, "the coder was never called.")
    expect_close(
        np.linalg.norm(given[0], axis=0), np.ones(4), "the coder's atoms do not have length 1."
    )
    planted = rng.uniform(1, 2, (4, 6))
    expect_close(
        code_with_importance(D @ planted, D, w, least_squares),
        planted,
        "for X = D @ C it does not return C. Scale the rows of X as you scale those of D, and "
        "undo the change of the atoms' lengths in the codes.",
    )
    expect_close(
        D.T @ (w[:, None] ** 2 * (X - D @ C)),
        np.zeros_like(C),
        "the codes do not minimise the weighted error. Multiply the rows by w itself.",
    )
