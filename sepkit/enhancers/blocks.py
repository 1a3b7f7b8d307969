"""Cut a stream of samples into overlapping blocks, and join the cleaned blocks without seams."""

from collections.abc import Iterable, Iterator

import numpy as np


def split(chunks: Iterable[np.ndarray], step: int, overlap: int) -> Iterator[np.ndarray]:
    """Yield blocks of `step + overlap` samples, `step` apart, however the chunks are sized.

    The last block takes up to half a step more, so that no block is too short to model.
    """
    pending: list[np.ndarray] = []
    size, enough = 0, step + overlap + step // 2
    for chunk in chunks:
        pending.append(chunk)
        size += len(chunk)
        if size > enough:
            rest = _concatenate(pending)
            while len(rest) > enough:
                yield rest[: step + overlap]
                rest = rest[step:]
            pending, size = [rest], len(rest)
    if pending:
        yield _concatenate(pending)


def join(blocks: Iterable[np.ndarray], overlap: int) -> Iterator[np.ndarray]:
    """Cross-fade (samples, channels) blocks that share `overlap` samples; they are overwritten."""
    fade_in = np.sin(np.linspace(0, np.pi / 2, overlap, dtype=np.float32))[:, None] ** 2
    tail = None
    for block in blocks:
        if tail is not None:
            block[:overlap] = tail + fade_in * (block[:overlap] - tail)
        cut = max(len(block) - overlap, 0)
        yield block[:cut]
        tail = block[cut:]
    if tail is not None:
        yield tail


def _concatenate(chunks: list[np.ndarray]) -> np.ndarray:
    return chunks[0] if len(chunks) == 1 else np.concatenate(chunks)
