"""Combine tables: concatenation along rows or columns, and merges by key."""

from __future__ import annotations

from itertools import combinations

from leaklint import limits
from leaklint.dataflow.columns import Columns, side_by_side, stacked
from leaklint.dataflow.nodes import Kind, Label, Tag
from leaklint.dataflow.origins import origins
from leaklint.dataflow.rows import PartitionKind, Rows, within
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.interpreter.api import (
    Call,
    ColumnNames,
    Data,
    Interpreter,
    Map,
    Seq,
    Unknown,
    Value,
    constant,
    history_of,
    list_of,
    opaque,
)
from leaklint.libraries.frames.row_keys import keyed_mask
from leaklint.libraries.frames.sampling import copied
from leaklint.libraries.frames.summaries import Summary
from leaklint.libraries.frames.tables import (
    as_array,
    as_table,
    assume_data,
    columns_entering,
    contribution,
    has_rows,
    labels_in,
    together,
)
from leaklint.libraries.handlers import function, method

_SIDEWAYS = ("hstack", "column_stack", "dstack")


def _operands(interp: Interpreter, listed: Value | None) -> tuple[list[Table], list[Value]]:
    """The tables in a list, and the other things in it."""
    if type(listed) is Map:
        listed = list_of(value for _, value in listed.content.values())
    if type(listed) is not Seq:
        return ([assume_data(listed)], []) if type(listed) is Data else ([], [listed or Unknown()])
    tables, others = [], []
    for value in listed.content.all:
        if type(value) is Data:
            # Each iteration appended a row or a batch, and together they are all the rows.
            in_loop = value is listed.content.rest
            tables.append(assume_data(value).but(per_row=False) if in_loop else assume_data(value))
        elif has_rows(value):
            tables.append(as_table(interp, value))
        else:
            others.append(value)
    return tables, others


def below(interp: Interpreter, tables: list[Table], what: str) -> Table:
    tables = [each for each in tables if each.columns.nodes or each.form is Form.INDEX] or tables
    if all(each.per_row or (each.rows.moving and each.rows is tables[0].rows) for each in tables):
        return together(interp, tables)
    joined = tables[0].with_columns(stacked(interp, [table.columns for table in tables]))
    joined = joined.but(
        rows=Rows.together([table.rows for table in tables]),
        per_row=False,
        filtering=merge_history(interp, *(table.filtering for table in tables)),
        selection=merge_history(interp, *(table.selection for table in tables)),
    )
    pairs = combinations(tables[: limits.COMPARED_TABLES], 2)
    if any(_repeats(a, b) for a, b in pairs):
        return copied(interp, joined, what, "function")
    return joined


def _repeats(a: Table, b: Table) -> bool:
    """Whether one table duplicates some of the other's rows, unchanged or augmented."""
    if any(t.per_row or t.by or t.rows.moving or t.rows.grouped for t in (a, b)):
        return False
    if not (within(a.rows, b.rows) or within(b.rows, a.rows)):
        return False
    if a.rows.conditions != b.rows.conditions:
        return False
    if any(cut.partition.kind is PartitionKind.COPYING for cut in a.rows.cuts ^ b.rows.cuts):
        return False  # The copies were made earlier, and are reported there.
    mine, theirs = ({each for node in t.columns.nodes for each in origins(node)} for t in (a, b))
    varied = any(set(root.parents) & set(a.columns.nodes) for root, _ in theirs)
    shares_column = a.rows is b.rows and any(
        b.columns.named.get(label) is node
        for label, node in a.columns.named.items()
        if isinstance(label, str)
    )
    shares_rest = a.columns.rest is not None and a.columns.rest is b.columns.rest
    same_origins = bool(mine) and mine == theirs
    return same_origins or shares_rest or shares_column or (varied and a.form is Form.ARRAY)


def beside(interp: Interpreter, tables: list[Table], others: list[Value]) -> Table:
    joined = together(interp, tables)
    for other in others:
        if (node := contribution(interp, other, joined.rows)) is not None:
            joined = joined.with_columns(joined.columns.put(interp, {node: node}))
    widened = joined.form is Form.SERIES and len(tables) > 1
    return joined.but(form=Form.FRAME) if widened else joined


@function("pandas polars tensorflow", "concat")
@function("numpy torch scipy", "concatenate concat cat vstack row_stack stack")
@function("numpy torch scipy", " ".join(_SIDEWAYS))
@function("datasets", "concatenate_datasets")
def _concatenate(call: Call, name: str) -> Value:
    interp, listed = call.interp, call.get(0, "objs", "arrays", "tup", "tensors", "blocks")
    tables, others = _operands(interp, listed)
    keys = labels_in(call.get(None, "keys")) or [*(listed.content if type(listed) is Map else ())]
    if not tables:
        if len(keys) == len(others) and call.constant(1, "axis") == 1:
            return Summary(dict(zip(keys, others, strict=True)))
        return ColumnNames(history_of(interp, call.values))
    axis = constant(call.get(1, "axis", "dim"), 0)
    if type(listed) is Data and axis == 0 and name in ("concatenate", "cat", "vstack"):
        tables = [_unstacked(interp, tables[0])]
    vectors = all(table.columns.only for table in tables)
    same_rows = all(table.rows is tables[0].rows for table in tables)
    if name in ("stack", "vstack") and axis == 0:
        in_loop = type(listed) is Seq and listed.content.rest is not None
        if type(listed) is Data:
            return Data(as_array(tables[0]))  # A column of vectors.
        if in_loop and (name == "stack" or not tables[0].rows.divided):
            return Data(as_table(interp, listed))  # Each item becomes one row.
        if not in_loop and same_rows and ((vectors and len(tables) > 1) or name == "stack"):
            columns = beside(interp, tables, others)
            return Data(columns.with_rows(columns.rows.transposed()))
    sideways = name in _SIDEWAYS or call.constant(None, "how") == "horizontal"
    end_to_end = name == "hstack" and vectors and not same_rows
    if (sideways and not end_to_end) or axis not in (0, "index", "rows"):
        return Data(beside(interp, tables, others))
    joined = below(interp, tables, name)
    if len(keys) == len(tables):
        joined.rows.keys = {key: table.rows for key, table in zip(keys, tables, strict=True)}
    return Data(joined)


@function("numpy", "append union1d")
def _append_function(call: Call, name: str) -> Value:
    interp = call.interp
    pair = call.argument(0, "arr"), call.argument(1, "values")
    tables, others = _operands(interp, list_of(pair))
    if not tables:
        return ColumnNames(history_of(interp, call.values))
    if call.constant(2, "axis") not in (0, None):
        return Data(beside(interp, tables, others))
    return Data(below(interp, tables, name))


def bracket_join(interp: Interpreter, name: str, key: Value) -> Value:
    """`np.c_[a, b]` and `np.r_[a, b]`."""
    tables, others = _operands(interp, key)
    if not tables:
        return ColumnNames(key.history(interp))
    return Data(beside(interp, tables, others) if name == "c_" else below(interp, tables, name))


@method("append _append vstack union unionByName unionAll")
def _append(call: Call, data: Data, name: str) -> Value:
    interp, other, table = call.interp, call.get(0, "other"), data.content
    if table.is_unknown and not has_rows(other):
        return interp.libraries.unknown_call(call, data)
    tables, _ = _operands(interp, other)
    if tables:
        return Data(below(interp, [assume_data(data), *tables], name))
    node = contribution(interp, other or Unknown(), table.rows)
    columns = table.columns.changed_by(interp, node)
    return Data(table.with_columns(Columns.open(node) if node and not columns.nodes else columns))


@method("hstack")
def _hstack(call: Call, data: Data, name: str) -> Value:
    tables, others = _operands(call.interp, call.get(0))
    return Data(beside(call.interp, [data.content, *tables], others))


@method("merge join")
def _merge(call: Call, data: Data, name: str) -> Value:
    interp, other = call.interp, call.argument(0, "right", "other")
    if name == "join" and data.content.is_unknown and not has_rows(other):
        return interp.libraries.unknown_call(call, data)
    left = assume_data(data, Form.FRAME)
    tables, others = _operands(interp, other)
    how = call.constant(None, "how", default="left" if name == "join" else "inner")
    if tables and (how == "right" or (left.rows.grouped and not tables[0].rows.grouped)):
        left, tables = tables[0], [left]
    on = labels_in(call.get(None, "on", "left_on")) or []
    for right in tables:
        if how in ("semi", "anti"):
            mask = keyed_mask(interp, left.with_columns(left.columns.select(interp, on)), right)
            cuts = mask.cuts if how == "semi" else mask.opposite
            return Data(left.with_rows(left.rows.take_all(cuts)))
        left = _merged(interp, left, right, on, keeps_all=how in ("left", "outer", "right"))
    return Data(beside(interp, [left], others))


def _merged(
    interp: Interpreter, left: Table, right: Table, on: list[Label], keeps_all: bool
) -> Table:
    columns, rows = columns_entering(interp, right, left.rows), left.rows
    if not (right.rows.grouped or within(rows, right.rows) or within(right.rows, rows)):
        columns = columns.map(lambda node: interp.add_node(Kind.OPAQUE, (node,)))
    elif right.rows.grouped and columns.rest is None:
        # A column whose name is already in the left table gets a suffix.
        named = columns.named.items()
        columns = Columns(
            {s if _has(interp, left.columns, label) else label: s for label, s in named}
        )
    if not keeps_all and right.rows is not rows:
        cuts = keyed_mask(interp, left.with_columns(left.columns.select(interp, on)), right).cuts
        splitting = PartitionKind.RANDOM, PartitionKind.ORDER, PartitionKind.POSITION
        if any(cut.partition.kind in splitting for cut in cuts):
            rows = rows.take_all(cuts)
        elif rows.sources.isdisjoint(right.rows.sources):
            rows = rows.matched(right.rows)
    columns = side_by_side(interp, [left.columns, columns])
    return left.with_columns(columns, Form.FRAME).with_rows(rows)


def _has(interp: Interpreter, columns: Columns, label: Label) -> bool:
    was_read = bool(columns.rest and interp.graph.has_column(columns.rest, label))
    return label in columns.named or (was_read and label not in columns.dropped)


@function("pandas", "merge merge_asof merge_ordered")
def _merge_function(call: Call, name: str) -> Value:
    interp, left, right = call.interp, call.get(0, "left"), call.get(1, "right")
    if type(left) is Data:
        return _merge(call.without_first(), left, "merge")
    if type(right) is Data:
        return Data(beside(interp, [right.content], [left or Unknown()]))
    return opaque(history_of(interp, call.values))


def _unstacked(interp: Interpreter, table: Table) -> Table:
    """Joining the items of an array of tables gives back their rows."""
    rows, node = table.rows, table.columns.rest
    if not (rows.parent and rows.cut and node and node.tag is Tag.STACKED):
        return table
    columns = Columns.open(interp.add_node(Kind.OPAQUE, node.parents))
    return table.with_columns(columns).with_rows(rows.parent)
