"""Speech as a few dictionary atoms, noise as a low-rank matrix (Chen and Ellis 2013; lesson 08)."""

from typing import Annotated

import numpy as np

from sepkit import solvers
from sepkit.dictionaries import Dictionary
from sepkit.dictionaries.shipped import load_shipped
from sepkit.enhancers.decomposition import (
    SHIPPED,
    Constants,
    LambdaH,
    LambdaL,
    MaskPower,
    NoiseScale,
    Preset,
    Solver,
    Weighting,
)
from sepkit.enhancers.model import Estimate, MagnitudeModel, Setting
from sepkit.enhancers.options import Option
from sepkit.enhancers.weighting import weigh

PRESETS = {
    "default": Constants(
        lambda_h=0.16,
        lambda_l=0.11,
        weighting=True,
        floor_share=1.3,
        leak_share=0.9,
        noise_scale=0.6,
        mask_power=2.0,
        max_attenuation_db=26.0,
    ),
    "paper": Constants(lambda_h=0.1, lambda_l=0.05),
}
TOLERANCE = 0.02  # the mask hardly changes after this


def whle(
    setting: Setting,
    *,
    preset: Preset = "default",
    dictionary: Annotated[Dictionary | None, Option("speech atoms from `sepkit learn`")] = None,
    solver: Solver = "working-set",
    lambda_h: LambdaH = None,
    lambda_l: LambdaL = None,
    weighting: Weighting = None,
    noise_scale: NoiseScale = None,
    mask_power: MaskPower = None,
) -> MagnitudeModel:
    """Solve Y ~ W H + L and mask with W H against L. An option left at None is the preset's.

    The parts are "speech" (W H), "low_rank" (L), "residual" (what is left) and "codes" (H).
    """
    chosen = PRESETS[preset].overridden(
        lambda_h=lambda_h,
        lambda_l=lambda_l,
        weighting=weighting,
        noise_scale=noise_scale,
        mask_power=mask_power,
    )
    dictionary = dictionary or load_shipped(SHIPPED[preset])
    atoms = np.asfortranarray(dictionary.atoms_at(setting.sample_rate))
    analysis, n_frames = dictionary.analysis, dictionary.n_frames

    def estimate(magnitudes: np.ndarray) -> Estimate:
        weighted = weigh(magnitudes, analysis.bin_hz, n_frames, flat=not chosen.weighting)
        W = weighted.atoms(atoms)
        result = solvers.whle(
            weighted.Y,
            W,
            lambda_h=chosen.lambda_h,
            lambda_l=chosen.lambda_l * magnitudes.shape[1] ** 0.5,  # as singular values grow
            solver=solver,
            tolerance=TOLERANCE,
        )
        speech, low_rank = weighted.restore(W @ result.H), weighted.restore(result.L)
        residual = magnitudes - speech - low_rank
        parts = {"speech": speech, "low_rank": low_rank, "residual": residual, "codes": result.H}
        return Estimate(chosen.gain(weighted, speech, low_rank), parts, result.history)

    return MagnitudeModel(
        analysis, estimate, dictionary.n_bins, max_attenuation_db=chosen.max_attenuation_db
    )
