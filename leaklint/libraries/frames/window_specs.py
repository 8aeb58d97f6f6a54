"""The windows of Spark and polars, over which an aggregate is taken."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from leaklint.dataflow.rows import ZERO
from leaklint.interpreter.api import Call, External, Value
from leaklint.libraries.frames.tables import members_of
from leaklint.libraries.handlers import family


@dataclass(slots=True, eq=False)
class WindowSpec(Value):
    """Spark's `WindowSpec`: the rows that a window function aggregates."""

    keys: Sequence[Value] = ()
    ordered: bool = False
    end: Value | None = None
    """The upper bound of the window frame, if one is given."""

    @property
    def trails(self) -> bool:
        """Whether it ends at or before the current row, as an ordered window does by default."""
        if isinstance(self.end, External):
            return self.end.name.endswith("currentRow")
        return self.ordered if self.end is None else self.end.as_symbolic().at_most(ZERO)

    def method(self, call: Call, name: str) -> Value:
        if name == "partitionBy":
            return replace(self, keys=partition_keys(call))
        if name in ("rowsBetween", "rangeBetween"):
            return replace(self, end=call.get(1, "end"))
        return replace(self, ordered=True) if name == "orderBy" else self


@family("pyspark.sql.Window pyspark.sql.window.Window")
def _window(call: Call, name: str) -> Value:
    return WindowSpec().method(call, name)


def partition_keys(call: Call) -> list[Value]:
    given = call.args or call.values[:1]
    return [key for value in given for key in members_of(value)]
