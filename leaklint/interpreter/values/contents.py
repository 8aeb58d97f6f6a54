"""Traverse and map over nested values."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations, starmap
from typing import TYPE_CHECKING

from leaklint import limits
from leaklint.dataflow.nodes import Node
from leaklint.dataflow.rows import Rows, Term, as_alternatives, disjoint
from leaklint.dataflow.table import Table, merge_history
from leaklint.interpreter.values.base import Const, Reason, Unknown, Value
from leaklint.interpreter.values.data import Data

if TYPE_CHECKING:
    from leaklint.interpreter.core import Interpreter


def parts(value: Value, depth: int = 0) -> list[Value]:
    """A value and everything nested in it, except constants."""
    found = [value]
    if depth < limits.CONTAINER_DEPTH:
        for item in value.inner():
            if type(item) is not Const:
                found += parts(item, depth + 1)
    return found


def history_within(interp: Interpreter, container: Value) -> Node | None:
    return merge_history(interp, *[part.own_history(interp) for part in parts(container)])


def tables_in(value: Value) -> list[Table]:
    return [part.content for part in parts(value) if type(part) is Data]


def holds_whole_table(value: Value) -> bool:
    """Whether there is data in it that is more than one row."""
    return any(not (table.per_row or table.is_unknown) for table in tables_in(value))


def tables_held(value: Value, depth: int = 0) -> list[Table]:
    """The tables in a container or in an object, such as a data set or a loader."""
    if type(value) is Data:
        return [value.content]
    inside = value.held() if depth <= limits.CONTAINER_DEPTH else ()
    return [
        table
        for each in inside
        if type(each) is not Const
        for table in tables_held(each, depth + 1)
    ]


def map_tables(value: Value, change: Callable[[Table], Table], depth: int = 0) -> Value:
    """A value of the same shape, with each table in it changed."""
    if type(value) is Data:
        table = change(value.content)
        return value if table is value.content else Data(table)
    if depth < limits.CONTAINER_DEPTH:
        return value.mapped(lambda item: map_tables(item, change, depth + 1))
    # Left as it is, a table further down would keep rows that it no longer has.
    return Unknown(Reason.LIMIT) if any(type(each) is Data for each in parts(value)) else value


def one_at_a_time(interp: Interpreter, summary: Value, place: Term) -> Value:
    """A summary item as a loop or an index sees it, if its items are sides of different splits."""

    def several(table: Table) -> tuple[Rows, ...]:
        return () if table.per_row else table.rows.of_items

    def alternatives(table: Table) -> Table:
        options = as_alternatives(several(table), interp.branch_on(("item", place)))
        each = [rows.under([condition]) for rows, condition in options]
        return table.with_rows(Rows.together(each, alternatives=True)) if each else table

    pairs = (pair for table in tables_in(summary) for pair in combinations(several(table), 2))
    return summary if all(starmap(disjoint, pairs)) else map_tables(summary, alternatives)


def map_rows(value: Value, change: Callable[[Table], Table]) -> Value:
    """Change the per-row tables in a list's item, which represent the list's own rows."""
    return map_tables(value, lambda table: change(table) if table.per_row else table)
