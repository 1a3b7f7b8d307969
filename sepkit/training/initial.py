"""The weights that training starts from."""

from collections.abc import Mapping

import numpy as np

from sepkit.enhancers.weights import shapes
from sepkit.solvers.unrolled import REACHES

_INITIAL_SCALES = {"encoder": 0.5, "dictionary": 0.1, "pull": 0.3, "step": 0.5, "noise_start": 1.0}


def initial_weights(
    seed: int, n_layers: int = 5, n_atoms: int = 192, n_patch_atoms: int = 32, rank: int = 8
) -> dict[str, np.ndarray]:
    """Small random matrices, so that each layer starts by changing little."""
    rng = np.random.default_rng(seed)
    arrays = {}
    for name, shape in shapes(n_layers, n_atoms, n_patch_atoms, rank).items():
        part = name.rsplit(".", 1)[1]
        if part.startswith("tap"):  # alike in every patch, to begin with
            values = np.tile(rng.normal(0, 0.5, shape[1]), (shape[0], 1))
        else:
            values = rng.normal(0, _INITIAL_SCALES.get(part, 0) / np.sqrt(shape[0]), shape)
        arrays[name] = values.astype(np.float32)
    return arrays


def with_all_layers(trained: Mapping[str, np.ndarray], seed: int) -> dict[str, np.ndarray]:
    """Add any layers that trained weights lack, each decoding as the one before it does."""
    n_atoms, rank = trained["0.noise_start"].shape
    sizes = len(REACHES), n_atoms, len(trained["0.patch.dictionary"]), rank
    arrays = initial_weights(seed, *sizes)
    for name, array in arrays.items():
        index, part = name.split(".", 1)
        if name in trained:
            arrays[name] = trained[name]
        elif part.endswith(("dictionary", "_bias", "noise_start")):
            before = arrays[f"{int(index) - 1}.{part}"]
            array[..., : before.shape[-1]] = before
        elif part.endswith(("encoder", "pull")):
            array *= 0.1
    return arrays
