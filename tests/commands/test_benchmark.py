"""`sepkit benchmark` and `sepkit data`."""

from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest
from click.testing import CliRunner
from nbclient.exceptions import DeadKernelError
from papermill import PapermillExecutionError

from sepkit.audio.recording import TruncatedError
from sepkit.benchmark.notebook import execute_notebook
from sepkit.cli import main


@pytest.fixture
def sepkit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEPKIT_CACHE", str(tmp_path / "cache"))
    return lambda line: CliRunner().invoke(main, line.split())


@pytest.mark.parametrize(
    "line", ["--methods logmse", "--snrs loud", "--per-cel 3", "sweep no.toml"]
)
def test_a_wrong_option_gets_one_line_and_no_work(sepkit, tmp_path, line):
    result = sepkit(f"benchmark {line}")
    assert result.exit_code and len(result.output.strip().splitlines()) == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("error", "line"),
    [
        (PapermillExecutionError(1, 1, "", TruncatedError.__name__, "a.wav is cut", []), "is cut"),
        (PapermillExecutionError(1, 1, "", "MemoryError", "", []), "out of memory"),
        (DeadKernelError("Kernel died"), "the same command goes on"),
    ],
)
def test_a_failure_in_the_kernel_is_one_line(sepkit, monkeypatch, error, line):
    monkeypatch.setattr("papermill.execute_notebook", Mock(side_effect=error))
    result = sepkit("benchmark --methods noisy -o out")
    assert result.exit_code == 1 and line in result.output and result.output.count("\n") == 1


def test_data_counts_what_is_there(sepkit, monkeypatch):
    monkeypatch.delenv("SEPKIT_DATA", raising=False)
    assert "0 of  19 files" in sepkit("data").output


def test_data_download_checks_a_folder_that_is_already_full(sepkit, data_folder):
    assert "12  CC BY 4.0" in sepkit("data download dev").output


def test_data_export_writes_pairs_and_replaces_nothing(sepkit):
    line = "data export out --noises hiss --snrs -5 --snrs 5 --noise-samples"
    assert "Wrote 2 mixtures" in sepkit(line).output
    assert len(list(Path("out").glob("*/*.wav"))) == 6
    assert pd.read_csv("out/mixtures.csv")["snr"].tolist() == [-5, 5]
    assert "not an empty folder" in sepkit(line).output


@pytest.mark.slow
def test_benchmark_runs_the_notebook_and_leaves_tables_and_audio(sepkit):
    result = sepkit("benchmark --methods logmmse --noises keyboard --snrs -5,5 --workers 1")
    assert result.exit_code == 0, result.output
    assert len(pd.read_csv("results/results.csv")) == 4
    assert "Table 3" in Path("results/benchmark.ipynb").read_text(encoding="utf-8")
    assert Path("results/report.html").read_text(encoding="utf-8").count("<audio") == 6
    assert Path("results/tables/table1_sdr.tex").is_file()
    assert list(Path("results/audio/logmmse").glob("*.wav"))


@pytest.mark.slow
def test_papermill_stops_at_a_misspelt_parameter(sepkit):
    with pytest.raises(ValueError, match="did you mean snrs"):
        execute_notebook({"snr": "[0]"}, Path("results"))
    assert not Path("results").exists()
