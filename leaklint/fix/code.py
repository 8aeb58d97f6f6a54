"""A file as blocks of statements, with their text and the names that they use."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate, count
from keyword import iskeyword

from leaklint.fix import syntax
from leaklint.source.files import Cell

Replacements = Mapping[ast.AST, str]

_WORD = re.compile(r"\w+")
_LINE_END = re.compile(r"[ \t]*;?[ \t]*(?:#.*)?")


class NoFix(Exception):
    """Why a finding is left as it is."""


class Code:
    """The cells of a notebook form one block, in the order in which they stand."""

    def __init__(self, cells: list[Cell]) -> None:
        self.cells = cells
        self.lines = {cell: cell.text.split("\n") for cell in cells}
        self.starts = {
            cell: [0, *accumulate(len(line) + 1 for line in lines)]
            for cell, lines in self.lines.items()
        }
        self.statements: list[Statement] = []
        """All of them, at any depth, in the order of the text."""
        self.imports: dict[str, str] = {}
        self.definitions: dict[str, Statement] = {}
        self.top: list[Statement] = []
        for cell in cells:
            self._add(cell.tree.body, cell, None, self.top)

    def _add(
        self, nodes: list[ast.stmt], cell: Cell, parent: Statement | None, block: list[Statement]
    ) -> None:
        for node in nodes:
            statement = Statement(self, node, cell, parent, block)
            block.append(statement)
            self.statements.append(statement)
            if isinstance(node, ast.Import | ast.ImportFrom):
                self.imports |= imported(node)
            elif not isinstance(node, ast.Assign | ast.Expr):
                if isinstance(node, syntax.Definition) and not (parent and parent.in_class):
                    self.definitions[node.name] = statement
                for inner in _blocks(node):
                    statement.blocks.append([])
                    self._add(inner, cell, statement, statement.blocks[-1])

    def at(self, cell: int | None, line: int) -> Statement | None:
        """The innermost statement on a line."""
        found = (s for s in reversed(self.statements) if s.node.lineno <= line <= s.last_line)
        return next((each for each in found if each.cell.number == cell), None)

    def qualified(self, node: ast.AST) -> str:
        """The library's name for an expression, or nothing."""
        if isinstance(node, ast.Attribute):
            return (owner := self.qualified(node.value)) and f"{owner}.{node.attr}"
        if isinstance(node, ast.Name) and node.id not in self.definitions:
            return self.imports.get(node.id, "")
        return ""

    def fresh(self, wish: str, taken: Iterable[str] = ()) -> str:
        """A name like `wish` that the file does not use."""
        wish = re.sub(r"\W+", "_", wish).strip("_")
        wish = wish if wish.isidentifier() and not iskeyword(wish) else f"value_{wish}"
        numbered = (wish if number == 1 else f"{wish}_{number}" for number in count(1))
        return next(name for name in numbered if name not in taken and not self._uses(name))

    def _uses(self, name: str) -> bool:
        return (
            name in self.imports
            or name in self.definitions
            or any(
                each.uses(name) or (each.is_definition and name in each.words) for each in self.top
            )
        )


class Statement:
    def __init__(
        self,
        code: Code,
        node: ast.stmt,
        cell: Cell,
        parent: Statement | None,
        block: list[Statement],
    ) -> None:
        self.code, self.node, self.cell, self.parent, self.block = code, node, cell, parent, block
        self.index, self.order = len(block), len(code.statements)
        self.last_line = node.end_lineno or node.lineno
        self.blocks: list[list[Statement]] = []

    @property
    def place(self) -> str:
        cell = f"cell {self.cell.number}, " if self.cell.number else ""
        return f"{cell}line {self.node.lineno}"

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, syntax.Definition)

    @property
    def in_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def is_loop(self) -> bool:
        return isinstance(self.node, ast.For | ast.While)

    @property
    def scope(self) -> Statement | None:
        """The function or class around it."""
        return next((each for each in self.ancestors() if each.is_definition), None)

    @property
    def target(self) -> str | None:
        """The variable, if this assigns to one variable and nothing else."""
        match self.node:
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name), value=ast.expr()):
                return name
        return None

    @property
    def value(self) -> ast.expr | None:
        return (
            self.node.value
            if isinstance(self.node, ast.Assign | ast.AnnAssign | ast.Expr)
            else None
        )

    def ancestors(self) -> Iterator[Statement]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()

    def leaves(self) -> Iterator[Statement]:
        """The simple statements that it is made of."""
        if not self.blocks:
            yield self
        for block in self.blocks:
            for each in block:
                yield from each.leaves()

    def earlier(self) -> Iterator[Statement]:
        """What runs before it in its scope, nearest first."""
        yield from reversed(self.block[: self.index])
        if self.parent and not self.parent.is_definition:
            yield from self.parent.earlier()

    def later(self) -> Iterator[Statement]:
        """What follows it in its scope."""
        yield from self.block[self.index + 1 :]
        if self.parent and not self.parent.is_definition:
            blocks = self.parent.blocks
            if not isinstance(self.parent.node, ast.If):
                yield from (s for block in blocks for s in block if block[0].order > self.order)
            yield from self.parent.later()

    # Text

    @property
    def lines(self) -> list[str]:
        return self.code.lines[self.cell][self.node.lineno - 1 : self.last_line]

    @property
    def indent(self) -> str:
        return self.lines[0][: self.node.col_offset]

    @property
    def remark(self) -> str:
        """What follows it on its last line."""
        return self.cell.text[
            self.span(self.node)[1] : self.code.starts[self.cell][self.last_line] - 1
        ]

    def require_own_lines(self) -> None:
        if self.indent.strip() or not _LINE_END.fullmatch(self.remark):
            raise NoFix(f"{self.place} holds more than one statement, or a magic")

    def span(self, node: ast.AST) -> tuple[int, int]:
        """Where a node starts and ends in the text of the cell."""
        at = vars(node)
        start = self._offset(at["lineno"], at["col_offset"])
        return start, self._offset(at["end_lineno"], at["end_col_offset"])

    def _offset(self, line: int, column: int) -> int:
        before = self.code.lines[self.cell][line - 1].encode()[:column].decode(errors="ignore")
        return self.code.starts[self.cell][line - 1] + len(before)

    def text(self, node: ast.AST, replacements: Replacements | None = None) -> str:
        """A node as the user wrote it, but for the replaced nodes. The outermost of those wins."""
        at, end = self.span(node)
        pieces = []
        spans = [(*self.span(inner), new) for inner, new in (replacements or {}).items()]
        for start, stop, new in sorted(spans, key=lambda span: (span[0], -span[1])):
            if at <= start and stop <= end:
                pieces += [self.cell.text[at:start], new]
                at = stop
        return "".join(pieces) + self.cell.text[at:end]

    # Names

    @cached_property
    def words(self) -> frozenset[str]:
        """A quick test that spares most statements a walk."""
        return frozenset(_WORD.findall(self._source.replace("\\n", " ")))

    @cached_property
    def _source(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def _variables(self) -> dict[str, list[ast.Name]]:
        found = defaultdict(list)
        for name in syntax.variables(self.node):
            found[name.id].append(name)
        return found

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.node) for child in ast.iter_child_nodes(node)}

    @property
    def names(self) -> set[str]:
        return set(self._variables)

    def uses(self, name: str) -> list[ast.Name]:
        is_written = name in self._source and name in self.words
        return self._variables.get(name, []) if is_written else []

    def binds(self, name: str) -> bool:
        if name not in self._source or (
            isinstance(self.node, ast.Expr) and ":=" not in self._source
        ):
            return False
        return any(not isinstance(use.ctx, ast.Load) for use in self.uses(name))

    def replaces(self, name: str) -> bool:
        """Whether the variable surely has a new value afterwards."""
        return isinstance(self.node, ast.Assign | ast.AnnAssign) and self.binds(name)

    @cached_property
    def helpers(self) -> list[Statement]:
        """The user's functions and classes that it may run, at any depth."""
        definitions = self.code.definitions
        if not any(name in self._source for name in definitions):
            return []
        found = [self]
        for each in found:
            named = (definitions[name] for name in sorted(each.words & definitions.keys()))
            found += [definition for definition in named if definition not in found]
        return found[1:]

    def reaches(self, name: str) -> bool:
        """Whether a function that it runs uses this variable from outside."""
        return any(helper.uses(name) for helper in self.helpers)

    def binding(self, name: str) -> Statement | None:
        """The last statement before this one that may set a variable."""
        for each in reversed(self.block[: self.index]):
            if each.binds(name):
                return each
        parent = self.parent
        if parent is None:
            return None
        if parent.is_definition:
            outer = [each for each in self.code.top if each.binds(name)]
            return outer[0] if parent.uses(name) and len(outer) == 1 else None
        if isinstance(parent.node, ast.For | ast.While | ast.With) and parent.binds(name):
            return parent
        return parent.binding(name)

    def resolve(self, node: ast.expr) -> tuple[Statement, ast.expr]:
        """The expression that a variable was given, and where. Anything else stands for itself."""
        if isinstance(node, ast.Name):
            binding = self.binding(node.id)
            if binding and binding.target and binding.value:
                return binding, binding.value
        return self, node


def imported(node: ast.Import | ast.ImportFrom) -> dict[str, str]:
    if isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        return {each.asname or each.name: f"{module}.{each.name}" for each in node.names}
    tops = {each: each.name.partition(".")[0] for each in node.names}
    return {each.asname or top: each.name if each.asname else top for each, top in tops.items()}


def between(first: Statement, last: Statement) -> list[Statement]:
    """What may run after `first` and before `last`, which stands in its block or deeper."""
    found = [each for each in last.earlier() if each.order > first.order]
    for loop in last.ancestors():
        if loop.is_loop and loop.order > first.order:
            found += [each for each in loop.leaves() if each.order > last.order]
    return sorted(found, key=lambda each: each.order)


def _blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        inner = getattr(node, field, [])
        if field in ("handlers", "cases"):
            yield from (clause.body for clause in inner)
        elif inner:
            yield inner
