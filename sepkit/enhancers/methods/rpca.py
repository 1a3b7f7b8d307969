"""Speech as the sparse part of a spectrogram, noise as the low-rank part (lesson 07)."""

from typing import Annotated

import numpy as np

from sepkit import solvers
from sepkit.dictionaries.shipped import RECIPES
from sepkit.enhancers.methods.shared import decomposition, options
from sepkit.enhancers.methods.shared.weighting import weigh
from sepkit.enhancers.model import Estimate, MagnitudeModel, Setting
from sepkit.options import Option
from sepkit.stft import Analysis

ANALYSES = {"default": Analysis(64, 32), "paper": RECIPES["paper"].options["analysis"]}
TOLERANCE = 0.3  # the mask hardly changes after this
_TOP_HZ = 8000  # above this, mostly empty bins would only change the balance of the two norms


@decomposition.as_published(lambda_l=0.6)
def rpca(
    setting: Setting,
    *,
    preset: options.Preset = "default",
    lambda_l: Annotated[float, Option("the cost of noise; more removes less", 0.01, 100)] = 0.52,
    weighting: options.Weighting = True,
    noise_scale: options.NoiseScale = 1.0,
    mask_power: options.MaskPower = 1.5,
) -> MagnitudeModel:
    """Solve Y = S + L and mask with S against L. The parts are "sparse" and "low_rank"."""
    mask = decomposition.masking(preset, noise_scale, mask_power, floor_share=1.3)
    analysis = ANALYSES[preset]

    def estimate(magnitudes: np.ndarray) -> Estimate:
        weighted = weigh(magnitudes, analysis.bin_hz, flat=not weighting)
        # The largest singular value of a matrix of random signs, such as the gradient of |S|_1.
        weight = lambda_l * sum(side**0.5 for side in magnitudes.shape)
        result = solvers.rpca(weighted.Y, lambda_l=weight, tolerance=TOLERANCE)
        sparse, low_rank = weighted.restore(result.S), weighted.restore(result.L)
        gain = mask(weighted, sparse, low_rank)
        return Estimate(gain, {"sparse": sparse, "low_rank": low_rank}, result.history)

    limit = decomposition.MAX_ATTENUATION_DB[preset]
    return MagnitudeModel(
        analysis, estimate, analysis.n_bins(2 * _TOP_HZ), max_attenuation_db=limit, in_order=False
    )
