"""Write into data in place."""

from __future__ import annotations

from dataclasses import dataclass, replace

from leaklint.dataflow.columns import Columns, phi
from leaklint.dataflow.events import Effect
from leaklint.dataflow.nodes import Kind, Label, Node, Tag
from leaklint.dataflow.origins import name_of
from leaklint.dataflow.rows import ONE, ZERO, PartitionKind, Rows, SymbolicInt, disjoint, within
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.interpreter.api import (
    NONE,
    Call,
    Const,
    Data,
    External,
    Interpreter,
    Number,
    Seq,
    Slice,
    UnionValue,
    Value,
    apply_learned,
    collected,
    constant,
    is_none,
    opaque,
    tables_in,
    tuple_of,
)
from leaklint.libraries.frames.column_keys import (
    drop_columns,
    exact_labels,
    excluded_by,
    is_one_name,
    names_history,
    possible_names,
    renamed,
    spread_over,
)
from leaklint.libraries.frames.indexing import TRANSPOSE, item, split_key
from leaklint.libraries.frames.learning import learned_in
from leaklint.libraries.frames.row_keys import is_position, take_rows
from leaklint.libraries.frames.tables import (
    SPECIAL_FORMS,
    as_table,
    assume_data,
    blended,
    columns_entering,
    contribution,
    has_rows,
    main_table,
    table_of,
)
from leaklint.libraries.frames.windows import shifted

_FILLED = "filled"


@dataclass(slots=True, eq=False)
class Locator(Value):
    """`.loc`, `.iloc` and the like, whose first key always selects rows."""

    data: Data
    includes_stop: bool

    def item(self, interp: Interpreter, key: Value) -> Value:
        rows, columns = split_key(self.data.content, key, by_label=True)
        if self.includes_stop and isinstance(rows, Slice) and rows.stop.as_symbolic().counters:
            # `df.loc[i - 5 : i]` holds row `i` too.
            rows = replace(rows, stop=Number(rows.stop.as_symbolic() + ONE))
            key = tuple_of((rows, columns))
        return item(interp, self.data, key, by_label=True)

    def set_item(self, interp: Interpreter, key: Value, value: Value) -> None:
        set_item(interp, self.data, key, value, by_label=True)


def store(interp: Interpreter, data: Data, table: Table) -> None:
    """Change data in place, and with it whatever it is a view of."""
    same_rows = table.rows is data.content.rows
    interp.heap.write(data, table)
    if data.owner is not None and same_rows:
        owner, key = data.owner
        if key is TRANSPOSE:
            store(interp, owner, owner.content.with_columns(table.columns))
        else:
            set_item(interp, owner, key, Data(table))


def in_place(interp: Interpreter, data: Value | None, changed: Value) -> Value:
    """Write a call's result back into the data that it was computed from."""
    if type(data) is Data and type(changed) is Data and changed is not data:
        store(interp, data, changed.content.but(form=data.content.form))
        return data
    return changed


def result(call: Call, data: Data, table: Table) -> Value:
    """The result of a method that takes `inplace`: the new table, or None after storing it."""
    if call.constant(None, "inplace") is True:
        store(call.interp, data, table)
        return NONE
    return Data(table)


def set_item(
    interp: Interpreter, data: Data, key: Value, value: Value, by_label: bool = False
) -> None:
    if type(key) is UnionValue:
        key.each(interp, lambda option: set_item(interp, data, option, value, by_label))
        return
    if type(value) is UnionValue and tables_in(value):
        value = Data(as_table(interp, value))
    if constant(key) is ... and type(value) is Data:
        store(interp, data, value.content)
        return
    table = data.content
    if type(value) is Data and table.rows in (value.content.rows, value.content.rows.parent):
        table = assume_data(data)
    rows, columns = split_key(table, key, by_label)
    if filled := _filled_in(interp, table, rows, value):
        store(interp, data, filled)
    elif isinstance(rows, Slice) and rows.whole:
        store(interp, data, with_columns_set(interp, table, columns, value))
    else:
        store(interp, data, _with_part_set(interp, table, rows, columns, value))


def _filled_in(interp: Interpreter, table: Table, rows: Value, value: Value) -> Table | None:
    """A new array or frame that is filled by position. Its rows are made from what is put in."""
    given = table_of(interp, value) or main_table(tables_in(value))
    if given is None or given.is_unknown or given.rows.grouped or not _is_place(rows):
        return None
    kind = table.rows.cut and table.rows.cut.partition
    is_filling = kind and kind.kind is PartitionKind.REBUILDING and kind.key is _FILLED
    is_empty = table.columns.empty and table.form is Form.FRAME
    is_new = (table.rows.provenance == "blank" or is_empty) and not table.rows.divided
    if not (is_new or is_filling):
        return None
    (made,) = tables_in(collected(interp, Data(given), thins=False))
    node = made.columns.node(interp)
    earlier = table.rows.parent if is_filling else None
    if earlier is None or within(earlier, made.rows):
        parts = [made.rows]
    else:
        parts = [earlier] if within(made.rows, earlier) else [earlier, made.rows]
    joined = Rows.together(parts)
    if not made.per_row and interp.context.open_loop and not isinstance(rows, Slice):
        joined = joined.narrow(PartitionKind.STACKING)
    history = phi(interp, [node, *(table.columns.nodes if is_filling else ())])
    columns = Columns({None: history}) if table.columns.only else Columns.open(history).some()
    form = made.form if made.form in SPECIAL_FORMS else table.form
    return table.with_columns(columns, form).but(
        rows=joined.narrow(PartitionKind.REBUILDING, _FILLED), filtering=made.filtering
    )


def _is_place(key: Value) -> bool:
    return is_position(key) or (isinstance(key, Slice) and not key.whole)


def with_columns_set(interp: Interpreter, table: Table, key: Value, value: Value) -> Table:
    given = table_of(interp, value)
    if given is not None and table.columns.empty and table.form is not Form.INDEX:
        table = table.but(rows=given.rows, filtering=given.filtering)  # It was empty.
    if isinstance(key, Slice) and key.whole and given is not None:
        return table.with_columns(columns_entering(interp, given, table.rows))
    labels = [key.key()] if is_one_name(key) else exact_labels(table.columns, key)
    if labels is None:
        return table.with_columns(_some_set(interp, table, key, value, "values"))
    if given and _moves_to_later_period(table, labels, given):
        return shifted(interp, table, later=False, with_own_row=False).content
    if given and _is_other_side(given.rows, table.rows):
        value = Data(blended(interp, given))
    nodes = _nodes_for(interp, labels, value, table, "values")
    choice = _choice_of(interp, key, table)
    changes = {
        label: interp.add_node(Kind.ASSIGN, tuple(filter(None, (node, choice))), table.rows, label)
        for label, node in zip(labels, nodes, strict=True)
    }
    is_complete = given and given.rows is table.rows and given.is_complete
    complete = table.complete.union(changes.values()) if is_complete else table.complete
    return table.with_columns(table.columns.put(interp, changes)).but(complete=complete)


def _is_other_side(given: Rows, rows: Rows) -> bool:
    """Whether `given` is a disjoint part of the same source, as in a neighbour lookup.

    Values assigned from there are not these rows' own.
    """
    related = given is not rows and not given.grouped and given.sources == rows.sources
    return related and disjoint(given, rows)


def _moves_to_later_period(table: Table, labels: list[Label], given: Table) -> bool:
    """Whether per-period aggregates are shifted to a later period, as by `means["year"] += 1`."""
    match given.term:
        case "+", _, added if table.rows.grouped:
            is_later = not isinstance(added, SymbolicInt) or ZERO.below(added)
            return is_later and any([name_of(key)] == labels for key in table.by)
    return False


def _nodes_for(
    interp: Interpreter, labels: list[Label], value: Value, table: Table, effect: Effect
) -> list[Node | None]:
    """What a value puts into each of these columns."""
    if len(labels) > 1 and (given := table_of(interp, value)) is not None:
        return [*spread_over(interp, columns_entering(interp, given, table.rows, effect), labels)]
    if type(value) is Seq and len(value.content.known) == len(labels) > 1:
        return [contribution(interp, each, table.rows, effect) for each in value.content.known]
    return [contribution(interp, value, table.rows, effect)] * len(labels)


def _choice_of(interp: Interpreter, key: Value, table: Table) -> Node | None:
    """What was learned in choosing which columns to assign.

    Choosing by missingness or by the number of distinct values is ignored: it treats no value
    differently from changing all the columns.
    """
    history = names_history(interp, key)
    if any(node.learns == "values" for node in learned_in(history)):
        return apply_learned(interp, history, table.rows)
    return None


def _some_set(
    interp: Interpreter, table: Table, key: Value, value: Value, effect: Effect
) -> Columns:
    """Assign to an unknown set of columns: a weak update of each that the key may name."""
    columns, spared, given = table.columns, excluded_by(key), table_of(interp, value)
    if names := possible_names(columns, key):
        some = table.with_columns(columns.select(interp, filter(columns.may_have, names)))
        changed = _some_set(interp, some, opaque(key.history(interp)), value, effect)
        return columns.put(interp, changed.named)
    theirs, other = Columns({}), _choice_of(interp, key, table)
    if given is not None and not given.columns.certain:
        # The value is some of this table's own columns, each transformed separately.
        theirs = columns_entering(interp, given, table.rows, effect)
        other = merge_history(
            interp, other, *(s for k, s in theirs.named.items() if not columns.may_have(k))
        )
        other = merge_history(
            interp, other, *(s for k, s in theirs.named.items() if isinstance(k, Node))
        )
    else:
        other = merge_history(interp, other, contribution(interp, value, table.rows, effect))
    other = other and interp.add_node(Kind.OPAQUE, (other,))

    def change(node: Node, new: Node | None) -> Node:
        influences = tuple(each for each in (new, other) if each and each is not node)
        return interp.add_node(Kind.CHANGE, (node, *influences), table.rows) if influences else node

    named = {}
    # A column known by name only in the value may be part of this table's `rest`.
    for label in filter(columns.may_have, columns.named | theirs.named):
        node = columns.get(interp, label)
        new = theirs.named.get(label)
        if new is None and columns.rest is None and theirs.may_have(label):
            new = theirs.rest
        named[label] = node if label in spared else change(node, new)
    if columns.rest is None:
        return Columns(named, None, columns.dropped, columns.certain)
    named |= {
        label: columns.get(interp, label) for label in spared - columns.dropped - named.keys()
    }
    return Columns(named, change(columns.rest, theirs.rest), columns.dropped, columns.certain)


def _with_part_set(
    interp: Interpreter, table: Table, rows: Value, key: Value, value: Value
) -> Table:
    part, columns = take_rows(interp, table, rows), table.columns
    naming = rows.content if type(rows) is Data else None
    if naming and naming.mask:
        fills = naming.mask.tests_missing
    else:
        fills = not has_rows(value) or any(cut.tests_missing for cut in part.rows.cuts)
    effect: Effect = "fill" if fills else "values"
    condition = naming.columns.node(interp) if naming and naming.columns.nodes else None
    whole_rows = isinstance(key, Slice) and key.whole
    labels = [columns.label] if whole_rows and columns.only else exact_labels(columns, key)
    if labels is None:
        if whole_rows and type(value) is Data:
            value = Data(value.content.with_columns(value.content.columns.some()))
        changed = _some_set(interp, part, key, value, effect)
        hidden = (
            interp.add_node(Kind.OPAQUE, (condition,)) if condition and condition.taint else None
        )
        return table.with_columns(changed.changed_by(interp, hidden))
    changes = {}
    for label, node in zip(labels, _nodes_for(interp, labels, value, part, effect), strict=True):
        old = columns.get(interp, label)
        influences = tuple(each for each in (node, condition) if each and each is not old)
        if old.kind is Kind.CHANGE and _other_halves(old.rows, part.rows):
            # Both sides of a split are overwritten, so none of the old values remain.
            written = (*old.parents[1:], *influences) or (old,)
            either = phi(interp, written)
            changes[label] = interp.add_node(Kind.ASSIGN, (either,), table.rows, label)
        else:
            tag = Tag.ERASED if is_missing(value) else None
            changes[label] = interp.add_node(Kind.CHANGE, (old, *influences), part.rows, tag=tag)
    return table.with_columns(columns.put(interp, changes))


def is_missing(value: Value | None) -> bool:
    named = isinstance(value, External) and value.name.lower().endswith((".nan", ".na"))
    return named or is_none(value)


def _other_halves(a: Rows | None, b: Rows) -> bool:
    if a is None or a.parent is not b.parent or a.cut is None or b.cut is None:
        return False
    kinds = PartitionKind.RANDOM, PartitionKind.ORDER
    by_index = a.cut.partition is b.cut.partition and a.cut.partition.kind in kinds
    return by_index and {a.cut.side, b.cut.side} == {0, 1}


def delete_item(interp: Interpreter, data: Data, key: Value) -> None:
    interp.heap.write(data, drop_columns(interp, data.content, key))


def set_attribute(interp: Interpreter, data: Data, name: str, value: Value) -> None:
    if name == "columns":
        table = renamed(interp, assume_data(data, Form.FRAME), value)
        known = type(value) is Seq and value.content.complete
        interp.heap.write(data, table if known else table.with_columns(table.columns.some()))
    elif name not in ("index", "name", "requires_grad"):
        set_item(interp, data, Const(name), value)
