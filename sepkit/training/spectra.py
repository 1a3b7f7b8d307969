"""Sounds as short spectra, (frames, columns), and the filters that colour them.

A column is a bin up to 8 kHz. Above that it is a whole band, since in so many bins speech and noise
add in power: there a voice is real and a noise imaginary. Mixing then costs a third as much.
"""

import numpy as np
from numpy.random import Generator

from sepkit.enhancers import bands
from sepkit.stft import stft
from sepkit.training.draws import RATE

N_LOW_BINS = bands.FIRST_BINS[bands.N_LOW_BANDS]
_FIRST_BINS = np.append(np.arange(N_LOW_BINS), bands.FIRST_BINS[bands.N_LOW_BANDS :])
BAND_OF_COLUMN = bands.spread_over_bins(np.arange(bands.N_BANDS))[_FIRST_BINS]
HERTZ = (_FIRST_BINS * bands.ANALYSIS.bin_hz + 1).astype(np.float32)
_OCTAVES = np.log2((HERTZ + 100) / 1000)


def short_spectrum(signal: np.ndarray, treble_phase: complex) -> np.ndarray:
    """The STFT, with each band of treble as one value."""
    spectrum = stft(signal.astype(np.float32, copy=False), RATE, bands.ANALYSIS).T
    treble = np.sqrt(bands.sum_in_bands(np.abs(spectrum) ** 2)[:, bands.N_LOW_BANDS :])
    return np.hstack([spectrum[:, :N_LOW_BINS], treble_phase * treble])


def band_products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The sum of Re(a b*) over each band, (..., bands)."""
    products = (a * b.conj()).real
    sums = bands.sum_in_bands(products[..., :N_LOW_BINS])
    sums[..., bands.N_LOW_BANDS :] = products[..., N_LOW_BINS:]
    return sums


def colour(rng: Generator, ripple_db: float, slope_db: float) -> np.ndarray:
    """A random smooth equaliser, with a slope in dB an octave: a gain for each column."""
    knots = np.linspace(_OCTAVES[0], _OCTAVES[-1], rng.integers(3, 17))
    ripple = np.interp(_OCTAVES, knots, rng.normal(0, ripple_db, len(knots)))
    return (10 ** ((ripple + slope_db * _OCTAVES) / 20)).astype(np.float32)


def low_pass(hertz: float) -> np.ndarray:
    """The edge that resampling or a codec leaves."""
    return np.clip((float(hertz) - HERTZ) / (0.06 * float(hertz)), 0, 1) ** 2


def high_pass(hertz: float, order: int | np.integer) -> np.ndarray:
    """A Butterworth filter, down to the -80 dB at which a window's leakage takes over."""
    ratio = np.minimum(float(hertz) / HERTZ, 1e4 ** (1 / int(order)))
    return 1 / np.sqrt(1 + ratio ** (2 * int(order)))
