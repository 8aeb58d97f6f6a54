"""User classes that follow the estimator protocol or inherit from a library class."""

from __future__ import annotations

from leaklint.dataflow.events import Predict, Split, Train
from leaklint.interpreter.api import NONE, Call, Data, Instance, Value, tables_in
from leaklint.libraries.deep.networks import Network
from leaklint.libraries.estimators import scoring
from leaklint.libraries.estimators.estimator import PREDICTS, Estimator, inputs, settings_in
from leaklint.libraries.frames.tables import has_rows
from leaklint.libraries.state import OwnFit, model_state

_NETWORKS = ("nn.Module", "nn.modules.Module", "nn.Sequential", "LightningModule", ".Model")
_MIXINS = ("Mixin", "BaseEstimator", "ABC", "Dataset", "object")


def _is_network(instance: Instance) -> bool:
    return any(name.endswith(_NETWORKS) for name in instance.of.externals)


def _is_transformer(instance: Instance) -> bool:
    """Whether a transform method comes before any `predict` in the method resolution order."""
    for ancestor in instance.of.order:
        names = ancestor.members.variables
        if "predict" in names:
            return False
        if "transform" in names or "fit_transform" in names:
            return True
    return False


def own_method(call: Call, instance: Instance, name: str) -> Value:
    if not instance.defines(name) or (name == "forward" and _is_network(instance)):
        return inherited_method(call, instance, name)
    if name in ("fit", "fit_transform", "partial_fit") and _is_transformer(instance):
        return _fit_transformer(call, instance, name)
    if (name == "fit" or name in PREDICTS) and instance.defines("fit") and call.args:
        if instance.defines("predict") and not _is_network(instance):
            return _as_model(call, instance, name)
    return instance.run(call, name)


def _fit_transformer(call: Call, instance: Instance, name: str) -> Value:
    """Whatever is learned inside is reported at this call, since that is the line to change."""
    state = model_state(call.interp)
    outer = state.own_fit
    if outer is None and any(map(tables_in, call.values)):
        state.own_fit = OwnFit(call.interp.site(), instance.of.syntax.name, call.interp.stack)
    try:
        return instance.run(call, name)
    finally:
        state.own_fit = outer


def _as_model(call: Call, instance: Instance, name: str) -> Value:
    """Record a user class's `fit` or `predict` as a model's, unless it delegates to another."""
    interp = call.interp
    kind = Train if name == "fit" else Predict
    before, (X, y) = len(interp.graph.all(kind)), inputs(call)
    splits = len(interp.graph.all(Split))
    result = instance.run(call, name)
    for split in interp.graph.all(Split)[splits:]:
        split.inner = True
    is_own_call = name != "fit" and interp.frame and interp.frame.receiver is instance
    if len(interp.graph.all(kind)) > before or is_own_call:
        return result
    if not isinstance(instance.model, Estimator):
        instance.model = Estimator(instance.of.syntax.name, {})
    if name != "fit":
        return Data(instance.model.predict(interp, X))
    instance.model.train(interp, X, y)
    return result


def inherited_method(call: Call, instance: Instance, name: str) -> Value:
    interp = call.interp
    if name == "__init__" or instance.model is None:
        instance.model = _base_of(call if name == "__init__" else Call(interp, []), instance)
    if name == "__init__":
        return NONE
    if name == "fit_transform" and instance.defines("transform"):
        instance.method(call, "fit")
        return instance.method(Call(interp, call.args[:1] or call.values[:1]), "transform")
    model = instance.model
    if model is not None:
        result = model.call(call) if name == "__call__" else model.method(call, name)
        return instance if result is model else result
    if name == "score" and instance.defines("predict"):
        predictions = instance.method(Call(interp, call.args[:1]), "predict")
        return scoring.metric(Call(interp, [*call.args[1:], predictions]), name)
    if name in ("dict", "model_dump"):
        return instance.as_dict()
    if name in ("get", "items", "keys", "values") and "builtins.dict" in instance.of.externals:
        return instance.as_dict().method(call, name)
    if name in ("fit", "set_params", "set_output"):
        return instance
    if not any(map(has_rows, call.values)) and settings_in(call) is None:
        return interp.unknown()
    return interp.libraries.unknown_call(call, NONE)


def _base_of(call: Call, instance: Instance) -> Value | None:
    """An instance of the library base class, to which inherited methods are delegated."""
    if _is_network(instance):
        return instance.model or Network(instance.of.syntax.name, [])
    for name in instance.of.externals:
        base = None if name.endswith(_MIXINS) else call.interp.call_external(call, name)
        if isinstance(base, Estimator):
            return base
    return None
