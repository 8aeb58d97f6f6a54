"""Detect, fill and drop missing values."""

from __future__ import annotations

from typing import Literal

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.events import Apply, Effect, Learn
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.rows import PartitionKind
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    NONE,
    Call,
    ColumnNames,
    Const,
    Data,
    Interpreter,
    Map,
    Opaque,
    Slice,
    Statistic,
    Unknown,
    Value,
    apply_learned,
    constant,
    history_of,
    is_callable,
    opaque,
    tuple_of,
    unpacked,
)
from leaklint.libraries.frames.column_keys import take_columns
from leaklint.libraries.frames.elementwise import combined, operate
from leaklint.libraries.frames.learning import learn, self_applied
from leaklint.libraries.frames.masks import missing
from leaklint.libraries.frames.row_keys import take_rows
from leaklint.libraries.frames.statistics import across_rows, along_other_dimension
from leaklint.libraries.frames.storing import in_place, is_missing, result, store, with_columns_set
from leaklint.libraries.frames.tables import (
    as_table,
    assume_data,
    has_rows,
    labels_in,
    main_table,
    members_of,
    positions,
    selected_by,
)
from leaklint.libraries.handlers import function, method

_NEIGHBOURS: dict[object, Literal["earlier", "later"]] = {
    "ffill": "earlier",
    "pad": "earlier",
    "forward": "earlier",
    "forward_fill": "earlier",
    "bfill": "later",
    "backfill": "later",
    "backward": "later",
    "nearest": "later",
}


@method("isnan isna isnull is_null is_nan isNull notna notnull is_not_null is_not_nan isNotNull")
def _test_missing(call: Call, data: Data, name: str) -> Value:
    table = assume_data(data)
    if table.per_row and table.columns.only and table.is_complete:
        return Const("not" in name.lower())
    mask = missing(call.interp, table)
    # A missingness flag reveals nothing of the value itself.
    only = table.columns.only
    hidden = only and Columns({table.columns.label: call.interp.add_node(Kind.OPAQUE, (only,))})
    tested = table.with_columns(hidden or table.columns.some(), term=call.interp.term(name, data))
    return Data(tested.but(mask=mask.negated() if "not" in name.lower() else mask))


@method("fillna fill fill_null fill_nan combine_first")
def _fill(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, assume_data(data)
    value, strategy = call.get(0, "value", "other") or NONE, call.constant(1, "method", "strategy")
    if name == "fillna" and table.is_complete:
        return result(call, data, table)
    if strategy in _NEIGHBOURS:
        return _from_neighbours(call, data, str(strategy))
    if strategy in ("mean", "min", "max"):
        return Data(self_applied(interp, table, name, "values", "fill"))
    if subset := labels_in(call.get(1, "subset")):
        value = Map({label: (Const(label), value) for label in subset})
    if name == "fillna" and type(value) is Map and table.form is Form.FRAME and table.complete:
        entries = value.content.items()
        value = Map({k: e for k, e in entries if not take_columns(interp, table, e[0]).is_complete})
    filled = _filled(interp, table, value, "fill")
    if name == "fillna" and _fills_every_gap(call, table, value):
        filled = filled.but(complete=frozenset(filled.columns.nodes))
    return result(call, data, filled)


def _fills_every_gap(call: Call, table: Table, value: Value) -> bool:
    """Whether a fill is by one value. Some groups, or a frame's texts, may have no average."""
    node = value.node if type(value) is Statistic else None
    is_average = isinstance(node, Learn) and node.what in ("mean", "median") and not node.by
    is_constant = type(value) is Const and value.value is not None
    if call.get(None, "limit"):
        return False
    if table.form is Form.SERIES:
        return is_constant or is_average
    return table.form is Form.FRAME and is_constant


def _filled(interp: Interpreter, table: Table, value: Value, effect: Effect) -> Table:
    if type(value) is Map and table.form is not Form.SERIES:
        for key, each in value.content.values():
            if type(each) is not Const:
                column = take_columns(interp, table, key)
                column = combined(interp, column, [each], effect, keeps=True)
                table = with_columns_set(interp, table, key, Data(column))
        return table
    node = value.node if isinstance(value, Opaque) else None
    if isinstance(node, Learn) and node.reads.form is table.form is Form.FRAME:
        if node.reads.columns.listed:
            # In `df.fillna(df[cols].mean())`, only the columns in `cols` are filled.
            labels = filter(table.columns.may_have, node.reads.columns.named)
            chosen = table.columns.select(interp, labels)
            changed = chosen.changed_by(interp, apply_learned(interp, node, table.rows, effect))
            return table.with_columns(table.columns.put(interp, changed.named))
    return combined(interp, table, [value], effect, keeps=True)


@method("ffill bfill pad backfill interpolate forward_fill backward_fill interpolate_by")
def _from_neighbours(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, assume_data(data)
    if along_other_dimension(call, name):
        return Data(table)
    # What one such fill leaves for the next is only the gap at an end of the rows.
    if across_rows(call.get(None, "axis")) and not _was_just_filled(table):
        way = call.constant(0, "method") if name == "interpolate" else name
        direction = _NEIGHBOURS.get(way, "later")
        table = self_applied(interp, table, name, "values", "fill", direction=direction)
    return result(call, data, table)


@method("asfreq")
def _set_frequency(call: Call, data: Data, name: str) -> Value:
    return Data(with_new_rows_filled(call, data.content, name, call.constant(1, "method")))


def with_new_rows_filled(call: Call, table: Table, name: str, way: object) -> Table:
    """The `method` and `fill_value` of the calls that add rows to an index."""
    if way in _NEIGHBOURS:
        table = self_applied(call.interp, table, name, "values", "fill", direction=_NEIGHBOURS[way])
    value = call.get(None, "fill_value")
    return table if value is None else _filled(call.interp, table, value, "fill")


@function("numpy", "interp")
@function("scipy", "interp1d CubicSpline PchipInterpolator Akima1DInterpolator")
def _interpolate(call: Call, name: str) -> Value:
    """Through a column's observed values, this reads neighbours. Otherwise it is a fixed curve."""
    interp, is_direct = call.interp, name == "interp"
    known = call.get(2, "fp") if is_direct else call.get(1, "y")
    if type(known) is Data and not known.content.per_row:
        if any(cut.tests_missing for cut in known.content.rows.cuts):
            at = call.values.index(known)
            node = learn(
                interp, known.content, name, "fill", form="function", position=at, direction="later"
            )
            return Statistic(node)
    if is_direct:
        return operate(interp, name, [part for value in call.values for part in members_of(value)])
    return interp.libraries.unknown_call(call, NONE)


def _was_just_filled(table: Table) -> bool:
    changes = [node.parents[-1] for node in table.columns.nodes if node.kind is Kind.CHANGE]
    return len(changes) == len(table.columns.nodes) and all(
        isinstance(each, Apply)
        and each.rows is table.rows
        and getattr(each.parents[0], "direction", None)
        for each in changes
    )


@method("replace replace_strict")
def _replace(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, data.content
    old, new = call.get(0, "to_replace", "old"), call.get(1, "value", "new")
    given = opaque(history_of(interp, [value for value in (old, new) if value is not None]))
    if table.is_unknown and given.node is None and not call.keywords:
        return interp.libraries.unknown_call(call, data)
    # Replacing one sentinel value with a statistic is imputation, whatever the sentinel.
    fills = new is not None and (is_missing(old) or type(old) is Const)
    if new is None and type(old) is Map:
        entries = list(old.content.values())
        if entries and all(type(value) is Map for _, value in entries):
            by_column = Map({k.key(): (k, opaque(v.history(interp))) for k, v in entries})
            return result(call, data, _filled(interp, table, by_column, "values"))
        fills = any(is_missing(key) for key, _ in entries)
    return result(call, data, _filled(interp, table, given, "fill" if fills else "values"))


@method("where mask")
def _where(call: Call, data: Data, name: str) -> Value:
    interp = call.interp
    given = call.argument(0, "cond", "condition"), call.get(1, "other") or NONE
    if not (isinstance(given[0], (Data, Opaque)) or is_callable(given[0])):
        return data.method(call, "filter")  # Spark's name for it.
    test, other = (interp.invoke(value, data) if is_callable(value) else value for value in given)
    return result(call, data, chosen_by(interp, assume_data(data), test, [other]))


def chosen_by(interp: Interpreter, table: Table, test: Value, options: list[Value]) -> Table:
    """The result of `where`: row by row, `test` picks the table's value or one of `options`."""
    mask = test.content.mask if type(test) is Data else None
    effect: Effect = "fill" if mask and mask.tests_missing else "values"
    table = combined(interp, table, options, effect, keeps=True)
    return combined(interp, table, [test], keeps=True)


@method("case_when")
def _case_when(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, assume_data(data)
    for case in call.argument(0, "caselist").items(interp).all:
        pair = unpacked(interp, case, 2)
        test, other = (interp.invoke(each, data) if is_callable(each) else each for each in pair)
        table = chosen_by(interp, table, test, [other])
    return Data(table)


@method("masked_fill")
def _masked_fill(call: Call, data: Data, name: str) -> Value:
    mask, value = call.argument(0, "mask"), call.argument(1, "value")
    return Data(chosen_by(call.interp, assume_data(data), mask, [value]))


@function("numpy", "copyto putmask place put")
def _put(call: Call, name: str) -> Value:
    """Each is `array[key] = values` in other words."""
    key, values = call.get(1, "mask", "ind"), call.argument(2, "values", "vals", "v")
    if name == "copyto":
        key, values = call.get(3, "where"), call.argument(1, "src")
    call.argument(0, "dst", "a", "arr").set_item(call.interp, key or Slice(), values)
    return NONE


@function("numpy torch", "where nonzero flatnonzero argwhere")
def _where_function(call: Call, name: str) -> Value:
    interp, (test, *options) = call.interp, call.args or [Unknown()]
    given = (*options[::-1], test)
    main = main_table(value.content for value in given if type(value) is Data and has_rows(value))
    if main is None:
        return ColumnNames(history_of(interp, call.args))
    if options:
        return Data(chosen_by(interp, main, test, options))
    index = Data(take_rows(interp, positions(main.rows, main.rows), test))
    return index if name in ("flatnonzero", "argwhere") else tuple_of([index, Unknown()])


@function("numpy torch", "nan_to_num")
def _nan_to_num(call: Call, name: str) -> Value:
    value = call.get(0, "x")
    if type(value) is not Data:
        return value or Unknown()
    filled = value.method(call.without_first(), name)
    return in_place(call.interp, value, filled) if call.constant(1, "copy") is False else filled


@method("nan_to_num")
def _nan_to_num_method(call: Call, data: Data, name: str) -> Value:
    given = [value for value in call.values if value is not data]
    return Data(combined(call.interp, data.content, given, "fill", keeps=True))


@method("update")
def _update(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, data.content
    if table.is_unknown or not has_rows(call.get(0)):
        return interp.libraries.unknown_call(call, data)
    other = as_table(interp, call.get(0))
    value: Value = Data(other)
    if other.columns.listed and table.form is Form.FRAME and None not in other.columns.named:
        value = Map(
            {
                label: (Const(label), Data(other.with_columns(Columns({label: node}))))
                for label, node in other.columns.named.items()
            }
        )
    store(interp, data, _filled(interp, table, value, "values"))
    return NONE


@method("dropna drop_nulls drop_nans")
def _drop_missing(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, assume_data(data, Form.FRAME)
    if name == "dropna" and constant(call.get(0, "axis")) in (1, "columns"):
        table = table.with_columns(table.columns.some())
        # Only `thresh` is feature selection. Without it, the dropped columns were unusable.
        if call.get(None, "thresh"):
            table = selected_by(interp, table, learn(interp, table, name, "missingness"))
        return result(call, data, table)
    labels = labels_in(subset := call.get(None if name == "dropna" else 0, "subset"))
    drops_any = not call.args and call.constant(None, "how", "thresh", default="any") == "any"
    if name == "dropna" and drops_any:
        tested = table if subset is None else take_columns(interp, table, subset)
        if subset is None or (labels and tested.columns.listed):
            table = table.but(complete=table.complete.union(tested.columns.nodes))
    if labels and len(labels) == 1:
        present = missing(interp, take_columns(interp, table, Const(labels[0]))).opposite
        return result(call, data, table.with_rows(table.rows.take_all(present)))
    only = table.columns.only
    rows = table.rows.narrow(PartitionKind.CLEANING, only, bool(only))
    return result(call, data, table.with_rows(rows))
