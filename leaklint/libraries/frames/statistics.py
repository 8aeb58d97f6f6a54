"""Reductions across rows."""

from __future__ import annotations

from typing import Unpack

from leaklint.dataflow.events import Learned
from leaklint.dataflow.nodes import SCORED, Node
from leaklint.dataflow.table import Form, Table
from leaklint.findings import Assumption
from leaklint.interpreter.api import (
    Call,
    ColumnNames,
    Const,
    Data,
    External,
    Interpreter,
    Map,
    Number,
    Opaque,
    Seq,
    Statistic,
    UnionValue,
    Unknown,
    Value,
    constant,
    history_of,
    opaque,
    tables_in,
    tuple_of,
)
from leaklint.libraries.estimators import scoring
from leaklint.libraries.frames.elementwise import combined
from leaklint.libraries.frames.learning import LearnDetails, learn
from leaklint.libraries.frames.row_keys import take_rows
from leaklint.libraries.frames.tables import (
    assume_data,
    blended,
    labels_in,
    main_table,
    one_column,
    table_of,
)
from leaklint.libraries.handlers import function, method

REDUCTIONS = (
    "mean median mode std var sem sum prod min max amin amax ptp mad skew kurt kurtosis count "
    "any all argmax argmin idxmax idxmin nunique n_unique average norm nanmean nanmedian nanstd "
    "nanvar nansum nanmin nanmax nanargmax nanargmin count_nonzero null_count"
)
_QUANTILES = "quantile percentile nanquantile nanpercentile scoreatpercentile approxQuantile"
ROW_DIMENSIONS = ("sample", "samples", "obs", "time")
"""The names that xarray's users give to the dimension of rows."""
_WINDOW_SIZES = frozenset({"periods", "n", "freq", "axis", "window", "period", "dim", "shifts"})
_INTERPOLATIONS = ("nearest", "higher", "lower", "midpoint", "linear", "equiprobable")
_AXIS_THIRD = frozenset([*_QUANTILES.split(), "norm", "trim_mean"])


def best_of(interp: Interpreter, history: Node | None, name: str) -> Opaque | None:
    """The choice that a function of this name makes, if it finds the best of some scores."""
    if history is None or not history.taint & SCORED:
        return None
    picks = any(word in name for word in ("max", "min", "sort", "largest", "smallest"))
    return interp.choice(history) if picks else None


def across_rows(axis: Value | None, default: object = 0) -> bool:
    """Whether an `axis` argument definitely makes the operation run across rows."""
    axes = [default] if axis is None else labels_in(axis) or []
    return any(each in (0, None, "index", "rows") for each in axes)


def axis_of(call: Call, position: int | None) -> Value | None:
    """A method's `axis`. In that position, polars and Spark take a setting or an expression."""
    if (named := call.get(None, "axis", "dim")) is not None:
        return named
    given = call.get(position)
    if type(given) is Const:
        is_setting = isinstance(given.value, (str, bool)) and given.value != "columns"
        return None if is_setting else given
    return given if isinstance(given, (Seq, Opaque, Number, Data, External, UnionValue)) else None


def reduced(
    interp: Interpreter,
    table: Table,
    what: str,
    axis: Value | None = None,
    **details: Unpack[LearnDetails],
) -> Value:
    if table.taint & SCORED and table.form not in (Form.PREDICTIONS, Form.ERRORS):
        history = table.columns.node(interp)
        return best_of(interp, history, what) or opaque(history)
    over_rows = across_rows(axis)
    if table.form is Form.ERRORS and (over_rows or table.rows.transposes):
        return scoring.score(interp, [table])
    whole_array = axis is None and table.form is not Form.FRAME
    if table.rows.transposes and (whole_array or constant(axis) in (1, -1)):
        table, over_rows = table.with_rows(table.rows.transposes), True
    if over_rows and not table.per_row and not table.rows.moving:
        # Whether any row has a property picks a type or a branch, and carries no row's value.
        if what in ("any", "all") and not table.by:
            return ColumnNames() if table.form is Form.FRAME else Unknown()
        return Statistic(learn(interp, table, what, _what_is_learned(table, what), **details))
    node = table.columns.only or table.columns.mixed(interp)
    column = one_column(table, node, Form.ARRAY if table.form is Form.ARRAY else Form.SERIES)
    # Each position of a moving window gives one row.
    return Data(column.but(term=interp.term(what, Data(table)), per_row=table.per_row or over_rows))


def _what_is_learned(table: Table, what: str) -> Learned:
    if (table.mask and table.mask.tests_missing) or what in ("count", "null_count", "size"):
        return "missingness"
    return "categories" if what in ("nunique", "n_unique") else "values"


@method(REDUCTIONS)
def _reduce(call: Call, data: Data, name: str) -> Value:
    if name == "count" and call.args:
        # A string's or a list's count of one thing.
        return call.interp.libraries.unknown_call(call, data)
    if (dimensions := named_dimensions(call.get(0, "dim"))) is not None:
        return _over_dimensions(call, data, name, dimensions)
    table = assume_data(data)
    if type(chosen := call.get(None, "where")) is Data and chosen.content.form is not Form.ARRAY:
        table = take_rows(call.interp, table, chosen)  # Ibis reads only these rows.
    takes_ddof = name in ("std", "var") and table.form is Form.SERIES  # In polars.
    result = reduced(call.interp, table, name, axis_of(call, None if takes_ddof else 0))
    result = _repeatable(call, data, name, result)
    return _with_indices(result) if name in ("max", "min") and "dim" in call.keywords else result


def named_dimensions(axis: Value | None) -> list[str] | None:
    """The dimensions that xarray is given by name."""
    names = [each for each in labels_in(axis) or () if isinstance(each, str)]
    return names if names and not {"index", "rows", "columns"}.intersection(names) else None


def along_other_dimension(call: Call, name: str) -> bool:
    """Whether xarray is told to move within rows, as in `diff("lat")` or `shift(lat=1)`."""
    if name in ("diff", "ffill", "bfill"):
        names = named_dimensions(call.get(0, "dim"))
    else:
        by_keyword = name in ("shift", "rolling") and not call.args
        is_xarray = by_keyword and _WINDOW_SIZES.isdisjoint(call.keywords)
        names = [key for key in call.keywords if is_xarray and key != "fill_value"]
    return bool(names) and set(ROW_DIMENSIONS).isdisjoint(names or ())


def _over_dimensions(call: Call, data: Data, name: str, dimensions: list[str]) -> Value:
    rows = next((each for each in dimensions if each in ROW_DIMENSIONS), None)
    if rows is None:
        return reduced(call.interp, assume_data(data), name, Const(1))
    message = f"`{rows}` is taken to be the dimension that is split. If it is not, ignore this."
    guess = Assumption("row-dimension", message)
    return reduced(call.interp, assume_data(data), name, assumption=guess)


def _with_indices(values: Value) -> Value:
    """With `dim`, PyTorch's `max` and `min` return `(values, indices)`."""
    return values if isinstance(values, Opaque) else tuple_of((values, values))


@method(_QUANTILES)
def _quantile(call: Call, data: Data, name: str) -> Value:
    dimensions = named_dimensions(call.get(1 if name == "quantile" else None, "dim"))
    # In second place, polars takes a way to interpolate.
    if dimensions and dimensions[0] not in _INTERPOLATIONS:
        return _over_dimensions(call, data, name, dimensions)
    axis = axis_of(call, 1 if name == "quantile" else None)
    return _repeatable(call, data, name, reduced(call.interp, assume_data(data), name, axis))


def _repeatable(call: Call, data: Data, name: str, statistic: Value) -> Value:
    """Give a column's statistic a term, so that `x < x.median()` and `x >= x.median()` match up."""
    table = data.content
    if isinstance(statistic, Opaque) and table.columns.only:
        given = call.interp.term(name, *call.values), *call.keywords
        statistic.term = name, table.rows, table.columns.only, *given
    return statistic


@method("describe value_counts corr cov corrwith autocorr")
def _summarise(call: Call, data: Data, name: str) -> Value:
    relates = name in ("corr", "cov", "corrwith")
    other = table_of(call.interp, call.get(0, "other")) if relates else None
    axis = axis_of(call, 1) if name == "corrwith" else None
    return reduced(call.interp, assume_data(data), name, axis, outcome=other, relates=relates)


@method("agg aggregate")
def _aggregate(call: Call, data: Data, name: str) -> Value:
    return reduced(call.interp, assume_data(data), name, axis_of(call, 1))


@function("numpy torch jax", f"{REDUCTIONS} {_QUANTILES}")
@function("statistics", "mean median mode fmean stdev pstdev variance")
@function("scipy", f"{REDUCTIONS} {_QUANTILES} iqr gmean hmean trim_mean median_abs_deviation")
@function("tensorflow", "reduce_mean reduce_std reduce_max reduce_min reduce_sum reduce_variance")
def _reduce_function(call: Call, name: str) -> Value:
    interp, value = call.interp, call.get(0, "a", "x", "input")
    table = table_of(interp, value)
    if table is None:
        return _reduce_rowless(call, value, name)
    axis = call.get(2 if name in _AXIS_THIRD else 1, "axis", "dim")
    result = reduced(interp, table, name, axis, form="function")
    on_batch = table.per_row and table.form is Form.PREDICTIONS
    return _with_indices(result) if name in ("max", "min") and axis and on_batch else result


@function("torch", "std_mean var_mean aminmax")
def _reduce_to_pair(call: Call, name: str) -> Value:
    return tuple_of([_reduce_function(call, name)] * 2)


@method("aminmax")
def _extremes(call: Call, data: Data, name: str) -> Value:
    return tuple_of([_reduce(call, data, name)] * 2)


@function("builtins", "sum min max any all")
def _reduce_builtin(call: Call, name: str) -> Value:
    if len(call.args) > 1:
        return call.interp.libraries.operate(call.interp, name, call.args)
    return _reduce_function(call, name)


def _reduce_rowless(call: Call, value: Value | None, name: str) -> Value:
    interp = call.interp
    history = history_of(interp, call.values)
    if best := best_of(interp, history, name):
        return best
    # A reduction over arrays of the same rows, or over one row's values, keeps the rows.
    arrays = [table for table in tables_in(value) if not table.is_unknown] if value else []
    main = main_table(arrays)
    if main and isinstance(value, (Seq, Map)):
        if main.per_row or call.get(1, "axis", "dim") or name == "sum":
            return Data(combined(interp, main, [Data(table) for table in arrays]))
    return opaque(history) if history else Number()


@function("numpy torch", "cov corrcoef svd eig eigh pinv lstsq polyfit histogram bincount")
@function("numpy", "histogram_bin_edges")
@function("scipy", "svd svds pearsonr spearmanr kendalltau ttest_ind f_oneway chi2_contingency")
@function("scipy", "boxcox_normmax yeojohnson_normmax pointbiserialr mannwhitneyu linregress")
@function("sklearn", "chi2 f_classif f_regression r_regression")
@function("sklearn", "mutual_info_classif mutual_info_regression")
@function("statsmodels", "variance_inflation_factor")
@function("collections nltk", "Counter FreqDist")
@function("pandas", "crosstab value_counts")
def _relate(call: Call, name: str) -> Value:
    interp = call.interp
    tables = [table for value in call.args if (table := table_of(interp, value))]
    if not tables:
        return opaque(history_of(interp, call.values))
    if len(tables) > 1 and tables[1].per_row:
        # A curve through one row, whose `x` is of that row too, or is a fixed grid.
        if tables[0].per_row or tables[0].rows.sources.isdisjoint(tables[1].rows.sources):
            del tables[0]
    table = tables[0].with_rows(tables[0].rows.transposes or tables[0].rows)
    outcome = next((other for other in tables[1:] if not (other.per_row or other.is_unknown)), None)
    by = table.columns.nodes if name == "crosstab" else table.by
    learned = reduced(interp, table.but(by=by), name, form="function", outcome=outcome)
    if name.startswith("svd") and isinstance(learned, Opaque) and table.rows is tables[0].rows:
        # The first factor has one row for each row of the data.
        factor = combined(interp, blended(interp, table, Form.ARRAY), [learned])
        return tuple_of([Data(factor), learned, learned])
    return learned


@function("sklearn", "permutation_importance")
def _importance(call: Call, name: str) -> Value:
    interp = call.interp
    table, outcome = table_of(interp, call.get(1, "X")), table_of(interp, call.get(2, "y"))
    if table is None:
        return opaque(history_of(interp, call.values))
    return reduced(interp, table, name, form="function", position=1, outcome=outcome)
