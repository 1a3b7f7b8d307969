"""Spectrograms as overlapping, vectorised blocks of frames, and back (lesson 06)."""

import numpy as np


def to_blocks(
    spectrogram: np.ndarray, n_frames: int, columns: np.ndarray | None = None
) -> np.ndarray:
    """Stack each frame of (bins, T) with its neighbours: (n_frames * bins, T).

    Column t holds the frames from t - n_frames // 2 onwards; the edge frames repeat. `columns`
    picks the values of t, if not all are wanted.
    """
    if n_frames == 1:
        return spectrogram if columns is None else spectrogram[:, columns]
    bins, length = spectrogram.shape
    centres = np.arange(length) if columns is None else columns
    frames = np.clip(centres[:, None] + np.arange(n_frames) - n_frames // 2, 0, length - 1)
    return spectrogram.T[frames].reshape(len(centres), n_frames * bins).T


def from_blocks(blocks: np.ndarray, n_frames: int) -> np.ndarray:
    """Undo `to_blocks`: each frame is the mean of its copies in the blocks that hold it."""
    if n_frames == 1:
        return blocks
    length = blocks.shape[1]
    total = np.zeros((len(blocks) // n_frames, length + n_frames - 1), blocks.dtype)
    copies = np.zeros(total.shape[1], blocks.dtype)
    for shift, frames in enumerate(np.split(blocks, n_frames)):
        total[:, shift : shift + length] += frames
        copies[shift : shift + length] += 1
    return (total / copies)[:, n_frames // 2 : n_frames // 2 + length]
