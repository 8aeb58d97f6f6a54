"""Arithmetic, comparisons and the other operators."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from leaklint.dataflow.nodes import FIRST_LEARNED, Kind, Tag
from leaklint.dataflow.rows import SymbolicInt
from leaklint.interpreter.execution.container_methods import without
from leaklint.interpreter.execution.strings import concatenated, formatted, joined_path
from leaklint.interpreter.values.base import (
    ColumnNames,
    Condition,
    Const,
    External,
    Items,
    Listed,
    Opaque,
    Value,
    constant,
    history_of,
    is_none,
    is_number,
    opaque,
)
from leaklint.interpreter.values.data import Data
from leaklint.interpreter.values.mappings import Map
from leaklint.interpreter.values.numbers import Number
from leaklint.interpreter.values.sequences import Seq, chained
from leaklint.interpreter.values.unions import Maybe, UnionValue

if TYPE_CHECKING:
    from leaklint.interpreter.core import Interpreter


SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.MatMult: "@",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "==",
    ast.Is: "is",
    ast.IsNot: "is",
    ast.In: "in",
    ast.NotIn: "in",
}

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.truediv,
}
_ON_NUMBERS = ARITHMETIC | {"//": operator.floordiv, "%": operator.mod}
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TEXT = (str, PurePosixPath)
_PYTHON_VALUES = (Const, Number, Opaque, Seq, Map, External, UnionValue)


def binary(interp: Interpreter, symbol: str, left: Value, right: Value) -> Value:
    if type(left) is Const and type(right) is Const:
        folded = _fold(symbol, left.value, right.value)
        if type(folded) is Const and (left.setting or right.setting):
            if _tests_setting(symbol, left, right):
                return on_rowless(interp, symbol, (left.undecided(), right.undecided()))
            folded.setting = None if symbol not in _ON_NUMBERS else left.setting or right.setting
        if folded is not None:
            return folded
    if symbol in ("is", "in") and (decided := _test(interp, symbol, left, right)) is not None:
        return decided
    if type(left) is UnionValue and all(type(option) is Const for option in left.options):
        return left.each(interp, lambda option: binary(interp, symbol, option, right))
    if (textual := _on_text(interp, symbol, left, right)) is not None:
        return textual
    if type(left) is Seq or type(right) is Seq or type(left) is Map:
        if (container := _on_containers(interp, symbol, left, right)) is not None:
            return container
    if not (isinstance(left, _PYTHON_VALUES) and isinstance(right, _PYTHON_VALUES)):
        return interp.libraries.operate(interp, symbol, (left, right))
    return on_rowless(interp, symbol, (left, right))


def _tests_setting(symbol: str, left: Const, right: Const) -> bool:
    """Two names from the settings, such as a column and the outcome, are compared as they stand."""
    are_names = isinstance(left.value, str) and (
        (left.setting and right.setting) or Listed in (type(left.setting), type(right.setting))
    )
    return symbol not in _ON_NUMBERS and not are_names and None not in (left.value, right.value)


def negated(interp: Interpreter, value: Value, symbol: str = "not") -> Value:
    if symbol == "not" and (truth := value.truth()) is not None:
        return Const(not truth)
    if not isinstance(value, _PYTHON_VALUES):
        return interp.libraries.operate(interp, "~", (value,))
    if type(value) is Condition and value.outcomes:
        return Condition(outcomes=value.outcomes[::-1])
    if type(value) is Condition and value.compared is not None:
        return Condition(
            value.node, ("not", value.term), subject=value.subject, excluded=value.compared
        )
    return on_rowless(interp, "not", (value,))


def on_rowless(interp: Interpreter, symbol: str, operands: Sequence[Value]) -> Value:
    history = history_of(interp, operands)
    if history and symbol in ("==", ">") and constant(operands[-1]) == 0:
        history = interp.add_node(Kind.COMBINE, (history,), tag=Tag.AGAINST_ZERO)
    size = symbolic_result(symbol, operands)
    if size is not None and history is None:
        return Number(size)
    if symbol in ("in", "==") and len(operands) == 2:
        _, subject, other = term = interp.term(symbol, *operands)
        compared = frozenset(other if isinstance(other, tuple) else [other])
        return Condition(history, term, subject=subject, compared=compared)
    known_as = size if history else interp.term(symbol, *operands)
    is_test = symbol == "not" or symbol in _ORDERINGS
    return Condition(history, known_as) if is_test else opaque(history, known_as)


def symbolic_result(symbol: str, operands: Sequence[Value]) -> SymbolicInt | None:
    """The symbolic result of arithmetic, in case it is used as a size or a position."""
    if symbol not in ARITHMETIC or len(operands) != 2:
        return None
    if any(isinstance(each, (Seq, Map)) or (type(each) is ColumnNames) for each in operands):
        return None
    size: SymbolicInt = ARITHMETIC[symbol](operands[0].as_symbolic(), operands[1].as_symbolic())
    return size


def _fold(symbol: str, left: Any, right: Any) -> Value | None:
    if symbol in ("==", "is"):
        return Const(left == right and (symbol == "==" or type(left) is type(right)))
    if symbol == "in" and isinstance(left, str) and isinstance(right, str):
        return Const(left in right)
    if is_number(left) and is_number(right):
        if symbol in _ORDERINGS:
            return Const(_ORDERINGS[symbol](left, right))
        if symbol in _ON_NUMBERS and (right or symbol in "+-*"):
            return Const(_ON_NUMBERS[symbol](left, right))
        return Number(SymbolicInt.unknown((symbol, left, right)))
    return None


def _test(interp: Interpreter, symbol: str, left: Value, right: Value) -> Value | None:
    if symbol == "is":
        if is_none(right) and not _may_be_none(left):
            return Const(False)
        return Condition(term=interp.term("is", left, right))
    if type(right) is Map and right.setting and right.get(left.key()) is None:
        return Condition(term=("in", interp.flattened(left.key()), right.setting))
    if type(right) is Map and right.truth() is False:
        return Const(False)
    if type(left) is Const and isinstance(right, (Seq, Map)):
        if type(right) is Map and type(entry := right.get(left.key())) is Maybe:
            return negated(interp, entry.is_none())  # Only some branches set the key.
        items = right.items(interp)
        names = [item for item in items.known if type(item) is Const]
        if items.complete and len(names) == len(items.known):
            may_grow = any(type(each.setting) is Listed for each in names) and not left.setting
            if (may_grow and all(each.value != left.value for each in names)) or any(
                _tests_setting("==", left, each) for each in names if left.setting or each.setting
            ):
                return on_rowless(interp, "in", (left.undecided(), right))
            return Const(any(item.key() == left.key() for item in items.known))
    if type(right) is Data and type(left) is not Data and not right.content.per_row:
        return Condition()
    return None


def _may_be_none(value: Value) -> bool:
    if type(value) is Data:
        return value.content.is_unknown
    if isinstance(value, Opaque):
        from_statistic = value.node is not None and value.node.taint >= FIRST_LEARNED
        return not from_statistic
    return isinstance(value, (External, UnionValue))


def _on_text(interp: Interpreter, symbol: str, left: Value, right: Value) -> Value | None:
    first = left.value if type(left) is Const else None
    second = right.value if type(right) is Const else None
    if symbol == "+" and (isinstance(first, _TEXT) or isinstance(second, _TEXT)):
        return concatenated(interp, (left, right))
    if symbol == "/" and (isinstance(first, _TEXT) or isinstance(second, _TEXT)):
        return joined_path(interp, (left, right))
    if symbol == "%" and isinstance(first, str):
        values = right.content.all if type(right) is Seq else (right,)
        return formatted(interp, first.replace("%d", "%s"), "%s", values)
    return None


def _on_containers(interp: Interpreter, symbol: str, left: Value, right: Value) -> Value | None:
    if type(left) is Map:
        return Map(left.content | right.content) if type(right) is Map and symbol == "|" else None
    seq = left if type(left) is Seq else right
    assert type(seq) is Seq
    other = right if seq is left else left
    if type(other) is Data and not other.content.is_unknown:
        return None
    if symbol in ("+", "|") and not isinstance(other, (Const, Number)):
        return Seq(chained(interp, left.items(interp), right.items(interp)), seq.kind)
    if symbol == "-" and type(other) is Seq:
        return Seq(without(interp, left.items(interp), right.items(interp)), seq.kind)
    if symbol == "*" and seq.content.all:
        return Seq(Items(rest=interp.any_of(seq.content.all)), seq.kind)
    return None
