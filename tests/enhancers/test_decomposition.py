"""What is particular to rpca, whle and whls; test_pitfalls.py has what all methods share."""

from functools import cache

import numpy as np
import pytest

import sepkit
from sepkit import demo
from sepkit.dictionaries import Dictionary
from sepkit.enhancers.methods.shared.decomposition import leakage
from sepkit.enhancers.methods.shared.weighting import weigh
from sepkit.metrics import si_sdr
from sepkit.stft import Analysis

RATE = 8000
pytestmark = pytest.mark.filterwarnings("error")


@cache
def speech(seconds=2.0):
    return demo.speech("english_woman_1", RATE)[: int(seconds * RATE)]


@pytest.mark.parametrize("method", ["whle", "whls"])
@pytest.mark.parametrize("noise", ["train", "keyboard"])
@pytest.mark.parametrize("rate", [8000, 16_000])
def test_steady_and_transient_noise_are_reduced(mix, method, noise, rate):
    clean = demo.speech("english_woman_1", rate)
    noisy = mix(clean, rate, 0, noise)
    least = {"whle": 3, "whls": 2}[method]  # the sparse residual takes some of this high voice
    assert si_sdr(clean, sepkit.enhance(noisy, rate, method)) > si_sdr(clean, noisy) + least


@pytest.mark.parametrize("method", ["rpca", "whle", "whls"])
def test_the_paper_preset_has_the_papers_frames_and_reduces_hiss(mix, method):
    noisy = mix(speech(), RATE, 0)
    result = sepkit.separate(noisy, RATE, method, preset="paper")
    assert (result.analysis.frame_length(RATE), result.analysis.hop(RATE)) == (256, 80)
    assert si_sdr(speech(), result.speech) > si_sdr(speech(), noisy) + 1


@pytest.mark.parametrize(
    ("method", "names"),
    [
        ("rpca", ["sparse", "low_rank"]),
        ("whle", ["speech", "low_rank", "residual"]),
        ("whls", ["speech", "low_rank", "sparse"]),
    ],
)
def test_the_parts_add_up_to_the_mixture(mix, method, names):
    result = sepkit.separate(mix(speech(), RATE, 0), RATE, method)
    mixture, total = result.parts["mixture"], sum(result.parts[name] for name in names)
    assert np.linalg.norm(total - mixture) < 0.02 * np.linalg.norm(mixture)
    assert result.history[-1].objective < result.history[0].objective


def test_whls_loses_little_by_stopping_early(mix, monkeypatch):
    noisy = mix(speech(), RATE, 0, "keyboard")
    early = sepkit.separate(noisy, RATE, "whls")
    monkeypatch.setattr("sepkit.enhancers.methods.whls.EARLY", 0.3)
    settled = sepkit.separate(noisy, RATE, "whls")
    assert len(early.history) < 0.7 * len(settled.history)
    assert si_sdr(speech(), early.speech) > si_sdr(speech(), settled.speech) - 0.3


@pytest.mark.parametrize("method", ["whle", "whls"])
def test_both_solvers_give_the_same_speech(mix, method):
    noisy = mix(speech(1.0), RATE, 5)
    fast, admm = (sepkit.enhance(noisy, RATE, method, solver=s) for s in ("working-set", "admm"))
    assert 20 < si_sdr(fast, admm) < 100


@pytest.mark.parametrize("method", ["rpca", "whle", "whls"])
def test_a_heavier_weight_on_the_rank_removes_less(mix, method):
    noisy, unit = mix(speech(1.0), RATE, 0), 0.5 if method == "rpca" else 0.1
    light, heavy = (sepkit.enhance(noisy, RATE, method, lambda_l=k * unit) for k in (0.5, 2))
    assert light.std() < 0.9 * heavy.std()


@pytest.mark.parametrize("method", ["whle", "whls"])
@pytest.mark.parametrize(("rate", "n_frames"), [(8000, 1), (16_000, 2), (44_100, 3)])
def test_any_dictionary_is_used_with_its_own_analysis(mix, method, rate, n_frames):
    analysis = Analysis(20, 10, "hann")
    rows = n_frames * analysis.n_bins(16_000)
    signed = Dictionary(np.random.default_rng(0).normal(size=(rows, 9)), 16_000, analysis, n_frames)
    noisy = mix(demo.speech("english_woman_1", rate)[: rate // 4], rate, 5)
    result = sepkit.separate(noisy, rate, method, dictionary=signed)
    assert result.analysis == analysis
    assert len(result.parts["codes"]) == 9
    assert np.isfinite(result.speech).all()


@pytest.mark.parametrize("flat", [False, True])
def test_weighting_can_be_undone_and_ignores_the_level(flat):
    magnitudes = np.random.default_rng(0).random((20, 30), np.float32) ** 3
    weighted = weigh(magnitudes, 100, 3, flat=flat)
    np.testing.assert_allclose(weighted.restore(weighted.Y), magnitudes, rtol=1e-5)
    np.testing.assert_allclose(weigh(50 * magnitudes, 100, 3, flat=flat).Y, weighted.Y, rtol=1e-4)
    assert (weighted.Y**2).sum(axis=0).mean() == pytest.approx(1, rel=0.05)


def test_a_weighted_atom_still_matches_its_weighted_frame():
    magnitudes = np.random.default_rng(0).random((20, 30), np.float32)
    weighted = weigh(magnitudes, 100, flat=False)
    ratios = weighted.atoms(magnitudes) / weighted.Y
    np.testing.assert_allclose(ratios / ratios[0], 1, rtol=1e-5)


def test_an_empty_band_gets_little_weight():
    magnitudes = np.random.default_rng(0).random((20, 30), np.float32)
    magnitudes[10:] *= 1e-6
    weights = weigh(magnitudes, 100, flat=False).bin_weights
    assert weights[10:].max() < 0.2 * weights[:10].min()


def test_leakage_needs_a_quiet_floor_and_a_shared_envelope():
    voice = np.outer(np.ones(5), [0, 1, 3, 1, 0, 0])
    assert leakage(voice, 0.2 * voice, floor_db=-35) == 1
    assert leakage(voice, 0.2 * voice, floor_db=-10) == 0
    assert leakage(voice, np.roll(voice, 3, axis=1), floor_db=-35) == 0
    assert leakage(voice, 0 * voice, floor_db=-35) == 0
