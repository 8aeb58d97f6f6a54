"""Arithmetic, tests and the user's own functions, applied to data."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.flow.call import Call
from leaklint.flow.classes import OwnMethod
from leaklint.flow.columns import Columns
from leaklint.flow.containers import Map, Seq, map_tables, tables_in
from leaklint.flow.data import Data
from leaklint.flow.divisions import By, Comparison
from leaklint.flow.functions import Bound, Function, Method
from leaklint.flow.steps import Kind
from leaklint.flow.table import Form, Table, both
from leaklint.flow.values import Derived, External, Value, constant, history_of
from leaklint.libraries.data.conversions import TENSORS
from leaklint.libraries.data.elementwise import combined, operate
from leaklint.libraries.data.indexing import element
from leaklint.libraries.data.masks import two_sided
from leaklint.libraries.data.row_keys import index_mask
from leaklint.libraries.data.statistics import across_rows, reduced
from leaklint.libraries.data.storing import result, with_columns_set
from leaklint.libraries.data.tables import as_table, firm, has_rows, influence
from leaklint.libraries.registry import function, method

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_SYMBOLS = {
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "not_": "~",
    "logical_not": "~",
    "invert": "~",
    "logical_and": "&",
    "logical_or": "|",
}


def is_callable(value: Value | None) -> bool:
    return isinstance(value, Function | Bound | Method | OwnMethod | External)


@method("abs round log log1p exp sqrt pow clip clamp add sub mul div subtract multiply divide")
@method("truediv floordiv mod radd rsub rmul rdiv lt le gt ge eq ne sigmoid softmax not_")
def _arithmetic(call: Call, data: Data, name: str) -> Value:
    m = call.m
    given = [*call.args, *(v for key, v in call.keywords.items() if key not in ("axis", "inplace"))]
    if name == "add" and data.content.plain:
        return m.world.unknown_call(call, data)  # More likely a layer or a member of a set.
    if name == "ne":
        return operate(m, "~", [operate(m, "==", [data, *given[:1]])])
    changed = operate(m, _SYMBOLS.get(name, name), [Data(firm(data)), *given])
    return result(call, data, changed.content) if type(changed) is Data else changed


@function(TENSORS, "log log1p log2 log10 exp expm1 sqrt cbrt square power pow abs absolute fabs")
@function(TENSORS, "sin cos tan tanh arcsinh arctan arctan2 floor ceil round around rint sign")
@function(TENSORS, "add subtract multiply divide true_divide mod maximum minimum digitize interp")
@function(TENSORS, "logical_not invert logical_and logical_or isfinite isinf equal eq clip clamp")
@function(TENSORS, "flip fliplr rot90 pad select sigmoid softmax log_softmax searchsorted")
@function("math", "log log1p log2 log10 exp sqrt pow fabs")
@function("scipy", "expit logit softmax")
@function("builtins", "abs pow bool")
def _elementwise(call: Call, name: str) -> Value:
    operands: list[Value] = []
    for value in call.values:
        if type(value) is Seq and has_rows(value):
            operands.append(Data(as_table(call.m, value)))
        else:
            operands.extend(value.content.all if type(value) is Seq else [value])
    return operate(call.m, _SYMBOLS.get(name, name), operands)


@method("between is_between")
def _between(call: Call, data: Data, name: str) -> Value:
    m = call.m
    low, high = call.get(0, "left") or Derived(), call.get(1, "right") or Derived()
    return operate(m, "&", [operate(m, ">=", [data, low]), operate(m, "<=", [data, high])])


@method("isin is_in")
def _isin(call: Call, data: Data, name: str) -> Value:
    m, table, values = call.m, firm(data), call.get(0, "values", "other") or Derived()
    form = Form.SERIES if table.form is Form.INDEX else table.form
    if has_rows(values) and (members := as_table(m, values)).rows.divided:
        # Groups that were picked by a statistic of theirs, and not by a split.
        last = members.rows.cut
        ranked = last is not None and last.division.by in (By.TEST, By.POSITION, By.GROUPING)
        learned = members.rows.grouped and ranked and not members.rows.shuffled
        history = both(m, members.columns.step(m), members.filtering) if learned else None
        tested = combined(m, table, [Derived(history)])
        return Data(tested._replace(form=form, mask=index_mask(m, table.rows, members)))
    mask = two_sided(m, By.TEST, Comparison(data.key(), "in", values.key()))
    tested = combined(m, table, [] if has_rows(values) else [values])
    return Data(tested._replace(form=form, mask=mask))


@function("numpy", "isin in1d")
def _isin_function(call: Call, name: str) -> Value:
    value = call.get(0)
    if type(value) is not Data:
        return Derived(history_of(call.m, call.values))
    return _isin(call.without_first(), value, name)


@method("pipe")
def _pipe(call: Call, data: Data, name: str) -> Value:
    return call.args[0].call(call.without_first().with_first(data)) if call.args else data


@method("apply map applymap map_elements progress_apply progress_map parallel_apply")
def _apply(call: Call, data: Data, name: str) -> Value:
    m, table = call.m, firm(data)
    how = call.get(0, "func", "arg", "function") or Derived()
    if isinstance(named := constant(how), str):
        return data.method(call.without_first(), named)
    if not is_callable(how):
        if type(how) is Data and how.content.plain:
            return Data(table.with_columns(table.columns.some()))
        return Data(combined(m, table, [_lookup_table(m, how)], keeps=True))
    by_column = name.endswith("apply") and table.form is Form.FRAME
    by_column = by_column and across_rows(call.get(1, "axis"))
    extra = call.get(None, "args")
    options = {k: v for k, v in call.keywords.items() if k not in ("axis", "args", "func")}
    given = Data(table._replace(form=Form.SERIES)) if by_column else element(table)
    with m.for_each(given):
        made = how.call(Call(m, [given, *(extra.items(m).known if extra else ())], options))
    if by_column and type(made) is not Data:
        return Derived(made.history(m), names=True)
    return Data(_gathered(m, table, made, by_column))


def _lookup_table(m: Machine, mapping: Value) -> Value:
    """Only what was learned comes through a look-up, never the other table's own rows."""
    history = mapping.history(m)
    if history and type(mapping) is Data and not mapping.content.rows.grouped:
        return Derived(m.step(Kind.OPAQUE, (history,)))
    return Derived(history)


def _gathered(m: Machine, table: Table, made: Value, by_column: bool) -> Table:
    """What a function gave for one row or column, for all of them."""
    if type(made) is Map and made.complete:  # New columns, as Hugging Face's `map` adds them.
        for key, column in made.content.values():
            table = with_columns_set(m, table, key, column)
        return table
    if type(made) is Data and not made.content.plain and not made.content.rows.grouped:
        columns = made.content.columns
    else:
        inner = [step for each in tables_in(made) for step in each.columns.steps]
        learned = influence(m, Derived(made.history(m)), table.rows)
        parents = filter(None, (table.columns.only, *inner, learned))
        columns = Columns({table.columns.label: m.step(Kind.OPAQUE, tuple(parents))})
    one = columns.only and not by_column and table.form is Form.FRAME
    return table.with_columns(columns, Form.SERIES if one else None)


@function("numpy", "apply_along_axis")
def _along_axis(call: Call, name: str) -> Value:
    m, table = call.m, as_table(call.m, call.get(2, "arr"))
    given = Data(table) if across_rows(call.get(1, "axis")) else element(table)
    with m.for_each(given):
        made = m.invoke(call.get(0, "func1d") or Derived(), given)
    return map_tables(made, lambda each: each._replace(single=table.single))


@method("dot mm matmul")
def _dot(call: Call, data: Data, name: str) -> Value:
    return product(call.m, data, call.args[0]) if call.args else data


@function(TENSORS, "dot matmul mm")
def _dot_function(call: Call, name: str) -> Value:
    return product(call.m, *call.args[:2]) if len(call.args) > 1 else Derived()


def product(m: Machine, left: Value, right: Value) -> Value:
    """A matrix product, which sums over the rows of `right` if they are the columns of `left`."""
    first = left.content if type(left) is Data else None
    second = right.content if type(right) is Data else None
    if first and second and first.rows.transposes is second.rows:
        return reduced(m, second, "dot")
    if first is None or (second and not second.plain and (first.plain or second.rows.transposes)):
        left, right, first = right, left, second
    if first is None:
        return Derived(history_of(m, (left, right)))
    mixed = first.with_columns(Columns.open(first.columns.mixed(m, Kind.OPAQUE)))
    return Data(combined(m, mixed, [Derived(right.history(m))]))
