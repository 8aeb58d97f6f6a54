"""The `Trainer` classes of Lightning and Hugging Face, which run a network on loaders."""

from __future__ import annotations

from dataclasses import dataclass

from leaklint.dataflow.table import Table
from leaklint.interpreter.api import (
    NONE,
    Call,
    Const,
    Data,
    Instance,
    Interpreter,
    Unknown,
    Value,
    constant,
)
from leaklint.libraries.deep.networks import Network
from leaklint.libraries.estimators.estimator import Estimator, examples, parameters
from leaklint.libraries.estimators.validation import Callback, validate
from leaklint.libraries.frames.tables import DataHolder, Examples
from leaklint.libraries.handlers import function
from leaklint.libraries.state import model_state

_PACKAGES = "lightning pytorch_lightning"
_STAGES = {
    "validate": ("val_dataloader", "evaluate"),
    "test": ("test_dataloader", "evaluate"),
    "predict": ("predict_dataloader", "predict"),
}
"""For each `Trainer` method, the data module's hook and the `Network` method that it maps to."""


@dataclass(slots=True, eq=False)
class LightningTrainer(Value):
    callbacks: Value
    network: Network | None = None
    """The model that was last passed to it, for calls that pass none."""

    def method(self, call: Call, name: str) -> Value:
        if name != "fit" and name not in _STAGES:
            return Unknown()
        interp, model = call.interp, call.get(0, "model")
        network = self.network = self.network if self.network and not model else _network_of(model)
        given = call.get(1, "train_dataloaders", "train_dataloader", "dataloaders", "datamodule")
        if isinstance(given, Instance) and given.defines("setup"):
            given.run(Call(interp, [Const(name)]), "setup")
        if name == "fit":
            watched = call.get(2, "val_dataloaders") or _hook(call, given, "val_dataloader")
            options = {"validation_data": watched or NONE, "callbacks": self.callbacks}
            loader = _hook(call, given, "train_dataloader") or _loader(call, given)
            network.method(Call(interp, [loader], options), name)
            for fit in network.content.fits[-1:]:
                fit.position = 1  # The model comes before the data.
            return NONE
        takes_best = not model or call.constant(None, "ckpt_path") == "best"
        if takes_best and (chosen := model_state(interp).checkpoint):
            network.influenced(interp, chosen)
        hook, action = _STAGES[name]
        loader = _hook(call, given, hook) or _loader(call, given)
        return network.method(Call(interp, [loader]), action)


def _network_of(model: Value | None) -> Network:
    if not isinstance(model, (Instance, Data)):
        return Network("the model", [])
    if not isinstance(model.model, Network):
        model.model = Network("the model", [])
    return model.model


def _hook(call: Call, module: Value | None, name: str) -> Value | None:
    if isinstance(module, Instance) and module.defines(name):
        return module.run(Call(call.interp, []), name)
    return None


def _loader(call: Call, given: Value | None) -> Value:
    """The given loader. An unknown data module yields fresh rows for each stage."""
    return given if isinstance(given, DataHolder) else call.interp.unknown()


@function(_PACKAGES, "Trainer")
def _lightning(call: Call, name: str) -> Value:
    return LightningTrainer(call.get(None, "callbacks") or NONE)


@function(_PACKAGES, "EarlyStopping ModelCheckpoint")
def _callback(call: Call, name: str) -> Value:
    stops = name == "EarlyStopping"
    monitored = call.constant(0 if stops else 2, "monitor")
    return Callback(stops) if str(monitored).startswith("val") else Unknown()


class HuggingFaceTrainer(Estimator):
    finds_outcome = True

    def method(self, call: Call, name: str) -> Value:
        interp, watched = call.interp, self.params.get("eval_dataset")
        if name == "train":
            X, y = examples(interp, self.params.get("train_dataset"))
            self.train(interp, *((X, y) if y else _with_labels(interp, X)), add=True)
            score, arguments = validate(call, self, watched, X), self.params.get("args")
            if score and type(arguments) is Callback:
                self.chosen_by(interp, score)
            return Unknown()
        if name == "evaluate" and not call.values and watched:
            return super().method(Call(interp, [watched]), name)
        return super().method(Call(interp, call.values[:1]), name)


def _with_labels(interp: Interpreter, examples: Table) -> Examples:
    """The predictors, and the outcome if the data set has a known `labels` or `label` column."""
    columns = examples.columns
    names = [name for name in ("labels", "label") if name in columns.named]
    if not names:
        return examples, None
    X = examples.with_columns(columns.drop(names).some())
    return X, examples.with_columns(columns.select(interp, names[:1]))


@function("transformers", "Trainer Seq2SeqTrainer")
def _hugging_face(call: Call, name: str) -> Value:
    return HuggingFaceTrainer(name, parameters(call, ("model", "args")))


@function("transformers", "TrainingArguments Seq2SeqTrainingArguments")
def _training_arguments(call: Call, name: str) -> Value:
    keeps_best = constant(call.get(None, "load_best_model_at_end")) is True
    return Callback(stops=False) if keeps_best else Unknown()
