"""Cutting a long recording into blocks must not show in the result."""

import numpy as np
import pytest

from sepkit import demo
from sepkit.metrics import sdr

pytestmark = pytest.mark.slow
RATE = 8_000


def utterances(names):
    """Each at one level, after a pause of 0.25 s."""
    clips = [demo.speech(name, RATE) for name in names]
    return [np.pad(0.05 * clip / clip.std(), (RATE // 4, 0)) for clip in clips]


def test_blocks_cost_under_0_3_db_on_a_minute(enhancer, mix):
    pieces = utterances(demo.speech_names()[:19])
    speech = np.concatenate(pieces)
    assert len(speech) > 55 * RATE
    noisy = mix(speech, RATE, snr_db=5, noise="train")
    cut = np.split(noisy, np.cumsum([len(piece) for piece in pieces[:-1]]))
    one_by_one = np.concatenate([enhancer(piece, RATE, "train") for piece in cut])
    assert sdr(speech, enhancer(noisy, RATE, "train")) > sdr(speech, one_by_one) - 0.3


@pytest.mark.parametrize("event", ["pause", "bang"])
def test_an_event_does_not_change_the_speech_around_it(enhancer, mix, event):
    pieces = utterances([f"english_man_{number}" for number in (1, 2, 3, 4)])
    before, after = np.concatenate(pieces[:2]), np.concatenate(pieces[2:])
    speech = np.concatenate([before, np.zeros(RATE // 2, np.float32), after])
    noisy = mix(speech, RATE, snr_db=5)
    middle = len(before) + RATE // 4

    expected = enhancer(noisy, RATE)
    if event == "pause":
        pause = np.resize((noisy - speech)[::-1], 15 * RATE)
        result = enhancer(np.insert(noisy, middle, pause), RATE)
        result = np.delete(result, slice(middle, middle + len(pause)))
    else:
        decay = np.exp(-np.arange(RATE // 5) / (0.02 * RATE))
        bang = 100 * speech.std() * decay * np.random.default_rng(0).standard_normal(len(decay))
        result = enhancer(noisy + np.pad(bang, (middle, len(noisy) - middle - len(bang))), RATE)

    for start in (len(before) - 2 * RATE, len(speech) - len(after)):
        side = slice(start, start + 2 * RATE)
        assert sdr(speech[side], result[side]) > sdr(speech[side], expected[side]) - 1
        assert abs(20 * np.log10(result[side].std() / expected[side].std())) < 1
