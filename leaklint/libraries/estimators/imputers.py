"""The imputers that depart from scikit-learn's protocol."""

from __future__ import annotations

from dataclasses import replace

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.nodes import Kind, Label, Node
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.interpreter.api import (
    NONE,
    Call,
    Const,
    Data,
    Interpreter,
    Items,
    Map,
    Seq,
    Unknown,
    Value,
    apply_learned,
    dict_of,
    tuple_of,
)
from leaklint.libraries.catalogue.common import IMPUTER, MULTIVARIATE_IMPUTER
from leaklint.libraries.catalogue.imputers import AUTOIMPUTE, HYPERIMPUTE, PYPOTS
from leaklint.libraries.estimators.estimator import Estimator
from leaklint.libraries.estimators.transformers import Transformer
from leaklint.libraries.frames.column_keys import take_columns
from leaklint.libraries.frames.learning import learn
from leaklint.libraries.frames.storing import in_place
from leaklint.libraries.frames.tables import as_table, labels_in
from leaklint.libraries.handlers import family, function
from leaklint.libraries.wrappers import stateless

_USE_KERNEL = "Make the kernel from {training}, and fill the held-out rows with `impute_new_data`."
_USE_OTHER = "cannot fill new rows: fit scikit-learn's `IterativeImputer` on {training} instead."


class MultipleImputer(Transformer):
    """autoimpute's. It gives a numbered data set for each imputation."""

    def method(self, call: Call, name: str) -> Value:
        result = super().method(call, name)
        if type(result) is not Data:
            return result
        frame = Data(result.content.but(form=Form.FRAME))
        return Seq(Items(rest=tuple_of([Unknown(generic=True), frame])))


@function("autoimpute", "MultipleImputer MiceImputer")
def _multiple(call: Call, name: str) -> Value:
    leading = ("k", "n", "strategy", "predictors")[name != "MiceImputer" :]
    return MultipleImputer(call, name, replace(AUTOIMPUTE, positional=leading))


stateless("hyperimpute", "Imputers", "hyperimpute.Imputers")


@function("hyperimpute", "get")
def _plugin(call: Call, name: str) -> Value:
    plugin = call.constant(0, "name")
    spec = HYPERIMPUTE.get(plugin, MULTIVARIATE_IMPUTER)
    return Transformer(call, plugin if isinstance(plugin, str) else "Imputers.get", spec)


class SeriesImputer(Transformer):
    """PyPOTS's. It takes its data as `{"X": array}`."""

    def method(self, call: Call, name: str) -> Value:
        given = call.get(0, "train_set", "test_set")
        if given is None or name not in ("fit", "impute", "predict"):
            return super().method(call, name)
        X = given.item(call.interp, Const("X")) if type(given) is Map else given
        result = super().method(Call(call.interp, [X]), "fit" if name == "fit" else "transform")
        return dict_of({"imputation": result}) if name == "predict" else result


@family("pypots.imputation")
def _series_imputer(call: Call, name: str) -> Value:
    return SeriesImputer(call, name, PYPOTS.get(name, MULTIVARIATE_IMPUTER))


class ColumnImputer(Transformer):
    """DataWig's. `predict` adds the column `<output_column>_imputed`."""

    def method(self, call: Call, name: str) -> Value:
        interp, given = call.interp, call.get(0, "train_df", "data_frame")
        if name in ("fit", "fit_hpo"):
            self.fit(call, as_table(interp, given), None)
            return self
        if name == "predict":
            return Data(self._imputed(call, as_table(interp, given)))
        return super().method(call, name)

    def _imputed(self, call: Call, frame: Table) -> Table:
        interp, output = call.interp, self.params["output_column"]
        learned = apply_learned(interp, self.history(interp), frame.rows, "fill")
        column = interp.add_node(Kind.OPAQUE, (learned,) if learned else ())
        label = f"{output.value}_imputed" if type(output) is Const else column
        return frame.with_columns(frame.columns.put(interp, {label: column}))


@function("datawig", "SimpleImputer")
def _column_imputer(call: Call, name: str) -> Value:
    settings = {"output_column": call.argument(1, "output_column")}
    return ColumnImputer(Call(call.interp, [], settings), name, IMPUTER)


class Imputation(Estimator):
    """A chained-equation (MICE) imputer, which fits and imputes in its constructor."""

    def transform(self, call: Call, X: Table) -> Table:
        interp, columns, schema = call.interp, X.columns, self.params.get("schema")
        learned = apply_learned(interp, self.history(interp), X.rows, "fill")

        def filled(targets: Columns, predictors: Columns) -> Columns:
            change = merge_history(interp, predictors.mixed(interp), learned)
            return targets.changed_by(interp, change)

        if type(schema) is Map and schema.complete:
            changes: dict[Label, Node] = {}
            for pair in schema.content.values():
                changes |= filled(*(take_columns(interp, X, key).columns for key in pair)).named
        elif labels := labels_in(schema):
            changes = filled(columns.select(interp, labels), columns).named
        else:
            # A schema that is not known may leave any predictor out.
            return X.with_columns(filled(columns, columns.some() if schema else columns))
        return X.with_columns(columns.put(interp, changes))

    def of(self, call: Call, X: Table) -> Imputation:
        """An imputer that shares this fit and holds `X` with its missing values filled."""
        holder = Imputation(self.name, self.params | {"data": Data(self.transform(call, X))})
        holder.content = self.content
        return holder

    def other_method(self, call: Call, name: str) -> Value:
        if name == "impute_new_data":
            return self.of(call, as_table(call.interp, call.get(0, "new_data")))
        if name in ("complete_data", "next_sample"):
            return Data(as_table(call.interp, self.params["data"]))
        return NONE

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return self.params["data"] if name == "data" else Unknown()


@function("statsmodels", "MICEData BayesGaussMI")
@function("miceforest", "ImputationKernel KernelDataSet MultipleImputedKernel")
def _imputation(call: Call, name: str) -> Value:
    interp, is_kernel = call.interp, "Kernel" in name
    schema = call.get(2 if name == "ImputationKernel" else None, "variable_schema")
    imputation = Imputation(name, {"schema": schema} if schema else {})
    table = as_table(interp, call.get(0, "data"))
    remedy = _USE_KERNEL if is_kernel else f"`{name}` {_USE_OTHER}"
    imputation.remember(interp, learn(interp, table, name, "fill", form="fit", remedy=remedy))
    holder = imputation.of(call, table)
    if name == "BayesGaussMI" and table.form is Form.ARRAY:  # Its draws go into the array itself.
        in_place(interp, call.get(0, "data"), holder.params["data"])
    return holder
