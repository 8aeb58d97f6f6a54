"""NumPy functions that create arrays, or are the function form of a method."""

from __future__ import annotations

from leaklint.dataflow.table import Form
from leaklint.interpreter.api import Call, Const, Data, Unknown, Value, history_of, opaque, source
from leaklint.libraries.frames.conversions import TENSORS
from leaklint.libraries.frames.rowless import rowless_method
from leaklint.libraries.frames.sampling import blank, repeat
from leaklint.libraries.frames.tables import as_array, as_table, table_of
from leaklint.libraries.handlers import METHODS, family, function


@function(TENSORS, "reshape transpose swapaxes permute cumsum cumprod diff copy take repeat")
@function(TENSORS, "argsort sort")
def _as_method(call: Call, name: str) -> Value:
    value = call.get(0, "a")
    table = table_of(call.interp, value)
    if table is None:
        return rowless_method(call.without_first(), value or Unknown(), name)
    given = call.without_first(), Data(as_array(table)), name
    return repeat(*given, form="function") if name == "repeat" else METHODS[name](*given)


@function("pandas numpy math torch", "isna isnull isnan notna notnull")
@function("numpy", "isin in1d")
def _test_each(call: Call, name: str) -> Value:
    if type(value := call.get(0)) is not Data:
        return opaque(history_of(call.interp, call.values))
    return METHODS["isin" if name == "in1d" else name](call.without_first(), value, name)


@function(TENSORS, "zeros ones empty full")
def _blank(call: Call, name: str) -> Value:
    return Data(blank(call.interp, call.get(0, "shape", "size")))


@function(TENSORS, "zeros_like ones_like empty_like full_like")
def _blank_like(call: Call, name: str) -> Value:
    return Data(source(call.interp, Form.ARRAY).with_rows(as_table(call.interp, call.get(0)).rows))


@function("numpy", "linspace logspace geomspace meshgrid diag triu tril")
@function("pandas", "Timedelta DateOffset")
def grid(call: Call, name: str) -> Value:
    return opaque(history_of(call.interp, call.values), call.interp.term(name, *call.values))


@function(TENSORS, "eye identity")
def _identity(call: Call, name: str) -> Value:
    """No history: its size, such as the number of classes, does not affect its values."""
    return Unknown()


@function("pandas", "date_range bdate_range")
@family("pandas.tseries.holiday")
def _calendar(call: Call, name: str) -> Value:
    """No history: the bounds of a date range say nothing about the dates within it."""
    return Calendar()


class Calendar(Value):
    def method(self, call: Call, name: str) -> Value:
        return self


@function("datetime", "datetime date")
def _date(call: Call, name: str) -> Value:
    numbers = [str(value.value) for value in call.args if type(value) is Const]
    if len(numbers) == len(call.args) == 3:
        return Const("{}-{:0>2}-{:0>2}".format(*numbers))
    return grid(call, name)
