"""A user's function, named as `module:function` or `file.py:function`, found and loaded."""

import hashlib
import inspect
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from sepkit.corpora.downloads import file_hash


@dataclass(frozen=True)
class Declaration:
    """See `plugin`."""

    sample_rate: int | None = None
    files: tuple[str, ...] = ()
    higher_is_better: bool = True


def plugin[Function: Callable[..., Any]](
    *,
    sample_rate: int | None = None,
    files: Iterable[str | os.PathLike[str]] = (),
    higher_is_better: bool = True,
) -> Callable[[Function], Function]:
    """Decorate a method `(audio, sample_rate) -> audio`, or a metric, with what it needs.

    The benchmark resamples to `sample_rate` and back. Any change to one of `files` (files or
    folders, relative to the function's source file) discards its rows, even if the spot check
    would have passed. `higher_is_better` is the direction of a metric.
    """
    paths = tuple(map(str, [files] if isinstance(files, str | os.PathLike) else files))

    def declare(function: Function) -> Function:
        vars(function)["sepkit_plugin"] = Declaration(sample_rate, paths, higher_is_better)
        return function

    return declare


def declaration(function: object) -> Declaration:
    """What `plugin` noted, if anything. A `Method` declares on its `build`."""
    return getattr(getattr(function, "build", function), "sepkit_plugin", Declaration())


@dataclass(frozen=True)
class Source:
    """Where a function is: in a file that is imported from `root`, or in an installed module."""

    module: str
    name: str
    path: Path
    root: Path | None = None

    def load(self) -> Any:
        """The function itself, from the file as it is now."""
        try:
            module = _execute(self.module, self.path, self.root, file_hash(self.path))
        except (Exception, SystemExit) as error:
            raise ValueError(f"{self.path} could not be imported ({one_line(error)})") from error
        if not hasattr(module, self.name):
            raise ValueError(f"{self.path} has no function {self.name!r}; check the spelling")
        return getattr(module, self.name)

    def key(self) -> str:
        """Changes with the function's file, and with the files that it declares."""
        files = [self.path]
        for name in declaration(self.load()).files:
            path = self.path.parent / name
            if not path.exists():
                raise ValueError(f"{self.name} declares the file {path}, which is missing")
            files += sorted([path, *path.rglob("*")])
        return digest(self.name, [file_hash(file) for file in files if file.is_file()])


def digest(*values: object) -> str:
    """A short hash of plain values."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]


def one_line(error: BaseException) -> str:
    """An error's type and message, as text that a table can hold."""
    text = f"{type(error).__name__}: {error}".encode(errors="backslashreplace").decode()
    return " ".join(text.split())[:300]


def name_of(function: Callable[..., Any]) -> str:
    """The `module:function` of a function, which worker processes must be able to import."""
    module = inspect.getmodule(function)
    name = getattr(function, "__name__", "")
    if module is None or module.__name__ == "__main__" or getattr(module, name, 0) is not function:
        raise ValueError(
            f"workers cannot import {function!r:.80}; put it in a file of its own (in a notebook, "
            "%%writefile mine.py) and name it as mine:function"
        )
    return f"{module.__name__}:{name}"


def locate(text: str) -> Source:
    """Find `module:function`, in the working folder or among the installed packages."""
    module, _, name = text.rpartition(":")
    if module.endswith(".py"):
        file = Path(module).expanduser().resolve()
        if not file.is_file():
            raise ValueError(f"there is no file {module}; check the path in {text!r}")
        return Source(f"sepkit_plugin_{file.stem}", name, file, file.parent)
    stem = Path.cwd().joinpath(*module.split("."))
    for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
        if file.is_file():
            return Source(module, name, file, Path.cwd())
    try:
        spec = find_spec(module)
    except ImportError, ValueError:
        spec = None
    if spec is None or not spec.has_location:
        raise ValueError(
            f"there is no module {module!r} here or installed; name its file: path/to.py:{name}"
        )
    # Workers need its folder too, if only this process has that on its path.
    file, depth = Path(str(spec.origin)), module.count(".") + bool(spec.submodule_search_locations)
    return Source(module, name, file, file.parents[depth] if file.suffix == ".py" else None)


@lru_cache(maxsize=32)
def _execute(name: str, path: Path, root: Path | None, _hash: str) -> ModuleType:
    if root is None or name.startswith("sepkit.") or root.name.endswith("-packages"):
        return import_module(name)
    if str(root) not in sys.path:
        sys.path.append(str(root))
    spec = spec_from_file_location(name, path)
    assert spec is not None
    sys.modules[name] = module = module_from_spec(spec)
    # From the text itself: Python's bytecode cache misses an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module
