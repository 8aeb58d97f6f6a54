"""Arithmetic, comparisons and matrix products of data."""

from __future__ import annotations

from leaklint.dataflow.nodes import Node
from leaklint.dataflow.rows import Comparison, PartitionKind, within
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.interpreter.api import (
    Call,
    Data,
    Interpreter,
    Seq,
    Unknown,
    Value,
    history_of,
    opaque,
)
from leaklint.libraries.frames.conversions import TENSORS
from leaklint.libraries.frames.elementwise import combined, operate
from leaklint.libraries.frames.masks import told_by, two_sided
from leaklint.libraries.frames.row_keys import keyed_mask
from leaklint.libraries.frames.statistics import reduced
from leaklint.libraries.frames.storing import result
from leaklint.libraries.frames.tables import as_table, assume_data, blended, has_rows, members_of
from leaklint.libraries.handlers import function, method

_SYMBOLS = {
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "not_": "~",
    "logical_not": "~",
    "invert": "~",
    "logical_and": "&",
    "logical_or": "|",
}


@method("abs round log log1p exp sqrt pow clip clamp add sub mul div subtract multiply divide")
@method("truediv floordiv mod radd rsub rmul rdiv lt le gt ge eq ne sigmoid softmax not_")
def _arithmetic(call: Call, data: Data, name: str) -> Value:
    interp = call.interp
    settings = [call.keywords.get(key) for key in ("axis", "inplace")]
    given = [value for value in call.values if value not in settings]
    if name == "subtract" and len(call.values) == 1 and _is_part_of(given, data.content):
        return data.method(call, "exceptAll")
    if name == "add" and data.content.is_unknown:
        # More likely a layer or a member of a set.
        return interp.libraries.unknown_call(call, data)
    if name == "ne":
        return operate(interp, "~", [operate(interp, "==", [data, *given[:1]])])
    changed = operate(interp, _SYMBOLS.get(name, name), [Data(assume_data(data)), *given])
    return result(call, data, changed.content) if type(changed) is Data else changed


def _is_part_of(given: list[Value], frame: Table) -> bool:
    """Spark's `subtract` removes rows. In pandas, to subtract some of them would leave gaps."""
    part = given[0].content if given and type(given[0]) is Data else None
    if part is None or part.per_row or part.rows.grouped or Form.SERIES in (part.form, frame.form):
        return False
    return part.rows is not frame.rows and within(part.rows, frame.rows)


@function(TENSORS, "log log1p log2 log10 exp expm1 sqrt cbrt square power pow abs absolute fabs")
@function(TENSORS, "sin cos tan tanh arcsinh arctan arctan2 floor ceil round around rint sign")
@function(TENSORS, "add subtract multiply divide true_divide mod maximum minimum digitize")
@function(TENSORS, "logical_not invert logical_and logical_or isfinite isinf equal eq clip clamp")
@function(TENSORS, "flip fliplr rot90 pad select sigmoid softmax log_softmax searchsorted")
@function("math", "log log1p log2 log10 exp sqrt pow fabs")
@function("scipy", "expit logit softmax")
@function("builtins", "abs pow bool")
def _elementwise(call: Call, name: str) -> Value:
    operands: list[Value] = []
    for value in call.values:
        if type(value) is Seq and has_rows(value):
            operands.append(Data(as_table(call.interp, value)))
        else:
            operands.extend(members_of(value))
    return operate(call.interp, _SYMBOLS.get(name, name), operands)


@method("between is_between")
def _between(call: Call, data: Data, name: str) -> Value:
    interp = call.interp
    low, high = call.argument(0, "left"), call.argument(1, "right")
    tests = [operate(interp, ">=", [data, low]), operate(interp, "<=", [data, high])]
    return operate(interp, "&", tests)


@method("isin is_in")
def _isin(call: Call, data: Data, name: str) -> Value:
    interp, table, values = call.interp, assume_data(data), call.argument(0, "values", "other")
    form = Form.SERIES if table.form is Form.INDEX else table.form
    if has_rows(values) and (members := as_table(interp, values)).rows.divided:
        tested = combined(interp, table, [opaque(_ranking_of(interp, members))])
        return Data(tested.but(form=form, mask=keyed_mask(interp, table, members)))
    test = Comparison(data.key(), "in", values.key())
    mask = told_by(interp, table, two_sided(interp, PartitionKind.PREDICATE, test))
    tested = combined(interp, table, [] if has_rows(values) else [values])
    return Data(tested.but(form=form, mask=mask))


def _ranking_of(interp: Interpreter, members: Table) -> Node | None:
    """The history of some groups, if a statistic picked them and not a split."""
    rows = members.rows
    kinds = PartitionKind.PREDICATE, PartitionKind.POSITION, PartitionKind.GROUPING
    if rows.grouped and rows.cut and rows.cut.partition.kind in kinds and not rows.shuffled:
        return merge_history(interp, members.columns.node(interp), members.filtering)
    return None


@method("dot mm matmul")
def _dot(call: Call, data: Data, name: str) -> Value:
    return product(call.interp, data, call.args[0]) if call.args else data


@function(TENSORS, "dot matmul mm")
def _dot_function(call: Call, name: str) -> Value:
    return product(call.interp, *call.args[:2]) if len(call.args) > 1 else Unknown()


def product(interp: Interpreter, left: Value, right: Value) -> Value:
    """A matrix product, which sums over the rows of `right` if they are the columns of `left`."""
    first = left.content if type(left) is Data else None
    second = right.content if type(right) is Data else None
    if first and second and first.rows.transposes is second.rows:
        return reduced(interp, second, "dot", form="function", position=1)
    is_data = second and not second.is_unknown
    if first is None or (second and is_data and (first.is_unknown or second.rows.transposes)):
        left, right, first = right, left, second
    if first is None:
        return opaque(history_of(interp, (left, right)))
    return Data(combined(interp, blended(interp, first), [opaque(right.history(interp))]))
