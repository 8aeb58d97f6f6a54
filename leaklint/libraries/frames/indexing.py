"""Read from data with `[]`, `.loc`, `.iloc`, loops and unpacking."""

from __future__ import annotations

import re

from leaklint.dataflow.columns import Columns, Member, Position
from leaklint.dataflow.nodes import Kind, Tag
from leaklint.dataflow.roles import purpose_in
from leaklint.dataflow.rows import PartitionKind, Rows, SymbolicInt
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.interpreter.api import (
    ColumnNames,
    Const,
    Data,
    Interpreter,
    Items,
    Opaque,
    Seq,
    Slice,
    UnionValue,
    Unknown,
    Value,
    constant,
    inside_of,
    map_rows,
    opaque,
    tables_in,
    tuple_of,
)
from leaklint.libraries.frames.column_keys import column_names, note_aligned, take_columns
from leaklint.libraries.frames.elementwise import combined
from leaklint.libraries.frames.row_keys import is_position, take_rows
from leaklint.libraries.frames.tables import (
    SPECIAL_FORMS,
    as_table,
    assume_data,
    has_rows,
    lagged,
    one_column,
)

ALL = Slice()
TRANSPOSE = Slice()
"""The key of a view that `.T` made."""
_ROW_KEY = re.compile(r"[\w.]*(id[sx]|ind(s|ex|ices|exes)?|mask|rows)(?![a-z])\w*", re.IGNORECASE)


def split_key(table: Table, key: Value, by_label: bool) -> tuple[Value, Value]:
    """The key for the rows and the key for the columns."""
    if type(key) is Seq and key.kind == "tuple" and len(key.content.known) > 1:
        first, *_, last = key.content.known
        if table.per_row:
            return ALL, ColumnNames()
        if type(first) is Const and first.value in (..., None):
            return ALL, last if first.value is ... else ALL
        # With more than two dimensions, the last axis holds the features.
        return first, ALL if table.rows.transposes else last
    if table.per_row or (not by_label and _names_columns(table, key)):
        return ALL, key
    return key, ALL


def _names_columns(table: Table, key: Value) -> bool:
    form = table.form
    if isinstance(key, Slice) or form in (Form.INDEX, Form.SERIES):
        return False
    if type(key) is Const:
        return isinstance(key.value, str) or form is Form.FRAME
    if type(key) is Data:
        naming = key.content
        if naming.form is Form.INDEX and naming.per_row and form is Form.FRAME:
            return True  # One number names a frame's column.
        if naming.mask or (naming.form is Form.INDEX and not naming.rows.grouped):
            return False
        related = not naming.per_row and naming.rows.sources & table.rows.sources
        if related and not naming.rows.grouped and not naming.is_unknown:
            return False
        return form is Form.FRAME or (naming.per_row and not is_position(key))
    if type(key) is Seq:
        if any(each.form is Form.INDEX or each.mask for each in tables_in(key)):
            return False
        if form is Form.ARRAY and all(
            isinstance(each, Opaque) and type(each) is not ColumnNames for each in key.content.all
        ):
            return False
        return form is Form.FRAME or not all(map(is_position, key.content.all))
    if isinstance(key, Opaque):
        return form is not Form.ARRAY or type(key) is ColumnNames
    return form is Form.FRAME


def item(interp: Interpreter, data: Data, key: Value, by_label: bool = False) -> Value:
    if type(key) is UnionValue:
        return key.each(interp, lambda option: item(interp, data, option, by_label))
    table = data.content
    if table.form is Form.UNKNOWN and not table.per_row and type(key) is Const:
        return _member(interp, data, key)
    if data.owner and data.owner[1] is TRANSPOSE and table.rows.transposes:
        keys = key.content.known if type(key) is Seq and key.kind == "tuple" else (key, ALL)
        if len(keys) == 2 and is_position(keys[0]):
            return item(interp, data.owner[0], tuple_of(keys[::-1]))  # `X.T[j]` is `X[:, j]`.
    if table.rows.grouped and _looks_up(table, key, by_label):
        return look_up(interp, opaque(table.columns.node(interp)), key)
    if table.per_row and (piece := _piece_of_item(interp, table, key)):
        return Data(piece)
    if type(key) is Seq and key.kind == "list":
        if any(isinstance(constant(name), str) for name in key.content.known):
            table = assume_data(data, Form.FRAME)
    rows, columns = split_key(table, key, by_label or _is_named_as_rows(interp, key))
    if table.rows.transposes and type(key) is Seq and key.kind == "tuple" and key.content.known:
        # The second key of a transposed array names the original rows.
        original = take_rows(interp, table.with_rows(table.rows.transposes), key.content.known[-1])
        table = table.with_rows(original.rows.transposed())
    if rows is not ALL:
        table = take_rows(interp, table, rows)
    if columns is not ALL:
        table = take_columns(interp, table, columns)
    if _steps_back(rows):
        table = table.with_columns(lagged(interp, table.columns, table.rows))
    if isinstance(key, Opaque) and isinstance(key.term, tuple) and key.term[0] == "columns":
        note_aligned(interp, table)
    is_view = isinstance(rows, Slice) and table.form is not Form.FRAME and not by_label
    is_view = is_view and not isinstance(columns, (Seq, Data))
    return Data(table, (data, key) if is_view else None)


def _steps_back(key: Value) -> bool:
    """Whether a key is like `i - 1`, in a loop over the labels of the rows."""
    if type(key) is not Data or key.content.form is not Form.INDEX or not key.content.per_row:
        return False
    return not is_position(key) and key.as_symbolic().terms.get(frozenset(), 0) < 0


def _is_named_as_rows(interp: Interpreter, key: Value) -> bool:
    """Whether an unknown key is called something like `train_idx`, and so names no columns."""
    name = interp.site().subject() if isinstance(key, (Opaque, Data)) else None
    return bool(name and _ROW_KEY.fullmatch(name) and purpose_in(name) is not None)


def _piece_of_item(interp: Interpreter, table: Table, key: Value) -> Table | None:
    """A window of one signal, or a share of its length. Constant bounds pick features instead."""
    first = key.content.known[:1] if type(key) is Seq and key.kind == "tuple" else (key,)
    if not (first and isinstance(span := first[0], Slice)) or table.form in SPECIAL_FORMS:
        return None
    start, stop = span.bounds()
    inside = inside_of(table.rows)
    if start and stop and start.counters:
        width = stop - start
        rows = inside.narrow(PartitionKind.WINDOWING, start)
        is_moving = start.counters[-1] in interp.context.iterating
        overlaps = is_moving and not width.at_most(start.per_iteration())
        columns = lagged(interp, table.columns, rows) if overlaps else table.columns
    elif any(_is_share_of(inside, bound) for bound in (start, stop) if bound):
        rows, columns = inside.slice(start, stop), table.columns
        interp.graph.note_cut(rows, interp.site())
    else:
        return None
    interp.take_one_of(rows)
    return table.with_columns(columns).with_rows(rows)


def _is_share_of(rows: Rows, bound: SymbolicInt) -> bool:
    return any(rows in product and abs(factor) != 1 for product, factor in bound.terms.items())


def _looks_up(table: Table, key: Value, by_label: bool) -> bool:
    """Whether a key asks for a group's entry in a table of statistics."""
    if type(key) is Const:
        return by_label or table.form is not Form.FRAME
    if type(key) is Seq and key.kind == "tuple":
        return bool(key.content.known) and _looks_up(table, key.content.known[0], True)
    if type(key) is Data:
        return not key.content.rows.grouped and key.content.form is not Form.INDEX
    return isinstance(key, Opaque) and key.generic and table.form is not Form.FRAME


def _member(interp: Interpreter, data: Data, key: Const) -> Data:
    """An attribute or item of an unknown value. It may be a column, or unrelated data."""
    table = data.content
    label = Position(key.value) if isinstance(key.value, int) else key.value
    node = table.columns.get(interp, label)
    rows = table.rows if table.rows.divided else table.rows.part(label)
    columns = Columns({Member(label): node}) if isinstance(label, str) else Columns.open(node)
    return Data(table.with_columns(columns, term=node).with_rows(rows), (data, key))


def look_up(interp: Interpreter, mapping: Value, key: Value) -> Value:
    """`mapping[key]`, where the mapping is not a table. A key with rows gives one value per row."""
    if type(mapping) is Seq and type(key) is Data and key.content.form is Form.INDEX:
        if has_rows(mapping) and mapping.content.rest is not None:
            return map_rows(mapping.content.rest, lambda table: take_rows(interp, table, key))
        return Data(take_rows(interp, as_table(interp, mapping), key))
    keys = [table for table in tables_in(key) if not table.is_unknown and not table.rows.grouped]
    if not keys or keys[0].form is Form.INDEX:
        history = merge_history(interp, mapping.history(interp), key.history(interp))
        if not isinstance(mapping, Opaque):
            return opaque(history)
        excluded = mapping.excluded | (key.excluded if isinstance(key, Opaque) else frozenset())
        return mapping.alike(history).without(excluded)
    others = [*map(Data, keys[1:]), opaque(mapping.history(interp))]
    return Data(combined(interp, keys[0], others, keeps=True))


def element(table: Table) -> Data:
    """The per-row view of a table, as a loop variable sees it."""
    form = Form.TABLE if table.form is Form.FRAME else table.form
    return Data(table.but(per_row=True, form=form))


def items(interp: Interpreter, data: Data) -> Items:
    table = data.content
    if table.form is Form.FRAME and not table.per_row:
        return column_names(table).items(interp)
    if table.per_row:
        return Items(rest=Data(table.with_columns(table.columns.some())))
    if data.owner and data.owner[1] is TRANSPOSE and table.rows.transposes:
        return Items(rest=item(interp, data.owner[0], tuple_of([ALL, Unknown(generic=True)])))
    return elements(interp, table)


def elements(interp: Interpreter, table: Table) -> Items:
    # Code that runs once per row may itself iterate over all the rows.
    interp.context.iterating.pop(table.rows, None)
    return Items(rest=element(table))


def unpack(interp: Interpreter, data: Data, count: int) -> list[Value]:
    table = data.content
    if table.form is Form.INDEX:
        return [data] * count
    whole = table.columns.mixed(interp, Kind.OPAQUE)
    parts: list[Value] = []
    for label in map(Position, range(count)):
        rows = table.rows if table.per_row else table.rows.transposes
        part = table.with_columns(Columns.open(interp.column(whole, label)))
        parts.append(Data(part.with_rows(rows or table.rows.part(label))))
    return parts


def derived_column(interp: Interpreter, table: Table, name: str, *given: Value) -> Data:
    """A column derived elementwise, such as a date's year or a string's length."""
    tag = Tag.DAY if name in ("date", "normalize", "floor") else None
    node = interp.add_node(Kind.OPAQUE, table.columns.nodes, tag=tag)
    column = combined(interp, one_column(table, node), given)
    return Data(column.but(term=interp.term(name, Data(table), *given)))


def labelled_rows(table: Table) -> Value:
    """What `iterrows` gives."""
    label = Table(table.rows, Columns({}), Form.INDEX, per_row=True)
    return Seq(Items(rest=tuple_of((Data(label), element(table)))))
