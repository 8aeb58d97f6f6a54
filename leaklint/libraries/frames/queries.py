"""pandas' expressions in strings: `query` and `eval`."""

from __future__ import annotations

import ast

from leaklint import limits
from leaklint.dataflow.columns import Columns
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.rows import PartitionKind
from leaklint.dataflow.table import Form
from leaklint.interpreter.api import Call, Const, Data, Interpreter, Unknown, Value, constant
from leaklint.libraries.frames.row_keys import filtered, take_rows
from leaklint.libraries.frames.storing import result, with_columns_set
from leaklint.libraries.frames.tables import assume_data
from leaklint.libraries.handlers import method

_VARIABLE = "_at_"


@method("query")
def _query(call: Call, data: Data, name: str) -> Value:
    interp, table, text = call.interp, assume_data(data, Form.FRAME), call.argument(0, "expr")
    match _parsed(text):
        case [ast.Expr(value=tree)] if type(test := _evaluated(interp, data, tree)) is Data:
            return result(call, data, take_rows(interp, table, test))
    narrowed = table.with_rows(table.rows.narrow(PartitionKind.UNKNOWN, text.key()))
    return result(call, data, filtered(interp, narrowed, text.history(interp)))


@method("eval")
def _eval(call: Call, data: Data, name: str) -> Value:
    interp, table, lines = call.interp, data.content, _parsed(call.get(0, "expr"))
    if not lines and isinstance(call.constant(0, "expr"), str):
        interp.widen("an `eval` expression could not be read", table.nodes)
        return Data(table.with_columns(Columns.open(interp.add_node(Kind.OPAQUE, ())).some()))
    if not lines:
        return interp.libraries.unknown_call(call, data)
    for line in lines:
        match line:
            case ast.Expr(value=tree):
                return _evaluated(interp, data, tree)
            case ast.Assign(targets=[ast.Name(id=label)], value=tree):
                column = _evaluated(interp, Data(table), tree)
                table = with_columns_set(interp, table, Const(label), column)
    return result(call, data, table)


def _parsed(value: Value | None) -> list[ast.stmt]:
    text = constant(value)
    if not isinstance(text, str) or len(text) > limits.QUERY_LENGTH or "\\" in text:
        return []
    lines = (line.strip() for line in text.replace("@", _VARIABLE).splitlines())
    try:
        return ast.parse("\n".join(lines)).body
    except (SyntaxError, ValueError):
        return []


def _evaluated(interp: Interpreter, data: Data, tree: ast.expr) -> Value:
    """Evaluate a `query` or `eval` expression. Names are columns, and `@name` is a variable."""

    def meaning(name: str) -> Value:
        if name.startswith(_VARIABLE):
            return interp.scope.find(interp, name.removeprefix(_VARIABLE)) or Unknown()
        return data.item(interp, Const(name))

    return interp.evaluate_embedded(tree, meaning)
