"""Fits the unrolled model (docs/unrolled.md). No other part of sepkit imports PyTorch."""

from sepkit.training.run import train_unrolled

__all__ = ["train_unrolled"]
