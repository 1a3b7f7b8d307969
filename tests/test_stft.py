import librosa
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import freqz, get_window

from sepkit.stft import WINDOWS, Analysis, istft, magnitudes, stft

RATES = [4_000, 8_000, 11_025, 16_000, 22_050, 44_100, 48_000, 50_003, 192_000]


@pytest.mark.parametrize(
    ("analysis", "n_fft", "length", "hop"),
    [(Analysis(32, 8, "hann"), 512, 512, 128), (Analysis(20, 10, "hamming", 64), 1024, 320, 160)],
)
def test_equals_librosa(analysis, n_fft, length, hop):
    signal = np.random.default_rng(0).standard_normal(3200)
    expected = librosa.stft(
        signal, n_fft=n_fft, hop_length=hop, win_length=length, window=analysis.window
    )
    np.testing.assert_allclose(stft(signal, 16_000, analysis), expected, atol=1e-10)


@given(
    n_samples=st.integers(0, 5000),
    rate=st.sampled_from(RATES),
    frame_ms=st.floats(2, 100),
    overlap=st.floats(2, 4),
    padding=st.sampled_from([1, 1.3, 2]),
    window=st.sampled_from(list(WINDOWS)),
    synthesis_window=st.booleans(),
)
@settings(max_examples=200, deadline=None, derandomize=True)
def test_reconstructs_exactly(
    n_samples, rate, frame_ms, overlap, padding, window, synthesis_window
):
    analysis = Analysis(frame_ms, frame_ms / overlap, window, frame_ms * padding)
    signal = np.random.default_rng(0).standard_normal(n_samples)
    spectrum = stft(signal, rate, analysis)
    assert len(spectrum) == analysis.n_bins(rate) == len(analysis.frequencies(rate))
    restored = istft(spectrum, rate, analysis, n_samples, synthesis_window)
    np.testing.assert_allclose(restored, signal, atol=1e-11)


def test_single_precision_stays_single():
    signal = np.random.default_rng(0).standard_normal(1000).astype(np.float32)
    spectrum = stft(signal, 8_000, Analysis())
    restored = istft(spectrum, 8_000, Analysis(), 1000)
    assert (spectrum.dtype, restored.dtype) == (np.complex64, np.float32)
    np.testing.assert_allclose(restored, signal, atol=1e-5)


def test_the_inverse_is_the_least_squares_signal():
    rng, analysis = np.random.default_rng(0), Analysis(4, 1, "hann")
    transform = np.stack([stft(impulse, 8_000, analysis) for impulse in np.eye(50)], axis=-1)
    changed = transform @ rng.standard_normal(50) * rng.random(transform.shape[:2])
    frames = np.fft.irfft(transform, axis=0).reshape(-1, 50)
    expected = np.linalg.lstsq(frames, np.fft.irfft(changed, axis=0).ravel())[0]
    np.testing.assert_allclose(istft(changed, 8_000, analysis, 50), expected, atol=1e-10)


@pytest.mark.parametrize("rate", RATES)
def test_a_bin_is_the_same_frequency_at_every_rate(rate):
    tone = np.sin(2 * np.pi * 1000 * np.arange(rate // 4) / rate)
    assert np.abs(stft(tone, rate, Analysis())).sum(axis=1).argmax() == 32
    assert Analysis().frequencies(rate)[1] == pytest.approx(31.25, rel=0.006)


def test_windows_are_periodic():
    for name in ("hann", "hamming"):
        root = Analysis(window=f"sqrt-{name}").window_samples(8_000)
        np.testing.assert_allclose(root**2, get_window(name, 256), atol=1e-12)


def test_pre_emphasis_is_the_filter_at_8_khz_and_flat_above_4_khz():
    tilt = magnitudes(np.ones((257, 1), complex), Analysis(pre_emphasis=0.97))[:, 0]
    response = freqz([1, -0.97], worN=np.arange(129) * 31.25, fs=8_000)[1]
    np.testing.assert_allclose(tilt[:129], np.abs(response))
    np.testing.assert_allclose(tilt[129:], 1.97)


@pytest.mark.parametrize(
    "bad",
    [{"window": "x"}, {"frame_ms": np.nan}, {"hop_ms": 17}, {"fft_ms": 16}, {"pre_emphasis": 1}],
)
def test_a_bad_analysis_names_its_field(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Analysis(**bad)
