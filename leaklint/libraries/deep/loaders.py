"""Data sets and loaders: PyTorch's, TensorFlow's, Hugging Face's and the boosting libraries'."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    NONE,
    Call,
    Data,
    Instance,
    Interpreter,
    Items,
    Map,
    Range,
    Seq,
    Slice,
    UnionValue,
    Unknown,
    Value,
    dict_of,
    list_of,
    map_tables,
    tables_in,
    tuple_of,
)
from leaklint.libraries.estimators.estimator import paired
from leaklint.libraries.estimators.splitting import side, split
from leaklint.libraries.frames.indexing import element
from leaklint.libraries.frames.joins import below
from leaklint.libraries.frames.row_keys import take_rows
from leaklint.libraries.frames.tables import (
    DataHolder,
    Examples,
    as_table,
    data_of,
    positions_up_to,
)
from leaklint.libraries.handlers import function
from leaklint.libraries.state import model_state
from leaklint.libraries.wrappers import stateless

_WHOLE_SET = 10_000
"""A batch of this size is a way to get the whole data set as one tensor."""


@dataclass(slots=True, eq=False)
class Records(DataHolder):
    """A data set or a loader: an iterable of examples, or of batches of them."""

    example: Value
    """A per-row value that represents every example."""
    dataset: Value | None = None
    """The data set that this loader or subset was made from."""

    @staticmethod
    def of(interp: Interpreter, arrays: Sequence[Value]) -> Records:
        parts = [element(as_table(interp, array)) for array in arrays]
        return Records(parts[0] if len(parts) == 1 else tuple_of(parts))

    def contents(self, interp: Interpreter) -> Examples:
        return paired(interp, self.example)

    def changed(self, change: Callable[[Table], Table]) -> Records:
        def each(table: Table) -> Table:
            return change(table.but(per_row=False)).but(per_row=True)

        return Records(map_tables(self.example, each), self)

    def subset(self, interp: Interpreter, key: Value) -> Records:
        return self.changed(lambda table: take_rows(interp, table, key))

    def held(self) -> Sequence[Value]:
        return (self.example,)

    def rebuilt(self, change: Callable[[Value], Value]) -> Value:
        example = change(self.example)
        return self if example is self.example else Records(example, self.dataset)

    def items(self, interp: Interpreter) -> Items:
        model_state(interp).loaded.update(table.rows for table in tables_in(self.example))
        return Items(rest=self.example)

    def item(self, interp: Interpreter, key: Value) -> Value:
        return map_tables(self.example, lambda t: take_rows(interp, t.but(per_row=False), key))

    def attribute(self, interp: Interpreter, name: str) -> Value:
        if name == "dataset":
            return self.dataset or self
        X, y = self.contents(interp)
        if name == "tensors":
            return tuple_of(data_of(X, y))
        if name in ("targets", "labels"):
            return Data(y or X)
        is_itself = name == "data" or (name == "indices" and X.form is Form.INDEX)
        return Data(X) if is_itself else Unknown()

    def method(self, call: Call, name: str) -> Value:
        interp, first = call.interp, call.argument(0)
        if name in ("take", "skip"):
            return self.subset(interp, Slice(stop=first) if name == "take" else Slice(start=first))
        if name == "map":
            fields = self.example.content.known if type(self.example) is Seq else [self.example]
            return Records(interp.invoke(first, *fields))
        return self


def records(interp: Interpreter, value: Value | None) -> Records:
    if isinstance(value, Records):
        return value
    if type(value) is UnionValue:
        return Records(value.each(interp, lambda option: records(interp, option).example), value)
    if type(value) is Range:
        value = Data(positions_up_to(interp, value.start, value.stop))
    example = value.items(interp).rest if isinstance(value, (Instance, Seq)) else None
    if example is None or not tables_in(example):
        return Records.of(interp, [value or NONE])
    return Records(map_tables(example, lambda table: table.but(per_row=True)), value)


@function("torch", "TensorDataset")
@function("tensorflow", "from_tensor_slices")
def _from_arrays(call: Call, name: str) -> Value:
    first = call.get(0, "tensors")
    arrays: Sequence[Value] = call.args
    if name != "TensorDataset" and type(first) is Seq and first.kind == "tuple":
        arrays = first.items(call.interp).known
    return Records.of(call.interp, arrays or [NONE])


@function("xgboost", "DMatrix QuantileDMatrix")
@function("lightgbm", "Dataset")
@function("catboost", "Pool")
def _labelled(call: Call, name: str) -> Value:
    label = call.get(1, "label")
    return Records.of(call.interp, [call.get(0, "data") or NONE, *([label] if label else [])])


@function("torch", "DataLoader")
def _loader(call: Call, name: str) -> Value:
    interp, dataset = call.interp, call.get(0, "dataset")
    whole, size = records(interp, dataset), call.argument(1, "batch_size").as_symbolic()
    lengths = [table.rows.length for table in tables_in(whole.example)]
    if (size.constant or 0) >= _WHOLE_SET or size in lengths:
        return Records(map_tables(whole.example, lambda table: table.but(per_row=False)), dataset)
    sampler = call.get(None, "sampler", "batch_sampler")
    return Records((whole.subset(interp, sampler) if sampler else whole).example, dataset)


@function("torch", "Subset")
def _subset(call: Call, name: str) -> Value:
    interp, indices = call.interp, call.argument(1, "indices")
    return records(interp, call.get(0, "dataset")).subset(interp, indices)


@function("torch", "ConcatDataset")
def _concatenated(call: Call, name: str) -> Value:
    interp, listed = call.interp, call.argument(0, "datasets")
    parts = [records(interp, each).contents(interp) for each in listed.items(interp).all]
    if not parts:
        return interp.unknown()
    X = below(interp, [part[0] for part in parts], name)
    outcomes = [y for _, y in parts if y]
    return Records.of(interp, [Data(X), *(Data(y.with_rows(X.rows)) for y in outcomes[:1])])


stateless("torch", "Generator", "torch.Generator")


@function("torch.Generator", "manual_seed")
def _seeded(call: Call, name: str) -> Value:
    """The seed stands for the generator, so that splits can compare seeds."""
    return call.argument(0, "seed")


@function("torch", "random_split")
def _random_split(call: Call, name: str) -> Value:
    interp, lengths = call.interp, call.argument(1, "lengths")
    whole = records(interp, call.get(0, "dataset"))
    count = len(lengths.items(interp).known) or 2
    tables = whole.contents(interp)
    partition = split(interp, tables, name, lengths.key(), call.get(2, "generator"), sides=count)
    sides = (partial(side, partition=partition, number=n) for n in range(count))
    return list_of(map(whole.changed, sides))


@function("datasets", "from_pandas from_dict from_list from_polars")
def _hub_set_from(call: Call, name: str) -> Value:
    return Data(as_table(call.interp, call.get(0)).but(form=Form.FRAME))


@function("datasets", "DatasetDict")
def _hub_sets(call: Call, name: str) -> Value:
    given = call.get(0)
    return given if type(given) is Map else dict_of(call.keywords)
