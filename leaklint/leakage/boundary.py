"""Training rows, held-out rows, and the tables that must not leak between them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from leaklint.dataflow.events import Apply, Effect, Learn, Predict, Split, Train
from leaklint.dataflow.graph import Graph
from leaklint.dataflow.nodes import Node, Tag
from leaklint.dataflow.roles import Named
from leaklint.dataflow.rows import Cut, PartitionKind, Rows, opposed, overlap, within
from leaklint.dataflow.site import CallStack, Site
from leaklint.dataflow.table import Table
from leaklint.findings import Assumption


@dataclass(slots=True, eq=False)
class Use:
    """A table that must not depend on anything learned from the held-out rows."""

    table: Table
    role: Literal["train", "predict", "split", "named", "kept"]
    node: Node | None
    on_held_side: bool = False
    is_outcome: bool = False


@dataclass(slots=True, eq=False)
class Boundary:
    held: Rows
    """Rows that are certainly held out, under the path conditions that hold them out."""
    training: Rows
    site: Site
    split: Split | None = None
    """The library's split, or None for a manual one."""
    folds: bool = False
    shuffled: bool = False
    cuts: frozenset[Cut] = frozenset()
    """The cuts in which the two sides of a manual split differ."""
    unlabelled: bool = False
    """The held-out rows come from a file of their own, and nothing shows that it has outcomes."""
    named_rows: Rows | None = None
    """The held-out rows as they were when a variable first held them."""
    outcome: Table | None = None
    train: Train | None = None
    predict: Predict | None = None
    scored: bool = False
    named: Named | None = None
    """The author's name for the held-out rows, where that is all the evidence."""
    assumptions: tuple[Assumption, ...] = ()
    is_validation: bool = False
    uses: list[Use] = field(default_factory=list)

    @property
    def stack(self) -> CallStack | None:
        """The calls that lead here."""
        node = self.split or self.predict or self.named or self.train
        return node.stack if node else None

    @property
    def training_in_run(self) -> Rows:
        """The training rows of the runs that hold these rows out."""
        conditions = sorted(self.held.conditions, key=lambda each: each.branch.serial)
        return self.training.under(conditions)

    def comes_before(self, node: Node) -> bool:
        """Whether the two sides are already apart when a node is made."""
        if self.split is not None:
            return self.split.serial < node.serial
        mine, theirs = self.site.span().place, node.site.span().place
        is_above = self.stack == node.stack and mine[0] == theirs[0] and mine < theirs
        return is_above or not self.cuts

    @property
    def dividing(self) -> list[Cut]:
        """The cuts of a manual split whose complement is on the other side."""
        return [cut for cut in self.cuts if any(opposed(cut, other) for other in self.cuts)]

    @property
    def blind_cuts(self) -> list[Cut]:
        """The cuts of a manual split that go by chance or by position, and not by any value."""
        kinds = PartitionKind.RANDOM, PartitionKind.POSITION
        return [cut for cut in self.cuts if cut.partition.kind in kinds]

    def telling_columns(self, graph: Graph, predictors: Table) -> set[Node]:
        """Columns such as `fold` that decide the split, assumed absent from unknown predictors."""
        cuts = () if predictors.columns.certain else self.dividing
        return {column for cut in cuts if (column := graph.deciding_column.get(cut.partition))}

    @property
    def ordered(self) -> bool:
        """Whether no held-out row comes before a training row."""
        return not self.shuffled and (not self.folds or self.split is None or self.split.ordered)


def in_runs_of(rows: Rows, *nodes: Node | None) -> Rows:
    """These rows, restricted to the path conditions of all the nodes."""
    return rows.under(
        dict.fromkeys(condition for node in nodes if node for condition in node.conditions)
    )


@dataclass(frozen=True, slots=True)
class Leak:
    learn: Learn
    apply: Apply
    effect: Effect
    boundary: Boundary
    use: Use
    via: Tag | None = None
    """How the statistic enters, where that makes it say less."""

    @property
    def refit(self) -> bool:
        """Whether held-out rows are processed with what was learned from them alone."""
        boundary, rows = self.boundary, self.learn.rows
        # The windows of a held-out span may begin among the training rows.
        is_span = bool(boundary.cuts) and rows.divided and not rows.joined
        own_span = (
            is_span and within(self.use.table.rows, rows) and not within(boundary.training, rows)
        )
        alone = own_span or not overlap(rows, boundary.training)
        is_whole = bool(boundary.cuts) and not rows.cuts
        return self.use.on_held_side and alone and not is_whole
