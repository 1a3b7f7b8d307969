"""The default method: a trained mask network with a low-rank noise tracker (lesson 12)."""

from collections.abc import Callable
from itertools import islice
from typing import Annotated

import numpy as np

from sepkit.enhancers import bands
from sepkit.enhancers.model import Estimate, MagnitudeModel, Setting
from sepkit.enhancers.pipeline import model_input
from sepkit.enhancers.weights import Weights, shipped_weights
from sepkit.options import Option
from sepkit.solvers.unrolled import count_layers
from sepkit.solvers.unrolled import unrolled as run_layers

_SAMPLE_FRAMES = 1500  # every frame of a block is compared with every frame of the noise sample


def unrolled(
    setting: Setting,
    *,
    weights: Annotated[Weights | None, Option("a file from `sepkit learn`")] = None,
    layers: Annotated[int | None, Option("stop after this many layers", minimum=1)] = None,
    mask_power: Annotated[float, Option("exponent on the mask; more removes more", 0.1, 4)] = 1.2,
    keep_tones: Annotated[bool, Option("do not subtract hum and whine first")] = False,
) -> MagnitudeModel:
    """The gain is the last layer's mask, to the power `mask_power`.

    The parts are the compressed magnitudes, as "bands" up to 8 kHz and "treble" above, and for each
    layer k from 1: "codes_k" and "patch_codes_k" (sparse, non-negative), "noise_k" (low-rank, on
    the scale of "bands") and "mask_k". The history has the same, as one `Layer` after another.
    """
    weights = weights or shipped_weights()
    arrays = weights.arrays
    if layers is not None and layers > count_layers(arrays):
        raise ValueError(f"layers must be from 1 to {count_layers(arrays)}, not {layers}")

    matched = None
    if setting.noise is not None:
        noise = model_input(setting.noise, setting.sample_rate, bands.ANALYSIS, weights.n_bins)
        matched = _level_matcher(noise[:, :: 1 + noise.shape[1] // _SAMPLE_FRAMES])

    def compressed(magnitudes: np.ndarray) -> np.ndarray:
        return bands.compress(bands.sum_in_bands(magnitudes.T**2)).astype(np.float32, copy=False)

    def estimate(magnitudes: np.ndarray) -> Estimate:
        Y = compressed(magnitudes)
        hints = bands.hints(Y, compressed(matched(magnitudes))) if matched else []
        history = list(islice(run_layers(np, Y, arrays, hints), layers))
        parts = {"bands": Y.T[: bands.N_LOW_BANDS], "treble": Y.T[bands.N_LOW_BANDS :]}
        for number, layer in enumerate(history, 1):
            named = {"codes": layer.H, "patch_codes": layer.P, "noise": layer.L, "mask": layer.M}
            parts |= {f"{name}_{number}": part.T for name, part in named.items()}
        gain = bands.spread_over_bins(history[-1].M ** mask_power).T[: len(magnitudes)]
        return Estimate(gain, parts, history)

    return MagnitudeModel(
        bands.ANALYSIS,
        estimate,
        weights.n_bins,
        subtract_tones=not keep_tones,
        block_seconds=6.0,
        overlap_seconds=0.6,
        max_attenuation_db=45.0,
        in_order=False,
    )


def _level_matcher(noise: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Bring a sample, which may have been recorded with another gain, to the level of the noise.

    That is as loud as it can be without passing the mixture, in quiet moments or in loud ones. It
    is judged in the bins where the voice adds least.
    """
    sampled = _quiet_and_loud(noise)

    def matched(mixture: np.ndarray) -> np.ndarray:
        return noise * np.percentile(_quiet_and_loud(mixture) / sampled, 25, axis=1).min()

    return matched


def _quiet_and_loud(magnitudes: np.ndarray) -> np.ndarray:
    low = slice(4, 140)  # 100 to 3,500 Hz, which any channel passes
    return np.percentile(magnitudes[low], [10, 98], axis=1) + 1e-9
