"""The learned constants of the unrolled model: their shapes and their file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from sepkit.enhancers.bands import N_BANDS
from sepkit.solvers.unrolled import N_EVIDENCE_MAPS, PATCH_BANDS, REACHES, count_layers
from sepkit.storage import PathLike, load_archive, save_archive

FORMAT_VERSION = 1
SHIPPED_PATH = Path(__file__).with_name("unrolled.npz")


def shapes(
    n_layers: int, n_atoms: int, n_patch_atoms: int, rank: int
) -> dict[str, tuple[int, ...]]:
    """The name and shape of every array in a model of this size."""
    layer: dict[str, tuple[int, ...]] = {
        "noise_start": (n_atoms, rank),
        "noise_bias": (rank,),
        "mask_bias": (N_BANDS,),
    }
    in_time = ["threshold", "tap_here", "tap_before", "tap_after"]
    for kind, bands, atoms, per_code in (
        ("spectrum", N_BANDS, n_atoms, in_time),
        ("patch", PATCH_BANDS, n_patch_atoms, [*in_time, "tap_below", "tap_above"]),
    ):
        layer[f"{kind}.encoder"] = (N_EVIDENCE_MAPS * bands, atoms)
        layer[f"{kind}.dictionary"] = (atoms, bands)
        for step in range(len(REACHES[kind])):
            layer[f"{kind}.{step}.pull"] = layer[f"{kind}.{step}.step"] = (atoms, atoms)
            layer |= {f"{kind}.{step}.{name}": (N_BANDS // bands, atoms) for name in per_code}
    return {f"{index}.{name}": shape for index in range(n_layers) for name, shape in layer.items()}


@dataclass(frozen=True, eq=False)
class Weights:
    """Float32 arrays named as in `shapes`, and how they were trained."""

    arrays: Mapping[str, np.ndarray]
    origin: Mapping[str, Any] = field(default_factory=dict)

    def save(self, path: PathLike) -> None:
        """Write a versioned `.npz` without pickle, in half precision."""
        halves = {name: array.astype(np.float16) for name, array in self.arrays.items()}
        save_archive(path, "weights", FORMAT_VERSION, {"origin": dict(self.origin)}, halves)

    @classmethod
    def load(cls, path: PathLike) -> "Weights":
        """Read what `save` wrote."""
        header, arrays = load_archive(path, "weights", FORMAT_VERSION)
        if not _is_complete(arrays):
            raise ValueError(f"{path} holds damaged weights; train them again with `sepkit learn`")
        singles = {name: array.astype(np.float32) for name, array in arrays.items()}
        return cls(singles, header.get("origin", {}))


@cache
def shipped_weights() -> Weights:
    """The weights that come with sepkit (docs/unrolled.md)."""
    return Weights.load(SHIPPED_PATH)


def _is_complete(arrays: Mapping[str, np.ndarray]) -> bool:
    try:
        n_atoms, rank = arrays["0.noise_start"].shape
        n_patch_atoms, _ = arrays["0.patch.dictionary"].shape
    except (KeyError, ValueError):
        return False
    expected = shapes(count_layers(arrays), n_atoms, n_patch_atoms, rank)
    found = {name: array.shape for name, array in arrays.items()}
    return found == expected and all(np.isfinite(array).all() for array in arrays.values())
