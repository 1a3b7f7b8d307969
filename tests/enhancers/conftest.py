from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest

import sepkit
from sepkit import demo
from sepkit.enhancers import METHODS

SAMPLE_SECONDS = 3


@cache
def _noise(name, rate):
    noise = demo.noise(name, rate)
    return noise / noise.std()


@dataclass(frozen=True)
class Enhancer:
    """A method of the table, with or without a sample of the noise that `mix` adds."""

    name: str
    informed: bool = False

    def __call__(self, audio, rate, noise="hiss", **options):
        return sepkit.enhance(audio, rate, self.name, self.sample(rate, noise), **options)

    def __str__(self):
        return self.name + "+sample" * self.informed

    def sample(self, rate, noise="hiss"):
        return _noise(noise, rate)[: SAMPLE_SECONDS * rate] if self.informed else None


ENHANCERS = [Enhancer(name) for name in METHODS]
ENHANCERS += [Enhancer(name, True) for name, method in METHODS.items() if method.uses_noise]


@pytest.fixture(scope="session", params=ENHANCERS, ids=str)
def enhancer(request):
    return request.param


@pytest.fixture(scope="session")
def mix():
    """Add a demo noise, but not the part that is the sample, at an SNR over the non-zero speech."""

    def add_noise(speech, rate, snr_db, noise="hiss"):
        excerpt = np.resize(_noise(noise, rate)[SAMPLE_SECONDS * rate :], len(speech))
        return speech + excerpt * speech[speech != 0].std() * 10 ** (-snr_db / 20)

    return add_noise
