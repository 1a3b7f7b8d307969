"""The kinds of fault that users of other denoisers report, tried on every method."""

from dataclasses import replace

import numpy as np
import pytest

from sepkit import demo, enhance, solvers
from sepkit.dictionaries.shipped import load_shipped
from sepkit.enhancers import METHODS, enhance_stream
from sepkit.enhancers.channels import Channels
from sepkit.metrics import si_sdr
from sepkit.samples import resample

RATE = 16_000
LEAD_IN = RATE // 4
SPEECH = np.pad(demo.speech("english_woman_1")[: 2 * RATE], (LEAD_IN, 0))


def decibels(signal, reference):
    return 10 * np.log10(np.sum(signal**2) / np.sum(reference**2) + 1e-30)


def kept_db(speech, clean):
    """The gain on the speech, apart from whatever noise is left."""
    return 20 * np.log10(max(np.dot(speech, clean) / np.dot(speech, speech), 1e-9))


def band(signal, rate, low, high):
    frequencies = np.fft.rfftfreq(len(signal), 1 / rate)
    spectrum = np.fft.rfft(signal) * ((low <= frequencies) & (frequencies < high))
    return np.fft.irfft(spectrum, len(signal))


def promises_quality(enhancer):
    """Plain RPCA is here to be studied: it has no model of speech."""
    return enhancer.name != "rpca"


@pytest.fixture(scope="module")
def noisy(mix):
    return mix(SPEECH, RATE, snr_db=0)


@pytest.fixture(scope="module")
def clean(enhancer, noisy):
    return enhancer(noisy, RATE)


def test_a_transposed_array_is_refused(enhancer):
    with pytest.raises(ValueError, match=r"\(samples, channels\)"):
        enhancer(np.ones((2, 16_000)), RATE)


def test_channels_stay_apart_and_nothing_cancels(enhancer, noisy, clean, mix):
    other = mix(np.resize(demo.speech("italian_man_1"), len(noisy)), RATE, snr_db=10)
    result = enhancer(np.stack([noisy, -noisy, other], axis=1), RATE)
    for channel, alone in zip(result.T, (clean, -clean, enhancer(other, RATE)), strict=True):
        assert decibels(channel - alone, alone) < -60


def test_int16_float_and_very_quiet_float_agree(enhancer, noisy):
    integers = np.round(noisy / np.abs(noisy).max() * 32_767).astype(np.int16)
    floats = (integers / 32_768).astype(np.float32)
    expected = enhancer(floats, RATE)
    assert decibels(enhancer(integers, RATE) - expected, expected) < -50
    assert decibels(1000 * enhancer(floats * 0.001, RATE) - expected, expected) < -50


def test_any_length_is_kept(enhancer, noisy):
    blocks = Channels(1, 8_000, enhancer.name, enhancer.sample(8_000), None, {})
    for length in (0, 1, 100, 800, blocks.step + blocks.overlap + 1):
        result = enhancer(np.resize(noisy, length), 8_000)
        assert result.shape == (length,)
        assert np.isfinite(result).all()


def test_silence_throughout_stays_silence(enhancer):
    assert not enhancer(np.zeros(RATE), RATE).any()


@pytest.mark.parametrize("place", [0, RATE], ids=["before", "inside"])
def test_digital_silence_does_not_spoil_the_rest(enhancer, noisy, clean, place):
    result = enhancer(np.insert(noisy, place, np.zeros(RATE)), RATE)
    assert np.isfinite(result).all()
    assert np.abs(result[place + RATE // 4 : place + 3 * RATE // 4]).max() < 1e-6
    rest = np.delete(result, slice(place, place + RATE))
    assert si_sdr(SPEECH, rest) > si_sdr(SPEECH, clean) - 1


def test_noise_is_reduced_and_stays_so_when_enhanced_again(enhancer, noisy, clean):
    again = enhancer(clean, RATE)
    assert np.isfinite(again).all()
    if promises_quality(enhancer):
        assert si_sdr(SPEECH, clean) > si_sdr(SPEECH, noisy) + 2
        assert si_sdr(SPEECH, again) > si_sdr(SPEECH, noisy) + 2


def test_empty_bands(enhancer, noisy):
    speech, telephone = band(SPEECH, RATE, 300, 3400), band(noisy, RATE, 300, 3400)
    sample = band(enhancer.sample(RATE), RATE, 300, 3400) if enhancer.informed else None
    result = enhance(telephone, RATE, enhancer.name, sample)
    assert decibels(band(result, RATE, 4000, 8001), result) < -30
    if promises_quality(enhancer):
        assert si_sdr(speech, result) > si_sdr(speech, telephone) + 2


def test_speech_from_the_first_sample_with_no_pause_is_kept(enhancer, mix):
    pieces = demo.speech("italian_man_2")[: 5 * RATE // 2].reshape(-1, RATE // 10)
    energies = np.sum(pieces**2, axis=1)
    speech = pieces[energies > energies.max() / 100].ravel()
    result = enhancer(mix(speech, RATE, snr_db=15), RATE)
    assert np.isfinite(result).all()
    if promises_quality(enhancer):
        assert kept_db(speech, result) > -3
        assert kept_db(speech[:LEAD_IN], result[:LEAD_IN]) > -3


def test_max_attenuation(enhancer, noisy):
    none, some, much = (enhancer(noisy, RATE, max_attenuation_db=limit) for limit in (0, 6, 20))
    np.testing.assert_array_equal(none, noisy)
    pause = slice(0, LEAD_IN - 500)
    assert -6.5 < decibels(some[pause], noisy[pause]) < -1
    assert -20.5 < decibels(much[pause], noisy[pause]) < decibels(some[pause], noisy[pause]) - 0.5


@pytest.mark.parametrize("name", ["english_woman_2", "english_man_2"])
def test_nearly_clean_speech_keeps_its_level(enhancer, mix, name):
    speech = np.pad(demo.speech(name), (LEAD_IN, 0))
    change = decibels(enhancer(mix(speech, RATE, snr_db=30), RATE), speech)
    assert change < 1
    if promises_quality(enhancer):
        assert change > -1


@pytest.mark.parametrize("rate", [8_000, 44_100])
def test_another_rate_than_the_dictionary(enhancer, mix, rate):
    has_dictionary = "dictionary" in METHODS[enhancer.name].options
    options = {"dictionary": load_shipped("speech")} if has_dictionary else {}
    speech = resample(SPEECH, RATE, rate)
    noisy = mix(speech, rate, snr_db=0)
    result = enhancer(noisy, rate, **options)
    assert result.shape == noisy.shape
    if promises_quality(enhancer):
        assert si_sdr(speech, result) > si_sdr(speech, noisy) + 2


def test_a_48_khz_voice_keeps_its_top_octaves(enhancer, mix):
    speech = resample(SPEECH, RATE, 48_000)
    # The demo set stops at 8 kHz, so its fricatives are copied to 16-20 kHz.
    shifted = band(speech, 48_000, 4000, 8000) * np.cos(np.pi / 2 * np.arange(len(speech)))
    top = band(shifted, 48_000, 16_000, 20_000)
    result = enhancer(mix(speech + top, 48_000, snr_db=30), 48_000)
    assert kept_db(top, result) > (-3 if promises_quality(enhancer) else -20)


def test_blocks_stream_lazily_and_leave_no_step(enhancer):
    rate, sample = 8_000, enhancer.sample(8_000)
    blocks = Channels(1, rate, enhancer.name, sample, None, {})
    time = np.arange(blocks.step * 3 // 2 + blocks.overlap + 2 * rate) / rate
    # A slow swell, so that the blocks differ in level, under which any click stands out.
    audio = (np.sin(2 * np.pi * 220 * time) * (1 + time))[:, None]
    chunks = iter(np.array_split(audio, len(audio) // 1000))
    stream = enhance_stream(chunks, rate, 1, enhancer.name, sample, max_attenuation_db=20)
    first = next(stream)
    assert chunks.__length_hint__() > 0
    result = np.concatenate([first, *stream])[:, 0]
    assert len(result) == len(audio)
    # This filter cancels a steady 220 Hz tone, and leaves whatever is sudden.
    sudden = np.abs(np.convolve(result, [1, -2 * np.cos(2 * np.pi * 220 / rate), 1], "same"))
    for seam in (blocks.step, blocks.step + blocks.overlap):
        assert sudden[seam - 2 : seam + 2].max() <= sudden[seam - 2000 : seam - 2].max() * 2 + 1e-4


def test_a_dc_offset_is_removed_and_harmless(enhancer, noisy, clean):
    result = enhancer(noisy + 0.5, RATE)
    assert abs(result.mean()) < 0.25
    assert decibels(result - result.mean() - clean + clean.mean(), clean) < -40


def test_mains_hum_is_removed_or_harmless(enhancer, noisy, clean):
    angles = 2 * np.pi * np.outer(np.arange(len(noisy)) / RATE, [50, 100, 150])
    hum = np.sin(angles) @ [1, 0.3, 0.2] * SPEECH.std()
    result = enhancer(noisy + hum, RATE)
    assert kept_db(hum, result) < 0.5
    speech, with_hum, without = (band(x, RATE, 200, RATE) for x in (SPEECH, result, clean))
    assert si_sdr(speech, with_hum) > si_sdr(speech, without) - 1


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_rpca_recovers_a_planted_matrix_at_any_scale(scale):
    rng = np.random.default_rng(0)
    low_rank = scale * rng.standard_normal((80, 2)) @ rng.standard_normal((2, 100))
    spikes = scale * rng.choice([-10, 0, 10], low_rank.shape, p=[0.025, 0.95, 0.025])
    found = solvers.rpca(low_rank + spikes)
    assert decibels(found.L - low_rank, low_rank) < -60
    assert decibels(found.S - spikes, spikes) < -60


@pytest.mark.parametrize("coder", ["omp", "lars"])
@pytest.mark.parametrize("fault", ["unscaled atoms", "duplicate atoms", "too many non-zeros"])
def test_awkward_atoms_give_right_codes_or_are_refused(coder, fault):
    atoms = np.linalg.qr(np.random.default_rng(0).standard_normal((20, 6)))[0]
    signal = atoms[:, [1, 4]] @ np.array([[2.0], [-1.0]])
    given, n_nonzero = {
        "unscaled atoms": (atoms * [1, 0.01, 3, 50, 7, 1], 2),
        "duplicate atoms": (np.hstack([atoms, atoms]), 3),
        "too many non-zeros": (atoms, 9),
    }[fault]
    try:
        codes = getattr(solvers, coder)(signal, given, n_nonzero=n_nonzero)
    except ValueError as error:
        assert "norm" in str(error) or "n_nonzero" in str(error)
    else:
        np.testing.assert_allclose(given @ codes, signal, atol=1e-6)


@pytest.mark.parametrize("name", ["whle", "whls", "sparse-coding", "nmf"])
def test_a_dictionary_may_have_unscaled_or_duplicate_atoms(name, noisy):
    shipped = load_shipped("speech")
    scales = 2.0 ** np.random.default_rng(0).integers(-8, 8, shipped.n_atoms)
    results = [
        enhance(noisy[:RATE], RATE, name, dictionary=replace(shipped, atoms=shipped.atoms * scale))
        for scale in (1, scales)
    ]
    assert decibels(results[1] - results[0], results[0]) < -60
    doubled = replace(shipped, atoms=np.tile(shipped.atoms, 2))
    assert np.isfinite(enhance(noisy[:RATE], RATE, name, dictionary=doubled)).all()
