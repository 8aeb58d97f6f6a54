"""A shortcut past calls that have nothing to do with the rows that a program splits or models.

In a large package, every function leads to most of the others, and every module imports most of
the rest. Following it all from each file would make the cost quadratic.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from leaklint import limits
from leaklint.dataflow.nodes import FIRST_LEARNED
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.values.contents import tables_in

if TYPE_CHECKING:
    from leaklint.dataflow.site import Site
    from leaklint.interpreter.execution.functions import Function
    from leaklint.interpreter.values.base import Call, Value


class DeferredCall(NamedTuple):
    """A call that was treated as unknown code. `passes` tells whether that was harmless."""

    values: list[Value]
    """Its arguments and its result."""
    within: Site
    """The top-level statement, or the function that nothing calls."""


@dataclass(slots=True)
class Allowance:
    """The calls within other files that are followed before any is deferred."""

    calls: int = limits.CALLS_IN_OTHER_FILES

    def admit(self, call: Call, function: Function) -> bool:
        """Whether to follow a call, which may count against the allowance."""
        interp = call.interp
        caller = interp.frame.function if interp.frame else function
        if interp.entry in (function.cell.path, caller.cell.path) or interp.is_needed:
            return True
        if interp.spent + interp.fuel_used < interp.fuel_in_full:
            return True
        self.calls -= 1
        tables = (table for value in call.values for table in tables_in(value))
        reach = 0 if self.calls >= 0 else max(map(_reach_of, tables), default=0)
        return self.calls + reach >= 0


def _reach_of(table: Table) -> float:
    """How many calls past the allowance a table is followed through."""
    rows = table.rows
    is_frame = rows.provenance == "parameter" and table.form is Form.FRAME
    if (
        is_frame
        or rows.provenance in ("table", "example")
        or any(each.is_side for each in rows.lineage())
    ):
        return math.inf
    # A sum or a maximum of anything counts as learned, so this is weaker evidence of data.
    return limits.CALLS_WITH_LEARNED if table.taint >= FIRST_LEARNED else 0
