"""The colour that a telephone or a small loudspeaker gives to a voice.

A channel multiplies every spectrum by one smooth curve. Atoms that were learned without it fit
badly, and the voice is taken for noise. So the curve is estimated, as the ratio of the voice's
mean spectrum to the atoms', and the atoms are given it too. Voices differ about as much as mild
channels do, so nothing is done until the bass is clearly missing.
"""

import numpy as np

from sepkit.enhancers.methods.shared.pauses import (
    CLEARLY_VOICED,
    MOST_SIBILANTS,
    sibilants,
    voicing,
)
from sepkit.stft import Analysis

# Bands wide enough to hold a harmonic of most voices.
_EDGES_HZ = np.array([60, 200, 320, 500, 800, 1300, 2000, 3000, 3600])
_BASS, _MIDDLE = slice(2), slice(2, 6)
# Each is a ramp from 0 to 1 between two values in dB, chosen on the development split.
_MISSING_BASS, _AUDIBLE_VOICE = (0, 4), (3, 8)
_OVER_FLOOR, _OVER_BURSTS = (8, 14), (5, 8)
_NO_VOICE = 0.13  # a consonant between two vowels has a higher score of voicing


def colour_atoms(
    atoms: np.ndarray, magnitudes: np.ndarray, analysis: Analysis
) -> tuple[np.ndarray, float]:
    """The (frames * bins, atoms) as heard through the channel of (bins, frames), and a caution.

    Without its bass, a voice rests on high harmonics, which atoms fit less well whatever their
    colour. The caution, from 0 to 1, says that such a voice is also well above the noise, so that
    a method has more to lose than to gain, and should remove less.
    """
    edges = np.unique(np.minimum(_EDGES_HZ // analysis.bin_hz, len(magnitudes) - 1)).astype(int)
    scores = voicing(magnitudes, analysis)
    voiced = np.maximum(scores - CLEARLY_VOICED, 0)
    if not voiced.any():
        return atoms, 0.0

    def in_bands(power: np.ndarray) -> np.ndarray:
        return np.add.reduceat(power, edges)[:-1] + 1e-12

    usual = in_bands(np.einsum("fk,fk->f", atoms, atoms).reshape(-1, len(magnitudes)).sum(axis=0))
    power = in_bands(magnitudes**2)
    heard = np.average(np.sqrt(power), axis=1, weights=voiced) ** 2
    floor = np.quantile(power, 0.2, axis=1)
    # Where noise covers the voice, all that is known is that the voice is somewhat below it.
    decibels = 10 * np.log10(np.maximum(heard - 1.5 * floor, 0.3 * floor) / usual)
    decibels -= np.median(decibels[_MIDDLE])
    snr = 10 * np.log10(np.median((heard / floor)[_MIDDLE]))
    strength = _ramp(-decibels[_BASS].mean(), _MISSING_BASS) * _ramp(snr, _AUDIBLE_VOICE)
    if not strength:
        return atoms, 0.0

    centres = np.sqrt(edges[1:] * edges[:-1])
    curve = np.interp(np.arange(len(magnitudes)), centres, np.clip(decibels, -20, 10))
    gains = np.resize(10 ** (strength * curve / 20), len(atoms)).astype(atoms.dtype)
    energy = power.sum(axis=0)  # bursts of noise leave the floor low, but fill unvoiced frames
    no_voice = scores <= np.clip(_NO_VOICE, scores.min(), np.quantile(scores, 0.35))
    hissing = sibilants(magnitudes, analysis)
    bursts = energy * ~hissing if hissing.mean() < MOST_SIBILANTS else energy
    unvoiced = bursts[no_voice].mean() + 1e-12
    lead = 10 * np.log10(np.average(energy, weights=voiced) / unvoiced)
    return atoms * gains[:, None], strength * _ramp(snr, _OVER_FLOOR) * _ramp(lead, _OVER_BURSTS)


def _ramp(value: float, ends: tuple[float, float]) -> float:
    return float(np.interp(value, ends, [0, 1]))
