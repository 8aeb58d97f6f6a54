"""Execute statements. A handler returns False if the next statement is not reached."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from leaklint.dataflow.events import Predict
from leaklint.dataflow.graph import upstream
from leaklint.dataflow.nodes import PREDICTED
from leaklint.dataflow.rows import as_alternatives
from leaklint.interpreter.context import Exits
from leaklint.interpreter.core import STATEMENTS, Interpreter
from leaklint.interpreter.execution import assignment, classes, control, functions, imports, loops
from leaklint.interpreter.execution.operators import binary
from leaklint.interpreter.values.base import (
    NEVER,
    NONE,
    TRUE,
    Condition,
    Items,
    Opaque,
    Unknown,
    Value,
    is_none,
)
from leaklint.interpreter.values.data import Data
from leaklint.interpreter.values.sequences import Seq, tuple_of


def _expression(interp: Interpreter, node: ast.Expr) -> bool:
    value = interp.evaluate(node.value)
    shown = interp.cell.displays_values or type(node.value) is not ast.Call
    if shown and isinstance(value, (Data, Opaque)):
        interp.use(value)
    return value is not NEVER


def _assign(interp: Interpreter, node: ast.Assign) -> None:
    value = interp.evaluate_optional(node.value)
    for target in node.targets:
        assignment.assign(interp, target, value)


def _annotated(interp: Interpreter, node: ast.AnnAssign) -> None:
    if node.value is not None:
        assignment.assign(interp, node.target, interp.evaluate_optional(node.value))


def _delete(interp: Interpreter, node: ast.Delete) -> None:
    for target in node.targets:
        assignment.delete(interp, target)


def _if(interp: Interpreter, node: ast.If) -> bool:
    test = interp.evaluate_test(node.test)
    interp.syntax = node.test
    return control.branch(
        interp, test, lambda: interp.execute(node.body), lambda: interp.execute(node.orelse)
    )


def _for(interp: Interpreter, node: ast.For) -> bool:
    iterable = interp.evaluate(node.iter)
    interp.syntax = node.iter
    alive = loops.loop(
        interp, iterable.items(interp), node.target, lambda: interp.execute(node.body)
    )
    return alive and _maybe(interp, node.orelse)


def _while(interp: Interpreter, node: ast.While) -> bool:
    counters = tuple_of(loops.forget_counts(interp, node))
    interp.syntax = node.test

    def iteration() -> bool:
        return interp.evaluate_test(node.test).truth() is False or interp.execute(node.body)

    return loops.loop(interp, Items(rest=counters), None, iteration) and _maybe(interp, node.orelse)


def _maybe(interp: Interpreter, body: Sequence[ast.stmt]) -> bool:
    return not body or control.branch(
        interp, Condition(), lambda: interp.execute(body), lambda: True
    )


def _jump(interp: Interpreter, node: ast.Break | ast.Continue) -> bool:
    if interp.context.loop is None:
        return True
    breaks, continues = interp.context.loop
    if isinstance(node, ast.Break) and (choice := interp.context.choice):
        # Stopping because of a score chooses how long the scored model is trained.
        for each in upstream([choice], PREDICTED):
            if isinstance(each, Predict) and isinstance(each.model, Value):
                each.model.influenced(interp, choice)
    (breaks if isinstance(node, ast.Break) else continues).take(interp)
    return False


def _raise(interp: Interpreter, node: ast.Raise) -> bool:
    functions.raised(interp)
    return False


def _try(interp: Interpreter, node: ast.Try) -> bool:
    def recover(handler: ast.ExceptHandler) -> Value | None:
        if handler.name:
            interp.scope.bind(interp, handler.name, Unknown())
        return NONE if interp.execute(handler.body) else None

    handlers = {each: partial(recover, each) for each in node.handlers}

    def attempt() -> Value | None:
        return NONE if _catching(interp, node.body, node.orelse, [*handlers.values()]) else None

    # Any statement may raise. But after a handler that only reports the error, the code that
    # follows would lack what the body computes, and a second way to import gives the same thing.
    may_fail = _failure_is_expected(interp, [*node.body, *node.orelse])
    fallbacks = [
        run for each, run in handlers.items() if may_fail or any(map(_does_work, each.body))
    ]
    imported = [line for line in node.body if isinstance(line, (ast.Import, ast.ImportFrom))]
    if fallbacks and len(imported) < len(node.body):
        alive = interp.fork(as_alternatives([attempt, *fallbacks])) is not None
    else:
        alive = attempt() is not None
        if fallbacks and any(imports.failed(interp, line) for line in imported):
            fallbacks[0]()
    return interp.execute(node.finalbody) and alive


def _failure_is_expected(interp: Interpreter, body: Sequence[ast.stmt]) -> bool:
    """Whether the code after a body is written for its failure: it leaves, or replaces a None."""

    def held(target: ast.expr) -> Value | None:
        match target:
            case ast.Name(id=name):
                return interp.scope.find(interp, name)
            case ast.Attribute(value=owner, attr=name):
                return (
                    it.attributes.get(name) if type(it := held(owner)) is classes.Instance else None
                )
        return None

    targets = (each for line in body if isinstance(line, ast.Assign) for each in line.targets)
    return isinstance(body[-1], (ast.Return, ast.Continue, ast.Break)) or any(
        value is not None and is_none(value) for value in map(held, targets)
    )


def _catching(
    interp: Interpreter,
    body: Sequence[ast.stmt],
    orelse: Sequence[ast.stmt],
    handlers: Sequence[Callable[[], Value | None]],
) -> bool:
    """Run a body, and then the handlers from the state of each `raise` in it."""
    context, raised, done = interp.context, Exits(interp), Exits(interp)
    outer = context.handlers
    context.handlers = raised if handlers else outer
    ended = interp.execute(body)
    context.handlers = outer
    ended = ended and interp.execute(orelse)
    if not raised.states:
        return ended
    if ended:
        done.take(interp)
    raised.arrive(interp, False)
    return done.arrive(interp, interp.fork(as_alternatives(handlers)) is not None)


def _does_work(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"))):
            return False
    return not isinstance(statement, (ast.Pass, ast.Raise, ast.Continue, ast.Break))


def _with(interp: Interpreter, node: ast.With) -> bool:
    for item in node.items:
        value = interp.evaluate(item.context_expr)
        if isinstance(value, classes.Instance) and value.defines("__enter__"):
            value = interp.invoke(value.attribute(interp, "__enter__"))
        elif type(value) is Seq and value.content.all:
            value = value.content.all[0]  # What a context manager's generator yields.
        if item.optional_vars is not None:
            assignment.assign(interp, item.optional_vars, value)
    if not any(map(_suppresses, node.items)):
        return interp.execute(node.body)

    def attempt() -> Value | None:
        return NONE if _catching(interp, node.body, [], [lambda: NONE]) else None

    if _failure_is_expected(interp, node.body):
        return interp.fork(as_alternatives([attempt, lambda: NONE])) is not None
    return attempt() is not None


def _suppresses(item: ast.withitem) -> bool:
    match item.context_expr:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name in ("suppress", "raises", "assertRaises")
    return False


def _match(interp: Interpreter, node: ast.Match) -> bool:
    subject = interp.evaluate(node.subject)

    def from_case(number: int) -> bool:
        if number == len(node.cases):
            return True
        case = node.cases[number]
        test = matches(interp, case.pattern, subject)
        if case.guard is not None and test.truth() is not False:
            test = Condition(interp.evaluate(case.guard).history(interp))
        return control.branch(
            interp, test, lambda: interp.execute(case.body), lambda: from_case(number + 1)
        )

    return from_case(0)


def _declare(interp: Interpreter, node: ast.Global | ast.Nonlocal) -> None:
    for name in node.names:
        interp.scope.declare_outer(name, is_global=isinstance(node, ast.Global))


def _function(interp: Interpreter, node: ast.FunctionDef) -> None:
    interp.scope.bind(
        interp, node.name, functions.decorated(interp, node, functions.define(interp, node))
    )


def _class(interp: Interpreter, node: ast.ClassDef) -> None:
    interp.scope.bind(
        interp, node.name, functions.decorated(interp, node, classes.define(interp, node))
    )


STATEMENTS |= {
    ast.Expr: _expression,
    ast.Assign: _assign,
    ast.AnnAssign: _annotated,
    ast.AugAssign: assignment.augment,
    ast.Delete: _delete,
    ast.If: _if,
    ast.For: _for,
    ast.AsyncFor: _for,
    ast.While: _while,
    ast.Break: _jump,
    ast.Continue: _jump,
    ast.Return: functions.leave,
    ast.Raise: _raise,
    ast.Try: _try,
    ast.TryStar: _try,
    ast.With: _with,
    ast.AsyncWith: _with,
    ast.Match: _match,
    ast.Global: _declare,
    ast.Nonlocal: _declare,
    ast.FunctionDef: _function,
    ast.AsyncFunctionDef: _function,
    ast.ClassDef: _class,
    ast.Import: imports.import_modules,
    ast.ImportFrom: imports.import_names,
}


def matches(interp: Interpreter, pattern: ast.pattern, subject: Value) -> Value:
    match pattern:
        case ast.MatchValue(value=value):
            return binary(interp, "==", subject, interp.evaluate(value))
        case ast.MatchOr(patterns=options):
            truths = {matches(interp, option, subject).truth() for option in options}
            return TRUE if True in truths else NONE if truths == {False} else Condition()
        case ast.MatchAs(pattern=inner, name=name):
            if name:
                interp.scope.bind(interp, name, subject)
            return TRUE if inner is None else matches(interp, inner, subject)
    for name in _captured_names(pattern):
        interp.scope.bind(interp, name, interp.unknown())
    return Unknown()


@lru_cache(maxsize=256)
def _captured_names(pattern: ast.pattern) -> list[str]:
    captures = (
        part for part in ast.walk(pattern) if isinstance(part, (ast.MatchAs, ast.MatchStar))
    )
    return [capture.name for capture in captures if capture.name]
