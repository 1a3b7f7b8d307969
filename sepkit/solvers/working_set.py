"""The non-negative lasso, solved on a small working set of atoms per column (lesson 08).

    minimise  |x - W h|^2 / 2 + weight * sum(h)   over h >= 0,   for each column x of X

A column uses a handful of atoms, so we guess that set A, solve the small system
(W_A' W_A) h = W_A' x - weight on it, drop an atom whose code would turn negative, and add the atom
that correlates most with the residual, until none exceeds `weight` (after Lawson and Hanson, 1974).
"""

import numpy as np

from sepkit.solvers.compiled import compiled


class WorkingSetLasso:
    """The codes of `n_columns` columns. Each `solve` starts from the last one's answer.

    `W` is (rows, atoms), float32 or float64, and its atoms need not be distinct or of unit norm.
    `start` is an (atoms, n_columns) first guess; `gram` is W'W, if it is at hand.
    """

    def __init__(
        self,
        W: np.ndarray,
        n_columns: int,
        start: np.ndarray | None = None,
        gram: np.ndarray | None = None,
    ) -> None:
        self.atoms = np.ascontiguousarray(W.T)
        self.gram = np.ascontiguousarray(
            self.atoms @ self.atoms.T if gram is None else gram, W.dtype
        )
        # Independent atoms are at most as many as rows; one more is about to replace another.
        capacity = min(len(W) + 1, W.shape[1])
        self.support = np.zeros((n_columns, capacity), np.int32)
        self.values = np.zeros((n_columns, capacity))
        self.sizes = np.zeros(n_columns, np.int32)
        if start is not None:
            self.support[:] = np.argsort(-start.T, axis=1)[:, :capacity]
            self.sizes[:] = np.minimum((start > 0).sum(axis=0), min(W.shape))
            self.values[:] = np.take_along_axis(start.T, self.support, axis=1)

    def solve(self, X: np.ndarray, weight: float) -> np.ndarray:
        """Code the (rows, n_columns) matrix X, and return the fit W H."""
        correlations = X.T @ self.atoms.T
        fit = np.zeros((len(self.sizes), self.atoms.shape[1]), self.atoms.dtype)
        precision = float(np.finfo(fit.dtype).eps)
        state = self.support, self.values, self.sizes
        _solve_columns(self.atoms, self.gram, correlations, float(weight), precision, *state, fit)
        return fit.T

    def total(self) -> float:
        """The sum of all codes, which is their l1 norm."""
        return float(self.values[self._used()].sum())

    def codes(self) -> np.ndarray:
        """H, of shape (atoms, n_columns)."""
        H = np.zeros((len(self.atoms), len(self.sizes)), self.atoms.dtype)
        columns, slots = used = np.nonzero(self._used())
        H[self.support[columns, slots], columns] = self.values[used]
        return H

    def _used(self) -> np.ndarray:
        return np.arange(self.support.shape[1]) < self.sizes[:, None]


def nonnegative_lasso(
    X: np.ndarray,
    W: np.ndarray,
    weight: float,
    *,
    start: np.ndarray | None = None,
    gram: np.ndarray | None = None,
) -> np.ndarray:
    """The (atoms, columns) codes H >= 0 that minimise |X - W H|^2 / 2 + weight * sum(H)."""
    dtype = np.result_type(X, W, np.float32)
    lasso = WorkingSetLasso(W.astype(dtype, copy=False), X.shape[1], start, gram)
    lasso.solve(X.astype(dtype, copy=False), weight)
    return lasso.codes()


@compiled
def _solve_columns(
    atoms: np.ndarray,
    gram: np.ndarray,
    correlations: np.ndarray,
    weight: float,
    precision: float,
    support: np.ndarray,
    values: np.ndarray,
    sizes: np.ndarray,
    fit: np.ndarray,
) -> None:
    capacity = support.shape[1]
    factor, target = np.empty((capacity, capacity)), np.empty(capacity)
    left = np.empty(len(gram), gram.dtype)  # W' (x - W h)
    for column in range(len(sizes)):
        c, A, h, size = correlations[column], support[column], values[column], sizes[column]
        factored = 0
        for _ in range(10 * capacity):  # the bound only guards against cycling on rounding errors
            while size:
                _factorise(gram, A, factored, size, precision, factor)
                _substitute(factor, c, A, size, weight, target)
                factored = _advance(A, h, target, size)
                if factored == size:
                    break
                size -= 1

            rounding = 0.0
            for k in range(len(left)):
                left[k] = c[k]
            for slot in range(size):
                _add_multiple(left, gram[A[slot]], -h[slot])
                rounding += 8 * precision * h[slot] * gram[A[slot], A[slot]]
            for slot in range(size):
                left[A[slot]] = 0
            best = _largest_above(left, weight + rounding)
            if best < 0 or size == capacity:
                break
            A[size], h[size] = best, 0.0
            size += 1
        sizes[column] = size
        for slot in range(size):
            _add_multiple(fit[column], atoms[A[slot]], h[slot])


@compiled
def _factorise(
    gram: np.ndarray, A: np.ndarray, first: int, size: int, precision: float, factor: np.ndarray
) -> None:
    """Rows `first` to `size` of the Cholesky factor of W_A' W_A, with its diagonal inverted."""
    for i in range(first, size):
        for j in range(i + 1):
            rest = np.float64(gram[A[i], A[j]])
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if j < i:
                factor[i, j] = rest * factor[j, j]
            else:
                # A dependent atom gets a tiny pivot, and so a long step that ejects another.
                factor[i, i] = 1 / np.sqrt(max(rest, precision * gram[A[i], A[i]], 1e-200))


@compiled
def _substitute(
    factor: np.ndarray, c: np.ndarray, A: np.ndarray, size: int, weight: float, target: np.ndarray
) -> None:
    """Solve (W_A' W_A) target = c_A - weight."""
    for i in range(size):
        rest = c[A[i]] - weight
        for k in range(i):
            rest -= factor[i, k] * target[k]
        target[i] = rest * factor[i, i]
    for i in range(size - 1, -1, -1):
        solved = target[i] = target[i] * factor[i, i]
        for k in range(i):
            target[k] -= factor[i, k] * solved


@compiled
def _advance(A: np.ndarray, h: np.ndarray, target: np.ndarray, size: int) -> int:
    """Move h towards `target`, stopping to drop a code that hits zero. Returns its slot or size."""
    step, dropped = 1.0, size
    for i in range(size):
        if target[i] < 0 and h[i] <= step * (h[i] - target[i]):
            step, dropped = h[i] / (h[i] - target[i]), i
    for i in range(size):
        h[i] = max(h[i] + step * (target[i] - h[i]), 0.0)
    for i in range(dropped, size - 1):
        A[i], h[i] = A[i + 1], h[i + 1]
    return dropped


@compiled
def _add_multiple(total: np.ndarray, row: np.ndarray, multiple: float) -> None:
    narrow = total.dtype.type(multiple)
    for k in range(len(total)):
        total[k] += narrow * row[k]


@compiled
def _largest_above(scores: np.ndarray, bound: float) -> int:
    """The index of the largest score above `bound`, or -1."""
    best, highest, above = -1, scores.dtype.type(bound), False
    for k in range(len(scores)):  # usually there is none, and this test runs on whole vectors
        above |= scores[k] > highest
    if above:
        for k in range(len(scores)):
            if scores[k] > highest:
                best, highest = k, scores[k]
    return best
