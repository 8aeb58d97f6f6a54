"""The catalogue's models, and the searches over them."""

from __future__ import annotations

from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import Call, Interpreter, Unknown, Value, constant, opaque, tuple_of
from leaklint.libraries.catalogue import specs
from leaklint.libraries.estimators.cloning import cloned
from leaklint.libraries.estimators.composites import Frozen, Wrapper
from leaklint.libraries.estimators.estimator import (
    Estimator,
    after_fit,
    output_of,
    parameters,
    settings_in,
)
from leaklint.libraries.estimators.folds import cross_validated, folded
from leaklint.libraries.estimators.validation import callbacks_in, validate
from leaklint.libraries.frames.tables import labels_in

_STOPPING = ("early_stopping_rounds", "early_stopping_round", "early_stopping", "od_wait")


class Model(Estimator):
    def __init__(self, call: Call, name: str, spec: specs.ModelSpec) -> None:
        super().__init__(name, parameters(call, spec.wraps), settings_in(call))
        self.spec = spec

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        interp, X = call.interp, self._used_predictors(X)
        more = interp.site().callee() == "partial_fit"
        self.train(interp, X, y if self.spec.supervised else None, add=more)
        self._watch(call, X)

    def _watch(self, call: Call, X: Table) -> None:
        """Score the validation sets of a fit, which may stop it early."""
        eval_X, eval_y = call.get(None, "eval_X", "X_val"), call.get(None, "eval_y", "y_val")
        pair = tuple_of([eval_X, eval_y]) if eval_X and eval_y else None
        score = validate(call, self, call.get(None, "eval_set") or pair, X, self.spec.stops_on_any)
        options = self.params | call.keywords
        stops = any(constant(options.get(name)) for name in _STOPPING)
        # CatBoost keeps the best iteration by default.
        keeps_best = constant(options.get("use_best_model"), self.name.startswith("CatBoost"))
        stops = stops or "X_val" in options
        if score and (stops or keeps_best or callbacks_in(options.get("callbacks"))):
            self.chosen_by(call.interp, score)

    def predict(self, interp: Interpreter, X: Table) -> Table:
        made = super().predict(interp, self._used_predictors(X))
        wrapped = self.params.get("estimator") or self.params.get("base_estimator")
        if wrapped and (isinstance(wrapped, Frozen) or constant(self.params.get("cv")) == "prefit"):
            # The wrapped model keeps its own fit, and so predicts these rows too.
            inner = output_of(interp, wrapped, "predict", X)
            return made.with_columns(made.columns.changed_by(interp, inner.columns.node(interp)))
        return made

    def _used_predictors(self, X: Table) -> Table:
        if not self.spec.reads_predictors:
            return X.with_columns(X.columns.some())  # It may be a placeholder for a real model.
        ignored = labels_in(self.params.get("ignored_features"))  # CatBoost's.
        return X.with_columns(X.columns.drop(ignored)) if ignored else X

    def transform(self, call: Call, X: Table) -> Table:
        return self.predict(call.interp, X).but(form=Form.ARRAY)

    def attribute(self, interp: Interpreter, name: str) -> Value:
        if name.startswith("best_") and self.content.settings:
            return opaque(self.content.settings)
        return super().attribute(interp, name)


class Search(Wrapper):
    """A hyperparameter search. It cross-validates clones, then refits the best on all its rows."""

    def __init__(self, call: Call, name: str, spec: specs.ModelSpec) -> None:
        super().__init__(name, parameters(call, spec.wraps), settings_in(call))
        self.params.setdefault("estimator", Unknown())

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        interp, estimator = call.interp, self.params["estimator"]
        parts = folded(call, X, y, self.params.get("cv"), call.get(None, "groups"), self.name)
        scores = cross_validated(call, estimator, parts, internal=True)
        choice = interp.choice(scores.history(interp)).node
        best = cloned(interp, estimator)
        if choice is not None:
            interp.heap.write(self, self.content._replace(settings=choice))
            best.influenced(interp, choice)
        self.params = self.params | {"best_estimator_": after_fit(interp, best, X, y)}

    def attribute(self, interp: Interpreter, name: str) -> Value:
        if name in ("best_estimator_", "bestModel"):
            return self.inner_model
        if name in ("best_params_", "best_index_"):
            return opaque(self.content.settings)
        return Unknown() if name.endswith("_") else super().attribute(interp, name)
