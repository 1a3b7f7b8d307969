"""Numbers as aligned plain text, which a reader can scan and nbval can compare."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from sepkit.metrics import METRICS, score

MISSING = "n/a"


def table(
    rows: Mapping[str, Mapping[str, float]], digits: int | Mapping[str, int] = 1, corner: str = ""
) -> None:
    """Print {row: {column: number}}, with `digits` decimals in every column or by column.

    Integers print whole, and NaN as "n/a".
    """
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    places = {c: digits if isinstance(digits, int) else digits.get(c, 1) for c in columns}
    lines = [[corner, *map(str, columns)]]
    for name, row in rows.items():
        lines.append([str(name), *(_format(row.get(c), places[c]) for c in columns)])
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        print(name.ljust(first), *map(str.rjust, cells, widths), sep="   ")


def scores(
    clean: np.ndarray,
    estimates: Mapping[str, np.ndarray],
    sample_rate: int,
    metrics: Sequence[str] = ("sdr", "si_sdr"),
) -> None:
    """Print a row of `sepkit.score` for each titled estimate, and why any score is missing."""
    results = {
        name: score(clean, signal, sample_rate, metrics) for name, signal in estimates.items()
    }
    labels = {metric: METRICS[metric].label for metric in metrics}
    rows = {name: {labels[m]: row[m] for m in metrics} for name, row in results.items()}
    table(rows, {label: 2 if "STOI" in label else 1 for label in labels.values()})
    for reason in dict.fromkeys(why for row in results.values() for why in row.missing.values()):
        print(f"{MISSING}: {reason}")


def _format(value: float | None, digits: int) -> str:
    if value is None:
        return ""
    if isinstance(value, int | np.integer):
        return str(value)
    return MISSING if math.isnan(value) else f"{value:z.{digits}f}"
