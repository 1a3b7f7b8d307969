"""Checks for lesson 04: sparse coding."""

from collections.abc import Callable

import numpy as np

from sepkit.course.checks import expect, expect_close, expect_shape
from sepkit.dictionaries.factors import unit_columns


def check_lasso_violation(lasso_violation: Callable, rng: np.random.Generator) -> None:
    D = unit_columns(rng.standard_normal((12, 6)))
    penalty, excess = rng.uniform(0.5, 2), rng.uniform(0.1, 0.3)
    c = rng.uniform(1, 2, 6) * [1, -1, 1, 0, 0, 0]
    optimal = penalty * np.append([1, -1, 1], rng.uniform(-0.8, 0.8, 3))

    def with_correlation(atom: int, value: float) -> float:
        """The answer for an x that gives one atom this correlation, with the rest optimal."""
        g = optimal.copy()
        g[atom] = value
        return lasso_violation(D @ (c + np.linalg.solve(D.T @ D, g)), D, c, penalty)

    expect_close(
        with_correlation(0, penalty),
        0,
        "an optimal code does not give 0. With g = D.T @ (x - D @ c), an active g equals "
        "penalty * sign(c), and an inactive one may lie anywhere between -penalty and penalty.",
    )
    for atom, value in (0, penalty - excess), (1, -penalty - excess):
        expect_close(
            with_correlation(atom, value),
            excess,
            "an active atom was missed. Its g must equal penalty * sign(c): neither more nor less.",
        )
    expect_close(
        with_correlation(0, -penalty), 2 * penalty, "an active g must also have the sign of its c."
    )
    for sign in 1, -1:
        expect_close(
            with_correlation(4, sign * (penalty + excess)),
            excess,
            "an inactive atom was missed. Its violation is abs(g) - penalty, if that is positive.",
        )


def check_best_next_atom(best_next_atom: Callable, rng: np.random.Generator) -> None:
    for _ in range(20):
        D, x = unit_columns(rng.random((8, 25))), rng.random(8)
        active = rng.choice(25, rng.integers(1, 5), replace=False).tolist()
        chosen = best_next_atom(x, D, active)
        expect_shape(chosen, ())
        expect(chosen in range(25), "the result is not the index of an atom.")
        expect(chosen not in active, "that atom is active already. Rule those out.")
        errors = [np.linalg.norm(x - A @ np.linalg.lstsq(A, x)[0]) for A in _extended(D, active)]
        expect(
            errors[int(chosen)] <= min(errors) + 1e-9,
            "another atom leaves less error after the refit. Divide each absolute correlation by "
            "the length of the atom's part at right angles to the active ones.",
        )


def _extended(D: np.ndarray, active: list[int]) -> list[np.ndarray]:
    return [D[:, [*active, atom]] for atom in range(D.shape[1])]
