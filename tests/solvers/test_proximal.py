import numpy as np
import pytest

from sepkit.solvers.proximal import (
    gram_threshold,
    nonnegative_threshold,
    singular_value_threshold,
    soft_threshold,
)


def with_singular_values(sigma, shape):
    rng = np.random.default_rng(0)
    U, V = (np.linalg.qr(rng.normal(size=(n, len(sigma))))[0] for n in shape)
    return (U * sigma) @ V.T


def test_soft_threshold_shrinks_towards_zero():
    assert soft_threshold(np.array([-3, -1, 0.5, 1, 2.5]), 1).tolist() == [-2, 0, 0, 0, 1.5]


def test_nonnegative_threshold_also_drops_negative_entries():
    assert nonnegative_threshold(np.array([-3, 0.5, 2.5]), 1).tolist() == [0, 0, 1.5]


@pytest.mark.parametrize("operator", [singular_value_threshold, gram_threshold])
@pytest.mark.parametrize("shape", [(4, 9), (9, 4), (4, 4)])
@pytest.mark.parametrize("threshold", [1, 10])
def test_singular_values_shrink_and_their_vectors_stay(operator, shape, threshold):
    sigma = np.array([5, 2, 0.5, 0])
    shrunk = np.maximum(sigma - threshold, 0)
    Z, nuclear_norm = operator(with_singular_values(sigma, shape), threshold)
    np.testing.assert_allclose(Z, with_singular_values(shrunk, shape), atol=1e-12)
    assert nuclear_norm == pytest.approx(shrunk.sum())


@pytest.mark.parametrize("slack", [1e-4, 1e-3])
@pytest.mark.parametrize("threshold", [1e-4, 1e-3, 5e-3, 0.5])
def test_gram_threshold_stays_within_its_slack(threshold, slack):
    X = with_singular_values(np.geomspace(1, 1e-5, 30), (30, 50))
    Z, _ = gram_threshold(X.astype(np.float32), threshold, slack)
    assert np.linalg.norm(Z - singular_value_threshold(X, threshold)[0]) < slack * np.linalg.norm(X)


def test_gram_threshold_resolves_a_small_threshold_in_single_precision():
    X, threshold = with_singular_values(np.geomspace(1, 1e-5, 30), (30, 50)), 1e-4
    Z, _ = gram_threshold(X.astype(np.float32), threshold)
    assert Z.dtype == np.float32
    assert np.linalg.norm(Z - singular_value_threshold(X, threshold)[0]) < 0.02 * threshold
