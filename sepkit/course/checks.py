"""Tell a student at once whether an exercise is right and, if not, what is wrong.

The check of the function `name` is `check_name(name, rng)`, marked `@exercise`, in `exercises/`.
It calls the student's function, and says what must hold with `expect`, `expect_not` and
`expect_close`. Its inputs come from a fixed seed, so an answer gets the same verdict on every run.
"""

import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

CORRECT, WRONG, UNATTEMPTED = "Correct", "Not yet", "Not attempted"
TOLERANCE = 1e-3  # room for single precision, and for a guard against division by zero
SEARCHED = 1e-2  # room for a minimum that was found on a grid of a hundred points

Answer = Callable[..., Any]
Check = Callable[[Answer, np.random.Generator], None]
_CHECKS: dict[int | str, dict[str, tuple[Check, int]]] = defaultdict(dict)


class WrongAnswerError(Exception):
    """A property that the answer should have and lacks, in words for the student."""


def exercise(notebook: int | str, trials: int = 3) -> Callable[[Check], Check]:
    """Mark `check_name` as the check of `name` in a notebook, to be run on `trials` inputs."""

    def register(test: Check) -> Check:
        _CHECKS[notebook][test.__name__.removeprefix("check_")] = test, trials
        return test

    return register


def expect(holds: Any, advice: str) -> None:
    """Give `advice` unless every element of `holds` is true."""
    if not np.all(holds):
        raise WrongAnswerError(advice)


def expect_shape(actual: Any, shape: tuple[int, ...]) -> None:
    """Require finite numbers of this shape."""
    wanted = f"a result of shape {shape}" if shape else "one number"
    if isinstance(actual, tuple | list):
        parts = [np.shape(part) for part in actual]
        expect(len(set(parts)) <= 1, f"expected {wanted}, not parts of shapes {parts}.")
    array = np.asarray(actual)
    expect(array.dtype.kind in "biufc", f"expected numbers, not a {type(actual).__name__}.")
    expect(array.shape == shape, f"expected {wanted}, not shape {array.shape}.")
    expect(np.isfinite(array), "the result holds NaN or infinity. Is something divided by zero?")


def expect_parts(actual: Any, **shapes: tuple[int, ...]) -> list[np.ndarray]:
    """Require a tuple of results with these names and shapes, and return them as arrays."""
    is_tuple = isinstance(actual, tuple | list | np.ndarray) and len(actual) == len(shapes)
    expect(is_tuple, f"expected {len(shapes)} results: {', '.join(shapes)}.")
    for part, (name, shape) in zip(actual, shapes.items(), strict=True):
        try:
            expect_shape(part, shape)
        except WrongAnswerError as error:
            raise WrongAnswerError(f"for {name}, {error}") from None
    return [np.asarray(part) for part in actual]


def is_close(actual: ArrayLike, expected: ArrayLike, tolerance: float = TOLERANCE) -> bool:
    """Whether no element is off by more than `tolerance`, relative to the largest expected or 1."""
    actual, expected = np.asarray(actual) * 1.0, np.asarray(expected) * 1.0
    limit = tolerance * np.abs(expected).max(initial=1)
    return actual.shape == expected.shape and bool((np.abs(actual - expected) <= limit).all())


def expect_close(
    actual: Any, expected: ArrayLike, advice: str, tolerance: float = TOLERANCE
) -> None:
    """Require the shape of `expected`, then give `advice` unless the values agree too."""
    expect_shape(actual, np.shape(expected))
    expect(is_close(actual, expected, tolerance), advice)


def expect_not(actual: Any, mistaken: ArrayLike, advice: str, tolerance: float = TOLERANCE) -> None:
    """Require the shape of `mistaken`, and give `advice` if the result is that known mistake."""
    expect_shape(actual, np.shape(mistaken))
    expect(not is_close(actual, mistaken, tolerance), advice)


@contextmanager
def forbidding(*modules: str) -> Iterator[None]:
    """Refuse an answer that has its work done by one of these modules."""
    refusals = []

    def refuse(frame: FrameType, event: str, _: Any) -> None:
        module = frame.f_globals.get("__name__", "").partition("._")[0]
        if event == "call" and module.startswith(modules):
            refusals.append(f"it calls {module}, which this exercise asks you to do without.")
            raise WrongAnswerError

    before = sys.getprofile()
    sys.setprofile(refuse)
    try:
        yield
    finally:
        sys.setprofile(before)
        if refusals:  # whatever became of the exception on its way out of the answer
            raise WrongAnswerError(refusals[0])


def verdict(notebook: int | str, answer: Answer, seed: int = 0) -> str:
    """What `check` prints."""
    checks = _checks_of(notebook)
    name = _name_of(answer, list(checks))
    if name is None:
        return f"{WRONG}: pass the function itself, and keep its name: {', '.join(checks)}."
    test, trials = checks[name]
    rng = np.random.default_rng(seed)
    try:
        with np.errstate(all="ignore"):
            for _ in range(trials):
                test(_guarded(answer), rng)
    except NotImplementedError as error:
        return f"{UNATTEMPTED}: write the body of {_raiser(error)}, then run this cell again."
    except WrongAnswerError as error:
        return f"{WRONG}: in {name}, {error}"
    except TypeError, ValueError, IndexError, AttributeError:
        return f"{WRONG}: {name} does not return the kind of result that its docstring asks for."
    return f"{CORRECT}: {name} passed every test."


def check(lesson: int | str, answer: Answer) -> None:
    """Test the answer to an exercise and print the verdict. A wrong one does not stop Run All."""
    print(verdict(lesson, answer))


def grade(assignment: str, answer: Answer) -> None:
    """`check` for marks. Any verdict but Correct goes to stderr, which nbgrader gives no points."""
    said = verdict(assignment, answer)
    print(said, file=sys.stdout if said.startswith(CORRECT) else sys.stderr)


@contextmanager
def graded() -> Iterator[None]:
    """Hold an instructor's own tests. A failed assertion raises as usual.

    Unattempted work writes to stderr instead: nbgrader gives that no points, and Run All goes on.
    """
    try:
        yield
    except NotImplementedError:
        print(f"{UNATTEMPTED}: these tests give no points yet.", file=sys.stderr)
    else:
        print("These tests pass.")


@contextmanager
def when_ready() -> Iterator[None]:
    """Hold an experiment that uses a student's functions, and skip it while one is unwritten."""
    try:
        yield
    except NotImplementedError as error:
        print(f"This experiment waits for your {_raiser(error)}.")


@cache
def _checks_of(notebook: int | str) -> dict[str, tuple[Check, int]]:
    package = import_module("sepkit.course.exercises")
    for module in iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")
    if notebook not in _CHECKS:
        raise ValueError(f"{notebook!r} has no exercises; choose from {list(_CHECKS)}")
    return _CHECKS[notebook]


def _name_of(answer: Answer, names: list[str]) -> str | None:
    """A lambda has no name of its own, so look for the variable that holds it."""
    variables = vars(sys.modules["__main__"]) | getattr(answer, "__globals__", {})
    for name in names:
        if name == getattr(answer, "__name__", None) or variables.get(name) is answer:
            return name
    return names[0] if len(names) == 1 and callable(answer) else None


def _raiser(error: Exception) -> str:
    return traceback.extract_tb(error.__traceback__)[-1].name


def _guarded(answer: Answer) -> Answer:
    """The answer, with its errors as advice. It gets copies, so it may work in place."""

    def call(*args: Any) -> Any:
        try:
            result = answer(*deepcopy(args))
        except NotImplementedError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)[:2]
            shapes = [str(arg.shape) for arg in args if isinstance(arg, np.ndarray)]
            given = f" It was given arrays of shape {', '.join(shapes)}." if shapes else ""
            said = f"`{frames[-1].line}` raised {type(error).__name__}: {error}".rstrip(". ")
            raise WrongAnswerError(f"{said}.{given}") from error
        expect(result is not None, "it returned None. Is a `return` missing?")
        return result

    return call
