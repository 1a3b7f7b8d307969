"""The model and its losses as one function of the weights, in PyTorch."""

from typing import Any

import torch
from torch import Tensor

from sepkit.enhancers import bands
from sepkit.solvers.unrolled import Weights, unrolled
from sepkit.training.loss import layer_loss, output_loss
from sepkit.training.resynthesis import resynthesised
from sepkit.training.sources import N_FRAMES


class TorchArrays:
    """PyTorch's array API, with a `clip` whose gradient needs no boolean arrays, which are slow."""

    def __getattr__(self, name: str) -> Any:
        return getattr(torch, name)

    @staticmethod
    def clip(x: Any, min: float, max: float) -> Any:
        """x, held between two limits."""
        fixed = x.detach()
        margin = torch.minimum(fixed - min, max - fixed)
        return fixed.clamp(min, max) + (x - fixed) * (1e6 * margin).clamp(0, 1)


class Objective:
    """The loss of some weights on a batch.

    `compiled` fuses the element-wise steps, which takes a minute or two and then is much faster.
    """

    def __init__(self, compiled: bool) -> None:
        fast = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        self.half_precision = torch.autocast("cpu", torch.bfloat16, enabled=fast)
        options = {"cpp.use_decompose_tanh": True}
        self.run_layers, self.output_loss = (
            torch.compile(function, dynamic=False, options=options, disable=not compiled)
            for function in (_run_layers, output_loss)
        )

    def __call__(self, weights: Weights, spectra: Tensor, powers: Tensor, hints: Tensor) -> Tensor:
        """The arguments are those of `batches.Batches`."""
        # With a copy for every frame, the fused loops sum gradients along memory, not across it.
        by_frame = {
            name: w.expand(N_FRAMES, -1, -1)
            for name, w in weights.items()
            if ".tap_" in name or name.endswith("threshold")
        }
        with self.half_precision:
            mask, total = self.run_layers({**weights, **by_frame}, powers, hints)
        return total + self.output_loss(*resynthesised(mask, *spectra), powers[0], powers[1])


def _run_layers(weights: Weights, powers: Tensor, hints: Tensor) -> tuple[Tensor, Any]:
    layers = list(unrolled(TorchArrays(), bands.compress(powers[0]), weights, list(hints)))
    return layers[-1].M, sum(layer_loss(layer, powers) for layer in layers)
