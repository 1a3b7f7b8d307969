"""STOI (Taal et al. 2011) and extended STOI (Jensen and Taal 2016) (lesson 02).

Both correlate the one-third-octave envelopes of clean and processed speech over 384 ms.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from sepkit.metrics.pair import UnscorableError, batches
from sepkit.metrics.polyphase import polyphase

_RATE, _HOP, _N_FFT = 10_000, 128, 512
_WINDOW = np.hanning(2 * _HOP + 2)[1:-1]
_SEGMENT_FRAMES = 30
_SPEECH_RANGE_DB = 40
_CLIP = 1 + 10 ** (15 / 20)  # no point of an envelope counts as worse than -15 dB SDR
# Fifteen bands, the first centred on 150 Hz, as the bins at which they start and end.
_BAND_EDGES = np.round(150 * 2 ** ((np.arange(16) - 0.5) / 3) * _N_FFT / _RATE).astype(int)


def envelopes(
    reference: np.ndarray, estimate: np.ndarray, sample_rate: int
) -> tuple[np.ndarray, np.ndarray]:
    """The (frames, bands) amplitudes of both signals, without the reference's pauses."""
    too_little = UnscorableError("STOI needs at least 0.4 s of speech in the reference")
    if len(reference) * _RATE < _SEGMENT_FRAMES * _HOP * sample_rate:
        raise too_little
    clean, processed = (_frames(polyphase(x, sample_rate, _RATE)) for x in (reference, estimate))
    energy = np.einsum("tn,tn,n->t", clean, clean, _WINDOW**2)
    speech = energy > energy.max() * 10 ** (-_SPEECH_RANGE_DB / 10)
    if speech.sum() <= _SEGMENT_FRAMES:
        raise too_little
    return _bands(_splice(clean[speech])), _bands(_splice(processed[speech]))


def stoi(clean: np.ndarray, processed: np.ndarray) -> float:
    """The mean, over bands and segments, of corr(x, min(y |x| / |y|, 6.6 x)) for `envelopes`."""
    correlations = []
    for x, y in batches(_segments(clean), _segments(processed)):
        y = np.minimum(y * (_norm(x, 1) / _norm(y, 1)), _CLIP * x)
        correlations.append((_standardise(x, 1) * _standardise(y, 1)).sum(axis=1))
    return float(np.concatenate(correlations).mean())


def estoi(clean: np.ndarray, processed: np.ndarray) -> float:
    """The mean correlation of spectra, after standardising each band of a segment over time."""
    correlations = []
    for segments in batches(_segments(clean), _segments(processed)):
        x, y = (_standardise(_standardise(segment, 1), 2) for segment in segments)
        correlations.append((x * y).sum(axis=2))
    return float(np.concatenate(correlations).mean())


def _frames(signal: np.ndarray) -> np.ndarray:
    return sliding_window_view(signal[:-1], 2 * _HOP)[::_HOP]


def _splice(frames: np.ndarray) -> np.ndarray:
    """Window and overlap-add the frames that were kept."""
    halves = np.zeros((len(frames) + 1, _HOP))
    halves[:-1] += frames[:, :_HOP] * _WINDOW[:_HOP]
    halves[1:] += frames[:, _HOP:] * _WINDOW[_HOP:]
    return halves.ravel()


def _bands(signal: np.ndarray) -> np.ndarray:
    energies = []
    for (frames,) in batches(_frames(signal)):
        spectra = rfft(frames * _WINDOW, _N_FFT)[:, : _BAND_EDGES[-1]]
        power = spectra.real**2 + spectra.imag**2
        energies.append(np.add.reduceat(power, _BAND_EDGES[:-1], axis=1))
    return np.sqrt(np.concatenate(energies))


def _segments(bands: np.ndarray) -> np.ndarray:
    """View (frames, bands) as (segments, 30, bands)."""
    return sliding_window_view(bands, _SEGMENT_FRAMES, axis=0).swapaxes(1, 2)


def _norm(values: np.ndarray, axis: int) -> np.ndarray:
    rows = values.swapaxes(axis, -1)
    return np.sqrt(np.vecdot(rows, rows))[..., None].swapaxes(axis, -1) + 1e-100


def _standardise(values: np.ndarray, axis: int) -> np.ndarray:
    centred = values - values.mean(axis=axis, keepdims=True)
    centred /= _norm(centred, axis)
    return centred
