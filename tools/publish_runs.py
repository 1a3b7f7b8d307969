"""Bring a published run up to date, computing only the methods that are new or have changed.

    python tools/publish_runs.py field [--check] [--only rnnoise,whle] [--workers 2]

The rows of each run are in benchmarks/runs/. Every method there is first tried on a few mixtures,
and keeps its rows only if it gives the same scores. All of them are then timed side by side, and
the run's page in benchmarks/results/ and the tables that quote it are written again. The same
command finishes an interrupted one.
"""

import gzip
import json
import re
import shutil
import tempfile
import warnings
from pathlib import Path

import click

from sepkit import benchmark
from sepkit.benchmark import Results, publication
from sepkit.benchmark.merging import differs
from sepkit.benchmark.plan import make_plan
from sepkit.benchmark.results import FORMAT_VERSION
from sepkit.benchmark.settings import RunSettings
from sepkit.storage import write_file

ROOT = Path(__file__).parents[1]
ROWS, PAGES = ROOT / "benchmarks" / "runs", ROOT / "benchmarks" / "results"
PEERS = "rnnoise,deepfilternet,noisereduce"
FEW = "unrolled,whle,sparse-coding,logmmse"
PAPER = "whle,whls,rpca,whle-paper,whls-paper,rpca-paper,logmmse,multiband,klt,wiener"
# For each run: its parameters, and the choice of mixtures on which its methods are checked.
SAMPLE = {"per_cell": 1, "noises": "babble,keyboard", "snrs": "-5,10"}
RUNS = {
    "full": ({"corpus": "standard", "per_cell": 84, "methods": f"default,{PEERS}"}, SAMPLE),
    "field": (
        {"corpus": "field", "methods": f"{FEW},unrolled-informed,{PEERS}"},
        {"per_cell": 1, "noises": "child,telephone,hiss"},
    ),
    "voicebank": (
        {"corpus": "voicebank", "methods": f"{FEW},{PEERS}"},
        {"per_cell": 4},
    ),
    "paper-presets": ({"corpus": "standard", "noises": "all", "methods": PAPER}, SAMPLE),
    "16khz": ({"corpus": "standard", "sample_rate": 16000, "methods": f"{FEW},rnnoise"}, SAMPLE),
    "no-lead-in": ({"corpus": "standard", "lead_in": 0, "methods": f"{FEW},rnnoise"}, SAMPLE),
}
QUESTIONS = {
    "full": "Which method is best on the standard corpus?",
    "field": "Which can be trusted with unusual voices, rooms and clean speech?",
    "voicebank": "How do they do on the test that most papers report?",
    "paper-presets": "Do the paper's own settings do what it says?",
    "16khz": "Does the order hold at 16 kHz?",
    "no-lead-in": "Does it hold when speech starts at the first sample?",
}
# The README's table: the metrics that it shows of each run, and its rows.
HEADLINES = {
    "full": ("Standard", ("sdr", "pesq_raw")),
    "field": ("Field", ("si_sdr", "pesq_wb", "speech_lost")),
    "voicebank": ("VoiceBank", ("si_sdr", "pesq_wb")),
}
SHOWN = ("noisy", "unrolled", "deepfilternet", "rnnoise", "whle", "logmmse", "noisereduce")
MARKED = re.compile(r"(?s)(<!-- published runs -->\n).*?(<!-- end of published runs -->)")


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(RUNS)))
@click.option("--check", is_flag=True, help="Only say which methods would be computed.")
@click.option("--only", help="Compute no methods but these; any others that are due are left out.")
@click.option("--per-cell", type=int, help="Another size than the usual one, for every method.")
@click.option("--workers", type=int)
@click.option("--work", type=Path, default="results/publish", help="Where unfinished rows wait.")
def main(name, check, only, per_cell, workers, work):
    parameters, sample = RUNS[name]
    parameters = parameters | {"workers": workers, "keep_gb": 0, "output": work / name}
    parameters |= {"per_cell": per_cell} if per_cell else {}
    plan = make_plan(RunSettings.check(**parameters))
    labels = [entry.label for entry in plan.entries]
    stored = Results.load(ROWS / name) if (ROWS / name).is_dir() else None
    same_mixtures = stored and set(stored.mixtures.index) == {x.name for x in plan.recipes}
    kept = [label for label in labels if same_mixtures and label in stored.methods]
    if kept:
        now = run(parameters | sample | {"methods": kept, "output": work / f"{name}-check"})
        kept = [label for label in kept if not differs(stored, now, label)]
        kept = kept if "noisy" in kept and now.metrics == stored.metrics else []
    due = [label for label in labels[1:] if label not in kept]
    print(f"Unchanged: {', '.join(kept) or 'none'}. Due: {', '.join(due) or 'none'}.", flush=True)
    if check:
        return
    runs = [with_only(stored, kept)] if kept else []
    for label in (x for x in only.split(",") if x in due) if only else due:
        print(f"Computing {label}", flush=True)
        runs = [benchmark.merge([run(parameters | {"methods": label}), *runs])]
        runs = [store(with_only(runs[0], labels), name, parameters["methods"])]
    if runs:
        store(retimed(runs[0], parameters), name, parameters["methods"])
        shutil.rmtree(PAGES / name, ignore_errors=True)  # all of it is generated, and git has it
        print(f"Wrote {publication.publish(ROWS / name, PAGES / name)}")
        write_headlines()
        write_list()


def run(parameters):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* earlier rows were moved")
        return benchmark.run(**parameters)


def retimed(results, parameters):
    """With times from a fresh run of one mixture a cell, as the rows may be from many machines."""
    with tempfile.TemporaryDirectory() as output:
        quick = {"per_cell": 1, "metrics": "si_sdr", "workers": 1, "output": output}
        timed = run(parameters | quick | {"methods": results.methods}).rows
    keys = ["mixture", "method"]
    rows = results.rows.drop(columns="cpu_seconds").merge(
        timed[[*keys, "cpu_seconds"]], "left", keys
    )
    return Results(rows[results.rows.columns], results.record, results.folder)


def with_only(results, labels):
    """The rows with these labels, in their order."""
    known = results.record["methods"]
    methods = {label: known[label] for label in labels if label in known}
    rows = results.rows[results.rows["method"].isin(methods)]
    return Results(rows, results.record | {"methods": methods}, results.folder)


def store(results, name, methods):
    """Write the rows compactly: to four decimals, method after method, and gzipped."""
    results = publication.without_local_paths(results)
    record = {key: value for key, value in results.record.items() if key != "merged"}
    record["parameters"] |= {"methods": methods.split(",")}
    record["baseline"] = "logmmse" if "logmmse" in results.methods else "noisy"
    rows = results.rows.sort_values("method", kind="stable").round(4)
    text = rows.to_csv(index=False, lineterminator="\n")
    write_file(ROWS / name / "results.csv.gz", gzip.compress(text.encode(), mtime=0))
    record_text = json.dumps({"version": FORMAT_VERSION, **record}, indent=1)
    write_file(ROWS / name / "run.json", record_text + "\n")
    return Results.load(ROWS / name)


def write_headlines():
    """Set the runs side by side in the README, the best in bold."""
    header, columns = ["Method"], []
    for name, (title, metrics) in HEADLINES.items():
        if (ROWS / name).is_dir():
            results = Results.load(ROWS / name)
            shown = with_only(results, SHOWN)
            for metric in metrics:
                header.append(f"{title}: {results.label(metric)}")
                columns.append(benchmark.tables.mean_cells(shown, metric, shown.main_mixtures))
    lines = [header, [":--", *["--:"] * len(columns)]]
    for method in SHOWN:
        cells = (column.get(method) for column in columns)
        texts = ["" if x is None else f"**{x}**" if x.best else str(x) for x in cells]
        lines.append([f"`{method}`", *texts])
    write_between_marks(ROOT / "README.md", lines)


def write_list():
    """List the runs that have a page, in the manual."""
    lines = [["Run", "Mixtures", "What it asks"], ["---", "--:", "---"]]
    for name, question in QUESTIONS.items():
        if (path := PAGES / name / "summary.json").is_file():
            size = json.loads(path.read_text(encoding="utf-8"))["record"]["mixtures"]
            link = f"[{name}](../benchmarks/results/{name}/README.md)"
            lines.append([link, f"{size:,}", question])
    write_between_marks(ROOT / "docs" / "benchmark.md", lines)


def write_between_marks(page, lines):
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    text = page.read_text(encoding="utf-8")
    write_file(page, MARKED.sub(lambda mark: f"{mark[1]}\n{table}\n{mark[2]}", text))


if __name__ == "__main__":
    main()
