"""Clean noisy speech with sparse coding, learned dictionaries and low-rank decompositions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sepkit.dictionaries import Dictionary
from sepkit.enhancers import enhance, separate

if TYPE_CHECKING:
    from sepkit import solvers
    from sepkit.dictionaries.learn import learn_dictionary
    from sepkit.metrics import score

__version__ = "0.1.0"
__all__ = ["Dictionary", "enhance", "learn_dictionary", "score", "separate", "solvers"]

_LAZY_FUNCTIONS = {"learn_dictionary": "sepkit.dictionaries.learn", "score": "sepkit.metrics"}


def __getattr__(name: str) -> Any:
    """Import on first use whatever needs numba or SciPy, which are slow to load."""
    if name in _LAZY_FUNCTIONS:
        return getattr(import_module(_LAZY_FUNCTIONS[name]), name)
    if name in ("audio", "demo", "solvers", "metrics", "files", "benchmark", "course"):
        return import_module(f"sepkit.{name}")
    raise AttributeError(f"module 'sepkit' has no attribute {name!r}")
