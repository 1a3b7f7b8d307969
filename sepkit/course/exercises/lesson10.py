"""Checks for lesson 10: making it fast."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, expect_shape, is_close


def check_frame_objective(frame_objective: Callable, rng: np.random.Generator) -> None:
    W, x = rng.random((7, 20)), rng.random(7)
    active, codes = rng.choice(20, 4, replace=False), rng.uniform(0.2, 1, 4)
    weight = rng.uniform(0.1, 1)
    square = np.sum((x - W[:, active] @ codes) ** 2)
    problem = x @ x, W.T @ x, W.T @ W, active, codes
    found = frame_objective(*problem, 0.0)
    expect_shape(found, ())
    expect(not is_close(found, square), "the squared error must be halved.")
    expect_close(found, square / 2, "the squared error is wrong. Expand it into three terms.")
    expect_close(
        frame_objective(*problem, weight),
        square / 2 + weight * codes.sum(),
        "the squared error is right, but not the penalty on the codes.",
    )


def check_solve_bordered(solve_bordered: Callable, rng: np.random.Generator) -> None:
    W = rng.random((12, 5))
    W /= np.linalg.norm(W, axis=0)
    Gamma, g = W[:, :4].T @ W[:, :4], W[:, :4].T @ W[:, 4]
    r, s = rng.random(4), rng.uniform(2, 3)
    p, q = solve_bordered(np.linalg.inv(Gamma), g, r, s)
    expect_shape(p, (4,))
    expect_shape(q, ())
    expect_close(Gamma @ p + g * q, r, "the first equation fails. The old codes change with q.")
    expect_close(g @ p + q, s, "the second equation fails. Collect both terms that hold q.")
