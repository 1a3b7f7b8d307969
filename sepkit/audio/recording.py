"""An audio file whose header has been read, and whose samples come in checked chunks."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

CHUNK_SAMPLES = 65_536


class TruncatedError(ValueError):
    """A file holds less audio than it says."""

    def __init__(self, path: Path, evidence: str) -> None:
        super().__init__(path, evidence)
        self.cause = f"{path} is truncated or damaged: {evidence}"

    def __str__(self) -> str:
        return f"{self.cause}; copy it again, or keep what is left with `enhance --salvage`"


@dataclass(frozen=True)
class Layout:
    """What an output keeps of its input. `subtype` is libsndfile's name, such as "PCM_24"."""

    sample_rate: int
    n_channels: int
    subtype: str = "PCM_16"
    tags: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Recording:
    """A file to read. `seconds` is the header's word, and may be a guess, or 0 if it has none.

    `decode(start)` yields float32 (samples, channels) from that sample on. `damage` is what the
    header alone shows to be missing. With `salvage`, missing audio is a warning, not an error.
    """

    path: Path
    layout: Layout
    seconds: float
    decode: Callable[[int], Iterator[np.ndarray]]
    damage: TruncatedError | None = None
    salvage: bool = False

    def chunks(self, start: int = 0, stop: float = math.inf) -> Iterator[np.ndarray]:
        """Yield the samples from `start` up to `stop` as float32 (samples, channels)."""
        position = start
        try:
            for chunk in self.decode(start):
                if not np.isfinite(chunk).all():
                    raise ValueError(f"{self.path} holds NaN or infinite samples; export it again")
                if position + len(chunk) >= stop:
                    yield chunk[: int(stop) - position]
                    return
                position += len(chunk)
                yield chunk
            if self.damage:
                raise self.damage
        except TruncatedError as error:
            if not self.salvage:
                raise
            kept = position / self.layout.sample_rate
            warnings.warn(f"{error.cause}; kept the first {kept:.2f} s", stacklevel=2)

    def read(self, start: int = 0, stop: float = math.inf) -> np.ndarray:
        """The same samples as `chunks`, in one (samples, channels) array."""
        # Never allocated from the header's length, which may be absurd.
        empty = np.zeros((0, self.layout.n_channels), np.float32)
        return np.concatenate([empty, *self.chunks(start, stop)])
