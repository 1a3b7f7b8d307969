"""Write the homework, with its solutions, as nbgrader's source assignments.

    python tools/make_assignments.py COURSE_FOLDER

The lessons hold each problem and its tests; homework/<lesson>.py holds the answer cell, solved.
"""

import sys
from pathlib import Path

import nbformat

from sepkit.storage import atomic_path

ROOT = Path(__file__).parents[1]
IMPORTS = "import numpy as np\n\nfrom sepkit import course"


def assignment(solution):
    """The homework cells of one lesson, which stand alone."""
    lesson = nbformat.read(ROOT / "notebooks" / f"{solution.stem}.ipynb", 4)
    cells = [cell for cell in lesson.cells if "nbgrader" in cell.metadata]
    for cell in cells:
        if cell.metadata.nbgrader.solution:
            cell.source = solution.read_text(encoding="utf-8").partition("\n\n\n")[2].strip()
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    cells.insert(1, nbformat.v4.new_code_cell(IMPORTS))
    return nbformat.v4.new_notebook(cells=cells, metadata=lesson.metadata)


def main(course_folder):
    for solution in sorted((ROOT / "homework").glob("*.py")):
        target = course_folder / "source" / solution.stem / f"{solution.stem}.ipynb"
        if target.exists():
            print(f"Kept {target}")
            continue
        with atomic_path(target) as temporary:
            nbformat.write(assignment(solution), temporary)
        print(f"Wrote {target}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
