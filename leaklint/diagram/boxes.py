"""Group the nodes of the dataflow graph into boxes, about one for each relevant line."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from leaklint.dataflow import nodes
from leaklint.dataflow.events import Apply, Learn, Predict, Score, Split, Train
from leaklint.dataflow.graph import Graph
from leaklint.dataflow.nodes import Node
from leaklint.dataflow.rows import PartitionKind, Rows
from leaklint.dataflow.site import Site
from leaklint.diagram.picture import Side, VertexKind
from leaklint.diagram.routes import Routes, SplitRoute
from leaklint.findings import Finding
from leaklint.settings import absolute

_LEARNING: tuple[VertexKind, ...] = ("learn", "apply")
_KINDS_AT_FAULT: dict[str, tuple[VertexKind, ...]] = {
    "LK009": ("train",),
    "LK010": ("predict", "score"),
    "LK011": ("split",),
    "LK012": ("split", "apply"),
}
"""The box that a rule highlights when one call makes several. The default is `_LEARNING`."""


@dataclass(eq=False, slots=True)
class Box:
    kind: VertexKind
    site: Site | Finding
    """A finding only where the graph has no node for it."""
    route: SplitRoute
    inner_names: dict[str, None] = field(default_factory=dict)
    """The classes that are fitted inside the call, as by a pipeline or a search."""
    leaks: set[str] = field(default_factory=set)
    folds: bool = False
    twins: int = 0

    @property
    def file(self) -> Path:
        return self.site.cell.path if isinstance(self.site, Site) else absolute(self.site.path)


class Link(NamedTuple):
    source: Box
    target: Box
    side: Side
    carries_rows: bool
    """Otherwise it carries only what was learned."""


class _Feed(NamedTuple):
    box: Box
    carries_rows: bool


class Boxes:
    def __init__(self, graph: Graph, findings: Sequence[Finding]) -> None:
        self.links: dict[Link, None] = {}
        self._boxes: dict[Hashable, Box] = {}
        self._box_of: dict[Node, Box] = {}
        self._feeds: dict[Node, frozenset[_Feed]] = {}
        self._routes = Routes(graph)
        self._sources: dict[Rows, Node] = {}
        self._model_sites = {node.site for node in (*graph.all(Train), *graph.all(Predict))}
        self._split_sites = {split.site for split in graph.all(Split)}
        self._findings: dict[int, list[Finding]] = defaultdict(list)
        for finding in findings:
            self._findings[finding.call_lines[0]].append(finding)
        self._marked: set[Finding] = set()
        self._box_at: dict[Site, Box] = {}
        for node in graph.nodes:
            self._visit(node)
        self._add_unboxed(finding for finding in findings if finding not in self._marked)

    @property
    def all(self) -> list[Box]:
        return list(self._boxes.values())

    def behind(self, ends: Iterable[Node]) -> set[Box]:
        return {feed.box for node in ends for feed in self._feeds.get(node, ())}

    def _visit(self, node: Node) -> None:
        if node.kind is nodes.Kind.SOURCE and node.rows:
            self._sources.setdefault(node.rows, node)
        parents = [self._feeds.get(parent, frozenset()) for parent in node.parents]
        feeds = parents[0] if len(parents) == 1 else frozenset().union(*parents)
        self._feeds[node] = feeds
        leaks = self._leaks_at(node.site)
        box = self._box_for(node, feeds, leaks)
        if box is None:
            return
        self._box_of[node] = self._box_at[node.site] = box
        self._mark(box, node, leaks)
        for feed in feeds:
            self._link(feed.box, box, feed.carries_rows)
        if node.rows and box.kind != "source":
            self._link(None, box, carries_rows=True)  # Its splits are drawn even with no source.
            for maker in self._makers(node.rows):
                self._link(maker, box, carries_rows=True)
        if box.kind != "split":  # Columns pass through a split unchanged; routes place it.
            learned = isinstance(node, Learn | Predict | Score)
            self._feeds[node] = frozenset({_Feed(box, not learned)})

    def _makers(self, rows: Rows) -> Iterator[Box]:
        """The boxes that created these rows: their sources, and resamplers that copied them."""
        for source in sorted(rows.sources & self._sources.keys(), key=lambda rows: rows.serial):
            yield self._box("source", self._sources[source])
        copiers = (
            cut.partition.key for cut in rows.cuts if cut.partition.kind is PartitionKind.COPYING
        )
        yield from (self._box_of[s] for s in copiers if isinstance(s, Node) and s in self._box_of)

    def _box_for(self, node: Node, feeds: frozenset[_Feed], leaks: list[Finding]) -> Box | None:
        match node:
            case Split():
                return self._split(node.site, self._routes.of(node), node.folds)
            case Train(learns="model"):
                return self._box("train", node)
            case Learn():
                return self._box("learn", node)
            case Apply() if node.site in self._model_sites:  # Inside a pipeline.
                return self._boxes.get(_key("apply", node.site, self._routes.of(node)))
            case Apply():
                return self._box("apply", node)
            case Predict(training=False):
                return self._box("predict", node)
            case Score(predictions=[*_, last]):
                return self._box_of.get(last)
            case Node(kind=nodes.Kind.SOURCE):
                # A source with inputs is a file that the program wrote earlier.
                return self._box("source", node) if feeds else None
            case Node(kind=nodes.Kind.EARLIER | nodes.Kind.LATER) if leaks:
                return self._box("apply", node)
        for parent in node.parents:  # The changed column belongs with what changed it.
            if isinstance(parent, Apply) and parent.site == node.site:
                return self._box_of.get(parent)
        return None

    def _box(self, kind: VertexKind, node: Node) -> Box:
        site, route = node.site, self._routes.of(node)
        box = self._boxes.setdefault(_key(kind, site, route), Box(kind, site, route))
        if kind == "learn" and box.kind == "apply":
            box.kind, box.site = kind, site
        inside = self._split_sites if kind == "train" else self._model_sites
        if isinstance(node, Learn) and site in inside:
            box.inner_names[node.what] = None
        return box

    def _split(self, site: Site, route: SplitRoute, folds: bool) -> Box:
        return self._boxes.setdefault(site, Box("split", site, route, folds=folds))

    def _mark(self, box: Box, node: Node, leaks: list[Finding]) -> None:
        if isinstance(node, Score) and box.kind == "predict":
            box.kind, box.site = "score", node.site
        for finding in leaks:
            if finding.rule == "LK006" and box.route.side == "training":
                continue  # The same line is right where it runs on the training rows.
            if box.kind in _KINDS_AT_FAULT.get(finding.rule, _LEARNING):
                box.leaks.add(finding.rule)
                box.site = node.site
                self._marked.add(finding)

    def _leaks_at(self, site: Site) -> list[Finding]:
        nearby = self._findings.get(site.syntax.lineno, ())
        return [finding for finding in nearby if finding.place == site.span().place]

    def _add_unboxed(self, findings: Iterable[Finding]) -> None:
        """Add a box for each finding without one, such as a column choice, feeding its use."""
        placed = {site.span().place: box for site, box in self._box_at.items()}
        for finding in findings:
            if own := placed.get(finding.place):
                own.leaks.add(finding.rule)
            elif finding.trace and (use := placed.get(finding.trace[-1].place)):
                box = self._boxes[finding] = Box(
                    "apply", finding, SplitRoute(), leaks={finding.rule}
                )
                self._link(box, use, carries_rows=False)

    def _link(self, source: Box | None, target: Box, carries_rows: bool) -> None:
        """Link two boxes. A link that carries rows is routed through each split between them."""
        side = source.route.side if source else "all"
        passed = {crossing.split for crossing in source.route.crossings} if source else set()
        for index, crossing in enumerate(target.route.crossings if carries_rows else ()):
            if crossing.split not in passed:
                split = self._split(
                    crossing.split, SplitRoute(target.route.crossings[:index], side), crossing.folds
                )
                if source and source is not split:
                    self.links[Link(source, split, side, True)] = None
                source, side = split, crossing.side
        if source and source is not target:
            self.links[Link(source, target, side, carries_rows)] = None


def _key(kind: VertexKind, site: Site, route: SplitRoute) -> Hashable:
    """A line's learn and apply nodes on one route share a box, however often the line runs."""
    return "learn" if kind == "apply" else kind, site.cell, site.syntax.lineno, route
