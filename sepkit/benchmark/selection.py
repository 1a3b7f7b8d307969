"""Which mixtures a run has: a pure function of the corpus and the seed."""

from collections.abc import Iterator, Sequence

from sepkit.benchmark.corpus import SPLITS, Corpus, Noise, standard_corpus
from sepkit.benchmark.mixing import LEAD_IN_SECONDS, Mixture, Recipe, generator, mix

SNRS = (-10.0, -5.0, 0.0, 5.0, 10.0)
UNTUNED_FAMILY = "extra"


def mixtures(
    split: str = "dev",
    *,
    corpus: Corpus | None = None,
    noises: Sequence[str] | None = None,
    snrs: Sequence[float] | None = None,
    per_cell: int | None = 1,
    seed: int = 0,
    sample_rate: int = 8000,
    lead_in: float = LEAD_IN_SECONDS,
) -> Iterator[Mixture]:
    """Yield `per_cell` mixtures for each noise type and SNR, from the standard corpus by default.

    `noises` names types or families; by default, all but the "extra" family.
    """
    corpus = corpus or standard_corpus()
    return map(mix, select(corpus, split, noises, snrs, per_cell, seed, sample_rate, lead_in))


def select(
    corpus: Corpus,
    split: str,
    noises: Sequence[str] | None,
    snrs: Sequence[float] | None,
    per_cell: int | None,
    seed: int,
    sample_rate: int,
    lead_in: float,
) -> list[Recipe]:
    """The recipes, cell after cell. A smaller `per_cell` gives a subset; None, every utterance."""
    if split not in SPLITS:
        raise ValueError(f"split must be one of {', '.join(SPLITS)}, not {split!r}")
    if corpus.pairs:
        return _select_pairs(corpus, split, noises, snrs, per_cell, seed, sample_rate)
    utterances = [utterance for utterance in corpus.utterances if utterance.split == split]
    if not utterances:
        raise ValueError(f"{corpus.name} has no speech in the {split} split; choose the other")
    recordings: dict[str, list[Noise]] = {}
    for noise in corpus.noises:
        recordings.setdefault(noise.type, []).append(noise)
    families = {noise.type: noise.family for noise in corpus.noises}

    recipes = []
    for noise_type in _choose_types(families, noises, split):
        for snr_db in map(float, snrs or SNRS):
            random = generator(seed, split, noise_type, snr_db)
            order, turn = random.permutation(len(utterances)), int(random.integers(1 << 16))
            for index in range(per_cell or len(utterances)):
                name = f"{split}_{noise_type}_{snr_db:g}dB_{index:04d}"
                name += f"_seed{seed}" if seed else ""  # another seed's files must not fit
                utterance = utterances[order[index % len(order)]]
                noise = recordings[noise_type][(turn + index) % len(recordings[noise_type])]
                recipes.append(Recipe(name, utterance, noise, snr_db, sample_rate, lead_in, seed))
    return recipes


def _select_pairs(
    corpus: Corpus,
    split: str,
    noises: Sequence[str] | None,
    snrs: Sequence[float] | None,
    per_cell: int | None,
    seed: int,
    sample_rate: int,
) -> list[Recipe]:
    types = _choose_types({pair.noise_type: pair.family for pair in corpus.pairs}, noises, split)
    absent = set(snrs or ()) - {pair.snr_db for pair in corpus.pairs}
    if absent:
        raise ValueError(f"{corpus.name} has no pairs at {min(absent):g} dB; leave snrs out")
    cells: dict[tuple[str, float | None], list[Recipe]] = {}
    for pair in corpus.pairs:
        wanted = pair.noise_type in types and (not snrs or pair.snr_db in snrs)
        if wanted and pair.utterance.split == split:
            recipe = Recipe(pair.name, pair.utterance, pair, pair.snr_db, sample_rate, lead_in=0.0)
            cells.setdefault((pair.noise_type, pair.snr_db), []).append(recipe)
    if not cells:
        raise ValueError(f"{corpus.name} has no such pairs in the {split} split; choose the other")
    return [
        cell[index]
        for labels, cell in cells.items()
        for index in sorted(generator(seed, *labels).permutation(len(cell))[:per_cell])
    ]


def _choose_types(families: dict[str, str], noises: Sequence[str] | None, split: str) -> list[str]:
    """Expand names of types, names of families and "all" to noise types."""
    if not noises:
        return [name for name in families if families[name] != UNTUNED_FAMILY] or list(families)
    chosen = []
    for wanted in noises:
        found = [name for name, family in families.items() if wanted in (name, family, "all")]
        if not found:
            known = ", ".join(dict.fromkeys([*families, *families.values(), "all"]))
            raise ValueError(f"unknown noise {wanted!r}; choose from {known}")
        chosen += found
    untuned = [name for name in chosen if families[name] == UNTUNED_FAMILY]
    if untuned and split == "dev":
        raise ValueError(f"the noise {untuned[0]} takes no part in tuning; use the test split")
    return list(dict.fromkeys(chosen))
