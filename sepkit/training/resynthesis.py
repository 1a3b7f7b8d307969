"""What a mask leaves once its frames are added back together (lesson 12).

Frames overlap, so a masked spectrum is seldom the STFT of any sound, and the inverse STFT keeps
only the part of it that is. A mask that is trained on that part learns to allow for the loss
(Wisdom and others, "Differentiable consistency constraints", 2019).
"""

import numpy as np
import torch
from torch import Tensor

from sepkit.enhancers import bands
from sepkit.training.spectra import BAND_OF_COLUMN, N_LOW_BINS

_LOW_RATE = round(2 * N_LOW_BINS * bands.ANALYSIS.bin_hz)
_WINDOW = torch.tensor(bands.ANALYSIS.window_samples(_LOW_RATE), dtype=torch.float32)
_IN_BAND = torch.tensor(np.eye(bands.N_BANDS, dtype=np.float32)[BAND_OF_COLUMN])


def resynthesised(mask: Tensor, mixture: Tensor, speech: Tensor) -> tuple[Tensor, Tensor]:
    """The band powers of the cleaned sound and of its error, from a mask and two short spectra.

    Only the error is resynthesised, since a voice that was varied frame by frame is not quite the
    STFT of a sound itself. The treble has no phase here, and is taken as it is.
    """
    error = (mask @ _IN_BAND.T) * mixture - speech
    error = torch.cat([_consistent(error[..., :N_LOW_BINS]), error[..., N_LOW_BINS:]], dim=-1)
    return _band_powers(speech + error), _band_powers(error)


def _consistent(spectrum: Tensor) -> Tensor:
    """The STFT of the inverse STFT of (batch, frames, bins), with frames that overlap by half."""
    first, second = (torch.fft.irfft(spectrum, len(_WINDOW)) * _WINDOW).chunk(2, dim=-1)
    hops = torch.nn.functional.pad(second[:, :-1] + first[:, 1:], (0, 0, 1, 1))
    frames = torch.cat([hops[:, :-1], hops[:, 1:]], dim=-1)
    return torch.fft.rfft(frames * _WINDOW)[..., :N_LOW_BINS]


def _band_powers(spectrum: Tensor) -> Tensor:
    return (spectrum.real**2 + spectrum.imag**2) @ _IN_BAND
