"""Random variations of speech, and noises made from recordings or from nothing.

Everything here returns float32 samples at 16 kHz, of no particular level.
"""

from collections.abc import Callable, Sequence

import numpy as np
import soxr
from numpy.random import Generator
from scipy.signal import fftconvolve

from sepkit.enhancers.bands import SAMPLE_RATE as RATE

Clips = Sequence[np.ndarray]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """A draw in which each octave is as likely as any other."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def pick(rng: Generator, clips: Clips) -> np.ndarray:
    """One of the clips."""
    return clips[int(rng.integers(len(clips)))]


def white(rng: Generator, n: int) -> np.ndarray:
    """Gaussian noise."""
    return rng.standard_normal(n, dtype=np.float32)


def wander(rng: Generator, n: int, n_points: int) -> np.ndarray:
    """A random curve through `n_points` standard normal values."""
    curve = np.interp(np.linspace(0, n_points - 1, n), range(n_points), white(rng, n_points))
    return curve.astype(np.float32)


def excerpt(rng: Generator, clip: np.ndarray, n: int, speed: float = 1.0) -> np.ndarray:
    """`n` samples from a random place, looped if need be, played at `speed`."""
    needed = int(n * speed) + 8
    clip = np.tile(clip, needed // len(clip) + 2) if len(clip) < needed else clip
    start = rng.integers(len(clip) - needed + 1)
    piece = clip[start : start + needed]
    return (piece if speed == 1 else soxr.resample(piece, RATE * speed, RATE, "LQ"))[:n]


def reverberate(rng: Generator, signal: np.ndarray, direct_db: float) -> np.ndarray:
    """Put a sound in a room: an impulse, and a decaying noise tail that is `direct_db` weaker."""
    n = int(log_uniform(rng, 0.12, 0.9) * RATE * 2 / 3)  # the first 40 dB of the decay
    response = white(rng, n) * 10 ** np.linspace(0, -2, n, dtype=np.float32)
    response[: rng.integers(20, 200)] = 0
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return fftconvolve(signal, response)[: len(signal)]


def voice(rng: Generator, speech: Clips, n: int) -> np.ndarray:
    """A talker with another pitch and pace, who may pause, hand over, or be in a room."""

    def talker() -> np.ndarray:
        spread = 1.4 if rng.random() < 0.2 else 1.15
        signal = excerpt(rng, pick(rng, speech), n, log_uniform(rng, spread**-0.8, spread))
        return signal / (signal.std() + 1e-6)

    def fade_in(at: float) -> np.ndarray:
        return np.clip((np.arange(n, dtype=np.float32) - at) / 500, 0, 1)

    signal = talker()
    if rng.random() < 0.08:
        change = fade_in(rng.uniform(0, n))
        signal = (1 - change) * signal + change * talker() * log_uniform(rng, 0.3, 3)
    if rng.random() < 0.45:
        length = log_uniform(rng, 0.05, 0.7) * n
        start = rng.choice([-500, n - length, rng.uniform(0, n - length)], p=[0.5, 0.2, 0.3])
        signal *= 1 - fade_in(start) + fade_in(start + length)
    if rng.random() < 0.25:
        signal *= 10 ** (wander(rng, n, 4) * 3 / 20)
    if rng.random() < 0.2:
        signal = reverberate(rng, signal, rng.uniform(0, 20))
    if rng.random() < 0.04:
        signal = np.tanh(signal / rng.uniform(1.5, 5))  # an overdriven microphone
    return signal


def recorded(rng: Generator, noises: Clips, n: int) -> np.ndarray:
    """A recording, faster or slower, and sometimes backwards."""
    signal = excerpt(rng, pick(rng, noises), n, log_uniform(rng, 0.6, 1.6))
    return signal[::-1] if rng.random() < 0.15 else signal


def layered(rng: Generator, noises: Clips, n: int) -> np.ndarray:
    """Several recordings at once, as in a busy place."""
    layers = [excerpt(rng, pick(rng, noises), n) for _ in range(rng.integers(2, 7))]
    return np.sum([x * (log_uniform(rng, 0.3, 1) / (x.std() + 1e-4)) for x in layers], axis=0)


def babble(rng: Generator, speech: Clips, n: int) -> np.ndarray:
    """A crowd, further from the microphone than the talker."""
    length, crowd = n * 3 // 2, np.zeros(n * 3 // 2, np.float32)
    for _ in range(round(log_uniform(rng, 4, 30))):
        crowd += excerpt(rng, pick(rng, speech), length) * log_uniform(rng, 0.4, 1)
    if rng.random() < 0.8:
        crowd = reverberate(rng, crowd, rng.uniform(-12, 6))
    return excerpt(rng, crowd[n // 8 :], n, log_uniform(rng, 0.9, 1.3))


def hiss(rng: Generator, n: int) -> np.ndarray:
    """Noise that is steady, drifts or throbs. Mixing gives it its colour."""
    signal = white(rng, n)
    if rng.random() < 0.4:
        signal *= np.exp(wander(rng, n, round(log_uniform(rng, 2, 40))) * rng.uniform(0.1, 0.7))
    if rng.random() < 0.15:
        signal *= 1 + rng.random() * np.sin(_phase(np.full(n, log_uniform(rng, 1, 40))))
    return signal


def rustle(rng: Generator, n: int) -> np.ndarray:
    """Paper, gravel or chewing: noise made of grains, which comes in swells."""
    grains = wander(rng, n, round(log_uniform(rng, 100, 3000))) * rng.uniform(0.3, 1.3)
    swells = wander(rng, n, round(log_uniform(rng, 5, 40))) * rng.uniform(0.5, 2)
    return white(rng, n) * np.exp(grains + swells)


def hum(rng: Generator, n: int) -> np.ndarray:
    """Mains, a fan or an engine: one random cycle, repeated at a steady or drifting pitch."""
    pitch = rng.choice([50, 60, 100, 120]) if rng.random() < 0.3 else log_uniform(rng, 20, 1500)
    n_harmonics = min(int(7000 / pitch), round(log_uniform(rng, 1, 80)))
    harmonics = white(rng, n_harmonics) ** 2 / np.arange(1, n_harmonics + 1) ** rng.uniform(0, 1.5)
    cycle = np.fft.irfft(np.append(0, harmonics * np.exp(7j * white(rng, n_harmonics))), 4096)
    drift = np.exp(wander(rng, n, 3) * rng.choice([0, 0.005, 0.05]))
    position = np.cumsum(pitch * drift, dtype=np.float64) * (4096 / RATE)
    return cycle[position.astype(int) % 4096].astype(np.float32)


def one_shots(rng: Generator, noises: Clips, n: int) -> np.ndarray:
    """The attacks of a few recordings, repeated: typing, steps, hammering, crunching."""
    sources = [pick(rng, noises) for _ in range(rng.integers(1, 3))]
    speed, length = log_uniform(rng, 0.6, 1.7), int(log_uniform(rng, 0.03, 0.5) * RATE)

    def shot() -> np.ndarray:
        around = excerpt(rng, pick(rng, sources), RATE // 2 + length, speed)
        start = max(int(np.abs(around[: RATE // 2]).argmax()) - 80, 0)
        return around[start : start + length] * _decay(length, rng.uniform(1, 5))

    return _repeat(rng, shot, n)


def bursts(rng: Generator, n: int) -> np.ndarray:
    """Clicks, crackles and thuds: decaying noise, which may ring."""
    length, ring = int(log_uniform(rng, 0.005, 0.3) * RATE), rng.choice([0, 3, 15])
    modes = [log_uniform(rng, 60, 6000) for _ in range(rng.integers(1, 6))]
    ringing = np.mean([np.sin(_phase(np.full(length, mode))) for mode in modes], axis=0)
    roughness = rng.choice([1, 1, 3, 5])
    return _repeat(
        rng, lambda: (white(rng, length) ** roughness + ring * ringing) * _decay(length, 5), n
    )


def chirps(rng: Generator, n: int) -> np.ndarray:
    """Birds, whistles and squeaks: short tones that glide and trill."""
    centre, typical = log_uniform(rng, 1000, 6000), log_uniform(rng, 0.03, 0.5)

    def chirp() -> np.ndarray:
        length = int(typical * log_uniform(rng, 0.5, 2) * RATE)
        trill = np.sin(_phase(np.full(length, log_uniform(rng, 8, 120)))) * rng.choice([0, 0.08])
        glide = wander(rng, length, int(rng.integers(2, 6))) * rng.uniform(0.03, 0.3)
        phase = _phase(np.minimum(centre * np.exp(glide + trill), 7800))
        return (np.sin(phase) + 0.2 * rng.random() ** 3 * np.sin(2 * phase)) * np.hanning(length)

    return _repeat(rng, chirp, n)


def notes(rng: Generator, n: int) -> np.ndarray:
    """Beeps, chimes and plucked notes: unlike a voice, each holds its pitch."""
    root, length = log_uniform(rng, 100, 1500), int(log_uniform(rng, 0.08, 1.0) * RATE)
    partials = np.arange(1, rng.integers(2, 9)) ** rng.choice([1, 1, rng.uniform(1, 1.4)])
    strengths, decay = rng.random(len(partials)) / partials, _decay(length, rng.uniform(0.5, 5))

    def note() -> np.ndarray:
        pitches = root * 2 ** (rng.integers(-7, 13) / 12) * partials
        phases = np.outer(pitches * 2 * np.pi / RATE, np.arange(length)).astype(np.float32)
        return (strengths * (pitches < RATE / 2)) @ np.sin(phases) * decay

    return _repeat(rng, note, n)


def _repeat(rng: Generator, make: Callable[[], np.ndarray], n: int) -> np.ndarray:
    """Play a few variants of an event, in a rhythm or at random, with rests between runs."""
    events = [make() for _ in range(rng.integers(1, 7))]
    regular, interval = rng.random() < 0.35, RATE / log_uniform(rng, 1.5, 20)
    spread, rest = rng.uniform(0, 0.25 if regular else 0.9), rng.choice([0, 0.1, 0.25])
    signal, at = np.zeros(n, np.float32), rng.uniform(0, interval)
    while at < n:
        event = pick(rng, events)[: n - int(at)]
        signal[int(at) : int(at) + len(event)] += event * np.exp(spread * rng.normal())
        at += interval * (rng.normal(1, 0.02) if regular else rng.exponential())
        at += rng.uniform(0.2, 1.2) * RATE * (rng.random() < rest)
    return signal


def _phase(frequency: np.ndarray) -> np.ndarray:
    return (np.cumsum(frequency, dtype=np.float64) * (2 * np.pi / RATE)).astype(np.float32)


def _decay(n: int, rate: float) -> np.ndarray:
    """An exponential decay that ends at zero."""
    time = np.linspace(0, 1, n, dtype=np.float32)
    return np.exp(-np.float32(rate) * time) * np.minimum(1, 20 * (1 - time))
