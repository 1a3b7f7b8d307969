"""Which mixtures a run has: a pure function of the corpus and the seed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice, zip_longest

import numpy as np

from sepkit.corpora.corpus import EXTRA_FAMILY, Condition, Corpus, Noise, Scene, Utterance
from sepkit.corpora.mixing import LEAD_IN_SECONDS, Recipe, generator

SNRS = (-10.0, -5.0, 0.0, 5.0, 10.0)
PAPER_SAMPLE_RATE = 8000
_LOWEST_FIELD_RATE = 8000  # a telephone's


@dataclass(frozen=True)
class Selection:
    """Which of a corpus's mixtures to make, and how. None leaves the choice to the corpus."""

    split: str = "test"
    noises: tuple[str, ...] | None = None  # types, families or "all"
    snrs: tuple[float, ...] | None = None
    per_cell: int | str | None = None  # for each noise type and SNR, or "all"
    seed: int = 0
    sample_rate: int | None = None
    lead_in: float = LEAD_IN_SECONDS


def select(corpus: Corpus, selection: Selection) -> list[Recipe]:
    """The recipes, cell after cell. A smaller `per_cell` gives a subset."""
    rate = selection.sample_rate or corpus.sample_rate or PAPER_SAMPLE_RATE
    if corpus.conditions:
        return _select_scenes(corpus, selection, rate)
    wanted = selection.per_cell or ("all" if corpus.pairs else 1 if corpus.name == "demo" else 10)
    per_cell = None if wanted == "all" else int(wanted)
    if corpus.pairs:
        return _select_pairs(corpus, selection, per_cell, rate)
    split, seed = selection.split, selection.seed
    utterances = [utterance for utterance in corpus.utterances if utterance.split == split]
    if not utterances:
        raise ValueError(f"{corpus.name} has no speech in the {split} split; choose the other")
    recordings: dict[str, list[Noise]] = {}
    for noise in corpus.noises:
        recordings.setdefault(noise.type, []).append(noise)
    families = {noise.type: noise.family for noise in corpus.noises}

    recipes, lead_in = [], selection.lead_in
    for noise_type in _choose_types(families, selection):
        for snr_db in selection.snrs or SNRS:
            random = generator(seed, split, noise_type, snr_db)
            order, turn = random.permutation(len(utterances)), int(random.integers(1 << 16))
            for index in range(per_cell or len(utterances)):
                name = f"{split}_{noise_type}_{snr_db:g}dB_{index:04d}"
                name += f"_seed{seed}" if seed else ""  # another seed's files must not fit
                utterance = utterances[order[index % len(order)]]
                noise = recordings[noise_type][(turn + index) % len(recordings[noise_type])]
                recipes.append(Recipe(name, utterance, noise, snr_db, rate, lead_in, seed))
    return recipes


def _select_pairs(
    corpus: Corpus, selection: Selection, per_cell: int | None, rate: int
) -> list[Recipe]:
    split, snrs = selection.split, selection.snrs
    types = _choose_types({pair.noise_type: pair.family for pair in corpus.pairs}, selection)
    absent = set(snrs or ()) - {pair.snr_db for pair in corpus.pairs}
    if absent:
        raise ValueError(f"{corpus.name} has no pairs at {min(absent):g} dB; leave snrs out")
    cells: dict[tuple[str, float | None], list[Recipe]] = {}
    for pair in corpus.pairs:
        wanted = pair.noise_type in types and (not snrs or pair.snr_db in snrs)
        if wanted and pair.utterance.split == split:
            recipe = Recipe(pair.name, pair.utterance, pair, pair.snr_db, rate, lead_in=0.0)
            cells.setdefault((pair.noise_type, pair.snr_db), []).append(recipe)
    if not cells:
        raise ValueError(f"{corpus.name} has no such pairs in the {split} split; choose the other")
    return [
        cell[index]
        for labels, cell in cells.items()
        for index in sorted(generator(selection.seed, *labels).permutation(len(cell))[:per_cell])
    ]


def _select_scenes(corpus: Corpus, selection: Selection, rate: int) -> list[Recipe]:
    """A cell is a condition at one SNR. One whose kind of voice the split lacks is left out."""
    split, seed = selection.split, selection.seed
    if rate < _LOWEST_FIELD_RATE:
        raise ValueError(f"{corpus.name} needs a sample_rate of {_LOWEST_FIELD_RATE} or more")
    conditions = {condition.name: condition for condition in corpus.conditions}
    chosen = _choose_types({name: c.family for name, c in conditions.items()}, selection)
    recipes, lead_in = [], selection.lead_in
    for condition in map(conditions.__getitem__, chosen):
        count = None if selection.per_cell == "all" else int(selection.per_cell or condition.count)
        for snr_db in (selection.snrs or condition.snrs) if condition.noise else [None]:
            cell = f"{split}_{condition.name}" + ("" if snr_db is None else f"_{snr_db:g}dB")
            scenes = _scenes(corpus, condition, split, generator(seed, cell))
            for index, (utterance, scene) in enumerate(islice(scenes, count)):
                name = f"{cell}_{index:04d}" + (f"_seed{seed}" if seed else "")
                recipes.append(Recipe(name, utterance, scene, snr_db, rate, lead_in, seed))
    if not recipes:
        raise ValueError(
            f"the {split} split of {corpus.name} has no voice for {', '.join(chosen)}; "
            "choose another condition or the other split"
        )
    return recipes


def _scenes(
    corpus: Corpus, condition: Condition, split: str, random: np.random.Generator
) -> Iterator[tuple[Utterance, Scene]]:
    """Use each utterance once at most. Speakers take turns, and so do noises and rooms."""
    voices = [u for u in corpus.utterances if (u.split, u.style) == (split, condition.style)]
    size = condition.sentences
    passages = [
        [tuple(said[start : start + size]) for start in range(0, len(said), size)]
        for said in _shuffled_groups(voices, lambda utterance: utterance.speaker, random)
    ]
    noises = [noise for noise in corpus.noises if noise.split in (None, split)]
    noise_turns = cycle(_in_turn(_shuffled_groups(noises, lambda noise: noise.type, random)))
    rooms = [room for room in corpus.rooms if room.split == split]
    room_turns = cycle(map(cycle, _shuffled_groups(rooms, lambda room: room.type, random)))
    for first, *sequel in _in_turn(passages):
        noise = next(noise_turns) if condition.noise == "recorded" else None
        room = next(next(room_turns)) if condition.effect == "room" else None
        yield first, Scene(condition, tuple(sequel), noise, room)


def _shuffled_groups[Item](
    items: list[Item], key: Callable[[Item], str], random: np.random.Generator
) -> list[list[Item]]:
    groups: dict[str, list[Item]] = {}
    for index in random.permutation(len(items)):
        groups.setdefault(key(items[index]), []).append(items[index])
    return list(groups.values())


def _in_turn[Item](groups: Iterable[list[Item]]) -> list[Item]:
    """The first of each group, then the second of each, and so on."""
    return [item for turn in zip_longest(*groups) for item in turn if item is not None]


def _choose_types(families: dict[str, str], selection: Selection) -> list[str]:
    """Expand names of types, names of families and "all" to noise types."""
    if not selection.noises:
        return [name for name in families if families[name] != EXTRA_FAMILY] or list(families)
    chosen = []
    for wanted in selection.noises:
        members = [name for name, family in families.items() if wanted in (family, "all")]
        found = [wanted] if wanted in families else members
        if not found:
            known = ", ".join(dict.fromkeys([*families, *families.values(), "all"]))
            raise ValueError(f"unknown noise {wanted!r}; choose from {known}")
        chosen += found
    untuned = [name for name in chosen if families[name] == EXTRA_FAMILY]
    if untuned and selection.split == "dev":
        raise ValueError(f"the noise {untuned[0]} takes no part in tuning; use the test split")
    return list(dict.fromkeys(chosen))
