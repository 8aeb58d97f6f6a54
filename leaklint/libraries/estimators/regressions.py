"""The models of statsmodels, with their formulas."""

from __future__ import annotations

from leaklint.dataflow.table import Table
from leaklint.interpreter.api import Call, Interpreter, Value, constant
from leaklint.libraries.catalogue import specs
from leaklint.libraries.estimators.predictors import Model
from leaklint.libraries.frames.formulas import columns_in
from leaklint.libraries.frames.tables import as_table, table_of
from leaklint.libraries.handlers import family, function

_FORECASTS = ("forecast", "get_forecast")


class Regression(Model):
    """A statsmodels model: the constructor takes the data, and `fit` takes none."""

    finds_outcome = True

    def __init__(self, call: Call, name: str, spec: specs.ModelSpec) -> None:
        super().__init__(call, name, spec)
        interp = call.interp
        first, second = call.get(0, "endog", "formula"), call.get(1, "exog", "data")
        X = as_table(interp, second or first)
        self.terms: list[str] | None = None
        y = as_table(interp, first) if second else None
        if name.islower():
            left, _, right = str(constant(first)).partition("~")
            outcome, self.terms = columns_in(left), columns_in(right)
            y = X.with_columns(X.columns.select(interp, outcome)) if self.terms else None
        self.data = self._predictors(interp, X), y

    def _predictors(self, interp: Interpreter, X: Table) -> Table:
        """The columns that its formula names, if it has one."""
        if self.terms is None:
            return X
        named = X.columns.select(interp, self.terms) if self.terms else X.columns.some()
        return X.with_columns(named)

    def predict(self, interp: Interpreter, X: Table) -> Table:
        return super().predict(interp, self._predictors(interp, X))

    def method(self, call: Call, name: str) -> Value:
        if name.startswith("fit"):
            self.train(call.interp, *self.data)
            return self
        lacks_rows = name == "predict" and not table_of(call.interp, call.get(0, "exog"))
        if name in _FORECASTS or lacks_rows:
            return self.forecast(call.interp)
        return super().method(call, name)


@family("statsmodels.formula")
@function("statsmodels", "from_formula")
def _from_formula(call: Call, name: str) -> Value:
    return Regression(call, name.lower(), specs.ModelSpec(outcome_first=True))
