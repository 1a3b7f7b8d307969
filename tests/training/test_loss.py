import numpy as np
import pytest

from sepkit import demo
from sepkit.enhancers import bands
from sepkit.samples import resample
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
    found = resynthesis.resynthesised(*(torch.tensor(x[None]) for x in (mask, *spectra)))
    low = np.s_[1:-1, : bands.N_LOW_BANDS - 2]  # the edges spill into the treble, or out of it
    for power, signal in ((found.power, cleaned), (found.error_power, cleaned - speech)):
        expected = bands.sum_in_bands(np.abs(stft(signal, RATE, bands.ANALYSIS).T) ** 2)
        np.testing.assert_allclose(power[0][low] ** 0.5, expected[low] ** 0.5, atol=0.2)
    assert found.power.sum() < 0.97 * np.sum(np.abs(masked) ** 2)  # a rough mask loses energy
    low_passed = resample(cleaned, RATE, resynthesis.LOW_RATE)
    assert np.corrcoef(found.samples[0], low_passed)[0, 1] > 0.95


def test_the_recogniser_minds_a_lost_word_more_than_faint_hiss_at_any_level():
    pytest.importorskip("transformers")
    from sepkit.training.recogniser import Misheard

    misheard = Misheard("openai/whisper-tiny", "cpu")
    clean = torch.tensor(demo.speech("english_woman_1", 16000)[None], dtype=torch.float32)
    hissing = clean + 1e-3 * clean.std() * torch.randn(clean.shape)
    holed = clean * (torch.arange(clean.shape[1]) // 8000 != 2)
    assert misheard(clean, clean) == 0
    assert misheard(holed, clean) > 10 * misheard(hissing, clean) > 0
    torch.testing.assert_close(
        misheard(holed / 50, clean / 50), misheard(holed, clean), rtol=0.01, atol=0
    )
