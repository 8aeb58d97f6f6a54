"""The methods of polars and Spark frames that take expressions."""

from __future__ import annotations

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.nodes import Label
from leaklint.dataflow.rows import PartitionKind
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    Call,
    ColumnNames,
    Const,
    Data,
    Opaque,
    Range,
    Seq,
    Value,
    constant,
    history_of,
    opaque,
)
from leaklint.libraries.frames.column_keys import take_columns
from leaklint.libraries.frames.lazy import Expression, as_expression, computed
from leaklint.libraries.frames.row_keys import take_rows
from leaklint.libraries.frames.storing import with_columns_set
from leaklint.libraries.frames.tables import assume_data, has_rows, members_of, together
from leaklint.libraries.handlers import method


def _named(call: Call) -> list[tuple[Value, Value]]:
    """The names and the expressions among a call's arguments."""
    pairs: list[tuple[Value, Value]] = []
    for value in (*call.args, *filter(None, [call.spread])):
        for each in members_of(value):
            if type(each) is Data and has_rows(each):
                pairs.append((Const(each.content.columns.label), each))
            else:
                expression = as_expression(call.interp, each)
                pairs.append((expression.name, expression))
    return [*pairs, *((Const(name), value) for name, value in call.keywords.items())]


def evaluated(call: Call, table: Table) -> dict[Label, Value]:
    """The value for each column that a call's expressions make."""
    pairs = [(names, computed(value, table)) for names, value in _named(call)]
    return {name.key(): value for names, value in pairs for name in members_of(names)}


@method("with_columns withColumn add_column")
def _with_columns(call: Call, data: Data, name: str) -> Value:
    before = table = assume_data(data, Form.FRAME)
    one = [(call.args[0], call.args[1])] if len(call.args) > 1 else []
    for key, value in _named(call) if name == "with_columns" else one:
        table = with_columns_set(call.interp, table, key, computed(value, before))
    return Data(table)


@method("select select_columns")
def _select(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, assume_data(data, Form.FRAME)
    first = call.get(0, "indices")
    if first is not None and (type(first) is Range or has_rows(first)):
        return Data(take_rows(interp, table, first))  # Hugging Face selects rows.
    pairs = [(key, computed(value, table)) for key, value in _named(call)]
    columns = [value.content for _, value in pairs if type(value) is Data]
    if not columns:
        return opaque(history_of(interp, [value for _, value in pairs]))
    if not all(type(key) is Const for key, _ in pairs):
        return Data(together(interp, columns).but(form=Form.FRAME))
    chosen = table.with_columns(Columns({}), Form.INDEX)
    for key, value in pairs:
        chosen = with_columns_set(interp, chosen, key, value)
    return Data(chosen.but(form=Form.FRAME, selection=None, chosen_at=interp.site()))


@method("filter")
def _filter(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, assume_data(data, Form.FRAME)
    test = call.get(0, "items", "function", "condition")
    if test is None or isinstance(test, (Seq, Opaque)):  # pandas filters columns.
        return Data(take_columns(interp, table, test or ColumnNames()))
    if isinstance(constant(test), str):
        return data.method(call, "query")
    if not isinstance(test, (Expression, Data)):
        return Data(table.with_rows(table.rows.narrow(PartitionKind.UNKNOWN, interp.site())))
    whole = table
    for each in call.args or [test]:
        table = take_rows(interp, table, computed(each, whole))
    return Data(table)
