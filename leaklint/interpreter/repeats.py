"""Widen a loop once its repeats have cost much, so that nested loops and calls do not multiply."""

from dataclasses import dataclass

from leaklint import limits


@dataclass(slots=True)
class Repeats:
    """The iterations of one loop after its first, wherever in a program the loop is reached."""

    count: int = 0
    fuel: int = 0
    is_spent: bool = False
    """The search for a fixed point should stop."""
    writes_data: bool = False

    def add(self, fuel: int, of_program: int) -> None:
        self.count += 1
        self.fuel += fuel
        self.is_spent = self.fuel > limits.REPEATS_FUEL and of_program > limits.FUEL_BEFORE_WIDENING

    @property
    def is_too_long(self) -> bool:
        """Unrolling should stop. Loops over columns are cheap, and files need their names."""
        is_cheap = self.fuel <= self.count * limits.UNROLLED_FUEL
        return self.is_spent and not (is_cheap or self.writes_data)
