"""Memoise calls with equivalent arguments, so that cost cannot grow exponentially."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from leaklint import limits
from leaklint.dataflow.table import Table
from leaklint.errors import LimitError
from leaklint.interpreter.values.base import Const, Opaque, Value
from leaklint.interpreter.values.contents import map_tables, parts
from leaklint.interpreter.values.data import Data
from leaklint.interpreter.values.mappings import Map
from leaklint.interpreter.values.numbers import Number
from leaklint.interpreter.values.sequences import Seq

if TYPE_CHECKING:
    from leaklint.interpreter.values.base import Call


_SHAREABLE = (Data, Const, Number, Opaque, Seq, Map)


@dataclass(slots=True)
class CallCache:
    """The calls of one function within one top-level statement."""

    count: int = 0
    active: int = 0
    _unlike: int = 0
    _results: dict[Hashable, tuple[Value | int, list[Table | None]]] = field(default_factory=dict)
    """The result (or its index, if it is an argument), and each mutated argument's new table."""

    def result(self, call: Call, closure: object, run: Callable[[], Value]) -> Value:
        interp = call.interp
        self.count += 1
        if self.count <= limits.CALLS_BEFORE_REUSE or interp.fuel_used < limits.FUEL_BEFORE_REUSE:
            return run()
        data = [part for value in call.values for part in parts(value) if type(part) is Data]
        key = closure, interp.heap.epoch, tuple(call.keywords), tuple(map(_likeness, call.values))
        if key in self._results:
            shared, after = self._results[key]
            for argument, table in zip(data, after, strict=False):
                if table is not None:
                    interp.heap.write(argument, table)
            return data[shared] if isinstance(shared, int) else _copy(shared)
        self._unlike += 1
        if self._unlike > limits.DISTINCT_CALLS:
            raise LimitError(f"it calls one function in more than {limits.DISTINCT_CALLS:,} ways")
        before, mark = [argument.content for argument in data], interp.heap.mark()
        result = run()
        # A call that had other side effects, or returned an object, must run again.
        if interp.heap.settled(mark) and all(
            isinstance(part, _SHAREABLE) for part in parts(result)
        ):
            pairs = zip(data, before, strict=True)
            after = [None if each.content is old else each.content for each, old in pairs]
            self._results[key] = data.index(result) if result in data else _copy(result), after
        return result


def _copy(value: Value) -> Value:
    return map_tables(value, lambda table: table.but())


def _likeness(value: Value) -> Hashable:
    """A cache key that is equal for arguments that lead to the same findings."""
    return tuple(map(_likeness_of_part, parts(value)))


def _likeness_of_part(value: Value) -> Hashable:
    if type(value) is Data:
        table, columns = value.content, value.content.columns
        if table.is_unknown:
            return Data
        return table.rows, table.taint, table.per_row, tuple(columns.named), columns.dropped
    if value.is_container:
        return tuple(item.key() if type(item) is Const else ... for item in value.inner())
    return value.signature() if isinstance(value, (Opaque, Number)) else ("key", value.key())
