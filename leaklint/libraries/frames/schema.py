"""Methods that add, drop and rename columns."""

from __future__ import annotations

from collections.abc import Callable

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.nodes import Label
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    NONE,
    Call,
    ColumnNames,
    Const,
    Data,
    Interpreter,
    Map,
    Unknown,
    Value,
    constant,
    is_callable,
    tuple_of,
)
from leaklint.libraries.frames.column_keys import drop_columns, note_aligned, renamed, take_columns
from leaklint.libraries.frames.fills import with_new_rows_filled
from leaklint.libraries.frames.indexing import item
from leaklint.libraries.frames.lazy import computed
from leaklint.libraries.frames.row_keys import without_rows
from leaklint.libraries.frames.statistics import across_rows
from leaklint.libraries.frames.storing import result, store, with_columns_set
from leaklint.libraries.frames.tables import as_table, assume_data, has_rows, labels_in
from leaklint.libraries.handlers import method
from leaklint.libraries.state import model_state

_AXES = (0, 1, "index", "columns")


@method("drop remove_columns")
def _drop(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, assume_data(data, Form.FRAME)
    labels, axis = call.get(0, "labels"), constant(call.get(1, "axis"))
    columns, rows = call.get(None, "columns"), call.get(None, "index")
    if len(call.args) > 1 and axis not in _AXES:
        labels = tuple_of(call.args)
    # polars and Spark drop columns without `axis`, and pandas rows rarely have string labels.
    by_name = all(isinstance(each, str) for each in labels_in(labels) or [None])
    by_name = by_name or (type(labels) is ColumnNames)
    if axis in (1, "columns") or (by_name and axis not in _AXES and table.form is Form.FRAME):
        columns = columns or labels
    else:
        rows = rows or labels
    if columns is not None:
        table = drop_columns(interp, table, columns)
    if rows is not None:
        table = without_rows(interp, table, rows)
    return result(call, data, table)


@method("pop")
def _pop(call: Call, data: Data, name: str) -> Value:
    if not call.args:
        return call.interp.libraries.unknown_call(call, data)
    column = take_columns(call.interp, assume_data(data, Form.FRAME), call.args[0])
    call.interp.heap.write(data, drop_columns(call.interp, data.content, call.args[0]))
    return Data(column)


@method("insert")
def _insert(call: Call, data: Data, name: str) -> Value:
    key, value = call.get(1, "column"), call.get(2, "value")
    if key is not None and value is not None:
        table = with_columns_set(call.interp, data.content, key, value)
        at_end = call.constant(0, "loc") == len(table.columns.named) - 1
        store(call.interp, data, table if at_end else table.with_columns(table.columns.some()))
    return NONE


@method("assign mutate")
def _assign(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, assume_data(data, Form.FRAME)
    for label, value in call.keywords.items():
        value = computed(value, table)
        column = interp.invoke(value, Data(table)) if is_callable(value) else value
        table = with_columns_set(interp, table, Const(label), column)
    if call.spread:
        table = with_columns_set(interp, table, Unknown(), call.spread)
    return Data(table)


@method("rename alias rename_column withColumnRenamed to_frame")
def _rename(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, data.content
    columns, names = table.columns, call.get(0, "columns", "mapper", "name")
    if len(call.args) == 2:
        names = Map({call.args[0].key(): (call.args[0], call.args[1])})
    if type(names) is Const and columns.only:
        columns = Columns({names.value: columns.only})
    elif type(names) is Map and names.complete:
        new = {old.key(): value.key() for old, value in names.content.values()}
        if columns.only and columns.label is None and len(new) == 1:
            columns = Columns(dict.fromkeys(new, columns.only))  # Its only label was the default 0.
        new = {old: label for old, label in new.items() if columns.may_have(old)}
        nodes = columns.put(interp, {old: columns.get(interp, old) for old in new}).named
        named = {new.get(label, label): node for label, node in nodes.items()}
        dropped = columns.dropped.union(new).difference(named) if columns.rest else columns.dropped
        columns = Columns(named, columns.rest, dropped, columns.certain)
    elif names is not None and is_callable(names) and table.form is Form.FRAME:
        columns = _relabelled(columns, lambda label: constant(interp.invoke(names, Const(label))))
    elif names is not None:
        columns = columns.some()
    form = Form.FRAME if name == "to_frame" else None
    return result(call, data, table.with_columns(columns, form))


@method("add_prefix add_suffix")
def _affix(call: Call, data: Data, name: str) -> Value:
    table, text = assume_data(data, Form.FRAME), call.constant(0, "prefix", "suffix")
    if table.form is not Form.FRAME or not isinstance(text, str):
        return _some_columns(call, data, name)
    before, after = (text, "") if name == "add_prefix" else ("", text)
    return Data(table.with_columns(_relabelled(table.columns, lambda old: before + old + after)))


def _relabelled(columns: Columns, new_name: Callable[[str], object]) -> Columns:
    """Rename each column whose old and new names are both known strings."""
    new = {old: new_name(old) for old in columns.named if isinstance(old, str)}
    known: dict[Label, Label] = {old: name for old, name in new.items() if isinstance(name, str)}
    named = {known.get(old, old): node for old, node in columns.named.items()}
    return Columns(named, columns.rest, columns.dropped, certain=False)


@method("set_axis toDF")
def _set_axis(call: Call, data: Data, name: str) -> Value:
    if name == "set_axis" and across_rows(call.get(1, "axis")):
        return Data(data.content)
    names = tuple_of(call.args) if name == "toDF" else call.argument(0, "labels")
    return Data(renamed(call.interp, data.content, names))


@method("reset_index")
def _reset_index(call: Call, data: Data, name: str) -> Value:
    table, label = data.content, call.get(None, "name")
    if table.rows.is_side:
        table = table.but(base=table.rows)
    if table.form is Form.SERIES and call.constant(1, "drop") is not True:
        only = table.columns.only
        columns = Columns({label.key(): only}) if label and only else table.columns
        table = table.with_columns(columns, Form.FRAME)
    return result(call, data, table)


@method("set_index")
def _set_index(call: Call, data: Data, name: str) -> Value:
    table, labels = assume_data(data, Form.FRAME), labels_in(call.get(0, "keys"))
    model_state(call.interp).indexed.update(table.rows.sources)
    columns = table.columns.drop(labels) if labels else table.columns.some()
    return result(call, data, table.with_columns(columns))


@method("select_dtypes _get_numeric_data")
def _some_columns(call: Call, data: Data, name: str) -> Value:
    table = assume_data(data, Form.FRAME)
    return Data(table.with_columns(table.columns.some()))


@method("reindex")
def _reindex(call: Call, data: Data, name: str) -> Value:
    labels = call.get(0, "labels", "index")
    if "columns" in call.keywords or not across_rows(call.get(None, "axis")):
        return Data(_aligned(call.interp, data.content))
    if labels is not None and has_rows(labels):
        data = Data(as_table(call.interp, item(call.interp, data, labels, by_label=True)))
    return Data(with_new_rows_filled(call, data.content, name, call.constant(None, "method")))


@method("align")
def _align(call: Call, data: Data, name: str) -> Value:
    other = as_table(call.interp, call.get(0, "other"))
    return tuple_of([Data(_aligned(call.interp, data.content)), Data(_aligned(call.interp, other))])


def _aligned(interp: Interpreter, table: Table) -> Table:
    note_aligned(interp, table)
    return table.with_columns(table.columns.some())
