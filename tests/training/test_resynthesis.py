import numpy as np
import pytest

from sepkit.enhancers import bands
from sepkit.stft import istft, stft
from sepkit.training.draws import RATE
from sepkit.training.spectra import short_spectrum

torch = pytest.importorskip("torch")
resynthesis = pytest.importorskip("sepkit.training.resynthesis")
pytestmark = pytest.mark.slow


def test_training_hears_what_the_inverse_stft_makes_of_a_mask():
    rng = np.random.default_rng(0)
    speech, noise = rng.normal(size=(2, RATE))
    mask = rng.random((51, bands.N_BANDS), dtype=np.float32)
    masked = bands.spread_over_bins(mask).T * stft(speech + noise, RATE, bands.ANALYSIS)
    cleaned = istft(masked, RATE, bands.ANALYSIS, RATE)

    spectra = (short_spectrum(x, 1) for x in (speech + noise, speech))
    kept, error = resynthesis.resynthesised(*(torch.tensor(x[None]) for x in (mask, *spectra)))
    low = np.s_[1:-1, : bands.N_LOW_BANDS - 2]  # the edges spill into the treble, or out of it
    for power, signal in ((kept, cleaned), (error, cleaned - speech)):
        expected = bands.sum_in_bands(np.abs(stft(signal, RATE, bands.ANALYSIS).T) ** 2)
        np.testing.assert_allclose(power[0][low] ** 0.5, expected[low] ** 0.5, atol=0.2)
    assert kept.sum() < 0.97 * np.sum(np.abs(masked) ** 2)  # a rough mask loses energy
