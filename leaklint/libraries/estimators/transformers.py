"""The transformers and samplers of the catalogue."""

from __future__ import annotations

from dataclasses import replace

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.events import Effect
from leaklint.dataflow.nodes import Label, Node
from leaklint.dataflow.rows import PartitionKind
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.interpreter.api import (
    NOT_CONSTANT,
    Call,
    ColumnNames,
    Const,
    Data,
    Interpreter,
    Unknown,
    Value,
    apply_learned,
    constant,
    tuple_of,
)
from leaklint.libraries.catalogue import specs
from leaklint.libraries.deep.loaders import Records
from leaklint.libraries.estimators.estimator import Estimator, inputs, parameters, settings_in
from leaklint.libraries.frames.column_keys import drop_columns, take_columns
from leaklint.libraries.frames.learning import learn
from leaklint.libraries.frames.row_keys import filtered
from leaklint.libraries.frames.sampling import copied
from leaklint.libraries.frames.storing import in_place
from leaklint.libraries.frames.tables import Examples, as_table, data_of, labels_in

_EFFECTS: dict[str, Effect] = {"fill": "fill", "columns": "select", "categories": "encode"}
_COLUMN_PARAMETERS = ("cols", "columns", "variables", "inputCols", "inputCol")


def holds(condition: specs.ArgumentTest, params: dict[str, Value]) -> bool:
    def fits(given: object, wanted: object) -> bool:
        if isinstance(wanted, specs.Argument):
            return (given in (None, "auto")) == (wanted is specs.Argument.ABSENT)
        return given is not NOT_CONSTANT and given == wanted

    return all(fits(constant(params.get(name)), wanted) for name, wanted in condition.items())


class Transformer(Estimator):
    def __init__(self, call: Call, name: str, spec: specs.TransformerSpec) -> None:
        super().__init__(name, parameters(call, spec.positional), settings_in(call))
        self._entry = spec
        if call.args and not spec.positional:
            self.params["first"] = call.args[0]

    @property
    def spec(self) -> specs.TransformerSpec:
        """The catalogue's entry, as this object's arguments change it."""
        entry = self._entry
        case = next((each for test, each in entry.cases if holds(test, self.params)), entry)
        return replace(entry, learns=case) if isinstance(case, str) else case

    @property
    def _keeps_all(self) -> bool:
        test = self.spec.keeps_all_when
        return bool(test) and holds(test, self.params)

    def _labels(self) -> list[Label] | None:
        """The columns that it was told to work on."""
        given = (labels_in(self.params.get(name)) for name in _COLUMN_PARAMETERS)
        return next((labels for labels in given if labels and None not in labels), None)

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        interp, spec, labels = call.interp, self.spec, self._labels()
        if spec.learns == "nothing" or constant(self.params.get("prefit")) is True:
            return
        if spec.reads != "fitted" or (spec.second_fit == "ignored" and self.content.fits):
            return
        if X.per_row and interp.site().callee() not in ("partial_fit", "adapt"):
            return  # It is fitted within one sample.
        node = learn(
            interp,
            X.with_columns(X.columns.select(interp, labels)) if labels else X,
            self.name,
            spec.learns,
            form="fit",
            outcome=y if spec.supervised else None,
            transforms_new_rows=spec.transforms_new_rows,
            overwrites=constant(self.params.get("copy")) is False,
        )
        adds = spec.second_fit == "adds" or interp.site().callee() == "partial_fit"
        self.remember(interp, node, add=adds)

    def has(self, name: str) -> bool | None:
        """Model `hasattr(scaler, "mean_")`, which tests whether the transformer is fitted."""
        is_learned = name.endswith("_") and not name.startswith("_")
        return bool(self.content.fits) if is_learned and self.spec.learns != "nothing" else None

    def history(self, interp: Interpreter) -> Node | None:
        if constant(self.params.get("prefit")) is True:
            wrapped = self.params.get("estimator") or self.params.get("first")
            return wrapped.history(interp) if wrapped else None
        return super().history(interp)

    def transform(self, call: Call, X: Table) -> Table:
        interp, spec = call.interp, self.spec
        learns = spec.learns
        if spec.drops or spec.keeps:
            choose = drop_columns if spec.drops else take_columns
            return choose(interp, X, next(iter(self.params.values()), Unknown()))
        if self._keeps_all:
            interp.use(self)
            return X.but(form=Form.TABLE)
        learned = self.history(interp) if spec.reads == "fitted" else self._learn_anew(interp, X)
        change = apply_learned(interp, learned, X.rows, _EFFECTS.get(learns, "values"))
        given = self._parameter_statistics(interp, X)
        change = merge_history(interp, change, self.content.settings, given)
        if learns == "columns":
            selected = X.with_columns(X.columns.unordered(interp), Form.TABLE)
            return selected.but(selection=merge_history(interp, X.selection, change))
        labels = self._labels()
        columns = X.columns.select(interp, labels) if labels else X.columns
        y = call.get(1, "y") if spec.transform_reads_outcome else None
        if y is not None and interp.site().callee() == "transform":
            change = merge_history(interp, change, as_table(interp, y).columns.node(interp))
        if spec.mixes:
            mixed = merge_history(interp, columns.mixed(interp), change) or columns.mixed(interp)
            columns = columns.changed_by(interp, mixed) if learns == "fill" else Columns.open(mixed)
        else:
            columns = columns.changed_by(interp, change)
            if not (spec.columnwise or columns.only):
                columns = columns.some() if learns == "categories" else columns.unordered(interp)
        if labels:
            return X.with_columns(X.columns.put(interp, self._outputs(interp, columns)))
        return X.with_columns(columns, Form.TABLE if X.form is not Form.PREDICTIONS else None)

    def _learn_anew(self, interp: Interpreter, X: Table) -> Node | None:
        spec = self.spec
        if X.per_row or spec.learns == "nothing":
            return None
        if spec.reads in ("earlier", "later"):
            return learn(interp, X, self.name, spec.learns, form="function", direction=spec.reads)
        return learn(interp, X, self.name, spec.learns, form="fit", transforms_new_rows=False)

    def _parameter_statistics(self, interp: Interpreter, X: Table) -> Node | None:
        """Apply any statistics passed as parameters, such as a fill value or a vocabulary."""
        given = map(self.params.get, ("fill_value", "vocabulary", "mean", "variance"))
        history = merge_history(interp, *(value.history(interp) for value in given if value))
        effect: Effect = "fill" if "fill_value" in self.params else "values"
        return apply_learned(interp, history, X.rows, effect)

    def _outputs(self, interp: Interpreter, columns: Columns) -> dict[Label, Node]:
        """The output columns by name. Spark names them with `outputCol` or `outputCols`."""
        names = labels_in(self.params.get("outputCols") or self.params.get("outputCol"))
        if not names:
            return columns.named or {columns: columns.node(interp)}
        if len(names) == len(columns.named):
            return dict(zip(names, columns.named.values(), strict=True))
        return dict.fromkeys(names, columns.node(interp))

    def method(self, call: Call, name: str) -> Value:
        # `complete` is old fancyimpute's name for `fit_transform`.
        result = super().method(call, "fit_transform" if name == "complete" else name)
        nested = name == "fit_transform" and self.spec.supervised  # `NestedCVWrapper`.
        if nested and (held := call.get(2, "X_test")) is not None:
            return tuple_of([result, Data(self.transform(call, as_table(call.interp, held)))])
        if name in ("transform", "fit_transform") and self._overwrites(call):
            in_place(call.interp, call.get(0, "X"), result)
        return result

    def _overwrites(self, call: Call) -> bool:
        """With `copy=False`, scalers and imputers write into an array. A projection does not, and
        most frames are copied on their way to an array."""
        given, copies = call.get(0, "X"), call.get(None, "copy") or self.params.get("copy")
        if type(given) is not Data or given.content.form in (Form.FRAME, Form.SERIES):
            return False
        return constant(copies) is False and (self.spec.learns == "fill" or not self.spec.mixes)

    def call(self, call: Call) -> Value:
        return self.method(call, "transform")  # A Keras layer.

    def _from_frame(self, call: Call) -> Records:
        """Keras's `flow_from_dataframe`: batches of the images listed in a frame, with labels."""
        interp = call.interp
        frame = as_table(interp, call.get(0, "dataframe"))
        if subset := call.get(None, "subset"):
            frame = frame.with_rows(frame.rows.part(subset.key()))
        X = take_columns(interp, frame, call.get(2, "x_col") or Const("filename"))
        y = take_columns(interp, frame, call.get(3, "y_col") or Const("class"))
        return Records.of(interp, [Data(self.transform(call, X)), Data(y)])

    def other_method(self, call: Call, name: str) -> Value:
        if name == "flow":
            X, y = inputs(call)
            return Records.of(call.interp, data_of(self.transform(call, X), y))
        if name == "flow_from_dataframe":
            return self._from_frame(call)
        if name.startswith("flow_"):
            return call.interp.unknown()
        only_names = name.startswith("get_feature_names") and self.spec.learns != "columns"
        if self._keeps_all or only_names:
            return ColumnNames()
        return super().other_method(call, name)


class Sampler(Estimator):
    def __init__(self, call: Call, name: str, spec: specs.SamplerSpec) -> None:
        super().__init__(name, call.keywords)
        self.spec = spec

    def fit_resample(self, interp: Interpreter, X: Table, y: Table | None) -> Examples:
        spec = self.spec
        if spec.effect == "copies" or (spec.copies_when and holds(spec.copies_when, self.params)):
            sampled = copied(interp, X, self.name, "fit")
        else:
            sampled = X.with_rows(X.rows.narrow(PartitionKind.CLEANING, self))
            if spec.effect == "chooses":
                learned = learn(interp, X, self.name, form="fit", outcome=y)
                sampled = filtered(interp, sampled, learned)
        return sampled, y and y.with_rows(y.rows.take_all(sampled.rows.cuts_since(X.rows)))
