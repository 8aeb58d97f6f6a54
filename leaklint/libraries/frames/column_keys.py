"""Select, drop and rename columns by a key: a name, a position, a slice or a list."""

from __future__ import annotations

from dataclasses import dataclass, replace

from leaklint import limits
from leaklint.dataflow.columns import Columns, Position
from leaklint.dataflow.events import Learn
from leaklint.dataflow.graph import upstream
from leaklint.dataflow.nodes import Kind, Label, Node
from leaklint.dataflow.origins import origins
from leaklint.dataflow.rows import ONE, Interval, within
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.interpreter.api import (
    ColumnNames,
    Const,
    Data,
    Interpreter,
    Items,
    Number,
    Opaque,
    Range,
    Reason,
    Seq,
    Slice,
    Unknown,
    Value,
    apply_learned,
    constant,
    counter,
    parts,
    substrings_of,
)
from leaklint.libraries.frames.tables import labels_in, selected_by
from leaklint.libraries.state import model_state


def exact_labels(columns: Columns, key: Value) -> list[Label] | None:
    """The columns that a key names, if each of them is known."""
    if isinstance(key, Slice):
        return _labels_in_slice(columns, key)
    if type(key) is Range and (numbers := key.constant(limits.COLUMN_RANGE)):
        return [columns.label_at(number) for number in numbers]
    labels = labels_in(key)
    if labels is None:
        return [key.key()] if key.key() in columns.named else None
    return [
        columns.label_at(label) if isinstance(label, int) and label not in columns.named else label
        for label in labels
    ]


def _labels_read(interp: Interpreter, columns: Columns, key: Value) -> list[Label] | None:
    """A `ColumnTransformer` calls the column `x` of its step `num` `num__x`. Here it stays `x`."""

    def plain(label: Label) -> Label:
        if not isinstance(label, str) or label in columns.named:
            return label
        step, _, name = label.partition("__")
        return plain(name) if step and name and step in prefixes else label

    labels, prefixes = exact_labels(columns, key), model_state(interp).column_prefixes
    return [*map(plain, labels)] if labels and prefixes else labels


def _labels_in_slice(columns: Columns, key: Slice) -> list[Label] | None:
    labels, known = list(columns.named), key.constant()
    if columns.listed and not columns.only:
        if known is not None:
            return labels[known]
        start, stop = constant(key.start), constant(key.stop)
        if all(bound is None or bound in labels for bound in (start, stop)):
            end = None if stop is None else labels.index(stop) + 1
            return labels[0 if start is None else labels.index(start) : end]
    named = any(not isinstance(label, Position) for label in labels)
    if known and not named and 0 <= (known.start or 0) < (known.stop or 0) <= limits.COLUMN_RANGE:
        return [columns.label_at(number) for number in range(known.stop)[known]]
    return None


def names_history(interp: Interpreter, key: Value) -> Node | None:
    """The history of a column key: what was learned in choosing these names."""
    if isinstance(key, Opaque) and isinstance(key.term, tuple) and key.term[0] == "text":
        return None  # A number in a name, such as that of a lag, chooses nothing.
    if type(key) is Data and key.content.form is Form.INDEX:
        return merge_history(interp, key.history(interp), key.content.filtering)
    return key.history(interp)


def excluded_by(key: Value) -> frozenset[Label]:
    inner = key.content.rest if type(key) is Seq else key
    return inner.excluded if isinstance(inner, Opaque) else frozenset()


def possible_names(columns: Columns, key: Value) -> list[Label]:
    """All the columns that a key may name. Empty where they are not known."""
    if type(key) is Data and isinstance(span := key.content.term, Interval) and span.stop:
        key = counter(span.start, span.stop)
    if type(key) is Number and not any(isinstance(label, str) for label in columns.named):
        low, high = key.among
        if low is not None and high is not None and 0 <= low <= high < limits.COLUMN_RANGE:
            return [columns.label_at(number) for number in range(int(low), int(high) + 1)]
    names = key.among if type(key) is ColumnNames else ()
    return [name for name in names if name not in excluded_by(key)]


def is_past_limit(key: Value) -> bool:
    """Whether a limit made a key unknown. It must not pass for one that may name any column."""
    return any(type(part) is Unknown and part.reason is Reason.LIMIT for part in parts(key))


def is_one_name(key: Value) -> bool:
    """Whether a key is a single unknown name, rather than a loop variable or a list."""
    if isinstance(key, Opaque):
        return not (type(key) is ColumnNames or key.generic)
    return type(key) is Data and not key.content.per_row


def take_columns(interp: Interpreter, table: Table, key: Value) -> Table:
    if (isinstance(key, Slice) and key.whole) or (type(key) is Const and key.value in (None, ...)):
        return table
    columns = table.columns
    if is_past_limit(key):
        interp.widen("the names of some columns are past a limit", columns.nodes)
        return table.with_columns(Columns.open(interp.add_node(Kind.OPAQUE, ())).some())
    labels = _labels_read(interp, columns, key)
    history = apply_learned(interp, names_history(interp, key), table.rows, "select")
    one = not isinstance(key, (Seq, Slice, Range)) and (not isinstance(key, Opaque) or key.generic)
    one = one and (type(key) is not Data or key.content.per_row)
    form = Form.SERIES if table.form is Form.FRAME and one else table.form
    if labels is None or _may_be_any(columns, labels):
        chosen = _some(interp, columns, key)
        selection = merge_history(interp, table.selection, history)
    else:
        chosen, selection = columns.select(interp, labels), history
        if type(key) is Seq and not key.content.exact:
            chosen = chosen.some()
        if any(isinstance(label, Position) for label in labels):
            selection = merge_history(interp, table.selection, history)
    term = chosen.only or ("columns", columns, key.key())
    taken = table.with_columns(chosen, form, term)
    return taken.but(selection=selection, chosen_at=interp.site(), complete=table.complete)


@dataclass(slots=True, eq=False)
class View(Value):
    """A table's groups or windows. An item or an attribute keeps only those columns."""

    table: Table

    def item(self, interp: Interpreter, key: Value) -> Value:
        return replace(self, table=take_columns(interp, self.table, key))

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return self.item(interp, Const(name))


def _may_be_any(columns: Columns, labels: list[Label]) -> bool:
    """Whether a position, in a table of unknown column order, may be any of the named columns."""
    unplaced = any(isinstance(label, Position) and label not in columns.named for label in labels)
    return unplaced and any(not isinstance(label, Position) for label in columns.named)


def _some(interp: Interpreter, columns: Columns, key: Value) -> Columns:
    if type(key) is Range and key.stride == ONE:
        bounds = key.start, key.stop
        key = Slice(*(Number(n) if n.constant is None else Const(int(n.constant)) for n in bounds))
    excluded = [*excluded_by(key), *_added_since(interp, columns, key)]
    excluded += _lacking_substrings(columns, key)
    if isinstance(key, Slice) and (known := key.constant()):
        places = (label for label in columns.named if isinstance(label, Position))
        excluded = [place for place in places if _outside(place.number, known)]
        if known.start:  # Positions now count from there.
            excluded.append(("before", known.start))
    left = columns.drop(excluded) if excluded else columns
    return left if _names_all_but_some(columns, key) else left.some()


def _lacking_substrings(columns: Columns, key: Value) -> list[Label]:
    """The columns that a partly known name, such as `f"lag_{n}"`, cannot match."""
    texts = substrings_of(key.content.all if type(key) is Seq else [key])
    names = (label for label in columns.named if isinstance(label, str))
    return [name for name in names if texts and not any(text in name for text in texts)]


def _added_since(interp: Interpreter, columns: Columns, key: Value) -> list[Label]:
    """The columns first seen after `key` was taken from the table, as by `key = df.columns`."""
    names = key.content.rest if type(key) is Seq and not key.content.known else key
    listed = names.all_of if type(names) is ColumnNames else None
    if listed is None or listed.rest is None or listed.rest is not columns.rest:
        return []
    new = (label for label in columns.named if isinstance(label, str) and label not in listed.named)
    return [label for label in new if not interp.graph.has_column(listed.rest, label)]


def _names_all_but_some(columns: Columns, key: Value) -> bool:
    if type(key) is Seq:
        key = key.content.rest if key.content.exact and key.content.rest else key
    elif isinstance(key, Opaque) and key.generic:
        return False
    listed = key.all_of if type(key) is ColumnNames else None
    if listed is None or not listed.certain or not columns.named.keys() <= listed.named.keys():
        return False
    # Names from another file, such as the test set's, may omit any of these columns.
    theirs, own = listed.rest, columns.rest
    return own is None or (theirs is not None and not origins(theirs).isdisjoint(origins(own)))


def _outside(number: int, span: slice) -> bool:
    start, stop = span.start or 0, span.stop
    if number >= 0:
        return number < start or (stop is not None and 0 <= stop <= number)
    return number < start < 0 or (stop is not None and stop <= number)


def drop_columns(interp: Interpreter, table: Table, key: Value) -> Table:
    labels = _labels_read(interp, table.columns, key)
    history = merge_history(interp, names_history(interp, key), interp.context.guard)
    if labels is None:
        known = [part.value for part in parts(key) if type(part) is Const]
        columns = table.columns.drop(known).some()
    else:
        columns = table.columns.drop(labels)
    return selected_by(interp, table.with_columns(columns), history).but(chosen_at=interp.site())


def column_names(table: Table) -> Value:
    """What `.columns` gives."""
    columns = table.columns
    if columns.listed and columns.named and all(isinstance(name, str) for name in columns.named):
        return Seq(Items(tuple(map(Const, columns.named)), history=table.selection))
    return ColumnNames(
        table.selection, ("columns", columns), excluded=columns.dropped, all_of=columns
    )


def note_aligned(interp: Interpreter, table: Table) -> None:
    """Mark the table's dummy columns as aligned with another table's, as by `reindex`.

    Its columns then do not depend on which categories these rows had.
    """
    dummies = (each for each in interp.graph.all(Learn) if each.names_columns)
    taint = sum(set(map(interp.graph.taint_of, dummies)))
    for node in upstream(table.columns.nodes, taint, (Kind.LEARN,)):
        if isinstance(node, Learn) and node.names_columns and within(node.rows, table.rows):
            node.aligned = True


def spread_over(interp: Interpreter, columns: Columns, labels: list[Label]) -> list[Node]:
    """The node for each label, when the labels are assigned to the columns in order."""
    if columns.rest is None and len(columns.named) == len(labels):
        return list(columns.named.values())
    if all(isinstance(label, Position) for label in columns.named) and columns.rest:
        return [columns.get(interp, columns.label_at(number)) for number in range(len(labels))]
    whole = columns.mixed(interp, Kind.OPAQUE)
    return [columns.named.get(label) or interp.column(whole, label) for label in labels]


def renamed(interp: Interpreter, table: Table, names: Value) -> Table:
    """A table whose columns are given these names, in order."""
    columns, labels = table.columns, labels_in(names) if type(names) is Seq else None
    if not labels and type(names) is Seq and substrings_of(names.content.all):
        unnamed: dict[Label, Node] = {node: node for node in columns.named.values()}
        return table.with_columns(Columns(unnamed, columns.rest, columns.dropped, certain=False))
    if not labels or list(columns.named) == labels:
        return table
    if table.rows.grouped and columns.rest is None and len(columns.named) < len(labels):
        labels = labels[-len(columns.named) :]  # The keys that it was grouped by come first.
    nodes = spread_over(interp, columns, labels)
    return table.with_columns(Columns(dict(zip(labels, nodes, strict=True))))
