from pathlib import Path

import numpy as np
import pytest

import sepkit
from sepkit import demo
from sepkit.audio import write_audio
from sepkit.enhancers import bands
from sepkit.enhancers.weights import Weights, shipped_weights
from sepkit.solvers.unrolled import unrolled
from sepkit.training import batches, train_unrolled
from sepkit.training.draws import RATE
from sepkit.training.initial import initial_weights
from sepkit.training.recordings import Recordings

torch = pytest.importorskip("torch")
fit = pytest.importorskip("sepkit.training.fit")
objective = pytest.importorskip("sepkit.training.objective")
pytestmark = pytest.mark.slow


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SIZE", 3)
    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 2)
    write_audio(tmp_path / "speech.wav", demo.speech("italian_man_1", 16000), 16000)
    write_audio(tmp_path / "noise.wav", demo.noise("train", 16000), 16000)
    return {"speech": [tmp_path / "speech.wav"], "noise": [tmp_path / "noise.wav"]}


def test_pytorch_and_numpy_run_the_same_model():
    Y = np.random.default_rng(0).uniform(0.1, 0.6, (30, bands.N_BANDS)).astype(np.float32)
    arrays = shipped_weights().arrays
    *_, expected = unrolled(np, Y, arrays)
    tensors = {name: torch.tensor(array) for name, array in arrays.items()}
    *_, found = unrolled(objective.TorchArrays(), torch.tensor(Y), tensors)
    np.testing.assert_allclose(found.M, expected.M, atol=1e-3)


@pytest.mark.parametrize("limits", [(0.0, np.inf), (0.0, 2.0)])
def test_the_fast_clip_has_the_gradient_of_clip(limits):
    x = torch.linspace(-3, 3, 50, requires_grad=True)
    (fast,) = torch.autograd.grad(objective.TorchArrays.clip(x, *limits).square().sum(), x)
    (plain,) = torch.autograd.grad(torch.clip(x, *limits).square().sum(), x)
    assert torch.equal(fast, plain)


def test_training_from_random_weights_lowers_the_error(files, tmp_path):
    recordings = Recordings([demo.speech("italian_man_1", RATE)], [demo.noise("train", RATE)])
    batch = _, powers, hints = batches.Batches(recordings, 0)[0]
    start = initial_weights(0, n_atoms=16, n_patch_atoms=8)
    settings = {"learning_rate": 0.05, "checkpoint": tmp_path / "state", "identity": ""}
    trained = fit.fit(start, [batch] * 40, steps=40, **settings)

    def error_db(arrays):
        *_, last = unrolled(np, bands.compress(powers[0]), arrays, list(hints))
        mixture, speech, cross = powers
        errors = (last.M**2 * mixture - 2 * last.M * cross + speech).sum(axis=(1, 2))
        return 10 * np.log10(errors / mixture.sum(axis=(1, 2))).mean()

    assert error_db(trained) < error_db(start) - 1


def test_own_recordings_start_from_the_shipped_weights(files, tmp_path):
    train_unrolled(tmp_path / "own.npz", steps=3, **files)
    own, shipped = Weights.load(tmp_path / "own.npz").arrays, shipped_weights().arrays
    assert 0 < max(np.abs(own[name] - shipped[name]).max() for name in shipped) < 0.01
    noisy = demo.noise("hiss", 16000)[:16000]
    assert np.isfinite(sepkit.enhance(noisy, 16000, weights=tmp_path / "own.npz")).all()
    assert not list(tmp_path.glob("*.checkpoint"))


def test_a_stopped_run_resumes_to_the_same_weights(files, tmp_path, monkeypatch):
    whole = train_unrolled(tmp_path / "whole.npz", steps=5, **files)
    draw, drawn = batches.Batches.__getitem__, []

    def stop_once(self, step):
        drawn.append(step)
        if drawn == [0, 1, 2, 3]:
            raise KeyboardInterrupt
        return draw(self, step)

    monkeypatch.setattr(batches.Batches, "__getitem__", stop_once)
    with pytest.raises(KeyboardInterrupt):
        train_unrolled(tmp_path / "resumed.npz", steps=5, **files)
    with pytest.raises(ValueError, match="from a run with other"):
        train_unrolled(tmp_path / "resumed.npz", steps=5, seed=1, **files)
    resumed = train_unrolled(tmp_path / "resumed.npz", steps=5, **files)
    assert drawn == [0, 1, 2, 3, 2, 3, 4]
    for name, array in whole.arrays.items():
        assert np.array_equal(resumed.arrays[name], array)


def test_without_recordings_it_starts_from_random_weights(files, tmp_path, monkeypatch):
    for kind in ("speech", "noise"):
        monkeypatch.setattr(f"sepkit.corpora.training_{kind}", lambda k=kind: [(files[k][0], "")])
    monkeypatch.setattr("sepkit.corpora.wider_training", lambda kind: [])
    weights = train_unrolled(tmp_path / "new.npz", steps=4, seed=3)
    start = initial_weights(3)
    assert 0 < max(np.abs(weights.arrays[name] - start[name]).max() for name in start) < 0.01
    assert not list(tmp_path.glob("*.checkpoint"))


def test_weights_of_version_1_can_be_trained_further(files, tmp_path):
    stored = Path(__file__).parents[1] / "stored" / "weights-1.npz"
    grown = train_unrolled(tmp_path / "grown.npz", steps=1, start=stored, **files)
    Y = np.random.default_rng(0).uniform(0.1, 0.6, (30, bands.N_BANDS)).astype(np.float32)
    *_, fourth, fifth = unrolled(np, Y, grown.arrays)
    *_, old = unrolled(np, Y, Weights.load(stored).arrays)
    np.testing.assert_allclose(fourth.M, old.M, atol=0.02)
    assert fifth.M.shape == Y.shape


def test_a_muon_update_has_singular_values_near_one():
    from sepkit.training.muon import orthogonalised

    X = torch.tensor(np.random.default_rng(0).normal(size=(40, 12)) * np.geomspace(1, 10, 12))
    U, _, Vt = torch.linalg.svd(X, full_matrices=False)
    np.testing.assert_allclose(U.T @ orthogonalised(X) @ Vt.T, np.eye(12), atol=0.35)
