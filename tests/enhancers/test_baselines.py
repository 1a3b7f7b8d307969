import csv
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from scipy.linalg import toeplitz
from scipy.special import exp1

import sepkit
from sepkit import demo
from sepkit.enhancers.decision_directed import decision_directed, plain_recursion
from sepkit.enhancers.klt import subspace_filters
from sepkit.enhancers.methods.shared.baseline import NoiseStart
from sepkit.metrics import si_sdr
from sepkit.solvers.fast.subspace import filters_by_products
from sepkit.stft import Analysis, istft, stft

BASELINES = ["logmmse", "wiener", "multiband", "klt"]
each_baseline = pytest.mark.parametrize("method", BASELINES)


def mixture(rate=8000, snr_db=5, repeats=1):
    """Speech from the first sample on, with a pause after each utterance, in white noise."""
    speech = demo.speech("english_woman_1", rate)
    clean = np.tile(np.pad(speech[rate // 2 :], (0, rate // 2)), repeats)
    noise = np.random.default_rng(0).normal(0, speech.std() / 10 ** (snr_db / 20), len(clean))
    return clean, clean + noise


def decibels(signal):
    return 10 * np.log10(np.mean(signal**2))


@pytest.mark.parametrize(("metric", "column"), [("sdr", "sdr_db"), ("pesq_raw", "pesq_raw")])
@each_baseline
def test_paper_preset_scores_like_the_published_program(reference_folder, method, metric, column):
    if metric == "pesq_raw":
        pytest.importorskip("pesq")
    with (reference_folder / "scores.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["method"] == method]
    errors = []
    for row in rows:
        clean, noisy = (
            soundfile.read(reference_folder / f"{row['mixture']}_{kind}.wav")[0]
            for kind in ("clean", "noisy")
        )
        cleaned = sepkit.enhance(noisy, 8000, method, preset="paper")
        errors.append(abs(sepkit.score(clean, cleaned, 8000, metric)[metric] - float(row[column])))
    assert len(errors) == 6
    assert np.mean(errors) <= {"sdr": 0.3 if method == "klt" else 0.2, "pesq_raw": 0.05}[metric]


@pytest.mark.parametrize("log_spectral", [False, True])
def test_recursion_follows_its_equations(log_spectral, monkeypatch):
    rng = np.random.default_rng(0)
    magnitudes = rng.rayleigh(0.5**0.5, (60, 400)) * rng.choice([1, 1, 5, 1e3], (60, 1))
    magnitudes = magnitudes.astype(np.float32)
    magnitudes[:5] = rng.rayleigh(0.5**0.5, (5, 400))
    noise = cleaned = np.ones(400, np.float32)
    monkeypatch.setattr("sepkit.enhancers.decision_directed._frames_to_spare", 0)
    settings = log_spectral, 0.9, 0.01, 0.8, 0.15, 4.0
    gains, noises = decision_directed(magnitudes, noise, *settings)
    plain = plain_recursion(magnitudes, noise.astype(float), *settings)
    np.testing.assert_allclose(plain, [gains, noises], rtol=2e-7)

    for t, power in enumerate(magnitudes.astype(float) ** 2):
        gamma = np.minimum(power / noise, 40 if log_spectral else np.inf)
        xi = np.maximum(0.9 * cleaned / noise + 0.1 * np.maximum(gamma - 1, 0), 0.01)
        v = gamma * xi / (1 + xi)
        gain = xi / (1 + xi) * np.exp(exp1(v) / 2) if log_spectral else np.sqrt(xi / (1 + xi))
        cleaned = gain**2 * power
        if np.mean(v - np.log1p(xi)) < 0.15:
            noise = np.where(gamma < 4, 0.8 * noise + 0.2 * power, noise)
        np.testing.assert_allclose([gains[t], noises[t]], [gain, noise], rtol=1e-4)
    assert 0 < np.diff(noises[:, 0]).astype(bool).sum() < 59


def test_a_short_recording_is_cleaned_without_loading_numba_or_scipy():
    script = """
import sys, numpy, sepkit
for method in ("logmmse", "wiener"):
    sepkit.enhance(numpy.random.default_rng(0).normal(size=48000), 16000, method)
print({"numba", "scipy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_subspace_filter_equals_the_full_eigenproblem():
    lags = np.arange(12)
    noise = 0.7**lags
    noisy = 0.9 * noise + 3 * 0.95**lags * np.cos(0.8 * lags)
    values, V = np.linalg.eig(np.linalg.solve(toeplitz(noise), toeplitz(noisy)) - np.eye(12))
    values = np.maximum(values, 0)
    mu = 4.2 - 0.16 * 10 * np.log10(values.mean())
    expected = np.linalg.inv(V.T) @ np.diag(values / (values + mu)) @ V.T
    filters = subspace_filters(noisy[None], noise[None], 4.2)
    np.testing.assert_allclose(filters[0], expected, atol=1e-10)


@pytest.mark.parametrize("mu", [1, 4.2, 100])
@pytest.mark.parametrize("order", [2, 16, 64])
def test_filters_from_products_equal_those_from_eigenvectors(order, mu):
    rng = np.random.default_rng(0)
    # From no speech to speech 60 dB above the noise, whose own spectrum spans 40 dB.
    noise = 10 ** rng.uniform(-4, 0, (40, 129))
    noise[10:20] = noise[9]  # as while it is not being tracked
    speech = noise * rng.random((40, 129)) ** 8 * np.geomspace(1e-2, 1e7, 40)[:, None]
    spectra = noise * rng.uniform(0.3, 1.7, noise.shape) + speech, noise
    mixture, noise = (np.fft.irfft(spectrum)[:, :order] for spectrum in spectra)
    exact = subspace_filters(mixture, noise, mu)
    fast = subspace_filters(mixture, noise, mu, filters_by_products)
    for error, r in zip(fast - exact, mixture, strict=True):
        assert np.trace(error @ toeplitz(r) @ error.T) < 0.002**2 * order * r[0]


def test_plain_overlap_add_reconstructs():
    signal, analysis = mixture()[1], Analysis(20, 10, "sqrt-hamming", fft_ms=32)
    rebuilt = istft(stft(signal, 8000, analysis), 8000, analysis, len(signal), False)
    np.testing.assert_allclose(rebuilt, signal, atol=1e-12)


def test_only_the_first_block_of_the_paper_preset_trusts_the_opening():
    energy = np.ones(100)
    energy[40:51], energy[70:75] = 0.5, 0  # the second dip is too short to count
    paper = NoiseStart("paper", 20, 10)
    assert paper.frames(energy) == slice(1, 12)
    assert paper.frames(energy) == NoiseStart("default", 20, 10).frames(energy) == slice(40, 51)


@pytest.mark.parametrize("rate", [4000, 8000, 11_025, 44_100, 192_000])
@each_baseline
def test_noise_is_reduced_with_no_opening_pause(method, rate):
    clean, noisy = mixture(rate)
    assert si_sdr(clean, sepkit.enhance(noisy, rate, method)) > si_sdr(clean, noisy) + 3


@each_baseline
def test_nearly_clean_speech_keeps_its_level(method):
    clean, noisy = mixture(snr_db=30)
    assert decibels(sepkit.enhance(noisy, 8000, method)) == pytest.approx(decibels(clean), abs=1)


@each_baseline
def test_digital_silence_is_not_taken_for_the_noise(method):
    clean, noisy = (np.pad(signal, 4321) for signal in mixture(48_000))
    assert si_sdr(clean, sepkit.enhance(noisy, 48_000, method)) > si_sdr(clean, noisy) + 3


@pytest.mark.parametrize("method", ["logmmse", "multiband"])
def test_a_voice_in_few_bins_is_not_learned_as_noise(method):
    time = np.arange(32_000) / 16_000
    voice = np.sin(2 * np.pi * 220 * time) * np.clip(10 * (time - 0.5), 0, 1)
    noise = np.random.default_rng(0).normal(size=len(time))
    cleaned = sepkit.enhance(voice + noise, 16_000, method)
    assert cleaned[-8000:] @ voice[-8000:] > 0.5 * voice[-8000:] @ voice[-8000:]


@each_baseline
def test_a_noise_that_rises_is_followed(method):
    clean, noisy = mixture(repeats=8)
    noisy[:24_000] = clean[:24_000] + 0.03 * (noisy - clean)[:24_000]
    late = slice(-80_000, None)
    cleaned = sepkit.enhance(noisy, 8000, method)
    assert si_sdr(clean[late], cleaned[late]) > si_sdr(clean[late], noisy[late]) + 3


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("rate", [8000, 44_100])
@each_baseline
def test_degenerate_input_stays_finite_and_bounded(method, preset, rate):
    noise = np.random.default_rng(0).normal(size=4000)
    signals = [noise[:n] for n in (2, 3, 100, 800)]
    signals += [np.sin(np.arange(4000) * np.pi / 4), np.eye(1, 4000, 3000)[0], np.pad(noise, 8000)]
    for signal in signals:
        cleaned = sepkit.enhance(signal, rate, method, preset=preset)
        assert cleaned.shape == signal.shape
        assert np.abs(cleaned).max() < 3 * np.abs(signal).max()


def test_klt_keeps_treble_above_its_filter():
    rng = np.random.default_rng(0)
    signal = 0.01 * rng.normal(size=48_000)
    signal[24_000:36_000] += rng.normal(size=12_000)
    before, after = (
        np.abs(np.fft.rfft(x[26_000:34_000])[2000:])
        for x in (signal, sepkit.enhance(signal, 48_000, "klt"))
    )
    assert decibels(after) == pytest.approx(decibels(before), abs=0.5)


def test_an_option_overrides_its_preset():
    noisy = mixture()[1]
    usual = sepkit.enhance(noisy, 8000, "logmmse", preset="paper")
    for threshold, same in ((0.075, True), (0, False)):
        cleaned = sepkit.enhance(noisy, 8000, "logmmse", preset="paper", speech_threshold=threshold)
        assert np.array_equal(cleaned, usual) == same
