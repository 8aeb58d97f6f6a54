"""Hugging Face's `Trainer`."""

from __future__ import annotations

from leaklint.dataflow.table import Table
from leaklint.interpreter.api import Call, Interpreter, Unknown, Value, constant
from leaklint.libraries.estimators.estimator import Estimator, examples, parameters
from leaklint.libraries.estimators.validation import Callback, validate
from leaklint.libraries.handlers import function


class HuggingFaceTrainer(Estimator):
    __slots__ = ()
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


def _with_labels(interp: Interpreter, examples: Table) -> tuple[Table, Table | None]:
    """The predictors, and the outcome if the data set has a known `labels` or `label` column."""
    columns = examples.columns
    names = [name for name in ("labels", "label") if name in columns.named]
    if not names:
        return examples, None
    X = examples.with_columns(columns.drop(names).some())
    return X, examples.with_columns(columns.select(interp, names[:1]))


@function("transformers", "Trainer Seq2SeqTrainer")
def _trainer(call: Call, name: str) -> Value:
    return HuggingFaceTrainer(name, parameters(call, ("model", "args")))


@function("transformers", "TrainingArguments Seq2SeqTrainingArguments")
def _training_arguments(call: Call, name: str) -> Value:
    keeps_best = constant(call.get(None, "load_best_model_at_end")) is True
    return Callback(stops=False) if keeps_best else Unknown()
