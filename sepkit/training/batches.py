"""Training mixtures, drawn afresh for every step as a pure function of seed and step."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from sepkit.enhancers import bands
from sepkit.enhancers.pipeline import level
from sepkit.stft import stft
from sepkit.training import sounds
from sepkit.training.sounds import Clips, log_uniform, pick

N_FRAMES, BATCH_SIZE = 160, 12
# Making sounds costs more than mixing them, so a pool of them serves this many steps.
POOL_STEPS, POOL_SIZE = 40, 160

_N_SAMPLES = (N_FRAMES - 1) * bands.ANALYSIS.hop(bands.SAMPLE_RATE)
_HERTZ = bands.ANALYSIS.frequencies(bands.SAMPLE_RATE)[: bands.N_BINS].astype(np.float32) + 1
_OCTAVES = np.log2((_HERTZ + 100) / 1000)


@dataclass(frozen=True)
class Recordings:
    """Mono clips at 16 kHz."""

    speech: Clips
    noise: Clips


def _by_duration(clips: Clips) -> Clips:
    """List long clips several times, so that every second is about as likely to be drawn."""
    return [clip for clip in clips for _ in range(1 + len(clip) // (2 * bands.SAMPLE_RATE))]


class Batches:
    """`batches[step]` is (3, batch, frames, bands): the band sums of |Y|^2, |S|^2 and Re(Y S*).

    Those three give the exact error of any mask on the bands, phase included. Voices get harder
    to tell from bursts of noise as training goes on: from step `studio_from`, some are processed
    as in a studio. The `polishing` stage adds crisp, fast talkers, and more clean speech.
    """

    def __init__(
        self, recordings: Recordings, seed: int, studio_from: int = 0, polishing: bool = False
    ) -> None:
        self.speech, self.backgrounds = map(_by_duration, (recordings.speech, recordings.noise))
        self.events, self.seed, self.studio_from = recordings.noise, seed, studio_from
        self.polishing, self.pool_index = polishing, -1

    def __getitem__(self, step: int) -> np.ndarray:
        if step // POOL_STEPS != self.pool_index:
            self.pool_index = step // POOL_STEPS
            rng = np.random.default_rng([self.seed, 0, self.pool_index])
            voices = (sounds.voice(rng, self.speech, _N_SAMPLES) for _ in range(POOL_SIZE))
            self.voices = [_spectrum(voice) for voice in voices]
            sources = (self.speech, self.backgrounds, self.events)
            self.noises = [_noise(rng, *sources) for _ in range(POOL_SIZE)]
            if self.pool_index * POOL_STEPS >= self.studio_from:
                self.voices[::3] = [_in_a_studio(rng, voice) for voice in self.voices[::3]]
            if self.polishing:
                self.voices[::2] = [_crisp(rng, voice) for voice in self.voices[::2]]
        rng = np.random.default_rng([self.seed, 1, step])
        shares = [0.76, 0.15, 0.09] if self.polishing else [0.8, 0.16, 0.04]
        mixtures = [_mixture(rng, self.voices, self.noises, shares) for _ in range(BATCH_SIZE)]
        return np.stack(mixtures, axis=1)


def _spectrum(signal: np.ndarray) -> np.ndarray:
    """(frames, bins)."""
    spectrum = stft(signal.astype(np.float32, copy=False), bands.SAMPLE_RATE, bands.ANALYSIS)
    return np.ascontiguousarray(spectrum.T[:, : bands.N_BINS])


def _in_a_studio(rng: Generator, voice: np.ndarray) -> np.ndarray:
    """A close microphone, a treble boost and a compressor: consonants as loud as vowels."""
    shelf = 1 / (1 + (log_uniform(rng, 2000, 6000) / _HERTZ) ** 4)
    bright = voice * 10 ** (rng.uniform(0, 18) * shelf / 20)
    energy = np.convolve((np.abs(bright) ** 2).sum(axis=1), [0.25, 0.5, 0.25], "same")
    gain = (energy / (energy.mean() + 1e-20) + 0.01) ** -rng.uniform(0, 0.3)
    return bright * gain[:, None].astype(np.float32)


def _crisp(rng: Generator, voice: np.ndarray) -> np.ndarray:
    """Faster at the same pitch, with stronger fricatives that may reach up to 8 kHz."""
    frames = (np.arange(N_FRAMES) * rng.uniform(1, 1.9)).astype(int) % N_FRAMES
    power = np.abs(voice[frames]) ** 2
    hissing = power[:, _HERTZ > 2500].sum(axis=1) / (power.sum(axis=1) + 1e-20)
    boost_db = rng.uniform(0, 9) + rng.uniform(0, 14) * np.clip(_HERTZ / 4000 - 1, 0, 1)
    return voice[frames] * 10 ** (np.outer(hissing, boost_db) / 20).astype(np.float32)


def _noise(rng: Generator, speech: Clips, backgrounds: Clips, events: Clips) -> np.ndarray:
    # Each source with its share, its chance of a room, and its range of slopes in dB an octave.
    sources = [
        (partial(sounds.recorded, rng, backgrounds), 0.24, 0.15, (-3, 2)),
        (partial(sounds.layered, rng, backgrounds), 0.09, 0.5, (-4, 1)),
        (partial(sounds.babble, rng, speech), 0.20, 0.0, (-2, 2)),
        (partial(sounds.one_shots, rng, events), 0.13, 0.3, (-5, 3)),
        (partial(sounds.rustle, rng), 0.07, 0.3, (-6, 2)),
        (partial(sounds.hiss, rng), 0.10, 0.0, (-10, 1)),
        (partial(sounds.bursts, rng), 0.06, 0.4, (-8, 3)),
        (partial(sounds.chirps, rng), 0.04, 0.6, (0, 0)),
        (partial(sounds.notes, rng), 0.04, 0.6, (-2, 2)),
        (partial(sounds.hum, rng), 0.03, 0.0, (-2, 2)),
    ]
    make, _, room, slopes = sources[rng.choice(len(sources), p=[row[1] for row in sources])]
    signal = make(_N_SAMPLES)
    if rng.random() < room:
        signal = sounds.reverberate(rng, signal, rng.uniform(-8, 12))
    spectrum = _spectrum(signal) * _colour(rng, 0, rng.uniform(*slopes))
    if rng.random() < 0.2:  # a colour that changes, slowly like a passing car or fast like a mouth
        change = np.outer(
            sounds.wander(rng, N_FRAMES, rng.choice([5, 40])), np.log(_colour(rng, 4, 0))
        )
        spectrum *= np.exp(change)
    if rng.random() < 0.15:
        spectrum *= _interruptions(rng)[:, None]
    return spectrum


def _interruptions(rng: Generator) -> np.ndarray:
    """A gain for each frame that lets a noise break into a quiet room once or twice."""
    envelope = np.full(N_FRAMES, log_uniform(rng, 1e-3, 0.1), np.float32)
    for _ in range(rng.integers(1, 3)):
        time = (np.arange(N_FRAMES) - rng.uniform(0, N_FRAMES - 10)) / log_uniform(rng, 5, 70)
        rise = np.clip(time / log_uniform(rng, 0.02, 0.5), 0, 1)
        envelope += rise * np.exp(-2 * np.abs(time) ** rng.choice([1, 4]))
    return envelope


def _colour(rng: Generator, ripple_db: float, slope_db: float) -> np.ndarray:
    """A random smooth equaliser: a gain for each bin."""
    knots = np.linspace(_OCTAVES[0], _OCTAVES[-1], rng.integers(3, 14))
    ripple = np.interp(_OCTAVES, knots, rng.normal(0, ripple_db, len(knots)))
    return (10 ** ((ripple + slope_db * _OCTAVES) / 20)).astype(np.float32)


def _low_pass(hertz: float) -> np.ndarray:
    """The edge that resampling or a codec leaves."""
    return np.clip((hertz - _HERTZ) / (0.06 * hertz), 0, 1) ** 2


def _high_pass(hertz: float, order: int) -> np.ndarray:
    """A Butterworth filter, down to the -80 dB at which a window's leakage takes over."""
    return 1 / np.sqrt(
        1 + np.minimum(float(hertz) / _HERTZ, 1e4 ** (1 / int(order))) ** (2 * int(order))
    )


def _at_unit_energy(spectrum: np.ndarray, gain: np.ndarray) -> np.ndarray:
    shaped = spectrum * gain
    shaped *= 1 / np.sqrt(np.vdot(shaped, shaped).real + 1e-12)
    return shaped


def _mixture(rng: Generator, voices: Clips, noises: Clips, shares: list[float]) -> np.ndarray:
    """`shares` are the chances of a low SNR, a high one, and clean speech."""
    edge = rng.choice([4000, 8000, 9000, rng.uniform(3200, 7500)], p=[0.35, 0.25, 0.3, 0.1])
    channel = _low_pass(float(edge))
    if rng.random() < 0.05:  # a telephone
        channel = _low_pass(rng.uniform(3300, 4000)) * _high_pass(
            rng.uniform(200, 400), rng.choice([4, 8, 30])
        )
    elif rng.random() < 0.15:
        channel *= _high_pass(log_uniform(rng, 60, 400), rng.choice([2, 4, 8, 30]))

    voice_colour = _colour(rng, rng.uniform(0, 4), rng.normal(0, 1.2))
    # Against the rumble in the speech recordings. Nothing about the voice may depend on the SNR,
    # or the model learns to tell clean examples by that sign, and passes any noise that shares it.
    if rng.random() < 0.6:
        voice_colour *= _high_pass(55, 8)
    if rng.random() < 0.1:
        voice_colour *= _low_pass(rng.uniform(3500, 7500))
    speech = _at_unit_energy(pick(rng, voices), channel * voice_colour)

    noise = np.zeros_like(speech)
    for index in range(rng.choice([1, 2, 3], p=[0.45, 0.4, 0.15])):
        colour = _colour(rng, rng.uniform(1, 7), 0) * _high_pass(
            log_uniform(rng, 10, 200), rng.choice([2, 4])
        )
        if rng.random() < 0.08:
            colour *= _low_pass(rng.uniform(3000, 7500))
        weight = 10 ** (rng.uniform(-25, 0) / 20) if index else 1
        noise += weight * _at_unit_energy(pick(rng, noises), channel * colour)

    snr_db = rng.choice([rng.uniform(-13, 12), rng.uniform(10, 30), 90], p=shares)
    noise *= float(10 ** (-snr_db / 20))
    if rng.random() < 0.04:
        speech *= 0
    mixture = speech + noise

    pairs = ((mixture, mixture), (speech, speech), (mixture, speech))
    powers = bands.sum_in_bands(np.stack([(a * b.conj()).real for a, b in pairs]))
    # The level that the pipeline finds depends on the block's length and content.
    scale = level(np.sqrt(np.abs(powers[0])).T, bands.ANALYSIS) * 10 ** (rng.normal(1, 4) / 20)
    return powers / max(scale**2, 1e-20)
