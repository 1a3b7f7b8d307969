"""Whole processes on a 3 s file: `sepkit enhance` against a script that uses noisereduce.

Run with `python -m benchmarks.peers.startup`. It needs a POSIX system, to time the children.
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import Comparison, process_cost, show
from sepkit import demo
from sepkit.audio import read_audio, write_audio
from sepkit.metrics import sdr

REPEATS = 5
# noisereduce imports torch if it is there, which takes seconds; most of its users have none.
PEER_SCRIPT = """
import sys

class NoTorch:
    def find_spec(name, *_):
        if name == "torch":
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, NoTorch)
import noisereduce, soundfile
audio, rate = soundfile.read(sys.argv[1])
soundfile.write(sys.argv[2], noisereduce.reduce_noise(y=audio, sr=rate), rate)
"""


def comparisons():
    rate = demo.SAMPLE_RATE
    speech, noise = np.resize(demo.speech(), 3 * rate) / 2, demo.noise("train")[: 3 * rate]
    with tempfile.TemporaryDirectory() as folder:
        source, ours, theirs = (Path(folder, f"{name}.wav") for name in ("in", "ours", "theirs"))
        write_audio(source, speech + noise * speech.std() / noise.std() / 2, rate)
        lines = [
            ["-m", "sepkit", "enhance", source, "-o", ours, "--overwrite", "-q"],
            ["-c", PEER_SCRIPT, source, theirs],
        ]
        # In turns, so that a change in the machine's load meets both.
        best = np.min([[process_cost(*line)[:2] for line in lines] for _ in range(REPEATS)], axis=0)
        ours_db, theirs_db = (sdr(speech, read_audio(path)[0]) for path in (ours, theirs))
    accuracy = f"SDR {ours_db:.1f} dB against {theirs_db:.1f} dB"
    for clock, times in zip(("processor", "wall"), best.T, strict=True):
        yield Comparison(f"whole process, 3 s file, {clock} time", "noisereduce", *times, accuracy)


if __name__ == "__main__":
    show(comparisons())
