"""Interprets a program while noting what each expression and variable held."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from leaklint.dataflow.nodes import Node
from leaklint.dataflow.rows import PartitionKind
from leaklint.dataflow.site import CallStack
from leaklint.dataflow.table import Form, Table
from leaklint.fix.alignment import may_move_rows, skipped_items
from leaklint.fix.refusal import NoFix
from leaklint.fix.syntax import callee, names_in, packages_of
from leaklint.interpreter.api import Data
from leaklint.interpreter.core import Interpreter
from leaklint.interpreter.values.base import Value
from leaklint.interpreter.values.unions import not_none

if TYPE_CHECKING:
    from leaklint.interpreter.library_models import LibraryModels
    from leaklint.interpreter.scope import Scope
    from leaklint.project.project import Project
    from leaklint.source.parsing import Cell


class State(NamedTuple):
    """A value, and what it held at one moment."""

    value: Value
    content: object

    @staticmethod
    def of(value: Value) -> State:
        value = not_none(value)
        return State(value, getattr(value, "content", None))

    @property
    def table(self) -> Table | None:
        return self.content if isinstance(self.content, Table) else None


def unchanged(a: State | None, b: State | None) -> bool:
    if a is None or b is None or a.value is not b.value:
        return a is b
    if a.table and b.table:  # A table's form is refined as it is used.
        return a.table.rows is b.table.rows and a.table.columns is b.table.columns
    return a.content is b.content


@dataclass(eq=False)
class Event:
    """One execution of a statement."""

    statement: ast.stmt
    stack: CallStack | None
    outer: Event | None
    number: int
    before: dict[str, State]
    first_node: int
    after: dict[str, State] = field(default_factory=dict)
    end_node: int = 0
    last: int = 0
    """The number of the last event inside it."""
    values: dict[ast.AST, State] = field(default_factory=dict)
    """Its expressions, each as it was last evaluated."""

    def table(self, node: ast.AST | None) -> Table | None:
        return self.values[node].table if node in self.values else None

    def tables_in(self, node: ast.AST) -> list[ast.Name]:
        return [name for name in names_in(node) if self.table(name)]

    def changed(self) -> list[str]:
        return [n for n, now in self.after.items() if not unchanged(self.before.get(n), now)]

    def keeps(self, variables: dict[str, State], node: ast.AST) -> bool:
        """Whether the variables in an expression still hold, at this statement, what they did."""
        return all(unchanged(variables.get(n.id), self.before.get(n.id)) for n in names_in(node))


class Observer(Interpreter):
    def __init__(self, libraries: LibraryModels, project: Project, cell: Cell) -> None:
        super().__init__(libraries, project, cell)
        self.events: list[Event] = []
        self.evaluations: dict[ast.AST, list[tuple[Event, State]]] = defaultdict(list)
        self.made: dict[Value, tuple[ast.expr, Event]] = {}
        """The expression that first gave each value."""
        self.packages: set[str] = set()
        """Those that any file of the program imports."""
        self._event: Event | None = None
        self._states: dict[Value, State] = {}
        self._skipped: set[ast.expr] = set()

    def evaluate(self, node: ast.expr) -> Value:
        return self._note(node, super().evaluate(node))

    def evaluate_optional(self, node: ast.expr) -> Value:
        return self._note(node, super().evaluate_optional(node))

    def _note(self, node: ast.expr, value: Value) -> Value:
        if self._event:
            value = self._apart_if_moved(node, value, self._event)
            state = self._event.values[node] = State.of(value)
            self.evaluations[node].append((self._event, state))
            self.made.setdefault(state.value, (node, self._event))
        return value

    def _apart_if_moved(self, node: ast.expr, value: Value, event: Event) -> Value:
        """Give a result rows of its own, so that no position is carried over from its operand."""
        if type(value) is not Data or value.content.is_unknown:
            return value
        table = value.content
        # What the program's own functions return has been judged where it was made.
        is_judged = value in self.made and callee(node) != "apply"
        is_exempt = is_judged or table.per_row or table.form is Form.PREDICTIONS
        if node in self._skipped or (not is_exempt and may_move_rows(node, event.table, table)):
            rows = table.rows.narrow(PartitionKind.CLEANING, node, of_one_column=True)
            return Data(table.with_rows(rows))
        return value

    def execute(self, body: Sequence[ast.stmt]) -> bool:
        for statement in body:
            self.packages.update(packages_of(statement))
            if isinstance(statement, ast.For):
                self._skipped.update(skipped_items(statement))
        if self.cell.path != self.entry:
            return super().execute(body)
        return all(map(self._observe, body))

    def _observe(self, statement: ast.stmt) -> bool:
        outer, scope, nodes = self._event, self.scope, self.graph.nodes
        before = self._variables(scope)
        event = Event(statement, self.stack, outer, len(self.events), before, len(nodes))
        self.events.append(event)
        self._event = event
        try:
            if isinstance(statement, ast.Assert):  # It may compute a statistic again.
                self.evaluate(statement.test)
            return super().execute([statement])
        finally:
            self._event, event.after, event.end_node = outer, self._variables(scope), len(nodes)
            event.last = len(self.events) - 1

    def _variables(self, scope: Scope | None) -> dict[str, State]:
        """Most variables are as they were a statement ago, so their states are shared."""
        if scope is None:
            return {}
        found, states = self._variables(scope.parent), self._states
        for name, variable in scope.variables.items():
            if (value := variable.content) is not None:
                state = states.get(value)
                if state is None or state.content is not getattr(state.value, "content", None):
                    state = states[value] = State.of(value)
                found[name] = state
        return found

    def event_of(self, node: Node) -> Event:
        """The execution of the statement that made a node of the graph."""
        for event in reversed(self.events):
            is_running = event.first_node <= node.serial < event.end_node
            if is_running and node.site.syntax in event.values:
                return event
        raise NoFix("the step runs where it cannot be edited")

    def changes_before(self, event: Event) -> list[Event]:
        """The statements that had ended when this one began, latest first."""
        ended = (each for each in self.events[: event.number] if each.last < event.number)
        return sorted(ended, key=lambda each: (each.last, -each.number), reverse=True)

    def definition(self, name: str, event: Event) -> Event | None:
        """The statement that gave a variable what it holds at an event, if one is in sight."""
        for each in self.changes_before(event):
            now = each.after.get(name)
            if each.stack in (None, event.stack) and not unchanged(each.before.get(name), now):
                return each if unchanged(now, event.before.get(name)) else None
        return None

    def maker(self, node: ast.AST | None, event: Event) -> ast.expr | None:
        """The expression that first gave the value of another."""
        return self.made[event.values[node].value][0] if node in event.values else None
