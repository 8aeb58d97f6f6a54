"""A value that depends on the branch that was taken."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from leaklint.dataflow.rows import PathCondition
from leaklint.interpreter.values.base import NONE, Condition, Items, Value, history_of

if TYPE_CHECKING:
    from leaklint.dataflow.nodes import Node
    from leaklint.interpreter.core import Interpreter
    from leaklint.interpreter.values.base import Call


@dataclass(slots=True, eq=False)
class UnionValue(Value):
    """One of several values, depending on the branch that was taken."""

    options: tuple[Value, ...]
    conditions: tuple[PathCondition, ...]
    """The path condition of each option."""

    def each(self, interp: Interpreter, action: Callable[[Value], Value | None]) -> Value:
        paths = [lambda option=option: action(option) or NONE for option in self.options]
        return interp.fork(list(zip(paths, self.conditions, strict=True))) or NONE

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return self.each(interp, lambda option: option.attribute(interp, name))

    def set_attribute(self, interp: Interpreter, name: str, value: Value) -> None:
        self.each(interp, lambda option: option.set_attribute(interp, name, value))

    def method(self, call: Call, name: str) -> Value:
        return self.each(call.interp, lambda option: option.method(call, name))

    def call(self, call: Call) -> Value:
        return self.each(call.interp, lambda option: option.call(call))

    def item(self, interp: Interpreter, key: Value) -> Value:
        return self.each(interp, lambda option: option.item(interp, key))

    def set_item(self, interp: Interpreter, key: Value, value: Value) -> None:
        self.each(interp, lambda option: option.set_item(interp, key, value))

    def items(self, interp: Interpreter) -> Items:
        listed = {option: option.items(interp) for option in self.options}
        if all(items.rest and not items.known for items in listed.values()):
            return listed[self.options[0]]._replace(
                rest=self.each(interp, lambda option: listed[option].rest)
            )
        return interp.join_items(list(zip(listed.values(), self.conditions, strict=True)))

    def inner(self) -> Sequence[Value]:
        return self.options

    def mapped(self, change: Callable[[Value], Value]) -> Value:
        options = tuple(map(change, self.options))
        return self if options == self.options else UnionValue(options, self.conditions)

    def history(self, interp: Interpreter) -> Node | None:
        return history_of(interp, self.options)

    def own_history(self, interp: Interpreter) -> Node | None:
        return None

    def influenced(self, interp: Interpreter, node: Node) -> Value:
        return UnionValue(
            tuple(option.influenced(interp, node) for option in self.options), self.conditions
        )


@dataclass(slots=True, eq=False)
class Maybe(Value):
    """A value, or None. Using None would raise, so only tests and assignments see this wrapper."""

    value: Value
    present: PathCondition
    absent: PathCondition

    def is_none(self) -> Condition:
        return Condition(outcomes=(self.absent, self.present))

    def as_test(self) -> Value:
        return (
            self.value
            if not self.value.truth()
            else Condition(outcomes=(self.present, self.absent))
        )

    def given(self, conditions: Sequence[PathCondition | None]) -> Value:
        """The value itself or None, where these path conditions tell which it is."""
        if self.present in conditions:
            return self.value
        return NONE if self.absent in conditions else self

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return self.value.attribute(interp, name)

    def method(self, call: Call, name: str) -> Value:
        return self.value.method(call, name)

    def call(self, call: Call) -> Value:
        return self.value.call(call)

    def item(self, interp: Interpreter, key: Value) -> Value:
        return self.value.item(interp, key)

    def items(self, interp: Interpreter) -> Items:
        return self.value.items(interp)

    def inner(self) -> Sequence[Value]:
        return (self.value,)

    def mapped(self, change: Callable[[Value], Value]) -> Value:
        value = change(self.value)
        return self if value is self.value else Maybe(value, self.present, self.absent)

    def history(self, interp: Interpreter) -> Node | None:
        return self.value.history(interp)

    def own_history(self, interp: Interpreter) -> Node | None:
        return None

    def influenced(self, interp: Interpreter, node: Node) -> Value:
        return self.mapped(lambda value: value.influenced(interp, node))

    def signature(self) -> Hashable:
        return self.value.signature()


def not_none(value: Value) -> Value:
    return value.value if type(value) is Maybe else value
