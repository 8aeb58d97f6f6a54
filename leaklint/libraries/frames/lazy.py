"""Lazy expressions of polars and Spark, and the methods that evaluate them on a frame."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.nodes import Label
from leaklint.dataflow.rows import ZERO, PartitionKind
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    Call,
    ColumnNames,
    Const,
    Data,
    External,
    Interpreter,
    Number,
    Opaque,
    Range,
    Seq,
    Unknown,
    Value,
    binary,
    constant,
    history_of,
    list_of,
    opaque,
)
from leaklint.libraries.frames.column_keys import take_columns
from leaklint.libraries.frames.elementwise import operate
from leaklint.libraries.frames.fills import chosen_by
from leaklint.libraries.frames.row_keys import take_rows
from leaklint.libraries.frames.statistics import reduced
from leaklint.libraries.frames.storing import with_columns_set
from leaklint.libraries.frames.tables import (
    as_table,
    assume_data,
    has_rows,
    labels_in,
    main_table,
    members_of,
    together,
)
from leaklint.libraries.frames.windows import shifted
from leaklint.libraries.handlers import family, function, method

Compute = Callable[[Table], Value]
_SPARK_NAMES = {
    "avg": "mean",
    "skewness": "skew",
    **dict.fromkeys(("stddev", "stddev_pop", "stddev_samp"), "std"),
    **dict.fromkeys(("variance", "var_pop", "var_samp"), "var"),
    **dict.fromkeys(("percentile", "percentile_approx", "approx_percentile"), "quantile"),
    **dict.fromkeys(("countDistinct", "count_distinct", "approx_count_distinct"), "n_unique"),
}
_OVER_A_COLUMN = "mean median mode min max sum std var kurtosis quantile count n_unique"


@dataclass(slots=True, eq=False)
class WindowSpec(Value):
    """Spark's `WindowSpec`: the rows that a window function aggregates."""

    keys: Sequence[Value] = ()
    ordered: bool = False
    end: Value | None = None
    """The upper bound of the window frame, if one is given."""

    @property
    def trails(self) -> bool:
        """Whether it ends at or before the current row, as an ordered window does by default."""
        if isinstance(self.end, External):
            return self.end.name.endswith("currentRow")
        return self.ordered if self.end is None else self.end.as_symbolic().at_most(ZERO)

    def method(self, call: Call, name: str) -> Value:
        if name == "partitionBy":
            return replace(self, keys=_columns_given(call))
        if name in ("rowsBetween", "rangeBetween"):
            return replace(self, end=call.get(1, "end"))
        return replace(self, ordered=True) if name == "orderBy" else self


@family("pyspark.sql.Window pyspark.sql.window.Window")
def _window(call: Call, name: str) -> Value:
    return WindowSpec().method(call, name)


def _columns_given(call: Call) -> list[Value]:
    given = call.args or call.values[:1]
    return [key for value in given for key in members_of(value)]


@dataclass(slots=True, eq=False)
class Expression(Value):
    compute: Compute
    name: Value
    """The name or names of its output columns."""

    def attribute(self, interp: Interpreter, name: str) -> Value:
        if name == "name":
            return self  # The namespace of `prefix`, `suffix` and `keep`.
        return lazy_expression(interp, [self], lambda values: values[0].attribute(interp, name))

    def method(self, call: Call, name: str) -> Value:
        interp = call.interp
        if name == "alias" and call.args:
            return Expression(self.compute, call.args[0])
        if name == "over":
            return self._over(call)
        if name == "rolling" and "period" in call.keywords:
            return self._over_period(call)
        if name in ("suffix", "prefix"):
            return self._affixed(call.constant(0, name), name)
        if name == "exclude":
            return self._without(labels_in(list_of(_columns_given(call))) or [])
        if name == "keep":
            return self
        if name in ("std", "var"):
            call = Call(interp, [])  # Its argument is `ddof`, which must not pass for an axis.
        if name in ("then", "otherwise", "when"):
            return lazy_expression(interp, [self, *call.values], partial(_either, interp))
        count, keywords = len(call.args) + 1, list(call.keywords)

        def replay(values: Sequence[Value]) -> Value:
            named = dict(zip(keywords, values[count:], strict=True))
            return values[0].method(Call(interp, list(values[1:count]), named), name)

        return lazy_expression(interp, [self, *call.args, *call.keywords.values()], replay)

    def _affixed(self, text: object, where: str) -> Expression:
        labels = labels_in(self.name)
        if not (labels and isinstance(text, str)):
            return self
        names = [Const(f"{old}{text}" if where == "suffix" else f"{text}{old}") for old in labels]
        return Expression(self.compute, list_of(names) if type(self.name) is Seq else names[0])

    def _without(self, labels: list[Label]) -> Expression:
        return Expression(
            lambda table: self.compute(table.with_columns(table.columns.drop(labels))),
            self.name.without(labels) if isinstance(self.name, Opaque) else self.name,
        )

    def _over_period(self, call: Call) -> Value:
        """The period ends at the current row, unless an offset moves it."""
        interp, offset = call.interp, call.constant(None, "offset")
        later = isinstance(offset, str) and not offset.startswith("-")
        with_own_row = offset is None and call.constant(None, "closed") in (None, "right", "both")

        def roll(values: Sequence[Value]) -> Value:
            table = as_table(interp, values[0]).but(per_row=False)
            return shifted(interp, table, later, with_own_row)

        within = Expression(lambda table: self.compute(table.but(per_row=True)), self.name)
        return lazy_expression(interp, [within], roll)

    def _over(self, call: Call) -> Value:
        interp, given = call.interp, call.get(0, "window", "partition_by")
        window = given if isinstance(given, WindowSpec) else WindowSpec(_columns_given(call))

        def compute(table: Table) -> Value:
            by = tuple(as_expression(interp, key).compute(table) for key in window.keys)
            keys = tuple(key.content.columns.node(interp) for key in by if type(key) is Data)
            # A trailing window reads no later rows, so it is treated as a per-row computation.
            value = self.compute(table.but(by=keys, per_row=window.trails))
            if type(value) is not Data:
                return value
            return Data(value.content.but(by=table.by, per_row=table.per_row))

        return Expression(compute, self.name)


def lazy_expression(
    interp: Interpreter, operands: Sequence[Value], action: Callable[[Sequence[Value]], Value]
) -> Expression:
    """An expression that applies `action` lazily. Its nodes get the site where it was written."""
    written = interp.site()

    def compute(table: Table) -> Value:
        interp.spend(1)
        values, outer = [computed(each, table) for each in operands], interp.site()
        interp.move_to(written)
        value = action(values)
        interp.move_to(outer)
        return value

    names = [each.name for each in operands if isinstance(each, Expression)]
    return Expression(compute, names[0] if names else Unknown())


def computed(value: Value, table: Table) -> Value:
    """What an expression gives for a table. Any other value stands for itself."""
    return value.compute(table) if isinstance(value, Expression) else value


def operation(interp: Interpreter, symbol: str, operands: Sequence[Value]) -> Expression:
    if len(operands) == 2:
        return lazy_expression(interp, operands, lambda values: binary(interp, symbol, *values))
    return lazy_expression(interp, operands, partial(operate, interp, symbol))


def _either(interp: Interpreter, values: Sequence[Value]) -> Value:
    """A chain of `when`, `then` and `otherwise`, which begins with a test."""
    tables = [value.content for value in values if type(value) is Data]
    main = main_table(tables)
    if main is None:
        return opaque(history_of(interp, values))
    return Data(chosen_by(interp, main, values[0], list(values[1:])).but(mask=tables[0].mask))


def as_expression(interp: Interpreter, key: Value) -> Expression:
    if isinstance(key, Expression):
        return key
    return Expression(lambda table: Data(take_columns(interp, table, key)), key)


@function("polars pyspark", "col column all exclude")
@function("pandas", "col")
@family("polars.selectors")
def _columns(call: Call, name: str) -> Value:
    key = call.args[0] if len(call.args) == 1 else list_of(call.args)
    named = name in ("col", "column") and isinstance(key, (Const, Seq, Opaque, Data))
    chosen = as_expression(call.interp, key if named else ColumnNames())
    return chosen.method(call, name) if name == "exclude" else chosen


@function("polars pyspark", "lit when")
def _literal(call: Call, name: str) -> Value:
    if len(call.args) > 1:
        return lazy_expression(call.interp, call.args, partial(_either, call.interp))
    return lazy_expression(call.interp, call.values or [Unknown()], lambda values: values[0])


@function("polars pyspark", f"{_OVER_A_COLUMN} {' '.join(_SPARK_NAMES)}")
@function("polars", "len")
def _over_a_column(call: Call, name: str) -> Value:
    if name in ("len", "count") and constant(call.get(0)) in (None, "*", 1):
        return _group_size(call.interp)
    column = as_expression(call.interp, call.get(0) or ColumnNames())
    interp, what = call.interp, _SPARK_NAMES.get(name, name)

    def reduce(values: Sequence[Value]) -> Value:
        return reduced(interp, as_table(interp, values[0]), what, form="function")

    return lazy_expression(interp, [column], reduce)


def _group_size(interp: Interpreter) -> Expression:
    def count(values: Sequence[Value]) -> Value:
        table = as_table(interp, values[0])
        if not table.by:
            return Number()
        key = table.with_columns(Columns({None: table.by[0]}))
        return reduced(interp, key, "len", form="function")

    return lazy_expression(interp, [Expression(Data, Const("len"))], count)


@function("polars", "mean_horizontal sum_horizontal min_horizontal max_horizontal concat_str")
@function("polars", "coalesce")
@family("pyspark.sql.functions")
def _within_rows(call: Call, name: str) -> Value:
    interp = call.interp
    given = [item for value in call.args for item in (value.items(interp).known or [value])]
    operands = [
        as_expression(interp, each) if isinstance(constant(each), str) else each for each in given
    ]
    if name == "coalesce" and len(operands) == 2:
        return operands[0].method(Call(interp, operands[1:]), "fill_null")
    return lazy_expression(interp, operands, partial(operate, interp, name))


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
