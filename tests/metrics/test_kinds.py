"""Metrics of harm, without a reference, of words and of several values, and finding a delay."""

import math
import sys

import numpy as np
import pytest

from sepkit import demo
from sepkit.install import MissingExtraError
from sepkit.metrics import METRICS, Metric, choose_metrics, score, words
from sepkit.metrics.alignment import find_delay

RATE = 16_000
TINY = "wer[model=openai/whisper-tiny]"


@pytest.fixture
def speech():
    return demo.speech("english_woman_1", RATE).astype(float) / 2


def hiss(like, gain):
    return gain * like.std() * np.random.default_rng(0).standard_normal(len(like))


@pytest.mark.parametrize(("gain", "lost"), [(0.33, 0), (0.3, 25), (0, 25)])
def test_harm_counts_the_loud_frames_that_drop_by_over_10_db(gain, lost):
    voice = np.concatenate([np.ones(2 * RATE), np.full(2 * RATE, 0.01)])
    output = voice * np.repeat([gain, 1, 1, 1, 0, 0, 0, 0], RATE // 2)
    expected = {"speech_lost": lost, "level_drop": -10 * math.log10(0.75 + gain**2 / 4)}
    assert score(voice, output, RATE, expected) == pytest.approx(expected)


def test_silence_is_the_worst_harm_and_not_a_missing_score(speech):
    assert set(score(speech, 0 * speech, RATE, ["speech_lost", "level_drop"]).values()) == {100}


def test_estoi_is_repeatable_and_leaves_the_global_generator_alone(speech):
    gated = speech * (np.arange(len(speech)) < RATE)
    np.random.seed(1)  # noqa: NPY002
    first, drawn = score(speech, gated, RATE, "estoi"), np.random.random()  # noqa: NPY002
    assert drawn == np.random.RandomState(1).random()
    assert score(speech, gated, RATE, "estoi") == first


def test_a_function_may_lack_a_reference_read_the_words_and_give_several_values():
    def counts(estimate, sample_rate, transcript):
        return {"samples": len(estimate), "words": len(transcript.split())}

    metric = Metric.from_function("n", counts, higher_is_better=False, sample_rate=8000)
    scores = score(None, np.ones(RATE), RATE, metric, transcript="one two")
    assert scores == {"n_samples": 8000, "n_words": 2}
    assert not scores.metrics["n_words"].higher_is_better
    assert "AttributeError" in score(None, np.ones(RATE), RATE, metric).missing["n"]


@pytest.mark.parametrize(
    ("function", "needs_reference"),
    [
        (lambda a, b, c: 0, True),
        (lambda clean, output, fs=8000: 0, True),
        (lambda *signals: 0, True),
        (lambda audio, fs: 0, False),
        (lambda audio, sample_rate, option=1: 0, False),
    ],
)
def test_the_signature_says_whether_a_reference_is_needed(function, needs_reference):
    assert Metric.from_function("x", function).needs_reference == needs_reference


def test_what_cannot_work_is_refused_before_any_work(speech, monkeypatch):
    with pytest.raises(ValueError, match="cannot be called as"):
        Metric.from_function("x", lambda audio: 0)
    with pytest.raises(ValueError, match="wer needs the clean speech or its words"):
        score(None, speech, RATE, "wer")
    with pytest.raises(ValueError, match="write wer"):
        choose_metrics("wer[tiny]")
    for name, module in (("wer", "jiwer"), ("dnsmos_ovrl", "speechmos")):
        monkeypatch.setitem(sys.modules, module, None)
        with pytest.raises(MissingExtraError, match=f"pip install.* {module}"):
            METRICS[name].check()


@pytest.mark.parametrize(("delay", "polarity"), [(0, 1), (0, -1), (1, 1), (-300, -1)])
def test_a_delay_and_a_polarity_are_found_in_noise(speech, delay, polarity):
    output = polarity * np.roll(speech, delay) + hiss(speech, 0.5)
    assert find_delay(speech, output, RATE) == (delay, polarity)
    assert find_delay(speech, hiss(speech, 1), RATE) == (0, 1)


@pytest.mark.slow
def test_dnsmos_equals_speechmos(speech):
    dnsmos = pytest.importorskip("speechmos.dnsmos")
    noisy = speech + hiss(speech, 0.3)
    theirs = dnsmos.run(noisy, RATE)
    expected = {f"dnsmos_{part}": theirs[f"{part}_mos"] for part in ("sig", "bak", "ovrl")}
    assert score(None, noisy, RATE) == pytest.approx(expected, abs=1e-9)
    assert not score(None, 100 * noisy, RATE).missing


@pytest.mark.slow
def test_word_errors_by_name_and_from_a_folder(speech, tmp_path):
    pytest.importorskip("jiwer")
    pytest.importorskip("transformers")
    said = words.transcribe(speech, RATE, "openai/whisper-tiny", "en").split()
    assert len(said) > 4
    other = " ".join(["zebra", *said[1:]]).upper()
    assert score(None, speech, RATE, TINY, other)["wer"] == pytest.approx(100 / len(said), rel=0.3)
    assert score(speech, hiss(speech, 1), RATE, TINY)["wer"] > 80
    assert score(speech, 0 * speech, RATE, TINY)["wer"] == 100
    past_one_window = np.pad(speech, (29 * RATE, 0)) + np.pad(speech, (0, 29 * RATE))
    assert score(None, past_one_window, RATE, TINY, " ".join(2 * said))["wer"] < 45

    words.load_recogniser("openai/whisper-tiny").save_pretrained(tmp_path / "mine")
    assert score(speech, speech, RATE, f"wer[model={tmp_path / 'mine'}]")["wer"] == 0
    with pytest.raises(ValueError, match="could not load"):
        score(speech, speech, RATE, f"wer[model={tmp_path}]")


@pytest.mark.slow
def test_word_errors_of_a_ctc_recogniser(speech, tmp_path):
    pytest.importorskip("jiwer")
    pytest.importorskip("transformers")
    model = "facebook/wav2vec2-base-960h"
    metric, said = (
        f"wer[model={model}]",
        words.transcribe(speech, RATE, model, "en").lower().split(),
    )
    assert len(said) > 4
    other = " ".join(["zebra,", *said[1:]])
    assert score(None, speech, RATE, metric, other)["wer"] == pytest.approx(100 / len(said))
    assert score(speech, hiss(speech, 1), RATE, metric)["wer"] > 80
    assert score(None, hiss(speech, 1)[:160], RATE, metric, "word")["wer"] == 100
    past_one_window = np.pad(speech, (29 * RATE, 0)) + np.pad(speech, (0, 29 * RATE))
    assert score(None, past_one_window, RATE, metric, " ".join(2 * said))["wer"] < 30

    recogniser = words.load_recogniser(model)
    recogniser.save_pretrained(tmp_path)
    recogniser.model.wav2vec2.save_pretrained(tmp_path)  # without the layer that spells
    with pytest.raises(ValueError, match="neither Whisper nor a CTC"):
        score(speech, speech, RATE, f"wer[model={tmp_path}]")
