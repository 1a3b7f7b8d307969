import os
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

import sepkit
from sepkit.cli import COMMANDS, main
from sepkit.commands import methods
from sepkit.install import MissingExtraError


def test_version():
    assert CliRunner().invoke(main, ["--version"]).output == f"sepkit {sepkit.__version__}\n"


def test_help_lists_every_command_without_loading_a_slow_library():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "sepkit", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert all(f"\n  {name} " in result.stdout for name in COMMANDS)
    assert not {"scipy", "numba", "pandas", "matplotlib", "av"} & set(result.stderr.split())


def test_an_unknown_command_lists_the_known_ones():
    result = CliRunner().invoke(main, ["clean"])
    assert result.exit_code == 2
    assert result.stderr == f"Error: no command 'clean'; choose from {', '.join(COMMANDS)}.\n"


@pytest.mark.parametrize(
    ("error", "status", "line"),
    [
        (ValueError("two\nlines"), 1, "Error: two lines"),
        (PermissionError(13, "Permission denied", "a.wav"), 1, "Error: a.wav: Permission denied"),
        (MissingExtraError("install it"), 1, "Error: install it"),
        (MemoryError(), 1, "Error: out of memory; close other programs, or use a shorter input"),
        (KeyboardInterrupt(), 130, "Interrupted."),
    ],
)
def test_a_failure_is_one_line(monkeypatch, error, status, line):
    def fail():
        raise error

    monkeypatch.setattr(methods, "command", click.Command("methods", callback=fail))
    result = CliRunner().invoke(main, ["methods"], catch_exceptions=False)
    assert (result.exit_code, result.stderr) == (status, line + "\n")


@pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe is another error there")
def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    line = [sys.executable, "-m", "sepkit", "methods", "unrolled"]
    result = subprocess.run(line, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert result.stderr == b""


def test_a_name_that_the_output_cannot_encode_is_escaped(tmp_path):
    result = CliRunner(charset="cp1252").invoke(main, ["course", str(tmp_path / "\u8bfe")])
    assert result.exit_code == 0 and "\\u8bfe" in result.output
