"""Pipelines, and the other estimators that are made of estimators."""

from __future__ import annotations

from typing import Self

from leaklint import limits
from leaklint.dataflow.nodes import Node
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    Call,
    ColumnNames,
    Const,
    Data,
    Instance,
    Interpreter,
    Opaque,
    Seq,
    Slice,
    UnionValue,
    Unknown,
    Value,
    constant,
    dict_of,
    entries_of,
    history_of,
    list_of,
    tuple_of,
)
from leaklint.libraries.estimators.cloning import cloned
from leaklint.libraries.estimators.estimator import Estimator, output_of
from leaklint.libraries.estimators.transformers import Sampler, Transformer
from leaklint.libraries.frames.column_keys import drop_columns, take_columns
from leaklint.libraries.frames.tables import (
    Examples,
    as_table,
    data_of,
    members_of,
    together,
)
from leaklint.libraries.handlers import function
from leaklint.libraries.state import model_state


def _fields(entry: Value) -> tuple[Value, ...]:
    """A step's name, its estimator, and its columns if it has any."""
    return entry.content.known if type(entry) is Seq else ()


def _stage(entry: Value) -> Value:
    """The estimator in a `(name, estimator)` pair."""
    if type(entry) is UnionValue:
        return UnionValue(tuple(map(_stage, entry.options)), entry.conditions)
    return fields[1] if len(fields := _fields(entry)) > 1 else entry


def _is_model(stage: Value) -> bool:
    if isinstance(stage, Pipeline):
        return any(map(_is_model, stage.stages[-1:]))
    if isinstance(stage, Instance):
        return stage.defines("predict")
    return not isinstance(stage, (Transformer, Sampler, Parallel, Mapped, Const))


class Composite(Estimator):
    @property
    def entries(self) -> tuple[Value, ...]:
        return members_of(self.params["steps"])

    @property
    def stages(self) -> list[Value]:
        return [_stage(entry) for entry in self.entries]

    def _by_name(self) -> Value:
        pairs = map(_fields, self.entries)
        return dict_of({str(constant(pair[0])): pair[1] for pair in pairs if len(pair) > 1})

    def set_params(self, interp: Interpreter, given: dict[str, Value]) -> None:
        """`step=` replaces a step, and `step__name=` sets one of its parameters."""
        entries = list(self.entries)
        for number, entry in enumerate(entries):
            parts = list(_fields(entry))
            if len(parts) < 2 or not isinstance(step := constant(parts[0]), str):
                continue
            if step in given:
                parts[1] = given[step]
                entries[number] = tuple_of(parts)
                self.params = self.params | {"steps": list_of(entries)}
            prefix = f"{step}__"
            own = {k.removeprefix(prefix): v for k, v in given.items() if k.startswith(prefix)}
            if isinstance(parts[1], Estimator):
                parts[1].set_params(interp, own)
        super().set_params(interp, given)

    def attribute(self, interp: Interpreter, name: str) -> Value:
        if name in ("transformers", "transformers_", "transformer_list"):
            return self.params["steps"]
        return self._by_name() if name.startswith("named_") else super().attribute(interp, name)

    def item(self, interp: Interpreter, key: Value) -> Value:
        if isinstance(key, Slice):
            return Pipeline(self.name, {"steps": self.params["steps"].item(interp, key)})
        steps = self._by_name() if isinstance(constant(key), str) else list_of(self.stages)
        return steps.item(interp, key)

    def history(self, interp: Interpreter) -> Node | None:
        interp.spend(limits.ESTIMATOR_CALL_FUEL)
        return history_of(interp, self.stages)

    def influenced(self, interp: Interpreter, node: Node) -> Value:
        for stage in self.stages[-1:]:
            stage.influenced(interp, node)
        return self

    def other_method(self, call: Call, name: str) -> Value:
        return ColumnNames()


class Pipeline(Composite):
    """A `Pipeline`. It fits its steps in place, without cloning them."""

    def _through(self, interp: Interpreter, stages: list[Value], X: Table) -> Table:
        for stage in stages:
            if not isinstance(stage, (Const, Sampler)):
                X = output_of(interp, stage, "transform", X)
        return X

    def _fit_through(
        self, interp: Interpreter, stages: list[Value], X: Table, y: Table | None
    ) -> Examples:
        state = model_state(interp)
        outer = state.feeds_model
        state.feeds_model = outer or _is_model(self)
        for stage in stages:
            if isinstance(stage, Sampler):
                X, y = stage.fit_resample(interp, X, y)
            elif type(stage) is not Const:
                X = output_of(interp, stage, "fit_transform", X, y)
        state.feeds_model = outer
        return X, y

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        stages = self.stages
        X, y = self._fit_through(call.interp, stages[:-1], X, y)
        options = {name.rpartition("__")[2]: value for name, value in call.keywords.items()}
        for last in stages[-1:]:
            last.method(Call(call.interp, data_of(X, y), options), "fit")

    def fit_transform(self, call: Call, X: Table, y: Table | None) -> Table:
        return self._fit_through(call.interp, self.stages, X, y)[0]

    def transform(self, call: Call, X: Table) -> Table:
        return self._through(call.interp, self.stages, X)

    def predict(self, interp: Interpreter, X: Table) -> Table:
        *front, last = self.stages or [Unknown()]
        return output_of(interp, last, "predict", self._through(interp, front, X))

    def fit_resample(self, interp: Interpreter, X: Table, y: Table | None) -> Examples:
        return self._fit_through(interp, self.stages, X, y)


class Parallel(Composite):
    """A `ColumnTransformer` or a `FeatureUnion`: each step gives some columns of the result."""

    def _each(self, interp: Interpreter, name: str, X: Table, y: Table | None = None) -> Table:
        def output(stage: Value, part: Table) -> Table:
            return part if type(stage) is Const else output_of(interp, stage, name, part, y)

        outputs, rest, prefixes = [], X, model_state(interp).column_prefixes
        prefixes.add("remainder")
        for entry in self.entries:
            known = _fields(entry)
            stage, key = _stage(entry), known[2] if len(known) > 2 else None
            step = constant(known[0]) if known else None
            prefixes.add(step if isinstance(step, str) else getattr(stage, "name", "").lower())
            if key is not None and not isinstance(key, (Const, Seq, Slice, Opaque)):
                key = ColumnNames()  # Such as `make_column_selector(...)`.
            part = X if key is None else take_columns(interp, X, key)
            rest = rest if key is None else drop_columns(interp, rest, key)
            if constant(stage) != "drop":
                outputs.append(output(stage, part))
        remainder = self.params.get("remainder")
        if remainder is not None and constant(remainder) != "drop":
            outputs.append(output(remainder, rest))
        return together(interp, outputs).but(form=Form.TABLE) if outputs else X

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        self._each(call.interp, "fit_transform", X, y)

    def fit_transform(self, call: Call, X: Table, y: Table | None) -> Table:
        return self._each(call.interp, "fit_transform", X, y)

    def transform(self, call: Call, X: Table) -> Table:
        return self._each(call.interp, "transform", X)


class Mapped(Estimator):
    """A `FunctionTransformer`: `transform` calls the wrapped function."""

    def transform(self, call: Call, X: Table) -> Table:
        interp, function = call.interp, self.params.get("func")
        if function is None:
            return X
        options = entries_of(self.params.get("kw_args"))
        return as_table(interp, function.call(Call(interp, [Data(X)], options)))


class Wrapper(Estimator):
    """It transforms and predicts by another estimator, which is fitted."""

    @property
    def inner_model(self) -> Value:
        return self.params.get("best_estimator_") or self.params.get("estimator") or Unknown()

    def transform(self, call: Call, X: Table) -> Table:
        return output_of(call.interp, self.inner_model, "transform", X)

    def predict(self, interp: Interpreter, X: Table) -> Table:
        return output_of(interp, self.inner_model, "predict", X)


class Frozen(Wrapper):
    """A `FrozenEstimator`: it keeps its earlier fit through `fit` and `clone`."""

    def clone(self, interp: Interpreter) -> Self:
        return self

    def history(self, interp: Interpreter) -> Node | None:
        return self.inner_model.history(interp)


def _named_steps(values: list[Value]) -> Value:
    return list_of(tuple_of([Const(getattr(each, "name", "").lower()), each]) for each in values)


@function("sklearn imblearn", "Pipeline make_pipeline FeatureUnion make_union")
@function("feature_engine", "Pipeline make_pipeline")
@function("darts", "Pipeline")
@function("sktime", "make_pipeline")
@function("ray", "Chain")
def _pipeline(call: Call, name: str) -> Value:
    stages = call.argument(0, "steps", "transformer_list", "transformers")
    if name.startswith("make_") or name == "Chain":
        stages = _named_steps([*call.args, *filter(None, [call.spread])])
    if name.lower().endswith("union"):
        return Parallel("FeatureUnion", {"steps": stages})
    return Pipeline("Pipeline", {"steps": stages})


@function("sklearn", "ColumnTransformer make_column_transformer")
def _column_transformer(call: Call, name: str) -> Value:
    interp, stages = call.interp, call.argument(0, "transformers")
    if name.startswith("make_"):
        stages = list_of(tuple_of([Unknown(), *pair.items(interp).known]) for pair in call.args)
    remainder = call.get(None, "remainder") or Const("drop")
    params = {"steps": cloned(interp, stages), "remainder": cloned(interp, remainder)}
    return Parallel("ColumnTransformer", params)


@function("feature_engine", "SklearnTransformerWrapper")
@function("skrub", "ApplyToCols ApplyToFrame")
def _on_columns(call: Call, name: str) -> Value:
    """A transformer for some columns. The others pass through."""
    inner = cloned(call.interp, call.argument(0, "transformer"))
    key = call.get(1, "variables", "cols")
    step = tuple_of([Const("transformer"), inner, *filter(None, [key])])
    remainder = Const("passthrough" if key else "drop")
    applied = Parallel(name, {"steps": list_of([step]), "remainder": remainder})
    if (excluded := call.get(None, "exclude_cols")) is None:
        return applied
    kept = tuple_of([Const("excluded"), Const("passthrough"), excluded])
    return Parallel(name, {"steps": list_of([kept]), "remainder": applied})


@function("sktime", "TabularToSeriesAdaptor")
@function("mne", "UnsupervisedSpatialFilter")
def _adaptor(call: Call, name: str) -> Value:
    return cloned(call.interp, call.argument(0, "transformer", "estimator"))


@function("skrub", "tabular_pipeline tabular_learner")
def _tabular_pipeline(call: Call, name: str) -> Value:
    interp, given = call.interp, call.argument(0, "estimator")
    vectorizer = interp.call_external(Call(interp, []), "skrub.TableVectorizer")
    model = interp.unknown() if type(given) is Const else given
    return Pipeline("Pipeline", {"steps": _named_steps([vectorizer, model])})


@function("sklearn", "FunctionTransformer")
def _function_transformer(call: Call, name: str) -> Value:
    given = {"func": call.get(0, "func"), "kw_args": call.get(None, "kw_args")}
    return Mapped(name, {key: value for key, value in given.items() if value is not None})


@function("sklearn", "FrozenEstimator")
def _frozen(call: Call, name: str) -> Value:
    return Frozen(name, {"estimator": call.argument(0, "estimator")})
