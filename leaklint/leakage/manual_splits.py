"""Manual splits: slices and masks count as one if a model is trained and tested across them."""

from __future__ import annotations

import re
from collections.abc import Hashable
from operator import attrgetter

from leaklint.dataflow.events import Predict, Score, Train
from leaklint.dataflow.graph import Graph, upstream
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.rows import (
    ZERO,
    Comparison,
    Cut,
    Interval,
    PartitionKind,
    Rows,
    SymbolicInt,
    bounds,
    disjoint,
    opposed,
    overlap,
)
from leaklint.dataflow.site import Site

_YEARS = range(1950, 2050)
_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?(?:[ T]|$)")
_DIVIDING = (
    PartitionKind.RANDOM,
    PartitionKind.POSITION,
    PartitionKind.ORDER,
    PartitionKind.PREDICATE,
    PartitionKind.UNKNOWN,
)
_LAGS = (1, 2)
"""Slices that start this far apart are a series and its next values, not two parts of it."""


def apart_from(rows: Rows, training: Rows) -> Rows | None:
    """The rows that a part holds out from another, if the two are cut against each other."""
    if disjoint(training, rows):
        return rows
    if beyond := _beyond(rows, training):
        return beyond
    both_cut = _is_cut_from(rows, training) and _is_cut_from(training, rows)
    if both_cut and not overlap(training, rows) and not _is_lag(rows, training):
        return rows
    return None


def surely_apart(rows: Rows, training: Rows) -> bool:
    """Whether the code shows that much, with no need to trust the use or the names of the parts."""
    return disjoint(training, rows) or _beyond(rows, training) is not None


def _is_cut_from(rows: Rows, others: Rows) -> bool:
    return any(cut.partition.kind in _DIVIDING for cut in rows.cuts - others.cuts)


def _is_lag(rows: Rows, training: Rows) -> bool:
    a, b = rows.interval, training.interval
    return bool(a and b and (a.start - b.start).constant in (0, *_LAGS, *(-lag for lag in _LAGS)))


def cut_site(graph: Graph, rows: Rows, training: Rows) -> tuple[Site | None, Rows | None]:
    """Where held-out rows part from the training rows, and what they are just after that."""
    own = rows.cuts - training.cuts
    pending, made = [rows], []
    while pending:
        for each in pending.pop().lineage():
            pending += each.parts[-1:]
            if each in graph.cut_sites and each.cut in own:
                made.append(each)
    read = [each for each in rows.sources if each in graph.read_at]
    if read and rows.sources.isdisjoint(training.sources):
        source = min(read, key=attrgetter("serial"))
        # A helper that reads every file says nothing about this one.
        is_shared = graph.read_at[source] in map(graph.read_at.get, training.sources)
        return None if is_shared else graph.read_at[source], source
    opposite = (
        each for each in made if each.cut and any(opposed(each.cut, cut) for cut in training.cuts)
    )
    first = next(opposite, None) or min(made[::-1], key=attrgetter("moving"), default=None)
    return (graph.cut_sites[first], first) if first else (None, None)


def past_outcomes(held: Rows, outcomes: Rows) -> Rows | None:
    """The held-out rows of a forecast: those after the last outcomes that were trained on."""
    span, known, series = held.interval, outcomes.interval, held.parent
    if not (span and known and series and series is outcomes.parent and span.stop == known.stop):
        return held
    return None if span.stop is None else series.slice(span.stop, None)


def is_latest_part(graph: Graph, rows: Rows) -> bool:
    """Whether the program cut rows in two, by position or time, and these are the later ones."""
    cut = rows.cut
    if cut is None or rows not in graph.cut_sites:
        return False
    if span := rows.interval:
        is_later = span.stop is None
    else:
        limits = bounds(cut)
        is_later = limits is not None and limits.high is None and _is_time(limits.low)
    siblings = (each for each in graph.cut_sites if each.parent is rows.parent)
    earlier = {each for each in siblings if each.cut and opposed(cut, each.cut)}
    # Scores on all the parts compare periods within the sample.
    return is_later and bool(earlier.difference(each.rows for each in graph.all(Predict)))


def reach_into_each_other(train: Train, predict: Predict, score: Score) -> bool:
    """Whether the sides of a manual split share outcomes, and not just a lookback window."""
    trained, scored, truth = train.rows, predict.rows, score.truth
    if not (train.outcome and truth) or (train.outcome.rows, truth.rows) != (trained, scored):
        return False
    if trained.parent is not scored.parent or not (trained.cut and scored.cut):
        return False
    # Lags, windows and unknown code may consume the shared rows.
    nodes = upstream([*truth.nodes, *predict.features.nodes], stop=(Kind.LEARN,))
    if any(node.kind in (Kind.OPAQUE, Kind.EARLIER) for node in nodes):
        return False
    if trained.interval and scored.interval:
        return not trained.moving and overlap(trained, scored)  # A loop may score before it fits.
    limits = _limits_between(scored.cut, trained.cut)
    return limits is not None and _precedes(*limits)


def _precedes(a: Hashable, b: Hashable) -> bool:
    """Whether one limit is surely below another. Dates count only with the year first."""
    if isinstance(a, SymbolicInt) and isinstance(b, SymbolicInt):
        return a.below(b)
    first, second = (_DATE.match(each) if isinstance(each, str) else None for each in (a, b))
    return bool(first and second and [*map(int, first.groups(1))] < [*map(int, second.groups(1))])


def _is_time(limit: object) -> bool:
    if isinstance(limit, SymbolicInt):
        return limit.constant in _YEARS
    return isinstance(limit, str) and bool(re.match(r"(?:19|20)\d\d\b", limit))


def _beyond(rows: Rows, training: Rows) -> Rows | None:
    """Rows that surely lie past the training rows, though the two may meet at the edge."""
    for cut in sorted(rows.cuts - training.cuts, key=lambda cut: cut.partition.serial):
        mine, whole = cut.side, cut.partition.key
        for other in training.cuts - rows.cuts:
            if _limits_between(cut, other) or _other_values(cut, other):
                return rows
            if cut.partition is other.partition and isinstance(whole, Rows):
                if isinstance(mine, Interval) and _later(mine, other.side, whole.length):
                    return whole.slice(mine.start + SymbolicInt.unknown("past the edge"), mine.stop)
    return None


def _limits_between(cut: Cut, other: Cut) -> tuple[Hashable, Hashable] | None:
    """`(a, b)` for the masks `x > a` and `x < b` on one column, or else None."""
    high, low = bounds(cut), bounds(other)
    if high is None or low is None or high.subject != low.subject:
        return None
    one_sided = high.high is None and low.low is None and None not in (high.low, low.high)
    return (high.low, low.high) if one_sided else None


def _other_values(cut: Cut, other: Cut) -> bool:
    """Whether the masks are `fold == k` and `fold.isin(others)`, with `others` unknown."""
    mine, theirs = cut.partition.key, other.partition.key
    if not (isinstance(mine, Comparison) and isinstance(theirs, Comparison)):
        return False
    unknown_list = theirs.operator == "in" and not isinstance(theirs.operand, tuple)
    both_hold = bool(cut.side and other.side)
    return both_hold and mine.subject == theirs.subject and mine.operator == "==" and unknown_list


def _later(mine: Interval, theirs: object, length: SymbolicInt) -> bool:
    """Whether one slice runs to about the end, and the other begins and ends before it does."""
    if not isinstance(theirs, Interval) or theirs.stop is None or theirs.start == mine.start:
        return False
    reaches_end = mine.stop is None or (length - mine.stop).constant is not None
    stops_first = mine.stop is None or not mine.stop.at_most(theirs.stop)
    begins_first = theirs.start == ZERO or theirs.start.at_most(mine.start)
    is_lag = (mine.start - theirs.start).constant in _LAGS
    return reaches_end and stops_first and begins_first and not is_lag
