"""The resampler of published STOI scores, which another filter moves in the third decimal.

    y[m] = sum_n x[n] h[m down - n up]

h is Kaiser's low-pass for 60 dB of rejection and a 10% transition, as in Octave's `resample`.
As matrix products this is several times faster than `scipy.signal.resample_poly`.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_GROUP = 64  # output samples to a matrix


def polyphase(signal: np.ndarray, from_rate: int, to_rate: int) -> np.ndarray:
    """Resample a float64 (samples,), with no delay."""
    common = math.gcd(from_rate, to_rate)
    up, down = to_rate // common, from_rate // common
    # The filter's phases repeat after `up` outputs, so one set of matrices serves every row.
    periods = math.ceil(_GROUP / up)
    n_rows = math.ceil(len(signal) / (periods * down))
    matrices = _matrices(up, down, periods * up)
    margin = max(len(matrix) for _, matrix in matrices)
    padded = np.pad(signal, (margin, margin + periods * down))
    groups = []
    for first, matrix in matrices:
        rows = sliding_window_view(padded[margin + first :], len(matrix))[:: periods * down]
        groups.append(np.ascontiguousarray(rows[:n_rows]) @ matrix)
    return np.hstack(groups).ravel()[: math.ceil(len(signal) * up / down)]


@lru_cache(maxsize=2)
def _matrices(up: int, down: int, row_length: int) -> list[tuple[int, np.ndarray]]:
    """For each group of a row's outputs, the first input that it reads and h as a matrix."""
    reach = math.ceil((60 - 8) / 28.714 * 20 * max(up, down))
    taps = np.sinc(np.arange(-reach, reach + 1) / max(up, down))
    taps *= np.kaiser(len(taps), 0.1102 * (60 - 8.7))
    taps = np.pad(taps * up / taps.sum(), 1)  # lags out of reach are clipped to these zeros
    matrices = []
    for times in np.array_split(np.arange(row_length) * down, row_length // _GROUP):
        inputs = np.arange((times[0] - reach) // up, (times[-1] + reach) // up + 1)
        lags = times - up * inputs[:, None]
        matrices.append((int(inputs[0]), taps.take(lags + reach + 1, mode="clip")))
    return matrices
