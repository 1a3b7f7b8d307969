"""What `rpca`, `whle` and `whls` share: from a solver's parts to a mask (lesson 08)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sepkit.dictionaries import Dictionary
from sepkit.dictionaries.shipped import load_shipped
from sepkit.enhancers.methods.shared.colour import colour_atoms
from sepkit.enhancers.methods.shared.weighting import Weighted, weigh
from sepkit.enhancers.model import Estimate, MagnitudeModel, Setting, ratio_mask
from sepkit.options import defaults_when
from sepkit.solvers.iterations import Decomposition

Mask = Callable[[Weighted, np.ndarray, np.ndarray], np.ndarray]
MAX_ATTENUATION_DB = {"default": 26.0, "paper": 20.0}
# The paper gives no weights: those of both presets were chosen on the development split.
_PLAIN_MASK = {"weighting": False, "noise_scale": 1.0, "mask_power": 1.0}
as_published = partial(defaults_when, "preset", "paper", **_PLAIN_MASK)


def dictionary_model(
    setting: Setting,
    preset: str,
    dictionary: Dictionary | None,
    solve: Callable[[Weighted, np.ndarray, float], Decomposition],
    mask: Mask,
    weighting: bool,
    channel: bool,
    stacked: bool = True,
) -> MagnitudeModel:
    """The model for `solve(weighted, W, factor on lambda_l)`. Y is `stacked` as the atoms are."""
    dictionary = dictionary or load_shipped("paper" if preset == "paper" else "speech-shapes")
    atoms = np.asfortranarray(dictionary.atoms_at(setting.sample_rate))
    analysis, span = dictionary.analysis, dictionary.n_frames if stacked else 1

    def estimate(magnitudes: np.ndarray) -> Estimate:
        weighted = weigh(magnitudes, analysis.bin_hz, span, flat=not weighting)
        voice, caution = colour_atoms(atoms, magnitudes, analysis) if channel else (atoms, 0.0)
        W = weighted.atoms(voice)
        # Singular values grow with the root of the number of frames.
        result = solve(weighted, W, (1 + 0.4 * caution) * magnitudes.shape[1] ** 0.5)
        speech, low_rank = weighted.restore(result.fit), weighted.restore(result.L)
        parts = {"speech": speech, "low_rank": low_rank, "codes": result.H}
        parts["sparse" if result.S.size else "residual"] = magnitudes - speech - low_rank
        return Estimate(mask(weighted, speech, low_rank), parts, result.history)

    limit = MAX_ATTENUATION_DB[preset]
    return MagnitudeModel(
        analysis, estimate, dictionary.n_bins, max_attenuation_db=limit, in_order=False
    )


def masking(preset: str, noise_scale: float, power: float, floor_share: float) -> Mask:
    """The ratio mask of the speech against L and, beyond the paper, a share of the steady floor.

    The nuclear norm shrinks L most where it is weak, and the floor makes up for that.
    """

    def gain(weighted: Weighted, speech: np.ndarray, low_rank: np.ndarray) -> np.ndarray:
        noise = np.maximum(low_rank, 0)
        if preset != "paper":
            noise *= 1 - 0.9 * leakage(speech, noise, weighted.floor_db)
            noise += floor_share * weighted.floor
        return ratio_mask(speech, noise_scale * noise, power)

    return gain


def leakage(speech: np.ndarray, low_rank: np.ndarray, floor_db: float) -> float:
    """From 0 to 1, how surely L holds speech and not noise.

    A voice of steady pitch is itself of low rank, so L takes some of it when there is little else
    to take. The signs are a quiet floor, and an L that rises and falls with the speech.
    """
    envelopes = np.linalg.norm([speech, low_rank], axis=1)
    envelopes -= envelopes.mean(axis=1, keepdims=True)
    correlation = envelopes[0] @ envelopes[1] / (np.linalg.norm(envelopes, axis=1).prod() or 1)
    return float(
        np.interp(floor_db, [-25, -15], [1, 0]) * np.interp(correlation, [0.4, 0.75], [0, 1])
    )
