"""tsfresh, which turns each time series into one row of features."""

from __future__ import annotations

from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import Call, Data, Unknown, Value
from leaklint.libraries.frames.grouping import groups
from leaklint.libraries.frames.learning import learn, self_applied
from leaklint.libraries.frames.storing import store
from leaklint.libraries.frames.tables import as_table, blended, selected_by, table_of
from leaklint.libraries.handlers import function


@function("tsfresh", "extract_features extract_relevant_features")
def _extract(call: Call, name: str) -> Value:
    interp, table = call.interp, as_table(call.interp, call.get(0, "timeseries_container"))
    series = groups(interp, table, call.argument(None, "column_id"))
    features = series.one_row_each(blended(interp, table).columns, Form.FRAME)
    return features if name == "extract_features" else _selected(call, features.content, name)


@function("tsfresh", "select_features")
def _select(call: Call, name: str) -> Value:
    return _selected(call, as_table(call.interp, call.get(0, "X")), name)


def _selected(call: Call, table: Table, name: str) -> Value:
    interp, outcome = call.interp, table_of(call.interp, call.get(1, "y"))
    learned = learn(interp, table, name, "columns", form="function", outcome=outcome)
    return Data(selected_by(interp, table.with_columns(table.columns.some()), learned))


@function("tsfresh", "impute")
def _impute(call: Call, name: str) -> Value:
    interp, data = call.interp, call.get(0, "df_impute")
    if type(data) is not Data:
        return Unknown()
    store(interp, data, self_applied(interp, data.content, name, "fill", "fill", form="function"))
    return data
