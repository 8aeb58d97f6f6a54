"""Values that have rows."""

from __future__ import annotations

from collections.abc import Hashable
from operator import attrgetter
from typing import TYPE_CHECKING

from leaklint import limits
from leaklint.dataflow.columns import Columns, phi, stacked
from leaklint.dataflow.events import Apply, Effect
from leaklint.dataflow.nodes import Kind, Node
from leaklint.dataflow.rows import (
    Cut,
    Guarded,
    PartitionKind,
    Provenance,
    Rows,
    SymbolicInt,
    Term,
    within,
)
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.heap import Slot, tick
from leaklint.interpreter.values.base import Items, Value

if TYPE_CHECKING:
    from leaklint.interpreter.core import Interpreter
    from leaklint.interpreter.values.base import Call


_THINNING = (
    PartitionKind.PREDICATE,
    PartitionKind.CLEANING,
    PartitionKind.UNKNOWN,
    PartitionKind.SORTING,
    PartitionKind.SHUFFLING,
    PartitionKind.MEMBER,
    PartitionKind.DISTINCT,
)


class Data(Slot[Table], Value):
    """A frame, a column, an array or anything unknown. Library models define its operations."""

    __slots__ = ("model", "owner")
    joins_first = True

    def __init__(self, table: Table, owner: tuple[Data, Value] | None = None) -> None:
        self.content = table
        self.born = tick()
        self.owner = owner
        """For a view, the data that in-place changes also reach, and the key that selected it."""
        self.model: Value | None = None
        """The estimator that this value turned out to be, once it was used as one."""

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return interp.libraries.data_attribute(interp, self, name)

    def set_attribute(self, interp: Interpreter, name: str, value: Value) -> None:
        interp.libraries.set_data_attribute(interp, self, name, value)

    def method(self, call: Call, name: str) -> Value:
        return call.interp.libraries.data_method(call, self, name)

    def item(self, interp: Interpreter, key: Value) -> Value:
        return interp.libraries.data_item(interp, self, key)

    def set_item(self, interp: Interpreter, key: Value, value: Value) -> None:
        interp.libraries.set_data_item(interp, self, key, value)

    def delete_item(self, interp: Interpreter, key: Value) -> None:
        interp.libraries.delete_data_item(interp, self, key)

    def items(self, interp: Interpreter) -> Items:
        return interp.libraries.data_items(interp, self)

    def unpack(self, interp: Interpreter, count: int) -> list[Value] | None:
        return interp.libraries.unpack_data(interp, self, count)

    def history(self, interp: Interpreter) -> Node | None:
        columns = self.content.columns
        return columns.node(interp) if columns.taint else None

    def influenced(self, interp: Interpreter, node: Node) -> Value:
        """Choosing one model's predictions by a score counts as choosing the model."""
        table = self.content
        if table.form is not Form.PREDICTIONS or table.per_row or node.kind is not Kind.CHOICE:
            return self
        return Data(table.with_columns(table.columns.changed_by(interp, node)))

    def key(self) -> Term:
        table = self.content
        return table.columns if table.term is None else table.term

    def join(self, interp: Interpreter, contents: Guarded[Table]) -> Table:
        return join_tables(interp, contents)

    def signature(self, content: Table | None = None) -> Hashable:
        table = content or self.content
        cut = table.rows.cut
        divided = table.rows.condition or (cut and cut.partition.kind not in _THINNING)
        return table.taint, table.rows if divided else None


def source(
    interp: Interpreter,
    form: Form = Form.UNKNOWN,
    provenance: Provenance = "unknown",
    label: str | None = None,
    history: Node | None = None,
) -> Table:
    """A table with a new source, whose rows nothing else has."""
    rows = Rows(provenance, label)
    node = interp.add_node(Kind.SOURCE, (history,) if history else (), rows)
    return Table(rows, Columns.open(node), form)


def apply_learned(
    interp: Interpreter, learned: Node | None, rows: Rows, effect: Effect = "values", *cuts: Cut
) -> Node | None:
    """Add an `Apply` node for a statistic that changes these rows, if it is tainted."""
    if learned is None or not learned.taint:
        return None
    rows = rows.transposes or rows
    if interp.context.under_missing_test and effect == "values":
        effect = "fill"
    return interp.add(
        Apply(Kind.APPLY, interp.site(), (learned,), rows=rows, effect=effect, cuts=cuts)
    )


def join_tables(interp: Interpreter, guarded: Guarded[Table]) -> Table:
    """Join tables from several branches. Without path conditions, concatenate their rows."""
    if any(table.per_row for table, _ in guarded):
        guarded = [(table, condition) for table, condition in guarded if not table.blank]
    tables = [table for table, _ in guarded]
    first = tables[0]
    if all(table is first for table in tables):
        return first
    options = [(table.rows, condition) for table, condition in guarded]
    if interp.context.open_loop and all(table.per_row for table in tables):
        # A list that only some iterations add to has the added rows in the end.
        grown = max((table.rows for table in tables), key=attrgetter("width"))
        if grown.joined and all(within(table.rows, grown) for table in tables):
            options = [(grown, None)]
    filterings = [table.filtering for table in tables if table.filtering]
    selections = [table.selection for table in tables if table.selection]
    return Table(
        _join_rows(options),
        stacked(interp, [table.columns for table in tables]),
        next((table.form for table in tables if table.form is not Form.UNKNOWN), Form.UNKNOWN),
        per_row=all(table.per_row for table in tables),
        filtering=phi(interp, filterings) if filterings else None,
        selection=phi(interp, selections) if selections else None,
        chosen_at=first.chosen_at,
        by=first.by,
        base=next((table.base for table in tables if table.base), None),
        complete=first.complete.intersection(*(table.complete for table in tables)),
    )


def _join_rows(guarded: Guarded[Rows]) -> Rows:
    distinct = list(dict.fromkeys(rows for rows, _ in guarded))
    if len(distinct) == 1:
        return distinct[0]
    conditional = [(rows, condition) for rows, condition in guarded if condition is not None]
    if not conditional:
        summary = Rows.together(distinct)
        items = (each for rows in distinct for each in rows.of_items or [rows])
        summary.of_items = tuple(dict.fromkeys(items)) if summary.parts else ()
        return summary
    widest = min(distinct, key=lambda rows: rows.serial)
    if widest.moving and all(_starts_with(rows, widest) for rows in distinct):
        return widest  # One window, whichever share of it is kept.
    if all(_thinned(rows, widest) for rows in distinct):
        # Optional filters, one after another, would otherwise double the alternatives each time.
        is_uniform = all(cut.is_uniform for rows in distinct for cut in rows.cuts_since(widest))
        return widest.narrow(
            PartitionKind.CLEANING if is_uniform else PartitionKind.UNKNOWN, tuple(distinct)
        )
    width = sum(rows.width for rows, _ in conditional)
    if width > min(limits.ROW_ALTERNATIVES + len(conditional), limits.ROW_SET_TERMS):
        shared = (
            each for each in widest.lineage() if all(each in rows.lineage() for rows in distinct)
        )
        sources = (s for rows in distinct for s in sorted(rows.sources, key=attrgetter("serial")))
        whole = next(shared, None) or Rows.together([*dict.fromkeys(sources)], alternatives=True)
        return whole.narrow(PartitionKind.UNKNOWN, tuple(distinct))
    return Rows.together(
        [rows.under([condition]) for rows, condition in conditional], alternatives=True
    )


def _starts_with(rows: Rows, other: Rows) -> bool:
    a, b = rows.interval, other.interval
    return bool(a and b and rows.parent is other.parent and a.start == b.start)


def _thinned(rows: Rows, ancestor: Rows) -> bool:
    for link in rows.lineage():
        if link is ancestor:
            return True
        if link.cut is None or link.cut.partition.kind not in _THINNING:
            break
    return False


def inside_of(item: Rows) -> Rows:
    """The rows within each of some items, such as the samples of each recording."""
    return item.over_loop().narrow(PartitionKind.REBUILDING, "inside")


def is_inside(rows: Rows) -> bool:
    return bool(rows.cut and rows.cut.partition.key == "inside")


def length_of(table: Table) -> SymbolicInt:
    return (inside_of(table.rows) if table.per_row else table.rows).length
