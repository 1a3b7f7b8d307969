"""What OMP and LARS share: the Gram form of a problem, and its active atoms (lesson 04).

Neither coder needs the residual r = x - Dc itself, only its correlations D'r = D'x - Gc. So one
product D'X and one Gram matrix G = D'D serve all observations, and the loop for one observation
works with the few rows of G that belong to its active atoms (Rubinstein et al. 2008).
"""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from sepkit.solvers.compiled import compiled


@dataclass(frozen=True)
class GramForm:
    """X and D as the coders see them, with atoms scaled from their `norms` to 1.

    `rows` has a row for each observation: its correlations D'x, which a coder overwrites with its
    code. `energy` is each |x|^2, and `shape` that of X.
    """

    gram: np.ndarray
    rows: np.ndarray
    energy: np.ndarray
    norms: np.ndarray
    shape: tuple[int, ...]

    @property
    def tolerance(self) -> float:
        """The relative size below which a number is rounding error."""
        return 30 * float(np.finfo(self.gram.dtype).eps)

    def scratch(self) -> tuple[np.ndarray, np.ndarray]:
        """A score for each atom, and the same memory read as integers, for `largest`."""
        scores = np.empty(len(self.gram), self.gram.dtype)
        return scores, scores.view(f"i{scores.itemsize}")

    def most_active(self, n_nonzero: int | None) -> int:
        """Check `n_nonzero`, and cap it at the number of atoms that can be independent."""
        n_atoms = len(self.gram)
        if n_nonzero is None:
            n_nonzero = n_atoms
        if not (isinstance(n_nonzero, Integral) and 1 <= n_nonzero <= n_atoms):
            raise ValueError(
                f"n_nonzero must be a whole number from 1 to the {n_atoms} atoms, not {n_nonzero!r}"
            )
        return int(min(n_nonzero, self.shape[0]))

    def weighted(self, weights: ArrayLike | None) -> "GramForm":
        """The same problem with atom k shortened by weights[k], so that it costs that much more."""
        if weights is None:
            return self
        by = np.asarray(weights, self.gram.dtype)
        if by.shape != self.norms.shape or not 0 < by.min() <= by.max() < np.inf:
            raise ValueError(f"weights must be {len(self.norms)} positive numbers, one per atom")
        gram = self.gram / np.outer(by, by)
        return GramForm(gram, self.rows / by, self.energy, self.norms * by, self.shape)

    def codes(self) -> np.ndarray:
        """`rows`, once coded, as (atoms, observations) for the atoms as they were given."""
        rows = self.rows if (self.norms == 1).all() else self.rows / self.norms
        return rows.T.reshape(len(self.gram), *self.shape[1:])


def gram_form(X: ArrayLike, D: ArrayLike, gram: np.ndarray | None = None) -> GramForm:
    """Check X (features, observations) or (features,), and D (features, atoms).

    The work is in float32 if both are, and otherwise in float64. `gram` is D'D, if already known.
    """
    X, D = np.asarray(X), np.asarray(D)
    if X.ndim not in (1, 2) or D.ndim != 2 or len(X) != len(D) or not D.size:
        raise ValueError(
            f"X must be (features, observations) and D (features, atoms), not {X.shape}, {D.shape}"
        )
    if np.iscomplexobj(X) or np.iscomplexobj(D):
        raise ValueError("X and D must be real; take the magnitudes of a spectrum first")
    dtype: type = np.float32 if X.dtype == D.dtype == np.float32 else np.float64
    columns: np.ndarray = X.astype(dtype, copy=False).reshape(len(X), -1)
    D = D.astype(dtype, copy=False)
    energy = np.einsum("fn,fn->n", columns, columns)
    norms = np.sqrt(np.einsum("fk,fk->k", D, D))
    if not (np.isfinite(energy).all() and np.isfinite(norms).all() and norms.all()):
        raise ValueError("X and D must be finite, and no atom may be all zero")
    if gram is not None and gram.shape != (len(norms), len(norms)):
        raise ValueError(f"gram must be D'D, of shape {(len(norms),) * 2}, not {gram.shape}")
    if np.abs(norms - 1).max() < 100 * np.finfo(dtype).eps:
        norms[:] = 1
    else:
        D, gram = D / norms, None
    gram = D.T @ D if gram is None else np.ascontiguousarray(gram, dtype)
    return GramForm(gram, columns.T @ D, energy, norms, X.shape)


@compiled
def largest(bits: np.ndarray) -> int:
    """The argmax of floats, given as integers: positive ones sort alike, and these vectorise."""
    top = bits[0]
    for j in range(len(bits)):
        top = max(top, bits[j])
    first = np.int32(len(bits))
    for j in range(len(bits)):
        first = min(first, np.int32(j) if bits[j] == top else np.int32(len(bits)))
    return int(first)


@compiled
def substitute_backwards(L: np.ndarray, k: int, b: np.ndarray) -> None:
    """Overwrite b[:k] with the solution y of L'y = b, for a lower-triangular L."""
    for i in range(k - 1, -1, -1):
        b[i] = value = b[i] / L[i, i]
        for j in range(i):
            b[j] -= L[i, j] * value


@compiled
def combine_rows(
    G: np.ndarray, active: np.ndarray, weights: np.ndarray, k: int, out: np.ndarray
) -> None:
    """out = sum of weights[i] G[active[i]] over i < k, reading four rows at a time."""
    real = out.dtype.type
    for j in range(len(out)):
        out[j] = 0
    for i in range(0, k - 3, 4):
        a, b, c, d = active[i], active[i + 1], active[i + 2], active[i + 3]
        wa, wb = real(weights[i]), real(weights[i + 1])
        wc, wd = real(weights[i + 2]), real(weights[i + 3])
        for j in range(len(out)):
            out[j] += wa * G[a, j] + wb * G[b, j] + wc * G[c, j] + wd * G[d, j]
    for i in range(k - k % 4, k):
        a, wa = active[i], real(weights[i])
        for j in range(len(out)):
            out[j] += wa * G[a, j]
