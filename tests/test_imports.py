"""The layers of docs/architecture.md, and what may be loaded when."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import sepkit

PACKAGE = Path(sepkit.__file__).parent
LAYERS = [
    *("install", "interrupts", "jupyter", "options", "storage", "samples"),
    *("audio", "demo", "stft", "solvers", "dictionaries"),
    *("enhancers", "metrics", "files", "corpora", "benchmark", "training", "course"),
    *("commands", "cli", "__main__"),
]
SOURCES = [path for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]


def layer(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("name", sorted({layer(path) for path in SOURCES}))
def test_a_layer_imports_only_those_before_it(name):
    later = {("sepkit", other) for other in LAYERS[LAYERS.index(name) + 1 :]}
    for path in SOURCES:
        if layer(path) == name:
            assert not later & {tuple(parts[:2]) for parts in imported(path)}, path


def test_only_training_imports_a_learning_framework():
    users = {layer(path) for path in SOURCES for parts in imported(path) if parts[0] == "torch"}
    assert users == {"training"}


def test_solvers_know_nothing_of_audio():
    for path in (PACKAGE / "solvers").rglob("*.py"):
        used = {parts[1] for parts in imported(path) if parts[0] == "sepkit"}
        assert used <= {"solvers", "options"}, path


def test_importing_sepkit_is_light():
    heavy = {"scipy", "numba", "pandas", "matplotlib", "librosa", "av", "IPython", "torch"}
    script = f"import sys, sepkit; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_the_documented_modules_need_no_import_of_their_own():
    script = "import sepkit; sepkit.audio.read_audio, sepkit.demo.speech, sepkit.files.Span"
    subprocess.run([sys.executable, "-c", script], check=True)
