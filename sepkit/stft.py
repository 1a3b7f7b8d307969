"""The short-time Fourier transform and its exact inverse (lesson 01).

Frame t is centred on sample t * hop, with zeros beyond both ends of the signal:

    X[k, t] = sum_n w[n] x[t hop + n - N/2] exp(-2 pi i k n / N)

Spectrograms have shape (bins, frames).
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# Each window is (a - (1 - a) cos(2 pi n / N)) ** p, listed as (a, p).
WINDOWS = {
    "hann": (0.5, 1.0),
    "sqrt-hann": (0.5, 0.5),
    "hamming": (0.54, 1.0),
    "sqrt-hamming": (0.54, 0.5),
    "rectangular": (1.0, 1.0),
}


@dataclass(frozen=True)
class Analysis:
    """How samples become a spectrogram.

    Times are in milliseconds, so that a bin means the same frequency at every sample rate.
    `fft_ms` pads each frame with zeros to that length. `pre_emphasis` is the coefficient a of the
    filter 1 - a z^-1 at 8 kHz, which tilts the magnitudes that a model sees.
    """

    frame_ms: float = 32.0
    hop_ms: float = 16.0
    window: str = "sqrt-hann"
    fft_ms: float | None = None
    pre_emphasis: float = 0.0

    def __post_init__(self) -> None:
        if self.window not in WINDOWS:
            raise ValueError(f"unknown window {self.window!r}; choose from {', '.join(WINDOWS)}")
        if not 2 <= self.frame_ms <= (self.fft_ms or self.frame_ms) <= 1000:
            raise ValueError(
                f"need 2 <= frame_ms <= fft_ms <= 1000, not {self.frame_ms} and {self.fft_ms}"
            )
        if not 0.5 <= self.hop_ms <= self.frame_ms / 2:
            raise ValueError(f"hop_ms must be from 0.5 to half of frame_ms, not {self.hop_ms}")
        if not 0 <= self.pre_emphasis < 1:
            raise ValueError(f"pre_emphasis must be in [0, 1), not {self.pre_emphasis}")

    @property
    def bin_hz(self) -> float:
        """The spacing of the bins."""
        return 1000 / (self.fft_ms or self.frame_ms)

    def n_fft(self, sample_rate: int) -> int:
        """The length of the FFT."""
        return _fast_length(sample_rate / self.bin_hz)

    def n_bins(self, sample_rate: int) -> int:
        """The number of bins from 0 Hz to half the sample rate."""
        return self.n_fft(sample_rate) // 2 + 1

    def frame_length(self, sample_rate: int) -> int:
        """The samples under the window; an even number."""
        return 2 * round(self.n_fft(sample_rate) * self.frame_ms * self.bin_hz / 2000)

    def hop(self, sample_rate: int) -> int:
        """The samples from one frame to the next."""
        return round(self.frame_length(sample_rate) * self.hop_ms / self.frame_ms)

    def frequencies(self, sample_rate: int) -> np.ndarray:
        """The frequency of each bin, in hertz."""
        return np.fft.rfftfreq(self.n_fft(sample_rate), 1 / sample_rate)

    def window_samples(self, sample_rate: int) -> np.ndarray:
        """The periodic window, padded on both sides to the length of the FFT."""
        offset, power = WINDOWS[self.window]
        length = self.frame_length(sample_rate)
        window = (offset - (1 - offset) * np.cos(2 * np.pi * np.arange(length) / length)) ** power
        return np.pad(window, (self.n_fft(sample_rate) - length) // 2)


@cache
def _fast_length(wanted: float) -> int:
    """The nearest even length, moved by up to 0.5% to avoid the large primes that slow an FFT."""
    nearest = 2 * round(wanted / 2)
    reach = 2 * int(wanted / 400)
    lengths = sorted(range(nearest - reach, nearest + reach + 1, 2), key=lambda n: abs(n - wanted))
    return next((n for n in lengths if (2 * 3 * 5 * 7 * 11) ** 20 % n == 0), nearest)


def frame(signal: np.ndarray, length: int, hop: int) -> np.ndarray:
    """View a signal as (frames, length), with a frame centred on every `hop`-th sample.

    The last centre is at or past the end, so no sample relies on the tail of one window.
    """
    padded = np.zeros(len(signal) + -len(signal) % hop + length, signal.dtype)
    padded[length // 2 : length // 2 + len(signal)] = signal
    return sliding_window_view(padded, length)[::hop]


def overlap_add(frames: np.ndarray, hop: int, n_samples: int) -> np.ndarray:
    """Sum (frames, length) back at the places that `frame` took them from."""
    n_frames, length = frames.shape
    rows = np.zeros((n_frames + length // hop, hop), frames.dtype)
    for row, start in enumerate(range(0, length, hop)):
        piece = frames[:, start : start + hop]
        rows[row : row + n_frames, : piece.shape[1]] += piece
    return rows.ravel()[length // 2 : length // 2 + n_samples]


def stft(signal: np.ndarray, sample_rate: int, analysis: Analysis) -> np.ndarray:
    """Transform (samples,) to a complex (bins, frames), in the signal's precision."""
    window = analysis.window_samples(sample_rate).astype(np.result_type(signal, np.float32))
    frames = frame(signal, len(window), analysis.hop(sample_rate))
    # NumPy only takes its fast single-precision path when it has to scale, so scale and undo it.
    return np.fft.rfft(frames * (window * len(window)), norm="forward").T


def istft(
    spectrum: np.ndarray,
    sample_rate: int,
    analysis: Analysis,
    n_samples: int,
    synthesis_window: bool = True,
) -> np.ndarray:
    """The signal whose STFT is nearest to `spectrum`: sum_t w x_t / sum_t w^2.

    Without a `synthesis_window` it is the plain overlap-add, sum_t x_t / sum_t w.
    """
    window = analysis.window_samples(sample_rate).astype(spectrum.real.dtype)
    hop = analysis.hop(sample_rate)
    frames = np.fft.irfft(spectrum.T, len(window))
    synthesis = window if synthesis_window else np.sign(window)
    frames *= synthesis
    weight = overlap_add(np.broadcast_to(window * synthesis, frames.shape), hop, n_samples)
    return overlap_add(frames, hop, n_samples) / weight


def magnitudes(spectrum: np.ndarray, analysis: Analysis) -> np.ndarray:
    """What a model sees of a spectrum: |X|, times the response of the pre-emphasis filter."""
    if not analysis.pre_emphasis:
        return np.abs(spectrum)
    angle = np.minimum(2 * np.pi * np.arange(len(spectrum)) * analysis.bin_hz / 8000, np.pi)
    tilt = np.abs(1 - analysis.pre_emphasis * np.exp(-1j * angle))
    return np.abs(spectrum) * tilt[:, None].astype(spectrum.real.dtype)
