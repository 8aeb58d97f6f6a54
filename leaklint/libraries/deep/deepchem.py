"""DeepChem's data sets, splitters, transformers and models."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from leaklint.dataflow.rows import Partition
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    Call,
    Const,
    Data,
    Interpreter,
    Items,
    Seq,
    Unknown,
    Value,
    apply_learned,
    tuple_of,
)
from leaklint.libraries.catalogue.common import MODEL
from leaklint.libraries.estimators.estimator import Estimator, examples
from leaklint.libraries.estimators.predictors import Model
from leaklint.libraries.estimators.splitting import side, split
from leaklint.libraries.frames.column_keys import take_columns
from leaklint.libraries.frames.learning import learn
from leaklint.libraries.frames.row_keys import take_rows
from leaklint.libraries.frames.sampling import copied
from leaklint.libraries.frames.tables import DataHolder, Examples, data_of, file_table
from leaklint.libraries.handlers import family, function
from leaklint.libraries.wrappers import stateless

_SIDES = {"train_test_split": 2, "train_valid_test_split": 3, "k_fold_split": 2}


@dataclass(slots=True, eq=False)
class Dataset(DataHolder):
    X: Table
    y: Table | None

    def contents(self, interp: Interpreter) -> Examples:
        return self.X, self.y

    def changed(self, change: Callable[[Table], Table]) -> Dataset:
        return Dataset(change(self.X), self.y and change(self.y))

    def side(self, partition: Partition, number: int) -> Dataset:
        return self.changed(lambda table: side(table, partition, number))

    def held(self) -> list[Value]:
        return data_of(self.X, self.y)

    def attribute(self, interp: Interpreter, name: str) -> Value:
        table = {"X": self.X, "y": self.y}.get(name)
        return Data(table) if table else Unknown()

    def method(self, call: Call, name: str) -> Value:
        interp, first = call.interp, call.argument(0, "indices", "transformer")
        if name == "select":
            return self.changed(lambda table: take_rows(interp, table, first))
        return first.method(Call(interp, [self]), name) if name == "transform" else Unknown()


def _given(call: Call, position: int | None = 0) -> Dataset:
    return Dataset(*examples(call.interp, call.get(position, "dataset")))


@function("deepchem", "NumpyDataset from_numpy")
def _from_arrays(call: Call, name: str) -> Value:
    return Dataset(*examples(call.interp, call.get(0, "X"), call.get(1, "y")))


stateless("deepchem", "CSVLoader UserCSVLoader SDFLoader JsonLoader", "deepchem.DataLoader")


@function("deepchem.DataLoader", "create_dataset featurize")
def _from_file(call: Call, name: str) -> Value:
    interp, frame = call.interp, file_table(call)
    X, y = (take_columns(interp, frame, Const(key)).but(form=Form.ARRAY) for key in "Xy")
    return Dataset(X, y)


@dataclass(slots=True, eq=False)
class Splitter(Value):
    name: str

    def method(self, call: Call, name: str) -> Value:
        if name not in _SIDES:
            return Unknown()
        data, is_random = _given(call), self.name in ("RandomSplitter", "RandomStratifiedSplitter")
        partition = split(
            call.interp,
            [data.X, data.y],
            self.name,
            (name, *((key, value.key()) for key, value in call.keywords.items())),
            call.get(None, "seed"),
            sides=_SIDES[name],
            shuffled=is_random,
            folds=name == "k_fold_split",
            grouped=False if is_random else None,
        )
        parts = tuple_of(data.side(partition, number) for number in range(_SIDES[name]))
        return Seq(Items(rest=parts)) if name == "k_fold_split" else parts


@family("deepchem.splits")
def _splitter(call: Call, name: str) -> Value:
    return Splitter(name)


class DatasetTransformer(Estimator):
    """It learns in its constructor, from the `dataset` that it is given there."""

    def method(self, call: Call, name: str) -> Value:
        interp = call.interp
        if name != "transform":
            return call.argument(0, "z") if name == "untransform" else Unknown()
        data = _given(call)
        if self.name == "DuplicateBalancingTransformer":
            rows = copied(interp, data.X, self.name, "fit").rows
            return data.changed(lambda table: table.with_rows(rows))
        learned = self.history(interp)
        if self.name == "CDFTransformer":  # It ranks the rows that it is given.
            learned = learn(interp, data.X, self.name, form="fit", transforms_new_rows=False)
        change = apply_learned(interp, learned, data.X.rows)

        def changed(table: Table, flag: str) -> Table:
            columns = table.columns.changed_by(interp, change if flag in self.params else None)
            return table.with_columns(columns)

        return Dataset(changed(data.X, "X"), data.y and changed(data.y, "y"))


@family("deepchem.trans")
def _transformer(call: Call, name: str) -> Value:
    interp = call.interp
    if name == "undo_transforms":
        return call.argument(0, "y")
    flags = {key: call.get(n, f"transform_{key}") for n, key in enumerate("Xy")}
    chosen = {key: flag for key, flag in flags.items() if flag and flag.truth() is not False}
    made = DatasetTransformer(name, chosen)
    if position := {"MinMaxTransformer": 2, "NormalizationTransformer": 3}.get(name):
        given = call.get(position, "dataset")
        data, at = _given(call, position), call.values.index(given) if given else 0
        read = data.X if "X" in made.params else data.y or data.X
        made.remember(interp, learn(interp, read, name, form="fit", position=at))
    return made


@family("deepchem.models")
def _model(call: Call, name: str) -> Value:
    return Model(call, name, MODEL)
