"""The forecasters of sktime, darts, Prophet and NeuralForecast, and their cuts in time."""

from __future__ import annotations

from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    NONE,
    Call,
    Const,
    Data,
    Interpreter,
    Slice,
    Unknown,
    Value,
    constant,
    list_of,
    tuple_of,
)
from leaklint.libraries.estimators import scoring
from leaklint.libraries.estimators.estimator import Estimator, settings_in
from leaklint.libraries.estimators.splitting import both_sides, split
from leaklint.libraries.frames.column_keys import take_columns
from leaklint.libraries.frames.learning import self_applied
from leaklint.libraries.frames.row_keys import take_rows
from leaklint.libraries.frames.tables import as_table, assume_data, file_table, has_rows, together
from leaklint.libraries.handlers import family, function, method

_SERIES = ("y", "series", "df")
_BACKTESTS = ("backtest", "historical_forecasts", "cross_validation")


class Forecaster(Estimator):
    """It is fitted on a series, and predicts the rows that follow."""

    finds_outcome = True

    def reads(self, interp: Interpreter, X: Table, fitting: bool) -> Table:
        return X

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        self.train(call.interp, self.reads(call.interp, X, True), None)

    def predict(self, interp: Interpreter, X: Table) -> Table:
        return super().predict(interp, self.reads(interp, X, False))

    def method(self, call: Call, name: str) -> Value:
        interp = call.interp
        if name in _BACKTESTS:
            return _backtest(call, self, _series(call, 0), name)
        if name in ("fit", "fit_predict"):
            self.fit(call, _series(call, 0), None)
        if "predict" not in name:
            return self if name in ("fit", "update") else super().method(call, name)
        rows = call.get(0, "fh", "df") if name == "predict" else None
        if has_rows(rows) and self.is_given_future(as_table(interp, rows)):
            return Data(self.predict(interp, as_table(interp, rows)))
        return self.forecast(interp)

    def is_given_future(self, table: Table) -> bool:
        """Whether `predict` is given the rows to predict, and not the history that they follow."""
        return table.form is Form.INDEX

    def other_method(self, call: Call, name: str) -> Value:
        return Unknown()


class Prophet(Forecaster):
    """It reads only `y`, the `cap` of logistic growth, and the regressors added by name."""

    def reads(self, interp: Interpreter, X: Table, fitting: bool) -> Table:
        names = self.params["regressors"].items(interp).all
        return take_columns(interp, X, list_of([Const("y" if fitting else "ds"), *names]))

    def is_given_future(self, table: Table) -> bool:
        return True

    def other_method(self, call: Call, name: str) -> Value:
        if name == "add_regressor":
            names = *self.params["regressors"].items(call.interp).all, call.argument(0, "name")
            self.params = self.params | {"regressors": list_of(names)}
        return self if name.startswith("add_") else Unknown()


def _series(call: Call, position: int) -> Table:
    """The series that a call is given, with the covariates that are known only up to its end."""
    interp = call.interp
    series = as_table(interp, call.get(position, *_SERIES))
    covariates = call.get(position + 1, "X", "past_covariates")
    if not has_rows(covariates):
        return series
    return together(interp, [series, as_table(interp, covariates)])


def _cut(call: Call, tables: list[Table], name: str, *settings: Value | None) -> list[Data]:
    """The earlier and the later part of each table."""
    keys = tuple(each and each.key() for each in settings)
    return both_sides(tables, split(call.interp, tables, name, keys, shuffled=False, ordered=True))


def _backtest(call: Call, model: Value, series: Table, name: str) -> Value:
    """Only the last window is sure to be held out: where the first one starts is not known."""
    interp = call.interp
    twin = model.clone(interp) if isinstance(model, Forecaster) else Forecaster(name, {})
    earlier, later = _cut(call, [series], name)
    twin.fit(call, earlier.content, None)
    predictions = twin.predict(interp, later.content)
    score = scoring.score(interp, [predictions])
    return Data(predictions) if name == "historical_forecasts" else score


@family("sktime.forecasting darts.models")
@function("neuralforecast", "NeuralForecast")
def _forecaster(call: Call, name: str) -> Value:
    if any(map(has_rows, call.values)) or name.endswith("Filter"):
        return call.interp.libraries.unknown_call(call, NONE)
    return Forecaster(name, {}, settings_in(call))


@function("prophet fbprophet", "Prophet")
def _prophet(call: Call, name: str) -> Value:
    bounds = [Const("cap")] if call.constant(0, "growth") == "logistic" else []
    return Prophet(name, {"regressors": list_of(bounds)}, settings_in(call))


@function("prophet fbprophet", "cross_validation")
def _cross_validate(call: Call, name: str) -> Value:
    model = call.get(0, "model")
    if not (isinstance(model, Prophet) and model.content.fits):
        return Unknown()
    return _backtest(call, model, model.content.fits[-1].reads, name)


@function("sktime", "evaluate")
def _evaluate(call: Call, name: str) -> Value:
    return _backtest(call, call.argument(0, "forecaster"), _series(call, 2), name)


@function("sktime", "temporal_train_test_split")
def _temporal_split(call: Call, name: str) -> Value:
    given = [call.argument(0, "y"), *filter(None, [call.get(1, "X")])]
    sizes = call.get(2, "test_size"), call.get(3, "train_size"), call.get(4, "fh")
    tables = [as_table(call.interp, value) for value in given]
    return tuple_of(_cut(call, tables, name, *sizes))


@function("darts", "train_test_split")
def _split_series(call: Call, name: str) -> Value:
    table = as_table(call.interp, call.get(0, "data"))
    return tuple_of(_cut(call, [table], name, call.get(1, "test_size")))


@method("split_before split_after")
def _split_at(call: Call, data: Data, name: str) -> Value:
    return tuple_of(_cut(call, [assume_data(data)], name, call.get(0, "split_point")))


@method("drop_before drop_after")
def _drop_at(call: Call, data: Data, name: str) -> Value:
    point = call.argument(0, "split_point")
    key = Slice(start=point) if name == "drop_before" else Slice(stop=point)
    return Data(take_rows(call.interp, as_table(call.interp, data), key))


@function("darts", "from_dataframe from_series from_values from_times_and_values from_csv")
def _time_series(call: Call, name: str) -> Value:
    interp = call.interp
    given = call.get(int(name == "from_times_and_values"), "df", "pd_series", "values")
    table = file_table(call) if name == "from_csv" else as_table(interp, given)
    if name in ("from_dataframe", "from_csv") and (columns := call.get(2, "value_cols")):
        table = take_columns(interp, table, columns)
    return Data(table.but(form=Form.TABLE))


@function("darts", "fill_missing_values")
def _fill(call: Call, name: str) -> Value:
    interp, table = call.interp, as_table(call.interp, call.get(0, "series"))
    if constant(value := call.get(1, "fill"), "auto") != "auto":
        return Data(table).method(Call(interp, [value or NONE]), "fillna")
    return Data(
        self_applied(interp, table, name, "fill", "fill", form="function", direction="later")
    )
