"""Install as a stranger would, in new environments outside the checkout."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from sepkit import demo
from sepkit.audio import read_audio, write_audio

ROOT = Path(__file__).parents[1]
PINS = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
UV = [sys.executable, "-m", "uv", "--no-python-downloads"]


def run(*command, cwd, status=0):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("SEPKIT_")}
    done = subprocess.run(command, cwd=cwd, env=environment, text=True, capture_output=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def install(folder, requirement):
    """Returns the `sepkit` command of a new environment that holds only `requirement`."""
    run(*UV, "venv", "--python", sys.executable, "env", cwd=folder)
    pins = ["--constraints", ROOT / "requirements.txt"]
    run(*UV, "pip", "install", "--python", "env", *pins, requirement, cwd=folder)
    write_audio(folder / "in.wav", demo.speech("italian_man_1", 16000), 16000)
    return folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "sepkit"


def test_the_pins_cover_the_course_and_leave_out_training():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    wanted = project["dependencies"] + [
        line for extra in ("plot", "pesq", "benchmark", "course") for line in extras[extra]
    ]
    pinned = {
        pin.name: next(iter(pin.specifier)).version
        for pin in map(Requirement, PINS)
        if not pin.marker or pin.marker.evaluate()
    }
    for need in map(Requirement, wanted):
        if need.name != "sepkit" and (not need.marker or need.marker.evaluate()):
            assert pinned[canonicalize_name(need.name)] in need.specifier, need
    assert "torch" not in pinned


@pytest.mark.slow
def test_a_wheel_holds_everything_and_works_offline(tmp_path):
    run(*UV, "build", "--out-dir", tmp_path, ROOT, cwd=tmp_path)  # through a source archive
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {"sepkit/data_manifests/speech.csv", "sepkit/course/playground/transfer.js"} < set(names)
    assert any(name.endswith("jupyter_server_config.d/sepkit.json") for name in names)
    assert not [name for name in names if "solutions/" in name or "notebooks/results" in name]

    sepkit = install(tmp_path, f"sepkit[benchmark] @ {wheel.as_uri()}")
    run(sepkit, "enhance", "in.wav", "-o", "out.wav", cwd=tmp_path)
    run(sepkit, "enhance", "in.wav", "-o", "whle.wav", "--method", "whle", cwd=tmp_path)
    run(sepkit, "benchmark", "--methods", "unrolled,wiener", "--snrs", "0", cwd=tmp_path)
    run(sepkit, "course", "course", cwd=tmp_path)
    assert read_audio(tmp_path / "out.wav")[0].shape == read_audio(tmp_path / "in.wav")[0].shape
    assert "unrolled" in (tmp_path / "results" / "results.csv").read_text(encoding="utf-8")
    for kind in "*.ipynb", "labs/*.ipynb", "homework/*.ipynb":
        copied, ours = (list(top.glob(kind)) for top in (tmp_path / "course", ROOT / "notebooks"))
        assert len(copied) == len(ours) > 0


@pytest.mark.slow
def test_a_plain_install_from_git_enhances_and_names_missing_extras(tmp_path):
    sepkit = install(tmp_path, f"git+{ROOT.as_uri()}")
    run(sepkit, "enhance", "in.wav", "-o", "out.flac", cwd=tmp_path)
    assert "SDR" in run(sepkit, "score", "in.wav", "out.flac", cwd=tmp_path).upper()
    for extra, arguments in {
        "benchmark": ["benchmark"],
        "plot": ["enhance", "in.wav", "-o", "other.wav", "--plot", "plot.png"],
        "train": ["learn", "--algorithm", "unrolled", "-o", "weights.npz"],
    }.items():
        message = run(sepkit, *arguments, cwd=tmp_path, status=1)
        assert f"the {extra} extra" in message and "sepkit[" not in message
        assert "Traceback" not in message


@pytest.mark.slow
@pytest.mark.parametrize("platform", ["x86_64-manylinux_2_28", "windows", "aarch64-apple-darwin"])
def test_every_pin_but_pesq_has_a_wheel(platform, tmp_path, monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")
    (tmp_path / "pins.txt").write_text("\n".join(pin for pin in PINS if "pesq" not in pin))
    options = ["--only-binary", ":all:", "--python-platform", platform, "--python-version", "3.14"]
    assert "numba==" in run(*UV, "pip", "compile", "pins.txt", *options, cwd=tmp_path)
