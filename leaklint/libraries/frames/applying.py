"""`apply`, `map` and `pipe`: user functions and lookup tables applied to data."""

from __future__ import annotations

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    Call,
    ColumnNames,
    Data,
    Interpreter,
    Map,
    Statistic,
    Value,
    constant,
    is_callable,
    map_tables,
    opaque,
    tables_in,
)
from leaklint.libraries.frames.elementwise import combined
from leaklint.libraries.frames.indexing import element
from leaklint.libraries.frames.statistics import across_rows
from leaklint.libraries.frames.storing import with_columns_set
from leaklint.libraries.frames.tables import as_table, assume_data, contribution
from leaklint.libraries.handlers import function, method


@method("pipe")
def _pipe(call: Call, data: Data, name: str) -> Value:
    return call.args[0].call(call.without_first().with_first(data)) if call.args else data


@method("apply map applymap map_elements progress_apply progress_map parallel_apply")
def _apply(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, assume_data(data)
    how = call.argument(0, "func", "arg", "function")
    if isinstance(named := constant(how), str):
        return data.method(call.without_first(), named)
    if not is_callable(how):
        if type(how) is Data and how.content.is_unknown:
            return Data(table.with_columns(table.columns.some()))
        return Data(combined(interp, table, [_lookup_table(interp, how)], keeps=True))
    by_column = name.endswith("apply") and table.form is Form.FRAME
    by_column = by_column and across_rows(call.get(1, "axis"))
    extra = call.get(None, "args")
    options = {k: v for k, v in call.keywords.items() if k not in ("axis", "args", "func")}
    given = Data(table.but(form=Form.SERIES)) if by_column else element(table)
    with interp.for_each(given):
        further = extra.items(interp).known if extra else ()
        made = how.call(Call(interp, [given, *further], options))
    if by_column and type(made) is not Data:
        return ColumnNames(made.history(interp))
    return Data(_gathered(interp, table, made, by_column))


def transformed(call: Call, data: Data) -> Value:
    """`transform(f)`. pandas gives `f` the whole of a column, if it fails on single values."""
    table = assume_data(data)
    if table.form is not Form.FRAME and not table.per_row:
        options = {key: value for key, value in call.keywords.items() if key != "axis"}
        made = call.args[0].call(Call(call.interp, [Data(table), *call.args[2:]], options))
        if type(made) is Data and made.content.rows is table.rows and not made.content.per_row:
            return made
    return _apply(call, data, "apply")


def _lookup_table(interp: Interpreter, mapping: Value) -> Value:
    """The mapping in `series.map(mapping)`. It passes on what was learned, never its own rows."""
    history = mapping.history(interp)
    if history and type(mapping) is Data and not mapping.content.rows.grouped:
        return Statistic(interp.add_node(Kind.OPAQUE, (history,)))
    return opaque(history)


def _gathered(interp: Interpreter, table: Table, made: Value, by_column: bool) -> Table:
    """The result of `apply`, built from what the function returned for one row or column."""
    if type(made) is Map and made.complete:  # New columns, as Hugging Face's `map` adds them.
        for key, column in made.content.values():
            table = with_columns_set(interp, table, key, column)
        return table
    if type(made) is Data and not made.content.is_unknown and not made.content.rows.grouped:
        columns = made.content.columns
    else:
        inner = [node for each in tables_in(made) for node in each.columns.nodes]
        learned = contribution(interp, opaque(made.history(interp)), table.rows)
        parents = filter(None, (table.columns.only, *inner, learned))
        columns = Columns({table.columns.label: interp.add_node(Kind.OPAQUE, tuple(parents))})
    one = columns.only and not by_column and table.form is Form.FRAME
    return table.with_columns(columns, Form.SERIES if one else None)


@function("numpy", "apply_along_axis")
def _along_axis(call: Call, name: str) -> Value:
    interp, table = call.interp, as_table(call.interp, call.get(2, "arr"))
    given = Data(table) if across_rows(call.get(1, "axis")) else element(table)
    with interp.for_each(given):
        made = interp.invoke(call.argument(0, "func1d"), given, *call.args[3:])
    return map_tables(made, lambda each: each.but(per_row=table.per_row))
