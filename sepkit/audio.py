"""Audio files to samples, and back."""

from pathlib import Path

import numpy as np
import soundfile

from sepkit.samples import resample
from sepkit.storage import PathLike


def read_audio(path: PathLike) -> tuple[np.ndarray, int]:
    """Read a whole file as float32 (samples,) or (samples, channels), with its sample rate."""
    return soundfile.read(path, dtype="float32")


def read_mono(path: PathLike, sample_rate: int) -> np.ndarray:
    """Read a whole file as one float32 channel at `sample_rate`."""
    audio, file_rate = read_audio(path)
    return resample(audio.mean(axis=1) if audio.ndim == 2 else audio, file_rate, sample_rate)


def write_audio(path: PathLike, audio: np.ndarray, sample_rate: int) -> None:
    """Write samples in the format that the name's ending asks for."""
    soundfile.write(path, audio, sample_rate)


def find_audio_files(folder: PathLike) -> list[Path]:
    """List the recordings in a folder and its subfolders, sorted."""
    endings = {".wav", ".flac", ".mp3", ".ogg"}
    return sorted(path for path in Path(folder).rglob("*") if path.suffix.lower() in endings)
