"""Rewrite the tables of docs/speed.md from the files that `python -m benchmarks.speed` wrote."""

import re
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]


def read(part):
    return pd.read_csv(ROOT / "benchmarks" / "speed_results" / f"{part}.csv")


def number(value):
    return "" if pd.isna(value) else f"{float(f'{value:.2g}'):,g}"


def markdown(header, rows, n_text_columns=1):
    rule = ["---"] * n_text_columns + ["--:"] * (len(header) - n_text_columns)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def peers_table():
    rows = [
        [row.task, row.peer, number(1000 * row.seconds), f"{row.speedup:.1f}"]
        for row in read("peers").itertuples()
    ]
    return markdown(["Task", "Peer", "sepkit (ms)", "Times faster"], rows, n_text_columns=2)


def grid_table(part):
    cells = read(part).set_index(["task", "audio_seconds", "sample_rate"])
    columns = {
        "1 s": (1, 16000, "times_real_time"),
        "1 min": (60, 16000, "times_real_time"),
        "10 min": (600, 16000, "times_real_time"),
        "10 min, 8 kHz": (600, 8000, "times_real_time"),
        "10 min, 48 kHz": (600, 48000, "times_real_time"),
        "Command, 1 s (s)": (1, 16000, "cli_seconds"),
        "Command, 10 min (s)": (600, 16000, "cli_seconds"),
        "Command, 10 min (MB)": (600, 16000, "cli_peak_mb"),
    }
    rows = [
        [task, *(number(cells.loc[(task, *size), name]) for *size, name in columns.values())]
        for task in cells.index.unique("task")
    ]
    return markdown(["", *columns], rows)


def main():
    page = ROOT / "docs" / "speed.md"
    tables = iter([peers_table(), *map(grid_table, ("methods", "learners", "metrics"))])
    text = re.sub(r"(?m)(?:^\|.*\n)+", lambda _: next(tables), page.read_text(encoding="utf-8"))
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
