"""One voice or one noise, as a short spectrum that mixtures are made from."""

from functools import partial

import numpy as np
from numpy.random import Generator

from sepkit.enhancers.bands import ANALYSIS
from sepkit.training import noises
from sepkit.training.draws import RATE, Clips, log_uniform, reverberate, wander
from sepkit.training.recordings import Recordings
from sepkit.training.spectra import HERTZ, colour, short_spectrum
from sepkit.training.voices import voice

N_FRAMES = 160
NOISE_FRAMES = 2 * N_FRAMES  # what a mixture leaves of a noise can be its noise sample
_HOP = ANALYSIS.hop(RATE)


class Sources:
    """Draws from recordings, so that no long one crowds out the rest."""

    def __init__(self, recordings: Recordings) -> None:
        self.rooms, self.events = recordings.rooms, recordings.noise
        self.backgrounds = _listed_by_duration(recordings.noise, 0.75)
        # Voices with treble are the fewer, and the only ones that teach the top bands.
        bright = [x for x in recordings.speech if has_treble(short_spectrum(x[: 20 * RATE], 1))]
        self.speech = _listed_by_duration([*recordings.speech, *bright], 0.5)

    def voice(self, rng: Generator) -> np.ndarray:
        """(N_FRAMES, columns)."""
        spectrum = short_spectrum(voice(rng, self.speech, self.rooms, (N_FRAMES - 1) * _HOP), 1)
        if rng.random() < 0.2:
            spectrum = _in_a_studio(rng, spectrum)
        if rng.random() < 0.2:
            spectrum = _crisp(rng, spectrum)
        return _airy(rng, spectrum) if rng.random() < 0.2 else spectrum

    def rumble(self, rng: Generator) -> np.ndarray:
        """(NOISE_FRAMES, columns)."""
        return short_spectrum(noises.rumble(rng, (NOISE_FRAMES - 1) * _HOP), 1j)

    def noise(self, rng: Generator) -> np.ndarray:
        """(NOISE_FRAMES, columns)."""
        # Each source with its share, its chance of a room, and its slopes in dB an octave.
        sources = [
            (partial(noises.recorded, rng, self.backgrounds), 0.24, 0.2, (-3, 2)),
            (partial(noises.layered, rng, self.backgrounds), 0.09, 0.5, (-4, 1)),
            (partial(noises.babble, rng, self.speech, self.rooms), 0.20, 0.0, (-2, 2)),
            (partial(noises.one_shots, rng, self.events), 0.11, 0.3, (-4, 4)),
            (partial(noises.rustle, rng), 0.09, 0.3, (-5, 3)),
            (partial(noises.hiss, rng), 0.09, 0.0, (-9, 1.5)),
            (partial(noises.bursts, rng), 0.05, 0.4, (-8, 2)),
            (partial(noises.chirps, rng), 0.07, 0.5, (0, 0)),
            (partial(noises.notes, rng), 0.03, 0.6, (-2, 2)),
            (partial(noises.hum, rng), 0.03, 0.0, (-2, 2)),
        ]
        make, _, room, slopes = sources[rng.choice(len(sources), p=[row[1] for row in sources])]
        signal = make((NOISE_FRAMES - 1) * _HOP)
        if rng.random() < room:
            signal = reverberate(rng, signal, self.rooms, rng.uniform(-8, 12))
        spectrum = short_spectrum(signal, 1j) * colour(rng, 0, rng.uniform(*slopes))
        if rng.random() < 0.15:  # a colour that changes, slowly like a car or fast like a mouth
            change = wander(rng, NOISE_FRAMES, int(rng.choice([10, 80])))
            spectrum *= np.exp(np.outer(change, np.log(colour(rng, 4, 0))))
        if rng.random() < 0.22:
            spectrum *= _interruptions(rng)[:, None]
        return spectrum


def has_treble(spectrum: np.ndarray) -> bool:
    """Whether a voice reaches 10 kHz, which one recorded at 16 kHz does not."""
    power = np.sum(np.abs(spectrum) ** 2, axis=0)
    return bool(power[HERTZ >= 10_000].sum() > 3e-7 * power.sum())


def _listed_by_duration(clips: Clips, exponent: float) -> Clips:
    """List a clip more often the longer it is, up to eight minutes."""
    counts = (1 + int(min(len(clip) / RATE, 480) ** exponent / 2) for clip in clips)
    return [clip for clip, count in zip(clips, counts, strict=True) for _ in range(count)]


def _in_a_studio(rng: Generator, spectrum: np.ndarray) -> np.ndarray:
    """A close microphone, a treble boost and a compressor: consonants as loud as vowels."""
    shelf = 1 / (1 + (log_uniform(rng, 2000, 6000) / HERTZ) ** 4)
    bright = spectrum * 10 ** (rng.uniform(0, 15) * shelf / 20)
    energy = np.convolve((np.abs(bright) ** 2).sum(axis=1), [0.25, 0.5, 0.25], "same")
    gain = (energy / (energy.mean() + 1e-20) + 0.01) ** -rng.uniform(0, 0.3)
    return bright * gain[:, None].astype(np.float32)


def _crisp(rng: Generator, spectrum: np.ndarray) -> np.ndarray:
    """Faster at the same pitch, with stronger fricatives."""
    faster = spectrum[(np.arange(N_FRAMES) * rng.uniform(1, 1.7)).astype(int) % N_FRAMES]
    power = np.abs(faster) ** 2
    hissing = power[:, HERTZ > 2500].sum(axis=1) / (power.sum(axis=1) + 1e-20)
    boost_db = rng.uniform(0, 8) + rng.uniform(0, 10) * np.clip(HERTZ / 4000 - 1, 0, 1)
    return faster * 10 ** (np.outer(hissing, boost_db) / 20).astype(np.float32)


def _airy(rng: Generator, spectrum: np.ndarray) -> np.ndarray:
    """Fricatives that go on above 8 kHz, in any colour. Few recordings have them past 16 kHz."""
    hiss = np.linalg.norm(spectrum[:, (HERTZ > 4000) & (HERTZ < 8000)], axis=1)
    treble = HERTZ > 8000
    decibels = np.minimum(20 * wander(rng, int(treble.sum()), int(rng.integers(2, 8))) - 24, -2)
    spectrum[:, treble] += np.outer(hiss, 10 ** (decibels / 20))
    return spectrum


def _interruptions(rng: Generator) -> np.ndarray:
    """A gain for each frame that lets a noise break into a quiet room a few times."""
    envelope = np.full(NOISE_FRAMES, log_uniform(rng, 1e-3, 0.1), np.float32)
    for _ in range(rng.integers(2, 5)):
        start = rng.uniform(0, NOISE_FRAMES - 10)
        time = (np.arange(NOISE_FRAMES) - start) / log_uniform(rng, 5, 50)
        rise = np.clip(time / log_uniform(rng, 0.02, 0.5), 0, 1)
        envelope += rise * np.exp(-2 * np.abs(time) ** rng.choice([1, 4]))
    return envelope
