import sys
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import sepkit
from sepkit import Dictionary, demo
from sepkit.cli import main
from sepkit.dictionaries.coherence import cosines
from sepkit.dictionaries.shipped import load_shipped
from sepkit.enhancers import METHODS


def learn(*arguments):
    return CliRunner().invoke(main, ["learn", *map(str, arguments)])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Mixed rates and formats, stereo in anti-phase, a silent file and a note."""
    folder = tmp_path_factory.mktemp("my voice")
    soundfile.write(folder / "one.wav", demo.speech("english_woman_1", 8000), 8000)
    second = demo.speech("english_woman_2", 22_050)
    soundfile.write(folder / "two.flac", np.c_[second, -second], 22_050)
    soundfile.write(folder / "silent.wav", np.zeros(800), 8000)
    (folder / "notes.txt").write_text("not audio", encoding="utf-8")
    return folder


@pytest.mark.parametrize("algorithm", ["ksvd", "idl", "nmf"])
def test_a_folder_gives_a_dictionary_that_every_method_accepts(folder, tmp_path, algorithm):
    output = tmp_path / "new" / "voice.npz"
    small = "--atoms", 16, "--iterations", 2, "--frames", 2
    result = learn(folder, "-o", output, "--algorithm", algorithm, *small)
    assert result.exit_code == 0, result.output
    assert "held-out error" in result.stdout
    assert Dictionary.load(output).origin["seconds"] > 7
    speech = demo.speech("english_woman_3", 8000)[:12_000]
    for name, method in METHODS.items():
        if "dictionary" in method.options:
            kept = sepkit.enhance(speech, 8000, name, dictionary=output)
            assert np.corrcoef(speech, kept)[0, 1] > 0.7, name


def test_an_existing_file_is_replaced_only_on_request(folder, tmp_path):
    output = tmp_path / "voice.npz"
    output.write_bytes(b"mine")
    assert "--overwrite" in learn(folder, "-o", output).output
    assert output.read_bytes() == b"mine"
    assert learn(folder, "-o", output, "--overwrite", "--iterations", 1).exit_code == 0
    assert Dictionary.load(output).n_atoms > 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "files or folders"),
        (["."], "holds no recordings"),
        (["FOLDER", "-o", "voice.wav"], ".npz"),
        (["FOLDER", "--steps", 5], "--steps"),
        (["FOLDER", "--sparsity", 1], "sparsity"),
        (["FOLDER", "--sample-rate", 16], "sample rate"),
        (["FOLDER", "--hop-ms", 60], "hop_ms"),
        (["FOLDER", "--algorithm", "unrolled", "--atoms", 5], "--atoms"),
        (["FOLDER", "--shipped", "paper"], "no recordings"),
        (["--shipped", "music"], "paper"),
    ],
)
def test_bad_arguments_fail_before_any_work(folder, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sepkit.audio.read_audio", pytest.fail)
    result = learn("-o", "voice.npz", *(folder if a == "FOLDER" else a for a in arguments))
    assert result.exit_code != 0
    assert message in result.output
    assert not list(tmp_path.iterdir())


def test_unrolled_gets_the_files_and_settings(folder, tmp_path, monkeypatch):
    calls = []
    trainer = SimpleNamespace(train_unrolled=lambda output, **settings: calls.append(settings))
    monkeypatch.setitem(sys.modules, "sepkit.training", trainer)
    start = "--algorithm", "unrolled", "-o", tmp_path / "weights.npz"
    learn(*start)
    learn(*start, folder, "--noise", folder / "one.wav", "--steps", 3, "--seed", 2)
    left_out = dict.fromkeys(["speech", "noise", "steps", "start"])
    assert calls[0] == {**left_out, "seed": 0, "progress": True}
    assert [path.name for path in calls[1]["speech"]] == ["one.wav", "silent.wav", "two.flac"]
    assert (calls[1]["noise"], calls[1]["steps"], calls[1]["seed"]) == ([folder / "one.wav"], 3, 2)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["speech", "speech-shapes"])
def test_the_command_repeats_a_shipped_dictionary(data_folder, tmp_path, name):
    assert learn("--shipped", name, "-o", tmp_path / "again.npz").exit_code == 0
    again, shipped = Dictionary.load(tmp_path / "again.npz"), load_shipped(name)
    assert np.median(cosines(again.atoms, shipped.atoms).max(axis=1)) > 0.95
    errors = [dictionary.origin["held_out_error"] for dictionary in (again, shipped)]
    assert errors[0] == pytest.approx(errors[1], rel=0.02)


@pytest.mark.parametrize("option", ["--iterations=1000000000", "--frames=100000"])
def test_a_huge_option_is_refused_with_its_limit(tmp_path, sound, option):
    sound("a.wav")
    line = ["learn", str(tmp_path / "a.wav"), "-o", str(tmp_path / "a.npz"), option]
    result = CliRunner().invoke(main, line)
    assert result.exit_code == 1
    assert ("100000" if "iter" in option else "256") in result.stderr.partition(", not")[0]
