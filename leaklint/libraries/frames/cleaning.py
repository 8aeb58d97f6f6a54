"""The methods that pyjanitor adds to pandas, and their namesakes on H2O's frames."""

from __future__ import annotations

from leaklint.dataflow.events import Effect
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import Call, Const, Data, Interpreter, Seq, Value, constant
from leaklint.libraries.frames.column_keys import take_columns
from leaklint.libraries.frames.elementwise import combined
from leaklint.libraries.frames.learning import self_applied
from leaklint.libraries.frames.storing import store, with_columns_set
from leaklint.libraries.frames.tables import assume_data, has_rows
from leaklint.libraries.handlers import method

_H2O_METHODS = ("mean", "median", "mode")


def _changed(
    interp: Interpreter, table: Table, key: Value | None, what: str, effect: Effect
) -> Table:
    """Change some columns, or all, by a statistic of their own."""
    part = table if key is None else take_columns(interp, table, key)
    part = self_applied(interp, part, what, "values", effect)
    return part if key is None else with_columns_set(interp, table, key, Data(part))


@method("impute fill_empty")
def _impute(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, data.content
    if table.form is not Form.FRAME or has_rows(call.get(0)):
        return interp.libraries.unknown_call(call, data)
    key = call.get(0, "column_names", "column_name", "column")
    key = None if constant(key) == -1 else key
    statistic = call.get(2, "statistic_column_name", "statistic")
    value = call.get(1, "value")
    is_h2o = constant(value) in _H2O_METHODS or not (value or statistic)
    if name == "impute" and is_h2o and not call.get(None, "values", "group_by_frame"):
        store(interp, data, _changed(interp, table, key, name, "fill"))
        return interp.unknown()
    if statistic:
        return Data(_changed(interp, table, key, name, "fill"))
    if key is None or value is None:
        return Data(table)
    filled = combined(interp, take_columns(interp, table, key), [value], "fill", keeps=True)
    return Data(with_columns_set(interp, table, key, Data(filled)))


@method("fill_direction")
def _fill_direction(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, assume_data(data, Form.FRAME)
    for label, way in call.keywords.items():
        column = take_columns(interp, table, Const(label))
        # "downup" leaves only the first rows to be filled from later ones.
        down = str(constant(way)).lower() in ("down", "downup")
        column = self_applied(
            interp, column, name, "values", "fill", direction="earlier" if down else "later"
        )
        table = with_columns_set(interp, table, Const(label), Data(column))
    return Data(table)


@method("min_max_scale scale")
def _scale(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, data.content
    if name == "min_max_scale":
        return Data(_changed(interp, table, call.get(1, "column_name"), name, "values"))
    # H2O's `center` and `scale` are each a flag, or a list of numbers to use.
    options = call.get(0, "center"), call.get(1, "scale")
    learns = any(each is None or constant(each) is True for each in options)
    is_h2o = all(each is None or isinstance(each, (Const, Seq)) for each in options)
    if table.form in (Form.FRAME, Form.SERIES) and is_h2o and learns:
        return Data(_changed(interp, table, None, name, "values"))
    return interp.libraries.unknown_call(call, data)
