"""From recordings on disk to a file of weights."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

import sepkit
from sepkit.audio import read_mono
from sepkit.enhancers.bands import SAMPLE_RATE
from sepkit.enhancers.weights import Weights, shipped_weights
from sepkit.install import require
from sepkit.storage import PathLike
from sepkit.training.batches import Batches, Recordings

# Steps and learning rate, from random weights and from the shipped ones.
FROM_SCRATCH = (16_000, 2e-3)
FROM_SHIPPED = (1_000, 2e-4)
STUDIO_FROM_STEP = 8_800  # from random weights, the easier voices come first


def train_unrolled(
    output: PathLike,
    speech: Sequence[PathLike] | None = None,
    noise: Sequence[PathLike] | None = None,
    steps: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Weights:
    """Train the unrolled model, and save it as `output`.

    `speech` and `noise` are audio files; None stands for the project's training recordings. With
    both None this repeats the training of the shipped weights; otherwise it starts from them.
    A run that was stopped goes on from `<output>.checkpoint`, and ends as it would have.
    """
    require("train", "torch", "pooch")
    from sepkit.benchmark import training_noise, training_speech
    from sepkit.training.fit import fit, initial_weights

    from_scratch = speech is None and noise is None
    default_steps, learning_rate = FROM_SCRATCH if from_scratch else FROM_SHIPPED
    steps = default_steps if steps is None else steps
    if steps < 1 or seed < 0:
        raise ValueError(f"steps must be 1 or more and the seed 0 or more, not {steps} and {seed}")
    speech = [path for path, _ in training_speech()] if speech is None else speech
    noise = [path for path, _ in training_noise()] if noise is None else noise
    recordings = Recordings(_read(speech, "speech", progress), _read(noise, "noise", progress))

    digest = hashlib.sha256()
    for clip in (*recordings.speech, *recordings.noise):
        digest.update(clip.tobytes())
    checkpoint = Path(f"{output}.checkpoint")
    arrays = fit(
        initial_weights(seed) if from_scratch else shipped_weights().arrays,
        Batches(recordings, seed, studio_from=STUDIO_FROM_STEP if from_scratch else 0),
        steps=steps,
        learning_rate=learning_rate,
        checkpoint=checkpoint,
        identity=f"{digest.hexdigest()} {seed}",
        progress=progress,
    )
    origin = {
        "sepkit": sepkit.__version__,
        "start": "random" if from_scratch else "shipped weights",
        "steps": steps,
        "seed": seed,
        "speech_seconds": sum(map(len, recordings.speech)) // SAMPLE_RATE,
        "noise_seconds": sum(map(len, recordings.noise)) // SAMPLE_RATE,
        "recordings_sha256": digest.hexdigest(),
    }
    weights = Weights(arrays, origin)
    weights.save(output)
    checkpoint.unlink(missing_ok=True)
    return weights


def _read(paths: Sequence[PathLike], kind: str, progress: bool) -> list[np.ndarray]:
    """The recordings that have any sound, at 16 kHz."""
    bar = tqdm(paths, f"reading {kind}", disable=not progress)
    clips = [clip for path in bar if (clip := read_mono(path, SAMPLE_RATE)).any()]
    if not clips:
        raise ValueError(f"there is no {kind} to learn from: the files are empty or silent")
    return clips
