import numpy as np
import pytest

from sepkit import demo
from sepkit.enhancers.bands import N_BANDS
from sepkit.training import batches
from sepkit.training.batches import BATCH_SIZE, N_FRAMES, POOL_STEPS, Batches, Recordings


@pytest.fixture
def recordings(monkeypatch):
    monkeypatch.setattr(batches, "POOL_SIZE", 30)
    speech = [demo.speech(name, 16000) for name in demo.speech_names()[::8]]
    # Users' folders hold clicks of a few samples, and long silences.
    return Recordings(
        speech, [demo.noise("train", 16000), np.ones(3, "f"), np.eye(1, 99999, dtype="f")[0]]
    )


def test_a_batch_depends_only_on_seed_and_step(recordings):
    in_order = Batches(recordings, seed=1)
    first, later = in_order[0], in_order[POOL_STEPS]
    assert np.array_equal(Batches(recordings, seed=1)[POOL_STEPS], later)
    assert not np.array_equal(first, later)
    assert not np.array_equal(Batches(recordings, seed=2)[0], first)


def test_the_three_powers_belong_to_one_mixture(recordings):
    source = Batches(recordings, seed=0)
    for step in range(5):
        mixture, speech, cross = source[step].astype(float)
        assert mixture.shape == (BATCH_SIZE, N_FRAMES, N_BANDS)
        assert np.isfinite(mixture).all()
        assert (cross**2 <= 1.001 * mixture * speech + 1e-20).all()  # Cauchy-Schwarz
