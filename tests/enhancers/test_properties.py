"""What holds for every method on any input at all."""

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from sepkit import demo

SPEECH = demo.speech("english_man_1")[8_000:]
SIGNALS = {
    "speech": lambda rng, n: SPEECH[:n] + 0.01 * rng.standard_normal(n),
    "noise": lambda rng, n: rng.standard_normal(n),
    "tone": lambda rng, n: np.sin(rng.uniform(0.01, 3) * np.arange(n)),
    "clicks": lambda rng, n: 1.0 * (rng.random(n) < 0.002),
    "square": lambda rng, n: np.arange(n) // 37 % 2 - 0.5,
    "gated": lambda rng, n: rng.standard_normal(n) * (np.arange(n) // 900 % 2),
    "fading": lambda rng, n: rng.standard_normal(n) * np.logspace(0, -12, n),
    "constant": lambda rng, n: np.full(n, rng.integers(2) / 4),
}


@st.composite
def recordings(draw):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    length = draw(st.sampled_from([3000, 6001, 700, 257, 2, 0]))
    kinds = draw(st.lists(st.sampled_from(list(SIGNALS)), min_size=1, max_size=2))
    audio = np.stack([SIGNALS[kind](rng, length) for kind in kinds], axis=1)
    audio = audio.astype(draw(st.sampled_from([np.float32, np.float64])))
    return audio[:, 0] if len(kinds) == 1 and draw(st.booleans()) else audio


# Powers of two scale a float exactly, so that any change in the result is the method's doing.
@given(
    audio=recordings(),
    rate=st.sampled_from([16_000, 8_000, 11_025, 44_100, 192_000]),
    gain=st.sampled_from([2.0**-40, 2.0**-10, 2.0**15, 2.0**70]),
)
@settings(max_examples=20, deadline=None, derandomize=True, phases=[Phase.generate])
def test_shape_finite_gain_unmodified_and_repeatable(enhancer, audio, rate, gain):
    original = audio.copy()
    with np.errstate(divide="raise", over="raise", invalid="raise"):
        clean = enhancer(audio, rate)

    assert (clean.shape, clean.dtype) == (audio.shape, audio.dtype)
    assert np.isfinite(clean).all()
    assert np.linalg.norm(clean) <= 1.5 * np.linalg.norm(audio)
    np.testing.assert_array_equal(audio, original)
    assert not np.shares_memory(clean, audio)
    np.testing.assert_array_equal(enhancer(audio, rate), clean)
    np.testing.assert_allclose(enhancer(audio * gain, rate) / gain, clean, atol=1e-5)
