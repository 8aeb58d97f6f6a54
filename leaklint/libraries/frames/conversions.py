"""Conversions and reshapes, which keep the values and change their type or shape."""

from __future__ import annotations

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.table import Form
from leaklint.interpreter.api import (
    Call,
    ColumnNames,
    Const,
    Data,
    Interpreter,
    Items,
    Range,
    Seq,
    Unknown,
    Value,
    constant,
    history_of,
    opaque,
    source,
    tables_in,
    tuple_of,
)
from leaklint.libraries.frames.attributes import shape, transposed
from leaklint.libraries.frames.column_keys import column_names, renamed, take_columns
from leaklint.libraries.frames.indexing import elements, item, labelled_rows
from leaklint.libraries.frames.summaries import summary_of
from leaklint.libraries.frames.tables import (
    SPECIAL_FORMS,
    as_array,
    as_table,
    assume_data,
    labels_in,
    positions_up_to,
)
from leaklint.libraries.handlers import function, method

_SETTINGS = 4
"""A list of up to this many numbers is taken for a setting, and not for data."""
TENSORS = "numpy torch tensorflow jax"


@method("copy clone cast convert_dtypes infer_objects squeeze unsqueeze ravel flatten")
@method("toarray todense tocsr tocsc tocoo to cpu cuda detach float double long int half type")
@method("contiguous item lazy collect compute persist cache rename_axis to_period")
@method("to_pandas toPandas to_series repartition with_format to_timestamp tz_localize")
@method("to_native to_polars as_data_frame asfactor asnumeric execute")
def _same(call: Call, data: Data, name: str) -> Value:
    if data.model is not None:
        return data  # A network moves to a device in place.
    return Data(data.content)


@method("to_numpy as_matrix numpy")
def _to_array(call: Call, data: Data, name: str) -> Value:
    return Data(as_array(data.content))


@method("tolist to_list to_dicts itertuples iter_rows")
def _to_list(call: Call, data: Data, name: str) -> Value:
    return data if data.content.per_row else Seq(elements(call.interp, assume_data(data)))


@method("to_dict")
def _to_dict(call: Call, data: Data, name: str) -> Value:
    if call.constant(0, "orient") == "records":
        return _to_list(call, data, name)
    return opaque(data.history(call.interp)) if data.content.rows.grouped else Data(data.content)


@method("iterrows")
def _iterrows(call: Call, data: Data, name: str) -> Value:
    return labelled_rows(assume_data(data, Form.FRAME))


@method("items iteritems")
def _items(call: Call, data: Data, name: str) -> Value:
    interp, table = call.interp, data.content
    if table.form is Form.SERIES:
        return labelled_rows(table)
    if table.form is not Form.FRAME:
        return _entries(interp, data) or interp.libraries.unknown_call(call, data)
    names = column_names(table).items(interp)
    pairs = [tuple_of((label, item(interp, data, label))) for label in names.all]
    return Seq(Items(rest=pairs[-1]) if names.rest else Items(tuple(pairs)))


def _entries(interp: Interpreter, data: Data) -> Seq | None:
    """`items()` of an unknown value with some known keys, such as a tokenizer's output."""
    table = data.content
    names = [Const(label) for label in table.columns.named if isinstance(label, str)]
    if not names or table.columns.rest is None:
        return None
    others = Data(table.with_columns(Columns.open(table.columns.rest)))
    known = tuple(tuple_of((name, item(interp, data, name))) for name in names)
    return Seq(Items(known, tuple_of((Unknown(generic=True), others))))


@method("keys")
def _keys(call: Call, data: Data, name: str) -> Value:
    table = data.content
    return data.attribute(call.interp, "index") if table.rows.grouped else column_names(table)


@method("get get_column")
def _get(call: Call, data: Data, name: str) -> Value:
    return item(call.interp, data, call.args[0]) if call.args else data


@method("size")
def _size(call: Call, data: Data, name: str) -> Value:
    sizes = shape(data.content)
    return sizes.item(call.interp, call.args[0]) if call.args else sizes


@function("numpy", "shape size")
def _shape(call: Call, name: str) -> Value:
    sizes = shape(as_table(call.interp, call.get(0)))
    return sizes if name == "shape" else sizes.item(call.interp, call.get(1, "axis") or Const(1))


@method("reshape view")
def _reshape(call: Call, data: Data, name: str) -> Value:
    table = as_array(data.content)
    sizes = call.args[0].items(call.interp).known if len(call.args) == 1 else call.args
    one_sample = len(sizes) > 1 and constant(sizes[0]) == 1 and not table.per_row
    return Data(table.with_rows(table.rows.transposed()) if one_sample else table)


@function(TENSORS, "expand_dims unsqueeze")
def _expand(call: Call, name: str) -> Value:
    table = as_array(as_table(call.interp, call.get(0, "a")))
    one_sample = call.constant(1, "axis", "dim") == 0 and not table.per_row
    return Data(table.with_rows(table.rows.transposed()) if one_sample else table)


@method("transpose t swapaxes permute")
def _transpose(call: Call, data: Data, name: str) -> Value:
    axes = labels_in(call.args[0] if len(call.args) == 1 else tuple_of(call.args)) or [1, 0]
    rows_stay = 0 not in axes if len(axes) == 2 else axes[0] == 0
    return Data(data.content if rows_stay else transposed(data.content))


@function("pandas polars", "DataFrame Series LazyFrame")
@function("pandas polars", "from_pandas from_numpy from_dict from_records")
def _construct(call: Call, name: str) -> Value:
    interp, is_named = call.interp, isinstance(call.constant(0), str)  # As in polars.
    value = call.get(1 if is_named else 0, "data", "values")
    form = Form.SERIES if name == "Series" else Form.FRAME
    if value is None:
        return Data(source(interp, form).with_columns(Columns({})))
    if type(value) is not Data and all(table.is_unknown for table in tables_in(value)):
        history = history_of(interp, call.values)
        if history is not None or (type(value) is ColumnNames):
            # A table of statistics, such as importances or scores.
            names = call.get(2, "columns")
            summary = summary_of(interp, value, names) if form is Form.FRAME else None
            if summary and call.constant(1, "orient") == "index":
                return summary.attribute(interp, "T")
            return summary or ColumnNames(history)
    chooses = type(value) is Data and value.content.form is Form.FRAME
    table = as_table(interp, value)
    if table.form not in SPECIAL_FORMS:
        table = table.but(form=form)
    names = call.get(2, "columns", "schema")
    if names is not None and table.form is Form.FRAME:
        table = take_columns(interp, table, names) if chooses else renamed(interp, table, names)
    elif name == "Series" and (label := call.get(None, "name")):
        table = table.with_columns(Columns({label.key(): table.columns.node(interp)}))
    return Data(table)


@function("narwhals", "from_native to_native")
@function("pandas", "to_numeric to_datetime to_timedelta Timestamp DatetimeIndex Index")
def _convert(call: Call, name: str) -> Value:
    value = call.argument(0, "arg", "values")
    return Data(value.content) if type(value) is Data else value


@function(TENSORS, "array asarray asanyarray ascontiguousarray asmatrix matrix mat atleast_2d")
@function(TENSORS, "tensor as_tensor from_numpy constant convert_to_tensor squeeze ravel")
@function(TENSORS, "Tensor FloatTensor LongTensor DoubleTensor Variable")
@function(TENSORS, "cast float32 float64 int32 int64 uint8")
@function("scipy", "csr_matrix csc_matrix coo_matrix csr_array")
@function("cupy", "asnumpy")
@function("sklearn", "check_array column_or_1d")
def _array(call: Call, name: str) -> Value:
    interp, value = call.interp, call.get(0, "object", "a", "data")
    if type(value) is Range:
        return Data(positions_up_to(interp, value.start, value.stop))
    if type(value) is Data:
        return Data(as_array(value.content))
    if type(value) is not Seq:
        return value or Unknown()
    items, tables = value.content, tables_in(value)
    if not items.all:
        return Data(source(interp, Form.ARRAY).with_columns(Columns({})))
    if not tables and len(items.known) > 1:
        is_long = len(items.known) > _SETTINGS
        if all(map(_is_numbers, items.known)) or (is_long and _is_numbers(value)):
            return Data(source(interp, Form.ARRAY, "example"))
    if not tables and (items.rest is None or value.history(interp)):
        return value  # Names, settings or statistics.
    if type(items.rest) is ColumnNames:
        return value
    if type(items.rest) is Data and (each := items.rest.content).form is Form.PREDICTIONS:
        if not (each.per_row or each.rows.moving):
            return Data(each.with_rows(each.rows.transposed()))  # One row for each model.
    table = as_array(as_table(interp, value))
    if items.rest is None and not any(each.per_row or each.is_unknown for each in tables):
        return Data(table.with_rows(table.rows.transposed()))  # Each array becomes one row.
    return Data(table)


@function("keras", "to_categorical pad_sequences")
@function("torch tensorflow", "one_hot")
@function("statsmodels", "add_constant")
def _encode(call: Call, name: str) -> Value:
    """The other arguments are sizes, such as `num_classes`, and are not reported as leaks."""
    table = as_table(call.interp, call.get(0, "y", "x", "sequences", "data"))
    return Data(table.with_columns(table.columns))


def _is_numbers(row: Value) -> bool:
    return type(row) is Seq and all(
        isinstance(constant(each), (int, float)) for each in row.inner()
    )
