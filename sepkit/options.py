"""The options of a method, solver or learner: read from its signature, and checked here.

    def method(setting, *, rank: Annotated[int, Option("noise atoms", minimum=1)] = 1): ...

Values may arrive as text, as they do from the command line.
"""

import inspect
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, wraps
from numbers import Real
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

ABOVE_ZERO = math.ulp(0)  # the minimum of an option that must be positive
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Option:
    """The help text and, for a number, the inclusive range of an option."""

    help: str = ""
    minimum: float = -math.inf
    maximum: float = math.inf

    @property
    def limits(self) -> str:
        """The range in words; empty if there is none."""
        if self.minimum == ABOVE_ZERO:
            return "above 0"
        if math.isinf(self.maximum):
            return "" if math.isinf(self.minimum) else f"from {self.minimum:g} up"
        start = "up" if math.isinf(self.minimum) else f"from {self.minimum:g}"
        return f"{start} to {self.maximum:g}"


@dataclass(frozen=True)
class Parameter:
    """One keyword-only argument of a function. `kind` is its type, without `| None`."""

    name: str
    kind: Any
    default: Any
    option: Option

    @property
    def choices(self) -> tuple[Any, ...]:
        """The allowed values, if they are few."""
        return get_args(self.kind) if get_origin(self.kind) is Literal else ()

    def convert(self, value: Any) -> Any:
        """Return `value` as this option's type, or say what is wrong with it."""
        if value is None and self.default is None:
            return None
        if self.choices:
            return self._choose(value, {str(choice).lower(): choice for choice in self.choices})
        if self.kind is bool:
            return self._choose(value, _BOOLEANS)
        if self.kind in (int, float):
            return self._number(value)
        if hasattr(self.kind, "load") and not isinstance(value, self.kind):  # a stored object
            if not isinstance(value, str | os.PathLike):
                raise ValueError(f"{self.name} must be a {self.kind.__name__} or the path of one")
            return self.kind.load(value)
        return value

    def _choose(self, value: Any, allowed: Mapping[str, Any]) -> Any:
        if str(value).lower() not in allowed:
            raise ValueError(f"{self.name} must be one of {', '.join(allowed)}, not {value!r}")
        return allowed[str(value).lower()]

    def _number(self, value: Any) -> float:
        try:
            number = float(value) if isinstance(value, str | Real) else math.nan
        except ValueError, OverflowError:
            number = math.nan
        low, high = self.option.minimum, self.option.maximum
        if math.isfinite(number) and low <= number <= high and self.kind(number) == number:
            return self.kind(number)
        noun = "a whole number" if self.kind is int else "a number"
        wanted = f"{noun} {self.option.limits}".rstrip()
        raise ValueError(f"{self.name} must be {wanted}, not {value!r}")


@cache
def parameters(function: Callable[..., Any]) -> Mapping[str, Parameter]:
    """The keyword-only arguments of a function, by name."""
    hints = get_type_hints(function, include_extras=True)
    found = {}
    for name, argument in inspect.signature(function).parameters.items():
        if argument.kind is not argument.KEYWORD_ONLY:
            continue
        kind, option = hints.get(name, type(argument.default)), Option()
        while get_origin(kind) in (Annotated, Union):
            kind, *notes = (member for member in get_args(kind) if member is not NoneType)
            option = next((note for note in notes if isinstance(note, Option)), option)
        found[name] = Parameter(name, kind, argument.default, option)
    return found


def convert_options(
    owner: str, known: Mapping[str, Parameter], given: Mapping[str, Any]
) -> dict[str, Any]:
    """Convert options to their types, refusing unknown names and bad values. None is left out."""
    for name in given.keys() - known.keys():
        raise ValueError(
            f"{owner} has no option {name!r}; its options are: {', '.join(known) or 'none'}"
        )
    return {name: known[name].convert(value) for name, value in given.items() if value is not None}


def checked[Result](function: Callable[..., Result]) -> Callable[..., Result]:
    """Check a function's keyword-only arguments against their annotations, at each call."""

    @wraps(function)
    def call(*arguments: Any, **given: Any) -> Result:
        known = parameters(function)
        options = {name: given.pop(name) for name in known if name in given}
        return function(*arguments, **given, **convert_options(function.__name__, known, options))

    return call


def defaults_when(option: str, value: object, **defaults: Any) -> Callable[..., Any]:
    """Give a method other `defaults` whenever its `option` has this `value`, as a preset does."""

    def decorate[Result](method: Callable[..., Result]) -> Callable[..., Result]:
        @wraps(method)
        def call(setting: Any, **given: Any) -> Result:
            return method(setting, **(defaults | given if given.get(option) == value else given))

        return call

    return decorate
