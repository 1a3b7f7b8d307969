"""The decorator for inner loops that cannot be written as a matrix product."""

import sys
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

# All of fastmath but the assumptions that there is no NaN and no infinity.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile with numba on first use, and keep the machine code on disk for the next process."""
    options = {"fastmath": _FAST_MATH, "nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # neither the package nor the user's cache folder can be written to
        return numba.njit(function, **options)


class _Announcer(event.Listener):
    """Explains the pause when a loop is compiled rather than loaded from the cache."""

    announced = False

    def on_start(self, event: Any) -> None:
        if not self.announced and event.data["dispatcher"].py_func.__module__.startswith("sepkit"):
            self.announced = True
            print("sepkit: compiling solver loops; only the first run does this", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        """Nothing to add."""


event.register("numba:compile", _Announcer())
