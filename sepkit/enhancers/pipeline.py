"""One block of one channel: STFT, magnitudes, the model, a gain, inverse STFT (lesson 01)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sepkit.enhancers.model import MagnitudeModel, SampleModel
from sepkit.stft import Analysis, frame, istft, magnitudes, stft

_LEVEL_MS = 800


@dataclass(frozen=True)
class Block:
    """Cleaned samples, with the model's parts for the frames where `sounding` is true."""

    speech: np.ndarray
    parts: Mapping[str, np.ndarray] = field(default_factory=dict)
    sounding: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    level: float = 0.0
    history: Sequence[Any] = ()


def level(spectrogram: np.ndarray, analysis: Analysis) -> float:
    """The frame norm that is exceeded for 0.8 s, or for a quarter of a shorter (bins, frames).

    Unlike a mean, it hardly moves when a block also holds a long pause or one loud bang.
    """
    norms = np.sort(np.sqrt(np.einsum("ft,ft->t", spectrogram, spectrogram)))[::-1]
    chosen = norms[min(round(_LEVEL_MS / analysis.hop_ms), len(norms) // 4)]
    return float(max(chosen, 1e-4 * norms[0], np.finfo(np.float32).tiny))


def model_input(
    signal: np.ndarray, sample_rate: int, analysis: Analysis, max_bins: int | None = None
) -> np.ndarray:
    """The magnitudes that a model would be given for this (samples,), such as a noise sample."""
    if not _varies(signal):
        raise ValueError("the recording is empty or digital silence; give one that has sound")
    centred, _, _ = _standardise(signal)
    spectrogram = magnitudes(stft(centred, sample_rate, analysis)[:max_bins], analysis)
    spectrogram = spectrogram[:, _sounding_frames(signal, sample_rate, analysis)]
    return spectrogram / level(spectrogram, analysis)


def clean_block(
    signal: np.ndarray, sample_rate: int, model: MagnitudeModel | SampleModel, floor: float
) -> Block:
    """Clean (samples,), lowering nothing by more than the factor `floor`."""
    if not _varies(signal):
        return Block(signal * floor)
    centred, offset, peak = _standardise(signal)

    def restore(cleaned: np.ndarray) -> np.ndarray:
        if floor == 1:
            return signal.copy()
        return cleaned.astype(signal.dtype, copy=False) * peak + offset * floor

    if isinstance(model, SampleModel):
        return Block(restore(floor * centred + (1 - floor) * model.clean(centred)))

    analysis = model.analysis
    spectrum = stft(centred, sample_rate, analysis)
    sounding = _sounding_frames(signal, sample_rate, analysis)
    frames = slice(None) if sounding.all() else sounding  # a slice copies nothing
    mixture = magnitudes(spectrum[: model.max_bins, frames], analysis)
    block_level = level(mixture, analysis)
    mixture /= block_level

    estimate = model.estimate(mixture)

    gain = np.maximum(estimate.gain, floor, dtype=np.float32)
    spectrum[: len(gain), frames] *= gain
    if len(gain) < len(spectrum):
        spectrum[len(gain) :, frames] *= _top_band_gain(gain, mixture)
    spectrum[:, ~sounding] *= floor
    speech = restore(istft(spectrum, sample_rate, analysis, len(signal), model.synthesis_window))
    parts = {"mixture": mixture, "gain": gain, **estimate.parts}
    return Block(speech, parts, sounding, block_level * peak, estimate.history)


def _varies(signal: np.ndarray) -> bool:
    return len(signal) > 1 and signal.min() < signal.max()


def _standardise(signal: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Remove the DC offset and scale to a peak of 1, so that float32 holds any input."""
    offset = float(signal.mean(dtype=np.float64))
    peak = max(float(signal.max()) - offset, offset - float(signal.min()))
    return ((signal - offset) / peak).astype(np.float32, copy=False), offset, peak


def _sounding_frames(signal: np.ndarray, sample_rate: int, analysis: Analysis) -> np.ndarray:
    """False for frames of digital silence, which would drag any noise estimate to zero."""
    changes = np.append(signal[1:] != signal[:-1], False)
    frames = frame(changes, analysis.frame_length(sample_rate), analysis.hop(sample_rate))
    # The window is zero at the first sample, and the last change leads out of the frame.
    return np.asarray(frames[:, 1:-1].any(axis=1))


def _top_band_gain(gain: np.ndarray, mixture: np.ndarray) -> np.ndarray:
    """For the bins above a model's range: the energy-weighted gain of its top quarter."""
    top = slice(3 * len(gain) // 4, None)
    energy = mixture[top] ** 2 + 1e-20
    return (gain[top] * energy).sum(axis=0) / energy.sum(axis=0)
