"""The answer to the homework of lesson 01."""

import numpy as np


def tone_frequency(first, second, hop, sample_rate):
    """Return the tone's frequency in hertz, from two consecutive complex (N/2 + 1,) columns."""
    ### BEGIN SOLUTION
    n_fft = 2 * (len(first) - 1)
    k = np.argmax(abs(first))
    expected = 2 * np.pi * k * hop / n_fft
    surplus = np.angle(second[k] * first[k].conj() * np.exp(-1j * expected))
    return (expected + surplus) * sample_rate / (2 * np.pi * hop)
    ### END SOLUTION
