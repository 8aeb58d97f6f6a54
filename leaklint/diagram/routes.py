"""The splits that a set of rows went through, and the side that it took at each."""

from collections import defaultdict
from functools import cache
from itertools import permutations
from typing import NamedTuple

from leaklint.dataflow.events import Split
from leaklint.dataflow.graph import Graph
from leaklint.dataflow.nodes import Node
from leaklint.dataflow.rows import Cut, Partition, Rows, opposed
from leaklint.dataflow.site import Site
from leaklint.diagram.picture import Side
from leaklint.leakage.boundaries import Boundaries


class Crossing(NamedTuple):
    split: Site
    side: Side
    folds: bool


class SplitRoute(NamedTuple):
    crossings: tuple[Crossing, ...] = ()
    """The splits passed, earliest first."""
    side: Side = "all"


class Routes:
    """Computes each node's route, from the same boundaries as the rules use."""

    def __init__(self, graph: Graph) -> None:
        self._boundaries = Boundaries(graph)
        self._splits: dict[Partition, list[Split]] = defaultdict(list)
        for split in graph.all(Split):
            self._splits[split.partition].append(split)
        self._by_hand: dict[Cut, Crossing] = {}
        self._by_source: dict[Rows, Side] = {}
        # A source is held out as a whole only if no other boundary trains on a part of it.
        trained_on = {source for each in self._boundaries.all for source in each.training.sources}
        for boundary in self._boundaries.all:
            if boundary.split or not boundary.predict:
                continue
            held = boundary.predict.rows
            for cut in _dividing(boundary.cuts):
                side: Side = "held-out" if cut in held.cuts else "training"
                self._by_hand.setdefault(cut, Crossing(boundary.site, side, boundary.folds))
            if held.sources.isdisjoint(boundary.training.sources):
                self._by_source |= dict.fromkeys(boundary.training.sources, "training")
                self._by_source |= dict.fromkeys(held.sources - trained_on, "held-out")
        self._cuts = cache(self._split_cuts)

    def of(self, node: Node) -> SplitRoute:
        if node.rows is None:
            return SplitRoute()
        side: Side = "all"
        if len(sides := set(map(self._by_source.get, node.rows.sources))) == 1:
            side = sides.pop() or "all"
        crossings: dict[Site, Crossing] = {}
        for cut in self._cuts(node.rows):
            crossing = self._crossing(cut, node)
            # Rows stay held out, even if they are split again.
            side = side if side == "held-out" else crossing.side
            crossings[crossing.split] = crossing._replace(side=side)
        return SplitRoute(tuple(crossings.values()), side)

    def _split_cuts(self, rows: Rows) -> list[Cut]:
        """The cuts of library or manual splits that all of these rows passed, earliest first."""
        strands = [strand for piece in rows.pieces for strand in piece]
        cuts = [
            cut
            for cut in rows.cuts
            if (cut.partition in self._splits or cut in self._by_hand)
            and all(cut in strand.cuts for strand in strands)
        ]
        return sorted(cuts, key=lambda cut: cut.partition.serial)

    def _crossing(self, cut: Cut, node: Node) -> Crossing:
        if cut.partition not in self._splits:
            return self._by_hand[cut]
        splits = self._splits[cut.partition]
        split = next((each for each in reversed(splits) if each.serial < node.serial), splits[0])
        side: Side = "held-out" if self._boundaries.splits.holds_out(cut) else "training"
        return Crossing(split.site, side, split.folds)


def _dividing(cuts: frozenset[Cut]) -> set[Cut]:
    """The cuts that separate the two sides, without filters that only one side passed."""
    return {
        cut
        for cut, other in permutations(cuts, 2)
        if (cut.partition is other.partition or opposed(cut, other))
    }
