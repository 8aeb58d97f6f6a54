"""The places where a held-out outcome, or another forbidden column, enters the predictors."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from leaklint.dataflow.columns import Columns, Mix
from leaklint.dataflow.events import Apply, Learn, Train
from leaklint.dataflow.graph import Graph
from leaklint.dataflow.nodes import Kind, Label, Node, Tag
from leaklint.dataflow.origins import Origin, name_of, origins, same_column
from leaklint.dataflow.rows import Rows, disjoint, overlap
from leaklint.leakage.reading import is_erased


@dataclass(frozen=True)
class Forbidden:
    """A column that predictors must not depend on."""

    name: str | None
    origins: frozenset[Origin] = frozenset()
    """Empty for a column that is known by its name alone."""
    own_nodes: frozenset[Node] = frozenset()
    """The nodes that are this column itself, not something derived from it."""
    sources: frozenset[Rows] = frozenset()
    """The sources that are taken to have a column of this name."""

    @cached_property
    def labels(self) -> set[Label]:
        return {each.labels[-1] for each in self.origins if each.labels} | {self.name} - {None}

    @cached_property
    def in_files(self) -> set[Label]:
        return {
            labels[0]
            for root, labels in self.origins
            if root.kind is Kind.SOURCE and len(labels) == 1
        }

    def _of_other_file(self, column: Node) -> bool:
        found = origins(column)
        return found.isdisjoint(self.origins) and all(root.kind is Kind.SOURCE for root, _ in found)

    def is_at(self, node: Node, labels: tuple[Label, ...]) -> bool:
        if self.origins:
            # Another file's column of the same name is the outcome too, once it is read by name.
            namesake = node.kind is Kind.COLUMN and not labels and node.label in self.in_files
            return Origin(node, labels) in self.origins or (namesake and self._of_other_file(node))
        if node.kind in (Kind.COLUMN, Kind.ASSIGN) and not labels:
            return node.label == self.name
        return node.kind is Kind.SOURCE and labels == (self.name,) and node.rows in self.sources


def outcome_at(node: Node) -> Forbidden | None:
    """The column that a model's `y` is, if it is one."""
    found = frozenset(
        each for each in origins(node) if each.labels or each.root.kind is not Kind.SOURCE
    )
    own, pending = set(), [node]
    while pending:
        if (each := pending.pop()) not in own:
            own.add(each)
            pending.extend(() if each.kind is Kind.COLUMN else same_column(each))
    return Forbidden(name_of(node), found, frozenset(own)) if found else None


class Inflow(NamedTuple):
    node: Node | None
    """The node where it enters another column, or None if it is a predictor itself."""
    on_held_rows: bool
    """Whether the path has a node that is known to work on held-out rows."""


class _Visit(NamedTuple):
    node: Node
    labels: tuple[Label, ...]
    inflow: Inflow


def carriers(graph: Graph, forbidden: Collection[Forbidden]) -> set[Node]:
    """The nodes that may depend on any of these columns. The search skips all others."""
    labels = {label for each in forbidden for label in each.labels}
    found = {node for each in forbidden for node in each.own_nodes}
    for node in graph.nodes:
        kind = node.kind
        if kind is Kind.OPAQUE or kind is Kind.SOURCE:
            continue
        mixes = kind is Kind.COMBINE and type(node) is Mix
        by_group = type(node) is Learn and not found.isdisjoint(node.by)
        if mixes or by_group or not found.isdisjoint(node.parents) or node.label in labels:
            found.add(node)
    return found


_ANOTHER = (object(),)
"""A placeholder for the labels of any column but the forbidden one."""


def inflows(
    columns: Columns, forbidden: Forbidden, held: Rows, suspects: set[Node], seen: set[object]
) -> Iterator[Inflow]:
    """Walk back from the predictors, through nodes that provably carry a row's own value.

    `seen` holds the other columns that earlier calls have already followed.
    """
    start, wanted, provable = Inflow(None, False), forbidden.labels, columns.certain
    pending = list(_members(columns, forbidden, start))
    pending += [_Visit(node, (), start) for node in columns.nodes if node.taint and not provable]
    seen_here: set[object] = set()
    while pending:
        visit = node, labels, inflow = pending.pop()
        if node not in suspects and not (labels and labels[-1] in wanted):
            continue
        if labels and labels[-1] not in wanted:
            visit = _Visit(node, _ANOTHER, inflow)
        elif forbidden.is_at(node, labels):
            # The column may have been dropped, but what is learned from it is assumed to be used.
            if provable or isinstance(inflow.node, Learn | Mix):
                yield inflow
            continue
        near = visit.labels is not _ANOTHER and (
            labels or node.label in wanted or node in forbidden.own_nodes or inflow.node is None
        )
        key = visit if near else (node, provable, inflow.on_held_rows)
        visited = seen_here if near else seen
        if key not in visited:
            visited.add(key)
            pending.extend(_predecessors(visit, forbidden, held))


def _members(columns: Columns, forbidden: Forbidden, inflow: Inflow) -> Iterator[_Visit]:
    if columns.certain:
        yield from (_Visit(node, (), inflow) for node in columns.named.values())
        if columns.rest is not None:
            yield _Visit(columns.rest, (), inflow)
            for label in forbidden.labels:
                is_unlisted = isinstance(label, str) and label not in columns.named
                if is_unlisted and columns.may_have(label):
                    yield _Visit(columns.rest, (label,), inflow)


def _predecessors(visit: _Visit, forbidden: Forbidden, held: Rows) -> Iterable[_Visit]:
    node, labels, inflow = visit
    kind = node.kind
    if kind is Kind.COLUMN:
        path = labels if labels is _ANOTHER else (node.label, *labels)
        return [_Visit(node.parents[0], path, inflow)]
    if kind is Kind.PHI:
        return [_Visit(parent, labels, inflow) for parent in node.parents]
    if is_erased(node, held):
        return []
    kept = [_Visit(parent, labels, inflow) for parent in node.parents[:1] if kind is Kind.CHANGE]
    if node.rows is not None and disjoint(node.rows, held):
        return kept
    touches_held = inflow.on_held_rows or (node.rows is not None and overlap(node.rows, held))
    crossing = inflow if isinstance(inflow.node, Learn) else Inflow(node, touches_held)
    if kind is Kind.ASSIGN:
        itself = node in forbidden.own_nodes or isinstance(inflow.node, Learn | Mix)
        onward = inflow if itself else crossing
        return [_Visit(parent, labels, onward) for parent in node.parents[:1]]
    if kind is Kind.CHANGE:
        # What changes the outcome's own column stays in that column.
        its_own = node in forbidden.own_nodes or (labels and labels is not _ANOTHER)
        others = () if its_own else node.parents[1:]
        return kept + [_Visit(parent, (), crossing) for parent in others]
    if isinstance(node, Apply):
        if node.effect in ("select", "filter", "encode"):
            return []
        return [_Visit(node.parents[0], (), inflow._replace(on_held_rows=touches_held))]
    if isinstance(node, Learn):
        if node.learns not in ("values", "fill", "model") or not overlap(node.rows, held):
            return []
        if isinstance(node, Train) and node.outcome is None:
            return []
        read = (*(node.outcome.columns.nodes if node.outcome else node.parents), *node.by)
        return [_Visit(parent, labels if node.by else (), Inflow(node, True)) for parent in read]
    if kind is Kind.PREDICT:
        return [_Visit(parent, (), inflow) for parent in node.parents if isinstance(parent, Apply)]
    if isinstance(node, Mix):
        # A later step that learns from the mixed column does not bring the outcome in.
        mixing = Inflow(node, crossing.on_held_rows)
        return _members(node.columns, forbidden, mixing) if kind is Kind.COMBINE else []
    if kind is Kind.COMBINE or (kind is Kind.EARLIER and node.tag is Tag.WITH_OWN_ROW):
        return [_Visit(parent, (), crossing) for parent in node.parents]
    return []
