"""The imputers that depart from scikit-learn's protocol."""

from __future__ import annotations

from dataclasses import replace

from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    Call,
    Const,
    Data,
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
from leaklint.libraries.estimators.transformers import Transformer
from leaklint.libraries.frames.tables import as_table
from leaklint.libraries.handlers import family, function


class MultipleImputer(Transformer):
    """autoimpute's. It gives a numbered data set for each imputation."""

    __slots__ = ()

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


@function("hyperimpute", "Imputers")
def _plugins(call: Call, name: str) -> Value:
    return call.interp.external("hyperimpute.Imputers")


@function("hyperimpute", "get")
def _plugin(call: Call, name: str) -> Value:
    plugin = call.constant(0, "name")
    spec = HYPERIMPUTE.get(plugin, MULTIVARIATE_IMPUTER)
    return Transformer(call, plugin if isinstance(plugin, str) else "Imputers.get", spec)


class SeriesImputer(Transformer):
    """PyPOTS's. It takes its data as `{"X": array}`."""

    __slots__ = ()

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

    __slots__ = ()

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
