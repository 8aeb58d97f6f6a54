"""Path conditions: which way a run of the program went at a branch that was not decided."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from leaklint.dataflow.rows.partitions import Term, now


class Equality(NamedTuple):
    """The test `subject == text`."""

    subject: Term
    text: str


class Branch:
    """An `if`, a `try` or any other choice between paths. A run takes one of its outcomes."""

    __slots__ = ("_outcomes", "alternates", "equality", "serial", "tests_bound", "writes_data")

    def __init__(self) -> None:
        self.serial = now()
        self.equality: Equality | None = None
        """Its test, if an equality: `mode == "a"` and `mode == "b"` exclude each other."""
        self.alternates = False
        """It tests a loop counter's remainder, as `i % 5 == 0` does, and so takes every nth row."""
        self.tests_bound = False
        """It asks whether a value lies above or below a bound, as a cap does."""
        self.writes_data = False
        """It saves data, which a run in another mode may read. So it excludes no other branch."""
        self._outcomes: dict[int, PathCondition] = {}

    def outcome(self, number: int) -> PathCondition:
        condition = self._outcomes.get(number)
        if condition is None:
            condition = self._outcomes[number] = PathCondition(self, number)
        return condition


class PathCondition:
    """One outcome of a branch. Equal conditions are the same object."""

    __slots__ = ("branch", "outcome")

    def __init__(self, branch: Branch, outcome: int) -> None:
        self.branch = branch
        self.outcome = outcome

    def excludes(self, other: PathCondition) -> bool:
        mine, theirs = self.branch, other.branch
        if mine is theirs:
            return self is not other
        if not (mine.equality and theirs.equality and self.outcome and other.outcome):
            return False
        if mine.writes_data or theirs.writes_data:
            return False
        a, b = mine.equality, theirs.equality
        return a.subject == b.subject and a.text != b.text


def compatible(first: Iterable[PathCondition], second: Iterable[PathCondition]) -> bool:
    """Whether one run can satisfy both sets of conditions."""
    return not any(a.excludes(b) for a in first for b in second)


T = TypeVar("T")
Guarded = Sequence[tuple[T, PathCondition | None]]
"""Alternatives, each with the condition under which it holds. The items of a list have none."""


def as_alternatives(
    things: Sequence[T], branch: Branch | None = None
) -> list[tuple[T, PathCondition]]:
    """Pair each thing with its own outcome of `branch`, or of a new branch."""
    branch = branch or Branch()
    return [(thing, branch.outcome(number)) for number, thing in enumerate(things)]
