"""What a mask leaves once its frames are added back together (lesson 12).

Frames overlap, so a masked spectrum is seldom the STFT of any sound, and the inverse STFT keeps
only the part of it that is. A mask that is trained on that part learns to allow for the loss
(Wisdom and others, "Differentiable consistency constraints", 2019).
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from sepkit.enhancers import bands
from sepkit.training.spectra import BAND_OF_COLUMN, N_LOW_BINS

LOW_RATE = round(2 * N_LOW_BINS * bands.ANALYSIS.bin_hz)
_WINDOW = torch.tensor(bands.ANALYSIS.window_samples(LOW_RATE), dtype=torch.float32)
_IN_BAND = torch.tensor(np.eye(bands.N_BANDS, dtype=np.float32)[BAND_OF_COLUMN])


class Output(NamedTuple):
    """Band powers are (batch, frames, bands), and samples are (batch, samples) at `LOW_RATE`."""

    power: Tensor
    error_power: Tensor
    samples: Tensor
    clean_samples: Tensor


def resynthesised(mask: Tensor, mixture: Tensor, speech: Tensor) -> Output:
    """The sound that a mask on the bands makes of a mixture, and its error, from short spectra.

    Only the error is analysed again, since a voice that was varied frame by frame is not quite the
    STFT of a sound itself. The treble has no phase here, and is taken as it is.
    """
    in_band = _IN_BAND.to(mask.device)
    error = (mask @ in_band.T) * mixture - speech
    wrong, clean = low_istft(error), low_istft(speech)
    error = torch.cat([low_stft(wrong), error[..., N_LOW_BINS:]], dim=-1)
    power, error_power = ((X.real**2 + X.imag**2) @ in_band for X in (speech + error, error))
    return Output(power, error_power, clean + wrong, clean)


def low_istft(spectrum: Tensor) -> Tensor:
    """Overlap-add of the bins below 8 kHz. The squares of the two half windows sum to 1."""
    frames = torch.fft.irfft(spectrum[..., :N_LOW_BINS], len(_WINDOW))
    first, second = (frames * _WINDOW.to(frames.device)).chunk(2, dim=-1)
    return (second[:, :-1] + first[:, 1:]).flatten(1)


def low_stft(samples: Tensor) -> Tensor:
    """(batch, samples) to (batch, frames, bins below 8 kHz), with a frame centred on each hop."""
    hops = torch.nn.functional.pad(samples.unflatten(1, (-1, len(_WINDOW) // 2)), (0, 0, 1, 1))
    frames = torch.cat([hops[:, :-1], hops[:, 1:]], dim=-1)
    return torch.fft.rfft(frames * _WINDOW.to(frames.device))[..., :N_LOW_BINS]
