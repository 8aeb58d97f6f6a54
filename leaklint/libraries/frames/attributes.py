"""The attributes of frames and arrays. Any other attribute is a column."""

from __future__ import annotations

from dataclasses import dataclass

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.rows import PartitionKind
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    Call,
    ColumnNames,
    Const,
    Data,
    Interpreter,
    Items,
    Method,
    Number,
    Seq,
    Unknown,
    Value,
    length_of,
)
from leaklint.libraries.frames.column_keys import column_names
from leaklint.libraries.frames.indexing import TRANSPOSE, derived_column, item
from leaklint.libraries.frames.recoding import codes
from leaklint.libraries.frames.storing import Locator
from leaklint.libraries.frames.tables import as_array, assume_data, positions
from leaklint.libraries.io import display


@dataclass(slots=True, eq=False)
class Accessor(Value):
    """The `.str`, `.dt` and `.cat` accessors, whose methods are elementwise."""

    table: Table

    def attribute(self, interp: Interpreter, name: str) -> Value:
        if name == "codes":
            return codes(interp, self.table)
        return Unknown() if name == "categories" else derived_column(interp, self.table, name)

    def method(self, call: Call, name: str) -> Value:
        return derived_column(call.interp, self.table, name, *call.values)

    def item(self, interp: Interpreter, key: Value) -> Value:
        return derived_column(interp, self.table, "item", key)


def transposed(table: Table) -> Table:
    if table.per_row or table.form in (Form.INDEX, Form.SERIES):
        return table
    rows = table.rows
    if rows.parent and rows.cut and rows.cut.partition.kind is PartitionKind.STACKING:
        if not (rows.parent.moving or rows.parent.grouped):
            # `np.array([f(column) for column in X.T]).T`
            return table.with_columns(table.columns.some()).with_rows(rows.parent)
    return table.with_columns(table.columns.some()).with_rows(table.rows.transposed())


def shape(table: Table) -> Value:
    rows = table.rows
    width = Number(rows.transposes.length if rows.transposes else None)
    return Seq(Items((Number(length_of(table)), width), Number()), "tuple")


def _group_keys(table: Table) -> Table:
    """The index of an aggregate. It depends on the statistics only after a sort or a filter."""
    cut = table.rows.cut
    if cut and cut.partition.kind is PartitionKind.GROUPING:
        table = table.with_columns(Columns({}))
    return table.but(form=Form.INDEX, term=None)


def attribute(interp: Interpreter, data: Data, name: str) -> Value:
    table = data.content
    match name:
        case "loc" | "iloc" | "ix" | "at" | "iat":
            assume_data(data, Form.FRAME)
            return Locator(data, includes_stop=name == "loc")
        case "values" | "A":
            return Data(as_array(table))
        case "T":
            turned = transposed(table)
            is_view = table.form in (Form.ARRAY, Form.TABLE) and turned is not table
            return Data(turned, (data, TRANSPOSE) if is_view else None)
        case "shape":
            return shape(table)
        case "columns":
            return column_names(assume_data(data, Form.FRAME))
        case "dtypes" | "dtype" | "schema" | "feature_names":
            return ColumnNames()
        case "size" | "height" if not table.is_unknown:
            return Number(table.rows.length if name == "height" or table.columns.only else None)
        case "ndim" | "empty" | "device":
            return Unknown()
        case "index" if table.rows.grouped:
            return Data(_group_keys(table))
        case "index":
            index = positions(table.rows, table.rows if table.base is table.rows else None)
            return Data(index.but(filtering=table.filtering, term="index"))
        case "codes":
            return codes(interp, table)
        case "na":
            return data
        case "str" | "dt" | "cat" | "list" | "arr" | "struct":
            return Accessor(assume_data(data, Form.SERIES))
        case "plot" | "style":
            return display.draw(interp, [data])
        case "data" | "indices" if table.form in (Form.ARRAY, Form.PREDICTIONS):
            return data
        case "fit" | "fit_transform" | "transform" | "predict" | "predict_proba":
            return Method(data, name)
    if data.model is not None and name.endswith("_"):
        return data.model.attribute(interp, name)
    if table.form in (Form.SERIES, Form.INDEX):
        return derived_column(interp, table.but(form=Form.SERIES), name)
    return item(interp, data, Const(name))
