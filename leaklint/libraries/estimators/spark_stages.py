"""Spark's stages and pipelines."""

from __future__ import annotations

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.nodes import Node
from leaklint.interpreter.api import Call, Const, Data, Interpreter, Value, constant, list_of
from leaklint.libraries.estimators.cloning import cloned
from leaklint.libraries.estimators.composites import Pipeline
from leaklint.libraries.estimators.estimator import Estimator, output_of, run
from leaklint.libraries.estimators.predictors import Model
from leaklint.libraries.frames.tables import as_table
from leaklint.libraries.handlers import function


class SparkStage(Estimator):
    """A Spark ML stage. `fit` leaves it unchanged and returns a fitted model, whose `transform`
    adds a column to the frame."""

    def method(self, call: Call, name: str) -> Value:
        interp, inner = call.interp, self.params["stage"]
        if name.startswith("set") and isinstance(inner, Estimator):
            # `setInputCol(x)` is `setParams(inputCol=x)`.
            one = {name[3:4].lower() + name[4:]: value for value in call.values[:1]}
            inner.set_params(interp, call.keywords if name == "setParams" else one)
            return self
        if name == "predict":  # As a search asks of its stage.
            name = "transform"
        if name not in ("fit", "transform"):
            return inner.method(call, name)
        frame = as_table(interp, call.get(0, "dataset"))
        if not isinstance(inner, Model):
            inner = cloned(interp, inner) if name == "fit" else inner
            result = run(interp, inner, name, frame)
            return SparkStage(self.name, {"stage": inner}) if name == "fit" else result
        features = constant(given := inner.params.get("featuresCol"), "features")
        X = frame.with_columns(frame.columns.some())
        if features in frame.columns.named or type(given) is Const:
            X = frame.with_columns(Columns.open(frame.columns.get(interp, features)))
        if name == "fit":
            fitted = inner.clone(interp)
            fitted.train(interp, X, None).supervised = inner.spec.supervised  # By `labelCol`.
            return SparkStage(self.name, {"stage": fitted})
        return Data(inner.predict(interp, X))

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return self.params["stage"].attribute(interp, name)

    def history(self, interp: Interpreter) -> Node | None:
        return self.params["stage"].history(interp)


class SparkPipeline(Pipeline):
    def method(self, call: Call, name: str) -> Value:
        interp = call.interp
        if name == "setStages" and call.args:
            self.params = {"steps": call.args[0]}
            return self
        if name != "fit":
            return super().method(call, "transform" if name == "predict" else name)
        X, fitted = as_table(interp, call.get(0, "dataset")), []
        for stage in self.stages:
            fitted.append(run(interp, stage, "fit", X))
            if stage is not self.stages[-1]:
                X = output_of(interp, fitted[-1], "transform", X)
        return SparkPipeline(self.name, {"steps": list_of(fitted)})


@function("pyspark", "Pipeline")
def _spark_pipeline(call: Call, name: str) -> Value:
    return SparkPipeline(name, {"steps": call.get(0, "stages") or list_of([])})
