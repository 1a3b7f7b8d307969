"""Two other denoisers as benchmark plug-ins.

    pip install noisereduce pyrnnoise
    sepkit benchmark --methods default,examples/peers.py:noisereduce,examples/peers.py:rnnoise

Each imports its library when first called, so either works without the other installed.
"""

import numpy as np

from sepkit.benchmark import plugin

RNNOISE_DELAY = 960  # 20 ms at 48 kHz


def noisereduce(audio, sample_rate, **options):
    """Spectral gating, with the library's defaults."""
    from noisereduce import reduce_noise

    return reduce_noise(y=audio, sr=sample_rate, **options)


@plugin(sample_rate=48000)
def rnnoise(audio, sample_rate):
    """Valin's recurrent network, fed 10 ms of 16-bit samples at a time, without its delay."""
    from pyrnnoise import rnnoise as library

    # Resampling can overshoot, and the library's 16-bit output would wrap round.
    scale = 32767 * min(1.0, 0.9 / np.abs(audio).max())
    padding = RNNOISE_DELAY + -len(audio) % library.FRAME_SIZE
    frames = np.rint(np.pad(audio, (0, padding)) * scale).astype(np.int16)
    state = library.create()
    try:
        cleaned = [
            library.process_mono_frame(state, frame)[0]
            for frame in frames.reshape(-1, library.FRAME_SIZE)
        ]
    finally:
        library.destroy(state)
    return np.concatenate(cleaned)[RNNOISE_DELAY:][: len(audio)] / scale
