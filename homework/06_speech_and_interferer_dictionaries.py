"""The answer to the homework of lesson 06."""

import numpy as np


def worst_flaw(speech_atoms, noise_atoms):
    """Return e of shape (M,) and length 1. Both arguments have M rows, and atoms in columns."""
    ### BEGIN SOLUTION
    to_codes = np.linalg.pinv(np.hstack([speech_atoms, noise_atoms]))
    to_speech = speech_atoms @ to_codes[: speech_atoms.shape[1]]
    return np.linalg.svd(to_speech)[2][0]
    ### END SOLUTION
