"""Questions about the text of a program: where a node stands, and what else names a variable."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from leaklint.fix.refusal import NoFix
from leaklint.source.parsing import Cell

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
_COMPREHENSIONS = (ast.DictComp, ast.ListComp, ast.SetComp, ast.GeneratorExp)
_OPTIONAL = (ast.Lambda, ast.IfExp, ast.BoolOp, *_COMPREHENSIONS)
_MAGIC_LINE = re.compile(r"^(?:[ \t]*(?:# )?[%!]|.*get_ipython\(\)|.*=[ \t]*[%!]).*", re.M)
_BY_NAME = re.compile(r"(?<![\w.])(?:locals|globals|vars|eval|exec)\(")


def callee(node: ast.AST | None) -> str:
    """The last part of a called name, or nothing if the node is no such call."""
    match node:
        case ast.Call(ast.Attribute(attr=name) | ast.Name(name)):
            return name
    return ""


def receiver(call: ast.Call) -> ast.expr:
    if not isinstance(call.func, ast.Attribute):
        raise NoFix("the method is called through a variable")
    return call.func.value


def argument(call: ast.Call, position: int | None, *names: str) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((each.value for each in call.keywords if each.arg in names), None)


def overwrites(call: ast.AST) -> bool:
    """Whether it is given `copy=False`."""
    given = argument(call, None, "copy") if isinstance(call, ast.Call) else None
    return isinstance(given, ast.Constant) and given.value is False


def packages_of(statement: ast.stmt) -> list[str]:
    """Those that it imports."""
    if isinstance(statement, ast.Import):
        return [each.name.partition(".")[0] for each in statement.names]
    if isinstance(statement, ast.ImportFrom) and statement.module:
        return [statement.module.partition(".")[0]]
    return []


def names_in(node: ast.AST) -> list[ast.Name]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Name)]


def assigned(statement: ast.stmt, name: str) -> ast.expr | None:
    """The value of a variable in `a = x` or `a, b = x, y`."""
    match statement:
        case ast.Assign([ast.Name()], value):
            return value
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            names = (getattr(each, "id", "") for each in targets)
            return dict(zip(names, values, strict=True)).get(name)
    return None


class Code:
    """The cells that share a namespace. Their statements form one block, from top to bottom."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self.cells = cells
        self.top = [statement for cell in cells for statement in cell.tree.body]
        self.parent: dict[ast.AST, ast.AST] = {}
        self.cell: dict[ast.AST, Cell] = {}
        self.names: dict[str, list[ast.Name]] = defaultdict(list)
        self.imports: dict[str, list[tuple[ast.stmt, str]]] = defaultdict(list)
        """For each imported name, the statements that bind it, with what they bind it to."""
        for cell in cells:
            nodes: list[ast.AST] = [*cell.tree.body]
            for node in nodes:
                self.cell[node] = cell
                for child in ast.iter_child_nodes(node):
                    self.parent[child] = node
                    nodes.append(child)
                if isinstance(node, ast.Name):
                    self.names[node.id].append(node)
                elif isinstance(node, (ast.Import, ast.ImportFrom)):
                    self._add_import(node)

    def _add_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            top = alias.name.partition(".")[0]
            if isinstance(node, ast.ImportFrom):
                meaning = f"{'.' * node.level}{node.module}.{alias.name}"
            else:
                meaning = alias.name if alias.asname else top
            self.imports[alias.asname or top].append((node, meaning))

    @cached_property
    def calls(self) -> list[ast.Call]:
        return [node for node in self.cell if isinstance(node, ast.Call)]

    @cached_property
    def text(self) -> str:
        """As it is written, with its comments and magics."""
        return "\n".join(cell.text for cell in self.cells)

    def mentions(self, pattern: str) -> str:
        """The first match in the code, and not in a comment."""
        found = re.search(pattern, self._without_comments)
        return found[0] if found else ""

    @cached_property
    def _without_comments(self) -> str:
        return "\n".join(ast.unparse(cell.tree) for cell in self.cells)

    def qualified(self, node: ast.AST) -> str:
        """The library's name for an expression, or nothing."""
        if isinstance(node, ast.Attribute):
            return (owner := self.qualified(node.value)) and f"{owner}.{node.attr}"
        bindings = self.imports.get(node.id) if isinstance(node, ast.Name) else None
        return bindings[-1][1] if bindings else ""

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """A node and all that enclose it, innermost first."""
        current: ast.AST | None = node
        while current is not None:
            yield current
            current = self.parent.get(current)

    def statement(self, node: ast.AST) -> ast.stmt:
        return next(each for each in self.around(node) if isinstance(each, ast.stmt))

    def scope(self, node: ast.AST) -> ast.AST | None:
        return next((n for n in self.around(node) if isinstance(n, SCOPES) and n is not node), None)

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        if statement not in self.parent:
            return self.top
        fields = (value for _, value in ast.iter_fields(self.parent[statement]))
        return next(each for each in fields if isinstance(each, list) and statement in each)

    def beside(self, node: ast.AST, other: ast.stmt) -> ast.stmt | None:
        """The statement in the block of `other` that holds a node."""
        block = self.block(other)
        return next((n for n in self.around(node) if isinstance(n, ast.stmt) and n in block), None)

    def between(self, first: ast.stmt, last: ast.stmt) -> list[ast.stmt]:
        """From `first` up to the one before `last`, which is in the same block."""
        block = self.block(first)
        return block[block.index(first) : block.index(last)]

    def order(self, node: ast.AST) -> tuple[int, int, int]:
        at = vars(node)
        return self.cell[node].number or 0, at["lineno"], at["col_offset"]

    def precedes(self, statement: ast.stmt, node: ast.AST) -> bool:
        """Whether a statement has always run by the time a node is reached."""
        holder = self.beside(node, statement)
        return holder is not None and self.order(statement) < self.order(holder)

    def is_optional(self, node: ast.AST) -> bool:
        """Whether its statement may evaluate an expression later, never, or more than once."""
        return any(isinstance(each, _OPTIONAL) for each in self.around(node))

    def place(self, node: ast.AST) -> str:
        cell, line, _ = self.order(node)
        return f"cell {cell}, line {line}" if cell else f"line {line}"

    def method_on(self, node: ast.AST) -> ast.Call | None:
        """The call in which a node is the receiver."""
        attribute = self.parent.get(node)
        call = self.parent.get(attribute) if isinstance(attribute, ast.Attribute) else None
        return call if isinstance(call, ast.Call) and call.func is attribute else None

    def bound_to(self, node: ast.AST) -> str | None:
        """The variable, if the node is all that a statement assigns to one."""
        match self.parent.get(node):
            case ast.Assign([ast.Name(name)], value) if value is node:
                return name
        return None

    def parts_of(self, split: ast.Call) -> list[ast.expr]:
        """The targets of `a_train, a_test, ... = train_test_split(a, ...)`."""
        if not split.args or any(isinstance(each, ast.Starred) for each in split.args):
            raise NoFix("the split's arguments are not written out")
        match self.parent.get(split):
            case ast.Assign([ast.Tuple(parts) | ast.List(parts)]) if len(parts) == 2 * len(
                split.args
            ):
                return parts
        raise NoFix("the parts of the split are not each given a name")

    def readers(self, at: ast.stmt, name: str) -> list[ast.AST]:
        """All that may read the value which a variable has after a statement.

        The statement itself stands for what reads variables unseen, such as `%store`.
        """
        block, scope = self.block(at), self.scope(at)
        end = next((s for s in block[block.index(at) + 1 :] if _assigns(s, name)), None)
        loops = {each for each in self.around(at) if isinstance(each, LOOPS)}
        found: list[ast.AST] = [at] if name in self._read_unseen or self._has_lookups else []
        for use in self.names.get(name, ()):
            if isinstance(use.ctx, ast.Store) and not isinstance(self.parent[use], ast.AugAssign):
                continue
            if self.scope(use) is not scope:
                is_read = self._sees(use, scope)
            elif self.order(self.statement(use)) <= self.order(at):
                is_read = end is None and not loops.isdisjoint(self.around(use))
            else:
                is_read = end is None or self.order(self.statement(use)) <= self.order(end)
            found += [use] * is_read
        return found

    def is_own(self, name: str, scope: ast.AST | None) -> bool:
        """Whether a variable is that of a function, and not a global which it happens to see."""
        return scope is None or _is_local(scope, name)

    def _sees(self, use: ast.Name, scope: ast.AST | None) -> bool:
        """Whether a name in another scope is a variable of this one."""
        inner = self.scope(use)
        while inner is not scope:
            if inner is None or _is_local(inner, use.id):
                return False
            inner = self.scope(inner)
        return True

    @cached_property
    def _has_lookups(self) -> bool:
        return bool(_BY_NAME.search(self.text))

    @cached_property
    def _read_unseen(self) -> set[str]:
        """The words in magics, in `global` statements and behind the `@` of a query."""
        shared = re.findall(r"(?:\b(?:global|nonlocal) [\w, ]+|@\w+)", self.text)
        return set(re.findall(r"\w+", " ".join([*_MAGIC_LINE.findall(self.text), *shared])))

    def is_taken(self, name: str) -> bool:
        defines = re.search(rf"\b(?:def|class|as) {name}\b", self.text)
        return bool(self.names.get(name) or name in self.imports or defines)


def _assigns(statement: ast.stmt, name: str) -> bool:
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    return any(n.id == name and isinstance(n.ctx, ast.Store) for t in targets for n in names_in(t))


def _is_local(scope: ast.AST, name: str) -> bool:
    if isinstance(scope, ast.ClassDef):
        return False
    own = (each.arg for each in ast.walk(vars(scope)["args"]) if isinstance(each, ast.arg))
    body = [] if isinstance(scope, ast.Lambda) else vars(scope)["body"]
    return name in own or any(_assigns(statement, name) for statement in body)
