"""The demo set: real speech and noise that ship with sepkit, so that everything runs offline.

Utterances last about 3 s and are named `<speaker>_<number>`. CREDITS.md gives the licences.
"""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from sepkit.audio import read_mono
from sepkit.samples import check_sample_rate

FOLDER = Path(__file__).parent
SAMPLE_RATE = 16_000


@dataclass(frozen=True)
class Clip:
    """A row of manifest.csv. Speech has a `speaker`; noise has a `type` and a `family`."""

    path: str
    kind: str
    speaker: str
    type: str
    family: str
    seconds: float
    licence: str
    credit: str
    source: str

    @property
    def name(self) -> str:
        """What `speech` or `noise` calls this clip."""
        return Path(self.path).stem


@cache
def clips(kind: str) -> tuple[Clip, ...]:
    """The clips of one kind: "speech" or "noise"."""
    with (FOLDER / "manifest.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] == kind]
    return tuple(Clip(seconds=float(row.pop("seconds")), **row) for row in rows)


def speech_names(speaker: str | None = None) -> list[str]:
    """The utterances, of one speaker or of all."""
    return [clip.name for clip in clips("speech") if speaker in (None, clip.speaker)]


def noise_names() -> list[str]:
    """The noises: hiss, train, babble, keyboard and birds."""
    return [clip.name for clip in clips("noise")]


def speech(name: str = "english_woman_1", sample_rate: int = SAMPLE_RATE) -> np.ndarray:
    """One clean utterance, as float32 (samples,)."""
    return _read("speech", name, sample_rate)


def noise(name: str = "train", sample_rate: int = SAMPLE_RATE) -> np.ndarray:
    """One whole noise recording of 10 to 16 s, as float32 (samples,)."""
    return _read("noise", name, sample_rate)


def find(kind: str, name: str) -> Clip:
    """Look up one clip of "speech" or "noise"."""
    named = {clip.name: clip for clip in clips(kind)}
    if name not in named:
        raise ValueError(f"the demo set has no {kind} {name!r}; choose from {', '.join(named)}")
    return named[name]


def _read(kind: str, name: str, sample_rate: int) -> np.ndarray:
    return read_mono(FOLDER / find(kind, name).path, check_sample_rate(sample_rate))
