"""The nodes of the dataflow graph. A node's parents are those that its value came from."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import TYPE_CHECKING, Protocol, TypeVar

from leaklint.dataflow.rows import PathCondition, Term
from leaklint.dataflow.site import CallStack
from leaklint.findings import Assumption

if TYPE_CHECKING:
    from leaklint.dataflow.rows import Rows
    from leaklint.dataflow.site import Site


# A node's taint bits summarise what is upstream of it, so that walks and loops can stop early.
# Each site that learns has its own bit, from FIRST_LEARNED upwards.
SCORED = 1
CHOSEN = 2
SHIFTED = 4
PREDICTED = 8
FIRST_LEARNED = 16


Label = Hashable
"""A column's name, its `Position`, or the term of a name that is not known."""


class Tag(Enum):
    """What a node computes, where a library model or a rule needs more than its kind."""

    BLANK = auto()
    """A new array whose length matches no set of rows, such as the zeros that start a sum."""
    DAY = auto()
    """Timestamps reduced to their day."""
    ERASED = auto()
    """A column whose values in this node's rows were set to missing."""
    FORECAST = auto()
    """What a model predicts for rows that it is not given."""
    WITH_OWN_ROW = auto()
    """A window that includes the row that it is computed for."""
    CENTRED_FILTER = auto()
    """Such a window, made by a function that takes the data as its argument."""
    RUNNING_SUM = auto()
    STACKED = auto()
    """Whole tables that each became one row."""
    SPLITS = auto()
    """The result of unknown code whose name says that it splits."""
    AGAINST_ZERO = auto()
    """A statistic compared with zero, which only asks whether there is any."""
    SHIFT = auto()
    """A statistic that is added or subtracted."""
    SCALE = auto()
    """A statistic that multiplies or divides."""
    THRESHOLD = auto()
    """A statistic that values are compared with."""
    LISTED = auto()
    """Categories that were named in advance, and so do not depend on the rows."""


class Kind(IntEnum):
    SOURCE = auto()
    COLUMN = auto()
    """The column with this node's label, read from a parent that represents several."""
    ASSIGN = auto()
    """The parent, stored under this node's label."""
    CHANGE = auto()
    """The first parent's column, with values that also depend on the other parents."""
    PHI = auto()
    """One of the parents, depending on the row or on the branch taken."""
    COMBINE = auto()
    """Something new, computed from the parents' values in the same row."""
    OPAQUE = auto()
    """The result of unknown code, or a look-up in other rows."""
    EARLIER = auto()
    """The parent's values in earlier rows."""
    LATER = auto()
    """The parent's values in later rows."""
    LEARN = auto()
    APPLY = auto()
    SPLIT = auto()
    PREDICT = auto()
    SCORE = auto()
    CHOICE = auto()
    """Something that was picked because of a score."""


@dataclass(eq=False, slots=True, repr=False)
class Node:
    kind: Kind
    site: Site
    parents: tuple[Node, ...] = ()
    rows: Rows | None = None
    """The rows that this node read or changed, where it matters."""
    label: Label = None
    tag: Tag | None = None
    stack: CallStack | None = None
    taint: int = 0
    serial: int = 0
    assumption: Assumption | None = None
    """What was guessed to make it."""
    conditions: tuple[PathCondition, ...] = ()
    """The path conditions under which the node was made."""


@dataclass(eq=False, slots=True, repr=False, kw_only=True)
class Constant(Node):
    """A column that has the same value in all its rows."""

    value: Term


S = TypeVar("S", bound=Node)


class GraphBuilder(Protocol):
    """Adds nodes at the current place in the program. The interpreter is one."""

    def site(self) -> Site: ...

    def add(self, node: S) -> S: ...

    def add_node(
        self,
        kind: Kind,
        parents: tuple[Node, ...],
        rows: Rows | None = None,
        label: Label = None,
    ) -> Node: ...

    def widen(self, limit: str, lost: Iterable[Node]) -> None: ...

    def column(self, many: Node, label: Label) -> Node: ...
