"""The answer to the homework of lesson 02."""

import numpy as np


def delay_invariant_sdr(s, estimate, max_delay):
    """Return (delay in samples, score in dB)."""
    ### BEGIN SOLUTION
    delay = max(range(-max_delay, max_delay + 1), key=lambda d: abs(np.roll(s, d) @ estimate))
    shifted = np.roll(s, delay)
    target = (shifted @ estimate) / (s @ s) * shifted
    return delay, 10 * np.log10(np.sum(target**2) / np.sum((estimate - target) ** 2))
    ### END SOLUTION
