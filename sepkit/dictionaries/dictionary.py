"""A dictionary of spectra, with the analysis that gives its rows their meaning (lesson 05)."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from sepkit.samples import check_sample_rate
from sepkit.stft import Analysis
from sepkit.storage import PathLike, load_archive, save_archive

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Atoms in columns, scaled to unit norm: shape (n_frames * bins, n_atoms).

    An atom is `n_frames` consecutive magnitude spectra, earliest first, each with the bins that
    `analysis` gives at `sample_rate`. `origin` says how it was made, in values that JSON can hold.
    """

    atoms: np.ndarray
    sample_rate: int
    analysis: Analysis = field(default_factory=Analysis)
    n_frames: int = 1
    origin: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "sample_rate", check_sample_rate(self.sample_rate))
        if not isinstance(self.n_frames, Integral):
            raise ValueError(f"n_frames must be a whole number, not {self.n_frames!r}")
        if np.iscomplexobj(self.atoms):
            raise ValueError("atoms must be real; take the magnitudes of the spectra first")
        atoms = np.asarray(self.atoms, dtype=np.float32)
        if atoms.ndim != 2 or len(atoms) != self.n_frames * self.n_bins or not atoms.size:
            raise ValueError(
                f"atoms must have shape ({self.n_frames * self.n_bins}, n_atoms) for "
                f"{self.n_frames} frame(s) of {self.n_bins} bins, not {atoms.shape}; "
                "give the `analysis` and `n_frames` that made them"
            )
        norms = np.linalg.norm(atoms, axis=0)
        if not (np.isfinite(norms) & (norms > 0)).all():
            raise ValueError("every atom must be finite and not all zero")
        object.__setattr__(self, "atoms", atoms / norms)

    @property
    def n_bins(self) -> int:
        """The bins in one frame of an atom."""
        return self.analysis.n_bins(self.sample_rate)

    @property
    def n_atoms(self) -> int:
        """The number of columns."""
        return self.atoms.shape[1]

    def atoms_at(self, sample_rate: int, n_frames: int | None = None) -> np.ndarray:
        """The atoms cut to the bins that a recording at this rate has, at unit norm again.

        `n_frames` keeps only their middle frames. Atoms with next to no energy left are left out.
        """
        first = (self.n_frames // 2 - n_frames // 2) if n_frames else 0
        patches = self.atoms.reshape(self.n_frames, self.n_bins, -1)[first:][:n_frames]
        atoms = patches[:, : self.analysis.n_bins(sample_rate)].reshape(-1, self.n_atoms)
        norms = np.sqrt(np.einsum("fk,fk->k", atoms, atoms))
        kept = norms >= 0.1 * norms.max()
        return atoms.compress(kept, axis=1) / norms[kept]

    def save(self, path: PathLike, *, half_precision: bool = False) -> None:
        """Write a versioned `.npz` without pickle; `half_precision` keeps three digits."""
        header = {
            "sample_rate": self.sample_rate,
            "analysis": asdict(self.analysis),
            "n_frames": self.n_frames,
            "origin": dict(self.origin),
        }
        atoms = self.atoms.astype(np.float16) if half_precision else self.atoms
        save_archive(path, "dictionary", FORMAT_VERSION, header, {"atoms": atoms})

    @classmethod
    def load(cls, path: PathLike) -> Dictionary:
        """Read what `save` wrote."""
        header, arrays = load_archive(path, "dictionary", FORMAT_VERSION)
        try:
            analysis = Analysis(**header["analysis"])
            rate, n_frames, origin = header["sample_rate"], header["n_frames"], header["origin"]
            return cls(arrays["atoms"], rate, analysis, n_frames, origin)
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is a damaged dictionary ({error}); learn it again") from error
