"""Recovers the code that notebook exporters hide in comments and strings."""

import ast
import re
from itertools import accumulate

from leaklint.source.lines import width
from leaklint.source.magics import RUNS_PYTHON, parse_ipython
from leaklint.source.runs import Inline, run_of
from leaklint.source.syntax import Unreadable, move

_COLAB = "# Commented out IPython magic to ensure Python compatibility."
_JUPYTEXT = re.compile(r"^#\s+jupytext:", re.M)
_COMMENTED_LINE = re.compile(r"[ \t]*(# )[ \t]*%(?:time|timeit|prun|memit|run) ")
_COMMENTED_CELL = re.compile(rf"# %%(?:{'|'.join(sorted(RUNS_PYTHON))})\b")

MAGIC_CALL = re.compile(rf"""magic\(\s*u?['"](?:run|{"|".join(sorted(RUNS_PYTHON))})\b""")
"""A quick test for whether `expand_magic_calls` is needed."""

_OPENING_QUOTE = re.compile(r"""[uU]?('''|\"\"\"|'|")""")
_WRITTEN_CHARACTER = re.compile(r"""\\(?:x..|u.{4}|U.{8}|[0-7]{1,3}|[\\'"abfnrtv])|.""")


def parse_commented(text: str) -> ast.Module | None:
    """Parse a Colab or Jupytext export with its timed code uncommented. None if it has none."""
    if "%" not in text or not (_COLAB in text or ("jupytext:" in text and _JUPYTEXT.search(text))):
        return None
    lines, shifts, in_cell = text.split("\n"), {}, False
    for index, line in enumerate(lines):
        # Colab comments out the whole of a cell that starts with a cell magic.
        starts_cell = index > 0 and lines[index - 1] == _COLAB and _COMMENTED_CELL.match(line)
        in_cell = bool(starts_cell) or (in_cell and line.startswith("#"))
        if in_cell:
            lines[index], shifts[index + 1] = line[2:], 2
        elif magic := _COMMENTED_LINE.match(line):
            lines[index], shifts[index + 1] = line[: magic.start(1)] + line[magic.end(1) :], 2
    try:
        return parse_ipython("\n".join(lines), is_cell=False, shifts=shifts) if shifts else None
    except Unreadable:
        return None


def expand_magic_calls(tree: ast.Module, text: str) -> None:
    """Replace each `get_ipython().run_cell_magic("time", "", code)` or the like by the code."""
    lines = text.split("\n")
    blocks = [tree.body]
    for block in blocks:
        for statement in block:
            blocks += (getattr(statement, name, []) for name in ("body", "orelse", "finalbody"))
        block[:] = [new for old in block for new in _expanded(old, lines) or [old]]


def _expanded(statement: ast.stmt, lines: list[str]) -> list[ast.stmt]:
    match statement:
        case ast.Expr(
            ast.Call(
                ast.Attribute(ast.Call(ast.Name("get_ipython")), method),
                [*_, ast.Constant(str(code)) as literal] as arguments,
            )
        ):
            pass
        case _:
            return []
    match method, arguments:
        case "magic", [_]:
            name, prefix = code.partition(" ")[0], "%"
        case "run_line_magic", [ast.Constant(str(name)), _]:
            prefix = f"%{name} "
        case "run_cell_magic", [ast.Constant(str(name)), _, _]:
            prefix = "%%timeit\n" if name == "timeit" else ""
        case _:
            return []
    if name == "run":
        return _star_import((prefix + code).removeprefix("%run").strip(), statement)
    if name not in RUNS_PYTHON:
        return []
    try:
        inner = parse_ipython(prefix + code, is_cell=True)
    except Unreadable as error:
        raise Unreadable(f"inside %{name}: {error.message}", literal.lineno) from None
    _move_into(literal, lines[literal.lineno - 1], inner, prefix, code)
    return inner.body


def _star_import(arguments: str, statement: ast.stmt) -> list[ast.stmt]:
    run = run_of(arguments)
    if not run:
        return []
    star = ast.copy_location((Inline if run.is_inline else ast.alias)("*"), statement)
    return [ast.copy_location(ast.ImportFrom(run.module, [star], run.level), statement)]


def _move_into(literal: ast.Constant, line: str, tree: ast.Module, prefix: str, code: str) -> None:
    """Give each node of `tree`, parsed from `prefix + code`, its position in the literal."""
    written = line.encode()[literal.col_offset :].decode(errors="replace")
    quote = _OPENING_QUOTE.match(written)
    skipped = quote.end() if quote else 0
    # The column of each byte of the code. An escape sequence is wider than its character.
    column = literal.col_offset + skipped
    columns = [column] * len(prefix)
    for character, spelling in zip(
        code, _WRITTEN_CHARACTER.findall(written, skipped), strict=False
    ):
        columns += [column] * width(character)
        column += width(spelling)
    columns.append(column)
    starts = [0, 0, *accumulate(width(row) + 1 for row in (prefix + code).split("\n"))]

    def moved(line: int, offset: int) -> tuple[int, int]:
        byte = starts[min(line, len(starts) - 1)] + offset
        return literal.lineno, columns[min(byte, len(columns) - 1)]

    move(tree, moved)
