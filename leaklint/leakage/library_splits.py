"""What the sides of a library's split are used for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from leaklint.dataflow.events import Predict, Split, Train
from leaklint.dataflow.graph import Graph
from leaklint.dataflow.nodes import Node
from leaklint.dataflow.rows import Cut, Partition, Rows


class Splits:
    """The splits of one program. `partition in splits` tells whether a library made it."""

    def __init__(self, graph: Graph, trains: list[Train]) -> None:
        self._graph, self._trains = graph, trains
        self._by_partition: dict[Partition, list[Split]] = defaultdict(list)
        for split in graph.all(Split):
            self._by_partition[split.partition].append(split)
        self._predicted = {cut for predict in graph.all(Predict) for cut in predict.rows.cuts}
        self._wanted = graph.wanted | graph.handed_on
        self._discarded = {
            rows.cut.partition for rows in graph.discarded - self._wanted if rows.cut
        }
        self._swapped = self._swapped_partitions([train.rows for train in trains])

    def __contains__(self, partition: Partition) -> bool:
        return partition in self._by_partition

    def before(self, partition: Partition, node: Node) -> Split:
        splits = self._by_partition[partition]
        return next((split for split in splits[::-1] if split.serial < node.serial), splits[0])

    def training_side(self, partition: Partition) -> int:
        return 1 if partition in self._swapped else 0

    def holds_out(self, cut: Cut) -> bool:
        return cut.partition in self and (cut.side != 0) != (cut.partition in self._swapped)

    def only_train_on(self, rows: Rows) -> bool:
        """Whether the rows went through a split, and are on the training side of every one."""
        cuts = [
            cut for cut in rows.cuts if cut.partition in self and not self.discards(cut.partition)
        ]
        return bool(cuts) and not any(map(self.holds_out, cuts))

    def discards(self, partition: Partition) -> bool:
        """Whether a side is assigned to `_`."""
        return partition in self._discarded

    def sampling(self, tested: Iterable[Train]) -> set[Partition]:
        """The partitions that only subsample the training data: their second side is no test."""
        trained = {cut for train in self._trains for cut in train.rows.cuts}
        tested_elsewhere = {cut.partition for train in tested for cut in train.rows.cuts}
        # Unless the model is tested elsewhere, a later program may test it on a kept side.
        kept = {cut for table in self._graph.kept for cut in table.rows.cuts}
        for_later = {cut.partition for cut in kept if cut.side != 0} - self._discarded
        return {
            split.partition
            for split in self._graph.all(Split)
            if split.partition.side(0) in trained and not self._wants_second_side(split)
            if split.partition in tested_elsewhere or split.partition not in for_later
        }

    def _wants_second_side(self, split: Split) -> bool:
        second = split.partition.side(1)
        if split.folds or split.rows is None or second in self._predicted:
            return True
        if any(
            each.supervised and each.rows.side_of(split.partition) == 1 for each in self._trains
        ):
            return False  # Each side trains a model of its own.
        return split.rows.take(second) in self._wanted

    def _swapped_partitions(self, trained: list[Rows]) -> set[Partition]:
        """The partitions whose second side is the one trained on, as with a subsample."""
        cuts = {cut for rows in trained for cut in rows.cuts if cut.partition in self}
        divided_again = {
            cut for split in self._graph.all(Split) if split.rows for cut in split.rows.cuts
        }
        return {
            cut.partition
            for cut in cuts
            if cut.side != 0
            and (first := cut.partition.side(0)) not in cuts
            and (first in self._predicted or cut in divided_again)
            and any(rows.side_of(cut.partition) == cut.side for rows in trained)
        }
