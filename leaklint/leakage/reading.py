"""Which rows a row reads. A step over all rows may still keep held-out values from training."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from leaklint.dataflow.events import Split, Train
from leaklint.dataflow.graph import Graph, upstream
from leaklint.dataflow.nodes import Kind, Node, Tag
from leaklint.dataflow.origins import Origin, name_of, origins
from leaklint.dataflow.rows import (
    ZERO,
    Cut,
    Interval,
    Partition,
    PartitionKind,
    Rows,
    bounds,
    within,
)
from leaklint.leakage.boundary import Boundary, Leak

_ONE_ROW_EACH = (PartitionKind.DISTINCT, PartitionKind.GROUPING)
_BY_ROW = (Kind.ASSIGN, Kind.CHANGE, Kind.COMBINE, Kind.OPAQUE)


def reads_held_out_rows(leak: Leak, graph: Graph) -> bool:
    """False where each row reads only the past, only other folds, or only its own group."""
    return not (
        _reads_only_the_past(leak)
        or _is_out_of_fold(leak, graph)
        or _stays_within_groups(leak, graph)
        or _is_one_sample(leak)
        or _reads_erased(leak)
    )


def is_erased(column: Node, rows: Rows) -> bool:
    """Whether a column was just set to missing in all these rows, so that statistics skip them."""
    return column.tag is Tag.ERASED and column.rows is not None and within(rows, column.rows)


def _reads_erased(leak: Leak) -> bool:
    learn, read = leak.learn, leak.learn.reads.columns.only
    skips_gaps = learn.learns in ("values", "fill") and learn.outcome is None
    return bool(read and skips_gaps and is_erased(read, leak.boundary.held))


def _reads_only_the_past(leak: Leak) -> bool:
    learn, boundary = leak.learn, leak.boundary
    if learn.direction == "earlier":
        # Held-out rows may also look back within their own groups.
        return boundary.ordered or bool(learn.by and leak.refit)
    read = learn.reads.columns.only
    if learn.statistic != "extreme" or "min" not in learn.what or read is None:
        return False
    # Where the training rows are the first by a column, its minimum is one of theirs.
    cuts = boundary.training.cuts_since(None)
    orders = [cut.partition.key for cut in cuts if cut.partition.kind is PartitionKind.SORTING]
    if orders[-1:] == [(name_of(read),)] and not boundary.shuffled and any(map(_is_head, cuts)):
        return True
    tests = (each for cut in boundary.cuts & boundary.training.cuts if (each := bounds(cut)))
    return any(
        each.low is None and each.high is not None and runs_with(read, each.subject)
        for each in tests
    )


def _is_head(cut: Cut) -> bool:
    if isinstance(cut.side, Interval):
        return cut.side.start == ZERO
    return cut.partition.kind is PartitionKind.ORDER and cut.side == 0


def runs_with(column: Node, subject: object) -> bool:
    """Whether a column is the subject of a test, or is computed from it as a date's year is."""
    return column is subject or (isinstance(subject, Node) and follows_from(column, [subject]))


def _is_out_of_fold(leak: Leak, graph: Graph) -> bool:
    """Whether each row got its value from the other folds, as in stacking and cross-fitting."""
    if not (isinstance(leak.learn, Train) or leak.boundary.folds):
        return False
    return any(
        cut.side == 0
        and leak.apply.rows.side_of(cut.partition) == 1
        and any(split.folds and split.partition is cut.partition for split in graph.all(Split))
        for cut in leak.learn.rows.cuts - leak.boundary.training.cuts
    )


def _is_one_sample(leak: Leak) -> bool:
    """A table that becomes one row is a group of its own. So may be what unknown code gives."""
    rows = leak.learn.rows
    kinds = (cut.partition.kind for cut in leak.boundary.held.cuts - rows.cuts)
    if leak.learn.in_loop and PartitionKind.STACKING in kinds:
        return True
    lone = rows.provenance == "unknown" and not rows.divided and leak.learn.form != "fit"
    return lone and rows.sources.isdisjoint(leak.boundary.training.sources)


def _stays_within_groups(leak: Leak, graph: Graph) -> bool:
    boundary, by = leak.boundary, leak.learn.by
    keys = _origins_of(by or _picked_by_mask(leak))
    if keys and not keys.isdisjoint(_origins_of(_kept_apart(boundary, len(by)))):
        return True
    if not by:
        return False
    if boundary.split is not None:
        return _keeps_whole(graph, boundary.split.partition, by)
    sides = boundary.cuts & boundary.held.cuts, boundary.cuts & boundary.training.cuts
    return all(any(_keeps_whole(graph, cut.partition, by) for cut in side) for side in sides)


def _keeps_whole(graph: Graph, partition: Partition, keys: Sequence[Node]) -> bool:
    """Whether a partition puts all the rows with the same keys on one side."""
    column = graph.deciding_column.get(partition)
    if column is None:
        return False
    # A cut by timestamp divides one day at most, so it counts as keeping days whole.
    times = [
        root.parents[0] for root, _ in _origins_of(keys) if root.tag is Tag.DAY and root.parents
    ]
    return follows_from(column, [*keys, *times]) or _holds_fold_numbers(graph, column, keys)


def _holds_fold_numbers(graph: Graph, column: Node, keys: Sequence[Node]) -> bool:
    """Whether a column holds fold numbers from a splitter that keeps the groups whole."""
    parts = (node.rows for node in upstream([column]) if node.kind is Kind.CHANGE and node.rows)
    columns = (
        graph.deciding_column.get(rows.cut.partition) for rows in parts if rows.cut and rows.is_side
    )
    return any(each and follows_from(each, keys) for each in columns)


def _picked_by_mask(leak: Leak) -> list[Node]:
    """The key columns of a manual group-by: `df.x[df.key == k]` is both read and changed."""
    tests = (bounds(cut) for cut in leak.learn.rows.cuts & leak.apply.rows.cuts)
    picked = (each.subject for each in tests if each and each.low and each.low == each.high)
    return [node for node in picked if isinstance(node, Node)]


def _kept_apart(boundary: Boundary, most: int) -> list[Node]:
    """The keys of the groups that a splitter keeps whole, or that have one row each."""
    keys: list[Node] = []
    if (split := boundary.split) is not None:
        keys += (key for table in split.tables[:1] if table.rows.grouped for key in table.by)
        keys += split.groups.columns.nodes if split.groups and split.grouped else ()
    for cut in boundary.held.cuts:
        key = cut.partition.key
        if cut.partition.kind in _ONE_ROW_EACH and isinstance(key, tuple) and len(key) <= most:
            keys += key
    return keys


def follows_from(column: Node, keys: Sequence[Node]) -> bool:
    """Whether a column is one of the keys, or is computed from them alone, as a date's year is."""
    pending, seen = [column], set(keys)
    while pending:
        if (node := pending.pop()) not in seen:
            if node.kind not in _BY_ROW or not node.parents:
                return False
            seen.add(node)
            pending += node.parents
    return True


def _origins_of(nodes: Iterable[Node]) -> set[Origin]:
    return {origin for node in nodes for origin in origins(node)}
