"""`sepkit benchmark`: run the benchmark notebook or a sweep; merge, compare or publish runs."""

from collections.abc import Callable, Iterable
from typing import Any, get_origin

import click

from sepkit import benchmark
from sepkit.benchmark.settings import PARAMETERS, RunSettings
from sepkit.install import require

_RUN = click.Path(exists=True, file_okay=False)


def settings_options(names: Iterable[str] | None = None) -> Callable[[Any], Any]:
    """An option for each of these parameters of a run, or for all. `RunSettings` checks them."""

    def decorate(function: Any) -> Any:
        for name, parameter in reversed(list(PARAMETERS.items())):
            if names is None or name in names:
                flags = ["-o"] * (name == "output") + [f"--{name.replace('_', '-')}"]
                extra = _LIST_OPTION if get_origin(parameter.kind) is tuple else {}
                is_flag, help = parameter.kind is bool, parameter.option.help
                option = click.option(*flags, help=help, is_flag=is_flag, default=None, **extra)
                function = option(function)
        return function

    return decorate


def _join(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> str | None:
    return ",".join(values) if values else None


_LIST_OPTION: dict[str, Any] = {"multiple": True, "callback": _join, "metavar": "A,B"}


@click.group("benchmark", invoke_without_command=True, subcommand_metavar="[COMMAND]")
@settings_options()
@click.pass_context
def command(context: click.Context, **options: Any) -> None:
    """Compare enhancers on mixtures of speech and noise, or on real recordings.

    Runs the benchmark notebook through papermill, and leaves it in the output folder with
    results.csv, tables, figures, audio and report.html. The same command finishes an interrupted
    run.
    """
    given = {name: value for name, value in options.items() if value not in (None, False)}
    output = RunSettings.check(**given).output
    require("benchmark", "pandas", "matplotlib", "papermill", "ipykernel", "ipywidgets")
    require("benchmark", "jinja2", "tabulate")  # for pandas' LaTeX and Markdown
    if not context.invoked_subcommand:
        from sepkit.benchmark.notebook import execute_notebook

        execute_notebook(given, output)
        _answer(benchmark.Results.load(output))
    elif given:
        raise click.UsageError(f"put options after `{context.invoked_subcommand}`")


def _answer(results: benchmark.Results) -> None:
    from sepkit.benchmark.report import findings, tables

    click.echo(f"\n{tables.summary_table(results)}\n\n{findings(results)}")


@command.command()
@click.argument("definition", type=click.Path(exists=True, dir_okay=False))
@settings_options(["workers", "output", "scheduler", "retry_failed"])
def sweep(definition: str, **overrides: Any) -> None:
    """Run a TOML file of parameters on the dev split, and write a summary beside it."""
    from sepkit.benchmark.sweeps import run_sweep

    click.echo(run_sweep(definition, **overrides))


@command.command()
@click.argument("runs", nargs=-1, required=True, type=_RUN)
@click.option("-o", "--output", required=True, help="The folder for the merged run.")
def merge(runs: tuple[str, ...], output: str) -> None:
    """Make one run, with its report, of the runs in the folders RUNS."""
    merged = benchmark.merge(runs, output)
    click.echo(f"Wrote {benchmark.write_report(merged)}")
    _answer(merged)


@command.command()
@click.argument("before", type=_RUN)
@click.argument("after", type=_RUN)
def compare(before: str, after: str) -> None:
    """Test whether the methods of the run AFTER differ from those of the run BEFORE."""
    from sepkit.benchmark.report.comparison import compare_runs

    click.echo(compare_runs(benchmark.Results.load(before), benchmark.Results.load(after)))


@command.command()
@click.argument("run", type=_RUN)
@click.argument("destination", type=click.Path(file_okay=False))
def publish(run: str, destination: str) -> None:
    """Write the findings, figures and tables of the run in the folder RUN to DESTINATION."""
    click.echo(f"Wrote {benchmark.publication.publish(run, destination)}")
