"""After Run All, any cell can be run again, since no other cell has taken over a name it needs."""

import ast
import symtable
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
LESSONS = [path for path in NOTEBOOKS if int(path.name[:2]) <= 12]


def symbols(table):
    return [symbol for symbol in table.get_symbols() if not symbol.is_comp_iter()]


def global_reads(table):
    own = {s.get_name() for s in symbols(table) if s.is_global() and s.is_referenced()}
    return own.union(*map(global_reads, table.get_children()))


def names(source):
    """What a cell binds, what it needs from others, and what each of its functions reads."""
    bound, needed, functions = set(), set(), {}
    for statement in ast.parse(source).body:
        table = symtable.symtable(ast.unparse(statement), "cell", "exec")
        binds = {s.get_name() for s in symbols(table) if s.is_assigned() or s.is_imported()}
        if isinstance(statement, ast.AugAssign | ast.Assign):
            needed |= global_reads(table) - bound
        else:  # a loop reads the variables that it binds
            needed |= global_reads(table) - bound - binds
        if isinstance(statement, ast.FunctionDef):
            functions[statement.name] = global_reads(table)
        bound |= binds
    return bound, needed, functions


def taken_over(sources):
    """The names that are handed from cell to cell, or to a widget, and bound in several cells."""
    cells = [names(source) for source in sources]
    reads = {name: used for _, _, functions in cells for name, used in functions.items()}
    shared = {"view"}.union(*(needed for _, needed, _ in cells))
    for _ in reads:
        shared = shared.union(*(reads.get(name, ()) for name in shared))
    return {name for name in shared if sum(name in bound for bound, _, _ in cells) > 1}


def test_a_name_that_is_taken_over_is_found():
    assert taken_over(["W = 1", "print(W)", "W = 2"]) == {"W"}
    assert taken_over(["Y = 1\ndef f(): return Y", "Y = 2", "f()"]) == {"Y"}
    assert not taken_over(["a = 1", "print(a)", "[a for a in (2, 3)]"])
    assert not taken_over(["a = 1\nprint(a)", "for a in [2]: print(a)", "def f(a): return a"])


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_no_cell_takes_over_a_name_that_another_needs(path):
    cells = nbformat.read(path, 4).cells
    assert not taken_over([cell.source for cell in cells if cell.cell_type == "code"])
