"""The optimisation loop, with checkpoints from which it resumes exactly."""

import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from sepkit.storage import atomic_path
from sepkit.training.batches import Batches
from sepkit.training.muon import Muon
from sepkit.training.objective import Objective

CHECKPOINT_STEPS = 200
_WARM_UP_STEPS = 100
_COMPILER = "cl" if sys.platform == "win32" else "g++"
_COMPILE_FROM_STEPS = 1000  # a shorter run would not repay the wait


def fit(
    start: Mapping[str, np.ndarray],
    batches: Batches,
    steps: int,
    learning_rate: float,
    *,
    checkpoint: Path,
    identity: str,
    progress: bool = False,
) -> dict[str, np.ndarray]:
    """Train from `start`, or go on from `checkpoint` if it belongs to the run `identity`."""
    worth_compiling = steps >= _COMPILE_FROM_STEPS and bool(shutil.which(_COMPILER))
    learner = Learner(start, Objective(worth_compiling))
    done = learner.restore(checkpoint, identity) if checkpoint.exists() else 0

    running = 0.0
    bar = tqdm(range(done, steps), "training", steps, initial=done, disable=not progress)
    for step in bar:
        value = learner.step(batches[step], learning_rate * schedule(step, steps))
        running += (value - running) / min(step - done + 1, CHECKPOINT_STEPS)
        bar.set_postfix_str(f"loss {running:.2f}", refresh=False)
        if (step + 1) % CHECKPOINT_STEPS == 0:
            learner.save(checkpoint, identity, step + 1)
    return {name: tensor.numpy(force=True) for name, tensor in learner.weights.items()}


def schedule(step: int, steps: int) -> float:
    """The share of the learning rate. It warms up, holds, and falls to zero over the last 80%."""
    return min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / steps) / 0.8)


class Learner:
    """Weights with their optimisers: Muon for the matrices, and Adam for the rest."""

    def __init__(self, start: Mapping[str, np.ndarray], objective: Objective) -> None:
        self.objective = objective
        self.weights = {
            name: torch.tensor(array, requires_grad=True) for name, array in start.items()
        }
        matrix_parts = ("encoder", "dictionary", "pull", "step", "hints")
        matrices = [w for name, w in self.weights.items() if name.endswith(matrix_parts)]
        others = [w for name, w in self.weights.items() if not name.endswith(matrix_parts)]
        adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
        self.optimisers = [Muon(matrices), adam]

    def step(self, batch: Sequence[np.ndarray], rate: float) -> float:
        """Descend once, and return the loss from before."""
        value = self.objective(self.weights, *map(torch.from_numpy, batch))
        value.backward()
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 10.0, error_if_nonfinite=True)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            with self.objective.half_precision:
                optimiser.step()
            optimiser.zero_grad()
        return float(value.item())

    def save(self, path: Path, identity: str, done: int) -> None:
        """Write all that `restore` needs."""
        states = [optimiser.state_dict() for optimiser in self.optimisers]
        state = {"identity": identity, "done": done, "weights": self.weights, "states": states}
        with atomic_path(path) as temporary, temporary.open("wb") as file:
            torch.save(state, file)

    def restore(self, path: Path, identity: str) -> int:
        """Take up a saved run, and return the number of steps that it had done."""
        state = torch.load(path, weights_only=True)
        if state["identity"] != identity:
            raise ValueError(
                f"{path} is from a run with other recordings, steps, seed or start; "
                "delete it, or choose another output"
            )
        for name, tensor in self.weights.items():
            tensor.data.copy_(state["weights"][name].data)
        for optimiser, saved in zip(self.optimisers, state["states"], strict=True):
            optimiser.load_state_dict(saved)
        return int(state["done"])
