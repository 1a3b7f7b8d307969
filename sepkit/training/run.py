"""From recordings on disk to a file of weights."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import sepkit
from sepkit.enhancers.weights import Weights, shipped_weights
from sepkit.install import require
from sepkit.storage import PathLike

# Steps and learning rate: for the project's recordings, and for adapting to a user's.
FULL_RUN, ADAPTING = (18_000, 6e-4), (2_000, 4e-4)


def train_unrolled(
    output: PathLike,
    speech: Sequence[PathLike] | None = None,
    noise: Sequence[PathLike] | None = None,
    steps: int | None = None,
    seed: int = 0,
    progress: bool = False,
    start: PathLike | None = None,
) -> Weights:
    """Train the unrolled model, and save it as `output`.

    `speech` and `noise` are audio files; None stands for the project's training recordings.
    Training begins at the weights in the file `start`. Without one it begins at the shipped
    weights if you give recordings, and otherwise at random ones. A run that was stopped goes on
    from its checkpoint beside `output`, and ends as it would have.
    """
    require("train", "torch")
    from sepkit.training.batches import Batches
    from sepkit.training.draws import RATE
    from sepkit.training.fit import fit
    from sepkit.training.initial import initial_weights, with_all_layers
    from sepkit.training.recordings import read_recordings

    adapting = speech is not None or noise is not None
    usual_steps, rate = ADAPTING if adapting else FULL_RUN
    steps = usual_steps if steps is None else steps
    if steps < 1 or seed < 0:
        raise ValueError(f"steps must be 1 or more and the seed 0 or more, not {steps} and {seed}")
    trained = Weights.load(start) if start else shipped_weights() if adapting else None
    first = with_all_layers(trained.arrays, seed) if trained else initial_weights(seed)
    recordings = read_recordings(speech, noise, progress)

    origin = {
        "sepkit": sepkit.__version__,
        "start": dict(trained.origin) if trained else "random",
        "steps": steps,
        "seed": seed,
        "speech_seconds": sum(map(len, recordings.speech)) // RATE,
        "noise_seconds": sum(map(len, recordings.noise)) // RATE,
        "recordings_sha256": recordings.sha256(),
    }
    identity = repr(origin) + hashlib.sha256(b"".join(map(bytes, first.values()))).hexdigest()
    checkpoint = Path(f"{output}.checkpoint")
    batches = Batches(recordings, seed)
    arrays = fit(
        first, batches, steps, rate, checkpoint=checkpoint, identity=identity, progress=progress
    )
    weights = Weights(arrays, origin)
    weights.save(output)
    checkpoint.unlink(missing_ok=True)
    return weights
