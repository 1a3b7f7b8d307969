"""The instructor's path, with nbgrader itself."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
LESSONS = sorted(path.stem for path in (ROOT / "homework").glob("*.py"))


def answer_cell(notebook):
    return next(c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("solution"))


def test_the_solution_gets_full_marks_and_the_student_version_none(tmp_path):
    def run(*command):
        subprocess.run([sys.executable, *command], cwd=tmp_path, check=True)

    def hand_in(student, lesson, path):
        folder = tmp_path / "submitted" / student / lesson
        folder.mkdir(parents=True)
        return shutil.copy(path, folder)

    run(ROOT / "tools" / "make_assignments.py", tmp_path)
    run("-m", "nbgrader", "generate_assignment", "--assignment", "*")
    for lesson in LESSONS:
        released = nbformat.read(tmp_path / "release" / lesson / f"{lesson}.ipynb", 4)
        in_lesson = nbformat.read(ROOT / "notebooks" / f"{lesson}.ipynb", 4)
        assert answer_cell(released).source == answer_cell(in_lesson).source
        hand_in("solved", lesson, tmp_path / "source" / lesson / f"{lesson}.ipynb")

    first = LESSONS[0]
    hand_in("idle", first, tmp_path / "release" / first / f"{first}.ipynb")
    whole_path = hand_in("whole", first, ROOT / "notebooks" / f"{first}.ipynb")
    whole = nbformat.read(whole_path, 4)
    solved = nbformat.read(tmp_path / "source" / first / f"{first}.ipynb", 4)
    answer_cell(whole).source = answer_cell(solved).source
    nbformat.write(whole, whole_path)

    run("-m", "nbgrader", "autograde", "--assignment", "*")
    run("-m", "nbgrader", "export")
    with (tmp_path / "grades.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    marks = {(row["student_id"], row["assignment"]): float(row["score"]) for row in rows}
    assert [marks["solved", lesson] for lesson in LESSONS] == [10] * len(LESSONS)
    assert (marks["idle", first], marks["whole", first]) == (0, 10)
