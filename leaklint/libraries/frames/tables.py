"""See any value as a table, and any value as a column of a given table."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from pathlib import PurePath

from leaklint.dataflow.columns import Columns, side_by_side
from leaklint.dataflow.events import Effect
from leaklint.dataflow.nodes import Constant, Kind, Label, Node, Tag
from leaklint.dataflow.rows import Interval, PartitionKind, Provenance, Rows, SymbolicInt
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.interpreter.api import (
    Call,
    ColumnNames,
    Const,
    Data,
    Instance,
    Interpreter,
    Map,
    Maybe,
    Opaque,
    Range,
    Reason,
    Seq,
    UnionValue,
    Unknown,
    Value,
    apply_learned,
    is_inside,
    join_tables,
    source,
    tables_in,
)
from leaklint.libraries.state import model_state

SPECIAL_FORMS = (Form.INDEX, Form.PREDICTIONS, Form.ERRORS)
"""Forms that say what the values mean, and so survive a type conversion."""
Examples = tuple[Table, Table | None]
"""The predictors, and the outcome if it is there."""


class DataHolder(Value):
    """A library's object that holds data, such as a data set or a loader."""

    __slots__ = ()

    def contents(self, interp: Interpreter) -> Examples:
        raise NotImplementedError

    def history(self, interp: Interpreter) -> Node | None:
        return self.contents(interp)[0].columns.node(interp)


def keyed_source(
    interp: Interpreter,
    key: Hashable,
    form: Form,
    provenance: Provenance = "table",
    label: str | None = None,
) -> Table:
    sources = model_state(interp).sources
    if key not in sources:
        table = sources[key] = source(interp, form, provenance, label)
        interp.graph.read_at[table.rows] = interp.site()
        if label and provenance == "table":
            interp.note_name(PurePath(label).stem, Data(table))
    return sources[key]


def file_table(call: Call) -> Table:
    """The rows of the file that a call's first argument names."""
    interp = call.interp
    return as_table(interp, interp.call_external(Call(interp, call.values[:1]), "pandas.read_csv"))


def assume_data(data: Data, form: Form = Form.TABLE) -> Table:
    """Refine the form of an unknown value, in place, because it is being used as data."""
    known = data.content.form
    if known is Form.UNKNOWN or (known is Form.TABLE and not data.content.per_row):
        one = form is Form.FRAME and data.content.columns.only
        data.content = data.content.but(form=Form.TABLE if one else form)
    return data.content


def as_table(interp: Interpreter, value: Value | None) -> Table:
    if type(value) is Data:
        return assume_data(value)
    if type(value) is Maybe:
        return as_table(interp, value.value)
    if type(value) is Seq:
        if value.as_data is None or value.as_data[0] is not value.content:
            value.as_data = value.content, _list_as_table(interp, value)
        return value.as_data[1]
    if type(value) is Range:
        return positions_up_to(interp, value.start, value.stop)
    if type(value) is Map:
        return _dict_as_table(interp, value)
    if type(value) is UnionValue:
        options = list(zip(value.options, value.conditions, strict=True))
        data = [pair for pair in options if isinstance(pair[0], DataHolder) or tables_in(pair[0])]
        tables = [(as_table(interp, each), condition) for each, condition in data or options]
        return join_tables(interp, tables)
    if isinstance(value, DataHolder):
        return value.contents(interp)[0]
    if isinstance(value, Instance) and value.defines("__getitem__"):
        return as_table(interp, Seq(value.items(interp)))
    history = value.history(interp) if value else None
    if value is None or history is not None:
        return source(interp, Form.TABLE, history=history)
    table = keyed_source(interp, value.key(), Form.TABLE, "unknown")
    return interp.untraced(table, value.reason if type(value) is Unknown else Reason.NOT_MODELLED)


def table_of(interp: Interpreter, value: Value | None) -> Table | None:
    """A value's table, if it is data or may be."""
    if type(value) is Data:
        return value.content
    return as_table(interp, value) if has_rows(value) else None


def _list_as_table(interp: Interpreter, seq: Seq) -> Table:
    tables, each = tables_in(seq), seq.content.rest
    own = [table for table in tables if table.per_row]
    if own and each is not None:
        return _appended_rows(interp, seq, together(interp, own))
    if tables and each is None and all(table.rows is tables[0].rows for table in tables):
        return together(interp, tables)  # The inputs of a model that takes several.
    if each is None and own and len(own) == len(tables):
        if all(table.rows.sources == own[0].rows.sources for table in own):
            return as_array(together(interp, own))  # The fields of one row.
    if each is not None and (main := main_table(t for t in tables_in(each) if not t.is_unknown)):
        node = interp.add_node(
            Kind.OPAQUE, tuple(n for table in tables for n in table.nodes), tag=Tag.STACKED
        )
        form = main.form if main.form in SPECIAL_FORMS else Form.ARRAY
        return Table(main.rows.narrow(PartitionKind.STACKING), Columns.open(node), form)
    return source(interp, Form.ARRAY, history=seq.history(interp))


def _appended_rows(interp: Interpreter, seq: Seq, record: Table) -> Table:
    """A list to which each iteration of a loop has appended one record."""
    whole = record.but(per_row=interp.is_one_row(record.rows, seq.born))
    fields = seq.content.rest.content.all if type(seq.content.rest) is Seq else ()
    statistics = merge_history(interp, *(part.node for part in fields if isinstance(part, Opaque)))
    rows = whole.rows
    if statistics and whole.by and rows.interval and rows.parent and not rows.moving:
        # A loop over groups appended one record of statistics for each.
        whole = whole.but(rows=rows.parent.narrow(PartitionKind.GROUPING, whole.by), per_row=False)
    return as_array(applied(interp, whole, statistics))


def _dict_as_table(interp: Interpreter, mapping: Map) -> Table:
    entries = list(mapping.content.values())
    main = main_table([as_table(interp, value) for _, value in entries if has_rows(value)])
    if main is None:
        return source(interp, Form.FRAME, history=mapping.history(interp))
    named = {key.key(): assigned(interp, value, main.rows, key.key()) for key, value in entries}
    columns = Columns(named)
    keys = (key for key, _ in entries if isinstance(key, Opaque))
    if any(key.generic or type(key) is ColumnNames for key in keys):  # One entry stands for many.
        columns = Columns.open(columns.mixed(interp, Kind.OPAQUE)).some()
    return main.with_columns(columns, Form.FRAME).but(selection=None)


def together(interp: Interpreter, tables: list[Table]) -> Table:
    """Concatenate tables along columns. The result has the rows of their `main_table`."""
    if len(tables) == 1:
        return tables[0]
    main = main_table(tables) or tables[0]
    columns = side_by_side(interp, [columns_entering(interp, table, main.rows) for table in tables])
    return main.with_columns(columns).but(
        filtering=merge_history(interp, *(table.filtering for table in tables)),
        selection=merge_history(interp, *(table.selection for table in tables)),
    )


def has_rows(value: Value | None) -> bool:
    """Whether this is data, and not just something unknown or a list of settings."""
    if type(value) is Data:
        return not value.content.is_unknown
    if type(value) is Seq:
        rest = value.content.rest
        return rest is not None and any(table.per_row for table in tables_in(rest))
    return has_rows(value.value) if type(value) is Maybe else isinstance(value, DataHolder)


def main_table(tables: Iterable[Table]) -> Table | None:
    """The operand whose rows the result of an operation takes."""
    options = list(tables)
    return options[0] if len(options) == 1 else min(options, key=_rank, default=None)


def _rank(table: Table) -> tuple[bool, ...]:
    """The sort key of `main_table`: reasons against a table, most important first."""
    is_unknown = table.is_unknown
    member = is_unknown and table.rows.cut is not None
    is_blank = table.blank or (table.rows.provenance == "blank" and not table.rows.divided)
    small = table.per_row or is_blank  # In `zeros + row`, the row gives the rows.
    return (
        is_unknown,
        table.rows.grouped,
        small,
        is_blank,
        table.form is Form.INDEX,
        member,
        table.form is Form.UNKNOWN,
    )


def columns_entering(
    interp: Interpreter, table: Table, rows: Rows, effect: Effect = "values"
) -> Columns:
    """A table's columns as used in `rows`. Aggregates and fill values get an `Apply` node."""
    if table.rows.trails(rows):
        table = table.with_columns(lagged(interp, table.columns, rows.parent))
    if effect == "fill" and (donor := _donor(interp, table.rows, rows)):
        return table.columns.changed_by(interp, apply_learned(interp, donor, rows, effect))
    if (table.rows.grouped and not rows.grouped) or (effect != "values" and table.columns.taint):
        return table.columns.map(lambda node: apply_learned(interp, node, rows, effect) or node)
    return table.columns


def applied(
    interp: Interpreter, table: Table, learned: Node | None, effect: Effect = "values"
) -> Table:
    """The table after something that was learned has changed each of its columns."""
    change = apply_learned(interp, learned, table.rows, effect)
    return table.with_columns(table.columns.changed_by(interp, change))


def selected_by(interp: Interpreter, table: Table, learned: Node | None) -> Table:
    """Record the history that decided which columns were kept."""
    choice = apply_learned(interp, learned, table.rows, "select")
    return table.but(selection=merge_history(interp, table.selection, choice))


def lagged(interp: Interpreter, columns: Columns, rows: Rows | None) -> Columns:
    return columns.map(lambda node: interp.add_node(Kind.EARLIER, (node,), rows))


def _donor(interp: Interpreter, given: Rows, filled: Rows) -> Node | None:
    """The sample that fill values were drawn by, unless the filled rows are of that sample too."""
    donors = model_state(interp).donors
    drawn = next((each for each in given.lineage() if each in donors), None)
    return None if drawn is None or given.grouped or drawn in filled.lineage() else donors[drawn]


def contribution(
    interp: Interpreter, value: Value, rows: Rows, effect: Effect = "values"
) -> Node | None:
    """One node for all that a value contributes to these rows."""
    if type(value) is Const and effect == "values":
        return interp.add(Constant(Kind.SOURCE, interp.site(), rows=rows, value=value.key()))
    table = table_of(interp, value)
    if table is None:
        return apply_learned(interp, value.history(interp), rows, effect)
    if table.is_unknown and table.rows.sources != rows.sources:
        return None
    return columns_entering(interp, table, rows, effect).node(interp)


def assigned(interp: Interpreter, value: Value, rows: Rows, label: Label) -> Node:
    node = contribution(interp, value, rows)
    return interp.add_node(Kind.ASSIGN, (node,) if node else (), rows, label)


def blended(interp: Interpreter, table: Table, form: Form | None = None) -> Table:
    """The same rows, with unknown columns that may each come from any of the old ones."""
    return table.with_columns(Columns.open(table.columns.mixed(interp, Kind.OPAQUE)), form)


def one_column(table: Table, node: Node, form: Form = Form.SERIES) -> Table:
    """A new column in the same rows."""
    keeps_form = table.form in SPECIAL_FORMS or table.form is Form.UNKNOWN
    return table.with_columns(Columns({table.columns.label: node}), None if keeps_form else form)


def rows_of_length(size: SymbolicInt) -> Rows | None:
    """The rows `r` such that `size` is `len(r)`, if there are any."""
    match list(size.terms.items()):
        case [(product, 1)] if len(product) == 1:
            (counted,) = product
            return counted if isinstance(counted, Rows) and not is_inside(counted) else None
    return None


def labels_in(value: Value | None) -> list[Label] | None:
    """The labels in a constant or a list of constants, or None for any other value."""
    if type(value) is Const:
        return [value.value]
    if type(value) is Seq:
        items = value.content
        if items.rest is None and all(type(item) is Const for item in items.known):
            return [item.value for item in items.known if type(item) is Const]
    return None


def members_of(value: Value) -> tuple[Value, ...]:
    """The items of a list, or else the value alone."""
    return value.content.all if type(value) is Seq else (value,)


def data_of(*tables: Table | None) -> list[Value]:
    """Those tables that are there, as values: the predictors, say, and an outcome if any."""
    return [Data(table) for table in tables if table]


def may_be_vector(table: Table) -> bool:
    """Whether this is one column of a frame, so that its last axis may well be that of its rows."""
    is_named = table.form is Form.ARRAY and isinstance(table.columns.label, str)
    return (is_named or table.form is Form.SERIES) and not (table.per_row or table.rows.transposes)


def as_array(table: Table) -> Table:
    return table if table.form in SPECIAL_FORMS else table.but(form=Form.ARRAY)


def positions(rows: Rows, base: Rows | None) -> Table:
    """An index of these rows: positions within `base`, or labels if `base` is None."""
    return Table(rows, Columns({}), Form.INDEX, base=base)


def positions_up_to(interp: Interpreter, start: SymbolicInt, stop: SymbolicInt) -> Table:
    counted = [part for product in stop.terms for part in product if isinstance(part, Rows)]
    if len(counted) != 1:
        base = source(interp).rows
        return positions(base, base).but(term=Interval(start, stop))
    return positions(counted[0].slice(start, stop), counted[0])
