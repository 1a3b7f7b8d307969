"""Dictionary, low rank and a sparse residual for transients (Chen and Ellis 2013; lesson 09)."""

from typing import Annotated

import numpy as np

from sepkit import solvers
from sepkit.enhancers.methods.shared import decomposition, options
from sepkit.enhancers.methods.shared.weighting import Weighted
from sepkit.enhancers.model import MagnitudeModel, Setting
from sepkit.options import Option
from sepkit.solvers.iterations import Decomposition

# The mask reads only W H and L, which settle long before S has taken up the rest. So the default
# stops when the parts add up to within a tenth of Y. The paper's model and solver go on to 0.3%.
EARLY, SETTLED = 10.0, 0.3


@decomposition.as_published(lambda_h=0.1, lambda_l=0.05, lambda_s=0.36, channel=False)
def whls(
    setting: Setting,
    *,
    preset: options.Preset = "default",
    dictionary: options.SpeechAtoms = None,
    solver: options.Solver = "working-set",
    lambda_h: options.LambdaH = 0.16,
    lambda_l: options.LambdaL = 0.105,
    lambda_s: Annotated[float, Option("the cost of clicks; less removes more", 1e-3, 100)] = 1.0,
    weighting: options.Weighting = True,
    channel: options.Channel = True,
    noise_scale: options.NoiseScale = 0.3,
    mask_power: options.MaskPower = 2.0,
) -> MagnitudeModel:
    """Solve Y = W H + L + S and mask with W H against L.

    S stays out of the mask, since it holds the detail of the speech as well as the transients.
    The parts are "speech" (W H), "low_rank" (L), "sparse" (the rest, S) and "codes" (H).
    """
    tolerance = EARLY if preset == "default" and solver == "working-set" else SETTLED

    def solve(weighted: Weighted, W: np.ndarray, factor: float) -> Decomposition:
        atom_size = float(np.abs(W).sum(axis=0).mean())  # what a mean atom's shape costs in S
        weights = {"lambda_h": lambda_h, "lambda_l": lambda_l * factor}
        weights["lambda_s"] = lambda_s / atom_size
        return solvers.whls(weighted.Y, W, **weights, solver=solver, tolerance=tolerance)

    mask = decomposition.masking(preset, noise_scale, mask_power, floor_share=2.0)
    return decomposition.dictionary_model(
        setting, preset, dictionary, solve, mask, weighting, channel
    )
