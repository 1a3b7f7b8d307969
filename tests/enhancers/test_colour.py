import numpy as np
import pytest
from scipy import signal

import sepkit
from sepkit import demo
from sepkit.dictionaries.shipped import load_shipped
from sepkit.enhancers.methods.shared.colour import colour_atoms
from sepkit.enhancers.pipeline import model_input
from sepkit.metrics import si_sdr

RATE = 8000
HERTZ = [0, 100, 200, 300, 500, 1000, 2000, 3000, 3400, 3700, 4000]
DECIBELS = np.array([-60, -36, -18, -10, -6, -3.5, 0, 2.5, 1, -12, -40])
HANDSET = signal.firwin2(129, HERTZ, 10 ** (DECIBELS / 20), fs=RATE)


def mixtures(channel, step=3):
    for name in demo.speech_names()[::step]:
        speech = np.pad(signal.lfilter(channel, 1, demo.speech(name, RATE)), 1500)
        noise = signal.lfilter(channel, 1, demo.noise("train", RATE))[: len(speech)]
        yield speech, speech + noise * speech.std() / noise.std() * 10 ** (-15 / 20)


@pytest.mark.parametrize("method", ["whle", "whls", "sparse-coding", "nmf"])
def test_telephone_speech_at_15_db_is_not_taken_for_noise(method):
    scores = [si_sdr(s, sepkit.enhance(noisy, RATE, method)) for s, noisy in mixtures(HANDSET)]
    assert np.mean(scores) > 14


@pytest.mark.parametrize("method", ["sparse-coding", "nmf"])
def test_a_loud_sh_through_a_handset_is_not_learned_as_noise(method):
    clips = dict(zip(demo.speech_names(), mixtures(HANDSET, step=1), strict=True))
    for name in ("russian_woman_3", "russian_woman_4", "russian_woman_7", "italian_man_2"):
        speech, noisy = clips[name]
        assert si_sdr(speech, sepkit.enhance(noisy, RATE, method)) > 13


@pytest.mark.parametrize("method", ["whle", "whls", "sparse-coding", "nmf"])
def test_a_voice_with_its_bass_is_treated_as_before(method):
    for _, noisy in mixtures([1.0], step=8):
        on, off = (sepkit.enhance(noisy, RATE, method, channel=on) for on in (True, False))
        np.testing.assert_array_equal(on, off)


def test_atoms_take_the_handsets_colour_but_not_that_of_noise_alone():
    dictionary = load_shipped("speech-shapes")
    atoms, analysis = dictionary.atoms_at(RATE), dictionary.analysis
    voices = np.concatenate([noisy for _, noisy in mixtures(HANDSET)])
    coloured, caution = colour_atoms(atoms, model_input(voices, RATE, analysis), analysis)
    gains = 20 * np.log10(coloured.sum(axis=1) / atoms.sum(axis=1))
    for hertz in (250, 400, 1600, 2500):
        expected = np.interp(hertz, HERTZ, DECIBELS + 3.5)
        assert gains[round(hertz / analysis.bin_hz)] == pytest.approx(expected, abs=7)
    assert gains[7] < -10 and caution > 0.9

    hiss = model_input(signal.lfilter(HANDSET, 1, demo.noise("hiss", RATE)), RATE, analysis)
    assert colour_atoms(atoms, hiss, analysis)[0] is atoms
