"""The training functions of XGBoost, LightGBM and CatBoost."""

from __future__ import annotations

from leaklint.interpreter.api import Call, Const, Map, Opaque, Seq, Value, entries_of, list_of
from leaklint.libraries.catalogue import specs
from leaklint.libraries.estimators.estimator import Estimator, examples
from leaklint.libraries.estimators.folds import Splitter, cross_validated, folded
from leaklint.libraries.estimators.predictors import Model
from leaklint.libraries.estimators.validation import Callback
from leaklint.libraries.frames.tables import has_rows, members_of
from leaklint.libraries.handlers import function


def _booster(call: Call, stops_on_any: bool = False) -> Model:
    params = call.get(0, "params")
    spread = params if isinstance(params, Opaque) else None
    spec = specs.ModelSpec(stops_on_any=stops_on_any)
    return Model(Call(call.interp, [], entries_of(params) | call.keywords, spread), "Booster", spec)


@function("lightgbm", "train")
def _train_lightgbm(call: Call, name: str) -> Value:
    return _trained(call, _booster(call, stops_on_any=True))


@function("xgboost", "train")
def _train_xgboost(call: Call, name: str) -> Value:
    return _trained(call, _booster(call))


def _trained(call: Call, model: Model) -> Value:
    interp = call.interp
    X, y = examples(interp, call.get(1, "dtrain", "train_set"))
    watched = call.get(3, "evals", "valid_sets")
    if type(watched) is Seq:
        # XGBoost pairs each set with a name.
        watched = list_of(each for pair in watched.content.all for each in members_of(pair)[:1])
    model.fit(Call(interp, [], call.keywords | ({"eval_set": watched} if watched else {})), X, y)
    if isinstance(earlier := call.get(None, "init_model", "xgb_model"), Estimator):
        model.remember(interp, *earlier.content.fits, add=True)
    return model


@function("xgboost lightgbm catboost", "cv")
def _cross_validate(call: Call, name: str) -> Value:
    interp = call.interp
    # CatBoost takes the data before the parameters, and the others after them.
    given = [each for each in call.args[:2] if type(each) is not Map]
    data = call.get(None, "dtrain", "train_set", "pool")
    data = data or next(filter(has_rows, given), given[-1] if given else None)
    shuffle = call.get(None, "shuffle") or Const(True)
    folds = call.get(None, "folds") or Splitter(name, specs.SplitterSpec(), {"shuffle": shuffle})
    what = ".".join(filter(None, (interp.site().receiver(), name)))
    parts = folded(call, *examples(interp, data), folds, None, what)
    return cross_validated(call, _booster(Call(interp, [])), parts, internal=True)


@function("lightgbm", "early_stopping")
@function("xgboost", "EarlyStopping")
def _early_stopping(call: Call, name: str) -> Value:
    return Callback(stops=True)
