"""Store a value in a name, an attribute, an item or a pattern of them."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from leaklint.dataflow.roles import Purpose
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.execution.operators import SYMBOLS, binary
from leaklint.interpreter.values.base import Const, Items, Value, constant
from leaklint.interpreter.values.data import Data
from leaklint.interpreter.values.mappings import Map
from leaklint.interpreter.values.numbers import Number
from leaklint.interpreter.values.sequences import Seq, extend, unpacked
from leaklint.interpreter.values.unions import not_none

if TYPE_CHECKING:
    from leaklint.interpreter.core import Interpreter


_NOT_THE_ROWS_THEMSELVES = (Form.INDEX, Form.PREDICTIONS, Form.ERRORS)


def _name_rows(interp: Interpreter, table: Table, name: str) -> None:
    """Name rows after the first variable that holds them, preferring a table to a column."""
    rows = table.rows
    if rows.named_by_table or table.per_row or table.form in _NOT_THE_ROWS_THEMSELVES:
        return
    rows.named_by_table = table.form is not Form.SERIES
    if rows.name is None or rows.named_by_table:
        rows.name = name
        rows.name_home = interp.cell.path, interp.stack


def _note_holder(interp: Interpreter, table: Table, target: ast.expr) -> None:
    name = target.id if type(target) is ast.Name else None
    (interp.graph.discarded if name == "_" else interp.graph.wanted).add(table.rows)
    if name and name != "_":
        _name_rows(interp, table, name)


def assign(interp: Interpreter, target: ast.expr, value: Value) -> None:
    if interp.context.guard and (choice := interp.context.choice):
        value = value.influenced(interp, choice)
    if type(data := not_none(value)) is Data:
        _note_holder(interp, data.content, target)
    if type(target) is ast.Name:
        interp.scope.bind(interp, target.id, value)
        interp.note_name(target.id, value)
        _note_counterpart(interp, target.id, value)
    elif isinstance(target, (ast.Tuple, ast.List)):
        interp.syntax = target
        for element, part in zip(target.elts, _parts(interp, target.elts, value), strict=True):
            assign(interp, element.value if isinstance(element, ast.Starred) else element, part)
    elif isinstance(target, ast.Attribute):
        owner = interp.evaluate(target.value)
        interp.syntax = target
        owner.set_attribute(interp, target.attr, value)
        if type(owner) is not Data:
            interp.note_name(target.attr, value)
    elif isinstance(target, ast.Subscript):
        owner, key = interp.evaluate(target.value), interp.evaluate(target.slice)
        interp.syntax = target
        owner.set_item(interp, key, value)
        if type(owner) is Data and type(target.value) is ast.Name:
            interp.note_name(target.value.id, owner)
        elif isinstance(name := constant(key), str):
            interp.note_name(name, value)


def _parts(interp: Interpreter, targets: list[ast.expr], value: Value) -> list[Value]:
    star = next((i for i, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
    value = not_none(value)
    if star is None:
        return unpacked(interp, value, len(targets))
    items = value.items(interp)
    if items.rest is not None or len(items.known) < len(targets) - 1:
        parts = unpacked(interp, value, len(targets))
        parts[star] = Seq(Items(rest=parts[star]))
        return parts
    end = len(items.known) - (len(targets) - star - 1)
    return [*items.known[:star], Seq(Items(items.known[star:end])), *items.known[end:]]


def augment(interp: Interpreter, node: ast.AugAssign) -> None:
    """`target += value`, which changes a list, a dictionary or data in place."""
    old, value = interp.evaluate(node.target), interp.evaluate(node.value)
    interp.syntax = node
    if type(old) is Seq and old.kind == "list" and isinstance(node.op, ast.Add):
        extend(interp, old, value)
        return
    new = binary(interp, SYMBOLS[type(node.op)], old, value)
    if interp.context.open_loop and type(old) is Const and isinstance(constant(new), int):
        new = Number()  # A count in a loop of unknown length is unknown.
    whole_array = (
        type(old) is Data and old.content.form is not Form.UNKNOWN and not old.content.per_row
    )
    if whole_array and isinstance(node.target, ast.Name):
        old.set_item(interp, Const(Ellipsis), new)
    elif type(old) is Map and type(new) is Map:
        interp.heap.write(old, new.content)
    else:
        assign(interp, node.target, new)


def delete(interp: Interpreter, target: ast.expr) -> None:
    if isinstance(target, ast.Name):
        interp.scope.bind(interp, target.id, None)
    elif isinstance(target, ast.Subscript):
        owner, key = interp.evaluate(target.value), interp.evaluate(target.slice)
        interp.syntax = target
        owner.delete_item(interp, key)
    elif isinstance(target, ast.Attribute):
        interp.evaluate(target.value).delete_attribute(interp, target.attr)
    elif isinstance(target, (ast.Tuple, ast.List)):
        for element in target.elts:
            delete(interp, element)


def _note_counterpart(interp: Interpreter, name: str, value: Value) -> None:
    """Beside `features_test`, a plain `features` from another file is for training."""
    plain = name.removesuffix("_test").removeprefix("test_")
    other = interp.scope.get(plain) if plain != name else None
    if type(value) is Data and type(other) is Data:
        files = other.content.rows.sources
        if files.isdisjoint(value.content.rows.sources) and files <= interp.graph.read_at.keys():
            interp.note_name(plain, other, Purpose.TRAINING)
