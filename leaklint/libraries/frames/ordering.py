"""Sorting, filtering and cutting rows."""

from __future__ import annotations

from itertools import accumulate

from leaklint import limits
from leaklint.dataflow.nodes import SCORED
from leaklint.dataflow.rows import ZERO, PartitionKind
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    NONE,
    Call,
    ColumnNames,
    Const,
    Data,
    Interpreter,
    Items,
    Number,
    Range,
    Seq,
    Slice,
    Unknown,
    Value,
    constant,
    entries_of,
    history_of,
    is_inside,
    list_of,
    opaque,
)
from leaklint.libraries.frames.column_keys import drop_columns, take_columns
from leaklint.libraries.frames.row_keys import take_rows, without_rows
from leaklint.libraries.frames.statistics import ROW_DIMENSIONS, across_rows
from leaklint.libraries.frames.storing import result
from leaklint.libraries.frames.tables import (
    as_table,
    assume_data,
    labels_in,
    positions,
    positions_up_to,
    table_of,
)
from leaklint.libraries.handlers import function, method


@method("sort_values sort sort_index orderBy nlargest nsmallest argsort")
def _sort(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, data.content
    if table.taint & SCORED and table.form is not Form.PREDICTIONS:
        return interp.choice(table.columns.node(interp))
    if table.per_row or not across_rows(call.get(None, "axis")):
        return result(call, data, table)
    order = data.key() if name == "argsort" else tuple(value.key() for value in call.values)
    rows = table.rows.narrow(PartitionKind.SORTING, order)
    if name == "argsort":
        return Data(positions(rows, table.rows))
    if name.startswith("n") and call.args:
        rows = rows.slice(None, call.args[0].as_symbolic())
    return result(call, data, table.with_rows(rows))


@method("head tail limit")
def _end(call: Call, data: Data, name: str) -> Value:
    size = call.get(0, "n") or Const(5)
    table = assume_data(data, Form.FRAME)
    from_end = Number(table.rows.length - size.as_symbolic())
    key = Slice(start=from_end) if name == "tail" else Slice(stop=size)
    return Data(take_rows(call.interp, table, key))


@method("slice")
def _slice(call: Call, data: Data, name: str) -> Value:
    start, length = call.get(0, "offset") or Const(0), call.get(1, "length")
    stop = NONE if length is None else Number(start.as_symbolic() + length.as_symbolic())
    return Data(take_rows(call.interp, data.content, Slice(start, stop)))


@method("truncate between_time at_time")
def _some_labels(call: Call, data: Data, name: str) -> Value:
    table = data.content
    if table.form not in (Form.FRAME, Form.SERIES) or not across_rows(call.get(None, "axis")):
        return call.interp.libraries.unknown_call(call, data)
    span = Slice(call.get(0, "before") or NONE, call.get(1, "after") or NONE)
    key = span if name == "truncate" else Unknown(term=call.interp.term(name, *call.values))
    return data.attribute(call.interp, "loc").item(call.interp, key)


@function("numpy", "compress")
def _compress(call: Call, name: str) -> Value:
    take = take_rows if across_rows(call.get(2, "axis")) else take_columns
    table = as_table(call.interp, call.get(1, "a"))
    return Data(take(call.interp, table, call.argument(0, "condition")))


@method("take gather xs")
def _take(call: Call, data: Data, name: str) -> Value:
    take = take_rows if across_rows(call.get(1, "axis")) else take_columns
    return Data(take(call.interp, data.content, call.argument(0, "indices")))


@method("isel sel")
def _select_along(call: Call, data: Data, name: str) -> Value:
    """xarray's selection by named dimensions."""
    table = assume_data(data)
    for dimension, key in (call.keywords | entries_of(call.get(0, "indexers"))).items():
        if dimension in ROW_DIMENSIONS:
            table = take_rows(call.interp, table, key)
        else:
            table = table.with_columns(table.columns.some())
    return Data(table)


@method("drop_duplicates dropDuplicates distinct")
def _deduplicate(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, assume_data(data, Form.FRAME)
    labels = labels_in(call.get(0, "subset"))
    keys = table.columns.select(interp, labels).nodes if labels else table.columns.nodes
    return result(call, data, table.with_rows(table.rows.narrow(PartitionKind.DISTINCT, keys)))


@function("numpy", "setdiff1d delete")
def _without(call: Call, name: str) -> Value:
    interp, value, removed = call.interp, call.get(0, "arr", "ar1"), call.argument(1, "obj", "ar2")
    table = as_table(interp, value) if type(value) is Range else table_of(interp, value)
    if table is None:
        return ColumnNames(history_of(interp, call.values))
    drop = without_rows if across_rows(call.get(2, "axis")) else drop_columns
    return Data(drop(interp, table, removed))


@method("difference exceptAll")
def _difference(call: Call, data: Data, name: str) -> Value:
    return Data(without_rows(call.interp, data.content, call.argument(0, "other")))


@function("numpy torch", "arange")
@function("builtins", "range")
def _arange(call: Call, name: str) -> Value:
    interp, first = call.interp, call.argument(0)
    if type(first) is Range:
        start, stop = first.start, first.stop
    elif (history := history_of(interp, call.args)) or not 0 < len(call.args) <= 2:
        return opaque(history)
    else:
        *_, start, stop = ZERO, *(value.as_symbolic() for value in call.args)
    index = positions_up_to(interp, start, stop)
    # `arange(len(row))` numbers the values within one row, and so belongs to that row.
    return Data(index.but(per_row=index.base is not None and is_inside(index.base)))


@function("numpy", "split array_split vsplit")
def _split(call: Call, name: str) -> Value:
    interp, table = call.interp, as_table(call.interp, call.get(0, "ary"))
    sections = call.argument(1, "indices_or_sections")
    if not across_rows(call.get(2, "axis")):
        return Seq(Items(rest=Data(table.with_columns(table.columns.some()))))
    count = constant(sections)
    if type(sections) is Seq and sections.content.complete:
        edges = list(sections.content.known)
    elif isinstance(count, int) and 0 < count <= limits.ARRAY_SECTIONS:
        edges = [Number(table.rows.length.times(n / count)) for n in range(1, count)]
    else:
        section = table.rows.narrow(PartitionKind.UNKNOWN, interp.site())
        return Seq(Items(rest=Data(table.with_rows(section))))
    return _cut_at(interp, table, edges)


@method("split")
def _split_by_sizes(call: Call, data: Data, name: str) -> Value:
    """`Tensor.split` takes the sizes of the parts, whereas `np.split` takes their boundaries."""
    table, sizes = data.content, call.get(0)
    is_tensor = table.form in (Form.INDEX, Form.ARRAY) and not table.per_row
    listed = sizes.content.known if type(sizes) is Seq and sizes.content.complete else ()
    if not (is_tensor and listed and across_rows(call.get(1, "dim"))):
        return call.interp.libraries.unknown_call(call, data)
    edges = accumulate(size.as_symbolic() for size in listed[:-1])
    return _cut_at(call.interp, table, [*map(Number, edges)])


def _cut_at(interp: Interpreter, table: Table, edges: list[Value]) -> Value:
    keys = map(Slice, [NONE, *edges], [*edges, NONE])
    return list_of(Data(take_rows(interp, table, key)) for key in keys)
