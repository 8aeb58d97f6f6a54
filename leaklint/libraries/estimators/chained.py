"""Chained-equation (MICE) imputers, which fit and impute in their constructor."""

from __future__ import annotations

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.nodes import Label, Node
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.interpreter.api import (
    NONE,
    Call,
    Data,
    Interpreter,
    Map,
    Unknown,
    Value,
    apply_learned,
)
from leaklint.libraries.estimators.estimator import Estimator
from leaklint.libraries.frames.column_keys import take_columns
from leaklint.libraries.frames.learning import learn
from leaklint.libraries.frames.storing import in_place
from leaklint.libraries.frames.tables import as_table, labels_in
from leaklint.libraries.handlers import function

_USE_KERNEL = "Make the kernel from {training}, and fill the held-out rows with `impute_new_data`."
_USE_OTHER = "cannot fill new rows: fit scikit-learn's `IterativeImputer` on {training} instead."


class Imputation(Estimator):
    __slots__ = ()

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
