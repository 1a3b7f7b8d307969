"""Finding the pauses in noisy speech, where the interferer can be heard alone (lesson 06).

A pause is a frame with no voice in it, not a quiet frame: a key click is loud, and is just what
has to be learned. Voice shows as a ripple of evenly spaced harmonics on the spectrum's envelope.
"""

from functools import cache

import numpy as np

from sepkit.stft import Analysis

_PITCHES_HZ = np.geomspace(70, 400, 160)
_HARMONICS_BELOW_HZ = 1500
_ENVELOPE_HZ = 200
_SMOOTHING_MS = 96
CLEARLY_VOICED = 0.15  # noise scores about 0.1, and clean vowels 0.3 to 0.6
_CLEARLY_UNVOICED = 0.07
_QUIETEST_SHARE = 0.03
_HISS_ABOVE_HZ = 2500
MOST_SIBILANTS = 0.12  # of the frames


def voicing(magnitudes: np.ndarray, analysis: Analysis) -> np.ndarray:
    """For each frame of (bins, frames), how well the best comb of harmonics fits its ripple."""
    combs = _combs(analysis.bin_hz)[:, : len(magnitudes)]
    roots = np.sqrt(magnitudes[: combs.shape[1]])
    envelope = moving_average(roots.T, _ENVELOPE_HZ / analysis.bin_hz).T
    fit = (combs @ (roots - envelope)).max(axis=0) / (np.linalg.norm(envelope, axis=0) + 1e-9)
    width = _SMOOTHING_MS / analysis.hop_ms
    return moving_average(moving_average(fit, width), width)


def sibilants(magnitudes: np.ndarray, analysis: Analysis) -> np.ndarray:
    """Mark bursts of hiss, as in "s" and "sh": speech that has no voice, and must not be learned.

    They stand out, are nearly all treble (unlike a click), and are broad (unlike a bird's note).
    A "sh" is duller than an "s", and so are the edges of both. Those count too, unless they are too
    many for a voice or the other frames are bright as well, as in crunching or birdsong.
    """
    treble = magnitudes[round(_HISS_ABOVE_HZ / analysis.bin_hz) :]
    energy = np.square(treble).sum(axis=0)
    stands_out = energy > 10 * np.quantile(energy, 0.25)
    is_broad = treble.sum(axis=0) ** 2 > 0.2 * len(treble) * energy
    hiss, total = energy * (stands_out & is_broad), np.square(magnitudes).sum(axis=0)
    likely = moving_average((hiss > 0.8 * total).astype(float), 3) > 0
    treble_elsewhere = energy[~likely].sum() > 0.15 * total[~likely].sum()
    return hiss > 0.92 * total if treble_elsewhere or likely.mean() > MOST_SIBILANTS else likely


def find_pauses(
    magnitudes: np.ndarray, analysis: Analysis, share: float, caution: float = 0.0
) -> np.ndarray:
    """Mark the least voiced `share` of the frames, but no clear vowel or sibilant.

    The very quietest frames always count, so a pitched interferer has pauses too. A voice without
    its bass often looks unvoiced, so `caution` (see `colour.py`) keeps doubtful loud frames out.
    """
    scores, energy = voicing(magnitudes, analysis), np.square(magnitudes).sum(axis=0)
    unvoiced = scores <= min(np.quantile(scores, share), CLEARLY_VOICED)
    unvoiced &= (energy <= np.quantile(energy, 1 - 0.8 * caution)) | (scores < _CLEARLY_UNVOICED)
    return unvoiced & ~sibilants(magnitudes, analysis) | (
        energy <= np.quantile(energy, _QUIETEST_SHARE)
    )


def noisiness(magnitudes: np.ndarray, pauses: np.ndarray) -> float:
    """(power in the pauses / power overall)^(1/4): 1 in heavy noise, and small in clean speech.

    The methods scale their penalty on speech by it, since a clean recording can afford dense codes.
    """
    energy = np.square(magnitudes).sum(axis=0) + 1e-12
    energy = np.minimum(energy, 2 * np.quantile(energy, 0.9))  # one bang is not heavy noise
    return min(float(energy[pauses].mean() / energy.mean()), 1.0) ** 0.25


def moving_average(array: np.ndarray, width: float) -> np.ndarray:
    """The mean of about `width` neighbours along the last axis; the edge values repeat."""
    reach, length = int(width // 2), array.shape[-1]
    padded = array[..., np.clip(np.arange(-reach, length + reach), 0, length - 1)]
    shifts = [padded[..., shift : shift + length] for shift in range(2 * reach + 1)]
    return sum(shifts[1:], shifts[0]) / len(shifts)


@cache
def _combs(bin_hz: float) -> np.ndarray:
    """(pitches, bins): cosines with a peak at each harmonic, fading towards the highest."""
    frequencies, pitches = np.arange(0, _HARMONICS_BELOW_HZ, bin_hz), _PITCHES_HZ[:, None]
    fade = np.cos(np.pi / 2 * frequencies / _HARMONICS_BELOW_HZ) * (frequencies > 0.75 * pitches)
    combs = fade * np.cos(2 * np.pi * frequencies / pitches)
    return (combs / np.linalg.norm(combs, axis=1, keepdims=True)).astype(np.float32)
