"""What code depends on, found by reading its imports, so that a stale row is never reused."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from sepkit.benchmark.recordings import file_hash

PACKAGE = Path(__file__).resolve().parents[1]
# A new method adds a line to the table, and must leave the rows of the others alone.
_IGNORED = {PACKAGE / "enhancers" / "table.py"}


def digest(*values: object) -> str:
    """A short hash of plain values."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]


def fingerprint(
    sources: Iterable[Path], root: Path | None = None, through: Iterable[Path] = ()
) -> str:
    """A hash of `sources`, of the code and shipped arrays that they use, and of library versions.

    Any edit to a source counts. In the files that it imports or runs `through`, comments and
    docstrings do not.
    """
    own = set(sources)
    files, libraries = dependencies([*own, *through], root)
    hashes = [
        file_hash(path) if path in own or path.suffix != ".py" else _parse(path)[1]
        for path in files
    ]
    return digest(sorted(hashes), library_versions(libraries))


def library_versions(names: Iterable[str]) -> dict[str, str]:
    """The versions of those that are installed."""
    versions = {}
    for name in sorted(names):
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def dependencies(sources: Iterable[Path], root: Path | None = None) -> tuple[set[Path], set[str]]:
    """The files of sepkit or below `root` that `sources` reach, and the libraries they import."""
    files: set[Path] = set()
    libraries: set[str] = set()
    waiting = list(sources)
    while waiting:
        path = waiting.pop()
        if path in files or path in _IGNORED:
            continue
        files.add(path)
        if path.suffix != ".py":
            continue
        imports, _, reads_files = _parse(path)
        for level, module, name, _ in imports:
            found = _find(path, level, module, name, root)
            waiting += found
            if not found and not level:
                libraries.add(module.partition(".")[0])
        if reads_files and PACKAGE in path.parent.parents:
            waiting += path.parent.rglob("*.npz")
    return files, libraries - sys.stdlib_module_names


def _find(importer: Path, level: int, module: str, name: str, root: Path | None) -> list[Path]:
    """The local files behind `from module import name`."""
    base = PACKAGE.parent if module.partition(".")[0] == PACKAGE.name else root
    base = importer.parents[level - 1] if level else base
    if base is None:
        return []
    stem = base.joinpath(*module.split("."))
    named = list(_files_of(stem / name)) if name else []
    whole = list(_files_of(stem))
    if PACKAGE not in (stem, *stem.parents):
        return named + whole
    if named or not whole or whole[0].name != "__init__.py":
        return named or whole
    # sepkit's packages only pass names on: follow this one, and not its neighbours.
    for inner_level, inner_module, inner_name, alias in _parse(whole[0])[0]:
        if name and alias == name and inner_module != module:
            return _find(whole[0], inner_level, inner_module, inner_name, root)
    return whole


def _files_of(stem: Path) -> Iterator[Path]:
    return filter(Path.is_file, (stem / "__init__.py", stem.with_name(f"{stem.name}.py")))


_Import = tuple[int, str, str, str]  # level, module, name, alias


def _parse(path: Path) -> tuple[list[_Import], str, bool]:
    """A file's imports, a hash of its code, and whether it looks for files beside itself."""
    return _parse_source(path.read_bytes())


@lru_cache(maxsize=512)
def _parse_source(source: bytes) -> tuple[list[_Import], str, bool]:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # importing it will say so, if it is ever imported
        return [], digest(source), False
    imports: list[_Import] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [(0, alias.name, "", "") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = node.module or ""
            imports += [(node.level, module, a.name, a.asname or a.name) for a in node.names]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :]
    return imports, digest(ast.dump(tree)), b"__file__" in source or b"resources" in source
