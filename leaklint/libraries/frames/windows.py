"""Shifts and windows: values that come from neighbouring rows."""

from __future__ import annotations

from dataclasses import dataclass

from leaklint.dataflow.events import Learn
from leaklint.dataflow.nodes import Kind, Node, Tag
from leaklint.dataflow.rows import PartitionKind
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import NONE, Call, Data, Interpreter, Value
from leaklint.libraries.frames.column_keys import View
from leaklint.libraries.frames.statistics import ROW_DIMENSIONS, across_rows, along_other_dimension
from leaklint.libraries.frames.tables import as_table, assume_data
from leaklint.libraries.handlers import function, method


def shifted(
    interp: Interpreter, table: Table, later: bool, with_own_row: bool, tag: Tag = Tag.WITH_OWN_ROW
) -> Data:
    """A shift or a window: each row takes values from earlier rows, or from later ones."""
    if table.per_row:
        return Data(table)
    kind = Kind.LATER if later else Kind.EARLIER
    lags = table.rows.grouped and not (later or with_own_row)

    def moved(node: Node) -> Node:
        # A lagged aggregate is a trailing window over the aggregated column.
        aggregate = lags and isinstance(node, Learn) and bool(node.by)
        parents = node.parents if aggregate else (node,)
        return interp.add_node(kind, parents, table.rows, tag=tag if with_own_row else None)

    return Data(table.with_columns(table.columns.map(moved)).but(by=()))


def centred_filter(interp: Interpreter, table: Table) -> Data:
    """A function that reads rows on either side."""
    return shifted(interp, table, later=True, with_own_row=True, tag=Tag.CENTRED_FILTER)


@method("shift diff pct_change")
def _shift(call: Call, data: Data, name: str) -> Value:
    table = assume_data(data)
    periods = call.get(0, "periods", "n") or call.get(None, *ROW_DIMENSIONS)
    if along_other_dimension(call, name):
        return Data(table)
    last_axis = table.form is Form.ARRAY and not table.columns.only
    if not across_rows(call.get(None, "axis"), -1 if last_axis else 0):
        return Data(table)
    later = periods is not None and periods.as_symbolic().negative
    return shifted(call.interp, table, later, name != "shift")


@method("cumsum cumprod cummax cummin cum_sum cum_max cum_min cum_prod cum_count")
def _running(call: Call, data: Data, name: str) -> Value:
    table = data.content
    tag = Tag.RUNNING_SUM if name.endswith("sum") else None
    columns = table.columns.map(lambda node: call.interp.add_node(Kind.OPAQUE, (node,), tag=tag))
    return Data(table.with_columns(columns))


@dataclass(slots=True, eq=False)
class RollingWindow(View):
    centred: bool | None
    """None if it moves within each row."""
    with_own_row: bool

    def method(self, call: Call, name: str) -> Value:
        if self.centred is None:
            return Data(self.table)
        return shifted(call.interp, self.table, self.centred, self.with_own_row)


@method("rolling expanding ewm")
def _window(call: Call, data: Data, name: str) -> Value:
    if along_other_dimension(call, name):
        return RollingWindow(assume_data(data), None, True)
    centred = name == "rolling" and call.constant(2, "center") is True
    with_own_row = call.constant(None, "closed") in (None, "right", "both")
    return RollingWindow(assume_data(data), centred, with_own_row)


@method("rolling_mean rolling_sum rolling_std rolling_min rolling_max rolling_median ewm_mean")
def _rolled(call: Call, data: Data, name: str) -> Value:
    return shifted(call.interp, data.content, call.constant(None, "center") is True, True)


@function("scipy", "gaussian_filter1d uniform_filter1d savgol_filter medfilt")
def _smoothed(call: Call, name: str) -> Value:
    """Centred filters read later rows. On anything but a series, they may act within one sample."""
    value = call.get(0, "input", "x", "volume")
    if type(value) is Data and value.content.form is Form.SERIES and "origin" not in call.keywords:
        return centred_filter(call.interp, value.content)
    return call.interp.libraries.unknown_call(call, NONE)


@function("numpy", "sliding_window_view")
@function("keras", "timeseries_dataset_from_array TimeseriesGenerator")
def _windows(call: Call, name: str) -> Value:
    series = as_table(call.interp, call.get(0, "x", "data"))
    table = shifted(call.interp, series, later=False, with_own_row=False).content
    return Data(table.with_rows(table.rows.narrow(PartitionKind.WINDOWING)))
