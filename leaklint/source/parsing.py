"""Scripts and notebooks as syntax trees whose positions match the original text."""

import ast
import os
import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from importlib.util import decode_source
from itertools import pairwise
from pathlib import Path

from leaklint import limits
from leaklint.findings import Span
from leaklint.source import databricks, formats, marimo, markdown
from leaklint.source.chunks import Chunk, code_in_place
from leaklint.source.disk import is_notebook, shown, too_large
from leaklint.source.exports import MAGIC_CALL, expand_magic_calls, parse_commented
from leaklint.source.magics import parse_ipython
from leaklint.source.notebooks import code_cells
from leaklint.source.syntax import Unreadable, headroom, parse_plain
from leaklint.source.writefile import Script, Scripts, body_of

_CODING_LINE = re.compile(r"\A(\ufeff?(?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")  # PEP 263


@dataclass(eq=False, slots=True)
class Cell:
    """A Jupyter notebook's code cell, or all the code of a text file that shares a namespace.

    One that cannot be parsed has an empty tree.
    """

    path: Path
    number: int | None
    """Counts every cell of a Jupyter notebook from 1. None in a text file."""
    text: str
    """As the user wrote it, with newlines normalised."""
    tree: ast.Module
    """Its positions refer to `text`."""
    chunks: list[Chunk] = field(default_factory=list)
    """The parts of `text` that it was read from, in a notebook that is kept as text."""
    is_marimo: bool = False
    script: Script | None = None
    """The file that it writes with `%%writefile`. The tree is then that file's code."""
    written: "dict[Script, list[Cell]]" = field(default_factory=dict, repr=False)
    """The notebook's scripts that exist when this cell runs, each with its cells."""
    above: "Cell | None" = field(default=None, repr=False)
    """The code cell before it in a Jupyter notebook."""
    _lines: list[str] = field(default_factory=list, init=False, repr=False)

    @property
    def displays_values(self) -> bool:
        is_script = self.number is None and not (self.chunks or self.is_marimo)
        return not (is_script or self.script)

    def chunk_at(self, line: int) -> Chunk | None:
        index = bisect_right(self.chunks, line, key=lambda chunk: chunk.line) - 1
        return self.chunks[index] if index >= 0 and self.chunks[index].holds(line) else None

    def line(self, number: int) -> str:
        """The text of a line, counted from 1."""
        if not self._lines:
            self._lines = self.text.split("\n")
        return self._lines[number - 1] if 0 < number <= len(self._lines) else ""

    def span(self, line: int, col_offset: int, end_line: int, end_col_offset: int) -> Span:
        """The span between two of `ast`'s positions, whose columns count bytes from 0."""
        return Span(
            path=shown(os.fspath(self.path)),
            cell=self.number,
            line=line,
            column=self._column(line, col_offset),
            end_line=end_line,
            end_column=self._column(end_line, end_col_offset),
            source=self.line(line),
        )

    def _column(self, line: int, offset: int) -> int:
        return len(self.line(line).encode()[: max(offset, 0)].decode(errors="ignore")) + 1


@dataclass(frozen=True)
class Problem:
    """Why a file, or one cell of it, could not be read."""

    message: str
    cell: int | None = None
    line: int = 1
    column: int = 1
    whole_file: bool = True


@dataclass(eq=False)
class SourceFile:
    path: Path
    cells: list[Cell]
    """In the order in which they run."""
    problems: list[Problem]


def parse(path: Path, content: bytes) -> SourceFile:
    """Read a script or a notebook. Bad input gives problems, never an exception."""
    try:
        return parse_texts(path, cell_texts(os.fspath(path), content))
    except Unreadable as error:
        return SourceFile(path, [], [Problem(error.message, line=error.line)])


def parse_texts(path: Path, texts: list[tuple[int | None, str | None]]) -> SourceFile:
    source = SourceFile(path, [], [])
    with headroom(limits.PARSER_FRAMES):
        if is_notebook(os.fspath(path)):
            _read_cells(source, texts)
        elif texts:
            _read_text(source, texts[0][1] or "")
    return source


def cell_texts(path: str, content: bytes) -> list[tuple[int | None, str | None]]:
    """The number and text of each cell that holds Python, or a whole text. Raises `Unreadable`."""
    # What a notebook includes or runs may turn out to hold no Python.
    if path.lower().endswith(formats.SUFFIXES) and not formats.holds_python(path, content):
        return []
    if reason := too_large(path, len(content)):
        raise Unreadable(reason)
    if not is_notebook(path):
        return [(None, _decoded(content))]
    cells = code_cells(content)
    if sum(len(text or "") for _, text in cells) > limits.CODE_BYTES:
        raise Unreadable(f"its code is past the limit of {limits.CODE_BYTES // limits.MEGABYTE} MB")
    return [*cells]


def code_texts(path: str, content: bytes) -> list[tuple[int | None, str]]:
    """Like `cell_texts`, with all that is not Python blanked out."""
    texts = [(number, text or "") for number, text in cell_texts(path, content)]
    chunks = _chunks(path, texts[0][1]) if texts and not is_notebook(path) else None
    return texts if chunks is None else [(None, code_in_place(chunks))]


def _chunks(path: str, text: str) -> list[Chunk] | None:
    """The cells of a notebook that is kept as text. None for a script."""
    name = path.lower()
    if name.endswith((*formats.MARKDOWN, *formats.QUARTO)):
        return list(markdown.chunks(text, is_quarto=name.endswith(formats.QUARTO)))
    if databricks.HEADER.match(text):
        return list(databricks.chunks(text, by_default=not name.endswith(formats.DATABRICKS)))
    return None


def _read_cells(source: SourceFile, texts: list[tuple[int | None, str | None]]) -> None:
    cells = [Cell(source.path, number, text or "", ast.Module([], [])) for number, text in texts]
    source.cells = _as_run(cells)
    for above, cell in pairwise(cells):
        cell.above = above
    for cell, (number, text) in zip(cells, texts, strict=True):
        try:
            cell.tree = _cell_tree(text, cell.script)
        except Unreadable as error:
            source.problems.append(Problem(error.message, number, error.line, error.column, False))


def _as_run(cells: list[Cell]) -> list[Cell]:
    """Mark the cells that write scripts. Put each after the cell that starts it, or else last."""
    scripts, order = Scripts(), []
    cells_of: dict[Script, list[Cell]] = defaultdict(list)
    waiting: dict[Script, list[Cell]] = {}
    written: dict[Script, list[Cell]] = {}
    for cell in cells:
        cell.script = scripts.written_by(cell.text)
        if cell.script:
            cells_of[cell.script].append(cell)
            waiting.setdefault(cell.script, []).append(cell)
            written = {each: cells_of[each] for each in scripts.latest.values()}
            continue
        started = scripts.started_by(cell.text) if waiting else []
        for each in (cell, *(part for script in started for part in waiting.pop(script, ()))):
            each.written = written
            order.append(each)
    for cell in (part for parts in waiting.values() for part in parts):
        cell.written = written
        order.append(cell)
    return order


def _read_text(source: SourceFile, text: str) -> None:
    source.cells.append(main := Cell(source.path, None, text, ast.Module([], [])))
    if (chunks := _chunks(os.fspath(source.path), text)) is not None:
        _read_chunks(source, main, chunks)
        return
    try:
        main.tree = _tree(text, is_cell=False)
    except Unreadable as error:
        source.problems.append(Problem(error.message, None, error.line, error.column))
    if marimo.is_marimo(main.tree, text):
        blocks, unparsable = marimo.cells(main.tree)
        main.is_marimo, main.tree.body = True, marimo.in_order(blocks)
        message = "marimo saved it with a syntax error"
        source.problems += (Problem(message, line=n.lineno, whole_file=False) for n in unparsable)


def _read_chunks(source: SourceFile, main: Cell, chunks: list[Chunk]) -> None:
    scripts, blocks = Scripts(), []
    cells: dict[Script, Cell] = {}
    for chunk in chunks:
        if script := scripts.written_by(chunk.code):
            cells.setdefault(
                script, Cell(main.path, None, main.text, ast.Module([], []), script=script)
            )
        cell = cells[script] if script else main
        cell.chunks.append(chunk)
        try:
            tree = _cell_tree(chunk.code, script)
        except Unreadable as error:
            line = chunk.line + error.line - 1
            column = len(chunk.margin(line)) + error.column
            source.problems.append(Problem(error.message, None, line, column, whole_file=False))
            continue
        chunk.place(tree)
        cell.tree.body += tree.body
        blocks += [] if script else [tree.body]
    if markdown.is_marimo(main.text):
        main.is_marimo, main.tree.body = True, marimo.in_order(blocks)
    source.cells += cells.values()
    written = {script: [cells[script]] for script in scripts.latest.values()}
    for cell in source.cells:
        cell.written = written


def with_line_feeds(content: bytes) -> bytes:
    """Normalise line endings: unlike Python, `tokenize` needs LF to find a coding line."""
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def as_utf_8(source: str) -> bytes:
    """Encode as UTF-8, and rewrite any coding line to match."""
    return _CODING_LINE.sub(r"\1utf-8", source).encode(errors="surrogatepass")


def _decoded(content: bytes) -> str:
    try:
        text = decode_source(with_line_feeds(content))
        text.encode()  # A coding line can name a codec that yields lone surrogates.
    except (SyntaxError, ValueError, LookupError) as error:
        advice = "save it as UTF-8, or name its encoding in a coding line"
        raise Unreadable(f"its text cannot be decoded ({error}): {advice}") from None
    if "\0" in text:
        raise Unreadable("it holds null bytes, so it is binary or UTF-16: save it as UTF-8")
    return text


def _cell_tree(text: str | None, script: Script | None) -> ast.Module:
    if text is None:
        raise Unreadable("the cell is damaged: its source is not text")
    return _tree(body_of(text) if script else text, is_cell=True)


def _tree(text: str, *, is_cell: bool) -> ast.Module:
    try:
        tree = (None if is_cell else parse_commented(text)) or parse_plain(text)
    except Unreadable:
        tree = parse_ipython(text, is_cell=is_cell)
    else:
        if "%run" not in text and not ("magic(" in text and MAGIC_CALL.search(text)):
            return tree
    expand_magic_calls(tree, text)
    return tree
