"""Operations in which each row of the result comes from the same row of the operands."""

from __future__ import annotations

from collections.abc import Sequence

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.events import Effect
from leaklint.dataflow.nodes import Kind, Node, Tag
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.interpreter.api import (
    Const,
    Data,
    Interpreter,
    Opaque,
    Statistic,
    Unknown,
    Value,
    on_rowless,
    symbolic_result,
)
from leaklint.libraries.frames.masks import mask_made_by
from leaklint.libraries.frames.tables import (
    columns_entering,
    contribution,
    lagged,
    main_table,
    table_of,
)

_ENTERS_AS = {
    symbol: tag
    for tag, symbols in (
        (Tag.SHIFT, "+ - add sub subtract"),
        (Tag.SCALE, "* / // mul div multiply divide truediv true_divide"),
        (Tag.THRESHOLD, "< <= > >= == !="),
    )
    for symbol in symbols.split()
}


def operate(interp: Interpreter, symbol: str, operands: Sequence[Value]) -> Value:
    if symbol == "==":
        # Comparing with each category in a loop only groups rows, and learns nothing.
        operands = [_without_history(operand) for operand in operands]
    data = [operand for operand in operands if type(operand) is Data]
    main = main_table(each.content for each in data)
    if main is None:
        return on_rowless(interp, symbol, operands)
    first = next(each for each in data if each.content is main)
    others = [operand for operand in operands if operand is not first]
    is_setting = main.is_unknown and main.rows.cut is not None and not main.columns.only
    if is_setting and any(isinstance(other, Opaque) and other.node for other in others):
        return on_rowless(interp, symbol, operands)
    if symbol in _ENTERS_AS:
        others = [_tagged(interp, other, _ENTERS_AS[symbol]) for other in others]
    result = (symbol == "-" and _sum_of_earlier(interp, data)) or combined(interp, main, others)
    size = symbolic_result(symbol, operands) if main.form in (Form.UNKNOWN, Form.INDEX) else None
    term = size or interp.term(symbol, *operands)
    mask = mask_made_by(interp, symbol, operands, first)
    form = Form.ARRAY if result.form is Form.INDEX and mask else result.form
    return Data(result.but(term=term, mask=mask, form=form))


def _tagged(interp: Interpreter, value: Value, tag: Tag) -> Value:
    if type(value) is not Statistic:
        return value
    return Statistic(interp.add_node(Kind.COMBINE, (value.node,), tag=tag))


def _sum_of_earlier(interp: Interpreter, operands: Sequence[Data]) -> Table | None:
    """Recognise `x.cumsum() - x`, which depends only on earlier rows."""
    total, own = (each.content.columns.only for each in (operands[0], operands[-1]))
    if total is None or own is None or total.tag is not Tag.RUNNING_SUM or total.parents != (own,):
        return None
    table = operands[0].content
    return table.with_columns(lagged(interp, table.columns.map(lambda _: own), table.rows))


def _without_history(value: Value) -> Value:
    if type(value) is Data and value.content.per_row and value.content.rows.grouped:
        return Unknown(term=value.key())
    return value


def combined(
    interp: Interpreter,
    main: Table,
    others: Sequence[Value],
    effect: Effect = "values",
    keeps: bool = False,
) -> Table:
    """The result of an elementwise operation on `main` and other data or statistics.

    With `keeps`, each column keeps its identity even when other data is combined into it.
    """
    columns, form = main.columns, main.form
    for other in others:
        if type(other) is Const:
            continue
        table = table_of(interp, other)
        if table is not None and table.columns is main.columns:
            continue
        if table is not None and table.per_row and main.per_row and main.rows.trails(table.rows):
            # `x[i - 1] + y[i]` belongs to the later row.
            columns, main = lagged(interp, columns, main.rows.parent), main.with_rows(table.rows)
        if table is not None and not table.is_unknown:
            form = _form_of_both(form, table.form)
        if table is not None and not (columns.only or table.columns.only or table.is_unknown):
            columns = _by_name(interp, columns, columns_entering(interp, table, main.rows, effect))
        elif (node := contribution(interp, other, main.rows, effect)) is not None:
            changes = keeps or node.kind is Kind.APPLY
            columns = _each(interp, columns, node, Kind.CHANGE if changes else Kind.COMBINE)
    return main.with_columns(columns, form)


def _each(interp: Interpreter, columns: Columns, other: Node, kind: Kind) -> Columns:
    return columns.map(lambda node: node if node is other else interp.add_node(kind, (node, other)))


def _by_name(interp: Interpreter, columns: Columns, other: Columns) -> Columns:
    def meet(node: Node, theirs: Node | None) -> Node:
        if theirs is None or theirs is node:
            return node
        return interp.add_node(Kind.CHANGE, (node, theirs))

    extra = (node for label, node in other.named.items() if not columns.may_have(label))
    unmatched = merge_history(interp, *extra)
    hidden = unmatched and interp.add_node(Kind.OPAQUE, (unmatched,))
    named = {
        label: meet(meet(node, other.get(interp, label) if other.may_have(label) else None), hidden)
        for label, node in columns.named.items()
    }
    for label, theirs in other.named.items():
        if label not in named and columns.may_have(label):
            named[label] = meet(columns.get(interp, label), theirs)
    rest = columns.rest and meet(meet(columns.rest, other.rest), hidden)
    return Columns(named, rest, columns.dropped, columns.certain)


def _form_of_both(mine: Form, theirs: Form) -> Form:
    if Form.ERRORS in (mine, theirs) or (mine is Form.PREDICTIONS) != (theirs is Form.PREDICTIONS):
        return Form.ERRORS
    return mine
