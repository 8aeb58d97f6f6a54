"""The catalogue's models, the searches over them, and objects that only act like estimators."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from leaklint.flow.columns import Columns
from leaklint.flow.containers import Seq, parts, tuple_of
from leaklint.flow.data import Data, applied
from leaklint.flow.steps import Kind, Step, Train
from leaklint.flow.table import Form, Table, both
from leaklint.flow.values import Derived, Value, constant
from leaklint.libraries import scoring
from leaklint.libraries.catalogue import entries
from leaklint.libraries.data.statistics import learn
from leaklint.libraries.data.tables import Holder, as_table, table_of
from leaklint.libraries.models.estimator import (
    Estimator,
    cloned,
    examples,
    run,
    settings_in,
    trained,
)
from leaklint.libraries.models.splitting import cross_validated, folded
from leaklint.libraries.models.transformers import parameters
from leaklint.libraries.registry import family, function

if TYPE_CHECKING:
    from leaklint.flow.call import Call
    from leaklint.flow.machine import Machine

_NAMED = re.compile(r"\b(?<!\.)[^\W\d]\w*\b(?![.(])")
"""A column in a formula: a name that is neither a function nor a module."""
_STOPPING = ("early_stopping_rounds", "early_stopping_round", "od_wait")


class Watcher(Value):
    """A callback that stops training, or keeps a checkpoint, by the validation score."""

    __slots__ = ("stops",)

    def __init__(self, stops: bool) -> None:
        self.stops = stops


def watchers(*values: Value | None) -> list[Watcher]:
    return [part for value in values if value for part in parts(value) if type(part) is Watcher]


def validate(call: Call, model: Estimator, watched: Value | None, trained_on: Table) -> Step | None:
    """Score a model on the validation sets that its fit was given. Gives the last score."""
    m, score = call.m, None
    listed = type(watched) is Seq and watched.content.all
    several = listed and all(isinstance(each, Seq | Holder) for each in listed)
    for each in listed if several and listed else [watched] if watched else []:
        pair = each.content.known if type(each) is Seq else (each,)
        X, y = examples(m, *pair[:2]) if pair else (trained_on, None)
        if X.rows is not trained_on.rows:
            score = scoring.score(m, [model.predict(m, X), *([y] if y else [])], internal=True).step
    return score


class Model(Estimator):
    __slots__ = ("entry",)

    def __init__(self, call: Call, name: str, entry: entries.Model) -> None:
        super().__init__(name, parameters(call, entry.wraps), settings_in(call))
        self.entry = entry

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        m = call.m
        more = m.site().callee() == "partial_fit"
        self.remember(m, trained(m, self, X, y if self.entry.supervised else None), add=more)
        self.watch(call, X, call.get(None, "eval_set") or self._eval_pair(call))

    def _eval_pair(self, call: Call) -> Value | None:
        X, y = call.get(None, "eval_X", "X_val"), call.get(None, "eval_y", "y_val")
        return tuple_of([X, y]) if X and y else None

    def watch(self, call: Call, X: Table, watched: Value | None) -> None:
        score = validate(call, self, watched, X)
        options = self.params | call.keywords
        stops = any(constant(options.get(name)) for name in _STOPPING)
        # CatBoost keeps the best round of its own accord.
        keeps_best = constant(options.get("use_best_model"), self.name.startswith("CatBoost"))
        stops = stops or "X_val" in options
        if score and (stops or keeps_best or watchers(options.get("callbacks"))):
            self.influenced(call.m, call.m.step(Kind.CHOICE, (score,)))

    def transform(self, call: Call, X: Table) -> Table:
        return self.predict(call.m, X)._replace(form=Form.ARRAY)

    def attribute(self, m: Machine, name: str) -> Value:
        if name.startswith("best_") and self.content.settings:
            return Derived(self.content.settings)
        return super().attribute(m, name)


class Regression(Model):
    """A model of statsmodels, which takes its data first and is fitted later."""

    __slots__ = ("data", "terms")

    def __init__(self, call: Call, name: str, entry: entries.Model) -> None:
        super().__init__(call, name, entry)
        m, first, second = call.m, call.get(0, "endog", "formula"), call.get(1, "exog", "data")
        X = as_table(m, second or first)
        self.terms: list[str] | None = None
        y = as_table(m, first) if second else None
        if name.islower():
            left, _, right = str(constant(first)).partition("~")
            outcome, self.terms = _NAMED.findall(left), _NAMED.findall(right)
            y = X.with_columns(X.columns.select(m, outcome)) if self.terms else None
        self.data = self._predictors(m, X), y

    def _predictors(self, m: Machine, X: Table) -> Table:
        """The columns that its formula names, if it has one."""
        if self.terms is None:
            return X
        return X.with_columns(X.columns.select(m, self.terms) if self.terms else X.columns.some())

    def predict(self, m: Machine, X: Table) -> Table:
        return super().predict(m, self._predictors(m, X))

    def method(self, call: Call, name: str) -> Value:
        if name.startswith("fit"):
            self.remember(call.m, trained(call.m, self, *self.data))
            return self
        if name == "predict" and table_of(call.m, call.get(0, "exog")) is None:
            return Derived()
        return super().method(call, name)


@family("statsmodels.formula")
@function("statsmodels", "from_formula")
def _from_formula(call: Call, name: str) -> Value:
    return Regression(call, name.lower(), entries.Model(outcome_first=True))


class Search(Estimator):
    """It scores clones on folds, and ends by fitting one on everything it was given."""

    __slots__ = ()

    def __init__(self, call: Call, name: str, entry: entries.Model) -> None:
        super().__init__(name, parameters(call, entry.wraps), settings_in(call))
        self.params.setdefault("estimator", Derived())

    @property
    def best(self) -> Value:
        return self.params.get("best_estimator_") or self.params["estimator"]

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        m, estimator = call.m, self.params["estimator"]
        parts = folded(call, X, y, self.params.get("cv"), call.get(None, "groups"), self.name)
        choice = m.choice(cross_validated(call, estimator, parts, internal=True).history(m)).step
        best = cloned(m, estimator)
        if choice is not None:
            m.heap.write(self, self.content._replace(settings=choice))
            best.influenced(m, choice)
        self.params = self.params | {"best_estimator_": best}
        run(m, best, "fit", X, y)

    def transform(self, call: Call, X: Table) -> Table:
        return as_table(call.m, run(call.m, self.best, "transform", X))

    def predict(self, m: Machine, X: Table) -> Table:
        return as_table(m, run(m, self.best, "predict", X))

    def attribute(self, m: Machine, name: str) -> Value:
        if name in ("best_estimator_", "bestModel"):
            return self.best
        if name in ("best_params_", "best_index_"):
            return Derived(self.content.settings)
        return Derived() if name.endswith("_") else super().attribute(m, name)


class Unknown(Estimator):
    """Something unknown that is fitted. How it is used tells a transformer from a model."""

    __slots__ = ()

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        m = call.m
        if X.single:
            return
        if y is not None and m.site().callee() != "fit_transform":
            self.remember(m, trained(m, self, X, y))
        else:
            self.remember(m, learn(m, X, self.name, form="fit", certain=False))

    def transform(self, call: Call, X: Table) -> Table:
        m = call.m
        fits = [self._as_transformer(m, fit) for fit in self.content.fits]
        change = applied(m, both(m, *fits), X.rows)
        columns = X.columns if X.columns.only else X.columns.some()
        return X.with_columns(columns.changed_by(m, change), Form.TABLE)

    def _as_transformer(self, m: Machine, fit: Step) -> Step:
        if isinstance(fit, Train):
            fit.learns, fit.outcome, fit.certain = "values", None, False
            fit.parents = ()
        return fit


class SparkStage(Estimator):
    """Spark's `fit` leaves the estimator as it is and gives a fitted model, whose `transform` adds
    a column to the frame."""

    __slots__ = ()

    def method(self, call: Call, name: str) -> Value:
        m, inner = call.m, self.params["stage"]
        if name.startswith("set"):
            inner.method(call, name)
            return self
        if name not in ("fit", "transform"):
            return inner.method(call, name)
        frame = as_table(m, call.get(0, "dataset"))
        if not isinstance(inner, Model):
            inner = cloned(m, inner) if name == "fit" else inner
            result = run(m, inner, name, frame)
            return SparkStage(self.name, {"stage": inner}) if name == "fit" else result
        features = constant(inner.params.get("featuresCol"), "features")
        X = frame.with_columns(frame.columns.some())
        if features in frame.columns.named:
            X = frame.with_columns(Columns.open(frame.columns.named[features]))
        if name == "fit":
            fitted = inner.clone(m)
            fitted.remember(m, trained(m, fitted, X, None))
            return SparkStage(self.name, {"stage": fitted})
        return Data(inner.predict(m, X))

    def predict(self, m: Machine, X: Table) -> Table:
        return as_table(m, run(m, self, "transform", X))

    def attribute(self, m: Machine, name: str) -> Value:
        return self.params["stage"].attribute(m, name)

    def history(self, m: Machine) -> Step | None:
        return self.params["stage"].history(m)
