"""The dictionaries that come with the package, and the recipes that made them.

`sepkit learn --shipped NAME -o FILE` repeats a recipe on the training speakers.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from sepkit.dictionaries.dictionary import Dictionary
from sepkit.stft import Analysis

FOLDER = Path(__file__).with_name("data")


@dataclass(frozen=True)
class DictionaryRecipe:
    """The arguments of `learn_dictionary`, and how much of the training split it reads."""

    sample_rate: int
    options: Mapping[str, Any]
    n_speakers: int | None = None
    per_speaker: int | None = None

    def choose[Utterance](self, utterances: Iterable[tuple[str, Utterance]]) -> list[Utterance]:
        """From (speaker, utterance) pairs, the first utterances of the speakers who have most."""
        by_speaker = defaultdict(list)
        for speaker, utterance in utterances:
            by_speaker[speaker].append(utterance)
        speakers = sorted(by_speaker.values(), key=len, reverse=True)[: self.n_speakers]
        return [utterance for spoken in speakers for utterance in spoken[: self.per_speaker]]


RECIPES = {
    # Single frames, for nmf.
    "speech": DictionaryRecipe(
        16_000,
        {
            "algorithm": "nmf",
            "n_atoms": 256,
            "analysis": Analysis(64, 16),
            "sparsity": 5.0,
            "max_observations": 12_000,
            "n_iter": 40,
        },
        per_speaker=2,
    ),
    # Blocks of three frames, for sparse-coding, whle and whls. With one atom a block, K-SVD is a
    # clustering, whose atoms stay whole, non-negative pieces of speech that noise cannot borrow.
    "speech-shapes": DictionaryRecipe(
        16_000,
        {
            "algorithm": "ksvd",
            "n_atoms": 384,
            "analysis": Analysis(64, 32),
            "n_frames": 3,
            "n_nonzero": 1,
            "max_observations": 24_000,
            "n_iter": 10,
        },
        per_speaker=2,
    ),
    # As Chen and Ellis describe theirs; they give no window, pre-emphasis or sparsity weight.
    "paper": DictionaryRecipe(
        8_000,
        {
            "algorithm": "nmf",
            "n_atoms": 1000,
            "analysis": Analysis(32, 10, "hann", pre_emphasis=0.97),
            "sparsity": 3.0,
            "max_observations": 16_000,
            "n_iter": 40,
        },
        n_speakers=20,
        per_speaker=10,
    ),
}


@cache
def load_shipped(name: str) -> Dictionary:
    """One of the dictionaries in `RECIPES`. Its atoms are shared, so they are read-only."""
    if name not in RECIPES:
        raise ValueError(f"no shipped dictionary is called {name!r}; choose {', '.join(RECIPES)}")
    dictionary = Dictionary.load(FOLDER / f"{name}.npz")
    dictionary.atoms.flags.writeable = False
    return dictionary
