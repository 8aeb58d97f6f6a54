"""Tables of statistics, in which each column has a history of its own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from leaklint.dataflow.nodes import Label, Node
from leaklint.dataflow.table import merge_history
from leaklint.interpreter.api import (
    Call,
    ColumnNames,
    Const,
    Interpreter,
    Map,
    Opaque,
    Seq,
    Slice,
    Value,
    history_of,
    opaque,
)
from leaklint.libraries.frames.tables import labels_in

_SAME_TABLE = ("round", "copy", "reset_index", "set_index", "to_string", "to_markdown", "to_html")


@dataclass(slots=True, eq=False)
class Summary(Value):
    """A table of statistics, tracked per column since often only one column decides anything.

    An example is the count and the percentage of missing values for each feature.
    """

    members: dict[Hashable, Value]
    picked_by: Node | None = None
    """The history of the filter on its rows, which alone decides which rows remain."""
    turned: Summary | None = None
    """Its transpose, if its rows are also known individually."""

    def history(self, interp: Interpreter) -> Node | None:
        return history_of(interp, self.members.values())

    def _whole(self, interp: Interpreter) -> Opaque:
        return ColumnNames(self.picked_by or self.history(interp))

    def item(self, interp: Interpreter, key: Value) -> Value:
        if type(key) is Const and key.value in self.members:
            return self.members[key.value]
        if type(key) is Seq and key.kind == "tuple" and len(key.content.known) == 2:
            rows, column = key.content.known
            return (self if type(rows) is Slice else self.item(interp, rows)).item(interp, column)
        if not isinstance(key, Opaque):
            return self._whole(interp)
        picked_by = merge_history(interp, self.picked_by, key.node)
        return Summary(self._influenced(interp, key.node), picked_by)

    def _influenced(self, interp: Interpreter, node: Node | None) -> dict[Hashable, Value]:
        return {
            k: each.influenced(interp, node) if node else each for k, each in self.members.items()
        }

    def attribute(self, interp: Interpreter, name: str) -> Value:
        if name == "loc":
            return self
        return (self.turned if name == "T" else self.members.get(name)) or self._whole(interp)

    def set_item(self, interp: Interpreter, key: Value, value: Value) -> None:
        self.members = self.members | {key.key(): ColumnNames(value.history(interp))}

    def method(self, call: Call, name: str) -> Value:
        interp = call.interp
        if name in _SAME_TABLE:
            return self
        if name == "transpose":
            return self.attribute(interp, "T")
        by = labels_in(call.get(1 if name.startswith("n") else 0, "by", "columns"))
        keys = [self.members[label] for label in by or () if label in self.members]
        sorts = name in ("sort_values", "nlargest", "nsmallest") and by and len(keys) == len(by)
        deciding = opaque(history_of(interp, keys)) if sorts else self._whole(interp)
        result = deciding.method(call, name)
        in_place = call.constant(None, "inplace") is True
        if not (sorts or in_place):
            return result
        changed = self if in_place else Summary(self.members)
        changed.members = self._influenced(interp, result.history(interp))
        return changed


def summary_of(interp: Interpreter, value: Value, names: Value | None) -> Summary | None:
    """A `Summary` of a dictionary of columns or a list of records, if the columns are known."""
    if type(value) is Seq:
        return _of_records(interp, value.inner(), labels_in(names) or [])
    if type(value) is not Map:
        return None
    turned = _of_records(interp, [entry for _, entry in value.content.values()], [])
    summary = _of_records(interp, [value], [])
    if summary is None and turned:
        # Its columns' names are unknown.
        summary = Summary({object(): opaque(value.history(interp))})
    return summary and replace(summary, turned=turned)


def _of_records(
    interp: Interpreter, records: Sequence[Value], labels: list[Label]
) -> Summary | None:
    columns = defaultdict(list)
    for record in records:
        if type(record) is Map and record.complete:
            pairs = [(label, entry) for label, (_, entry) in record.content.items()]
        elif type(record) is Seq and labels and len(record.inner()) == len(labels):
            pairs = list(zip(labels, record.inner(), strict=True))
        else:
            return None
        for label, entry in pairs:
            columns[label].append(entry)
    if not columns:
        return None
    return Summary({k: ColumnNames(history_of(interp, each)) for k, each in columns.items()})
