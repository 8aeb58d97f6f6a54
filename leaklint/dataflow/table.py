"""What is known about a piece of data at one moment: its rows, its columns and their history."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

from leaklint.dataflow.nodes import GraphBuilder, Kind, Tag
from leaklint.dataflow.rows import Term

if TYPE_CHECKING:
    from leaklint.dataflow.columns import Columns
    from leaklint.dataflow.nodes import Node
    from leaklint.dataflow.rows import Cut, Rows
    from leaklint.dataflow.site import Site


class Form(Enum):
    FRAME = auto()
    SERIES = auto()
    ARRAY = auto()
    INDEX = auto()
    """Row positions or row labels."""
    PREDICTIONS = auto()
    ERRORS = auto()
    """Predictions compared with the truth, row by row."""
    TABLE = auto()
    """Certainly data, but of unknown type."""
    UNKNOWN = auto()
    """Anything at all. Every unknown value may turn out to be data."""


class Mask(NamedTuple):
    """The cuts that a boolean column selects, and those that its negation selects."""

    cuts: tuple[Cut, ...]
    opposite: tuple[Cut, ...]
    tests_missing: bool = False
    """It tests for missing values, as `isna()` does."""

    def negated(self) -> Mask:
        return Mask(self.opposite, self.cuts, self.tests_missing)


class Changes(TypedDict, total=False):
    rows: Rows
    form: Form
    per_row: bool
    filtering: Node | None
    selection: Node | None
    chosen_at: Site | None
    by: tuple[Node, ...]
    base: Rows | None
    term: Term
    mask: Mask | None
    complete: frozenset[Node]


@dataclass(slots=True, eq=False)
class Table:
    """Immutable by convention, since a frozen dataclass would be slow."""

    rows: Rows
    columns: Columns
    form: Form
    per_row: bool = False
    """It is one row or batch that represents each of `rows` in turn, as a loop variable does."""
    filtering: Node | None = None
    """The history of the filters that chose these rows."""
    selection: Node | None = None
    """The history of the selections that chose these columns."""
    chosen_at: Site | None = None
    """Where the program last named the columns to keep or drop."""
    by: tuple[Node, ...] = ()
    """The group-by columns, if these rows are one group or are aggregates."""
    base: Rows | None = None
    """For an index, the rows that its positions refer to. For other data, `rows` if their labels
    were reset."""
    term: Term = None
    """Equal for equal expressions, so that two tests of the same thing are seen to be one."""
    mask: Mask | None = None
    complete: frozenset[Node] = frozenset()
    """The columns that surely have no missing value. It is forgotten unless it is passed on."""

    def but(self, **changes: Unpack[Changes]) -> Table:
        table = self.with_rows(self.rows)
        for name, value in changes.items():
            setattr(table, name, value)
        return table

    def with_rows(self, rows: Rows) -> Table:
        table = self.with_columns(self.columns, term=self.term)
        table.rows, table.mask, table.complete = rows, self.mask, self.complete
        return table

    def with_columns(self, columns: Columns, form: Form | None = None, term: Term = None) -> Table:
        """A table with the same rows and other columns."""
        return Table(
            self.rows,
            columns,
            form or self.form,
            self.per_row,
            self.filtering,
            self.selection,
            self.chosen_at,
            self.by,
            self.base,
            term,
        )

    @property
    def nodes(self) -> tuple[Node, ...]:
        """The nodes of the columns, the filtering and the selection."""
        nodes = self.columns.nodes
        if self.filtering is None and self.selection is None:
            return nodes
        return (*nodes, *filter(None, (self.filtering, self.selection)))

    @property
    def taint(self) -> int:
        taint = self.columns.taint
        if self.filtering is not None:
            taint |= self.filtering.taint
        if self.selection is not None:
            taint |= self.selection.taint
        return taint

    @property
    def is_unknown(self) -> bool:
        """Whether there is no evidence that this is data."""
        return self.form is Form.UNKNOWN and not (self.rows.divided or self.per_row or self.taint)

    @property
    def is_complete(self) -> bool:
        return bool(self.complete) and all(
            (node.kind is Kind.COLUMN and node.parents[0] in self.complete) or node in self.complete
            for node in self.columns.nodes
        )

    @property
    def blank(self) -> bool:
        only = self.columns.only
        return only is not None and only.tag is Tag.BLANK and not self.per_row


def merge_history(builder: GraphBuilder, *nodes: Node | None) -> Node | None:
    """A single node that depends on all these, or None if they are all None."""
    first = None
    for node in nodes:
        if first is None:
            first = node
        elif node is not None and node is not first:
            return builder.add_node(Kind.COMBINE, tuple(dict.fromkeys(filter(None, nodes))))
    return first
