"""Training mixtures, drawn afresh for every step as a pure function of seed and step."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from sepkit.enhancers import bands
from sepkit.enhancers.pipeline import level
from sepkit.solvers.unrolled import N_HINTS
from sepkit.training.draws import log_uniform
from sepkit.training.recordings import Recordings
from sepkit.training.sources import N_FRAMES, NOISE_FRAMES, Sources, has_treble
from sepkit.training.spectra import HERTZ, band_products, colour, high_pass, low_pass

BATCH_SIZE, POOL_SIZE = 14, 400


class Pool:
    """Making a sound costs more than mixing it, so each step renews only a few of a pool."""

    def __init__(self, make: Callable[[Generator], np.ndarray], renewed: float, *seed: int) -> None:
        self.sound = lru_cache(2 * POOL_SIZE)(lambda i: make(np.random.default_rng([*seed, i])))
        self.renewed = renewed

    def draw(self, rng: Generator, step: int) -> np.ndarray:
        """One of the sounds that are in the pool at this step. The pool starts small, and fills."""
        newest = int(step * self.renewed) + BATCH_SIZE
        return self.sound(int(rng.integers(max(newest - POOL_SIZE, 0), newest)))


class Batches:
    """`batches[step]` is (spectra, powers, hints).

    The spectra, (2, batch, frames, columns), are the mixture Y and the speech S. The powers,
    (3, batch, frames, bands), are the band sums of |Y|^2, |S|^2 and Re(Y S*). The hints, (2, batch,
    frames, low bands), are zero for a mixture without a noise sample.
    """

    def __init__(self, recordings: Recordings, seed: int) -> None:
        sources, self.seed = Sources(recordings), seed
        self.voices = Pool(sources.voice, 3, seed, 0, 1)
        self.noises = Pool(sources.noise, 1.2, seed, 0, 2)
        self.rumbles = Pool(sources.rumble, 0.1, seed, 0, 3)

    def __getitem__(self, step: int) -> tuple[np.ndarray, ...]:
        rng = np.random.default_rng([self.seed, 0, 0, step])
        mixtures = [self._mixture(rng, step) for _ in range(BATCH_SIZE)]
        return tuple(np.stack(part, axis=1) for part in zip(*mixtures, strict=True))

    def _mixture(self, rng: Generator, step: int) -> tuple[np.ndarray, ...]:
        # Nothing about the voice may depend on the SNR, or the model learns to tell clean
        # examples by that sign, and passes any noise that shares it.
        voice = self.voices.draw(rng, step)
        channel = _channel(rng, has_treble(voice))
        speech = _unit_energy(voice, channel * colour(rng, rng.uniform(0, 4), rng.normal(0, 1)))
        ranges = [(-12, 9), (4, 26), (25, 45), (90, 90)]
        snr_db = rng.uniform(*ranges[rng.choice(4, p=[0.48, 0.42, 0.06, 0.04])])
        noise = self._noise(rng, step, channel) * 10 ** (-snr_db / 20)
        if rng.random() < 0.1:
            rumble = self.rumbles.draw(rng, step)
            noise += _unit_energy(rumble, channel) * 10 ** (rng.uniform(-25, 5) / 20)
        if rng.random() < 0.03:
            speech *= 0
        mixture = speech + noise[:N_FRAMES]

        pairs = ((mixture, mixture), (speech, speech), (mixture, speech))
        powers = np.stack([band_products(a, b) for a, b in pairs])
        # The level that the pipeline finds depends on the block's length and content.
        found = level(np.sqrt(powers[0]).T, bands.ANALYSIS) * 10 ** (rng.normal(1, 4) / 20)
        unit = max(found**2, 1e-20)
        scaled = np.stack([mixture, speech]) * unit**-0.5, powers / unit
        if rng.random() > 0.3:
            return *scaled, np.zeros((N_HINTS, N_FRAMES, bands.N_LOW_BANDS), np.float32)

        if rng.random() < 0.06:  # a sample of some other noise
            noise = self._noise(rng, step, channel) * 10 ** (-snr_db / 20)
        sample = noise[-round(min(log_uniform(rng, 15, 600), NOISE_FRAMES - N_FRAMES)) :]
        sample = sample * 10 ** (rng.normal(0, rng.choice([1, 12], p=[0.85, 0.15])) / 20)
        seen = (bands.compress(p / unit) for p in (powers[0], band_products(sample, sample)))
        return *scaled, np.stack(bands.hints(*seen))

    def _noise(self, rng: Generator, step: int, channel: np.ndarray) -> np.ndarray:
        """One to three noises, each with its own colour."""
        total = np.zeros((NOISE_FRAMES, len(HERTZ)), np.complex64)
        for index in range(rng.choice([1, 2, 3], p=[0.5, 0.37, 0.13])):
            gain = channel * colour(rng, rng.uniform(1, 6), 0)
            if rng.random() < 0.7:
                gain *= high_pass(log_uniform(rng, 20, 200), rng.choice([2, 4]))
            if rng.random() < 0.12:
                gain *= low_pass(log_uniform(rng, 3000, 20000))
            noise = self.noises.draw(rng, step)
            noise = np.roll(noise, N_FRAMES, axis=0) if rng.random() < 0.5 else noise
            total += _unit_energy(noise, gain, 10 ** (rng.uniform(-25, 0) / 20) if index else 1)
        return total


def _channel(rng: Generator, wide: bool) -> np.ndarray:
    """What the recording lets through. A voice without treble mostly gets a narrow one."""
    edges = [4000, 8000, 8500, log_uniform(rng, 3200, 16000), rng.uniform(16000, 26000)]
    shares = [0.2, 0.1, 0.1, 0.07, 0.53] if wide else [0.55, 0.15, 0.15, 0.07, 0.08]
    edge = rng.choice(edges, p=shares)
    channel = low_pass(edge) * (HERTZ < 8000) if edge == 8500 else low_pass(edge)
    if rng.random() < 0.05:  # a telephone
        bass = high_pass(rng.uniform(200, 400), rng.choice([4, 8, 30]))
        return low_pass(rng.uniform(3300, 4000)) * bass
    if rng.random() < 0.12:
        channel *= high_pass(log_uniform(rng, 60, 400), rng.choice([2, 4, 8, 30]))
    return channel


def _unit_energy(spectrum: np.ndarray, gain: np.ndarray, weight: float = 1.0) -> np.ndarray:
    """Filtered, with an energy of `weight` squared in the frames of a mixture."""
    shaped = spectrum * gain
    mixed = np.vdot(shaped[:N_FRAMES], shaped[:N_FRAMES]).real
    shaped *= weight / np.sqrt(mixed + 1e-3 * np.vdot(shaped, shaped).real + 1e-12)
    return shaped
