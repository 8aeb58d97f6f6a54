"""What is known about a piece of data at one moment: its rows, its columns and their history."""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from leaklint.flow.steps import Kind

if TYPE_CHECKING:
    from leaklint.flow.columns import Columns
    from leaklint.flow.divisions import Cut
    from leaklint.flow.machine import Machine
    from leaklint.flow.rows import Rows
    from leaklint.flow.site import Site
    from leaklint.flow.steps import Step


_new = tuple.__new__
"""Nearly every operation makes a table, and this is twice as fast as calling the class."""


class Form(Enum):
    FRAME = auto()
    SERIES = auto()
    ARRAY = auto()
    INDEX = auto()
    """Positions or labels that name rows."""
    PREDICTIONS = auto()
    ERRORS = auto()
    """Predictions compared with the truth, row by row."""
    TABLE = auto()
    """Surely data, of unknown type."""
    UNKNOWN = auto()
    """Anything at all. Every unknown value may turn out to be data."""


class Mask(NamedTuple):
    """The rows that a boolean column names, and those that its negation names."""

    cuts: tuple[Cut, ...]
    opposite: tuple[Cut, ...]
    gaps: bool = False
    """It tells missing values from present ones."""

    def negated(self) -> Mask:
        return Mask(self.opposite, self.cuts, self.gaps)


class Table(NamedTuple):
    rows: Rows
    columns: Columns
    form: Form
    single: bool = False
    """It is one row, or one batch, standing for each of `rows` in turn."""
    filtering: Step | None = None
    """What decided which rows are here."""
    selection: Step | None = None
    """What decided which columns are here."""
    chosen_at: Site | None = None
    """Where the program last named the columns to keep or drop."""
    by: tuple[Step, ...] = ()
    """The columns that these rows are one group of, or are aggregated by."""
    base: Rows | None = None
    """For an index, the rows that its positions count."""
    term: Hashable = None
    """Equal for equal expressions, so that two tests of the same thing are seen to be one."""
    mask: Mask | None = None

    def with_rows(self, rows: Rows) -> Table:
        return _new(Table, (rows, *self[1:]))

    def with_columns(
        self, columns: Columns, form: Form | None = None, term: Hashable = None
    ) -> Table:
        """Other values in the same rows."""
        rows, _, own_form, single, filtering, selection, chosen_at, by, base, _, _ = self
        fields = rows, columns, form or own_form, single, filtering, selection, chosen_at, by, base
        return _new(Table, (*fields, term, None))

    @property
    def steps(self) -> tuple[Step, ...]:
        """The whole history."""
        steps = self.columns.steps
        if self.filtering is None and self.selection is None:
            return steps
        return (*steps, *filter(None, (self.filtering, self.selection)))

    @property
    def marks(self) -> int:
        marks = self.columns.marks
        for step in (self.filtering, self.selection):
            if step is not None:
                marks |= step.marks
        return marks

    @property
    def plain(self) -> bool:
        """Whether nothing at all says that this is data."""
        return self.form is Form.UNKNOWN and not (self.rows.divided or self.single or self.marks)


def both(m: Machine, *steps: Step | None) -> Step | None:
    """One step with the history of all these."""
    given = [step for step in steps if step is not None]
    if len(given) > 1 and len(distinct := tuple(dict.fromkeys(given))) > 1:
        return m.step(Kind.COMBINE, distinct)
    return given[0] if given else None
