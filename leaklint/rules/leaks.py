"""The paths from a step that learns from held-out rows into the data of their boundary."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from leaklint.flow.graph import Graph
from leaklint.flow.origins import origins
from leaklint.flow.overlap import bounds, disjoint, overlap, within
from leaklint.flow.rows import By, Cut, Rows
from leaklint.flow.steps import FIRST_LEARNED, Apply, Effect, Kind, Learn, Split, Step, Train
from leaklint.rules.boundaries import Boundaries, Boundary, Use, in_runs_of


@dataclass(frozen=True, slots=True)
class Leak:
    learn: Learn
    apply: Apply
    effect: Effect
    boundary: Boundary
    use: Use

    @property
    def refit(self) -> bool:
        """Whether held-out rows are processed with what was learned from them alone."""
        boundary, rows = self.boundary, self.learn.rows
        alone = within(rows, self.use.table.rows) or not overlap(rows, boundary.training)
        return self.use.on_held_side and alone


class _Visit(NamedTuple):
    step: Step
    rows: Rows | None
    """The rows whose values we are following back, while that is known."""
    apply: Apply | None
    effect: Effect


def find_leaks(graph: Graph, boundaries: Boundaries) -> list[Leak]:
    placing = _placing_cuts(boundaries)
    folds = {split.division for split in graph.all(Split) if split.folds}
    meets, apart = cache(overlap), cache(disjoint)

    @cache
    def influences(step: Step, rows: Rows) -> list[tuple[Learn, Apply, Effect]]:
        found = []
        pending, seen = [_Visit(step, rows, None, "values")], set()
        while pending:
            visit = pending.pop()
            if visit in seen or visit.step.marks < FIRST_LEARNED:
                continue
            seen.add(visit)
            step = visit.step
            if isinstance(step, Apply):
                if (visit.rows and apart(visit.rows, step.rows)) or not placing.isdisjoint(
                    step.cuts
                ):
                    continue
            elif isinstance(step, Learn) and visit.apply is not None:
                found.append((step, visit.apply, visit.effect))
            pending.extend(_further(visit))
        return found

    leaks = []
    for boundary in boundaries.all:
        for use in boundary.uses:
            for step in use.table.steps:
                if step.marks < FIRST_LEARNED:
                    continue
                for learn, apply, effect in influences(step, use.table.rows):
                    if meets(in_runs_of(learn.rows, learn, apply), boundary.held):
                        leak = Leak(learn, apply, effect, boundary, use)
                        if not _harmless(leak, graph) and not _out_of_fold(leak, folds):
                            leaks.append(leak)
    return leaks


def _further(visit: _Visit) -> Iterator[_Visit]:
    step, rows, apply, effect = visit
    if isinstance(step, Apply):
        # A statistic that is spread over its group and then fills gaps has the effect of a fill.
        nested = apply is not None and step.effect == "values"
        rows, apply, effect = None if apply else rows, step, effect if nested else step.effect
    elif isinstance(step, Learn):
        rows, apply, effect = step.rows, None, "values"
    elif step.kind is Kind.SCORE:
        return
    elif step.kind in (Kind.OPAQUE, Kind.SOURCE, Kind.EARLIER, Kind.LATER):
        rows = None
    if step.kind in (Kind.ASSIGN, Kind.COLUMN):
        effect = effect if effect == "filter" else "values"
    for parent in step.parents:
        yield _Visit(parent, rows, apply, effect)


def _placing_cuts(boundaries: Boundaries) -> set[Cut]:
    """The tests that make a boundary. A statistic in one only places the cut."""
    placing = set()
    for boundary in boundaries.all:
        subjects = [limits.subject for cut in boundary.cuts if (limits := bounds(cut))]
        for cut in boundary.cuts:
            limits = bounds(cut)
            if limits and subjects.count(limits.subject) > 1:
                placing.add(cut)
    return placing


def _harmless(leak: Leak, graph: Graph) -> bool:
    learn, boundary, use = leak.learn, leak.boundary, leak.use
    if learn.direction == "earlier" and boundary.ordered:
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
    return bool(learn.by) and _groups_held_apart(learn, boundary)


def _groups_held_apart(learn: Learn, boundary: Boundary) -> bool:
    """Whether each group that a statistic is computed within lies on one side."""
    keys: list[Step] = []
    if (split := boundary.split) is not None and split.tables:
        keys += split.tables[0].by if split.tables[0].rows.grouped else ()
        keys += split.groups.columns.steps if split.groups and split.grouped else ()
    for cut in boundary.held.cuts:
        key = cut.division.key
        if cut.division.by is By.DISTINCT and isinstance(key, tuple) and len(key) <= len(learn.by):
            keys += key
    apart = {origin for step in keys for origin in origins(step)}
    if any(not apart.isdisjoint(origins(step)) for step in learn.by):
        return True
    by_hand = [limits.subject for cut in boundary.cuts if (limits := bounds(cut))]
    return any(step in by_hand for step in learn.by)


def _out_of_fold(leak: Leak, folds: set[object]) -> bool:
    """Whether each row got its value from the other folds, as in stacking and cross-fitting."""
    if not (isinstance(leak.learn, Train) or leak.boundary.folds):
        return False
    return any(
        cut.division in folds and cut.side == 0 and leak.apply.rows.side_of(cut.division) != 0
        for cut in leak.learn.rows.cuts - leak.boundary.training.cuts
    )
