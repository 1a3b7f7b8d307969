"""Three other denoisers, which are rows by name once their packages are installed."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from sepkit.benchmark.rows.plugins import plugin
from sepkit.install import MissingExtraError

_RNNOISE_DELAY = 960  # 20 ms at 48 kHz
_DEEPFILTERNET_SCRIPT = Path(__file__).with_name("deepfilternet_script.py")


@plugin(sample_rate=48_000)
def rnnoise(audio: np.ndarray, sample_rate: int) -> np.ndarray:
    """RNNoise (Valin 2018), a small recurrent network, without its delay."""
    from pyrnnoise import rnnoise as library

    # Resampling can overshoot, and the library's 16-bit output would wrap round.
    scale = 32767 * 0.9 / max(np.abs(audio).max(), 0.9)
    padding = _RNNOISE_DELAY + -len(audio) % library.FRAME_SIZE
    frames = np.rint(np.pad(audio, (0, padding)) * scale).astype(np.int16)
    state = library.create()
    try:
        cleaned = [
            library.process_mono_frame(state, frame)[0]
            for frame in frames.reshape(-1, library.FRAME_SIZE)
        ]
    finally:
        library.destroy(state)
    return np.concatenate(cleaned)[_RNNOISE_DELAY:][: len(audio)] / scale


@plugin(sample_rate=48_000)
def deepfilternet(audio: np.ndarray, sample_rate: int, **options: Any) -> np.ndarray:
    """DeepFilterNet3 (Schröter et al. 2023), a network of 2 million weights, without its delay."""
    samples = audio.astype(np.float32).tobytes()
    line = deepfilternet_python(), "-I", _DEEPFILTERNET_SCRIPT, json.dumps(options)
    return np.frombuffer(_output_of(*line, given=samples), np.float32)


@cache
def deepfilternet_python() -> str:
    """The older Python that DeepFilterNet3 needs. uv installs it and the package, once."""
    uv = sys.executable, "-m", "uv"
    _output_of(*uv, "sync", "--script", _DEEPFILTERNET_SCRIPT)
    return os.fsdecode(_output_of(*uv, "python", "find", "--script", _DEEPFILTERNET_SCRIPT)).strip()


def noisereduce(audio: np.ndarray, sample_rate: int, **options: Any) -> np.ndarray:
    """Spectral gating by the noisereduce package, with its defaults."""
    from noisereduce import reduce_noise

    return reduce_noise(y=audio, sr=sample_rate, **options)


PEERS: dict[str, Callable[..., np.ndarray]] = {
    "rnnoise": rnnoise,
    "deepfilternet": deepfilternet,
    "noisereduce": noisereduce,
}
PACKAGES = {
    "rnnoise": "pyrnnoise",
    "deepfilternet": "uv",
    "noisereduce": "noisereduce",
}


def require_peer(name: str) -> None:
    """Stop with the line that installs a peer, unless it is there."""
    if find_spec(PACKAGES[name]) is None:
        raise MissingExtraError(
            f"{name} is another project's program; in the environment that has sepkit, run: "
            f"python -m pip install {PACKAGES[name]}"
        )


def _output_of(*line: str | Path, given: bytes = b"") -> bytes:
    done = subprocess.run(line, input=given, capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode(errors="replace").strip()[-250:])
    return done.stdout
