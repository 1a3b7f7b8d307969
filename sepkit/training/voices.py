"""Random variations of speech, and the kinds of voice that the recordings lack."""

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_toeplitz
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, find_peaks, sosfilt

from sepkit.enhancers.bands import ANALYSIS
from sepkit.stft import Analysis, istft, stft
from sepkit.training.draws import (
    RATE,
    Clips,
    excerpt,
    log_uniform,
    periodic,
    phase_of,
    pick,
    reverberate,
    wander,
    white,
)

_HERTZ = ANALYSIS.frequencies(RATE).astype(np.float32)[:, None] + 1
_HOP = ANALYSIS.hop(RATE)
_BRIEF = Analysis(frame_ms=16, hop_ms=8, window="sqrt-hann")  # keeps the bursts of a whisper sharp


def voice(rng: Generator, speech: Clips, rooms: Clips, n: int) -> np.ndarray:
    """A talker with another pitch and pace, who may pause, hand over, or be in a room."""

    def talker() -> np.ndarray:
        spread = 1.4 if rng.random() < 0.2 else 1.12
        signal = excerpt(rng, pick(rng, speech), n, log_uniform(rng, spread**-0.8, spread))
        return signal / (signal.std() + 1e-6)

    def fade_in(at: float) -> np.ndarray:
        return np.clip((np.arange(n, dtype=np.float32) - at) / 1500, 0, 1)

    signal = talker()
    if rng.random() < 0.16:
        signal = [whispered, raised, sung][rng.choice(3, p=[0.54, 0.23, 0.23])](rng, signal)
    if rng.random() < 0.08:
        change = fade_in(rng.uniform(0, n))
        signal = (1 - change) * signal + change * talker() * log_uniform(rng, 0.2, 5)
    if rng.random() < 0.35:
        length = log_uniform(rng, 0.05, 0.6) * n
        start = rng.choice([-1500, n - length, rng.uniform(0, n - length)], p=[0.5, 0.2, 0.3])
        signal *= 1 - fade_in(float(start)) + fade_in(start + length)
    if rng.random() < 0.25:
        signal *= 10 ** (wander(rng, n, 4) * 3 / 20)
    if rng.random() < 0.24:
        signal = reverberate(rng, signal, rooms, rng.uniform(-18, 15))
    if rng.random() < 0.05:  # an overdriven microphone, or a radio
        if rng.random() < 0.5:
            signal = sosfilt(butter(4, (300, 3200), "bandpass", fs=RATE, output="sos"), signal)
        signal = np.tanh(signal / (signal.std() + 1e-6) / log_uniform(rng, 0.8, 5))
    return signal


def whispered(rng: Generator, speech: np.ndarray) -> np.ndarray:
    """Breath through the same narrow formants, with little bass, and vowels as soft as the rest."""
    power = np.abs(stft(speech.astype(float), RATE, _BRIEF)) ** 2
    usual = np.abs(uniform_filter1d(power.mean(axis=1), 11))[:, None] + 1e-9 * power.mean() + 1e-20
    shapes, gains = _all_pole(power / usual, int(rng.integers(36, 64)))
    formants = shapes ** rng.uniform(0.8, 1.5) * np.sqrt(gains * usual)
    formants *= (usual / usual.max() + 3e-5) ** -rng.uniform(0, 0.4)  # breath has a flat spectrum
    hertz = _BRIEF.frequencies(RATE)[:, None] + 1
    formants /= 1 + (log_uniform(rng, 150, 1300) / hertz) ** rng.uniform(1.5, 4)
    # Each frame keeps the loudness that it had, compressed.
    energy = power.sum(axis=0) / (power.sum(axis=0).mean() + 1e-20)
    wanted = energy * (energy + 0.02) ** -rng.uniform(0, 0.5)
    formants *= (wanted / ((formants**2).sum(axis=0) + 1e-20)) ** rng.uniform(0.35, 0.5)
    formants = formants.astype(np.float32)
    breath = _speak(formants, white(rng, len(speech)), _BRIEF)
    return breath + rng.uniform(0.1, 0.65) * _plosives(rng, formants, len(speech))


def _plosives(rng: Generator, formants: np.ndarray, n: int) -> np.ndarray:
    """Clicks where a whisper starts abruptly. A "k" or a "t" is often its loudest sound."""
    sizes = np.linalg.norm(formants, axis=0) + 1e-12
    level = np.log(sizes + 0.05 * sizes.mean())
    source, hop = np.zeros(n, np.float32), _BRIEF.hop(RATE)
    for frame in find_peaks(level[3:] - level[:-3], height=0.8, distance=12)[0]:
        click = source[frame * hop + rng.integers(2 * hop) :][: 6 * hop]
        decay = np.exp(-np.arange(len(click)) / (log_uniform(rng, 0.001, 0.01) * RATE))
        click += white(rng, len(click)) * decay * np.exp(0.7 * rng.normal())
    shapes = np.roll(formants / sizes, -2, axis=1)  # of the sound that follows
    return _speak(shapes ** rng.uniform(0.4, 1), source, _BRIEF)


def raised(rng: Generator, speech: np.ndarray) -> np.ndarray:
    """A shout or a squeal: drawn-out vowels, on a pitch of 250 to 900 Hz."""
    melody = wander(rng, len(speech), int(rng.integers(4, 18))) * rng.uniform(0.04, 0.2)
    return _on_a_pitch(rng, speech, log_uniform(rng, 250, 900) * np.exp(melody), (1, 3))


def sung(rng: Generator, speech: np.ndarray) -> np.ndarray:
    """Vowels stretched onto notes, with vibrato or without."""
    n = len(speech)
    changes = np.sort(rng.uniform(0, n, rng.integers(0, 8)))
    semitones = rng.integers(-4, 5, len(changes) + 1)[np.searchsorted(changes, np.arange(n))]
    melody = uniform_filter1d(semitones.astype(np.float32), rng.integers(1000, 5000))
    melody += rng.choice([0, 1]) * rng.uniform(0.1, 1) * np.sin(phase_of(np.full(n, 5.5)))
    melody += 0.08 * wander(rng, n, 12)
    return _on_a_pitch(rng, speech, log_uniform(rng, 100, 800) * 2 ** (melody / 12), (2, 40))


def _on_a_pitch(
    rng: Generator, speech: np.ndarray, pitch: np.ndarray, stretches: tuple[float, float]
) -> np.ndarray:
    """Say the vowels on `pitch`, and hold the loudest several times longer."""
    formants = _formants(speech)
    vowel, rest = (formants[4:60] ** 2).sum(axis=0), (formants[100:] ** 2).sum(axis=0)
    loud = np.minimum(vowel / (np.percentile(vowel, 85) + 1e-12), 1)
    times = np.cumsum(1 + (log_uniform(rng, *stretches) - 1) * loud)
    n_frames = len(times)
    wanted = np.arange(n_frames) + rng.uniform(0, times[-1] - n_frames)
    frames = np.interp(wanted, times, np.arange(n_frames)).clip(max=n_frames - 1.001)
    whole, part = frames.astype(int), (frames % 1).astype(np.float32)
    formants = formants[:, whole] * (1 - part) + formants[:, whole + 1] * part

    jitter = np.exp(wander(rng, len(pitch), 300) * log_uniform(rng, 0.001, 0.015))
    buzz = periodic(np.ones(int(log_uniform(rng, 7000, 20000) / pitch.max())), pitch * jitter)
    voiced = np.repeat((vowel > rest)[whole], _HOP)[: len(pitch)].astype(np.float32)
    voiced = uniform_filter1d(voiced, _HOP)
    breath = white(rng, len(pitch)) * (1 - voiced + log_uniform(rng, 0.01, 0.25))
    effort = np.minimum(_HERTZ / 1200, 1) ** rng.uniform(0, 1.2)  # a loud voice is brighter
    return _speak(formants * effort, buzz / buzz.std() * voiced + breath)


def _formants(speech: np.ndarray) -> np.ndarray:
    """(bins, frames) magnitudes, smoothed over 275 Hz twice so that the harmonics are gone."""
    smooth = np.abs(stft(speech, RATE, ANALYSIS))
    for _ in range(2):
        smooth = uniform_filter1d(smooth, 11, axis=0)
    return smooth


def _all_pole(power: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray]:
    """Linear prediction of each frame of (bins, frames): the magnitudes 1 / |A|, and the gains."""
    correlations = np.fft.irfft(power.T)[:, : order + 1]
    correlations[:, 0] += 1e-4 * correlations[:, 0] + 1e-12
    filters = np.array([solve_toeplitz(r, np.eye(1, order + 1)[0]) for r in correlations])
    responses = np.fft.rfft(filters / filters[:, :1], 2 * len(power) - 2)
    return 1 / np.abs(responses).T, 1 / filters[:, 0]


def _speak(formants: np.ndarray, source: np.ndarray, analysis: Analysis = ANALYSIS) -> np.ndarray:
    signal = istft(stft(source, RATE, analysis) * formants, RATE, analysis, len(source))
    return signal / (signal.std() + 1e-6)
