"""A mask network whose layers are shaped like rounds of WHLE, with a noise tracker (lesson 12).

WHLE alternates a low-rank fit of the noise with a thresholded gradient step on the speech codes,

    L <- low_rank(Y - W H),    H <- max(0, H + step W'(Y - L - W H) - threshold).

Each layer here borrows that shape, with learned constants:

    1. fit L = V U, of low rank, to the entries of Y that the current mask rejects;
    2. add to the codes what stands out of that noise, seen through a learned encoder;
    3. take thresholding steps in which atoms support or inhibit their neighbours;
    4. decode the codes into the next mask M, so that the speech is M * Y.

It is not a solver: no layer forms Y - W H - L, no objective falls from one layer to the next, and
the "dictionaries" are signed and decode to the logit of a mask. Only L models the recording itself.

There are two sets of non-negative codes: H for atoms that span the whole spectrum, and P for small
atoms that every patch of neighbouring bands shares.

The code uses only the array API, through `xp`, so it serves NumPy for inference and PyTorch for
training. Unlike the solvers it holds frames in rows, (..., frames, bands), so that a batch is still
one matrix product.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Array = Any
Weights = Mapping[str, Array]

PATCH_BANDS = 8
N_EVIDENCE_MAPS, N_HINTS = 4, 2
# For each layer, how many frames to each side its thresholding steps look. Four layers find the
# voice from whole spectra, and the last works on the detail.
REACHES: tuple[dict[str, tuple[int, ...]], ...] = (
    *[{"spectrum": (1, 3, 9), "patch": (1,)}] * 4,
    {"spectrum": (2,), "patch": (2, 5, 1)},
)
_TINY = 1e-4


@dataclass(frozen=True)
class Layer:
    """The state after one layer. The noise estimate L has the rank of its factors."""

    H: Array  # (..., frames, atoms)
    P: Array  # (..., frames, patches * patch atoms)
    L: Array  # (..., frames, bands)
    M: Array  # (..., frames, bands), between 0 and 1


def unrolled(
    xp: Any, all_bands: Array, weights: Weights, hints: Sequence[Array] = ()
) -> Iterator[Layer]:
    """Yield each layer's result for compressed magnitudes, (..., frames, bands).

    A layer reads as many of the lowest bands as it has weights for. `hints` are maps that compare
    the first layer's bands with a noise sample. The codes start from them, or else from zero.
    """
    frames, dtype = all_bands.shape[:-1], all_bands.dtype
    first_mask = sigmoid(xp, 2 * contrast(all_bands, xp.mean(all_bands, axis=-2, keepdims=True)))
    M = first_mask[..., :0]
    H = xp.zeros((*frames, 1, weights["0.spectrum.encoder"].shape[1]), dtype=dtype)
    P = xp.zeros((*frames, 0, weights["0.patch.encoder"].shape[1]), dtype=dtype)
    if hints:
        H, P = encode(xp, hints, weights["0.spectrum.hints"], weights["0.patch.hints"])

    for index, reaches in enumerate(REACHES[: count_layers(weights)]):
        w = select(weights, f"{index}.")
        n_bands = w["mask_bias"].shape[0]
        Y = all_bands[..., :n_bands]
        if n_bands > M.shape[-1]:  # bands that no layer has read yet
            M = xp.concat([M, first_mask[..., M.shape[-1] : n_bands]], axis=-1)
            missing = (*frames, n_bands // PATCH_BANDS - P.shape[-2], P.shape[-1])
            P = xp.concat([P, xp.zeros(missing, dtype=dtype)], axis=-2)

        activations = sigmoid(xp, H[..., 0, :] @ w["noise_start"] + w["noise_bias"])
        floor, L = fit_noise(xp, Y, M, activations)

        # The constants only bring each map to about unit size.
        maps = [4 * Y - 1, contrast(Y, floor), contrast(Y, L), 2 * M - 1]
        to_H, to_P = encode(xp, maps, w["spectrum.encoder"], w["patch.encoder"])
        H, P = H + to_H, P + to_P

        for step, reach in enumerate(reaches["spectrum"]):
            H = threshold_step(xp, H, select(w, f"spectrum.{step}."), reach)
        for step, reach in enumerate(reaches["patch"]):
            P = threshold_step(xp, P, select(w, f"patch.{step}."), reach)

        spectra = xp.reshape(product(xp, H, w["spectrum.dictionary"]), Y.shape)
        patches = xp.reshape(product(xp, P, w["patch.dictionary"]), Y.shape)
        M = sigmoid(xp, spectra + patches + w["mask_bias"])
        yield Layer(H[..., 0, :], xp.reshape(P, (*frames, -1)), L, M)


def encode(xp: Any, maps: Sequence[Array], whole: Array, by_patch: Array) -> tuple[Array, Array]:
    """What maps of shape (..., frames, bands) add to H and to P, through their two encoders."""
    frames = maps[0].shape[:-1]
    evidence = xp.concat([xp.reshape(m, (*frames, -1, PATCH_BANDS)) for m in maps], axis=-1)
    spectra = xp.reshape(evidence, (*frames, 1, -1))
    return product(xp, spectra, whole), product(xp, evidence, by_patch)


def fit_noise(xp: Any, Y: Array, M: Array, V: Array) -> tuple[Array, Array]:
    """One round of weighted NMF, min sum(trust * (Y - V U)^2), from activations V (frames, rank).

    Entries are trusted as noise as far as the mask M rejects them. Each spectrum in U is the mean
    of the trusted entries where it is active; V then takes one multiplicative update. Returns the
    steady floor (the mean over all frames) and the low-rank V U.
    """
    trust = (1 - M) * (1 - M) + _TINY
    trusted = trust * Y
    floor = xp.sum(trusted, axis=-2, keepdims=True) / xp.sum(trust, axis=-2, keepdims=True)
    V = V + _TINY
    U = (V.mT @ trusted) / (V.mT @ trust) + _TINY
    V = V * (trusted @ U.mT) / ((trust * (V @ U)) @ U.mT)
    return floor, V @ U


def threshold_step(xp: Any, codes: Array, w: Weights, reach: int) -> Array:
    """codes <- max(0, codes + step * pull - threshold), on (..., frames, patches, atoms).

    `pull` is the learned stand-in for -W'W H, and looks at the frames `reach` before and after
    (and, for patches, at the patches below and above). It is damped where the codes are large, as a
    learned recursion could otherwise blow up. Each code has its own step, from 0 to 2.
    """
    context = w["tap_here"] * codes
    before, after = neighbours(xp, codes, reach, axis=-3)
    context += w["tap_before"] * before
    context += w["tap_after"] * after
    if "tap_below" in w:
        below, above = neighbours(xp, codes, 1, axis=-2)
        context += w["tap_below"] * below
        context += w["tap_above"] * above
    context *= 1 / xp.sqrt(1 + xp.mean(codes * codes, axis=(-2, -1), keepdims=True))

    moved = product(xp, context, w["pull"])
    moved *= 1 + xp.clip(product(xp, context, w["step"]), min=-1.0, max=1.0)
    moved += codes
    moved -= w["threshold"]
    return xp.clip(moved, min=0.0, max=xp.inf)  # NumPy is faster with both limits


def neighbours(xp: Any, X: Array, distance: int, axis: int) -> tuple[Array, Array]:
    """X moved forwards and backwards along a (negative) axis, with zeros coming in."""
    length, rest = X.shape[axis], (slice(None),) * (-1 - axis)
    distance = min(distance, length)
    edge = xp.zeros_like(X[(..., slice(distance), *rest)])
    padded = xp.concat([edge, X, edge], axis=axis)
    return padded[(..., slice(length), *rest)], padded[(..., slice(2 * distance, None), *rest)]


def product(xp: Any, X: Array, A: Array) -> Array:
    """X @ A as one large matrix product, where NumPy would do a small one for each frame."""
    return xp.reshape(xp.reshape(X, (-1, A.shape[0])) @ A, (*X.shape[:-1], A.shape[1]))


def contrast(Y: Array, L: Array) -> Array:
    """The residual Y - L relative to the level, so that a filter on the recording cancels out."""
    return 5 * (Y - L) / (Y + L + _TINY)


def sigmoid(xp: Any, x: Array) -> Array:
    """1 / (1 + exp(-2x)), in a form that cannot overflow."""
    return 0.5 + 0.5 * xp.tanh(x)


def count_layers(weights: Weights) -> int:
    """Weights are named "<layer>.<part>"."""
    return len({name.split(".")[0] for name in weights})


def select(weights: Weights, prefix: str) -> Weights:
    """The weights whose names start with `prefix`, without it."""
    return {name[len(prefix) :]: w for name, w in weights.items() if name.startswith(prefix)}
