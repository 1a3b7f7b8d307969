"""`sepkit score`: how good recordings are, with or without their clean speech."""

import json
import math
import re
import statistics
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sepkit.storage import describe_error

if TYPE_CHECKING:
    from sepkit.metrics import Metric, Scores


@click.command("score")
@click.argument(
    "paths",
    metavar="[REFERENCE] ESTIMATE",
    nargs=-1,
    required=True,
    type=click.Path(path_type=Path),
)
@click.option(
    "--metrics",
    metavar="NAMES",
    help="Names or file.py:function, with commas between them; all is every one that runs no "
    "neural network. [default: sdr,si_sdr,pesq_raw,pesq_mos,stoi]",
)
@click.option("--transcript", metavar="TEXT", help="The words of one file, for the metric wer.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON; a missing score is null.")
def command(
    paths: tuple[Path, ...], metrics: str | None, transcript: str | None, as_json: bool
) -> None:
    """Score ESTIMATE against the clean speech in REFERENCE, or alone by DNSMOS.

    Both may be folders, whose files are matched by name. A delay is removed, and files at
    different sample rates are compared at the lower.
    """
    from sepkit.metrics.files import score_files

    if len(paths) > 2:
        raise click.UsageError("give one or two paths; to score many files, name their folder")
    reference, estimate = paths[0] if len(paths) == 2 else None, paths[-1]
    for path in paths:
        path.stat()
    if paths[0].is_dir() != estimate.is_dir():
        raise ValueError("give two files or two folders, not one of each")
    if transcript and estimate.is_dir():
        raise ValueError("--transcript is for one file; list many in a manifest for the benchmark")
    chosen = _choose(metrics, reference is not None, bool(transcript))
    if estimate.is_dir():
        _score_folder(reference, estimate, chosen, as_json)
        return
    scores = _usable(score_files(reference, estimate, chosen, transcript))
    if as_json:
        click.echo(json.dumps(_plain(scores), indent=2))
        return
    for name, metric in scores.metrics.items():
        reason = f": {scores.missing[name]}" if name in scores.missing else ""
        direction = "" if metric.higher_is_better else ", lower is better"
        value, width = _rounded(scores[name], metric), max(map(len, scores))
        click.echo(f"{name:{width}}  {value:>7}  {metric.label}{direction}{reason}")


def _choose(text: str | None, has_reference: bool, has_transcript: bool) -> list[Metric]:
    from sepkit.benchmark.rows.measures import load_metrics
    from sepkit.metrics.scores import refuse_without_reference

    usual = "default" if has_reference else "dnsmos"
    chosen = load_metrics(name.strip() for name in re.split(r",(?![^\[]*\])", text or usual))
    if not has_reference:
        refuse_without_reference(chosen, has_transcript)
    for metric in chosen:
        if not metric.needs_reference or metric.transcript_will_do:  # the rest go on without PESQ
            metric.check()
    return chosen


def _score_folder(
    reference: Path | None, estimate: Path, metrics: list[Metric], as_json: bool
) -> None:
    """A line for each file, and the means. A file that fails is named, and the rest go on."""
    from tqdm import tqdm

    from sepkit.corpora.folders import audio_files, pair_files
    from sepkit.metrics.files import score_files

    partners = pair_files(reference, estimate) if reference else {}
    files, rows = list(partners) or audio_files(estimate), {}
    for path in tqdm(files, unit="file", delay=2, leave=False, disable=None):
        try:
            clean = reference and reference / partners[path]
            rows[path.as_posix()] = _usable(score_files(clean, estimate / path, metrics))
        except (OSError, ValueError) as error:
            click.echo(f"Left out {path}: {describe_error(error)}", err=True)
    columns = {name: metric for row in rows.values() for name, metric in row.metrics.items()}
    means = {}
    for name in columns:
        values = [row[name] for row in rows.values() if name in row and name not in row.missing]
        means[name] = statistics.fmean(values) if values else math.nan
        if reasons := [row.missing[name] for row in rows.values() if name in row.missing]:
            click.echo(f"{name} is missing for {len(reasons)} file(s): {reasons[0]}", err=True)
    if as_json:
        each = {name: _plain(row) for name, row in rows.items()}
        click.echo(json.dumps({"files": each, "mean": _nulls(means)}, indent=2))
    elif rows:
        lines = [["file", *columns]]
        for label, scores in (*rows.items(), ("mean", means)):
            lines.append([label, *(_rounded(scores.get(x, math.nan), columns[x]) for x in columns)])
        first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        for label, *cells in lines:
            click.echo("  ".join([label.ljust(first), *map(str.rjust, cells, widths, strict=True)]))
    if len(rows) < len(files):
        raise ValueError(f"{len(files) - len(rows)} of {len(files)} files could not be scored")


def _usable(scores: Scores) -> Scores:
    if len(scores.missing) == len(scores):
        raise ValueError(f"nothing could be scored: {next(iter(scores.missing.values()))}")
    return scores


def _plain(scores: Scores) -> dict[str, Any]:
    return {**_nulls(scores), "missing": scores.missing}


def _nulls(values: dict[str, float]) -> dict[str, float | None]:
    return {name: None if math.isnan(value) else value for name, value in values.items()}


def _rounded(value: float, metric: Metric) -> str:
    return "missing" if math.isnan(value) else f"{value:.{metric.digits}f}"
