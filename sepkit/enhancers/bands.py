"""What the unrolled model sees of a spectrogram: compressed magnitudes in 144 bands (lesson 12).

Bands are single bins up to 2 kHz, where harmonics carry most of the energy, and widen above.
"""

import numpy as np

from sepkit.stft import Analysis

SAMPLE_RATE = 16_000
ANALYSIS = Analysis(frame_ms=40, hop_ms=20, window="sqrt-hann")
COMPRESSION = 0.3

WIDTHS = np.repeat([1, 2, 6, 8], [80, 40, 16, 8])
N_BANDS, N_BINS = len(WIDTHS), int(WIDTHS.sum())
BAND_OF_BIN = np.repeat(np.arange(N_BANDS), WIDTHS)
_MEMBERSHIP = np.eye(N_BANDS, dtype=np.float32)[BAND_OF_BIN]


def sum_in_bands(power: np.ndarray) -> np.ndarray:
    """(..., bins) to (..., bands). Bands above the last bin given are zero."""
    return power @ _MEMBERSHIP[: power.shape[-1]]


def compress(band_power: np.ndarray) -> np.ndarray:
    """Band magnitudes to the power 0.3, which is nearer to loudness and evens out their range."""
    return (band_power + 1e-12) ** (COMPRESSION / 2)
