"""The dataflow graph that the interpreter records and the rules query."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from leaklint.dataflow.events import Learn, Train
from leaklint.dataflow.handovers import Handover
from leaklint.dataflow.nodes import (
    CHOSEN,
    FIRST_LEARNED,
    PREDICTED,
    SCORED,
    SHIFTED,
    Kind,
    Label,
    Node,
    S,
    Tag,
)
from leaklint.dataflow.roles import Named
from leaklint.dataflow.rows import Partition, PartitionKind, Rows, Seed

if TYPE_CHECKING:
    import networkx

    from leaklint.dataflow.site import Site
    from leaklint.dataflow.table import Table


_TAINT = {
    Kind.SCORE: SCORED,
    Kind.CHOICE: CHOSEN,
    Kind.EARLIER: SHIFTED,
    Kind.LATER: SHIFTED,
    Kind.PREDICT: PREDICTED,
}


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.kept: list[Table] = []
        """Data that the program writes, returns from an entry point or holds at its end."""
        self.saved: set[Table] = set()
        """Those that it writes."""
        self.used = 0
        """The taint bits of everything that is printed, saved or passed to unknown code."""
        self.drawn = 0
        """The taint bits of everything that is plotted."""
        self.discarded: set[Rows] = set()
        """The rows that were assigned to `_`."""
        self.wanted: set[Rows] = set()
        """The rows that were assigned to anything else."""
        self.handed_on: set[Rows] = set()
        """The rows that were passed to unknown code."""
        self.cut_sites: dict[Rows, Site] = {}
        """Where the program manually sliced or filtered out each set of rows."""
        self.grouped_by: list[tuple[Node, Rows]] = []
        """The columns that rows were grouped by."""
        self.deciding_column: dict[Partition, Node] = {}
        """For partitions decided by the value of a single column, that column."""
        self.named: list[Named] = []
        self.read_at: dict[Rows, Site] = {}
        """Where each file or example data set is first read."""
        self.remainders: set[Rows] = set()
        """The rows that were left by dropping a random sample."""
        self.untraced: dict[Rows, tuple[Site, str]] = {}
        """The sources behind which the data could not be followed, each with where and why."""
        self.handled_in: dict[Rows, set[Path]] = defaultdict(set)
        """The files whose functions or variables passed these rows on."""
        self.handovers: list[Handover] = []
        self._last_cut: dict[Rows, Site] = {}
        self._named_rows: set[Rows] = set()
        self._typed: dict[type[Node], list[Node]] = {}
        self._bits: dict[Site, int] = {}
        self._partitions: dict[tuple[PartitionKind, Hashable], Partition] = {}
        self._toward: dict[Node, dict[Node, Node]] = {}
        self._columns: dict[tuple[Node, Hashable], Node] = {}

    def add(self, node: S) -> S:
        taint = _TAINT.get(node.kind, 0)
        for parent in node.parents:
            taint |= parent.taint
        if type(node) is not Node:
            self._typed.setdefault(type(node), []).append(node)
            if isinstance(node, Learn):
                taint |= self.taint_of(node)
        node.taint = taint
        node.serial = len(self.nodes)
        self.nodes.append(node)
        return node

    def note_cut(self, rows: Rows, site: Site) -> None:
        self.cut_sites.setdefault(rows, site)
        self._last_cut[rows] = site

    def note_name(self, named: Named) -> None:
        """Of several equal cuts, the one that is first given a purpose is the split."""
        self.named.append(named)
        rows = named.table.rows
        if rows in self._last_cut and rows not in self._named_rows:
            self._named_rows.add(rows)
            self.cut_sites[rows] = self._last_cut[rows]

    def taint_of(self, learn: Learn) -> int:
        return FIRST_LEARNED << self._bits.setdefault(learn.site, len(self._bits))

    def all(self, kind: type[S]) -> list[S]:
        """The nodes of exactly this class, in execution order."""
        return self._typed.get(kind, [])  # type: ignore[return-value]

    def partition(self, kind: PartitionKind, key: Hashable, seed: Seed | None = None) -> Partition:
        """The interned partition with this kind and key."""
        partition = self._partitions.get((kind, key))
        if partition is None:
            partition = self._partitions[kind, key] = Partition(kind, key, seed)
        return partition

    def column(self, many: Node, label: Label, site: Site) -> Node:
        """The interned node for one column of `many`, a node that represents several."""
        node = self._columns.get((many, label))
        if node is None:
            node = self._columns[many, label] = self.add(
                Node(Kind.COLUMN, site, (many,), label=label)
            )
        return node

    def has_column(self, many: Node, label: Label) -> bool:
        """Whether the program has read this column, which shows that it exists."""
        return (many, label) in self._columns

    def network(self, nodes: Iterable[Node] | None = None) -> networkx.DiGraph[Node]:
        """The graph, or its subgraph on `nodes`, with edges in the direction of data flow.

        networkx takes longer to import than most files take to analyse, so only a program with
        something to trace pays for it.
        """
        import networkx

        network: networkx.DiGraph[Node] = networkx.DiGraph()
        chosen = dict.fromkeys(self.nodes if nodes is None else nodes)
        network.add_nodes_from(chosen)
        network.add_edges_from(
            (parent, node) for node in chosen for parent in node.parents if parent in chosen
        )
        return network

    def path(self, start: Learn, end: Node) -> Iterator[Node]:
        """The nodes strictly between `start` and `end`, on the shortest path."""
        if end not in self._toward:
            import networkx

            edges = networkx.bfs_edges(self._learned_network, end, reverse=True)
            self._toward[end] = {earlier: later for later, earlier in edges}
        node: Node = start
        while (node := self._toward[end][node]) is not end:
            yield node

    @cached_property
    def _learned_network(self) -> networkx.DiGraph[Node]:
        return self.network(node for node in self.nodes if node.taint >= FIRST_LEARNED)

    @cached_property
    def learned_at(self) -> dict[int, list[Learn]]:
        """What was learned at each place, by the bit length of its taint bit."""
        found = defaultdict(list)
        for learn in (*self.all(Learn), *self.all(Train)):
            found[self.taint_of(learn).bit_length()].append(learn)
        return found

    @cached_property
    def spans_files(self) -> bool:
        return len({cell.path for cell in {node.site.cell for node in self.nodes}}) > 1


def upstream(
    nodes: Iterable[Node], taint: int = -1, stop: tuple[Kind | Tag, ...] = ()
) -> Iterator[Node]:
    """These nodes and their ancestors, following only nodes that have a bit of `taint`.

    Nodes of a kind in `stop` are yielded, but their parents are not followed.
    """
    pending = list(nodes)
    seen = set()
    while pending:
        node = pending.pop()
        if node in seen or not (taint == -1 or node.taint & taint):
            continue
        seen.add(node)
        yield node
        if node.kind not in stop and node.tag not in stop:
            pending.extend(node.parents)
