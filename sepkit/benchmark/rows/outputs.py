"""The methods' outputs, kept on disk so that a new metric need not run the methods again."""

import hashlib
import io
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile


@dataclass(frozen=True)
class Sound:
    """24-bit FLAC that `gain` scales back, which leaves rounding some 130 dB below the peak.

    Every score is taken from this form, so it is the same whether it is computed now or later.
    """

    flac: bytes
    gain: float

    @classmethod
    def encode(cls, samples: np.ndarray, sample_rate: int) -> Sound:
        """Pack (samples,) that are not all zero."""
        gain = 2.0 ** math.ceil(math.log2(1.001 * float(np.abs(samples).max())))
        integers = np.rint(samples.astype(float) / gain * 2**23).astype(np.int32) << 8
        file = io.BytesIO()
        soundfile.write(file, integers, sample_rate, "PCM_24", format="FLAC")
        return cls(file.getvalue(), gain)

    def samples(self) -> np.ndarray:
        """Float32 (samples,)."""
        return soundfile.read(io.BytesIO(self.flac), dtype="float32")[0] * self.gain

    def identity(self) -> dict[str, Any]:
        """What the journal holds of it."""
        return {"output": hashlib.sha256(self.flac).hexdigest()[:24], "gain": self.gain}


class KeptOutputs:
    """A file for each row, by its key, up to a limit. The `spare` rows' files make room first."""

    def __init__(self, folder: Path, limit_gb: float, spare: Collection[str]) -> None:
        self._folder = folder
        files = sorted(folder.glob("*.flac"))
        self._room = limit_gb * 1e9 - sum(file.stat().st_size for file in files)
        self._spare = [file for file in files if file.stem in spare]

    def get(self, key: str, row: Mapping[str, Any]) -> Sound | None:
        """The row's output, unless it was not kept or has been damaged since."""
        path = self._folder / f"{key}.flac"
        sound = Sound(path.read_bytes(), row["gain"]) if "gain" in row and path.is_file() else None
        return sound if sound and sound.identity()["output"] == row["output"] else None

    def put(self, key: str, sound: Sound) -> None:
        """Keep an output, if there is room."""
        path = self._folder / f"{key}.flac"
        if path.exists():
            self._remove(path)
        while self._room < len(sound.flac) and self._spare:
            self._remove(self._spare.pop())
        if self._room >= len(sound.flac):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._room -= path.write_bytes(sound.flac)

    def _remove(self, path: Path) -> None:
        self._room += path.stat().st_size
        path.unlink()
