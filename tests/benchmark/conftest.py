import numpy as np
import pytest
import soundfile


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test touches the user's cache or the working folder."""
    monkeypatch.setenv("SEPKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def sound(tmp_path):
    """Write half a second of seeded noise, or the given samples, below tmp_path."""

    def write(name, samples=None, rate=8000, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if samples is None:
            samples = 0.1 * np.random.default_rng(list(name.encode())).standard_normal(rate // 2)
        soundfile.write(path, samples, rate, **options)
        return samples

    return write


@pytest.fixture
def pairs(sound):
    """The parameters of a quick run on four pairs."""
    for index in range(4):
        clean = sound(f"pairs/clean/s{index}_1.wav")
        noise = 0.05 * np.random.default_rng(index).standard_normal(len(clean))
        sound(f"pairs/noisy/s{index}_1.wav", clean + noise)
    return {"corpus": "pairs", "metrics": "si_sdr", "workers": 1, "output": "out"}
