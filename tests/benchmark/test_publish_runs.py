"""tools/publish_runs.py, on a small run of its own."""

import runpy
from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner

from sepkit.benchmark import Results
from sepkit.storage import write_file


def write_outputs(folder, offset, sound):
    for path in Path("pairs/noisy").iterdir():
        sound(f"{folder}/{path.name}", soundfile.read(path)[0] + offset)


@pytest.mark.slow
def test_only_a_changed_method_is_computed_and_the_readme_follows(pairs, sound, tmp_path):
    main = runpy.run_path(str(Path(__file__).parents[2] / "tools/publish_runs.py"))["main"]
    tool = main.callback.__globals__
    write_outputs("fixed", 0.03, sound)
    for page in ("README.md", "docs/benchmark.md"):
        write_file(page, "a\n<!-- published runs -->\n<!-- end of published runs -->\nb\n")
    choice = {"corpus": "pairs", "metrics": "si_sdr", "methods": "fixed,wiener,learned"}
    tool["RUNS"]["field"] = choice, {"per_cell": 1}
    tool |= {"ROOT": tmp_path, "ROWS": tmp_path / "runs", "PAGES": tmp_path / "pages"}
    tool |= {"HEADLINES": {"field": ("Field", ["si_sdr"])}, "SHOWN": ("noisy", "fixed", "learned")}

    said = []
    for offset in (0.1, 0.001):
        write_outputs("learned", offset, sound)
        done = CliRunner().invoke(main, ["field", "--workers", "1", "--work", f"work{offset}"])
        assert done.exit_code == 0, done.output
        said.append(done.output)
    assert (
        "Unchanged: noisy, fixed, wiener. Due: learned." in said[1]
        and "Computing fixed" not in said[1]
    )
    timed = Results.load("runs/field").rows.dropna(subset="cpu_seconds")
    assert set(timed["method"]) == {"wiener"} and len(timed) < 4  # the fresh times alone
    mean = Results.load("runs/field").scores("si_sdr")["learned"].mean()
    assert f"| `learned` | **{mean:.2f}** |" in Path("README.md").read_text(encoding="utf-8")
    assert "**Who wins.** " in Path("pages/field/README.md").read_text(encoding="utf-8")
    assert "/field/README.md) | 4 |" in Path("docs/benchmark.md").read_text(encoding="utf-8")
