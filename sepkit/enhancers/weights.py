"""The learned constants of the unrolled model: their shapes and their file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from sepkit.enhancers.bands import N_BANDS, N_BINS, N_LOW_BANDS
from sepkit.solvers.unrolled import N_EVIDENCE_MAPS, N_HINTS, PATCH_BANDS, REACHES, count_layers
from sepkit.storage import PathLike, load_archive, save_archive

FORMAT_VERSION = 2
SHIPPED_PATH = Path(__file__).with_name("unrolled.npz")


def shapes(
    n_layers: int, n_atoms: int, n_patch_atoms: int, rank: int
) -> dict[str, tuple[int, ...]]:
    """The name and shape of every array in a model of this size. Only layer 5 reads the treble."""
    found: dict[str, tuple[int, ...]] = {
        "0.spectrum.hints": (N_HINTS * N_LOW_BANDS, n_atoms),
        "0.patch.hints": (N_HINTS * PATCH_BANDS, n_patch_atoms),
    }
    in_time = ["threshold", "tap_here", "tap_before", "tap_after"]
    for index, reaches in enumerate(REACHES[:n_layers]):
        n_bands = N_BANDS if index == len(REACHES) - 1 else N_LOW_BANDS
        layer = {"noise_start": (n_atoms, rank), "noise_bias": (rank,), "mask_bias": (n_bands,)}
        for kind, bands, atoms, per_code in (
            ("spectrum", n_bands, n_atoms, in_time),
            ("patch", PATCH_BANDS, n_patch_atoms, [*in_time, "tap_below", "tap_above"]),
        ):
            layer[f"{kind}.encoder"] = (N_EVIDENCE_MAPS * bands, atoms)
            layer[f"{kind}.dictionary"] = (atoms, bands)
            for step in range(len(reaches[kind])):
                layer[f"{kind}.{step}.pull"] = layer[f"{kind}.{step}.step"] = (atoms, atoms)
                layer |= {f"{kind}.{step}.{name}": (n_bands // bands, atoms) for name in per_code}
        found |= {f"{index}.{name}": shape for name, shape in layer.items()}
    return found


@dataclass(frozen=True, eq=False)
class Weights:
    """Float32 arrays named as in `shapes`, how they were trained, and on how many bins."""

    arrays: Mapping[str, np.ndarray]
    origin: Mapping[str, Any] = field(default_factory=dict)
    n_bins: int = N_BINS

    def save(self, path: PathLike) -> None:
        """Write a versioned `.npz` without pickle, in half precision."""
        halves = {name: array.astype(np.float16) for name, array in self.arrays.items()}
        header = {"origin": dict(self.origin), "n_bins": self.n_bins}
        save_archive(path, "weights", FORMAT_VERSION, header, halves)

    @classmethod
    def load(cls, path: PathLike) -> Weights:
        """Read what `save` wrote, in this version of the format or an earlier one."""
        header, arrays = load_archive(path, "weights", FORMAT_VERSION)
        expected = _expected_shapes(arrays)
        if header["version"] == 1:
            # The first four layers, trained on voices that faded out at 6.4 kHz, and on no hints.
            header["n_bins"] = 256
            arrays |= {name: np.zeros(s) for name, s in expected.items() if name.endswith("hints")}
        complete = expected and expected == {name: array.shape for name, array in arrays.items()}
        finite = complete and all(np.isfinite(array).all() for array in arrays.values())
        if not finite or header.get("n_bins") not in range(1, N_BINS + 1):
            raise ValueError(f"{path} holds damaged weights; train them again with `sepkit learn`")
        singles = {name: array.astype(np.float32) for name, array in arrays.items()}
        return cls(singles, header.get("origin", {}), header["n_bins"])


@cache
def shipped_weights() -> Weights:
    """The weights that come with sepkit (docs/unrolled.md)."""
    return Weights.load(SHIPPED_PATH)


def _expected_shapes(arrays: Mapping[str, np.ndarray]) -> dict[str, tuple[int, ...]]:
    try:
        n_atoms, rank = arrays["0.noise_start"].shape
        n_patch_atoms, _ = arrays["0.patch.dictionary"].shape
    except KeyError, ValueError:
        return {}
    return shapes(count_layers(arrays), n_atoms, n_patch_atoms, rank)
