import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sepkit.enhancers.blocks import join, split


@given(
    length=st.integers(0, 300),
    step=st.integers(10, 60),
    overlap=st.integers(0, 10),
    cuts=st.lists(st.integers(0, 300)),
)
@settings(deadline=None, derandomize=True)
def test_blocks_ignore_the_chunking_and_join_to_the_input(length, step, overlap, cuts):
    audio = np.arange(2.0 * length).reshape(length, 2)
    blocks = list(split(np.split(audio, sorted(cuts)), step, overlap))
    for index, block in enumerate(blocks[:-1]):
        np.testing.assert_array_equal(block, audio[index * step :][: step + overlap])
    assert len(blocks[-1]) <= 1.5 * step + overlap
    assert len(blocks) == 1 or len(blocks[-1]) >= step // 2 + overlap
    joined = np.concatenate(list(join((block.copy() for block in blocks), overlap)))
    np.testing.assert_array_equal(joined, audio)


def test_blocks_that_disagree_are_faded_smoothly():
    joined = np.concatenate(list(join([np.zeros((300, 1)), np.ones((300, 1))], 100)))[:, 0]
    assert (len(joined), joined[200], joined[299]) == (500, 0, 1)
    assert 0 <= np.diff(joined).min() <= np.diff(joined).max() < 0.02


def test_no_chunks_give_no_blocks():
    assert not list(join(split([], 10, 2), 2))
