"""The program's mutable state, with a trail of writes for undoing and joining branches."""

from __future__ import annotations

import sys
from collections.abc import Hashable
from copy import copy
from itertools import count
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    from leaklint.dataflow.rows import Guarded
    from leaklint.interpreter.core import Interpreter


T = TypeVar("T")
tick = count().__next__


class Slot(Generic[T]):
    """A mutable cell. Write to it through the heap."""

    __slots__ = ("born", "content")
    read_at = sys.maxsize
    """When it was last read. Only variables keep track, and the rest count as always read."""
    joins_first = False
    """Other slots' joins read this one, so it must be joined first."""

    def __init__(self, content: T) -> None:
        self.content = content
        self.born = tick()

    def join(self, interp: Interpreter, contents: Guarded[T]) -> T:
        """The join of the contents that several branches left."""
        raise NotImplementedError

    def signature(self, content: T) -> Hashable:
        """What must stop changing before a loop has reached its fixed point."""
        return None


class Mark(NamedTuple):
    position: int
    time: int


State = dict[Slot[Any], Any]


class Heap:
    def __init__(self) -> None:
        self.trail: list[tuple[Slot[Any], Any, int]] = []
        self.epoch = 0
        """Counts the writes to variables and containers that are older than the statement."""
        self._began = 0
        self.time = 0
        """The time of the latest mark."""

    def begin_statement(self) -> None:
        self.trail.clear()
        self._began = tick()

    def write(self, slot: Slot[T], content: T) -> None:
        self.trail.append((slot, slot.content, slot.read_at))
        slot.content = content
        if slot.born < self._began and not slot.joins_first:
            self.epoch += 1

    def mark(self) -> Mark:
        self.time = tick()
        return Mark(len(self.trail), self.time)

    def changes(self, mark: Mark) -> State:
        """The present content of every slot that was written since the mark."""
        return {slot: slot.content for slot, _, _ in self.trail[mark.position :]}

    def settled(self, mark: Mark) -> bool:
        """Whether every slot that was read and then written since the mark kept its signature."""
        first = {entry[0]: entry for entry in reversed(self.trail[mark.position :])}
        return all(
            before is None or slot.signature(before) == slot.signature(slot.content)
            for slot, before, read_at in first.values()
            if slot.born < mark.time <= read_at
        )

    def undo(self, mark: Mark) -> None:
        """Undo the writes since the mark. Newer slots keep their content, since they may escape."""
        for slot, content, _ in reversed(self.trail[mark.position :]):
            if slot.born < mark.time:
                slot.content = content
        del self.trail[mark.position :]

    def forget(self, mark: Mark, born: int) -> None:
        """Take a new scope's variables off the trail, so that no branch around it joins them.

        They all share their scope's `born`, whenever they are first bound.
        """
        since = self.trail[mark.position :]
        self.trail[mark.position :] = [entry for entry in since if entry[0].born != born]

    def merge(self, interp: Interpreter, mark: Mark, states: Guarded[State]) -> None:
        """Write the join of these states, each given as its changes since the mark."""
        slots: State = {}
        for state, _ in states:
            slots |= state
        before = {slot: slot.content for slot in slots if slot.born < mark.time}
        for slot in sorted(slots, key=attrgetter("joins_first"), reverse=True):
            if slot.born < mark.time:
                contents = [
                    (state.get(slot, slot.content), condition) for state, condition in states
                ]
            else:
                contents = [
                    (state[slot], condition) for state, condition in states if slot in state
                ]
            alike = len({id(content) for content, _ in contents}) == 1
            if not alike and slot in before and all(_is_container(each) for each, _ in contents):
                # A list that a path fills and then replaces must not bring those items along.
                contents = [
                    (_holding(each, state.get(each, before[each])) if each in before else each, c)
                    for (each, c), (state, _) in zip(contents, states, strict=True)
                ]
            self.write(slot, contents[0][0] if alike else slot.join(interp, contents))


def _is_container(content: object) -> bool:
    return getattr(content, "is_container", False)


def _holding(slot: Slot[T], content: T) -> Slot[T]:
    twin = copy(slot)
    twin.content = content
    return twin
