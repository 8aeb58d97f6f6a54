"""Finds the paths from a node that learns from held-out rows to a use of their boundary."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from leaklint import limits
from leaklint.dataflow.events import Apply, Effect, Learn
from leaklint.dataflow.graph import Graph
from leaklint.dataflow.nodes import FIRST_LEARNED, Kind, Node, Tag
from leaklint.dataflow.rows import Cut, Rows, bounds, disjoint, overlap, within
from leaklint.dataflow.site import Site
from leaklint.dataflow.table import Table
from leaklint.findings import Assumption
from leaklint.leakage.boundaries import Boundaries
from leaklint.leakage.boundary import Boundary, Leak, Use, in_runs_of
from leaklint.leakage.policy import verdict
from leaklint.leakage.refits import counterparts

_Visit = tuple[Node, Rows | None, Apply | None, Effect, Tag | None]
"""A node, the rows being traced back (None once unknown), and the `Apply` and effect through which
anything learned upstream reaches the data."""

_WAYS_IN = (Tag.AGAINST_ZERO, Tag.SHIFT, Tag.SCALE, Tag.THRESHOLD)
_FORGET_ROWS = (Kind.OPAQUE, Kind.SOURCE, Kind.EARLIER, Kind.LATER)


class _Suspects:
    """Finds the taint bits of the sites that learn from given held-out rows."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._rows_read = {
            bit: {each.rows for each in found} for bit, found in graph.learned_at.items()
        }
        self._answers: dict[Rows, tuple[int, int]] = {}

    def runs_once(self, learn: Learn) -> bool:
        return len(self._rows_read[self._graph.taint_of(learn).bit_length()]) == 1

    def among(self, taint: int, held: Rows) -> int:
        asked, suspects = self._answers.get(held, (FIRST_LEARNED - 1, 0))
        new = taint & ~asked
        while new:
            place = new.bit_length()
            bit = 1 << place - 1
            new ^= bit
            if any(overlap(rows, held) for rows in self._rows_read[place]):
                suspects |= bit
        self._answers[held] = asked | taint, suspects
        return taint & suspects


class Leaks(NamedTuple):
    found: list[tuple[Leak, tuple[Assumption, ...]]]
    has_every_path: bool
    """False if the limit on paths was reached, so that later splits were not told apart."""


def find_leaks(graph: Graph, boundaries: Boundaries) -> Leaks:
    """Each leaking site, once for each kind of use that it reaches."""
    boundary_cuts = _boundary_cuts(boundaries)
    suspects, fallbacks = _Suspects(graph), _Fallbacks(graph, boundary_cuts)
    found: dict[object, int] = defaultdict(int)
    seen: dict[object, set[object]] = defaultdict(set)
    paths: set[tuple[Site, object]] = set()
    leaks, has_every_path = [], True
    for boundary in boundaries.all:
        assumed = boundary.split and boundary.split.assumed_for
        # Every step may leak across every split. Past the limit, one split for each step will do.
        has_every_path = len(paths) <= limits.LEAK_PATHS
        place = (boundary.site, boundary.stack) if has_every_path else None
        for use in boundary.uses:
            kind = place, boundary.folds, assumed, use.on_held_side, use.is_outcome
            taint = use.table.taint & ~found[kind]
            if taint < FIRST_LEARNED or not (taint := suspects.among(taint, boundary.held)):
                continue
            walked = seen[kind, boundary.held, boundary.training, use.role]
            for learn, apply, effect, via in _influences(
                graph, use.table, boundary, taint, boundary_cuts, walked
            ):
                if not overlap(in_runs_of(learn.rows, learn, apply), boundary.held):
                    continue
                if within(learn.rows, boundary.training_in_run):
                    continue
                leak = Leak(learn, apply, effect, boundary, use, via)
                once = suspects.runs_once(learn)
                if (guesses := verdict(leak, graph)) is None or fallbacks.include(leak, once):
                    continue
                # Keep looking: another call of the same helper may be a refit.
                if (leak.refit or not use.on_held_side or once) and not guesses:
                    found[kind] |= graph.taint_of(learn)
                paths.add((learn.site, place))
                leaks.append((leak, guesses))
    return Leaks(leaks, has_every_path)


def _influences(
    graph: Graph,
    table: Table,
    boundary: Boundary,
    taint: int,
    boundary_cuts: set[Cut],
    seen: set[object],
) -> Iterator[tuple[Learn, Apply, Effect, Tag | None]]:
    """The `Learn` nodes with these taint bits whose results are applied to this table's rows."""
    held, telling = boundary.held, boundary.telling_columns(graph, table)
    starts = (node for node in table.nodes if node.taint & taint)
    pending: list[_Visit] = [(node, table.rows, None, "values", None) for node in starts]
    while pending:
        node, rows, apply, effect, via = pending.pop()
        # Like changes are judged alike. Walking their shared history for each would be quadratic.
        change = apply and (apply.rows, apply.effect, apply.cuts, apply.conditions)
        visit = node, rows, change, effect, via
        if visit in seen or node.kind is Kind.SCORE or node in telling:
            continue
        seen.add(visit)
        if node.conditions and node.kind is Kind.COMBINE:
            if not any(each.may_take(node.conditions) for each in held.strands):
                continue
        if isinstance(node, Apply):
            if (rows and _misses(node, rows)) or not boundary_cuts.isdisjoint(node.cuts):
                continue
            # Keep the downstream effect: `fillna(groups.transform("mean"))` is a fill.
            effect = effect if apply is not None and node.effect == "values" else node.effect
            rows, apply, via = None, node, None
        elif isinstance(node, Learn):
            if apply is not None:
                yield node, apply, effect, via
            rows, apply, effect, via = node.rows, None, "values", None
        elif node.tag in _WAYS_IN:
            via = node.tag
        elif node.kind in _FORGET_ROWS:
            rows = None
        elif node.kind in (Kind.ASSIGN, Kind.COLUMN) and effect != "filter":
            effect = "values"
        for parent in node.parents:
            if parent.taint & taint:
                pending.append((parent, rows, apply, effect, via))


class _Fallbacks:
    """Tells the fit in `if scaler is None: fit(...)`, under an undecided condition.

    The sign is that other paths apply something else: what was loaded, or the same site's fit on
    the training rows.
    """

    def __init__(self, graph: Graph, boundary_cuts: set[Cut]) -> None:
        self._graph, self._boundary_cuts = graph, boundary_cuts
        self._answers: dict[tuple[Boundary, Use, Site], bool] = {}

    def include(self, leak: Leak, once: bool) -> bool:
        boundary, conditions = leak.boundary, leak.learn.conditions
        if not conditions or not (leak.refit or not overlap(leak.learn.rows, boundary.training)):
            return False
        is_optional = not leak.learn.inner and not set(conditions) <= set(leak.apply.conditions)
        if leak.refit and is_optional:
            if all(each.site == leak.learn.site for each in counterparts(leak, self._graph)):
                return True
        if once:
            return False
        key = boundary, leak.use, leak.learn.site
        if key not in self._answers:
            self._answers[key] = self._also_applies_training_fit(leak)
        return self._answers[key]

    def _also_applies_training_fit(self, leak: Leak) -> bool:
        boundary, bit = leak.boundary, self._graph.taint_of(leak.learn)
        return any(
            learn.site == leak.learn.site
            and overlap(learn.rows, boundary.training)
            and not overlap(learn.rows, boundary.held)
            and overlap(apply.rows, boundary.held)
            for learn, apply, *_ in _influences(
                self._graph, leak.use.table, boundary, bit, self._boundary_cuts, set()
            )
        )


def _misses(apply: Apply, rows: Rows) -> bool:
    """Whether a change misses these rows. A slice of a concatenation may miss the changed part."""
    one_part = rows.joined and apply.rows.sources < rows.sources
    return disjoint(rows, apply.rows) or (one_part and not overlap(rows, apply.rows))


def _boundary_cuts(boundaries: Boundaries) -> set[Cut]:
    """The cuts that define a boundary. A statistic in one, as in `t < t.median()`, is no leak."""
    boundary_cuts = set()
    for boundary in boundaries.all:
        subjects = [each.subject for cut in boundary.cuts if (each := bounds(cut))]
        boundary_cuts.update(boundary.dividing)
        for cut in boundary.cuts:
            if (ends := bounds(cut)) and subjects.count(ends.subject) > 1:
                boundary_cuts.add(cut)
    return boundary_cuts
