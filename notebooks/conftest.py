"""How nbval judges these notebooks. Students can ignore this file.

Printed text is compared, with the tolerance of `same_text`; figures and sound are not. Each
notebook then gets one more cell, which calls its widgets at the extremes of their controls.
"""

import re
from collections import defaultdict
from importlib.util import find_spec

import nbformat
from nbval.plugin import IPyNbCell, IPyNbFile

collect_ignore = ["homework", "labs"]  # they have no stored outputs; tests/course runs them

NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|n/a)")
ROUND_OFF = 1e-5
TRY_EXTREMES = "from sepkit.course.widgets import try_extremes\ntry_extremes()"


def same_number(stored, new):
    """Allow what another CPU may change: the last digit, 5% of a count, and mere round-off."""
    if "n/a" in (stored, new):
        return stored == new or (new == "n/a" and find_spec("pesq") is None)
    a, b = float(stored), float(new)
    digits, _, exponent = stored.partition("e")
    if exponent and max(abs(a), abs(b)) < ROUND_OFF:
        return True
    if "." not in digits and not exponent:
        return abs(a - b) <= 0.05 * abs(a)
    return abs(a - b) <= 1.001 * 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))


def same_text(stored, new):
    """The same words and nearly the same numbers, leaving out why a score is missing."""
    stored, new = (NUMBER.split(re.sub(r"(?m)^n/a: .*$", "", text)) for text in (stored, new))
    return (
        [words.split() for words in stored[::2]] == [words.split() for words in new[::2]]
    ) and all(map(same_number, stored[1::2], new[1::2], strict=True))


def printed(outputs):
    return "".join(output.text for output in outputs if output.get("name") == "stdout")


def compare_outputs(cell, new, stored):
    cell.comparison_traceback = ["Stored:", printed(stored), "Now:", printed(new)]
    return same_text(printed(stored), printed(new))


def collect(notebook, collect_cells=IPyNbFile.collect):
    cells = list(collect_cells(notebook))
    yield from cells
    yield IPyNbCell.from_parent(
        notebook,
        name="Widgets at their extremes",
        cell_num=len(cells),
        cell=nbformat.v4.new_code_cell(TRY_EXTREMES),
        options=defaultdict(bool),
    )


def pytest_configure():
    IPyNbCell.compare_outputs = compare_outputs
    IPyNbFile.collect = collect
