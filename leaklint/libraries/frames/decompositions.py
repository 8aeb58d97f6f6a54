"""Decompositions of a series into trends, seasons, modes and wavelets, which read later rows."""

from __future__ import annotations

from dataclasses import dataclass

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    NONE,
    Call,
    Data,
    Interpreter,
    Items,
    Seq,
    Unknown,
    Value,
    tables_in,
    tuple_of,
)
from leaklint.libraries.frames.learning import self_applied
from leaklint.libraries.frames.tables import as_table, may_be_vector, table_of, together
from leaklint.libraries.frames.windows import centred_filter, shifted
from leaklint.libraries.handlers import function
from leaklint.libraries.io import display

_REMEDY = "Decompose {training} alone, and for each later row only the rows up to it."


def _component(interp: Interpreter, series: Table, name: str) -> Table:
    return self_applied(interp, series, name, "values", form="function", remedy=_REMEDY)


@dataclass(slots=True, eq=False)
class Decomposition(Value):
    """The result of `seasonal_decompose`, or an `STL` before or after its `fit`."""

    observed: Table
    trend: Table
    others: Table

    def attribute(self, interp: Interpreter, name: str) -> Value:
        if name in ("seasonal", "resid", "weights"):
            return Data(self.others)
        table = {"observed": self.observed, "trend": self.trend}.get(name)
        return Data(table) if table else Unknown()

    def method(self, call: Call, name: str) -> Value:
        return self if name == "fit" else display.draw(call.interp, [Data(self.others)])


@function("statsmodels", "seasonal_decompose STL MSTL")
def _seasonal(call: Call, name: str) -> Value:
    interp, observed = call.interp, as_table(call.interp, call.get(0, "x", "endog"))
    trend = others = _component(interp, observed, name)
    if name == "seasonal_decompose" and call.constant(4, "two_sided") is False:
        trend = shifted(interp, observed, later=False, with_own_row=True).content
    return Decomposition(observed, trend, others)


@function("statsmodels", "hpfilter cffilter")
def _cycle_and_trend(call: Call, name: str) -> Value:
    component = _component(call.interp, as_table(call.interp, call.get(0, "x")), name)
    return tuple_of([Data(component), Data(component)])


@function("statsmodels", "bkfilter")
def _band(call: Call, name: str) -> Value:
    return centred_filter(call.interp, as_table(call.interp, call.get(0, "x")))


def _modes(call: Call, name: str) -> Value:
    """An array with one row for each mode."""
    interp, series = call.interp, table_of(call.interp, call.get(0, "S", "f"))
    if series is None or series.per_row:
        return interp.libraries.unknown_call(call, NONE)
    modes = Columns.open(_component(interp, series, name).columns.node(interp))
    return Data(series.with_columns(modes, Form.ARRAY)).attribute(interp, "T")


@function("vmdpy sktime", "VMD")
def _variational_modes(call: Call, name: str) -> Value:
    return tuple_of([_modes(call, name), Unknown(), Unknown()])


@dataclass(slots=True, eq=False)
class Sifter(Value):
    """PyEMD's decomposers, which keep their last result."""

    name: str
    last: Value

    def call(self, call: Call) -> Value:
        self.last = _modes(call, self.name)
        return self.last

    def method(self, call: Call, name: str) -> Value:
        if name in ("emd", "eemd", "ceemdan"):
            return self.call(call)
        if name in ("get_imfs_and_residue", "get_imfs_and_trend"):
            return tuple_of([self.last, self.last.attribute(call.interp, "T")])
        return Unknown()


@function("PyEMD", "EMD EEMD CEEMDAN")
def _sifter(call: Call, name: str) -> Value:
    return Sifter(name, Unknown())


@function("pywt", "wavedec dwt")
def _wavelets(call: Call, name: str) -> Value:
    """A wavelet reads a few rows on either side, as a centred filter does."""
    interp, series = call.interp, table_of(call.interp, call.get(0, "data"))
    axis = call.constant(4 if name == "wavedec" else 3, "axis", default=-1)
    if series is None or not (axis == 0 or (axis == -1 and may_be_vector(series))):
        return interp.libraries.unknown_call(call, NONE)
    return Seq(Items(rest=centred_filter(interp, series.but(form=Form.ARRAY))))


@function("pywt", "waverec")
def _rebuilt(call: Call, name: str) -> Value:
    interp, levels = call.interp, tables_in(call.argument(0, "coeffs"))
    if not levels or any(each.per_row or each.rows is not levels[0].rows for each in levels):
        return interp.libraries.unknown_call(call, NONE)
    whole = together(interp, levels)
    return Data(whole.with_columns(Columns({None: whole.columns.node(interp)})))
