import cvxpy as cp
import numpy as np
import pytest

from sepkit.solvers import whle
from sepkit.solvers.iterations import ConvergenceWarning
from sepkit.solvers.shift_invariant import shift_invariant_whle, shifted_atoms

WEIGHTS = {"lambda_h": 0.2, "lambda_l": 0.6}


def problem(n_rows=6, n_columns=11, span=3, n_atoms=2):
    rng = np.random.default_rng(0)
    W = rng.random((span * n_rows, n_atoms)) ** 4
    return rng.random((n_rows, n_columns)) ** 2, W / np.linalg.norm(W, axis=0)


def operator(W, shape, max_shift):
    """W * H as a matrix on H.ravel(), built entry by entry from the definition."""
    patches = W.reshape(-1, shape[0], W.shape[1])
    span = len(patches)
    matrix = np.zeros((*shape, 2 * max_shift + 1, W.shape[1], shape[1] - span + 1))
    for f, t, s, k, u in np.ndindex(matrix.shape):
        row = f - (s - max_shift)
        if 0 <= row < shape[0] and 0 <= t - u < span:
            matrix[f, t, s, k, u] = patches[t - u, row, k]
    return matrix.reshape(shape[0] * shape[1], -1)


def test_correlating_with_shifted_atoms_is_the_adjoint_of_the_convolution():
    Y, W = problem()
    stacked = np.concatenate([Y[:, lag : lag + 9] for lag in range(3)])
    correlations = (shifted_atoms(W, 6, 2).T @ stacked).ravel()
    np.testing.assert_allclose(correlations, operator(W, Y.shape, 2).T @ Y.ravel())


@pytest.mark.parametrize("n_columns", [3, 4, 11])
def test_descends_to_the_optimum_of_cvxpy(n_columns):
    Y, W = problem(n_columns=n_columns)
    matrix = operator(W, Y.shape, 1)
    h, L = cp.Variable(matrix.shape[1], nonneg=True), cp.Variable(Y.shape)
    error = Y - cp.reshape(matrix @ h, Y.shape, order="C") - L
    cost = cp.sum_squares(error) / 2 + 0.2 * cp.sum(h) + 0.6 * cp.normNuc(L)
    optimum = cp.Problem(cp.Minimize(cost)).solve(cp.CLARABEL)

    result = shift_invariant_whle(Y, W, **WEIGHTS, tolerance=1e-6)
    h.value, L.value = result.H.ravel(), result.L
    objectives = [step.objective for step in result.history]
    assert result.converged
    assert [cost.value, objectives[-1]] == pytest.approx([optimum] * 2, rel=1e-6)
    assert np.all(np.diff(objectives) <= 1e-12)
    np.testing.assert_allclose(result.fit.ravel(), matrix @ h.value, atol=1e-10)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_finds_planted_patches_over_a_steady_background(dtype):
    _, W = problem(n_rows=24, span=4, n_atoms=3)
    H = np.zeros((5, 3, 37))
    H[0, 0, 3] = H[4, 0, 20] = H[1, 1, 5] = H[2, 2, 30] = H[3, 1, 36] = 3
    background = np.outer(np.linspace(1, 0.2, 24), np.ones(40))
    Y = (operator(W, (24, 40), 2) @ H.ravel()).reshape(24, 40) + background
    result = shift_invariant_whle(Y.astype(dtype), W, lambda_h=0.05, lambda_l=0.05, max_shift=2)
    assert result.H.dtype == result.L.dtype == dtype
    np.testing.assert_allclose(result.H, H, atol=0.15)
    np.testing.assert_allclose(result.L, background, atol=0.1)


def test_single_columns_that_cannot_move_are_plain_whle():
    Y, W = problem(span=1, n_atoms=5)
    result = shift_invariant_whle(Y, W, **WEIGHTS, max_shift=0, tolerance=1e-8)
    np.testing.assert_allclose(result.H[0], whle(Y, W, **WEIGHTS, tolerance=1e-8).H, atol=1e-5)


def test_bad_input_and_too_few_iterations_are_reported():
    Y, W = problem()
    for data, options in ((Y[:5], {}), (Y[:, :2], {}), (Y, {"max_shift": -1})):
        with pytest.raises(ValueError, match=r"no patch|max_shift"):
            shift_invariant_whle(data, W, **WEIGHTS, **options)
    with pytest.warns(ConvergenceWarning):
        assert not shift_invariant_whle(Y, W, **WEIGHTS, max_iterations=1).converged
