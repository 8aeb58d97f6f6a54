"""AnnData, whose rows are cells, and scanpy's preprocessing, which changes it in place."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    NONE,
    Call,
    ColumnNames,
    Const,
    Data,
    Interpreter,
    Map,
    Unknown,
    Value,
    dict_of,
)
from leaklint.libraries.frames.attributes import shape
from leaklint.libraries.frames.column_keys import take_columns
from leaklint.libraries.frames.indexing import ALL, split_key
from leaklint.libraries.frames.learning import learn, self_applied
from leaklint.libraries.frames.row_keys import take_rows
from leaklint.libraries.frames.tables import DataHolder, Examples, as_table, file_table, selected_by
from leaklint.libraries.handlers import function
from leaklint.libraries.io import display


@dataclass(slots=True, eq=False)
class AnnData(DataHolder):
    fields: Map
    """`X`, `obs`, `var`, `obsm` and `layers`. A dictionary, so that a branch can undo a change."""

    def contents(self, interp: Interpreter) -> Examples:
        return as_table(interp, self.fields.get("X")), None

    def held(self) -> list[Value]:
        return [self.fields]

    def attribute(self, interp: Interpreter, name: str) -> Value:
        X = self.contents(interp)[0]
        if name in ("shape", "n_obs"):
            return shape(X) if name == "shape" else shape(X).item(interp, Const(0))
        if name == "obs_names":
            return Data(X).attribute(interp, "index")
        return self.fields.get(name) or (ColumnNames() if name == "var_names" else Unknown())

    def set_attribute(self, interp: Interpreter, name: str, value: Value) -> None:
        self.fields.set_item(interp, Const(name), value)

    def item(self, interp: Interpreter, key: Value) -> Value:
        X = self.contents(interp)[0]
        cells, genes = split_key(X, key, by_label=True)
        part = AnnData(_copied(self.fields, lambda table: take_rows(interp, table, cells)))
        if genes is not ALL:
            X = take_columns(interp, part.contents(interp)[0], genes)
            part.set_attribute(interp, "X", Data(X))
        return part

    def method(self, call: Call, name: str) -> Value:
        if name == "to_df":
            return Data(self.contents(call.interp)[0].but(form=Form.FRAME))
        return AnnData(_copied(self.fields)) if name in ("copy", "to_memory") else Unknown()


def _copied(fields: Map, change: Callable[[Table], Table] = lambda table: table) -> Map:
    def copy(value: Value) -> Value:
        if type(value) is Map:
            return _copied(value, change)
        return Data(change(value.content)) if type(value) is Data else value

    return Map({k: (key, copy(each)) for k, (key, each) in fields.content.items()})


def _annotated(interp: Interpreter, X: Table, obs: Value | None) -> AnnData:
    labels = X.with_columns(Columns.open(interp.add_node(Kind.SOURCE, (), X.rows)), Form.FRAME)
    fields = {"X": Data(X.but(form=Form.ARRAY)), "obs": obs or Data(labels), "var": ColumnNames()}
    return AnnData(dict_of(fields | {"obsm": Map({}), "layers": Map({})}))


@function("scanpy anndata", "AnnData")
def _construct(call: Call, name: str) -> Value:
    return _annotated(call.interp, as_table(call.interp, call.get(0, "X")), call.get(1, "obs"))


@function("scanpy anndata", "read read_h5ad read_10x_h5 read_10x_mtx read_loom")
def _read(call: Call, name: str) -> Value:
    return _annotated(call.interp, file_table(call), None)


@function("scanpy.pl scanpy.plotting", "highly_variable_genes pca")
def _plot(call: Call, name: str) -> Value:
    return display.draw(call.interp, call.values)


def _has_fixed_total(call: Call) -> bool:
    """Otherwise the total is the cells' median, or leaves out genes that are high in any cell."""
    excludes = call.constant(2, "exclude_highly_expressed") is True
    return call.get(1, "target_sum") is not None and not excludes


@function("scanpy", "scale regress_out combat normalize_total highly_variable_genes pca")
def _preprocess(call: Call, name: str) -> Value:
    interp, given = call.interp, call.get(0, "adata", "data")
    if type(given) is Data and name in ("scale", "pca"):
        return Data(self_applied(interp, given.content, name, "values", form="function"))
    if not isinstance(given, AnnData):
        return interp.libraries.unknown_call(call, NONE)
    copies = call.constant(None, "copy") is True
    data = AnnData(_copied(given.fields)) if copies else given
    X = data.contents(interp)[0]
    if name == "highly_variable_genes":
        chosen = learn(interp, X, name, "columns", form="function")
        if call.constant(None, "inplace") is False:
            return ColumnNames(chosen)
        data.set_attribute(interp, "var", ColumnNames(chosen))
        if call.constant(None, "subset") is True:
            data.set_attribute(interp, "X", Data(take_columns(interp, X, ColumnNames(chosen))))
    elif name == "pca":
        # It uses only the variable genes, if they are marked.
        genes = data.attribute(interp, "var").history(interp)
        X = selected_by(interp, self_applied(interp, X, name, "values", form="function"), genes)
        data.attribute(interp, "obsm").set_item(interp, Const("X_pca"), Data(X))
    elif name != "normalize_total" or not _has_fixed_total(call):
        if call.get(None, "layer", "obsm") is None and call.constant(None, "inplace") is not False:
            changed = self_applied(interp, X, name, "values", form="function")
            data.set_attribute(interp, "X", Data(changed))
    return data if copies else NONE
