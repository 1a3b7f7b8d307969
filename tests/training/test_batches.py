import numpy as np
import pytest

from sepkit import demo
from sepkit.enhancers import bands
from sepkit.stft import stft
from sepkit.training import noises, voices
from sepkit.training.batches import BATCH_SIZE, Batches
from sepkit.training.draws import RATE
from sepkit.training.recordings import Recordings, clean_target
from sepkit.training.sources import N_FRAMES
from sepkit.training.spectra import band_products, short_spectrum


@pytest.fixture(scope="module")
def recordings():
    speech = [demo.speech(name, RATE) for name in demo.speech_names()[::8]]
    # Users' folders hold clicks of a few samples, and long silences.
    odd = [np.ones(3, "f"), np.eye(1, 299_999, dtype="f")[0]]
    return Recordings(speech, [demo.noise("train", RATE), *odd])


def test_a_batch_depends_only_on_seed_and_step(recordings):
    in_order = Batches(recordings, seed=1)
    first, later = in_order[0][0], in_order[3][0]
    assert np.array_equal(Batches(recordings, seed=1)[3][0], later)
    assert not np.array_equal(first, later)
    assert not np.array_equal(Batches(recordings, seed=2)[0][0], first)


def test_the_three_powers_belong_to_one_mixture(recordings):
    source = Batches(recordings, seed=0)
    for step in range(5):
        (Y, S), powers, hints = source[step]
        np.testing.assert_allclose(band_products(S, S), powers[1], rtol=1e-3, atol=1e-12)
        np.testing.assert_allclose(band_products(Y, Y), powers[0], rtol=1e-3, atol=1e-12)
        mixture, speech, cross = powers.astype(float)
        assert mixture.shape == (BATCH_SIZE, N_FRAMES, bands.N_BANDS)
        assert np.isfinite(powers).all()
        assert np.abs(hints).max() <= 5
        assert (cross**2 <= 1.001 * mixture * speech + 1e-20).all()  # Cauchy-Schwarz


def test_short_spectra_mix_as_the_signals_do():
    speech, noise = np.random.default_rng(0).normal(size=(2, 4 * RATE)) * [[1], [2]]
    short = short_spectrum(speech, 1) + short_spectrum(noise, 1j)
    whole = bands.sum_in_bands(np.abs(stft(speech + noise, RATE, bands.ANALYSIS).T) ** 2)
    found, low = band_products(short, short), bands.N_LOW_BANDS
    np.testing.assert_allclose(found[:, :low], whole[:, :low], rtol=1e-2, atol=0.1)
    np.testing.assert_allclose(found.sum(axis=0), whole.sum(axis=0), rtol=0.06)


def test_a_target_loses_its_rumble_and_hiss_and_keeps_its_words():
    rng = np.random.default_rng(0)
    speech = np.pad(demo.speech("italian_man_1", RATE), RATE)
    rumble = np.sin(2 * np.pi * 20 / RATE * np.arange(len(speech)))
    cleaned = clean_target(speech + speech.std() * (rumble + rng.normal(size=len(speech)) / 50))
    assert cleaned[-RATE // 2 :].std() < speech.std() / 500
    assert cleaned.std() == pytest.approx(speech.std(), rel=0.05)


def test_a_whisper_has_no_pitch_and_a_song_has_one():
    def periodicity(signal):
        power = np.abs(stft(signal, RATE, bands.ANALYSIS)) ** 2
        correlation = np.fft.irfft(power, axis=0)
        return correlation[RATE // 900 : RATE // 70].max(axis=0).sum() / correlation[0].sum()

    speech, rng = demo.speech("english_woman_1", RATE), np.random.default_rng(0)
    assert periodicity(voices.whispered(rng, speech)) < 0.55
    assert periodicity(voices.sung(rng, speech)) > 0.75


def test_a_whisper_clicks_where_it_starts_abruptly():
    formants = np.zeros((385, 126), np.float32)  # a second, in frames 8 ms apart
    formants[:, 50:90] = 1
    energy = voices._plosives(np.random.default_rng(0), formants, RATE) ** 2
    assert energy[int(0.37 * RATE) : int(0.43 * RATE)].sum() > 0.99 * energy.sum() > 0


def test_rumble_lies_below_the_voice():
    for seed in range(5):
        power = np.abs(np.fft.rfft(noises.rumble(np.random.default_rng(seed), RATE))) ** 2
        assert power[:400].sum() > 0.9 * power.sum()
