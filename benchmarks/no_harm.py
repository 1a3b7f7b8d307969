"""What the default method does to speech without noise, and to noise without speech.

python -m benchmarks.no_harm
"""

import numpy as np

import sepkit
from sepkit import demo
from sepkit.benchmark import mixtures
from sepkit.metrics import si_sdr

SECONDS = 10


def clean_speech(rate):
    every_utterance = mixtures("test", noises="car", snrs=0, per_cell="all", sample_rate=rate)
    yield "test speakers", [mixture.clean for mixture in every_utterance]
    yield "demo voices", [demo.speech(name, rate) for name in demo.speech_names()]


def steady_noises(rate):
    yield "white", np.random.default_rng(0).normal(size=SECONDS * rate)
    yield "pink", demo.noise("hiss", rate)
    for mixture in mixtures("test", noises="stationary", snrs=0, per_cell=1, sample_rate=rate):
        yield mixture.noise_type, mixture.noise_sample


def main():
    for rate in (8000, 16000):
        for name, recordings in clean_speech(rate):
            scores = [si_sdr(speech, sepkit.enhance(speech, rate)) for speech in recordings]
            print(
                f"{rate} Hz, clean {name}: SI-SDR mean {np.mean(scores):.1f}, median "
                f"{np.median(scores):.1f}, worst {min(scores):.1f} dB; "
                f"{np.sum(np.less(scores, 25))} of {len(scores)} under 25 dB"
            )
        for name, noise in steady_noises(rate):
            noise = noise[: SECONDS * rate]
            quieter = 20 * np.log10(noise.std() / sepkit.enhance(noise, rate).std())
            print(f"{rate} Hz, {name} alone: {quieter:.1f} dB quieter")


if __name__ == "__main__":
    main()
