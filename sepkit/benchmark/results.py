"""The results of a run: `results.csv`, with a row for each mixture and method, and `run.json`."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sepkit.benchmark.folder import OutputFolder, csv_text, file_name, plain_text
from sepkit.benchmark.rows.measures import LABEL_COLUMNS, ROW_COLUMNS
from sepkit.corpora.corpus import CLEAN_FAMILY, EXTRA_FAMILY
from sepkit.storage import PathLike

FORMAT_VERSION = 1
CLEAN = "clean-speech"
_TEXT = ("mixture", "utterance", "speaker", "noise", "family", "method", "error", "missing")


def audio_name(method: str, mixture: str) -> str:
    """Where a run's folder has one output as a WAV file."""
    return f"audio/{file_name(method)}/{file_name(mixture)}.wav"


@dataclass(frozen=True)
class Results:
    """`rows` is the table and `record` says how it was made. A failed row has no scores.

    `computed` counts the rows whose method this call ran; the others came from earlier runs.
    """

    rows: pd.DataFrame
    record: dict[str, Any]
    folder: Path
    computed: int = 0

    def __repr__(self) -> str:
        return f"<Results: {self.record['mixtures']} mixtures x {len(self.methods)} rows>"

    @classmethod
    def from_rows(
        cls, rows: Iterable[dict[str, Any]], record: dict[str, Any], folder: Path, computed: int = 0
    ) -> Results:
        """Gather rows, some of whose values may be absent."""
        columns = [*LABEL_COLUMNS, *ROW_COLUMNS[:2], *record["metrics"], *ROW_COLUMNS[2:]]
        table = pd.DataFrame(list(rows), columns=columns)
        text = {name: table[name].astype(object).fillna("").astype(str) for name in _TEXT}
        numbers = {name: table[name].astype(float) for name in {*columns} - {*_TEXT, "informed"}}
        return cls(table.assign(**text, **numbers), record, folder, computed)

    @classmethod
    def load(cls, folder: PathLike) -> Results:
        """Read the output folder of a finished run. Its `results.csv` may be gzipped."""
        folder = Path(folder)
        table = next(
            filter(Path.is_file, (folder / "results.csv", folder / "results.csv.gz")), None
        )
        if table is None or not (folder / "run.json").is_file():
            raise ValueError(f"{folder} holds no finished run; make one with `sepkit benchmark`")
        record = json.loads((folder / "run.json").read_text(encoding="utf-8"))
        if not isinstance(record, dict) or not {"version", "metrics"} <= record.keys():
            raise ValueError(f"{folder} holds another program's results; choose a sepkit run")
        if record.pop("version") > FORMAT_VERSION:
            raise ValueError(f"{folder} was written by a newer sepkit; upgrade sepkit")
        rows = pd.read_csv(
            table,
            converters=dict.fromkeys(_TEXT, plain_text),
            keep_default_na=False,  # a speaker may be called NA
            na_values=[""],
        )
        return cls.from_rows(rows.to_dict("records"), record, folder)

    def save(self) -> None:
        """Write both files. Earlier results with any score that these lack are moved aside."""
        folder = OutputFolder(self.folder)
        with suppress(ValueError):  # there are none
            if not self._includes(earlier := Results.load(self.folder)):
                names = (path.name for path in self.folder.glob("results.csv*"))
                folder.set_aside(f"the {len(earlier.rows)} earlier rows", "run.json", *names)
        safe = self.rows.assign(**{name: self.rows[name].map(csv_text) for name in _TEXT})
        folder.write("results.csv", safe.to_csv(index=False, lineterminator="\n"))
        record = json.dumps({"version": FORMAT_VERSION, **self.record}, indent=1)
        folder.write("run.json", record + "\n")

    def _includes(self, other: Results) -> bool:
        theirs = other.rows.set_index(["mixture", "method"])[other.metrics]
        ours = self.rows.set_index(["mixture", "method"]).reindex_like(theirs)
        return bool((theirs.isna() | ((ours - theirs).abs() < 1e-6)).all(axis=None))

    @property
    def methods(self) -> list[str]:
        """The labels of the rows, in order."""
        return list(self.record["methods"])

    @property
    def enhancers(self) -> list[str]:
        """The methods, without the noisy input and the ideal mask."""
        kinds = {label: row["kind"] for label, row in self.record["methods"].items()}
        return [label for label, kind in kinds.items() if kind not in ("noisy", "oracle")]

    @cached_property
    def metrics(self) -> list[str]:
        """The metrics that gave at least one score. The first ranks the methods."""
        return [name for name in self.record["metrics"] if self.rows[name].notna().any()]

    @cached_property
    def mixtures(self) -> pd.DataFrame:
        """The labels of each mixture, by name."""
        return self.rows[list(LABEL_COLUMNS)].drop_duplicates("mixture").set_index("mixture")

    @cached_property
    def main_mixtures(self) -> pd.DataFrame:
        """Those that overall means cover: not the extra noises, nor speech that has no noise."""
        main = self.mixtures[~self.mixtures["family"].isin([EXTRA_FAMILY, CLEAN_FAMILY])]
        return main if len(main) else self.mixtures

    def label(self, metric: str) -> str:
        """A metric's name for a heading, with its scale."""
        return self.record["metrics"][metric]["label"]

    def digits(self, metric: str) -> int:
        """The decimals worth showing."""
        return self.record["metrics"][metric]["digits"]

    def sign(self, metric: str) -> int:
        """1 if more of the metric is better, and -1 if less is."""
        return 1 if self.record["metrics"][metric].get("higher_is_better", True) else -1

    def scores(self, metric: str) -> pd.DataFrame:
        """One metric as (mixtures, methods)."""
        table = self.rows.pivot(index="mixture", columns="method", values=metric)
        return table.reindex(index=self.mixtures.index, columns=self.methods).astype(float)

    def gains(self, metric: str) -> pd.DataFrame:
        """How much better than the noisy input each score is: below zero is always worse."""
        scores = self.scores(metric)
        return self.sign(metric) * scores.sub(scores["noisy"], axis=0)

    def speeds(self) -> pd.Series:
        """Seconds of audio for each second of processor time, for the methods that were timed."""
        timed = self.rows[self.rows["cpu_seconds"].notna() & (self.rows["error"] == "")]
        totals = timed.groupby("method")[["duration", "cpu_seconds"]].sum()
        return (totals["duration"] / totals["cpu_seconds"])[totals["cpu_seconds"] > 0]

    def examples(self) -> list[tuple[str, str, str]]:
        """(method, "best" or "worst", mixture), by the first metric's gain over the input."""
        gains = self.gains(self.metrics[0]).loc[self.main_mixtures.index, self.enhancers]
        return [
            (str(label), case, mixture)
            for label, gain in gains.dropna(axis=1, how="all").items()
            for case, mixture in (("best", gain.idxmax()), ("worst", gain.idxmin()))
        ]

    def warnings(self) -> list[str]:
        """A line for each metric with no score, and each method that failed or is out of step."""
        lines = []
        for metric in (name for name in self.record["metrics"] if name not in self.metrics):
            reasons = self.rows["missing"].str.extract(
                rf"(?:^|; ){re.escape(metric)}: (.*?)(?:; \w+: |$)"
            )
            lines += [f"{metric} gave no score at all ({x})" for x in reasons[0].dropna()[:1]]
        for label, rows in self.rows.groupby("method", sort=False):
            errors, delays = rows["error"][rows["error"] != ""], rows["delay_ms"].dropna()
            if len(errors):
                lines.append(
                    f"{label} failed on {len(errors)} of {len(rows)} mixtures ({errors.iloc[0]}); "
                    "retry_failed runs them again"
                )
            if len(delays) and (delay := delays.median()):
                lines.append(
                    f"the output of {label} is {abs(delay):g} ms {'late' if delay > 0 else 'early'}"
                    ", which lowers its scores; remove the delay"
                )
            if rows["polarity"].sum() < 0:
                lines.append(
                    f"the output of {label} has its polarity inverted, which ruins segmental SNR "
                    "and CBAK; multiply it by -1"
                )
        return lines
