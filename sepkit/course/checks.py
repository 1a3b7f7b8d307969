"""Tell a student at once whether an exercise is right and, if not, what is wrong.

The check of `name` in lesson NN is `check_name(name, rng)` in `exercises/lessonNN.py`. It calls the
student's function on random inputs and states what must hold with `expect` and `expect_close`.
"""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

CORRECT, WRONG, UNATTEMPTED = "Correct", "Not yet", "Not attempted"
_TRIALS = 3


class WrongAnswerError(Exception):
    """A property that the answer should have and lacks, in words for the student."""


def expect(holds: Any, advice: str) -> None:
    """Give `advice` unless every element of `holds` is true."""
    if not np.all(holds):
        raise WrongAnswerError(advice)


def expect_shape(actual: Any, shape: tuple[int, ...]) -> None:
    """Require finite numbers of this shape."""
    array = np.asarray(actual)
    expect(array.dtype.kind in "biufc", f"expected numbers, not a {type(actual).__name__}.")
    expect(array.shape == shape, f"expected a result of shape {shape}, not {array.shape}.")
    expect(np.isfinite(array), "the result holds NaN or infinity. Is something divided by zero?")


def is_close(actual: ArrayLike, expected: ArrayLike, tolerance: float = 1e-6) -> bool:
    """Whether no element is off by more than `tolerance`, relative to the largest expected or 1."""
    actual, expected = np.asarray(actual) * 1.0, np.asarray(expected) * 1.0
    limit = tolerance * np.abs(expected).max(initial=1)
    return actual.shape == expected.shape and bool((np.abs(actual - expected) <= limit).all())


def expect_close(actual: Any, expected: ArrayLike, advice: str, tolerance: float = 1e-6) -> None:
    """Require the shape of `expected`, then give `advice` unless the values agree too."""
    expect_shape(actual, np.shape(expected))
    expect(is_close(actual, expected, tolerance), advice)


def verdict(lesson: int, answer: Callable[..., Any], seed: int | None = None) -> str:
    """What `check` prints."""
    checks = vars(import_module(f"sepkit.course.exercises.lesson{lesson:02d}"))
    name = answer.__name__
    if f"check_{name}" not in checks:
        known = ", ".join(key.removeprefix("check_") for key in checks if key.startswith("check_"))
        raise ValueError(f"lesson {lesson} has no exercise {name!r}; keep its name: {known}")

    def guarded(*args: Any, **kwargs: Any) -> Any:
        try:  # on copies, so that an answer that works in place cannot change what it is held to
            result = answer(*deepcopy(args), **deepcopy(kwargs))
        except NotImplementedError:
            raise
        except Exception as error:
            line = traceback.extract_tb(error.__traceback__)[:2][-1].line
            raise WrongAnswerError(f"`{line}` raised {type(error).__name__}: {error}") from error
        expect(result is not None, "it returned None. Is a `return` missing?")
        return result

    rng = np.random.default_rng(seed)
    try:
        with np.errstate(all="ignore"):
            for _ in range(_TRIALS):
                checks[f"check_{name}"](guarded, rng)
    except NotImplementedError:
        return f"{UNATTEMPTED}: write the body of {name}, then run this cell again."
    except WrongAnswerError as error:
        return f"{WRONG}: in {name}, {error}"
    except (TypeError, ValueError, IndexError, AttributeError) as error:
        return f"{WRONG}: {name} did not return the kind of result that was asked for ({error})."
    return f"{CORRECT}: {name} passed every test, on new random inputs."


def check(lesson: int, answer: Callable[..., Any]) -> None:
    """Test the answer to an exercise and print the verdict. A wrong one does not stop Run All."""
    print(verdict(lesson, answer))


@contextmanager
def graded() -> Iterator[None]:
    """Hold a homework's tests. A failed assertion raises as usual.

    Unattempted work writes to stderr instead: nbgrader gives that no points, and Run All goes on.
    """
    try:
        yield
    except NotImplementedError:
        print(f"{UNATTEMPTED}: these tests give no points yet.", file=sys.stderr)
    else:
        print("These tests pass.")
