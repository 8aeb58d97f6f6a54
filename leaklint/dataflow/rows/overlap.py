"""Whether two sets of rows share a row: yes, no, or unknown."""

from __future__ import annotations

from leaklint.dataflow.rows.conditions import compatible
from leaklint.dataflow.rows.exclusion import opposed
from leaklint.dataflow.rows.partitions import Cut, Interval, PartitionKind
from leaklint.dataflow.rows.row_sets import Piece, Rows, Strand
from leaklint.dataflow.rows.symbolic import SymbolicInt

# These regroup or duplicate rows, but drop no row of the source.
_KEEP_ALL = (
    PartitionKind.GROUPING,
    PartitionKind.WINDOWING,
    PartitionKind.REBUILDING,
    PartitionKind.STACKING,
    PartitionKind.COPYING,
)


def disjoint(a: Rows, b: Rows) -> bool:
    """Whether it is certain that no row is in both."""
    return a is not b and a.remembered(_disjoint, b)


def _disjoint(a: Rows, b: Rows) -> bool:
    return all(_strands_disjoint(x, y) for x in a.strands for y in b.strands)


def overlap(a: Rows, b: Rows) -> bool:
    """Whether it is certain that some row is in both."""
    return a is b or a.remembered(_overlap, b)


def _overlap(a: Rows, b: Rows) -> bool:
    return not a.sources.isdisjoint(b.sources) and (
        any(_overlaps_piece(a, piece) for piece in set(b.pieces))
        or any(_overlaps_piece(b, piece) for piece in set(a.pieces))
    )


def within(inner: Rows, outer: Rows) -> bool:
    """Whether every row of `inner` is in `outer`."""
    return inner is outer or inner.remembered(_within, outer)


def _within(inner: Rows, outer: Rows) -> bool:
    return all(any(_contains(big, small) for big in outer.strands) for small in inner.strands)


def _overlaps_piece(rows: Rows, piece: Piece) -> bool:
    """Whether `rows` overlap the piece, whichever of its strands is the non-empty one."""
    return all(
        any(_strands_overlap(big, small) for big in rows.strands_from.get(small.source, ()))
        for small in piece
    )


def _contains(big: Strand, small: Strand) -> bool:
    return big.source is small.source and all(
        cut.partition.kind in _KEEP_ALL or _implied(cut, small) for cut in big.cuts - small.cuts
    )


def _strands_overlap(big: Strand, small: Strand) -> bool:
    """Within one source, whether `big` contains `small`, or would but for cuts that thin it."""
    if _strands_disjoint(big, small):
        return False
    own = small.cuts - big.cuts
    return all(
        _implied(cut, small)
        or (_thins(cut, own) and all(_independent(cut, other) for other in own))
        or any(_intervals_meet(cut, other) for other in own)
        for cut in big.cuts - small.cuts
    )


def _thins(cut: Cut, own: frozenset[Cut]) -> bool:
    """Some of a random draw have a value in any column, unless they were picked for their gaps."""
    return cut.is_uniform or (
        cut.tests_missing
        and not cut.side
        and any(each.partition.kind is PartitionKind.RANDOM for each in own)
        and not any(each.tests_missing and each.side for each in own)
    )


def _independent(cut: Cut, other: Cut) -> bool:
    mine, theirs = cut.partition, other.partition
    if mine.kind in _KEEP_ALL:
        return True
    if mine is theirs or (mine.seed and theirs.seed and mine.seed.may_repeat(theirs.seed)):
        return False
    # A later unknown subset may have been derived from this cut.
    is_later = theirs.kind is PartitionKind.UNKNOWN and theirs.serial > mine.serial
    return not is_later or (theirs.cleans and mine.cleans)


def _implied(cut: Cut, strand: Strand) -> bool:
    wide = cut.side
    return isinstance(wide, Interval) and any(
        other.partition is cut.partition
        and isinstance(narrow := other.side, Interval)
        and _starts_no_later(wide.start, narrow.start)
        and (wide.stop is None or (narrow.stop is not None and narrow.stop.at_most(wide.stop)))
        for other in strand.cuts
    )


def _starts_no_later(start: SymbolicInt, other: SymbolicInt) -> bool:
    """No position is negative, so in `8640 - lookback` the unknown is the smaller part."""
    steps_back = max((k for product, k in start.terms.items() if product), default=0) < 0
    return start.at_most(other) if steps_back else start.likely_at_most(other)


def _intervals_meet(a: Cut, b: Cut) -> bool:
    x, y = a.side, b.side
    if a.partition is not b.partition or not isinstance(x, Interval) or not isinstance(y, Interval):
        return False
    return _starts_inside(x, y) or _starts_inside(y, x)


def _starts_inside(inner: Interval, outer: Interval) -> bool:
    return outer.start.at_most(inner.start) and (
        outer.stop is None or inner.start.below(outer.stop)
    )


def _strands_disjoint(a: Strand, b: Strand) -> bool:
    if a.source is not b.source:
        return "mixed" not in (a.source.provenance, b.source.provenance)
    if a.conditions and not compatible(a.conditions - b.conditions, b.conditions - a.conditions):
        return True
    theirs = b.cuts - a.cuts
    return any(opposed(x, y) for x in a.cuts - b.cuts for y in theirs)
