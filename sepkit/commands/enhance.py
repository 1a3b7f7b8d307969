"""`sepkit enhance`: clean files and folders."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sepkit.commands.methods import click_options
from sepkit.enhancers.table import DEFAULT_METHOD, METHODS, choose_method

if TYPE_CHECKING:
    from sepkit.files import Job, Settings
    from sepkit.files.single import Progress

_BAR_FROM_SECONDS = 30
_METHOD = "sepkit.method"
_FILE: dict[str, Any] = {"type": click.Path(path_type=Path, readable=False), "metavar": "FILE"}


class _WithMethodOptions(click.Command):
    """Finds the method first, then offers its options, so that no other method is imported."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        scout = click.Command(None, params=self.params, add_help_option=False)
        found = scout.make_context(
            None, list(args), resilient_parsing=True, ignore_unknown_options=True
        ).params
        with_noise = isinstance(found["noise"], Path) or isinstance(found["noise_from"], str)
        name = found["method"] if isinstance(found["method"], str) else None
        method = choose_method(name, with_noise)
        ctx.meta[_METHOD] = click_options(method)
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            guess = f"did you mean {error.possibilities[0]}? " if error.possibilities else ""
            raise click.UsageError(
                f"neither enhance nor {method.name} has an option {error.option_name}; "
                f"{guess}`sepkit methods` lists each method's options"
            ) from error

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get(_METHOD, ())]


@click.command("enhance", cls=_WithMethodOptions, no_args_is_help=True)
@click.argument("inputs", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="PATH",
    help="A file, whose ending sets the format, or a folder.",
)
@click.option(
    "-m",
    "--method",
    metavar="NAME",
    help=f"One of {', '.join(METHODS)}. The default is {DEFAULT_METHOD}.",
)
@click.option(
    "--max-attenuation",
    type=float,
    metavar="DB",
    help="Turn nothing down by more than this. By default each method has its own limit.",
)
@click.option("--noise", **_FILE, help="A recording of the noise alone.")
@click.option("--noise-from", metavar="START:END", help="A part of the input with only the noise.")
@click.option("--preview", metavar="START:END", help="Write only this part, to try settings.")
@click.option("--residual", **_FILE, help="Also write what was removed.")
@click.option("--plot", **_FILE, help="Also draw spectrograms of before and after.")
@click.option("--format", "ending", metavar="ENDING", help="For an output folder, such as flac.")
@click.option("--overwrite", is_flag=True, help="Replace outputs that exist.")
@click.option("--skip-existing", is_flag=True, help="Resume: leave outputs that exist alone.")
@click.option("--salvage", is_flag=True, help="Clean what is left of a damaged input.")
@click.option(
    "-j", "--jobs", "workers", type=click.IntRange(1), metavar="N", help="Files to clean at once."
)
@click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors.")
def command(
    inputs: Sequence[str],
    output: str,
    method: str | None,
    max_attenuation: float | None,
    noise: Path | None,
    noise_from: str | None,
    preview: str | None,
    residual: Path | None,
    plot: Path | None,
    ending: str | None,
    overwrite: bool,
    skip_existing: bool,
    salvage: bool,
    workers: int | None,
    quiet: bool,
    **method_options: Any,
) -> None:
    """Remove the noise from recordings of speech.

    INPUTS are audio files, videos or folders. START:END is in seconds (2.5:10), or as in 1m30:2m.
    The options after --help belong to the chosen method.

    \b
      sepkit enhance lecture.mp3 -o clean.wav
      sepkit enhance talk.mp4 -o clean.mp4
      sepkit enhance recordings -o cleaned --skip-existing
    """
    from sepkit.files import Settings, Span, plan_jobs
    from sepkit.files.plan import check_jobs

    if overwrite and skip_existing:
        raise ValueError("choose one of --overwrite and --skip-existing")
    settings = Settings(
        method,
        {name: value for name, value in method_options.items() if value is not None},
        max_attenuation,
        noise,
        None if noise_from is None else Span.parse(noise_from),
        None if preview is None else Span.parse(preview),
        overwrite,
        salvage,
    )
    jobs = plan_jobs(inputs, output, ending and f".{ending.lower().lstrip('.')}")
    if len(jobs) > 1 and (residual or plot):
        raise ValueError("--residual and --plot each name one file; give one input")
    jobs = [replace(job, residual=residual, plot=plot) for job in jobs]
    to_do = check_jobs(jobs, settings, skip_existing)
    if len(to_do) < len(jobs) and not quiet:
        _say(f"Skipped {len(jobs) - len(to_do)} of {len(jobs)}: the output exists already.")
    if len(jobs) > 1:
        _enhance_many(to_do, settings, workers, quiet)
    elif to_do:
        _enhance_one(to_do[0], settings, quiet)


def _enhance_one(job: Job, settings: Settings, quiet: bool) -> None:
    from sepkit.files.single import run_job
    from sepkit.storage import remove_leftovers

    remove_leftovers(job.targets)
    # Warnings wait for the bar to end, which would otherwise be drawn over them.
    with warnings.catch_warnings(record=True) as caught, _seconds_bar() as progress:
        run_job(job, settings, None if quiet else progress)
    for note in dict.fromkeys(str(warning.message) for warning in caught):
        _say(f"Warning: {note}")
    if not quiet:
        _say(f"Wrote {', '.join(map(str, job.targets))} {_with_method(settings)}.")


def _enhance_many(
    jobs: Sequence[Job], settings: Settings, workers: int | None, quiet: bool
) -> None:
    from sepkit.files.batch import run_jobs

    outcomes = run_jobs(jobs, settings, workers)
    if jobs and not quiet:
        _say(f"Cleaning {len(jobs)} file(s) {_with_method(settings)}.")
    failed = 0
    for count, outcome in enumerate(outcomes, 1):
        for note in outcome.notes:
            _say(f"Warning: {note}")
        if outcome.error:
            failed += 1
            _say(f"Error: {outcome.error}")
        elif not quiet:
            _say(f"[{count}/{len(jobs)}] {outcome.job.output}")
    if failed:
        _say(f"{failed} of {len(jobs)} file(s) failed; {len(jobs) - failed} written.")
        sys.exit(1)


def _with_method(settings: Settings) -> str:
    reason = ", which learns from the noise sample" if settings.has_noise else ""
    return f"with {settings.chosen_method.name}{reason}"


@contextmanager
def _seconds_bar() -> Iterator[Progress]:
    """A progress bar that appears, and is imported, only for a long recording."""
    bars: list[Any] = []

    def progress(done: float, expected: float) -> None:
        if not bars and max(done, expected) >= _BAR_FROM_SECONDS:
            from tqdm import tqdm

            shape = "{l_bar}{bar}| {n}/{total_fmt} s of audio [{elapsed}<{remaining}]"
            interval = 0.1 if sys.stderr.isatty() else 30  # a log needs few lines
            total = int(expected) or None
            bars.append(
                stack.enter_context(tqdm(total=total, bar_format=shape, mininterval=interval))
            )
        for bar in bars:
            bar.update(int(done) - bar.n)

    with ExitStack() as stack:
        yield progress


def _say(line: str) -> None:
    click.echo(line, err=True)
