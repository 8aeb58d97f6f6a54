"""Paths from held-out rows into the data that a careful reviewer would pass."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from leaklint.flow.divisions import By, Division
from leaklint.flow.graph import Graph, upstream
from leaklint.flow.origins import Origin, origins
from leaklint.flow.overlap import bounds
from leaklint.flow.steps import Learn, Predict, Step, Train
from leaklint.rules.boundary import Boundary

if TYPE_CHECKING:
    from leaklint.rules.leaks import Leak

_ONE_ROW_EACH = (By.DISTINCT, By.GROUPING)
_COUNTS = ("value_counts", "size", "count", "bincount", "Counter")


def is_harmless(leak: Leak, graph: Graph) -> bool:
    learn, boundary, use = leak.learn, leak.boundary, leak.use
    if learn.aligned or (boundary.unlabelled and _reads_outcome_alone(learn, boundary)):
        return True
    if learn.direction == "earlier" and boundary.ordered:
        return True
    if _is_anchor(leak) or _picks_classes(leak) or _probes_model(leak, graph):
        return True
    if use.role == "kept" and graph.drawn & graph.mark_of(learn):
        return True
    if learn.learns == "categories" or not learn.certain:
        outcome = boundary.outcome
        encodes_outcome = outcome is not None and bool(outcome.marks & graph.mark_of(learn))
        if (
            use.is_outcome
            or leak.effect == "filter"
            or (encodes_outcome and learn.learns == "categories")
        ):
            return True
    # What comes from unknown code may be one sample, such as an image, and not rows at all.
    lone = not learn.rows.divided and learn.rows.provenance == "unknown"
    if lone and learn.form != "fit" and learn.rows.sources.isdisjoint(boundary.training.sources):
        return True
    return _within_one_group(leak) or (bool(learn.by) and _groups_held_apart(learn, boundary))


def _is_anchor(leak: Leak) -> bool:
    """An end of a column that time is counted from, or that the period under study is set by."""
    learn, boundary = leak.learn, leak.boundary
    read = learn.reads.columns.only
    if learn.what not in ("min", "max") or learn.by or read is None:
        return False
    # A filter that keeps the extreme, as "the last year" does, removes no outliers.
    cuts = [*boundary.training.cuts] if leak.effect == "filter" else []
    if learn.what == "min":  # Training on the low values holds the minimum itself.
        cuts += boundary.cuts & boundary.training.cuts
    limits = [each for cut in cuts if (each := bounds(cut)) and each.subject is read]
    keeps = ("max", False, True), ("min", True, False)
    return any((learn.what, each.low is None, each.high is None) in keeps for each in limits)


def _picks_classes(leak: Leak) -> bool:
    """Leaving out the classes that are too rare sets the task."""
    counts = leak.effect == "filter" and leak.learn.what in _COUNTS
    return counts and _reads_outcome_alone(leak.learn, leak.boundary)


def _probes_model(leak: Leak, graph: Graph) -> bool:
    """Features that a model also gets as they are, are varied, to see how it responds."""
    learn, train = leak.learn, leak.boundary.train
    if not leak.refit or learn.form == "fit":
        return False
    unvaried = [
        predict.features.steps
        for predict in graph.all(Predict)
        if predict.rows is learn.rows and train in predict.trains
        if not predict.features.marks & graph.mark_of(learn)
    ]
    made_from = set(upstream(leak.use.table.steps)) if unvaried else set()
    return any(made_from.issuperset(steps) for steps in unvaried)


def _reads_outcome_alone(learn: Learn, boundary: Boundary) -> bool:
    read, outcome = learn.reads.columns.only, boundary.outcome and boundary.outcome.columns.only
    return bool(read and outcome and not origins(read).isdisjoint(origins(outcome)))


def _origins_of(steps: Iterable[Step]) -> set[Origin]:
    return {origin for step in steps for origin in origins(step)}


def _within_one_group(leak: Leak) -> bool:
    """Whether it is learned from and applied to one group, which a mask picked."""
    split = leak.boundary.split
    if not (split and split.grouped and split.groups):
        return False
    groups = _origins_of(split.groups.columns.steps)
    tests = (bounds(cut) for cut in leak.learn.rows.cuts & leak.apply.rows.cuts)
    picked = (each.subject for each in tests if each and each.low and each.low == each.high)
    return not groups.isdisjoint(_origins_of(step for step in picked if isinstance(step, Step)))


def _groups_held_apart(learn: Learn, boundary: Boundary) -> bool:
    """Whether each group that a statistic is computed within lies on one side."""
    keys: list[Step] = []
    if (split := boundary.split) is not None:
        keys += (key for table in split.tables[:1] if table.rows.grouped for key in table.by)
        keys += split.groups.columns.steps if split.groups and split.grouped else ()
    for cut in boundary.held.cuts:
        key = cut.division.key
        if (
            cut.division.by in _ONE_ROW_EACH
            and isinstance(key, tuple)
            and len(key) <= len(learn.by)
        ):
            keys += key
    if not _origins_of(keys).isdisjoint(_origins_of(learn.by)):
        return True
    by_hand = [limits.subject for cut in boundary.cuts if (limits := bounds(cut))]
    return any(step in by_hand for step in learn.by)


def is_out_of_fold(leak: Leak, folds: set[Division]) -> bool:
    """Whether each row got its value from the other folds, as in stacking and cross-fitting."""
    if not (isinstance(leak.learn, Train) or leak.boundary.folds):
        return False
    return any(
        cut.division in folds and cut.side == 0 and leak.apply.rows.side_of(cut.division) == 1
        for cut in leak.learn.rows.cuts - leak.boundary.training.cuts
    )
