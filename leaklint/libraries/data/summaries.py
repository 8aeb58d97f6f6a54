"""Tables of statistics, in which each column has a history of its own."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from leaklint.flow.values import Const, Derived, Value, history_of

if TYPE_CHECKING:
    from leaklint.flow.call import Call
    from leaklint.flow.machine import Machine
    from leaklint.flow.steps import Step


@dataclass(slots=True, eq=False)
class Summary(Value):
    """Such as the count and the share of each column's gaps, of which only one decides anything."""

    members: dict[Hashable, Value]

    def history(self, m: Machine) -> Step | None:
        return history_of(m, self.members.values())

    def _whole(self, m: Machine) -> Derived:
        return Derived(self.history(m), names=True)

    def item(self, m: Machine, key: Value) -> Value:
        if type(key) is Const and key.value in self.members:
            return self.members[key.value]
        # Which of its rows pass a test depends on that test alone.
        return (
            Derived(key.step, names=True) if type(key) is Derived and key.step else self._whole(m)
        )

    def attribute(self, m: Machine, name: str) -> Value:
        return self.members.get(name) or self._whole(m)

    def method(self, call: Call, name: str) -> Value:
        return self._whole(call.m).method(call, name)
