"""`sepkit learn`: a dictionary from recordings, a shipped dictionary again, or unrolled weights."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sepkit.storage import check_writable

if TYPE_CHECKING:
    import numpy as np

    from sepkit.dictionaries import Dictionary

_EXISTING = click.Path(exists=True, path_type=Path)
_COUNT = click.IntRange(min=1)
_FOR_UNROLLED = {"noise", "steps", "start"}


@click.command(name="learn", short_help="Learn a dictionary, or train the unrolled model.")
@click.argument("recordings", nargs=-1, type=_EXISTING)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The .npz file to write.",
)
@click.option(
    "--algorithm",
    type=click.Choice(["ksvd", "idl", "nmf", "unrolled"]),
    help="The learner.  [default: ksvd]",
)
@click.option("--atoms", type=_COUNT, help="[default: 512, or fewer for little sound]")
@click.option("--frames", type=_COUNT, help="Frames in an atom.  [default: 1]")
@click.option("--frame-ms", type=float, help="Length of a frame.  [default: 64]")
@click.option(
    "--hop-ms", type=float, help="From one frame to the next.  [default: a quarter frame]"
)
@click.option("--sample-rate", type=int, help="Rate to learn at.  [default: 16000]")
@click.option("--iterations", type=_COUNT, help="[default: ksvd 30, idl 15, nmf 40]")
@click.option("--n-nonzero", type=_COUNT, help="ksvd, idl: atoms in a code.  [default: 3]")
@click.option("--incoherence", type=float, help="idl: weight on alike atoms.  [default: 0.01]")
@click.option("--sparsity", type=float, help="nmf: l1 weight on the codes.  [default: 5]")
@click.option("--max-observations", type=_COUNT, help="Blocks to draw.  [default: 12000]")
@click.option("--noise", multiple=True, type=_EXISTING, help="unrolled: noise to train with.")
@click.option("--steps", type=_COUNT, help="unrolled: training steps.")
@click.option("--start", type=_EXISTING, help="unrolled: the weights to begin at.")
@click.option("--seed", type=click.IntRange(min=0), help="[default: 0]")
@click.option("--shipped", metavar="NAME", help="Repeat the recipe of a shipped dictionary.")
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
def command(
    recordings: tuple[Path, ...], output: Path, overwrite: bool, quiet: bool, **options: Any
) -> None:
    """Learn a dictionary from RECORDINGS (files or folders) of one source: a voice, or a noise.

    `sepkit enhance` takes the result as --dictionary or --noise-dictionary. With `--algorithm
    unrolled` it trains that model's weights instead, by default on the project's training data.
    """
    given = {name: value for name, value in options.items() if value not in (None, ())}
    _check_output(output, overwrite)
    if given.get("algorithm") == "unrolled":
        _refuse(given.keys() - _FOR_UNROLLED - {"algorithm", "seed"}, "--algorithm unrolled")
        _train_unrolled(recordings, output, given, quiet)
        return

    if "shipped" in given:
        _refuse(given.keys() - {"shipped"}, "--shipped")
        if recordings:
            raise click.UsageError("--shipped reads the training speakers; give no recordings")
        dictionary = _repeat_recipe(given["shipped"], quiet)
    else:
        _refuse(given.keys() & _FOR_UNROLLED, "a dictionary")
        if not recordings:
            raise click.UsageError("give the files or folders to learn from")
        dictionary = _learn(_audio_files(recordings), given, quiet)
    dictionary.save(output, half_precision="shipped" in given)
    click.echo(
        f"Wrote {output}: {dictionary.n_atoms} atoms from {dictionary.origin['seconds']:g} s of "
        f"sound, held-out error {dictionary.origin['held_out_error']:.3f}"
    )


def _refuse(names: set[str], purpose: str) -> None:
    if names:
        raise click.UsageError(f"--{min(names).replace('_', '-')} does not go with {purpose}")


def _check_output(output: Path, overwrite: bool) -> None:
    """Find out now, and not after the learning, that the result could not be kept."""
    if output.suffix.lower() != ".npz":
        raise ValueError(f"the output's name must end in .npz, unlike {output}")
    if output.exists() and not overwrite:
        raise ValueError(f"{output} exists; choose another name, or add --overwrite")
    check_writable(output)


def _audio_files(paths: Sequence[Path]) -> list[Path]:
    from sepkit.audio import find_audio_files

    files: dict[Path, Path] = {}
    for path in paths:
        found = find_audio_files(path) if path.is_dir() else [path]
        if not found:
            raise ValueError(f"{path} holds no recordings")
        files |= {file.resolve(): file for file in found}
    return list(files.values())


def _read(files: Sequence[Path], sample_rate: int, quiet: bool) -> Iterator[np.ndarray]:
    """Each file as (samples, channels): mixing down could cancel the sound."""
    from tqdm import tqdm

    from sepkit.audio import read_audio
    from sepkit.samples import as_samples, resample

    for file in tqdm(files, desc="Reading", unit="file", disable=quiet):
        audio, file_rate = read_audio(file)
        yield resample(as_samples(audio, str(file)), file_rate, sample_rate)


def _learn(files: Sequence[Path], given: dict[str, Any], quiet: bool) -> Dictionary:
    from sepkit.dictionaries.learn import DEFAULT_ANALYSIS, learn_dictionary
    from sepkit.stft import Analysis

    names = {"atoms": "n_atoms", "frames": "n_frames", "iterations": "n_iter"}
    options = {names.get(name, name): value for name, value in given.items()}
    rate = options.pop("sample_rate", 16_000)
    frame_ms = options.pop("frame_ms", DEFAULT_ANALYSIS.frame_ms)
    analysis = Analysis(frame_ms, options.pop("hop_ms", frame_ms / 4))
    recordings = _read(files, rate, quiet)
    return learn_dictionary(recordings, rate, analysis=analysis, progress=not quiet, **options)


def _repeat_recipe(name: str, quiet: bool) -> Dictionary:
    from sepkit.dictionaries.learn import learn_dictionary
    from sepkit.dictionaries.shipped import RECIPES

    if name not in RECIPES:
        raise click.UsageError(f"--shipped must be one of {', '.join(RECIPES)}, not {name!r}")
    from sepkit.corpora import training_speech

    recipe, speakers = RECIPES[name], dict(training_speech())
    files = recipe.choose((speaker, path) for path, speaker in speakers.items())
    recordings = _read(files, recipe.sample_rate, quiet)
    learned = learn_dictionary(recordings, recipe.sample_rate, progress=not quiet, **recipe.options)
    source = {
        "command": f"sepkit learn --shipped {name}",
        "data": "LibriSpeech (Panayotov, Chen, Povey, Khudanpur), CC BY 4.0; training speakers",
        "utterances": len(files),
        "speakers": len({speakers[file] for file in files}),
    }
    return replace(learned, origin={**source, **learned.origin})


def _train_unrolled(
    recordings: Sequence[Path], output: Path, given: dict[str, Any], quiet: bool
) -> None:
    speech, noise = _audio_files(recordings), _audio_files(given.get("noise", ()))
    from sepkit.training import train_unrolled

    train_unrolled(
        output,
        speech=speech or None,
        noise=noise or None,
        steps=given.get("steps"),
        seed=given.get("seed", 0),
        progress=not quiet,
        start=given.get("start"),
    )
    click.echo(f"Wrote {output}")
