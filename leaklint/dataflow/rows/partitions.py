"""Partitions of rows, and their sides."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import IntEnum, auto
from itertools import count
from typing import Literal, NamedTuple

from leaklint.dataflow.rows.symbolic import SymbolicInt

Term = Hashable
"""Identifies an expression. Equal terms imply equal values, but unequal terms imply nothing."""
Operator = Literal["<", "<=", "==", "in", "missing"]

now = count().__next__
"""Returns a serial greater than those of all rows and partitions made so far."""


class PartitionKind(IntEnum):
    """How a partition treats rows."""

    RANDOM = auto()
    """A random split or sample, or every nth row."""
    POSITION = auto()
    """A slice. The key is the sliced rows, and each side is an `Interval` of them."""
    ORDER = auto()
    """A library's split into earlier and later rows."""
    PREDICATE = auto()
    """A test of a column. The key is a `Comparison`, or identifies a combination of tests."""
    UNKNOWN = auto()
    """An unknown subset."""
    MEMBER = auto()
    """An item or attribute of an unknown value. It may be a column, or have its own rows."""
    DISTINCT = auto()
    """One row stays for each value of the key."""
    CLEANING = auto()
    """Nearly all rows stay."""
    SORTING = auto()
    SHUFFLING = auto()
    GROUPING = auto()
    """One new row for each value of the key."""
    WINDOWING = auto()
    REBUILDING = auto()
    """New rows are made from these, such as patches of images or the pieces of each signal."""
    STACKING = auto()
    """The table of each iteration of a loop becomes one row."""
    COPYING = auto()
    """Some rows are duplicated. The key is the node that copied them."""


ORDERINGS = (PartitionKind.SORTING, PartitionKind.SHUFFLING)


class Interval(NamedTuple):
    start: SymbolicInt
    stop: SymbolicInt | None
    """None if it runs to the end of the rows."""


class Comparison(NamedTuple):
    subject: Term
    operator: Operator
    operand: Term


class Seed(NamedTuple):
    value: Term
    of: str
    """The function that it is passed to."""

    def may_repeat(self, other: Seed) -> bool:
        """Whether both may give the same draw. An unknown seed may equal any of its function's."""
        known = all(isinstance(v, SymbolicInt) and v.constant is not None for v, _ in (self, other))
        return self.value == other.value or (self.of == other.of and not known)


@dataclass(slots=True, eq=False, repr=False)
class Partition:
    """One way of dividing rows. Its sides are disjoint, unless they are intervals."""

    kind: PartitionKind
    key: Hashable = None
    seed: Seed | None = None
    of_groups: bool = False
    """It divided a list of groups, and so keeps each group on one side."""
    of_shuffled: bool = False
    cleans: bool = False
    """It drops gaps or duplicates, though what it keeps of each part may not be known."""
    next_fold: Partition | None = None
    """The partition of the next fold, which holds out rows that this one trains on."""
    serial: int = field(default_factory=now)
    _sides: dict[Hashable, Cut] = field(default_factory=dict)

    def side(self, side: Hashable = True) -> Cut:
        cut = self._sides.get(side)
        if cut is None:
            cut = self._sides[side] = Cut(self, side)
        return cut


class Cut:
    """One side of a partition."""

    __slots__ = ("partition", "side")

    def __init__(self, partition: Partition, side: Hashable) -> None:
        self.partition = partition
        self.side = side

    @property
    def tests_missing(self) -> bool:
        test = self.partition.key
        return isinstance(test, Comparison) and test.operator == "missing"

    @property
    def is_uniform(self) -> bool:
        """Whether it keeps some rows of any independently chosen subset, as a random cut does."""
        kind = self.partition.kind
        if kind is PartitionKind.POSITION:
            return self.partition.of_shuffled
        return kind not in (
            PartitionKind.ORDER,
            PartitionKind.PREDICATE,
            PartitionKind.UNKNOWN,
            PartitionKind.MEMBER,
        )
