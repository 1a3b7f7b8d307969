"""What mixtures are made from, and the standard corpus that `data_manifests/` lists."""

import csv
from dataclasses import dataclass
from pathlib import Path

from sepkit.benchmark.recordings import Recording, fetch_all
from sepkit.install import shipped_folder

SPLITS = ("dev", "test")
EXTRA_FAMILY = "extra"  # noises that take no part in tuning, or in overall means
MANIFESTS = ("speech", "utterances", "noise", "training_noise")


@dataclass(frozen=True)
class Utterance:
    """Clean speech: a recording from `start` to `end`, in seconds. None means to its end."""

    name: str
    recording: Recording
    speaker: str
    split: str = "test"
    start: float = 0.0
    end: float | None = None


@dataclass(frozen=True)
class Noise:
    """One recording of a noise type, such as "birds", in a family, such as "transient"."""

    recording: Recording
    type: str
    family: str


@dataclass(frozen=True)
class Pair:
    """A mixture that someone else has made, with its noise type and SNR where they are known."""

    name: str
    utterance: Utterance
    noisy: Recording
    noise_type: str = "unknown"
    family: str = "other"
    snr_db: float | None = None


@dataclass(frozen=True)
class Corpus:
    """Speech and noise to mix, or finished pairs."""

    name: str
    utterances: tuple[Utterance, ...] = ()
    noises: tuple[Noise, ...] = ()
    pairs: tuple[Pair, ...] = ()
    manifests: tuple[Path, ...] = ()


def manifest_path(name: str) -> Path:
    """The file of one of `MANIFESTS`."""
    return shipped_folder("data_manifests") / f"{name}.csv"


def read_manifest(name: str) -> list[dict[str, str]]:
    """The rows of one of `MANIFESTS`."""
    with manifest_path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def listed_recording(row: dict[str, str]) -> Recording:
    """The recording in a row of a manifest."""
    return Recording(row["path"], row["sha256"], row["url"])


def standard_corpus() -> Corpus:
    """LibriSpeech utterances of about 3 s, the paper's twelve noise types and four more."""
    speech = {row["path"]: row for row in read_manifest("speech")}
    utterances = []
    for piece in read_manifest("utterances"):
        row = speech[piece["path"]]
        span = float(piece["start"]), float(piece["end"])
        utterances.append(
            Utterance(piece["name"], listed_recording(row), row["speaker"], row["split"], *span)
        )
    noises = [
        Noise(listed_recording(row), row["type"], row["family"]) for row in read_manifest("noise")
    ]
    manifests = tuple(manifest_path(name) for name in ("speech", "utterances", "noise"))
    return Corpus("standard", tuple(utterances), tuple(noises), manifests=manifests)


def training_speech() -> list[tuple[Path, str]]:
    """The (path, speaker) of each recording of the training split, fetched if need be."""
    return _fetch([row for row in read_manifest("speech") if row["split"] == "train"], "speaker")


def training_noise() -> list[tuple[Path, str]]:
    """The (path, type) of each training noise, fetched if need be. No benchmark noise is here."""
    return _fetch(read_manifest("training_noise"), "type")


def _fetch(rows: list[dict[str, str]], label: str) -> list[tuple[Path, str]]:
    paths = fetch_all(map(listed_recording, rows))
    return [(path, row[label]) for path, row in zip(paths, rows, strict=True)]
