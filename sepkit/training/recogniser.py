"""A loss for words: how differently a speech recogniser hears the cleaned and the clean voice.

A faint consonant holds almost none of the energy, so the other losses give it up cheaply, and the
word changes. The encoder of Whisper (Radford and others, 2023) was trained to notice just that.
"""

import torch
from torch import Tensor

from sepkit.metrics.words import load_whisper

_WEIGHT = 6  # its gradient is then about as large as that of the other losses
_USUAL_RMS = 0.05
_FAINT_HISS = 3e-5  # in each mel band, so that nothing is asked of sounds 50 dB below the voice


class Misheard:
    """The mean squared difference in the encoder's output, for two (batch, samples) at 16 kHz."""

    def __init__(self, model: str, device: str) -> None:
        whisper = load_whisper(model)
        self.features = whisper.feature_extractor
        self.encoder = whisper.model.get_encoder().float().requires_grad_(False).to(device)
        self.mel = torch.tensor(self.features.mel_filters.T, dtype=torch.float32, device=device)
        self.window = torch.hann_window(self.features.n_fft, device=device)

    def __call__(self, cleaned: Tensor, clean: Tensor) -> Tensor:
        """One gain brings both to a usual level. Noise alone is left to the other losses."""
        rms = clean.square().mean(1, keepdim=True).sqrt()
        gain = _USUAL_RMS * rms / (rms**2 + 1e-14)
        return _WEIGHT * (self._heard(gain * cleaned) - self._heard(gain * clean)).square().mean()

    def _heard(self, clips: Tensor) -> Tensor:
        """Whisper listens to 30 s at a time, so the clips are played one after another."""
        n_fft, hop, length = self.features.n_fft, self.features.hop_length, self.features.n_samples
        played = torch.nn.functional.pad(clips.flatten(), (0, -clips.numel() % length))
        spectra = torch.stft(
            played.reshape(-1, length), n_fft, hop, window=self.window, return_complex=True
        )[..., :-1]
        mel_powers = (self.mel @ (spectra.real**2 + spectra.imag**2)).float()
        heard = self.encoder((mel_powers + _FAINT_HISS).log10() / 4 + 1).last_hidden_state
        return heard.flatten(0, 1)[: clips.numel() // (2 * hop)].float()
