"""A method's options, read from its signature and checked in one place.

    def method(setting, *, rank: Annotated[int, Option("noise atoms", minimum=1)] = 1): ...

Values may arrive as text, as they do from the command line.
"""

import inspect
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin, get_type_hints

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
        if math.isinf(self.maximum):
            return "" if math.isinf(self.minimum) else f"from {self.minimum:g} up"
        start = "up" if math.isinf(self.minimum) else f"from {self.minimum:g}"
        return f"{start} to {self.maximum:g}"


@dataclass(frozen=True)
class Overridable:
    """The constants of a preset, which a method's options replace unless they are left at None."""

    def overridden(self, **options: Any) -> Self:
        """A copy with the options that are not None."""
        return replace(self, **{name: v for name, v in options.items() if v is not None})


@dataclass(frozen=True)
class Parameter:
    """One keyword-only argument of a method. `kind` is its type, without `| None`."""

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
        except (ValueError, OverflowError):
            number = math.nan
        low, high = self.option.minimum, self.option.maximum
        if math.isfinite(number) and low <= number <= high and self.kind(number) == number:
            return self.kind(number)
        noun = "a whole number" if self.kind is int else "a number"
        wanted = f"{noun} {self.option.limits}".rstrip()
        raise ValueError(f"{self.name} must be {wanted}, not {value!r}")


@cache
def parameters(function: Callable[..., Any]) -> Mapping[str, Parameter]:
    """The keyword-only arguments of a method, by name."""
    hints = get_type_hints(function, include_extras=True)
    found = {}
    for name, argument in inspect.signature(function).parameters.items():
        if argument.kind is not argument.KEYWORD_ONLY:
            continue
        kind, option = hints.get(name, type(argument.default)), Option()
        if get_origin(kind) is Annotated:
            kind, *notes = get_args(kind)
            option = next((note for note in notes if isinstance(note, Option)), option)
        if get_origin(kind) in (Union, UnionType):
            kind = next(member for member in get_args(kind) if member is not NoneType)
        found[name] = Parameter(name, kind, argument.default, option)
    return found
