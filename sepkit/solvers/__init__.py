"""Matrices in, factors out. Observations are columns, and nothing here knows of audio.

Each name is imported on first use, because several solvers need numba, which is slow to load.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "rpca": "robust_pca",
    "whle": "dense_residual",
    "whls": "sparse_residual",
    "omp": "matching_pursuit",
    "lars": "least_angle",
    "larc": "least_angle",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'sepkit.solvers' has no attribute {name!r}")
    return getattr(import_module(f"sepkit.solvers.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
