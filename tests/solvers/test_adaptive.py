import cvxpy as cp
import numpy as np
import pytest

from sepkit.solvers import whle
from sepkit.solvers.adaptive import adaptive_whle, triangles

WEIGHTS = {"lambda_h": 0.05, "lambda_l": 0.3}
CURVES = triangles(24, 3)


@pytest.fixture
def planted():
    """Harmonic combs, heard through a microphone that tilts them, over a steady background."""
    rng = np.random.default_rng(0)
    W = np.stack([np.arange(1, 25) % period == 0 for period in (3, 4, 5, 7)], axis=1) * 1.0
    W /= np.linalg.norm(W, axis=0)
    tilted = W * np.linspace(1.4, 0.6, 24)[:, None]
    H = rng.uniform(1, 2, (4, 80)) * (rng.random((4, 80)) < 0.15)
    return tilted @ H + 0.2, W, tilted


def test_atoms_move_to_the_planted_ones_and_keep_their_valleys(planted):
    Y, W, tilted = planted
    adapted = adaptive_whle(Y, W, **WEIGHTS, lambda_w=0.5, curves=CURVES).W

    def distance(atoms):
        return np.linalg.norm(
            atoms / np.linalg.norm(atoms, axis=0) - tilted / np.linalg.norm(tilted, axis=0)
        )

    assert distance(adapted) < distance(W) / 3
    np.testing.assert_array_equal(adapted > 0, W > 0)


def test_objective_falls_from_that_of_plain_whle(planted):
    Y, W, _ = planted
    result = adaptive_whle(Y, W, **WEIGHTS, lambda_w=1, curves=CURVES)
    objectives = [step.objective for step in (whle(Y, W, **WEIGHTS).history[-1], *result.history)]
    assert np.all(np.diff(objectives) <= 1e-12)
    assert objectives[-1] < 0.98 * objectives[0]


def test_neither_the_atoms_nor_the_codes_can_be_improved_alone(planted):
    Y, W, _ = planted
    result = adaptive_whle(Y, W, **WEIGHTS, lambda_w=1, curves=CURVES, max_gain=1.3, tolerance=1e-7)
    A = cp.Variable((3, 4))
    atoms = cp.multiply(W, CURVES @ A)
    cost = cp.sum_squares(Y - atoms @ result.H - result.L) + cp.sum_squares(atoms - W)
    cp.Problem(cp.Minimize(cost), [A >= 1 / 1.3, A <= 1.3]).solve(cp.CLARABEL)
    np.testing.assert_allclose(result.W, atoms.value, atol=1e-4)
    assert A.value.max() == pytest.approx(1.3, abs=1e-4)

    plain = whle(Y, result.W, **WEIGHTS, tolerance=1e-7)
    np.testing.assert_allclose(result.H, plain.H, atol=1e-4)
    drift = np.sum((result.W - W) ** 2) / 2
    assert result.history[-1].objective == pytest.approx(plain.history[-1].objective + drift)


@pytest.mark.parametrize("options", [{"lambda_w": 1e9}, {"lambda_w": 1, "max_gain": 1}])
def test_atoms_that_are_held_still_give_plain_whle(planted, options):
    Y, W, _ = planted
    result = adaptive_whle(Y, W, **WEIGHTS, curves=CURVES, tolerance=1e-7, **options)
    np.testing.assert_allclose(result.H, whle(Y, W, **WEIGHTS, tolerance=1e-7).H, atol=1e-5)


@pytest.mark.parametrize("options", [{"max_gain": 0.5}, {"curves": 2 * CURVES}, {"lambda_w": 0}])
def test_bad_settings_are_refused(planted, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        adaptive_whle(*planted[:2], **WEIGHTS, **{"lambda_w": 1, "curves": CURVES} | options)
