"""Scores: comparisons of predictions with the true outcome."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.events import Predict, Score, Train
from leaklint.dataflow.graph import upstream
from leaklint.dataflow.nodes import FIRST_LEARNED, PREDICTED, Kind, Node, Tag
from leaklint.dataflow.rows import Rows, disjoint, within
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    Call,
    Interpreter,
    Opaque,
    Statistic,
    Unknown,
    Value,
    history_of,
    opaque,
    tables_in,
)
from leaklint.libraries.handlers import family, function


def predictions_in(nodes: Sequence[Node]) -> tuple[Predict, ...]:
    found = upstream(nodes, PREDICTED, (Kind.PREDICT, Kind.SCORE))
    return tuple(node for node in found if isinstance(node, Predict))


def _on_scored_rows(interp: Interpreter, predict: Predict, rows: Rows) -> Predict:
    """Narrow a prediction to the rows that are scored, as in `model.predict(X)[test]`."""
    whole = predict.rows
    if rows is whole or rows.grouped or not within(rows, whole):
        return predict
    if not any(within(train.rows, whole) for train in predict.trains):
        return predict
    return interp.graph.add(replace(predict, rows=rows, features=predict.features.with_rows(rows)))


def score(interp: Interpreter, given: Sequence[Table | None], internal: bool = False) -> Opaque:
    """Compare the predictions among these tables with the truth, if that is there."""
    tables = [table for table in given if table]
    made = [table for table in tables if table.form in (Form.PREDICTIONS, Form.ERRORS)]
    made = made or [table for table in tables if table.columns.taint & PREDICTED]
    nodes = tuple(node for table in made for node in table.columns.nodes)
    for table in tables:
        interp.graph.used |= table.taint
    if not nodes:
        return Unknown()
    truth = next((table for table in tables if not any(table is each for each in made)), None)
    rows = made[0].rows
    scored = tuple(_on_scored_rows(interp, each, rows) for each in predictions_in(nodes))
    node = Score(
        Kind.SCORE, interp.site(), nodes, rows, predictions=scored, truth=truth, internal=internal
    )
    return Statistic(interp.add(node))


@family("sklearn.metrics imblearn.metrics torchmetrics keras.metrics keras.losses")
@family("pyspark.ml.evaluation darts.metrics sktime.performance_metrics")
@function("lifelines", "concordance_index")
@function("torch", "cross_entropy nll_loss mse_loss l1_loss smooth_l1_loss huber_loss")
@function("torch", "binary_cross_entropy binary_cross_entropy_with_logits")
def metric(call: Call, name: str) -> Value:
    tables = _given_tables(call)
    if not tables:
        return Metric() if name[0].isupper() else opaque(history_of(call.interp, call.values))
    if "distance" in name or name.endswith(("_similarity", "_kernel")):
        return call.interp.libraries.unknown_call(call, Unknown())
    span = tables[-1].rows.interval
    if len(tables) == 1 and (forecast := _forecast_of(call, tables[0])):
        tables.append(forecast)
    elif span and span.stop is None and not any(table.taint & PREDICTED for table in tables):
        tables[-1] = _as_predictions(call.interp, tables[-1])
    return score(call.interp, tables)


def _given_tables(call: Call) -> list[Table]:
    return [table for value in call.values for table in tables_in(value) if not table.is_unknown]


def _forecast_of(call: Call, truth: Table) -> Table | None:
    """Turn a forecast among the arguments, which has no rows, into predictions for `truth`."""
    interp = call.interp
    history = history_of(interp, [value for value in call.values if not tables_in(value)])
    nodes = upstream([history] if history else [], -FIRST_LEARNED, (Kind.LEARN, Kind.SCORE))
    made = tuple(node for node in nodes if node.tag is Tag.FORECAST)
    if not made:
        return None
    fits = (fit for node in made for fit in node.parents if isinstance(fit, Train))
    # Walk-forward validation rightly trains on each held-out row after forecasting it.
    trains = tuple(fit for fit in fits if not fit.in_loop or disjoint(fit.rows, truth.rows))
    given = truth.with_columns(Columns({}))
    node = Predict(Kind.PREDICT, made[0].site, made, rows=truth.rows, features=given, trains=trains)
    return truth.with_columns(Columns.open(interp.add(node)), Form.PREDICTIONS)


def _as_predictions(interp: Interpreter, table: Table) -> Table:
    """Treat a metric's argument for the tail of a series as predictions by an unknown model."""
    node = Predict(
        Kind.PREDICT, interp.site(), table.nodes, rows=table.rows, features=table, trains=()
    )
    return table.with_columns(Columns.open(interp.add(node)), Form.PREDICTIONS)


class Metric(Value):
    """An object that scores what it is called on, such as a loss or an evaluator."""

    def call(self, call: Call) -> Value:
        return metric(call, "call")

    def method(self, call: Call, name: str) -> Value:
        return self.call(call) if _given_tables(call) else self
