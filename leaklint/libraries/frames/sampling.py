"""Shuffling, sampling and copying rows, and random numbers."""

from __future__ import annotations

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.events import Written
from leaklint.dataflow.nodes import Kind, Tag
from leaklint.dataflow.rows import ZERO, PartitionKind, Seed
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    NONE,
    Call,
    Data,
    Interpreter,
    Items,
    Number,
    Opaque,
    Seq,
    Statistic,
    Unknown,
    Value,
    constant,
    history_of,
    list_of,
    map_rows,
    opaque,
    source,
)
from leaklint.libraries.frames.indexing import element
from leaklint.libraries.frames.learning import learn
from leaklint.libraries.frames.masks import RANDOM
from leaklint.libraries.frames.row_keys import is_position
from leaklint.libraries.frames.statistics import across_rows
from leaklint.libraries.frames.tables import (
    as_table,
    assume_data,
    has_rows,
    members_of,
    positions_up_to,
    rows_of_length,
)
from leaklint.libraries.handlers import function, method
from leaklint.libraries.state import model_state


def copied(interp: Interpreter, table: Table, what: str, form: Written = "method") -> Table:
    """The table after oversampling: some rows are duplicated, or used to synthesise new ones."""
    if table.per_row:
        return table
    node = learn(interp, table, what, "copies", form=form)
    return table.with_rows(table.rows.narrow(PartitionKind.COPYING, node))


def _drawn(
    call: Call, table: Table, what: str, replaces: bool, whole: bool, *sizes: Value | None
) -> Table:
    """A random draw of rows. The same seed, rows and sizes make the same draw."""
    interp, given = call.interp, call.get(None, "random_state", "seed")
    seed = None if given is None else Seed(given.key(), "sample")
    kind = PartitionKind.SHUFFLING if whole and not replaces else PartitionKind.RANDOM
    key = seed or interp.site(), table.rows, tuple(size and size.key() for size in sizes)
    drawn = table.with_rows(table.rows.take(interp.graph.partition(kind, key, seed).side()))
    interp.graph.note_cut(drawn.rows, interp.site())
    form: Written = "method" if what == "sample" else "function"
    return copied(interp, drawn, what, form) if replaces else drawn


@method("sample")
def _sample(call: Call, data: Data, name: str) -> Value:
    table = assume_data(data, Form.FRAME)
    if not across_rows(call.get(None, "axis")):
        return Data(table.with_columns(table.columns.some()))
    size, fraction = call.get(0, "n", "withReplacement"), call.get(1, "frac", "fraction")
    replaces = constant(size) is True or call.constant(2, "replace", "with_replacement") is True
    whole = constant(fraction) == 1 or bool(size and size.as_symbolic() == table.rows.length)
    drawn = _drawn(call, table, name, replaces, whole, fraction, size)
    if not table.per_row and (table.columns.only or any(c.tests_missing for c in table.rows.cuts)):
        model_state(call.interp).donors[drawn.rows] = learn(call.interp, table, name)
    return Data(drawn)


@method("sampleBy")
def _stratified_sample(call: Call, data: Data, name: str) -> Value:
    table = assume_data(data, Form.FRAME)
    return Data(_drawn(call, table, name, False, False, call.get(1, "fractions")))


@method("shuffle")
def _shuffle_method(call: Call, data: Data, name: str) -> Value:
    if data.content.is_unknown and has_rows(call.get(0)):
        return _shuffle_in_place(call, name)  # A random generator that came from elsewhere.
    return Data(_drawn(call, data.content, name, False, True))


@function("sklearn", "shuffle resample")
def _resample(call: Call, name: str) -> Value:
    tables = [as_table(call.interp, value) for value in call.args]
    if not tables:
        return Unknown()
    size = call.get(None, "n_samples")
    replaces = name == "resample" and call.constant(None, "replace", default=True) is True
    first = _drawn(call, tables[0], name, replaces, size is None, size)
    cuts = first.rows.cuts_since(tables[0].rows)
    drawn = [Data(table.with_rows(table.rows.take_all(cuts))) for table in tables]
    return drawn[0] if len(drawn) == 1 else list_of(drawn)


def _population(interp: Interpreter, value: Value | None) -> Table:
    """The population of a draw: a table's rows, or the positions `range(n)` for a number `n`."""
    if value and (is_position(value) or (type(value) is Data and value.content.is_unknown)):
        return positions_up_to(interp, ZERO, value.as_symbolic())
    return as_table(interp, value)


@function("numpy torch", "permutation randperm")
def _permutation(call: Call, name: str) -> Value:
    return Data(_drawn(call, _population(call.interp, call.get(0, "x", "n")), name, False, True))


@function("numpy random", "shuffle")
def _shuffle_in_place(call: Call, name: str) -> Value:
    interp, value = call.interp, call.get(0, "x")

    def shuffled(table: Table) -> Table:
        return _drawn(call, table, name, False, True)

    if type(value) is Data:
        interp.heap.write(value, shuffled(value.content))
    elif type(value) is Seq and value.content.rest is not None:
        rest = map_rows(value.content.rest, shuffled)
        interp.heap.write(value, value.content._replace(rest=rest))
    return NONE


@function("numpy random", "choice sample choices")
def _choice(call: Call, name: str) -> Value:
    interp, value, size = call.interp, call.get(0, "a", "population"), call.get(1, "size", "k")
    if value is None or (isinstance(value, (Opaque, Seq)) and not has_rows(value)):
        return opaque(history_of(interp, call.values))
    table = _population(interp, value)
    if table.form is not Form.INDEX and table.columns.only and not table.rows.grouped:
        # Values sampled from a column, as for imputation, are a statistic of that column.
        return Statistic(learn(interp, table, name, form="function"))
    if size is None:
        return element(table)
    by_default = name != "sample"
    replaces = call.constant(2, "replace", default=by_default) is True
    drawn = _drawn(call, table, name, replaces, size.as_symbolic() == table.rows.length, size)
    return Data(drawn) if name == "choice" else Seq(Items(rest=element(drawn)))


@function("numpy torch", "rand randn random random_sample uniform normal randint integers binomial")
def _random_numbers(call: Call, name: str) -> Value:
    interp = call.interp
    takes_bounds = name in ("uniform", "normal", "randint", "integers", "binomial")
    bounds = [*call.args, *filter(None, [call.spread])][:2] if takes_bounds else []
    bounds += [v for key, v in call.keywords.items() if key in ("low", "high", "loc", "scale")]
    if (history := history_of(interp, bounds)) is not None:
        return opaque(history)
    size = call.get(2 if takes_bounds else 0, "size")
    if name in ("rand", "randn") and len(call.args) > 1:
        size = list_of(call.args)
    if size is None:
        return Number()
    if name in ("randint", "integers") and bounds and rows_of_length(bounds[-1].as_symbolic()):
        return Data(_drawn(call, _population(interp, bounds[-1]), name, True, False, size))
    return Data(blank(interp, size).but(term=(RANDOM, interp.site())))


def blank(interp: Interpreter, size: Value | None) -> Table:
    """A new array. If its first dimension is the length of known rows, it has those rows."""
    first = members_of(size)[:1] if size else ()
    rows = rows_of_length(first[0].as_symbolic()) if first else None
    table = source(interp, Form.ARRAY, "blank")
    if type(size) is not Seq or len(size.content.all) == 1:
        node = interp.add_node(Kind.SOURCE, (), table.rows, tag=None if rows else Tag.BLANK)
        table = table.with_columns(Columns({None: node}))
    return table if rows is None else table.with_rows(rows)


def repeat(call: Call, data: Data, name: str, form: Written = "method") -> Value:
    table = data.content
    along_rows = table.term == "index" or call.constant(1, "axis") == 0
    return Data(copied(call.interp, table, name, form) if along_rows else table)


method("repeat")(repeat)
