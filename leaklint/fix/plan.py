"""A set of edits to the text of cells. Whatever it does not name stays as the user wrote it."""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain, count
from keyword import iskeyword
from typing import NamedTuple

from leaklint.fix.observing import Event, Observer
from leaklint.fix.refusal import NoFix
from leaklint.fix.syntax import Code, names_in
from leaklint.source.parsing import Cell

_ATOMS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Constant, ast.List, ast.Dict)
_REMARK = re.compile(r"[ \t]*;?[ \t]*(?:#.*)?")
_PLAIN_COMMENT = re.compile(r"[ \t]*#(?![|!]| ?%| ?In ?\[| COMMAND| DBTITLE| MAGIC|.*coding[:=]).*")
_LINE_WIDTH = 100
_Position = tuple[int, int]
"""A line, and a column in bytes."""


class Rewritten(NamedTuple):
    text: str
    origins: list[int | None]
    """For each line, the number that it had before. None if it is new or changed."""


class Plan:
    def __init__(self, code: Code, run: Observer) -> None:
        self.code, self.run = code, run
        self.exposed: set[str] = set()
        """Variables that other files must not read: they vanish, or feed a changed statistic."""
        self.steps: set[str] = set()
        """The calls that do the step's learning afterwards, as `ast.unparse` writes them."""
        self.moved: dict[str, Event] = {}
        """The variables whose definitions move up."""
        self._replaced: dict[ast.AST, str] = {}
        self._statements: dict[ast.stmt, list[str]] = {}
        self._inserted: dict[tuple[Cell, int], list[str]] = defaultdict(list)
        self._removed: dict[Cell, set[int]] = defaultdict(set)
        self._named: set[str] = set()

    # Reading

    def source(self, node: ast.AST) -> str:
        return _between(self.code.cell[node], *_extent(node)).decode(errors="replace")

    def text(self, node: ast.AST, more: Mapping[ast.AST, str] | None = None) -> str:
        """An expression as it was written, with the replacements so far and any more."""
        replaced = {**self._replaced, **(more or {})}
        if node in replaced:
            return replaced[node]
        self._require_plain(node)
        inner = {each: replaced[each] for each in ast.walk(node) if each in replaced}
        if not inner:
            return self.source(node)
        from leaklint.fix.substitution import substituted

        cell, (origin, _), spans = self.code.cell[node], _extent(node), {}
        for each, new in inner.items():
            start, end = (len(_between(cell, origin, at)) for at in _extent(each))
            spans[start, end] = new
        return substituted(self.source(node), spans)

    def atom(self, node: ast.AST, more: Mapping[ast.AST, str] | None = None) -> str:
        """Like `text`, in a form that can stand anywhere and be followed by a dot."""
        return atom(self.text(node, more))

    def fresh(self, *wishes: str) -> str:
        """The first of these names that the file does not use, or else the last with a number."""
        *others, last = (re.sub(r"\W+", "_", wish, flags=re.A).strip("_") for wish in wishes)
        last = last if last.isidentifier() and not iskeyword(last) else f"value_{last}"
        names = chain(others, [last], (f"{last}_{number}" for number in count(2)))
        name = next(n for n in names if n not in self._named and not self.code.is_taken(n))
        self._named.add(name)
        return name

    # Editing

    def replace(self, node: ast.AST, text: str) -> None:
        self._require_plain(node)
        parent = self.code.parent[node]
        binds_tightly = isinstance(parent, (ast.Attribute, ast.BinOp, ast.UnaryOp, ast.Subscript))
        self._replaced[node] = atom(text) if binds_tightly else text

    def learns_by(self, call: str) -> str:
        self.steps.add(ast.unparse(ast.parse(f"({call}\n)")))
        return call

    def rewrite(self, statement: ast.stmt, *lines: str) -> None:
        """Put other statements in the place of a simple one. Its comments stay."""
        self._require_own_lines(statement)
        others = (each for each in self.code.block(statement) if each is not statement)
        if not lines and all(self._statements.get(each) == [] for each in others):
            lines = ("pass",) if statement in self.code.parent else ()
        self._statements[statement] = list(lines)

    def take(self, statement: ast.stmt, *lines: str) -> list[str]:
        """Remove a statement, and give its comments to the lines that will stand for it."""
        self.rewrite(statement)
        cell, above = self.code.cell[statement], range(self._top(statement), statement.lineno)
        self._removed[cell].update(above)
        remark = self._tail(statement).lstrip(";")
        first, *rest = lines
        return [*(cell.line(number).strip() for number in above), first + remark, *rest]

    def insert_before(self, statement: ast.stmt, *lines: str) -> None:
        """The lines go above the statement's comments."""
        indent = self._indent(statement)
        place = self.code.cell[statement], self._top(statement)
        self._inserted[place] += [indent + line for line in lines]

    def insert_after(self, statement: ast.stmt, *lines: str) -> None:
        self._require_own_lines(statement)
        place = self.code.cell[statement], (statement.end_lineno or 0) + 1
        self._inserted[place] += [self._indent(statement) + line for line in lines]

    def need(self, qualified: str, user: ast.AST, alias: str | None = None) -> str:
        """What to call a library's function or module at a node. It is imported if need be."""
        code = self.code
        for name, bindings in code.imports.items():
            is_rebound = any(isinstance(each.ctx, ast.Store) for each in code.names.get(name, ()))
            meant = all(meaning == qualified for _, meaning in bindings) and not is_rebound
            if meant and any(code.precedes(statement, user) for statement, _ in bindings):
                return name
        module, _, own = qualified.rpartition(".")
        wishes = alias or own, f"{module.partition('.')[0]}_{own}"
        # Several fixes in one file need the same import, and must agree on its name.
        usable = (
            each
            for each in wishes
            if not code.is_taken(each)
            or {meaning for _, meaning in code.imports.get(each, ())} == {qualified}
        )
        name = next(usable, None) or self.fresh(*wishes)
        line = f"from {module} import {own}" if module else f"import {own}"
        self.add_import(line if name == own else f"{line} as {name}", user)
        return name

    def add_import(self, line: str, user: ast.AST) -> None:
        """Put it among the first imports, or else above the statement that needs it."""
        if any(line in lines for lines in self._inserted.values()):
            return
        *_, outermost = self.code.around(user)
        above = self.code.top[: self.code.top.index(outermost)]  # type: ignore[arg-type]
        run: list[ast.stmt] = []
        for each in above:
            if isinstance(each, (ast.Import, ast.ImportFrom)) and self._has_own_lines(each):
                run.append(each)
            elif run:
                break
        if not run:
            self._indent(first := self.code.statement(outermost))
            self._inserted[self.code.cell[first], self._top(first)].insert(0, line)
            return
        plain = [each for each in run if isinstance(each, ast.Import)]
        last = (plain if plain and line.startswith("import") else run)[-1]
        place = self.code.cell[last], (last.end_lineno or 0) + 1
        self._inserted[place].insert(0, self._indent(last) + line)

    # What can be edited

    def _require_plain(self, node: ast.AST) -> None:
        """The text at a node's position must be its code, and not that of a string or a magic."""
        self._require_no_margin(node)
        line = self.code.cell[node].line(self.code.statement(node).lineno)
        if "get_ipython()" in line or any(self.source(each) != each.id for each in names_in(node)):
            raise NoFix(f"{self.code.place(node)} stands in a magic")
        in_text = any(isinstance(each, ast.JoinedStr) for each in self.code.around(node))
        if in_text and not isinstance(node, (ast.Name, ast.JoinedStr)):
            raise NoFix(f"{self.code.place(node)} would have to change inside an f-string")

    def _require_no_margin(self, node: ast.AST) -> None:
        line = vars(node)["lineno"]
        if (chunk := self.code.cell[node].chunk_at(line)) and chunk.margin(line):
            place = self.code.place(node)
            raise NoFix(f"{place} stands in text, or in an indented or commented cell")

    def _indent(self, statement: ast.stmt) -> str:
        self._require_no_margin(statement)
        line = self.code.cell[statement].line(statement.lineno)
        indent = line.encode()[: statement.col_offset].decode(errors="replace")
        if indent.strip():
            raise NoFix(f"{self.code.place(statement)} holds more than one statement, or a magic")
        return indent

    def _tail(self, statement: ast.stmt) -> str:
        """What follows it on its last line."""
        line, column = _extent(statement)[1]
        return self.code.cell[statement].line(line).encode()[column:].decode(errors="replace")

    def _require_own_lines(self, statement: ast.stmt) -> None:
        self._indent(statement)
        if not _REMARK.fullmatch(self._tail(statement)):
            raise NoFix(f"{self.code.place(statement)} holds more than one statement, or a magic")

    def _has_own_lines(self, statement: ast.stmt) -> bool:
        try:
            self._require_own_lines(statement)
        except NoFix:
            return False
        return not self.code.cell[statement].line(statement.lineno).lstrip().startswith(("%", "#"))

    def _top(self, statement: ast.stmt) -> int:
        """The first line of a statement, its decorators and the comments right above it."""
        cell, block = self.code.cell[statement], self.code.block(statement)
        line = min(each.lineno for each in [statement, *getattr(statement, "decorator_list", ())])
        ends = (
            s.end_lineno or 0 for s in block[: block.index(statement)] if self.code.cell[s] is cell
        )
        floor = max(ends, default=0)
        while line - 1 > floor and _PLAIN_COMMENT.fullmatch(cell.line(line - 1)):
            line -= 1
        return line

    # The result

    def cells(self) -> dict[int | None, Rewritten]:
        """The cells that change, by their number."""
        edits: dict[ast.AST, list[str]] = {**self._statements}  # type: ignore[dict-item]
        for node in self._replaced:
            *_, top = (each for each in self.code.around(node) if isinstance(each, ast.expr))
            if self.code.statement(top) not in self._statements:
                edits[top] = [self.text(top)]
        changed = {self.code.cell[node] for node in edits} | {cell for cell, _ in self._inserted}
        return {cell.number: self._rewritten(cell, edits) for cell in changed}

    def _rewritten(self, cell: Cell, edits: Mapping[ast.AST, list[str]]) -> Rewritten:
        old = cell.text.split("\n")
        rows = dict(enumerate(old, 1))
        new_text = "\n".join(
            line for part in (*edits.values(), *self._inserted.values()) for line in part
        )
        own = [node for node in edits if self.code.cell[node] is cell]
        for node in sorted(own, key=self.code.order, reverse=True):
            (first, start), (last, end) = _extent(node)
            head, tail = rows[first].encode()[:start].decode(), rows[last].encode()[end:].decode()
            indent = head[: len(head) - len(head.lstrip())]
            lost = [each for each in _comments(self.source(node)) if each not in new_text]
            for number in range(first, last + 1):
                del rows[number]
            if isinstance(node, ast.expr):
                rows[first] = head + edits[node][0] + tail
                place = cell, self.code.statement(node).lineno
                self._inserted[place] += [indent + each for each in lost]
                continue
            remark = tail.strip("; \t")
            if edits[node]:
                lines = [*lost, edits[node][0] + tail, *edits[node][1:]]
            else:
                lines = [*lost, remark] if remark and remark not in new_text else lost
            if lines:
                rows[first] = "\n".join(indent + line for line in lines)
        result: list[tuple[str, int | None]] = []
        closing = False
        for number in range(1, len(old) + 2):
            result += [(line, None) for line in self._inserted.get((cell, number), ())]
            if number not in rows or number in self._removed[cell]:
                closing = not result or not result[-1][0].strip()
                continue
            # The blank line on one side of removed code is enough.
            if rows[number].strip() or not closing:
                result.append((rows[number], number if rows[number] == old[number - 1] else None))
            closing = False
        if cell.text.startswith("%%") and not any(text.strip() for text, _ in result[1:]):
            result = [("", None)]  # IPython refuses a cell magic with no body.
        origins = [origin for text, origin in result for _ in text.split("\n")]
        return Rewritten("\n".join(text for text, _ in result), origins)


def _extent(node: ast.AST) -> tuple[_Position, _Position]:
    at = vars(node)
    return (at["lineno"], at["col_offset"]), (at["end_lineno"], at["end_col_offset"])


def _between(cell: Cell, start: _Position, end: _Position) -> bytes:
    lines = [cell.line(number).encode() for number in range(start[0], end[0] + 1)]
    lines[-1] = lines[-1][: end[1]]
    return b"\n".join(lines)[start[1] :]


def atom(text: str) -> str:
    try:
        node = ast.parse(text, mode="eval").body
    except SyntaxError:  # It runs over several lines, and relied on brackets around it.
        return f"({text})"
    is_enclosed = node.col_offset > 0 or isinstance(node, (ast.DictComp, ast.ListComp))
    return text if isinstance(node, _ATOMS) or is_enclosed else f"({text})"


def call_statement(head: str, arguments: list[str], indent: int) -> list[str]:
    """`head(arguments)`, wrapped if it is long."""
    listed = ", ".join(arguments)
    if indent + len(head) + len(listed) + 2 <= _LINE_WIDTH:
        return [f"{head}({listed})"]
    return [f"{head}(", f"    {listed}", ")"]


def _comments(source: str) -> list[str]:
    if "#" not in source:
        return []
    # Within brackets, the indentation of later lines means nothing.
    tokens = tokenize.generate_tokens(io.StringIO(f"({source}\n)").readline)
    return [each.string for each in tokens if each.type == tokenize.COMMENT]
