"""The subspace method of lesson 03: framing and noise tracking around the filter of `../klt.py`."""

from functools import lru_cache
from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sepkit.enhancers.klt import subspace_filters
from sepkit.enhancers.methods.shared import options
from sepkit.enhancers.methods.shared.baseline import (
    MAX_ATTENUATION_DB,
    NOISE_MS,
    SPEECH_BAND_HZ,
    NoiseStart,
)
from sepkit.enhancers.model import SampleModel, Setting
from sepkit.options import Option
from sepkit.samples import resample
from sepkit.solvers.fast.subspace import filters_by_products
from sepkit.stft import frame, overlap_add

_FRAME_MS, _SUBFRAME_MS = 32, 4
_FRAMES_AT_ONCE = 32  # so that their matrices stay in the processor's cache
_SILENT_RANGE = 1e-6  # of samples whose peak is 1
_RIDGE = 1e-7  # keeps the covariances definite when a band is empty


def klt(
    setting: Setting,
    *,
    preset: options.Preset = "default",
    mu: Annotated[float, Option("more removes more noise, and distorts more", 1, 100)] = 4.2,
    n_tapers: Annotated[int, Option("more gives smoother estimates of the spectra", 1, 64)] = 16,
    noise_smoothing: options.NoiseSmoothing = 0.98,
    speech_threshold: options.SpeechThreshold = 1.2,
) -> SampleModel:
    """Shrink each direction of the signal subspace by l / (l + mu), for its SNR l.

    The cost grows with the cube of the rate, so the filter stops at 8 kHz, and anything above
    follows the gain of the highest frequencies below that.
    """
    rate = min(setting.sample_rate, 2 * SPEECH_BAND_HZ)
    order = 2 * round(rate * _SUBFRAME_MS / 2000)
    length = order * _FRAME_MS // _SUBFRAME_MS
    start = NoiseStart(preset, _FRAME_MS, _FRAME_MS / 2)

    def filter_signal(signal: np.ndarray) -> np.ndarray:
        frames = frame(signal.astype(np.float64), length, length // 2)
        groups = np.array_split(frames, 1 + len(frames) // (2 * _FRAMES_AT_ONCE))
        mixture = np.concatenate([_autocorrelations(x, order, n_tapers) for x in groups])
        sounding = np.ptp(frames, axis=1) > _SILENT_RANGE
        cleaned = np.zeros(frames.shape)
        if sounding.any():
            mixture, places = mixture[sounding], np.flatnonzero(sounding)
            centre = places[start.frames(mixture[:, 0])][0]
            pause = signal[max(centre - 1, 0) * length // 2 :][: rate * NOISE_MS // 1000]
            first_noise = _autocorrelations(pause[None].astype(np.float64), order, n_tapers)[0]
            noise = _track_noise(mixture, first_noise, noise_smoothing, speech_threshold)
            for first in range(0, len(places), _FRAMES_AT_ONCE):
                some = slice(first, first + _FRAMES_AT_ONCE)
                filters = subspace_filters(mixture[some], noise[some], mu, filters_by_products)
                cleaned[places[some]] = _apply(filters, frames[places[some]])
        return _blend(cleaned, len(signal))

    def clean(signal: np.ndarray) -> np.ndarray:
        if rate == setting.sample_rate:
            return filter_signal(signal)
        padded = np.pad(signal, (0, setting.sample_rate // 1000))  # resampling rounds the length
        low = resample(padded, setting.sample_rate, rate)
        cleaned = filter_signal(low)
        both = resample(np.stack([low, cleaned], axis=1), rate, setting.sample_rate)[: len(signal)]
        gain = _treble_gain(low, cleaned, length)
        place = np.arange(len(signal)) * (rate / setting.sample_rate / (length // 2))
        return both[:, 1] + np.interp(place, np.arange(len(gain)), gain) * (signal - both[:, 0])

    limit = MAX_ATTENUATION_DB[preset]
    return SampleModel(clean, block_seconds=start.block_seconds, max_attenuation_db=limit)


def _autocorrelations(frames: np.ndarray, order: int, n_tapers: int) -> np.ndarray:
    """The multitaper estimate (frames, order): the mean autocorrelation of the tapered frames."""
    frames = np.pad(frames, ((0, 0), (0, max(order - frames.shape[1], 0))))
    length = frames.shape[1]
    weights = _taper_products(length, order, n_tapers)
    lags = [(frames[:, k:] * frames[:, : length - k]) @ weights[k] for k in range(order)]
    lags[0] = lags[0] * (1 + _RIDGE) + _SILENT_RANGE**2 * _RIDGE
    return np.stack(lags, axis=1)


@lru_cache(maxsize=8)
def _taper_products(length: int, order: int, n_tapers: int) -> list[np.ndarray]:
    """For each lag k, the mean of w[n] w[n + k] over the sine tapers w."""
    angles = np.outer(np.arange(1, n_tapers + 1), np.arange(1, length + 1)) * np.pi / (length + 1)
    tapers = np.sqrt(2 / (length + 1)) * np.sin(angles)
    return [(tapers[:, k:] * tapers[:, : length - k]).mean(axis=0) for k in range(order)]


def _track_noise(
    mixture: np.ndarray, noise: np.ndarray, smoothing: float, threshold: float
) -> np.ndarray:
    """Average in the frames whose power is at most `threshold` times the noise's."""
    noises = np.empty_like(mixture)
    for t, autocorrelation in enumerate(mixture):
        if autocorrelation[0] <= threshold * noise[0]:
            noise = smoothing * noise + (1 - smoothing) * autocorrelation
        noises[t] = noise
    return noises


def _apply(filters: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Filter the half-overlapping sub-frames of each frame, and blend them into a frame again."""
    order = filters.shape[1]
    subframes = sliding_window_view(frames, order, axis=1)[:, :: order // 2]
    filtered = np.ascontiguousarray(subframes) @ filters.swapaxes(1, 2)
    early, late = filtered[:, :, : order // 2], filtered[:, :, order // 2 :]
    early[:, 1:] += _fade(order)[order // 2 :] * (late[:, :-1] - early[:, 1:])
    return np.concatenate([early, late[:, -1:]], axis=1).reshape(frames.shape)


def _blend(frames: np.ndarray, n_samples: int) -> np.ndarray:
    return overlap_add(frames * _fade(frames.shape[1]), frames.shape[1] // 2, n_samples)


def _fade(length: int) -> np.ndarray:
    """A Hamming window whose half-overlapping copies sum to 1."""
    return np.hamming(length + 1)[:-1] / 1.08


def _treble_gain(before: np.ndarray, after: np.ndarray, length: int) -> np.ndarray:
    """For each frame, the gain of the fourth difference, which passes little but the top octave."""
    trebles = (frame(np.diff(signal, 4), length, length // 2) for signal in (before, after))
    energy_before, energy_after = (np.vecdot(treble, treble) for treble in trebles)
    return np.sqrt(np.minimum(energy_after / (energy_before + 1e-30), 1))
