"""Batches as tensors. A GPU takes many in a step, which as many processes draw ahead of it."""

import sys
from collections.abc import Iterator, Sequence
from itertools import batched

import numpy as np
import torch
from torch import Tensor

from sepkit.training.batches import Batches


class _InTurn:
    """The first batch of each stream, then the second of each, so that a process keeps to one."""

    def __init__(self, streams: Sequence[Batches]) -> None:
        self.streams = streams

    def __getitem__(self, index: int) -> tuple[np.ndarray, ...]:
        step, stream = divmod(index, len(self.streams))
        return self.streams[stream][step]


def feed(streams: Sequence[Batches], steps: range, device: str) -> Iterator[list[Tensor]]:
    """For each step, that step's batch from every stream, joined into one."""
    n = len(streams)
    # Only forked processes share the recordings, and only Linux forks safely.
    apart = {"num_workers": n, "multiprocessing_context": "fork", "pin_memory": device == "cuda"}
    loader = torch.utils.data.DataLoader(
        _InTurn(streams),
        batch_size=None,
        sampler=range(n * steps.start, n * steps.stop),
        **(apart if n > 1 and sys.platform == "linux" else {}),
    )
    moved = ([part.to(device, non_blocking=True) for part in batch] for batch in loader)
    for batches in batched(moved, n, strict=True):
        yield [torch.cat(parts, dim=1) for parts in zip(*batches, strict=True)]
