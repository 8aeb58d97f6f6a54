"""Dictionaries."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from leaklint import limits
from leaklint.dataflow.nodes import Node
from leaklint.interpreter.heap import Slot
from leaklint.interpreter.values.base import Const, Items, Opaque, Reason, Unknown, Value, opaque
from leaklint.interpreter.values.contents import history_within, parts
from leaklint.interpreter.values.data import Data
from leaklint.interpreter.values.sequences import Seq, past_item_limit
from leaklint.interpreter.values.unions import UnionValue

if TYPE_CHECKING:
    from leaklint.dataflow.rows import Guarded, Term
    from leaklint.interpreter.core import Interpreter
    from leaklint.interpreter.values.base import Call
    from leaklint.project.stages.stage import Stage


Entries = dict[Hashable, tuple[Value, Value]]


class Map(Slot[Entries], Value):
    """A dictionary. An entry whose key is unknown may stand for many."""

    __slots__ = ("factory", "setting")
    is_container = True

    def __init__(
        self, entries: Entries, factory: Value | None = None, setting: Term = None
    ) -> None:
        super().__init__(entries)
        self.setting = setting
        """The settings that it holds, to which another run may add."""
        self.factory = factory
        """The `default_factory` of a `defaultdict`."""

    def attribute(self, interp: Interpreter, name: str) -> Value:
        """A dictionary has no such attribute, so this is a wrapper like `Namespace` or `Box`."""
        if name == "__dict__":
            return self
        missing = interp.unknown if self.setting else lambda: opaque(self.history(interp))
        return self.get(name) or missing()

    def set_attribute(self, interp: Interpreter, name: str, value: Value) -> None:
        self.set_item(interp, Const(name), value)

    def method(self, call: Call, name: str) -> Value:
        if self.setting and (stored := self.get(name)) and _is_behaviour(stored):
            return stored.call(call)
        return call.interp.builtin_method(call, self, name)

    def get(self, key: Hashable) -> Value | None:
        return self.content[key][1] if key in self.content else None

    @property
    def complete(self) -> bool:
        return all(type(key) is Const for key, _ in self.content.values())

    def item(self, interp: Interpreter, key: Value) -> Value:
        if isinstance(key, UnionValue):
            return key.each(interp, lambda option: self.item(interp, option))
        if isinstance(key, Data) and not key.content.is_unknown and key.key() not in self.content:
            return interp.libraries.look_up(interp, self, key)
        value = self.get(key.key())
        if type(key) is Const and key.setting and not self.setting and _is_behaviour(value):
            if not _names_step(interp, key):
                return self._any_under(interp, key.undecided())  # A table of branches.
        if (
            value is None
            and self.factory
            and (self.complete if type(key) is Const else not self.content)
        ):
            value = interp.invoke(self.factory)
            self.set_item(interp, key, value)
            if type(value) is Seq:
                value.born = self.born
        elif value is None:
            value = self._any_under(interp, key)
        history = key.history(interp) if isinstance(key, Opaque) else None
        return value.influenced(interp, history) if history else value

    def _any_under(self, interp: Interpreter, key: Value) -> Value:
        """The join of the values of all the entries that a key may match."""
        entries = self.content.values()
        names = [(v, k.value) for k, v in entries if type(k) is Const and isinstance(k.value, str)]
        if type(key) is not Const and len(names) == len(entries) > 1:
            subject = interp.flattened(key.key())
            return interp.join(
                [(value, interp.condition_where(subject, name)) for value, name in names]
            )
        possible = [v for k, v in entries if type(key) is not Const or type(k) is not Const]
        if not possible:
            return interp.unknown()
        found = interp.one_of(possible)
        if type(key) is Const and type(found) is Data and not found.content.rows.divided:
            # The entry stands for one table for each key, such as the files of a folder.
            return Data(found.content.with_rows(found.content.rows.part(key.value)))
        return found

    def set_item(self, interp: Interpreter, key: Value, value: Value) -> None:
        if len(self.content) >= limits.CONTAINER_ITEMS and key.key() not in self.content:
            key, value = Unknown(Reason.LIMIT, Map), past_item_limit(interp, [value])
        interp.heap.write(self, self.content | {key.key(): (key, value)})

    def delete_item(self, interp: Interpreter, key: Value) -> None:
        interp.heap.write(self, {k: entry for k, entry in self.content.items() if k != key.key()})

    def view(self, interp: Interpreter, part: Callable[[Value, Value], Value]) -> Items:
        entries = self.content.values()
        known = tuple(part(key, value) for key, value in entries if type(key) is Const)
        others = [part(key, value) for key, value in entries if type(key) is not Const]
        return Items(known, interp.any_of(others) if others else None)

    def items(self, interp: Interpreter) -> Items:
        return self.view(interp, lambda key, _: key)

    def inner(self) -> Sequence[Value]:
        return [part for entry in self.content.values() for part in entry]

    def mapped(self, change: Callable[[Value], Value]) -> Value:
        entries = {k: (key, change(value)) for k, (key, value) in self.content.items()}
        return self if entries == self.content else Map(entries)

    def history(self, interp: Interpreter) -> Node | None:
        return history_within(interp, self)

    def own_history(self, interp: Interpreter) -> Node | None:
        return None

    def influenced(self, interp: Interpreter, node: Node) -> Value:
        entries = self.content.items()
        return Map(
            {
                k: (key, v if type(v) is Map else v.influenced(interp, node))
                for k, (key, v) in entries
            }
        )

    def truth(self) -> bool | None:
        return None if self.content else False

    def join(self, interp: Interpreter, contents: Guarded[Entries]) -> Entries:
        return interp.join_entries(contents)

    def signature(self, content: Entries | None = None) -> Hashable:
        return None


def _names_step(interp: Interpreter, key: Const) -> bool:
    """Whether this command gives the key and the script's others do not: each is its own step."""

    def gives(stage: Stage) -> bool:
        return any(word.rpartition("=")[2] == key.value for word in stage.arguments or ())

    return gives(interp.stage) and not all(map(gives, interp.project.stages(interp.script).stages))


def _is_behaviour(value: Value | None) -> bool:
    """Whether a value is or holds a function or an object, rather than names and data."""
    plain = (Const, Opaque, Data, Seq, Map)
    return value is not None and not all(isinstance(part, plain) for part in parts(value))


def dict_of(values: dict[str, Value]) -> Map:
    return Map({name: (Const(name), value) for name, value in values.items()})


def entries_of(value: Value | None) -> dict[str, Value]:
    """Those of a dictionary whose keys are known, as keyword arguments."""
    pairs = value.content.values() if type(value) is Map else ()
    return {str(key.value): each for key, each in pairs if type(key) is Const}
