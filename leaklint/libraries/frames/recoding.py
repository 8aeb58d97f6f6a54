"""Calls that learn from data and change it in one go: ranks, bins, codes and scalings."""

from __future__ import annotations

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.nodes import Kind, Label, Node, Tag
from leaklint.dataflow.origins import same_column
from leaklint.dataflow.table import Form, Table
from leaklint.findings import Assumption
from leaklint.interpreter.api import (
    Call,
    Const,
    Data,
    Interpreter,
    Opaque,
    Seq,
    Statistic,
    Unknown,
    Value,
    apply_learned,
    constant,
    history_of,
    opaque,
    tables_in,
    tuple_of,
)
from leaklint.libraries.catalogue.specs import ScalingSpec
from leaklint.libraries.frames.elementwise import combined
from leaklint.libraries.frames.learning import learn, self_applied
from leaklint.libraries.frames.statistics import across_rows, axis_of
from leaklint.libraries.frames.storing import in_place
from leaklint.libraries.frames.tables import as_table, labels_in, may_be_vector, table_of
from leaklint.libraries.handlers import function, method

_IS_VECTOR = Assumption(
    "row-dimension",
    "The array is made from one column, and is taken to have one dimension. If each of its rows "
    "is a signal, ignore this.",
)


@method("rank qcut bin_quantiles bin_ranks")
def _rank(call: Call, data: Data, name: str) -> Value:
    if name == "rank" and not across_rows(axis_of(call, 0)):
        return Data(data.content.with_columns(data.content.columns))
    return Data(self_applied(call.interp, data.content, name, "values"))


@function("pandas", "cut qcut")
def _bins(call: Call, name: str) -> Value:
    interp, table = call.interp, as_table(call.interp, call.get(0, "x"))
    edges = call.argument(1, "bins", "q")
    if name == "qcut" or type(edges) is Const:
        edges = Statistic(learn(interp, table, name, form="function"))
    table = combined(interp, table, [edges])
    binned = Data(table) if call.constant(None, "labels") is False else _listed(interp, table)
    return tuple_of([binned, edges]) if call.constant(None, "retbins") is True else binned


@function("pandas", "CategoricalDtype")
def _category_type(call: Call, name: str) -> Value:
    listed = call.get(0, "categories")
    return opaque(listed.history(call.interp), Tag.LISTED) if listed else Unknown()


@function("pandas", "Categorical")
def _categorical(call: Call, name: str) -> Value:
    data = Data(as_table(call.interp, call.get(0, "values")))
    return _retyped(call.interp, data, _category_type(call.without_first(), name))


@method("astype")
def _astype(call: Call, data: Data, name: str) -> Value:
    return _retyped(call.interp, data, call.get(0, "dtype"))


def _retyped(interp: Interpreter, data: Data, kind: Value | None) -> Value:
    table = data.content
    if not (isinstance(kind, Opaque) and kind.term is Tag.LISTED):
        return Data(table)
    return _listed(interp, combined(interp, table, [kind], "encode"))


def _listed(interp: Interpreter, table: Table) -> Data:
    """Tag the columns as having an explicit category list, which does not depend on the rows."""
    columns = table.columns.map(lambda node: interp.add_node(Kind.CHANGE, (node,), tag=Tag.LISTED))
    return Data(table.with_columns(columns))


def _is_listed(node: Node) -> bool:
    nodes: tuple[Node, ...] = (node,)
    while nodes and nodes[0].tag is not Tag.LISTED:
        nodes = same_column(nodes[0])
    return bool(nodes)


def codes(interp: Interpreter, table: Table) -> Value:
    """Category codes, which are learned from the rows unless the categories were listed."""
    listed = any(map(_is_listed, table.columns.nodes[:1]))
    return Data(table if listed else self_applied(interp, table, "codes", "categories", "encode"))


@method("factorize")
def _factorize(call: Call, data: Data, name: str) -> Value:
    numbered = self_applied(call.interp, data.content, name, "categories", "encode")
    return tuple_of([Data(numbered), Unknown()])


@function("pandas", "factorize")
def _factorize_function(call: Call, name: str) -> Value:
    table = as_table(call.interp, call.get(0, "values"))
    numbered = self_applied(call.interp, table, name, "categories", "encode", form="function")
    return tuple_of([Data(numbered), Unknown()])


@function("pandas", "get_dummies")
def _dummies_function(call: Call, name: str) -> Value:
    return _dummies(call, as_table(call.interp, call.get(0, "data")), call.get(4, "columns"), name)


@method("to_dummies")
def _dummies_method(call: Call, data: Data, name: str) -> Value:
    return _dummies(call, data.content, call.get(0, "columns"), name)


def _dummies(call: Call, table: Table, chosen: Value | None, name: str) -> Value:
    interp, labels = call.interp, labels_in(chosen)
    if table.per_row:
        return Data(table)
    read = table.with_columns(table.columns.select(interp, labels)) if labels else table
    if all(map(_is_listed, read.columns.nodes)):
        found = interp.add_node(Kind.OPAQUE, ())
    else:
        learned = learn(interp, read, name, "categories", form="function", names_columns=True)
        found = apply_learned(interp, learned, table.rows, "encode") or learned
    if labels is None and not table.columns.only:
        # Only columns of text are replaced, and we cannot tell which those are.
        columns = table.columns.some().put(interp, {found: found})
        return Data(table.with_columns(columns, Form.FRAME))
    changed = [interp.add_node(Kind.CHANGE, (node, found)) for node in read.columns.nodes]
    made: dict[Label, Node] = {node: node for node in changed}
    kept = table.columns.drop(labels) if labels else Columns({})
    return Data(table.with_columns(kept.put(interp, made), Form.FRAME))


def scaled(call: Call, name: str, spec: ScalingSpec) -> Value:
    interp, (value, *others) = call.interp, call.values or [Unknown()]
    if type(value) is Seq and tables_in(value):
        value = interp.call_external(Call(interp, [value]), "numpy.array")
    table = table_of(interp, value)
    if table is None:
        return opaque(history_of(interp, call.values))
    fixed = spec.fixed_by and call.get(spec.fixed_by[1], spec.fixed_by[0])
    axis = call.get(spec.axis_position, "axis") or Const(spec.default_axis)
    read = _rows_along(table, axis)
    if spec.learns == "nothing" or fixed or read is None or table.per_row:
        return Data(combined(interp, table, others))
    node = learn(interp, read, name, spec.learns, form="function")
    if read is table and not across_rows(axis) and table.form is not Form.SERIES:
        node.assumption = _IS_VECTOR
    learned = Statistic(node)
    if spec.mixes:
        table = table.with_columns(table.columns.changed_by(interp, table.columns.mixed(interp)))
    changed: Value = Data(combined(interp, table, [learned]))
    overwrites = call.constant(None, "copy") is False and table.form is Form.ARRAY
    if overwrites or call.constant(None, "inplace") is True:
        changed = in_place(interp, value, changed)
    finds_lambda = spec.fixed_by is not None and spec.fixed_by[0] == "lmbda"
    return tuple_of([changed, learned]) if finds_lambda else changed


def _rows_along(table: Table, axis: Value) -> Table | None:
    """The table whose rows lie along an axis, if there is one."""
    if across_rows(axis) or (may_be_vector(table) and constant(axis) == -1):
        return table
    turned = table.rows.transposes
    return table.with_rows(turned) if turned and constant(axis) in (1, -1) else None
