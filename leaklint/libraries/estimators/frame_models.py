"""Models that take one frame and the outcome's name: AutoGluon, H2O, lifelines and PyCaret."""

from __future__ import annotations

from dataclasses import dataclass

from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    Call,
    Const,
    Data,
    Interpreter,
    Map,
    Unknown,
    Value,
    constant,
    list_of,
)
from leaklint.libraries.estimators import scoring
from leaklint.libraries.estimators.estimator import Estimator, settings_in
from leaklint.libraries.estimators.folds import cross_validated, folded
from leaklint.libraries.estimators.splitting import side, split
from leaklint.libraries.frames.column_keys import drop_columns, take_columns
from leaklint.libraries.frames.formulas import columns_in
from leaklint.libraries.frames.tables import Examples, as_table, file_table, has_rows
from leaklint.libraries.handlers import family, function
from leaklint.libraries.state import model_state

_FRAMES = ("data", "test_data", "df", "X")
_SCORES = ("evaluate", "leaderboard", "model_performance", "score")


class FrameModel(Estimator):
    """It picks its own columns, by the keys "outcome", "predictors" and "ignored" in `params`."""

    finds_outcome = True

    def choose(self, **keys: Value | None) -> None:
        self.params = self.params | {name: key for name, key in keys.items() if key is not None}

    def examples(self, interp: Interpreter, frame: Table) -> Examples:
        outcome, predictors = self.params.get("outcome"), self.params.get("predictors")
        X = take_columns(interp, frame, predictors) if predictors else frame
        for key in filter(None, (outcome, self.params.get("ignored"))):
            X = drop_columns(interp, X, key)
        return X, take_columns(interp, frame, outcome) if outcome else None

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        self.train(call.interp, *self.examples(call.interp, X))

    def predict(self, interp: Interpreter, X: Table) -> Table:
        return super().predict(interp, self.examples(interp, X)[0])

    def scored(self, interp: Interpreter, frame: Table, internal: bool = False) -> Value:
        truth = self.examples(interp, frame)[1]
        return scoring.score(interp, [self.predict(interp, frame), truth], internal)

    def tuned_on(self, interp: Interpreter, frame: Value | None) -> None:
        if frame and (score := self.scored(interp, as_table(interp, frame), True).history(interp)):
            self.chosen_by(interp, score)

    def cross_validate(self, call: Call, frame: Table, what: str, internal: bool = True) -> Value:
        parts = folded(call, frame, None, Unknown(), None, what)
        return cross_validated(call, self, parts, internal)

    def method(self, call: Call, name: str) -> Value:
        interp, given = call.interp, call.get(0, *_FRAMES)
        if name.startswith("predict"):
            return Data(self.predict(interp, as_table(interp, given)))
        if name in _SCORES:
            return self.scored(interp, as_table(interp, given)) if given else Unknown()
        return super().method(call, name)


class AutoGluon(FrameModel):
    def method(self, call: Call, name: str) -> Value:
        if name == "evaluate_predictions":
            return scoring.metric(call, name)
        if name != "fit":
            return super().method(call, name)
        self.fit(call, _frame(call, call.argument(0, "train_data")), None)
        self.tuned_on(call.interp, call.get(1, "tuning_data"))
        return self


@function("autogluon", "TabularPredictor")
def _autogluon(call: Call, name: str) -> Value:
    model, options = AutoGluon(name, {}, settings_in(call)), call.get(None, "learner_kwargs")
    ignored = options.get("ignored_columns") if type(options) is Map else None
    model.choose(outcome=call.get(0, "label"), ignored=ignored)
    return model


def _frame(call: Call, given: Value) -> Table:
    """A frame, or the one that a path names."""
    is_data = isinstance(given, (Data, Map)) or has_rows(given)
    table = as_table(call.interp, given) if is_data else file_table(Call(call.interp, [given]))
    return table.but(form=Form.FRAME)


@function("autogluon", "TabularDataset")
@function("h2o", "H2OFrame import_file upload_file")
def _data_set(call: Call, name: str) -> Value:
    return Data(_frame(call, call.argument(0, "data", "python_obj", "path")))


class H2OModel(FrameModel):
    def method(self, call: Call, name: str) -> Value:
        if name != "train":
            return self if name == "get_best_model" else super().method(call, name)
        interp, frame = call.interp, as_table(call.interp, call.get(2, "training_frame"))
        self.choose(
            predictors=call.get(0, "x"),
            outcome=call.get(1, "y"),
            ignored=call.get(None, "ignored_columns"),
        )
        # AutoML has folds and stops early by default. With folds, it ignores a validation frame.
        is_auto = self.name == "H2OAutoML"
        folds = constant(self.params.get("nfolds"), -1 if is_auto else 0)
        if folds in (-1, "AUTO") or (isinstance(folds, int) and folds > 1):
            self.cross_validate(call, frame, self.name)
        self.fit(call, frame, None)
        if constant(self.params.get("stopping_rounds"), is_auto) and not (is_auto and folds):
            self.tuned_on(interp, call.get(None, "validation_frame"))
        self.tuned_on(interp, call.get(None, "leaderboard_frame"))
        return self

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return self if name == "leader" else super().attribute(interp, name)


@family("h2o.estimators")
@function("h2o", "H2OAutoML")
def _h2o(call: Call, name: str) -> Value:
    return H2OModel(name, dict(call.keywords), settings_in(call))


class SurvivalModel(FrameModel):
    def choose_from(self, call: Call, position: int) -> None:
        """`duration_col` and `event_col` follow the frame, which is at this position."""
        names = call.get(position + 1, "duration_col"), call.get(position + 2, "event_col")
        formula = call.constant(None, "formula")
        terms = list_of(map(Const, columns_in(formula))) if isinstance(formula, str) else None
        self.choose(outcome=list_of(filter(None, names)), predictors=terms)

    def method(self, call: Call, name: str) -> Value:
        if name != "fit":
            return super().method(call, name)
        self.choose_from(call, 0)
        self.fit(call, as_table(call.interp, call.get(0, "df")), None)
        return self


@function("lifelines", "CoxPHFitter AalenAdditiveFitter")
@function("lifelines", "WeibullAFTFitter LogNormalAFTFitter LogLogisticAFTFitter")
def _survival_model(call: Call, name: str) -> Value:
    return SurvivalModel(name, {}, settings_in(call))


@function("lifelines", "k_fold_cross_validation")
def _survival_folds(call: Call, name: str) -> Value:
    model = SurvivalModel(name, {})
    model.choose_from(call, 1)
    return model.cross_validate(call, as_table(call.interp, call.get(1, "df")), name, False)


_TRAINS = (
    "compare_models create_model tune_model ensemble_model blend_models stack_models "
    "calibrate_model"
)
_PYCARET = "pycaret.classification pycaret.regression"


@dataclass(slots=True, eq=False)
class Experiment(Value):
    """PyCaret holds rows out in `setup`, and fits its own preprocessing within each fold."""

    model: FrameModel | None = None
    parts: tuple[Table, ...] = ()
    """The training rows, the held-out rows, and all of them."""

    def method(self, call: Call, name: str) -> Value:
        interp = call.interp
        if name == "setup":
            self._set_up(call)
            return self
        if self.model is None:
            return interp.unknown()
        training, held, whole = self.parts
        if name == "predict_model":
            model, given = call.get(0, "estimator"), call.get(1, "data")
            model = model if isinstance(model, FrameModel) else self.model
            if given is None:
                return model.scored(interp, held)
            return Data(model.predict(interp, as_table(interp, given)))
        if name != "finalize_model" and name not in _TRAINS.split():
            return interp.unknown()
        model = self.model.clone(interp)
        if name != "finalize_model" and call.constant(None, "cross_validation") is not False:
            model.cross_validate(call, training, name)
        model.fit(call, whole if name == "finalize_model" else training, None)
        return model

    def _set_up(self, call: Call) -> None:
        interp, frame = call.interp, as_table(call.interp, call.get(0, "data"))
        # The second parameter was `target` until version 3.
        target = call.get(2, "target") or call.get(1) or Const(-1)
        self.model = FrameModel("PyCaret's model", {})
        self.model.choose(
            outcome=None if has_rows(target) else target, ignored=call.get(None, "ignore_features")
        )
        if (test := call.get(None, "test_data")) is not None:
            pair = Call(interp, [list_of([Data(frame), test])])
            whole = as_table(interp, interp.call_external(pair, "pandas.concat"))
            self.parts = frame, as_table(interp, test), whole
            return
        shuffled = call.constant(None, "data_split_shuffle") is not False
        size, seed = call.get(None, "train_size"), call.get(None, "session_id")
        partition = split(interp, [frame], "setup", size and size.key(), seed, shuffled=shuffled)
        self.parts = side(frame, partition, 0), side(frame, partition, 1), frame
        interp.graph.handed_on.add(self.parts[1].rows)


@function("pycaret", "ClassificationExperiment RegressionExperiment")
def _experiment(call: Call, name: str) -> Value:
    return Experiment()


@function(_PYCARET, f"setup predict_model finalize_model {_TRAINS}")
def _on_current_experiment(call: Call, name: str) -> Value:
    state = model_state(call.interp)
    if name == "setup" or state.experiment is None:
        state.experiment = Experiment()
    return state.experiment.method(call, name)
