"""Manifests, mixtures, the runner and the report (lesson 13)."""

from sepkit.benchmark.corpus import Corpus, training_noise, training_speech
from sepkit.benchmark.mixing import Mixture
from sepkit.benchmark.selection import mixtures

__all__ = ["Corpus", "Mixture", "mixtures", "training_noise", "training_speech"]
