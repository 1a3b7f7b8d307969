import subprocess
import sys

import numpy as np
import pytest

from sepkit import enhance, separate
from sepkit.enhancers import Estimate, MagnitudeModel, Method, enhance_stream
from sepkit.stft import Analysis, stft

RATE = 8_000
AUDIO = np.random.default_rng(0).standard_normal((3 * RATE + 5, 2))


def gate(setting):
    def estimate(magnitudes):
        return Estimate(1.0 * (magnitudes > 0.1), {"first": magnitudes[:1]}, ["record"])

    return MagnitudeModel(Analysis(), estimate, block_seconds=0.5, overlap_seconds=0.1)


GATE = Method("gate", gate, uses_noise=True)


def test_a_stream_equals_the_whole_even_from_one_reused_buffer():
    def chunks(buffer):
        for piece in np.array_split(AUDIO, 77):
            buffer[: len(piece)] = piece
            yield buffer[: len(piece)]

    streamed = list(enhance_stream(chunks(np.empty((400, 2))), RATE, 2, GATE))
    np.testing.assert_array_equal(np.concatenate(streamed), enhance(AUDIO, RATE, GATE))


def test_a_stream_checks_its_options_at_once_and_its_chunks_later():
    with pytest.raises(ValueError, match="no option 'rank'"):
        enhance_stream(None, RATE, 1, GATE, rank=1)
    with pytest.raises(ValueError, match=r"shape \(samples, 2\), not \(2, 24005\)"):
        list(enhance_stream([AUDIO.T], RATE, 2, GATE))
    with pytest.raises(ValueError, match="NaN"):
        list(enhance_stream([AUDIO * np.nan], RATE, 2, GATE))


def test_separate_lays_the_blocks_parts_on_one_time_axis():
    audio = AUDIO * np.linspace(1, 20, len(AUDIO))[:, None]
    audio[9_000:15_000, 1] = 0
    parts = separate(audio, RATE, GATE)
    np.testing.assert_array_equal(parts.speech, enhance(audio, RATE, GATE))
    np.testing.assert_allclose(parts.speech + parts.noise, audio)
    assert set(parts.history) == {"record"}
    for channel in (0, 1):
        expected = np.abs(stft(audio[:, channel], RATE, Analysis()))
        found = parts.parts["mixture"][channel] * parts.level[channel]
        # Each block loses its own mean, which shows in the lowest bins.
        assert np.linalg.norm((found - expected)[4:]) < 1e-3 * np.linalg.norm(expected)
    assert parts.parts["first"].shape == (2, 1, expected.shape[1])
    assert separate(audio[:, 0], RATE, GATE).parts["first"].shape == (1, expected.shape[1])


@pytest.mark.parametrize("audio", [np.zeros(0), np.zeros(500), np.zeros((1, 2))])
def test_separate_survives_having_nothing_to_model(audio):
    assert separate(audio, RATE, GATE).noise.shape == audio.shape


def test_each_channel_gets_its_own_noise_only_if_the_layouts_match():
    seen = []
    spy = Method(
        "spy", lambda setting: seen.append(setting.noise) or gate(setting), uses_noise=True
    )
    enhance(AUDIO[:10], RATE, spy, AUDIO)
    enhance(AUDIO[:10, 0], RATE, spy, AUDIO)
    enhance(AUDIO[:10], RATE, spy, AUDIO * [0, 1])
    for found, expected in zip(seen, [*AUDIO.T, AUDIO.T.ravel(), *AUDIO.T[[1, 1]]], strict=True):
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"noise": AUDIO[:100]}, "too short"),
        ({"noise": np.zeros(RATE)}, "digital silence"),
        ({"noise": AUDIO.T}, "noise has shape"),
        ({"max_attenuation_db": -6}, "0 or more"),
        ({"max_attenuation_db": np.nan}, "0 or more"),
        ({"method": AUDIO}, "pass a noise sample as noise="),
    ],
)
def test_bad_arguments_name_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        enhance(AUDIO, RATE, **{"method": GATE} | arguments)


def test_importing_sepkit_loads_nothing_heavy():
    heavy = {"scipy", "numba", "pandas", "matplotlib", "librosa", "av", "IPython"}
    code = f"import sys, sepkit; sys.exit(str({heavy} & set(sys.modules) or '') or None)"
    subprocess.run([sys.executable, "-c", code], check=True)
