import numpy as np
import pytest

import sepkit
from sepkit import demo
from sepkit.dictionaries.observations import draw_observations
from sepkit.stft import Analysis

RATE = 8000


@pytest.fixture(scope="module")
def speech():
    return demo.speech("english_woman_1", RATE)


@pytest.mark.parametrize("algorithm", ["ksvd", "idl", "nmf"])
def test_learning_lowers_the_held_out_error_and_is_seeded(algorithm):
    voice = [demo.speech(name, RATE) for name in demo.speech_names()]
    first, again, other = (
        sepkit.learn_dictionary(voice, RATE, algorithm, 24, n_iter=8, seed=seed)
        for seed in (0, 0, 1)
    )
    assert first.atoms.shape == (257, 24)
    assert first.origin["held_out_error"] < first.origin["held_out_history"][0]
    np.testing.assert_array_equal(first.atoms, again.atoms)
    assert not np.allclose(first.atoms, other.atoms)


def test_level_layout_and_silent_or_empty_recordings_do_not_matter(speech):
    def learn(recordings):
        return sepkit.learn_dictionary(recordings, RATE, "nmf", 8, n_iter=3, n_frames=2).atoms

    padded = iter([np.zeros(0), np.zeros(RATE), np.c_[0 * speech, 1e-3 * speech]])
    np.testing.assert_allclose(learn(padded), learn(speech), atol=1e-3)


def test_a_short_recording_gets_fewer_atoms_by_default(speech):
    dictionary = sepkit.learn_dictionary(speech[:RATE], RATE, n_iter=2)
    assert 1 <= dictionary.n_atoms <= dictionary.origin["observations"] / 3


def test_observations_are_drawn_evenly_and_held_out_ones_are_not_trained_on():
    time = np.arange(5 * RATE) / RATE
    hiss = 0.01 * np.random.default_rng(0).standard_normal(len(time))
    tones = [np.sin(2 * np.pi * hertz * time) + hiss for hertz in (500, 1000, 2000)]
    data = draw_observations(tones, RATE, Analysis(), 1, 300, 0)
    assert (data.training.shape, data.held_out.shape, data.seconds) == ((129, 300), (129, 30), 15)
    assert np.bincount(data.training.argmax(axis=0))[[16, 32, 64]].min() > 80
    assert np.unique(np.c_[data.training, data.held_out], axis=1).shape[1] == 330


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"algorithm": "svd"}, "unknown algorithm"),
        ({"n_atoms": 0}, "n_atoms"),
        ({"n_atoms": 2, "n_nonzero": 3}, "n_nonzero"),
        ({"n_atoms": 20, "max_observations": 10}, "max_observations"),
        ({"n_iter": 2.5}, "whole number"),
        ({"sparsity": 1}, "no option 'sparsity'"),
        ({"algorithm": "nmf", "sparsity": np.nan}, "sparsity"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_read(arguments, message):
    untouched = (pytest.fail("a recording was read") for _ in range(1))
    with pytest.raises(ValueError, match=message):
        sepkit.learn_dictionary(untouched, RATE, **arguments)


def test_too_little_sound_is_explained(speech):
    for recordings, message in ([], "silent"), (speech[:200], "short"), (speech, "atoms at most"):
        with pytest.raises(ValueError, match=message):
            sepkit.learn_dictionary(recordings, RATE, n_atoms=512)
