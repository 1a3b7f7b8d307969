import numpy as np
import pytest

import sepkit
from sepkit import demo
from sepkit.dictionaries.shipped import load_shipped
from sepkit.metrics import si_sdr

pytestmark = pytest.mark.filterwarnings("error")
each_extension = pytest.mark.parametrize("extension", ["shift_invariant", "adapt"])


@each_extension
@pytest.mark.parametrize("rate", [8000, 44_100])
def test_reduces_noise_in_its_own_way(extension, rate, mix):
    speech = demo.speech("italian_man_1", rate)[: 2 * rate]
    noisy = mix(speech, rate, snr_db=0, noise="keyboard")
    result = sepkit.separate(noisy, rate, "whle", **{extension: True})
    assert si_sdr(speech, result.speech) > si_sdr(speech, noisy) + 3
    assert si_sdr(sepkit.enhance(noisy, rate, "whle"), result.speech) < 50
    parts = result.parts
    assert parts["codes"].shape[1] == parts["mixture"].shape[1]
    assert np.linalg.norm(parts["residual"]) < 0.6 * np.linalg.norm(parts["mixture"])


@each_extension
def test_nearly_clean_speech_keeps_its_level(extension, mix):
    for name in ("english_woman_2", "english_man_2"):
        speech = np.pad(demo.speech(name, 8000), (2000, 0))
        cleaned = sepkit.enhance(mix(speech, 8000, snr_db=30), 8000, "whle", **{extension: True})
        assert abs(20 * np.log10(cleaned.std() / speech.std())) < 1


@each_extension
def test_survives_few_frames_empty_bands_and_other_dictionaries(extension):
    noise = np.random.default_rng(0).normal(size=2000)
    single_frames = {"dictionary": load_shipped("speech")}
    cases = [(noise[:2], {}), (noise[:300], {}), (np.sin(np.arange(2000) * np.pi / 4), {})]
    cases += [(noise, single_frames), (noise, {"preset": "paper"})]
    for signal, options in cases:
        cleaned = sepkit.enhance(signal, 8000, "whle", **options, **{extension: True})
        assert cleaned.shape == signal.shape
        assert np.isfinite(cleaned).all()


@pytest.mark.parametrize("other", [{"shift_invariant": True}, {"solver": "admm"}])
def test_two_solvers_at_once_are_refused(other):
    with pytest.raises(ValueError, match="choose one"):
        sepkit.enhance(np.zeros(100), 8000, "whle", adapt=True, **other)
