"""The interpreter's state and its core operations."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from leaklint import limits
from leaklint.dataflow.graph import Graph
from leaklint.dataflow.nodes import Kind, Label, Node, S, Tag
from leaklint.dataflow.roles import Named, Purpose, purpose_in
from leaklint.dataflow.rows import (
    Branch,
    Equality,
    PathCondition,
    Rows,
    SymbolicInt,
    Term,
    as_alternatives,
)
from leaklint.dataflow.site import CallStack, Site
from leaklint.dataflow.table import Table
from leaklint.errors import LimitError
from leaklint.interpreter.allowance import Allowance, DeferredCall
from leaklint.interpreter.context import Context
from leaklint.interpreter.heap import Heap, State, tick
from leaklint.interpreter.scope import Scope
from leaklint.interpreter.values.base import (
    Call,
    Const,
    External,
    Opaque,
    Reason,
    Unknown,
    Value,
    opaque,
)
from leaklint.interpreter.values.contents import (
    holds_whole_table,
    one_at_a_time,
    parts,
    tables_held,
    tables_in,
)
from leaklint.interpreter.values.data import Data, source
from leaklint.interpreter.values.join import join, join_entries, join_items
from leaklint.interpreter.values.mappings import Map
from leaklint.interpreter.values.numbers import Number
from leaklint.interpreter.values.sequences import Seq
from leaklint.interpreter.values.unions import Maybe
from leaklint.project.stages.stage import Stage

if TYPE_CHECKING:
    from pathlib import Path

    from leaklint.dataflow.rows import LoopCounter
    from leaklint.findings import Place
    from leaklint.interpreter.execution.classes import Class
    from leaklint.interpreter.execution.functions import Frame, Function
    from leaklint.interpreter.execution.imports import Module
    from leaklint.interpreter.library_models import LibraryModels
    from leaklint.interpreter.reuse import CallCache
    from leaklint.project.configs.files import Problem
    from leaklint.project.project import Project
    from leaklint.source.parsing import Cell


# The handlers register themselves in these tables, so that this module need not import them.
EXPRESSIONS: dict[type[ast.expr], Callable[[Interpreter, Any], Value]] = {}
STATEMENTS: dict[type[ast.stmt], Callable[[Interpreter, Any], bool | None]] = {}
BUILTIN_METHODS: dict[type[Value], Callable[[Call, Any, str], Value]] = {}
STANDARD: dict[str, Callable[[Call], Value]] = {}
"""The standard library, by qualified name."""


@dataclass(slots=True, eq=False)
class Nested:
    """An interned subterm. It is hashed by identity, so deep terms stay cheap."""

    term: Term


def unnested(key: Term) -> Term:
    return key.term if type(key) is Nested else key


class BlindSpot(NamedTuple):
    """A part of the project that could not be followed. It is reported if its data matters."""

    site: Site
    message: str
    remedy: str
    given: Sequence[Value]
    result: Value


class Interpreter:
    def __init__(self, libraries: LibraryModels, project: Project, cell: Cell) -> None:
        self.libraries = libraries
        self.project = project
        self.entry = cell.path
        self.graph = Graph()
        self.heap = Heap()
        self.modules: dict[Path, Module] = {}
        self.written_modules: dict[Hashable, Module] = {}
        """Those that notebooks write."""
        self.defined: dict[ast.AST, Function | Class] = {}
        """The functions and classes of the entry file."""
        self.called: dict[ast.AST, Function | Class] = {}
        self.tried: set[Function] = set()
        """The functions that were run on fresh rows, because nothing calls them."""
        self.for_definitions = Allowance()
        """Covers the decorators, defaults and class bodies of all imported modules."""
        self.deferred: list[DeferredCall] = []
        self.needed: set[Place] = set()
        """The units in which no call is deferred, as an earlier pass has shown that one matters."""
        self.is_needed = False
        self.fuel_in_full = 0
        """No call is deferred until this much fuel has been used."""
        self.call_caches: dict[ast.AST, CallCache] = {}
        self.repeats: dict[ast.AST, int] = defaultdict(int)
        """The fuel that each loop has spent on iterations after its first."""
        self.unfinished: dict[Site, str] = {}
        """The statements that were abandoned at a limit, and why."""
        self.tests_skipped = 0
        self.blind_spots: list[BlindSpot] = []
        self.widened: dict[Site, str] = {}
        """The statements in which a limit made something unknown, and which limit."""
        self._branches: dict[Hashable, Branch] = {}
        self._terms: dict[Hashable, Nested] = {}
        self.spent = 0
        """The fuel used by the finished units (see `unit`)."""
        self.fuel_used = 0
        """The fuel used by the current unit, whose limit is `fuel`."""
        self.fuel = 0

        self.cell = cell
        self.syntax: ast.expr | ast.stmt = ast.Pass(lineno=1, col_offset=0)
        self._site = Site(cell, self.syntax)
        self.unit = self._site
        """The top-level statement or uncalled function that is being analysed."""
        self.scope = Scope()
        self.frame: Frame | None = None
        self.stack: CallStack | None = None
        self.context = Context()
        self.stage = Stage(cell.path)
        """The script that is being run, with its command."""
        self.takes_arguments: set[Path] = set()
        """The modules that read the command line when they are imported."""
        self.settings_used: set[str] = set()
        self.refused: set[Problem] = set()
        """The settings files that could not be used."""

    @property
    def script(self) -> Path:
        return self.stage.script

    def evaluate(self, node: ast.expr) -> Value:
        """The value of an expression that is used, and so cannot be the None of a `Maybe`."""
        handler = EXPRESSIONS.get(type(node))
        value = Unknown() if handler is None else handler(self, node)
        return value.value if type(value) is Maybe else value

    def evaluate_optional(self, node: ast.expr) -> Value:
        """The value of an expression that is only stored or tested, and so may be a `Maybe`."""
        handler = EXPRESSIONS.get(type(node))
        value = Unknown() if handler is None else handler(self, node)
        return value.given(self.context.conditions) if type(value) is Maybe else value

    def evaluate_test(self, node: ast.expr) -> Value:
        value = self.evaluate_optional(node)
        if type(value) is Const and value.truth() is None:
            return value.undecided()
        return value.as_test() if type(value) is Maybe else value

    def evaluate_embedded(self, tree: ast.expr, meaning: Callable[[str], Value]) -> Value:
        """Evaluate an expression that was parsed from a string, at the current site."""
        outer, here, scope = self.scope, self.syntax, Scope(self.scope)
        for syntax in ast.walk(tree):
            ast.copy_location(syntax, here)
            if isinstance(syntax, ast.Name):
                scope.set(self, syntax.id, meaning(syntax.id))
        self.scope = scope
        value = self.evaluate(tree)
        self.scope, self.syntax = outer, here
        return value

    def execute(self, body: Sequence[ast.stmt]) -> bool:
        """Execute a block, and return whether its end is reached."""
        self.spend(len(body))
        for statement in body:
            handler = STATEMENTS.get(type(statement))
            if handler is not None and handler(self, statement) is False:
                return False
        return True

    def begin_top_level(self, scope: Scope) -> None:
        self.scope, self.frame, self.stack, self.context = scope, None, None, Context()

    @contextmanager
    def at_top_level(self, scope: Scope) -> Iterator[None]:
        """Run code outside any function, loop or branch, and then restore the current state."""
        place = self.cell, self.syntax, self.stage
        activation = self.scope, self.frame, self.stack, self.context
        self.begin_top_level(scope)
        try:
            yield
        finally:
            self.cell, self.syntax, self.stage = place
            self.scope, self.frame, self.stack, self.context = activation

    @contextmanager
    def for_each(self, item: Value) -> Iterator[None]:
        """Run code for a loop's summary item. Lists made inside hold parts of a single row."""
        outer = self.context.iterating
        rows = [table.rows for table in tables_in(item) if table.per_row]
        counts = [
            n for part in parts(item) if type(part) is Number for n in part.as_symbolic().counters
        ]
        varying: list[Rows | LoopCounter] = [*rows, *counts]
        self.context.iterating = dict.fromkeys(varying, tick()) | outer
        yield
        self.context.iterating = outer

    def take_one_of(self, rows: Rows) -> None:
        """Note that the current iteration has just taken one of these rows."""
        self.context.iterating = self.context.iterating | {rows: tick()}

    def is_one_row(self, rows: Rows, since: int) -> bool:
        """Whether the current row of `rows` has stayed the same since the time `since`."""
        start = rows.cut and rows.cut.partition.key  # That of a window within each item.
        counters = start.counters if isinstance(start, SymbolicInt) else rows.counters
        varying: Sequence[Rows | LoopCounter] = counters or [rows]
        return all(self.context.iterating.get(each, since) < since for each in varying)

    def site(self) -> Site:
        if self._site.syntax is not self.syntax:
            self._site = Site(self.cell, self.syntax)
        return self._site

    def move_to(self, site: Site) -> None:
        """Stand at a call that a framework makes later than the program names it."""
        self.cell, self.syntax = site

    def add(self, node: S) -> S:
        node.conditions, node.stack = self.context.conditions, self.stack
        return self.graph.add(node)

    def add_node(
        self,
        kind: Kind,
        parents: tuple[Node, ...],
        rows: Rows | None = None,
        label: Label = None,
        tag: Tag | None = None,
    ) -> Node:
        return self.graph.add(Node(kind, self.site(), parents, rows, label, tag, self.stack))

    def column(self, many: Node, label: Label) -> Node:
        return self.graph.column(many, label, self.site())

    def term(self, name: str, *operands: Value) -> tuple[Term, ...]:
        """A key that is equal for equal expressions, and stays small however they are nested."""
        keys: list[Hashable] = [name]
        for operand in operands:
            key = operand.key()
            keys.append(key if type(operand) is Seq else self.flattened(key))
        return tuple(keys)

    def flattened(self, key: Hashable) -> Term:
        """A key for use inside a term: a tuple is interned as a `Nested`."""
        if type(key) is not tuple:
            return key
        return self._terms.get(key) or self._terms.setdefault(key, Nested(key))

    def spend(self, amount: int) -> None:
        self.fuel_used += amount
        if self.fuel_used > self.fuel:
            raise LimitError(f"it takes more than {limits.STATEMENT_FUEL:,} steps to follow")

    def widen(self, limit: str, lost: Iterable[Value | Node]) -> None:
        """Note a limit that made these unknown, unless no leak could have run through them."""
        if any(each.taint if isinstance(each, Node) else _may_matter(each) for each in lost):
            self.widened.setdefault(self.unit, limit)

    def unknown(self, reason: Reason = Reason.EXTERNAL) -> Data:
        """A value that may turn out to be data, from rows that cannot be traced further back."""
        return Data(self.untraced(source(self), reason))

    def untraced(self, table: Table, reason: Reason) -> Table:
        self.graph.untraced[table.rows] = self.site(), reason.value
        return table

    def use(self, value: Value) -> None:
        """Record that a value is printed, saved or passed to unknown code."""
        history = value.history(self)
        if history is not None:
            self.graph.used |= history.taint

    def note_name(self, name: str, value: Value, purpose: Purpose | None = None) -> None:
        """Record the data in a value as training or held-out rows, if its name says that it is."""
        purpose = purpose_in(name) if purpose is None else purpose
        if purpose is not None and type(value) is not Const:
            place = (
                self.site(),
                self.stack,
                self.context.conditions,
                self.unit if self.tried else None,
            )
            for table in tables_held(value):
                if not table.is_unknown:
                    self.graph.note_name(Named(purpose, name, table, *place))

    def pass_through(self, path: Path, *values: Value) -> None:
        """Note that another file hands data to the current one, so a change there affects it."""
        for value in values:
            for table in tables_in(value) if type(value) is not Const else ():
                self.graph.handled_in[table.rows].update((path, self.cell.path))

    def external(self, name: str) -> Value:
        return self.libraries.constant(self, name) or External(name)

    def call_external(self, call: Call, name: str) -> Value:
        handler = STANDARD.get(name)
        return self.libraries.call(call, name) if handler is None else handler(call)

    def builtin_method(self, call: Call, receiver: Value, name: str) -> Value:
        return BUILTIN_METHODS[type(receiver)](call, receiver, name)

    join = join
    join_items = join_items
    join_entries = join_entries

    def invoke(self, function: Value, *args: Value) -> Value:
        return function.call(Call(self, list(args)))

    def any_of(self, values: Sequence[Value]) -> Value:
        """Join the items of a collection into one summary item, which has the rows of all."""
        return values[0] if len(values) == 1 else join(self, [(value, None) for value in values])

    def pick(self, values: Sequence[Value], place: Term = None) -> Value:
        """The item at an unknown place. Equal places pick the same item of every collection.

        Joining the rows of several splits would put each one's test rows among the training rows.
        """
        if not any(map(holds_whole_table, values)):
            return self.any_of(values)
        place = object() if place is None else place
        values = [one_at_a_time(self, value, place) for value in values]
        return self.one_of(values, self.branch_on(("place", place)))

    def one_of(self, values: Sequence[Value], branch: Branch | None = None) -> Value:
        """Join alternative values, each under its own outcome of a branch."""
        return values[0] if len(values) == 1 else join(self, as_alternatives(values, branch))

    def branch_on(self, test: Term) -> Branch:
        """The interned branch for a test, so that equal tests go the same way everywhere."""
        test = self.flattened(test)
        return self._branches.get(test) or self._branches.setdefault(test, Branch())

    def condition_where(self, subject: Term, text: str) -> PathCondition:
        """The path condition `subject == text`, which excludes equality with any other text.

        One unknown value often represents many, so the exclusion needs the subject to be spelled
        the same too. It is not applied in loops, where the value may change between iterations.
        """
        branch = self.branch_on(("==", subject, text))
        if branch.equality is None and self.context.loop_began is None:
            if spelling := self.site().subject():
                branch.equality = Equality((subject, spelling), text)
        return branch.outcome(True)

    def fork(
        self, paths: Sequence[tuple[Callable[[], Value | None], PathCondition]]
    ) -> Value | None:
        """Take each path from the same state, and join the states and values that they end with.

        Each path comes with its path condition, and returns None if it jumps away or raises.
        """
        outer, mark = self.context.conditions, self.heap.mark()
        states: list[tuple[State, PathCondition]] = []
        values: list[tuple[Value, PathCondition]] = []
        for path, condition in paths:
            self.context.conditions = (*outer, condition)
            value = path()
            if value is not None:
                states.append((self.heap.changes(mark), condition))
                values.append((value, condition))
            self.heap.undo(mark)
        self.context.conditions = outer
        if not values:
            return None
        self.heap.merge(self, mark, states)
        return join(self, values)

    def choice(self, scores: Node | None) -> Opaque:
        """An opaque value that was chosen because of these scores."""
        return opaque(self.add_node(Kind.CHOICE, (scores,)) if scores else None)


def _may_matter(value: Value) -> bool:
    """Whether a value is more than plain settings: data, a statistic, a function or an object."""
    return any(
        not part.content.is_unknown
        if type(part) is Data
        else bool(part.node)
        if isinstance(part, Opaque)
        else not isinstance(part, (Const, Number, Seq, Map))
        for part in parts(value)
    )
