"""What training minimises, in decibels. Inputs are band powers, (batch, frames, bands)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from sepkit.enhancers import bands
from sepkit.solvers.unrolled import Layer

_SEGMENT_FRAMES = 20
_CENTRES = (np.cumsum(bands.WIDTHS) - (bands.WIDTHS + 1) / 2) * bands.ANALYSIS.bin_hz
_THIRD_OCTAVE = np.round(3 * np.log2((_CENTRES + 1) / 150))
_THIRD_OCTAVES = torch.tensor(_THIRD_OCTAVE[:, None] == np.arange(15), dtype=torch.float32)


def loss(layers: Sequence[Layer], mixture: Tensor, speech: Tensor, cross: Tensor) -> Tensor:
    """The last mask's errors, plus terms that keep every layer a decomposition."""
    mask = layers[-1].M
    total = (
        error_db(mask, mixture, speech, cross)
        + 0.7 * loudness_error_db(mask, mixture, speech)
        + 12 * envelope_mismatch(mask, mixture, speech)
    )
    noise = bands.compress((mixture + speech - 2 * cross).clamp(min=0))
    for layer in layers[:-1]:
        total = total + 0.05 * error_db(layer.M, mixture, speech, cross)
        total = total + 0.03 * loudness_error_db(layer.M, mixture, speech)
    for layer in layers:
        total = total + 60 * ((layer.L - noise) ** 2).mean() + 0.15 * layer.H.mean()
        total = total + 0.3 * layer.P.mean()
    return total


def error_db(mask: Tensor, mixture: Tensor, speech: Tensor, cross: Tensor) -> Tensor:
    """|M Y - S|^2 = M^2 |Y|^2 - 2 M Re(Y S*) + |S|^2, relative to the mixture's energy."""
    return _decibels(mask * (mask * mixture - 2 * cross) + speech, mixture, floor=1e-4)


def loudness_error_db(mask: Tensor, mixture: Tensor, speech: Tensor) -> Tensor:
    """The error in square-root magnitudes, to which quiet sounds and leftover noise matter."""
    heard = (mixture + 1e-10).sqrt().sqrt()
    error = (mask + 1e-4).sqrt() * heard - (speech + 1e-10).sqrt().sqrt()
    return _decibels(error**2, heard**2, floor=2e-3)


def envelope_mismatch(mask: Tensor, mixture: Tensor, speech: Tensor) -> Tensor:
    """One minus the correlation of third-octave envelopes over 400 ms, as in STOI."""

    def envelopes(power: Tensor) -> Tensor:
        segments = (power @ _THIRD_OCTAVES + 1e-9).sqrt().unflatten(1, (-1, _SEGMENT_FRAMES))
        return segments - segments.mean(2, keepdim=True)

    estimate, target = envelopes(mask**2 * mixture), envelopes(speech)
    estimate_energy, target_energy = (estimate**2).sum(2), (target**2).sum(2)
    correlation = (estimate * target).sum(2) / (estimate_energy * target_energy + 1e-12).sqrt()
    has_speech = target_energy > 1e-2 * target_energy.mean(1, keepdim=True) + 1e-7
    return ((1 - correlation) * has_speech).mean()


def _decibels(error: Tensor, reference: Tensor, floor: float) -> Tensor:
    """The floor stops examples that are already clean from taking all of the attention."""
    ratio = error.sum((1, 2)) / (reference.sum((1, 2)) + 1e-9)
    return 10 * torch.log10(ratio.clamp(min=0) + floor).mean()
