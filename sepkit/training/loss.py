"""What training minimises. Inputs are band powers, (batch, frames, bands)."""

import numpy as np
import torch
from torch import Tensor

from sepkit.enhancers import bands
from sepkit.solvers.unrolled import Layer

_SEGMENT_FRAMES = 20
_INAUDIBLE = 8e-7  # of the voice's power, in one band
_HERTZ = (bands.FIRST_BINS + (bands.WIDTHS - 1) / 2) * bands.ANALYSIS.bin_hz
_THIRD_OCTAVE = np.round(3 * np.log2((_HERTZ + 1) / 150))
_THIRD_OCTAVES = torch.tensor(_THIRD_OCTAVE[:, None] == np.arange(15), dtype=torch.float32)
# Bands of half a Bark, from 100 Hz to 8 kHz, on Traunmüller's scale.
_HALF_BARK = np.floor(2 * (26.81 * _HERTZ / (1960 + _HERTZ) - 0.53))
_HALF_BARKS = torch.tensor(_HALF_BARK[:, None] == np.arange(1, 42), dtype=torch.float32)


def output_loss(estimate: Tensor, error: Tensor, mixture: Tensor, speech: Tensor) -> Tensor:
    """The faults of the cleaned sound, whose difference from the speech has the power `error`."""
    return (
        error_db(error, mixture)
        + 0.7 * loudness_error_db(estimate, mixture, speech)
        + 12 * envelope_mismatch(estimate, speech)
        + 7 * disturbance(estimate, mixture, speech)
        + 0.8 * speech_lost_db(estimate, mixture, speech)
    )


def layer_loss(layer: Layer, powers: Tensor) -> Tensor:
    """Small terms that ask one layer for a good mask, a good noise and sparse codes."""
    mixture, speech, cross = powers[..., : layer.M.shape[-1]].unbind()
    noise = bands.compress((mixture + speech - 2 * cross).clamp(min=0))
    estimate = layer.M**2 * mixture
    return (
        0.04 * error_db(estimate - 2 * layer.M * cross + speech, mixture)  # |M Y - S|^2
        + 0.02 * loudness_error_db(estimate, mixture, speech)
        + 40 * ((layer.L - noise) ** 2).mean()
        + 0.15 * layer.H.mean()
        + 0.3 * layer.P.mean()
    )


def error_db(error: Tensor, mixture: Tensor) -> Tensor:
    """The squared error, relative to the mixture's energy."""
    return _decibels(error, mixture, floor=5e-4)


def loudness_error_db(estimate: Tensor, mixture: Tensor, speech: Tensor) -> Tensor:
    """The error in square-root magnitudes, to which quiet sounds and leftover noise matter."""
    heard, wanted = ((p + 1e-8 * mixture + 1e-10).sqrt().sqrt() for p in (estimate, speech))
    return _decibels((heard - wanted) ** 2, (mixture + 1e-10).sqrt(), floor=3e-3)


def envelope_mismatch(estimate: Tensor, speech: Tensor) -> Tensor:
    """One minus the correlation of third-octave envelopes over 400 ms, as in STOI."""

    def envelopes(power: Tensor) -> Tensor:
        segments = (power @ _THIRD_OCTAVES + 1e-9).sqrt().unflatten(1, (-1, _SEGMENT_FRAMES))
        return segments - segments.mean(2, keepdim=True)

    estimate, target = envelopes(estimate), envelopes(speech)
    estimate_energy, target_energy = (estimate**2).sum(2), (target**2).sum(2)
    correlation = (estimate * target).sum(2) / (estimate_energy * target_energy + 1e-12).sqrt()
    has_speech = target_energy > 1e-2 * target_energy.mean(1, keepdim=True) + 1e-7
    return ((1 - correlation) * has_speech).mean()


def disturbance(estimate: Tensor, mixture: Tensor, speech: Tensor) -> Tensor:
    """The audible difference in loudness, after PESQ (ITU-T P.862) and on about its scale.

    Loudness is power to the 0.23 in each half Bark. A frame's overall gain is largely forgiven,
    differences of under a quarter are masked, an added sound counts for more than a missing one,
    and the worst moments count most. The constants were fitted to PESQ on development mixtures.
    """
    target, estimate = speech @ _HALF_BARKS, estimate @ _HALF_BARKS
    level = (target + 0.01 * mixture @ _HALF_BARKS)[..., 5:30].sum((1, 2), keepdim=True)
    target, estimate = (p * (p.shape[1] / (level + 1e-10)) for p in (target, estimate))
    gain = (target.sum(2, keepdim=True) + 7e-6) / (estimate.sum(2, keepdim=True) + 7e-6)
    estimate = estimate * gain.clamp(3e-4, 5)

    wanted, heard = ((p + _INAUDIBLE) ** 0.23 - _INAUDIBLE**0.23 for p in (target, estimate))
    audible = ((heard - wanted).abs() - 0.25 * torch.minimum(heard, wanted)).relu()
    excess = ((estimate + 2e-8) / (target + 2e-8)) ** 1.2
    added = audible * excess.clamp(max=12) * (excess / 2 - 1).clamp(0, 1)
    emphasis = (target.sum(2) + 4e-4) ** -0.04

    def over_time(frames: Tensor) -> Tensor:
        softly_capped = 45 * torch.tanh(emphasis * frames / 45)
        sixth_powers = softly_capped.unflatten(1, (-1, 16)) ** 6
        return ((sixth_powers.mean(2) + 1e-4) ** (1 / 3)).mean(1).sqrt().mean()

    symmetric = 360 * ((audible**2).mean(2) + 1e-8).sqrt()
    return 0.1 * over_time(symmetric) + 0.031 * over_time(1360 * added.mean(2))


def speech_lost_db(estimate: Tensor, mixture: Tensor, speech: Tensor) -> Tensor:
    """How far beyond 3 dB the loud frames of mostly speech are turned down: holes in a voice."""
    before, after = speech.sum(2) + 1e-9, estimate.sum(2) + 1e-9
    loud = (before > 0.03 * before.mean(1, keepdim=True)) & (before > 0.6 * mixture.sum(2))
    return ((-10 * torch.log10(after / before + 1e-3) - 3).relu() * loud).mean()


def _decibels(error: Tensor, reference: Tensor, floor: float) -> Tensor:
    """The floor stops examples that are already clean from taking all of the attention."""
    ratio = error.sum((1, 2)) / (reference.sum((1, 2)) + 1e-9)
    return 10 * torch.log10(ratio.clamp(min=0) + floor).mean()
