"""The user's functions, which are inlined at each call."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from leaklint import limits
from leaklint.dataflow.roles import purpose_of_flag
from leaklint.dataflow.site import CallStack
from leaklint.errors import LimitError
from leaklint.findings import FunctionPlace
from leaklint.interpreter.allowance import DeferredCall
from leaklint.interpreter.context import Exits
from leaklint.interpreter.core import Interpreter
from leaklint.interpreter.reuse import CallCache
from leaklint.interpreter.scope import Scope
from leaklint.interpreter.values.base import (
    NEVER,
    NONE,
    Call,
    Const,
    External,
    Items,
    Unknown,
    Value,
    opaque,
)
from leaklint.interpreter.values.data import Data
from leaklint.interpreter.values.mappings import dict_of
from leaklint.interpreter.values.sequences import Seq, extend
from leaklint.interpreter.values.unions import not_none
from leaklint.source.names import mentions

if TYPE_CHECKING:
    from leaklint.interpreter.execution.classes import Class
    from leaklint.source.parsing import Cell


FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Binding = Literal["instance", "class", "static", "property"]

_BINDINGS: dict[str, Binding] = {
    "builtins.classmethod": "class",
    "builtins.staticmethod": "static",
    "builtins.property": "property",
    "functools.cached_property": "property",
}


@dataclass(slots=True, eq=False)
class Function(Value):
    syntax: FunctionNode
    cell: Cell
    scope: Scope
    defaults: dict[str, Value]
    owner: Class | None = None
    binding: Binding = "instance"

    @property
    def name(self) -> str:
        return getattr(self.syntax, "name", "lambda")

    @property
    def identity(self) -> FunctionPlace:
        return str(self.cell.path), self.cell.number, self.syntax.lineno

    @property
    def parameters(self) -> list[str]:
        arguments = self.syntax.args
        return [argument.arg for argument in (*arguments.posonlyargs, *arguments.args)]

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return Const(self.name) if name == "__name__" else Unknown()

    def method(self, call: Call, name: str) -> Value:
        return call.interp.libraries.function_method(call, self, name)

    def call(self, call: Call) -> Value:
        interp = call.interp
        if interp.context.allowance and not interp.context.allowance.admit(call, self):
            result = interp.libraries.unknown_call(call, NONE)
            interp.deferred.append(DeferredCall([*call.values, result], interp.unit))
            return result
        interp.called[self.syntax] = self
        if (cache := interp.call_caches.get(self.syntax)) is None:
            cache = interp.call_caches[self.syntax] = CallCache()
            interp.project.note_function(self.identity)
        if cache.active >= limits.RECURSIVE_CALLS:
            return interp.libraries.unknown_call(call, self)
        result = cache.result(call, self.scope, lambda: self._run(call, cache))
        if result is NEVER:
            return raised(interp)
        return not_none(result) if call.optional is None else result

    def _run(self, call: Call, cache: CallCache) -> Value:
        interp, context = call.interp, call.interp.context
        place = interp.cell, interp.syntax, interp.scope, interp.frame, interp.stack
        around = context.loop, context.handlers, context.guard
        depth = interp.frame.depth + 1 if interp.frame else 1
        if depth > limits.CALL_DEPTH:
            raise LimitError(f"its calls nest more than {limits.CALL_DEPTH} deep")
        scope = Scope(self.scope, f"{self.scope.prefix}{self.name}.")
        scope.begin_with(arguments := self._arguments(call))
        flag = None
        for name, value in arguments.items():
            if type(value) is Const:
                if flag is None and value.setting is None:
                    flag = purpose_of_flag(name, value.value)
            else:
                interp.note_name(name, value)
        receiver = call.args[0] if call.args else None
        frame = Frame(self, receiver, Exits(interp), depth, context.conditions)
        is_elsewhere = self.cell.path != interp.cell.path
        given = [
            (each, each.content) for each in call.values if is_elsewhere and type(each) is Data
        ]
        interp.stack = CallStack(interp.site(), interp.stack)
        interp.cell, interp.scope, interp.frame = self.cell, scope, frame
        context.loop, context.handlers, context.guard = None, None, context.choice
        cache.active += 1
        gives_up = self._run_body(interp, frame, scope)
        cache.active -= 1
        result = frame.yielded or (
            interp.one_of(frame.results, frame.exits.branch) if frame.results else NONE
        )
        if not frame.results and not frame.yielded:
            is_stub = _is_stub(self.syntax)
            # A method that does nothing but raise is mostly there to be overridden.
            if gives_up and not (is_stub and self.owner):
                result = NEVER
            elif is_stub:
                result = interp.libraries.unknown_call(call, self)
        interp.cell, interp.syntax, interp.scope, interp.frame, interp.stack = place
        context.loop, context.handlers, context.guard = around
        if flag is not None:
            made = receiver if self.name == "__init__" and receiver else result
            interp.note_name(flag.name.lower(), made, flag)
        if is_elsewhere:
            changed = [each for each, before in given if each.content is not before]
            interp.pass_through(self.cell.path, result, *changed)
        return result

    def _run_body(self, interp: Interpreter, frame: Frame, scope: Scope) -> bool:
        """Returns whether it ran to its last statement, and that one raised or exited.

        A check that raises earlier may rest on a default that the real caller replaces.
        """
        if isinstance(self.syntax, ast.Lambda):
            interp.spend(1)
            frame.results.append(interp.evaluate_optional(self.syntax.body))
            return False
        *front, last = self.syntax.body
        reaches_last = interp.execute(front)
        fell_through = reaches_last and interp.execute([last])
        gives_up = reaches_last and not fell_through and isinstance(last, (ast.Raise, ast.Expr))
        # A chain of `elif`s with no `else` is mostly meant to be exhaustive.
        if fell_through and frame.results and not _ends_in_elif(self.syntax):
            frame.results.append(NONE)
        fell_through |= frame.returned_directly
        if scope.captured:
            frame.exits.arrive(interp, fell_through)
        else:
            frame.exits.arrive(interp, fell_through, dead=scope.variables.values())
            interp.heap.forget(frame.exits.mark, scope.born)
        return gives_up and "NotImplementedError" not in mentions(last)

    def _arguments(self, call: Call) -> dict[str, Value]:
        interp, signature, positional = call.interp, self.syntax.args, self.parameters
        bound = dict(zip(positional, call.args, strict=False))
        keywords = dict(call.keywords)
        for name in (*positional, *(argument.arg for argument in signature.kwonlyargs)):
            if name in keywords:
                bound[name] = keywords.pop(name)
            elif name not in bound:
                default = None if call.spread else self.defaults.get(name)
                history = call.spread.history(interp) if call.spread else None
                bound[name] = default or (opaque(history) if history else interp.unknown())
        if call.optional:
            bound = {name: call.optional.get(value, value) for name, value in bound.items()}
        if signature.vararg:
            extra = Items(tuple(call.args[len(positional) :]), call.spread)
            bound[signature.vararg.arg] = Seq(extra, "tuple")
        if signature.kwarg:
            bound[signature.kwarg.arg] = options = dict_of(keywords)
            if call.spread:
                options.set_item(interp, Unknown(), call.spread)
        return bound

    def truth(self) -> bool | None:
        return True


@dataclass(slots=True, eq=False)
class Bound(Value):
    """A function with some arguments already given, such as a method with its object."""

    function: Value
    given: Call

    def call(self, call: Call) -> Value:
        given = self.given
        keywords = given.keywords | call.keywords
        return self.function.call(
            Call(call.interp, given.args + call.args, keywords, call.spread, call.optional)
        )

    def truth(self) -> bool | None:
        return True


@dataclass(slots=True, eq=False)
class Method(Value):
    """A method that was looked up and is called later."""

    receiver: Value
    name: str

    def call(self, call: Call) -> Value:
        return self.receiver.method(call, self.name)


@dataclass(slots=True, eq=False)
class Decorator(Value):
    """A library's decorator whose model needs to see the function."""

    apply: Callable[[Interpreter, Value], Value]

    def call(self, call: Call) -> Value:
        return self.apply(call.interp, call.argument(0))


@dataclass(slots=True)
class Frame:
    function: Function
    receiver: Value | None
    exits: Exits
    depth: int
    conditions: object
    results: list[Value] = field(default_factory=list)
    returned_directly: bool = False
    yielded: Seq | None = None


def _ends_in_elif(node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    last = node.body[-1]
    return isinstance(last, ast.Match) or (isinstance(last, ast.If) and bool(last.orelse))


def _is_stub(node: FunctionNode) -> bool:
    """Whether the body is only a placeholder, such as `pass`, `...` or `raise`."""
    body = node.body if isinstance(node.body, list) else []
    return all(
        isinstance(line, (ast.Pass, ast.Raise))
        or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
        for line in body
    )


def raised(interp: Interpreter) -> Value:
    """Jump to the enclosing handlers, if there are any."""
    if interp.context.handlers is not None:
        interp.context.handlers.take(interp)
    return NEVER


def define(interp: Interpreter, node: FunctionNode) -> Function:
    signature = node.args
    positional = [*signature.posonlyargs, *signature.args]
    pairs = [
        *zip(positional[::-1], signature.defaults[::-1], strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    ]
    defaults = {name.arg: interp.evaluate(value) for name, value in pairs if value}
    function = Function(node, interp.cell, interp.scope, defaults)
    interp.scope.capture()
    if interp.cell.path == interp.entry and not isinstance(node, ast.Lambda):
        interp.defined[node] = function
    return function


def decorated(interp: Interpreter, node: ast.FunctionDef | ast.ClassDef, value: Value) -> Value:
    """The value that a definition binds. External decorators are assumed to keep behaviour."""
    qualified = f"{interp.scope.prefix}{node.name}"
    if interp.libraries.declares(node.name):
        name = f"{interp.project.module_name(interp.cell.path)}.{qualified}"
        if interp.libraries.declares(name):
            interp.defined.pop(node, None)
            return External(name)
    for decorator_node in reversed(node.decorator_list):
        decorator = interp.evaluate(decorator_node)
        if isinstance(decorator, External) and isinstance(value, Function):
            value.binding = _BINDINGS.get(decorator.name, value.binding)
        elif isinstance(decorator, Decorator):
            interp.syntax = decorator_node
            value = decorator.apply(interp, value)
        elif isinstance(decorator, (Function, Bound)):
            interp.syntax = decorator_node
            wrapped = interp.invoke(decorator, value)
            value = wrapped if isinstance(wrapped, (Function, Bound)) else value
    return value


def leave(interp: Interpreter, node: ast.Return) -> bool:
    value = NONE if node.value is None else interp.evaluate_optional(node.value)
    frame = interp.frame
    if frame is None:
        return False
    interp.syntax = node
    frame.results.append(
        value.influenced(interp, interp.context.guard) if interp.context.guard else value
    )
    if interp.context.conditions is frame.conditions and interp.context.loop is None:
        frame.returned_directly = True
    else:
        frame.exits.take(interp)
    return False


def give(interp: Interpreter, value: Value, *, all_items: bool) -> None:
    """Execute `yield`. Generators run eagerly, and evaluate to the list of what they yield."""
    frame = interp.frame
    if frame is None:
        return
    if frame.yielded is None:
        frame.yielded = Seq(Items())
        frame.yielded.born = frame.exits.mark.time
    if all_items:
        extend(interp, frame.yielded, value)
    else:
        frame.yielded.append(interp, value)
