"""Run a plan, and gather its rows, its record and its audio in the output folder."""

import io
import json
import platform
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import soundfile

from sepkit import __version__
from sepkit.benchmark.folder import OutputFolder
from sepkit.benchmark.plan import Plan, make_plan
from sepkit.benchmark.results import CLEAN, Results, audio_name
from sepkit.benchmark.rows.ledger import Ledger
from sepkit.benchmark.rows.plugins import digest
from sepkit.benchmark.rows.workers import start_workers
from sepkit.benchmark.settings import RunSettings
from sepkit.corpora.downloads import fetch_all, file_hash
from sepkit.corpora.mixing import mix

_LIBRARIES = ("numpy", "scipy", "numba", "soundfile", "soxr", "pandas", "pesq", "pystoi")
_LIBRARIES_OF_EXTRAS = ("speechmos", "transformers", "noisereduce", "pyrnnoise")


def run(**parameters: Any) -> Results:
    """Run the benchmark, or finish an interrupted run, and write `results.csv` to `output`.

    docs/benchmark.md describes the parameters.
    """
    results = run_plan(make_plan(RunSettings.check(**parameters)))
    for message in results.warnings():
        warnings.warn(message, stacklevel=2)
    return results


def run_plan(plan: Plan, examples: bool = True, progress: TextIO | None = None) -> Results:
    """`run` for a checked plan. `examples` writes the audio of each row's best and worst case.

    It reports what it reuses, and how far it is, to `progress`: by default the standard error.
    """
    settings = plan.settings
    fetch_all(dict.fromkeys(file for recipe in plan.recipes for file in recipe.recordings))
    for recipe in plan.recipes:
        if not all(file.url for file in recipe.recordings):
            mix(recipe)  # a user's own files may be unusable, which must not come out hours later
    with start_workers(settings.workers, settings.scheduler) as workers:
        ledger = Ledger(plan, workers)
        ledger.spot_check()
        computed = ledger.complete(progress)
        for line in ledger.account():
            print(line, file=progress or sys.stderr)
        record = _record(plan) | {"metrics": _columns(plan, ledger)}
        results = Results.from_rows(_rows(plan, ledger), record, Path(settings.output), computed)
        if not results.metrics:
            reason = (results.rows["missing"] + results.rows["error"]).iloc[0]
            raise ValueError(f"no score could be computed ({reason})")
        results.save()
        if examples:
            _write_audio(plan, ledger, results)
    return results


def _columns(plan: Plan, ledger: Ledger) -> dict[str, dict[str, Any]]:
    """Describe each column of scores. Only its rows can tell how many a plug-in has."""
    columns: dict[str, dict[str, Any]] = {}
    for measure in plan.measures:
        metric = measure.load()
        found = (row.get("scores", {}).get(measure.key, ()) for row in ledger.rows.values())
        several = sorted({name for names in found for name in names} - {metric.name})
        for name in several or [metric.name]:
            if name in columns:
                raise ValueError(f"two metrics give a column {name}; rename yours")
            columns[name] = {
                "label": name if several else metric.label,
                "digits": metric.digits,
                "higher_is_better": metric.higher_is_better,
                "description": metric.description,
            }
    return columns


def _rows(plan: Plan, ledger: Ledger) -> Iterator[dict[str, Any]]:
    for recipe in plan.recipes:
        labels = {
            "mixture": recipe.name,
            "utterance": recipe.utterance.name,
            "speaker": recipe.utterance.speaker,
            "noise": recipe.noise_type,
            "family": recipe.source.family,
            "snr": recipe.snr_db,
            "duration": ledger.rows[recipe.name, "noisy"].get("duration"),
        }
        for entry in plan.entries:
            row = ledger.rows[recipe.name, entry.label]
            found = (row.get("scores", {}).get(measure.key, {}) for measure in plan.measures)
            scores = {name: value for columns in found for name, value in columns.items()}
            reasons = {name: why for name, why in scores.items() if isinstance(why, str)}
            missing = "; ".join(f"{name}: {why}" for name, why in reasons.items())
            method = {"method": entry.label, "informed": entry.informed, "missing": missing}
            yield row | labels | method | scores | dict.fromkeys(reasons)


def _record(plan: Plan) -> dict[str, Any]:
    """Plain values that say how to make the run again."""
    recipes, versions = plan.recipes, {"sepkit": __version__, "python": platform.python_version()}
    for library in (*_LIBRARIES, *_LIBRARIES_OF_EXTRAS):
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    recordings = sorted({file.sha256 for recipe in recipes for file in recipe.recordings})
    lead_in = None if plan.corpus.pairs else plan.settings.lead_in
    shown = "kind", "informed", "options", "summary"
    record = {
        "parameters": vars(plan.settings)
        | {"sample_rate": recipes[0].sample_rate, "lead_in": lead_in},
        "corpus": plan.corpus.name,
        "mixtures": len(recipes),
        "speakers": len({recipe.utterance.speaker for recipe in recipes}),
        "noises": list(dict.fromkeys(recipe.noise_type for recipe in recipes)),
        "snrs": sorted({recipe.snr_db for recipe in recipes if recipe.snr_db is not None}),
        "baseline": plan.baseline,
        "methods": {e.label: {name: getattr(e, name) for name in shown} for e in plan.entries},
        "hashes": {path.name: file_hash(path) for path in plan.corpus.manifests}
        | {"recordings": digest(recordings)},
        "versions": versions,
        "system": f"{platform.system()} {platform.machine()}",
    }
    return json.loads(json.dumps(record, default=_name))


def _name(value: Any) -> str:
    if hasattr(value, "__fspath__"):
        return str(value)
    return getattr(value, "__name__", type(value).__name__)


def _write_audio(plan: Plan, ledger: Ledger, results: Results) -> None:
    """WAV files of the examples, or of every row, with the noisy and the clean speech."""
    folder = OutputFolder(results.folder)
    recipes = {recipe.name: recipe for recipe in plan.recipes}
    examples = {(name, row) for label, _, name in results.examples() for row in (label, "noisy")}

    def write(name: str, label: str, signal: np.ndarray) -> None:
        file, scale = io.BytesIO(), max(1.0, 1.01 * float(np.abs(signal).max()))
        soundfile.write(file, signal / scale, recipes[name].sample_rate, "PCM_24", format="WAV")
        folder.write(audio_name(label, name), file.getvalue())

    for (name, label), sound in ledger.sounds(
        ledger.rows if plan.settings.save_audio else examples
    ):
        write(name, label, sound.samples())
        if label == "noisy" and plan.corpus.has_reference:
            write(name, CLEAN, mix(recipes[name]).clean)
