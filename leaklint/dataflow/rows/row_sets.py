"""Sets of rows: their source, and the side that they took at each partition since."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple

from leaklint import limits
from leaklint.dataflow.rows.conditions import PathCondition, compatible
from leaklint.dataflow.rows.partitions import (
    ORDERINGS,
    Cut,
    Interval,
    Partition,
    PartitionKind,
    now,
)
from leaklint.dataflow.rows.symbolic import ONE, ZERO, LoopCounter, SymbolicInt

Provenance = Literal["table", "example", "blank", "parameter", "unknown", "mixed"]
"""What a source is: data read by a known call, one of a library's example data sets, a new array
such as zeros, an argument of a function that nothing calls, the result of an unknown call, or rows
of any other source."""


class Strand(NamedTuple):
    """The rows of one source that pass all of these cuts."""

    source: Rows
    cuts: frozenset[Cut]
    conditions: frozenset[PathCondition]
    """The rows exist only in the runs that satisfy all of these."""

    def may_take(self, conditions: Iterable[PathCondition]) -> bool:
        """Whether these rows can be there in a run that satisfies the conditions."""
        return compatible(conditions, self.conditions)


Piece = tuple[Strand, ...]
"""Strands whose union is certainly non-empty, though any one of them may be empty."""


_Derivation = Cut | PathCondition | Literal["transposed"] | tuple[tuple["Rows", ...], bool]
_Question = Callable[["Rows", "Rows"], bool]


@dataclass(eq=False, repr=False)
class Rows:
    """A source, a cut of other rows, or a union of sets of rows. Hash-consed: compare by `is`."""

    provenance: Provenance = "unknown"
    label: str | None = None
    name: str | None = None
    """The first variable that held these rows."""
    name_home: Hashable = None
    """The scope of that variable."""
    named_by_table: bool = False
    parent: Rows | None = None
    cut: Cut | None = None
    condition: PathCondition | None = None
    """Set instead of `cut`: these are all the parent's rows, but only in some runs."""
    parts: tuple[Rows, ...] = ()
    alternatives: bool = False
    """The parts come from different branches, and are not concatenated."""
    of_items: tuple[Rows, ...] = ()
    """The rows of each item, if these are those of a collection's summary item."""
    keys: dict[Hashable, Rows] | None = None
    """The parts of `pd.concat(..., keys=...)`, by key."""
    joined: bool = False
    shuffled: bool = False
    grouped: bool = False
    divided: bool = False
    width: int = 1
    """The number of strands."""
    transposes: Rows | None = None
    serial: int = field(default_factory=now)
    _derived: dict[_Derivation, Rows] = field(default_factory=dict)
    _partitions: dict[tuple[PartitionKind, Hashable], Partition] = field(default_factory=dict)
    _answers: dict[tuple[_Question, Rows], bool] = field(default_factory=dict)

    def remembered(self, question: _Question, other: Rows) -> bool:
        answer = self._answers.get((question, other))
        if answer is None:
            answer = self._answers[question, other] = question(self, other)
        return answer

    def _derive(self, key: _Derivation) -> tuple[Rows, bool]:
        """The interned rows for a key, and whether they are new and still to be filled in."""
        if key in self._derived:
            return self._derived[key], False
        rows = self._derived[key] = Rows(self.provenance, self.label)
        return rows, True

    def take(self, cut: Cut) -> Rows:
        if self.cut is cut:
            return self
        rows, new = self._derive(cut)
        if new:
            kind = cut.partition.kind
            rows.parent, rows.cut = self, cut
            rows.joined, rows.width = self.joined, self.width
            cut.partition.of_groups |= self.grouped
            rows.grouped = kind is PartitionKind.GROUPING or self.grouped
            rows.divided = kind is not PartitionKind.MEMBER or self.divided
            rows.shuffled = kind is PartitionKind.SHUFFLING or (
                self.shuffled and kind is not PartitionKind.SORTING
            )
        return rows

    def under(self, conditions: Iterable[PathCondition]) -> Rows:
        """The same rows, in only the runs that satisfy these conditions."""
        rows = self
        for condition in conditions:
            if rows.condition is not condition:
                parent, (rows, new) = rows, rows._derive(condition)
                if new:
                    rows.parent, rows.condition, rows.divided = parent, condition, True
                    rows.joined, rows.width = parent.joined, parent.width
                    rows.grouped, rows.shuffled = parent.grouped, parent.shuffled
        return rows

    def take_all(self, cuts: Iterable[Cut]) -> Rows:
        rows = self
        for cut in cuts:
            rows = rows.take(cut)
        return rows

    def narrow(
        self, kind: PartitionKind, key: Hashable = None, of_one_column: bool = False
    ) -> Rows:
        """Apply a partition that has only one side, such as a sort. Equal keys give equal rows."""
        cleans = kind in (PartitionKind.CLEANING, PartitionKind.DISTINCT)
        if cleans and self.joined and not of_one_column:
            kind = PartitionKind.UNKNOWN  # Cleaning can drop a whole part of a concatenation.
        if self.cut and self.cut.partition.kind is kind and self.cut.partition.key == key:
            return self
        partition = self._partition(kind, key)
        partition.cleans = cleans
        return self.take(partition.side())

    def part(self, label: Hashable) -> Rows:
        """The rows of a member of an unknown value. Two members may be the sides of a split."""
        return self.take(self._partition(PartitionKind.MEMBER, None).side(label))

    def matched(self, other: Rows) -> Rows:
        """The rows that a merge with `other` keeps. Each `other` gives different rows."""
        if self.joined:
            return self.narrow(PartitionKind.UNKNOWN, other)
        return self.take(self._partition(PartitionKind.CLEANING, "matched").side(other))

    def _partition(self, kind: PartitionKind, key: Hashable) -> Partition:
        if (kind, key) not in self._partitions:
            self._partitions[kind, key] = Partition(kind, key)
            self._partitions[kind, key].of_shuffled = self.shuffled
        return self._partitions[kind, key]

    def transposed(self) -> Rows:
        """The columns of these rows, as rows of their own."""
        if self.transposes:
            return self.transposes
        rows, _ = self._derive("transposed")
        rows.transposes = self
        return rows

    @staticmethod
    def together(parts: Sequence[Rows], *, alternatives: bool = False) -> Rows:
        flat = tuple(
            inner
            for part in parts
            for inner in (
                part.parts if part.parts and part.alternatives == alternatives else [part]
            )
        )
        if len(flat) == 1:
            return flat[0]
        width = sum(part.width for part in flat)
        if not flat or width > limits.ROW_SET_TERMS:
            return Rows("mixed")
        rows, new = flat[0]._derive((flat, alternatives))
        if new:
            rows.parts, rows.alternatives, rows.width = flat, alternatives, width
            rows.divided, rows.grouped = True, all(part.grouped for part in flat)
            rows.joined = not alternatives or any(part.joined for part in flat)
        return rows

    @property
    def interval(self) -> Interval | None:
        side = self.cut.side if self.cut else None
        return side if isinstance(side, Interval) else None

    @property
    def is_side(self) -> bool:
        """Whether the last cut may separate training rows from held-out ones."""
        return self.cut is not None and self.cut.partition.kind in (
            PartitionKind.RANDOM,
            PartitionKind.ORDER,
        )

    @cached_property
    def length(self) -> SymbolicInt:
        rows = self
        while rows.cut and rows.parent and rows.cut.partition.kind in ORDERINGS:
            rows = rows.parent
        if rows.parent and (span := rows.interval):
            return (span.stop or rows.parent.length) - span.start
        if rows.parts and not rows.alternatives:
            return sum((part.length for part in rows.parts), ZERO)
        return SymbolicInt.unknown(rows)

    def slice(self, start: SymbolicInt | None, stop: SymbolicInt | None) -> Rows:
        """The rows between two positions, which count from the end when negative."""
        length = self.length
        start = ZERO if start is None else length + start if start.negative else start
        if stop is not None and stop.negative:
            stop = length + stop
        if stop == length:
            stop = None
        if start == ZERO and stop is None:
            return self
        # Nested slices are flattened, unless a moving one would lose a fixed outer one's end.
        if self.parent and (outer := self.interval) and (self.moving or not start.counters):
            end = outer.stop if stop is None else outer.start + stop
            # Python cuts a slice off at the end of what is sliced.
            if self.moving or outer.stop is None or (end and end.likely_at_most(outer.stop)):
                return self.parent.slice(outer.start + start, end)
        if self.parts and not self.alternatives:
            edges = [ZERO]
            for part in self.parts:
                edges.append(edges[-1] + part.length)
            end = stop or length
            if start in edges and end in edges:
                return Rows.together(self.parts[edges.index(start) : edges.index(end)])
        return self.take(self._partition(PartitionKind.POSITION, self).side(Interval(start, stop)))

    @property
    def counters(self) -> list[LoopCounter]:
        """The loop counters that this slice's bounds depend on."""
        span = self.interval
        return span.start.counters + (span.stop or ZERO).counters if span else []

    @property
    def moving(self) -> bool:
        return bool(self.counters)

    def trails(self, other: Rows) -> bool:
        """Whether, in each iteration, this moving slice ends before another one starts."""
        mine, theirs = self.interval, other.interval
        if not (mine and mine.stop and theirs and self.parent is other.parent):
            return False
        stop, start = mine.stop, theirs.start
        if not (stop.counters and start.counters):
            return False
        # The bounds of an inner loop may depend on the outer one's counter.
        return stop.likely_at_most(start) or stop.extreme(largest=True).at_most(start)

    def over_loop(self) -> Rows:
        """The rows that a moving slice covers over its loop. A window is one row per iteration."""
        span = self.interval
        if not (span and self.parent and self.moving):
            return self
        width = span.stop and span.stop - span.start
        if width != ONE and width == span.start.per_iteration():  # Chunks, which share no row.
            return self.parent.slice(span.start.extreme(largest=False), None)
        stop = span.stop.extreme(largest=True) if span.stop else None
        covered = self.parent.slice(span.start.extreme(largest=False), stop)
        return covered if width == ONE else covered.narrow(PartitionKind.WINDOWING)

    def lineage(self) -> Iterator[Rows]:
        """These rows and their ancestors, back to a source or a union."""
        rows: Rows | None = self
        while rows:
            yield rows
            rows = rows.parent

    def cuts_since(self, ancestor: Rows | None) -> list[Cut]:
        """The cuts since `ancestor`, or since the source if it is None, oldest first."""
        return [rows.cut for rows in self._since(ancestor) if rows.cut]

    def conditions_since(self, ancestor: Rows | None) -> list[PathCondition]:
        return [rows.condition for rows in self._since(ancestor) if rows.condition]

    def _since(self, ancestor: Rows | None) -> list[Rows]:
        return list(takewhile(lambda rows: rows is not ancestor, self.lineage()))[::-1]

    def at(self, partition: Partition) -> Iterator[Rows]:
        """The ancestors that the partition produced, one for each path back to it."""
        for rows in self.lineage():
            if rows.cut and rows.cut.partition is partition:
                yield rows
                return
            for part in rows.parts:
                yield from part.at(partition)

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        *_, base = self.lineage()
        cuts = [cut for cut in self.cuts_since(None) if cut.partition.kind not in ORDERINGS]
        return base._cut_pieces(cuts, frozenset(self.conditions_since(None)))

    @cached_property
    def strands(self) -> list[Strand]:
        return [strand for piece in self.pieces for strand in piece]

    @cached_property
    def strands_from(self) -> dict[Rows, set[Strand]]:
        """The distinct strands of each source."""
        found: dict[Rows, set[Strand]] = {}
        for strand in self.strands:
            found.setdefault(strand.source, set()).add(strand)
        return found

    def _cut_pieces(
        self, in_order: list[Cut], conditions: frozenset[PathCondition]
    ) -> tuple[Piece, ...]:
        cuts = frozenset(in_order)
        if not self.parts:
            return ((Strand(self, cuts, conditions),),)
        of_parts = (
            tuple(
                Strand(each.source, each.cuts | cuts, each.conditions | conditions)
                for each in piece
                if each.may_take(conditions)
            )
            for part in self.parts
            for piece in part.pieces
        )
        pieces = tuple(filter(None, of_parts))
        uneven = next((cut for cut in in_order if not cut.is_uniform), None)
        if self.alternatives or uneven is None or not pieces:
            return pieces
        all_together = tuple(strand for piece in pieces for strand in piece)
        span = uneven.side
        if uneven.partition.key is self and isinstance(span, Interval):
            # A concatenation's head holds rows of its first part, and its tail of its last.
            if span.start == ZERO or span.stop is None:
                return pieces[0 if span.start == ZERO else -1], all_together
        return (all_together,)

    @cached_property
    def cuts(self) -> frozenset[Cut]:
        """Every cut that any of these rows went through."""
        return frozenset().union(*(strand.cuts for strand in self.strands))

    @cached_property
    def conditions(self) -> frozenset[PathCondition]:
        return frozenset().union(*(strand.conditions for strand in self.strands))

    @cached_property
    def sources(self) -> frozenset[Rows]:
        return frozenset(strand.source for strand in self.strands)

    def side_of(self, partition: Partition) -> Hashable:
        """The side of a partition that these rows lie on, or None unless there is just one."""
        return self.sides.get(partition)

    @cached_property
    def sides(self) -> dict[Partition, Hashable]:
        """`side_of` for each partition that these rows went through."""
        sides: dict[Partition, Hashable] = {}
        for cut in self.cuts:
            sides[cut.partition] = None if cut.partition in sides else cut.side
        return sides
