"""Real runs, on real worker processes."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

from sepkit import benchmark, demo
from sepkit.benchmark import Results
from sepkit.benchmark.export import export_mixtures
from sepkit.benchmark.folder import Journal
from sepkit.benchmark.peers import PACKAGES, PEERS
from sepkit.benchmark.report.literature import VOICEBANK_NOISY
from sepkit.benchmark.settings import RunSettings
from sepkit.benchmark.sweeps import run_sweep
from sepkit.corpora.downloads import is_present
from sepkit.corpora.manifests import voicebank_corpus
from sepkit.metrics import si_sdr

PLUGINS = """
import os, time
import numpy as np
from threadpoolctl import threadpool_info
from sepkit.benchmark import plugin
from sepkit.enhancers import Estimate, MagnitudeModel, Method
from sepkit.stft import Analysis

with open("loads.txt", "a") as log:
    print(os.getpid(), file=log)

def smooth(audio, rate, mix=0.5):
    return audio + mix * np.convolve(audio, [0.5, 0, 0.5], "same")

def slow(audio, rate):
    time.sleep(0.2)
    return audio

def spoils_its_input(audio, rate):
    audio += 0.01 * np.random.randn(len(audio))
    return audio

def raises(audio, rate):
    raise RuntimeError("no\\nluck")

def nan(audio, rate):
    return audio * np.nan

def short(audio, rate):
    return audio[:10]

def dies(audio, rate):
    if audio[0] > 0:
        os._exit(1)
    return audio

def grows(audio, rate, kept=[]):
    kept.append(np.ones(310_000_000, np.uint8))
    time.sleep(1.1)
    return audio

def late(audio, rate):
    return np.pad(audio, (80, 0))

@plugin(sample_rate=16000)
def wide(audio, rate):
    assert rate == 16000 and len(audio) == 8000
    assert all(pool["num_threads"] == 1 for pool in threadpool_info())
    return audio

def informed(audio, rate, noise):
    assert len(noise) > rate
    return audio

def build(setting, *, top: int = 64):
    return MagnitudeModel(Analysis(), lambda Y: Estimate((np.indices(Y.shape)[0] < top) * 1.0))

model = Method("model", build)

def upside_down(audio, rate):
    return -audio

@plugin(higher_is_better=False)
def size(estimate, rate):
    return {"peak": np.abs(estimate).max(), "power": np.var(estimate)}

def broken(reference, estimate, rate):
    raise SystemExit("no model")

def picky(reference, estimate, rate):
    assert not np.array_equal(estimate[:80], np.zeros(80)), "starts late"
    return np.abs(estimate).max()
"""


@pytest.fixture(autouse=True)
def plugins(own_folders):
    Path("mine.py").write_text(PLUGINS)


def same_scores(first, second):
    pd.testing.assert_frame_equal(*(x.rows.drop(columns="cpu_seconds") for x in (first, second)))


def test_plug_ins_are_scored_and_failures_cost_their_own_rows(pairs):
    names = [
        "spoils_its_input",
        "raises",
        "nan",
        "short",
        "late",
        "upside_down",
        "wide",
        "model[top=32]",
        "smooth",
    ]
    pairs |= {
        "methods": [f"mine:{name}" for name in names],
        "metrics": "si_sdr,mine:picky,mine:broken",
    }
    with pytest.warns(UserWarning) as warned:
        results = benchmark.run(**pairs)
    said = "\n".join(str(warning.message) for warning in warned)
    assert "raises failed on 4 of 4 mixtures (RuntimeError: no luck)" in said
    assert "late is 10 ms late" in said and said.count("delay") == 1
    assert "upside_down has its polarity inverted" in said and said.count("polarity") == 1
    assert "broken gave no score at all (SystemExit: no model)" in said
    assert len(Path("loads.txt").read_text().split()) == 2  # here, and in the one worker

    scores = results.scores("si_sdr")
    assert list(scores.columns[scores.isna().any()]) == ["raises", "nan", "short"]
    clean, noisy = (soundfile.read(f"pairs/{x}/s0_1.wav")[0] for x in ("clean", "noisy"))
    smoothed = noisy + 0.5 * np.convolve(noisy, [0.5, 0, 0.5], "same")
    assert scores["noisy"]["s0_1"] == pytest.approx(si_sdr(clean, noisy))
    assert scores["smooth"]["s0_1"] == pytest.approx(si_sdr(clean, smoothed), abs=1e-4)
    assert (scores["model[top=32]"] < scores["noisy"] - 3).all()
    assert results.rows.query("method == 'late'")["missing"].str.contains("starts late").all()

    same_scores(results, Results.load("out"))
    method, _, mixture = results.examples()[-1]
    assert {path.parent.name for path in Path("out/audio").glob(f"*/{mixture}.wav")} >= {
        method,
        "noisy",
        "clean-speech",
    }
    with pytest.warns(UserWarning):
        assert benchmark.run(**pairs).computed == 0
        assert benchmark.run(**pairs, retry_failed=True).computed == 12


def test_a_method_that_kills_its_worker_costs_only_its_own_rows(pairs, sound):
    for index in range(4):
        sound(f"pairs/noisy/s{index}_1.wav", np.linspace(0.5 if index == 1 else -0.5, 0.1, 4000))
    with pytest.warns(UserWarning, match=r"dies failed on 1 of 4 mixtures \(the method killed"):
        results = benchmark.run(**pairs, methods="mine:dies,mine:smooth")
    failed = results.rows[results.rows["si_sdr"].isna()]
    assert failed[["mixture", "method"]].to_numpy().tolist() == [["s1_1", "dies"]]


@pytest.mark.slow
def test_a_worker_that_grows_is_replaced_quietly(pairs, recwarn):
    pytest.importorskip("psutil")
    results = benchmark.run(**pairs, methods="mine:grows")
    assert results.rows["si_sdr"].notna().all()
    assert len(Path("loads.txt").read_text().split()) > 2
    assert not recwarn.list


def test_scores_do_not_depend_on_the_number_of_workers(pairs):
    pairs |= {"methods": "mine:spoils_its_input,ideal-mask"}
    same_scores(benchmark.run(**pairs), benchmark.run(**pairs | {"workers": 2, "output": "two"}))


def test_a_line_that_a_kill_cut_short_is_skipped(tmp_path):
    path = tmp_path / "journal.jsonl"
    Journal(path).record("a", {"sdr": 1.0})
    Journal(path).record("b", {"sdr": 2.0})
    path.write_bytes(path.read_bytes()[:-5])
    Journal(path).record("c", {"sdr": 3.0})
    assert Journal(path) == {"a": {"sdr": 1.0}, "c": {"sdr": 3.0}}


def test_exported_mixtures_come_back_as_a_method():
    choice = {"noises": "hiss", "snrs": "0,5", "metrics": "si_sdr", "workers": 1}
    assert export_mixtures(RunSettings.check(**choice), Path("export")) == 2
    shutil.copytree("export/noisy", "theirs")
    next(Path("theirs").glob("*5dB*")).unlink()
    with pytest.warns(UserWarning, match="lacks 1 of 2|failed on 1 of 2"):
        results = benchmark.run(**choice, methods="theirs,mine:informed", save_audio=True)
    scores = results.scores("si_sdr")
    np.testing.assert_allclose(scores["theirs"], [scores["noisy"].iloc[0], np.nan], atol=0.01)
    assert results.record["methods"]["informed"]["informed"] and scores["informed"].notna().all()
    assert len(list(Path("results/audio").rglob("*.wav"))) == 7
    with pytest.raises(ValueError, match="no file named like a mixture"):
        benchmark.run(**choice, methods="theirs", seed=1)


def test_a_sweep_runs_on_the_development_split_only(pairs):
    text = 'corpus="pairs"\nmetrics=["si_sdr"]\nmethods=[{method="mine:smooth", mix=[0, 1]}]\n'
    Path("mix.toml").write_text(text)
    run_sweep("mix.toml", workers=1)
    summary = pd.read_csv("mix.csv", index_col=0)["si_sdr"]
    assert summary["noisy"] == summary["smooth[mix=0]"] > summary["smooth[mix=1]"]
    Path("mix.toml").write_text(text + 'split="test"')
    with pytest.raises(ValueError, match="dev split"):
        run_sweep("mix.toml")


def test_a_sweep_never_replaces_the_manifest_that_shares_its_name(pairs):
    manifest = "method,clean,noisy\nx,pairs/clean/s0_1.wav,pairs/noisy/s0_1.wav\n"
    Path("set.csv").write_text(manifest)
    Path("set.toml").write_text('corpus="set.csv"\nmethods="noisy"\nmetrics="si_sdr"')
    with pytest.raises(ValueError, match="rename the sweep"):
        run_sweep("set.toml")
    assert Path("set.csv").read_text() == manifest


def test_real_recordings_are_scored_by_metrics_that_need_no_reference(pairs):
    real = {"noisy_folder": "pairs/noisy", "workers": 1, "methods": "mine:smooth"}
    results = benchmark.run(**real, metrics="mine:size")
    assert results.metrics == ["size_peak", "size_power"]
    assert (results.gains("size_peak")["smooth"] < 0).all()  # it is larger, and less is better
    growth = results.scores("size_peak").eval("smooth - noisy")
    assert results.examples() == [
        ("smooth", "best", growth.idxmin()),
        ("smooth", "worst", growth.idxmax()),
    ]
    page = benchmark.write_report(results).read_text(encoding="utf-8")
    assert "No method beats the noisy input" in page and page.count("<audio") == 4
    for wrong in ({"metrics": "sdr"}, {"metrics": "mine:size", "methods": "ideal-mask"}):
        with pytest.raises(ValueError, match="needs the clean speech"):
            benchmark.run(**real | wrong)


def test_results_of_format_version_1_load_and_are_what_a_run_gives_today():
    shutil.copytree(Path(__file__).with_name("version_1"), "results")
    old = Results.load("results")
    assert old.scores("sdr").loc["test_hiss_0dB_0000", "wiener"] == pytest.approx(3.2982645891)
    assert "wiener" in benchmark.write_report(old).read_text(encoding="utf-8")
    with pytest.warns(UserWarning, match="moved to"):
        new = benchmark.run(
            methods=old.methods, noises="hiss,keyboard", snrs=[0, 5], metrics="sdr,stoi", workers=1
        )
    for metric in new.metrics:
        np.testing.assert_allclose(new.scores(metric), old.scores(metric), atol=1e-3)
    pd.testing.assert_frame_equal(Results.load("results/earlier/1").rows, old.rows)


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    addresses = dict.fromkeys(("dashboard_address", "worker_dashboard_address"), "127.0.0.1:0")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", **addresses
    ) as started:
        yield started.scheduler_address


@pytest.mark.slow
@pytest.mark.parametrize("on_dask", [False, True])
def test_a_killed_run_is_finished_by_the_same_call(pairs, on_dask, request):
    pairs |= {"methods": "mine:slow,mine:spoils_its_input"}
    there = pairs | {"scheduler": request.getfixturevalue("cluster") if on_dask else None}
    script = f"from sepkit import benchmark; benchmark.run(**{there!r})"
    journal = Path("out/journal.jsonl")
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while not (journal.exists() and journal.stat().st_size):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    done = len(Journal(journal))
    resumed = benchmark.run(**there)
    assert 0 < done < 12 and resumed.computed == 12 - done
    same_scores(resumed, benchmark.run(**pairs | {"output": "whole"}))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*(failed on|moved to|output of)")
def test_a_dask_cluster_survives_a_crash_and_sees_edited_code(pairs, sound, cluster):
    for index in range(4):
        sound(f"pairs/noisy/s{index}_1.wav", np.linspace(0.5 if index == 1 else -0.5, 0.1, 4000))
    Path("outer.py").write_text("import inner\ndef shift(audio, rate): return audio + inner.STEP")
    pairs |= {"methods": "mine:spoils_its_input,mine:dies,outer:shift", "workers": None}
    for step in (0.1, 0.25):
        Path("inner.py").write_text(f"STEP = {step}")
        there = benchmark.run(**pairs, scheduler=cluster)
    assert there.computed == 4 and (there.rows["error"] != "").sum() == 1
    same_scores(there, benchmark.run(**pairs | {"output": "here", "workers": 1}))


@pytest.mark.slow
@pytest.mark.parametrize("name", PEERS)
def test_a_peer_is_a_row_by_name_and_in_step_with_its_input(name):
    pytest.importorskip(PACKAGES[name])
    rows = benchmark.run(methods=name, noises="hiss", snrs=0, metrics="sdr").rows
    assert rows["delay_ms"][1] == 0 and rows["sdr"][1] > rows["sdr"][0] + 1


@pytest.mark.slow
def test_the_voicebank_preset_gives_that_fields_table(sound):
    pytest.importorskip("pesq")
    for name in ("english_man_1", "russian_woman_1"):
        clean = 0.5 * demo.speech(name, 48000)
        sound(f"vb/clean_testset_wav/{name}.wav", clean, 48000)
        noisy = clean + 0.1 * demo.noise("hiss", 48000)[: len(clean)]
        sound(f"vb/noisy_testset_wav/{name}.wav", noisy, 48000)
    results = benchmark.run(corpus="vb", preset="voicebank", methods="ideal-mask", workers=1)
    means = results.rows.groupby("method")[results.metrics].mean()
    assert " ".join(means) == "pesq_wb stoi estoi si_sdr segmental_snr csig cbak covl"
    assert (means.loc["ideal-mask"] > means.loc["noisy"]).all()
    assert "pesq_wb 1.97" in benchmark.write_report(results).read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_noisy_row_of_voicebank_is_the_published_one(data_folder):
    pytest.importorskip("pesq")
    if not is_present(voicebank_corpus().pairs[0].noisy, data_folder):
        pytest.skip("VoiceBank-DEMAND is not in SEPKIT_DATA")
    results = benchmark.run(corpus="voicebank", methods="noisy", metrics=list(VOICEBANK_NOISY))
    means = {
        name: round(results.rows[name].mean(), results.digits(name)) for name in results.metrics
    }
    assert means == VOICEBANK_NOISY and len(results.rows) == 824
