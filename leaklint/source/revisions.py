"""Compare two versions of a file: which functions differ, and where the other lines have moved."""

import ast
from typing import Any

from leaklint.source.parsing import Cell, SourceFile

Line = tuple[int | None, int]
"""A cell's number, and a line in it."""

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Revision:
    def __init__(self, old: SourceFile, new: SourceFile) -> None:
        self.changed: set[Line] = set()
        """The functions and classes whose bodies differ, by the old line of their keyword."""
        self.moved: dict[Line, tuple[Cell, int]] = {}
        """The new place of each old line on which unchanged code starts or ends."""
        self.is_local = (
            not (old.problems or new.problems)
            and len(old.cells) == len(new.cells)
            and all(map(self._same_cell, old.cells, new.cells))
        )
        """Whether all the code outside the changed functions is as it was."""

    def _same_cell(self, old: Cell, new: Cell) -> bool:
        if _kind(old) != _kind(new):
            return False
        self._cells = old, new
        return self._same(old.tree.body, new.tree.body)

    def _same(self, old: Any, new: Any) -> bool:
        if type(old) is not type(new):
            return False
        if type(old) is list:
            return len(old) == len(new) and all(map(self._same, old, new))
        if not isinstance(old, ast.AST):
            return bool(old == new)
        if _is_docstring(old) and _is_docstring(new):
            return True
        if hasattr(old, "lineno") and not self._same_place(old, new):
            return False
        place, known = (self._cells[0].number, getattr(old, "lineno", 0)), len(self.changed)
        for field in old._fields:
            if not self._same(getattr(old, field, None), getattr(new, field, None)):
                if not (field == "body" and isinstance(old, _FUNCTIONS)):
                    return False
                self.changed.add(place)
        # Whatever reads a definition's whole tree also reads the functions inside it.
        if len(self.changed) > known and isinstance(old, (*_FUNCTIONS, ast.ClassDef)):
            self.changed.add(place)
        return True

    def _same_place(self, old: Any, new: Any) -> bool:
        """Code may move up or down. Any other change of layout may change a column or a quote."""
        lines, columns = [(old.lineno, new.lineno)], [(old.col_offset, new.col_offset)]
        if not isinstance(getattr(old, "body", None), list):  # A block ends with its last line.
            lines.append((old.end_lineno, new.end_lineno))
            columns.append((old.end_col_offset, new.end_col_offset))
        before, after = self._cells
        return (
            all(a == b for a, b in columns)
            and (lines[0][0] == lines[-1][0]) == (lines[0][1] == lines[-1][1])
            and all(self.moved.setdefault((before.number, a), (after, b))[1] == b for a, b in lines)
        )


def _kind(cell: Cell) -> tuple[object, ...]:
    """What the analysis takes from a cell besides its tree."""
    magic = cell.text.partition("\n")[0] if cell.text.startswith("%%") else None
    margins = [set(chunk.margins) for chunk in cell.chunks]
    return cell.script, cell.is_marimo, magic, margins


def _is_docstring(node: ast.AST) -> bool:
    return type(node) is ast.Expr and type(getattr(node.value, "value", None)) is str
