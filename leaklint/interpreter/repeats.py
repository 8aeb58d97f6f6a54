"""Widen a loop once its repeats have cost much, so that nested loops and calls do not multiply."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from leaklint import limits

if TYPE_CHECKING:
    from leaklint.interpreter.core import Interpreter


@dataclass(slots=True)
class Repeats:
    """The iterations of one loop after its first, wherever in a program the loop is reached."""

    count: int = 0
    fuel: int = 0
    writes_data: bool = False

    def run(self, interp: Interpreter, iteration: Callable[[], bool], *, again: bool) -> bool:
        before, kept = interp.fuel_used, len(interp.graph.kept)
        alive = iteration()
        self.count += again
        self.fuel += again * (interp.fuel_used - before)
        self.writes_data |= len(interp.graph.kept) > kept
        return alive

    def are_spent(self, interp: Interpreter) -> bool:
        """Whether the search for a fixed point should stop."""
        in_all = interp.spent + interp.fuel_used
        return self.fuel > limits.REPEATS_FUEL and in_all > limits.FUEL_BEFORE_WIDENING

    def are_costly(self, interp: Interpreter) -> bool:
        """Whether unrolling should stop. A loop over columns is cheap, and needs their names."""
        is_long = self.fuel > self.count * limits.UNROLLED_FUEL
        return is_long and not self.writes_data and self.are_spent(interp)
