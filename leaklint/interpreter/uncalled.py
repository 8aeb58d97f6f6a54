"""Run the functions and classes that nothing calls, on fresh rows."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from functools import partial

from leaklint.dataflow.events import Split
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.roles import Purpose, purpose_in, purpose_of_flag
from leaklint.dataflow.rows import Partition, PartitionKind, Rows
from leaklint.dataflow.site import Site
from leaklint.dataflow.table import Form
from leaklint.interpreter.allowance import Allowance
from leaklint.interpreter.core import Interpreter
from leaklint.interpreter.execution.classes import Class, Instance
from leaklint.interpreter.execution.functions import Function
from leaklint.interpreter.execution.imports import Imported
from leaklint.interpreter.programs import bounded, keep
from leaklint.interpreter.values.base import (
    NOT_CONSTANT,
    Call,
    Const,
    External,
    Reason,
    Unknown,
    Value,
    constant,
)
from leaklint.interpreter.values.data import Data, source
from leaklint.source.names import mentions

_TEST_FILE = re.compile(r"test_.*|.*_test|conftest")
_FLAG_NAMES = ("flag", "mode", "part", "period", "phase", "split", "stage", "subset")
_SCALARS = frozenset(f"builtins.{name}" for name in ("bool", "float", "int", "str"))


def run_uncalled(interp: Interpreter) -> None:
    """Analyse each function and class that the program never used, callers before their helpers."""
    really_called = dict(interp.called)
    done: set[ast.AST] = set()
    while pending := [
        definition
        for node, definition in interp.defined.items()
        if node not in done and (node not in interp.called or isinstance(definition, Class))
    ]:
        for definition in _callers_first(pending):
            done.add(definition.syntax)
            if not interp.libraries.includes_tests and _is_unit_test(interp, definition):
                is_test = isinstance(definition, Class) or definition.name.lower().startswith(
                    "test"
                )
                interp.tests_skipped += is_test
                continue
            if isinstance(definition, Class):
                _try_class(interp, definition)
            elif definition.syntax not in interp.called:
                _in_isolation(interp, definition, partial(_try_function, interp, definition))
    interp.called = really_called | {
        n: d for n, d in interp.called.items() if d not in interp.tried
    }


def _is_unit_test(interp: Interpreter, definition: Function | Class) -> bool:
    """Whether pytest or unittest would collect it. A script that is named `test.py` is neither."""
    name, file = getattr(definition.syntax, "name", ""), interp.entry
    if isinstance(definition, Class) and any(
        each.endswith("TestCase") for each in definition.externals
    ):
        return True
    if {"test", "tests"}.intersection(file.parts[-3:-1]) or file.name == "conftest.py":
        # Helpers and fixtures belong to the tests.
        return _TEST_FILE.fullmatch(file.stem) is not None
    return (
        name.startswith(("test", "Test"))
        and bool(_TEST_FILE.fullmatch(file.stem))
        and _asserts(definition)
    )


def _asserts(definition: Function | Class) -> bool:
    """`def test_model()` in `test_model.py` may as well evaluate a model, and print its score."""
    return any(
        isinstance(each, ast.Assert)
        or re.match("assert|raises$", getattr(each, "attr", None) or getattr(each, "id", ""))
        for each in ast.walk(definition.syntax)
    )


def _callers_first(definitions: list[Function | Class]) -> list[Function | Class]:
    if len(definitions) < 2:
        return definitions
    mentioned = set().union(*(mentions(each.syntax) for each in definitions))
    return sorted(definitions, key=lambda each: getattr(each.syntax, "name", None) in mentioned)


def _reaching_entry(interp: Interpreter, methods: list[Function]) -> list[Function]:
    """The methods that this file defines, and the inherited ones that may run one of them.

    The rest are tried in their own file. Those that fit give the others their state.
    """
    names = {each.name for each in methods if each.cell.path == interp.entry}
    while new := {each.name for each in methods if names & mentions(each.syntax)} - names:
        names |= new
    return [each for each in methods if each.name in names or each.name == "fit"]


def _in_isolation(interp: Interpreter, function: Function, work: Callable[[], object]) -> None:
    """Run a synthetic call within the limits, and then undo its writes to the heap."""

    def then_undo() -> None:
        mark = interp.heap.mark()
        interp.context.allowance = Allowance()
        try:
            work()
        finally:
            interp.heap.undo(mark)

    bounded(interp, Site(function.cell, function.syntax), then_undo)


def _try_function(interp: Interpreter, function: Function, *receiver: Value) -> None:
    interp.tried.add(function)
    interp.cell, interp.syntax = function.cell, function.syntax
    names = function.parameters[len(receiver) :]
    arguments = _fresh_arguments(interp, function, names)
    for flags in _flag_values(interp, function):
        given = [flags.get(name, each) for name, each in zip(names, arguments, strict=True)]
        interp.cell, interp.syntax = function.cell, function.syntax
        result = function.call(Call(interp, [*receiver, *given], {}, Unknown(Reason.NOT_GIVEN)))
        interp.use(result)
        keep(interp, [result, *receiver, *arguments])


def _flag_values(interp: Interpreter, function: Function) -> list[dict[str, Value]]:
    """A function that picks its part by a flag, such as `split="train"`, is tried for each part."""
    spelled: dict[Purpose | None, object] = {}
    for name in function.parameters:
        default = constant(function.defaults.get(name), NOT_CONSTANT)
        if isinstance(default, bool) and purpose_of_flag(name, default) is not None:
            return [{name: Const(True)}, {name: Const(False)}]
        is_flag = purpose_of_flag(name, default) is not None
        if is_flag or name in _FLAG_NAMES:
            definition = function.owner.syntax if function.owner else function.syntax
            interp.project.note_function((*function.identity[:2], definition.lineno))
            for each in ast.walk(definition):
                if isinstance(each, ast.Constant) and isinstance(each.value, str):
                    spelled.setdefault(purpose_of_flag(name, each.value), each.value)
            if Purpose.TRAINING in spelled:
                spelled.setdefault(Purpose.TEST if is_flag else None, "test")
                return [{name: Const(spelled[each])} for each in Purpose if each in spelled]
    return [{}]


def _try_class(interp: Interpreter, definition: Class) -> None:
    """Call the uncalled methods on one new instance, callers first and then in source order."""
    members = {
        name: definition.find(name)
        for ancestor in definition.order[::-1]
        for name in ancestor.members.variables
    }
    for ancestor in definition.order:  # Their bodies decide what is tried, even if they never run.
        for member in ancestor.members.values():
            if isinstance(member, Function):
                interp.project.note_function(member.identity)
    methods = [member for member in members.values() if isinstance(member, Function)]
    # Inherited methods run again, since they may act differently on each subclass's state.
    used = dict(interp.called) if definition.syntax in interp.called else {}
    unused = [method for method in _reaching_entry(interp, methods) if method.syntax not in used]
    if not unused:
        return

    def work() -> None:
        instance = Instance(definition)
        initialiser = members.get("__init__")
        if isinstance(initialiser, Function):
            _try_function(interp, initialiser, instance)
        for method in _callers_first(list(unused)):
            if isinstance(method, Function) and method.syntax not in interp.called:
                receivers = {"static": (), "class": (definition,)}.get(method.binding, (instance,))
                _try_function(interp, method, *receivers)

    interp.called, before = {}, interp.called
    _in_isolation(interp, unused[0], work)
    interp.called = before | interp.called


def _fresh_arguments(interp: Interpreter, function: Function, names: list[str]) -> list[Value]:
    """Fresh rows for each parameter. Only here do names tell training from held-out rows."""
    kinds = {
        each.arg: _annotated(interp, function, each.annotation)
        for each in ast.walk(function.syntax.args)
        if isinstance(each, ast.arg) and each.annotation
    }
    forms = {
        name: interp.libraries.form_of(kind.name)
        for name, kind in kinds.items()
        if isinstance(kind, External)
    }
    tables = [
        interp.untraced(
            source(interp, forms.get(name, Form.UNKNOWN), "parameter", name), Reason.NOT_GIVEN
        )
        for name in names
    ]
    sides = [purpose_in(name) for name in names]
    if Purpose.TRAINING in sides and len(set(sides) - {None}) > 1:
        partition, whole = Partition(PartitionKind.UNKNOWN), Rows("parameter")
        for number, side in enumerate(sides):
            if side is not None:
                rows = whole.take(partition.side(int(side)))
                rows.name = rows.name or names[number]
                tables[number] = tables[number].with_rows(rows)
        split = Split(
            Kind.SPLIT,
            interp.site(),
            rows=whole,
            partition=partition,
            sides=len(Purpose),
            tables=(),
            what=function.name,
            shuffled=False,
            grouped=None,
            assumed_for=function.identity,
        )
        interp.add(split)
    return [
        _instance_of(interp, kinds.get(name)) or Data(table)
        for name, table in zip(names, tables, strict=True)
    ]


def _annotated(interp: Interpreter, function: Function, annotation: ast.expr) -> Value | None:
    """The one class that an annotation names, in quotes or not, and with or without `None`."""
    match annotation:
        case ast.Constant(value=str(text)):
            try:
                options = [ast.parse(text.strip(), mode="eval").body]
            except (SyntaxError, ValueError):
                return None
        case ast.BinOp(left=left, right=right):
            options = [left, right]
        case ast.Subscript(value=ast.Name(id=kind) | ast.Attribute(attr=kind), slice=inner):
            options = getattr(inner, "elts", [inner]) if kind in ("Optional", "Union") else []
        case ast.Name(id=name):
            value = function.scope.find(interp, name) or External(f"builtins.{name}")
            return value.resolve(interp) if type(value) is Imported else value
        case ast.Attribute(value=owner, attr=name):
            module = _annotated(interp, function, owner)
            return module and module.attribute(interp, name)
        case _:
            return None
    options = [each for each in options if getattr(each, "value", each) is not None]
    return _annotated(interp, function, options[0]) if len(options) == 1 else None


def _instance_of(interp: Interpreter, kind: Value | None) -> Value | None:
    """An argument of a class that is not data."""
    if isinstance(kind, External) and kind.name in _SCALARS:
        return Unknown(Reason.NOT_GIVEN)
    if not isinstance(kind, Class):
        return None
    # The caller may have used the object already, so its attributes stay unknown.
    return Instance(kind)
