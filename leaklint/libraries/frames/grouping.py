"""Statistics within groups of rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.events import Written
from leaklint.dataflow.graph import upstream
from leaklint.dataflow.nodes import Kind, Label, Node
from leaklint.dataflow.rows import PartitionKind
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    Call,
    Const,
    Data,
    External,
    Interpreter,
    Items,
    Map,
    Seq,
    Unknown,
    Value,
    apply_learned,
    constant,
    is_callable,
    tuple_of,
)
from leaklint.libraries.frames.column_keys import View, take_columns
from leaklint.libraries.frames.indexing import derived_column
from leaklint.libraries.frames.lazy import Expression, evaluated
from leaklint.libraries.frames.learning import learn
from leaklint.libraries.frames.masks import comparison
from leaklint.libraries.frames.row_keys import take_rows
from leaklint.libraries.frames.statistics import REDUCTIONS, across_rows, reduced
from leaklint.libraries.frames.tables import as_table, assume_data, blended, members_of, positions
from leaklint.libraries.handlers import function, method
from leaklint.libraries.state import model_state

_EXPLODING = ("explode", "stack", "extractall")
_AGGREGATES = frozenset(
    f"{REDUCTIONS} size len quantile first last nth describe value_counts unique".split()
)


@dataclass(slots=True, eq=False)
class Groups(View):
    keys: tuple[Node, ...]
    keys_as_columns: bool = False

    @property
    def member(self) -> Data:
        """One symbolic group that represents them all."""
        return Data(self.table.but(by=self.keys))

    def items(self, interp: Interpreter) -> Items:
        return Items(rest=tuple_of((Unknown(generic=True), self.member)))

    def history(self, interp: Interpreter) -> Node | None:
        return Data(self.table).history(interp)

    def method(self, call: Call, name: str) -> Value:
        interp, table = call.interp, self.table
        how = call.get(0, "func")
        if name in ("transform", "apply", "progress_apply", "map_groups") and how is not None:
            return self._by_group(call, how, broadcast=name == "transform")
        if name in ("agg", "aggregate"):
            return self._aggregate(call)
        if name in ("idxmax", "idxmin"):
            return Data(positions(table.rows.narrow(PartitionKind.DISTINCT, self.keys), None))
        if name in _AGGREGATES:
            counts = name in ("size", "len")
            columns = Columns({None: self.keys[0]}) if counts else table.columns
            columns = columns.map(partial(self.read_by, Const(name)))
            series = counts or table.form is not Form.FRAME
            return self.summary(interp, columns, name, Form.SERIES if series else Form.FRAME)
        if name == "get_group" and type(key := call.get(0, "name")) is Const:
            picked = comparison(interp, self.keys[0], "==", key.key())
            mask = Table(table.rows, Columns({}), Form.SERIES, mask=picked)
            return Data(take_rows(interp, table, Data(mask)))
        if name in ("filter", "head", "tail", "get_group"):
            return Data(table.with_rows(table.rows.narrow(PartitionKind.UNKNOWN, interp.site())))
        if name in ("cumcount", "ngroup"):
            numbers = Columns({None: interp.add_node(Kind.OPAQUE, ())})
            return Data(table.with_columns(numbers, Form.SERIES))
        return _ungrouped(self.member.method(call, name))

    def read_by(self, how: Value | None, column: Node) -> Node:
        """What an aggregate reads. A count reads none of the values of the column it is given."""
        name = how.name.rpartition(".")[2] if isinstance(how, External) else constant(how)
        return self.keys[0] if name in ("count", "size", "len") else column

    def _by_group(self, call: Call, how: Value, broadcast: bool) -> Value:
        interp, table, further = call.interp, self.table, call.args[1:]
        if is_callable(how):
            value = how.call(Call(interp, [self.member, *further]))
        elif isinstance(name := constant(how), str) and name != "size":
            value = self.member.method(Call(interp, further), name)
        else:
            value = reduced(interp, self.member.content, "size")
        if type(value) is Data and value.content.per_row and not broadcast:
            return self.one_row_each(value.content.columns, value.content.form)
        if type(value) is Data:
            return _ungrouped(value)
        history = value.history(interp) or interp.add_node(Kind.OPAQUE, ())
        if not broadcast:
            return self.one_row_each(Columns.open(history), Form.SERIES)
        node = apply_learned(interp, history, table.rows) or history
        return Data(table.with_columns(table.columns.map(lambda _: node)))

    def _aggregate(self, call: Call) -> Value:
        interp, columns, how = call.interp, self.table.columns, call.get(0, "func")
        given = [item for value in call.values for item in value.items(interp).known or [value]]
        if any(isinstance(item, Expression) for item in given):
            made = evaluated(call, self.member.content).items()
            nodes = {
                label: value.history(interp) or interp.add_node(Kind.OPAQUE, ())
                for label, value in made
            }
            return self.one_row_each(Columns(nodes), Form.FRAME)
        named: dict[Label, Node] = {}
        for name, value in call.keywords.items():
            pair = value.content.known if type(value) is Seq else ()
            column = columns.get(interp, pair[0].key()) if pair else columns.node(interp)
            named[name] = self.read_by(pair[-1] if pair else value, column)
        if type(how) is Map and how.complete:
            entries = how.content.items()
            columns = Columns({k: self.read_by(f, columns.get(interp, k)) for k, (_, f) in entries})
        elif type(how) is Seq and columns.only:
            named = {item.key(): self.read_by(item, columns.only) for item in how.content.all}
        else:
            columns = columns.map(partial(self.read_by, how))
        series = self.table.form is not Form.FRAME and not named
        columns = Columns(named) if named else columns
        return self.summary(interp, columns, "agg", Form.SERIES if series else Form.FRAME)

    def summary(
        self,
        interp: Interpreter,
        columns: Columns,
        what: str,
        form: Form,
        written: Written = "method",
    ) -> Data:
        def statistic(node: Node) -> Node:
            if self.table.per_row:  # Within one sample, as a station's days are.
                return interp.add_node(Kind.OPAQUE, (node,))
            read = self.table.with_columns(Columns({None: node}))
            return learn(interp, read, what, by=self.keys, form=written)

        return self.one_row_each(columns.map(statistic), form)

    def one_row_each(self, columns: Columns, form: Form) -> Data:
        rows = self.table.rows.narrow(PartitionKind.GROUPING, self.keys)
        form = Form.FRAME if self.keys_as_columns else form
        return Data(Table(rows, columns, form, filtering=self.table.filtering, by=self.keys))


class WithinRows(View):
    """`groupby(level=0)` after `explode` or `stack`: each group is one original row."""

    def method(self, call: Call, name: str) -> Value:
        return derived_column(call.interp, self.table, name)


def _was_exploded(interp: Interpreter, table: Table) -> bool:
    """Whether a call such as `explode` made several rows from each, all with its index label."""
    if not model_state(interp).indexed.isdisjoint(table.rows.sources):
        return False  # After `set_index`, different rows may share a label.
    return any(node.site.callee() in _EXPLODING for node in upstream(table.columns.nodes))


def _ungrouped(value: Value) -> Value:
    return Data(value.content.but(by=())) if type(value) is Data else value


def groups(interp: Interpreter, table: Table, by: Value) -> Groups:
    keys = []
    for key in members_of(by) or (by,):
        if type(key) is Const:
            keys.append(table.columns.get(interp, key.value))
        elif type(key) is Data and not key.content.is_unknown and not key.content.per_row:
            keys.append(key.content.columns.node(interp))
        else:
            keys.append(interp.add_node(Kind.OPAQUE, ()))
    interp.graph.grouped_by.extend((key, table.rows) for key in keys)
    return Groups(table, tuple(keys))


@method("groupby group_by groupBy resample")
def _group(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, assume_data(data, Form.FRAME)
    if not across_rows(call.get(None, "axis")):
        return interp.libraries.unknown_call(call, data)
    if call.constant(None, "level") == 0 and _was_exploded(interp, table):
        return WithinRows(table)
    by = tuple_of(call.args) if len(call.args) > 1 else call.get(0, "by")
    grouped = groups(interp, table, Unknown() if by is None or name == "resample" else by)
    grouped.keys_as_columns = (
        name in ("group_by", "groupBy") or call.constant(None, "as_index") is False
    )
    return grouped


@function("pandas", "pivot_table pivot")
def _pivot_function(call: Call, name: str) -> Value:
    data = Data(as_table(call.interp, call.get(0, "data")))
    return _pivoted(call.without_first(), data, name, "function")


def _pivoted(call: Call, data: Data, name: str, written: Written = "method") -> Value:
    interp = call.interp
    grouped = groups(interp, assume_data(data, Form.FRAME), call.argument(1, "index"))
    if (values := call.get(0, "values")) is not None:
        grouped = replace(grouped, table=take_columns(interp, grouped.table, values))
    columns = grouped.table.columns
    if name == "pivot":  # `pivot` only reshapes, and never aggregates.
        return grouped.one_row_each(blended(interp, grouped.table).columns, Form.FRAME)
    columns = columns.map(partial(grouped.read_by, call.get(3, "aggfunc")))
    pivoted = grouped.summary(interp, columns, name, Form.FRAME, written).content
    if call.get(2, "columns") is None and pivoted.columns.only:
        return Data(pivoted)
    return Data(pivoted.with_columns(Columns.open(pivoted.columns.node(interp)), Form.FRAME))


method("pivot_table pivot")(_pivoted)
