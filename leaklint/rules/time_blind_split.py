"""LK012: lagged or windowed rows are shuffled, or a feature reads later rows."""

from collections.abc import Iterator
from functools import partial

from leaklint.dataflow.graph import upstream
from leaklint.dataflow.nodes import SHIFTED, Kind, Node, Tag
from leaklint.dataflow.rows import PartitionKind, Rows, overlap
from leaklint.dataflow.table import Table
from leaklint.leakage.boundary import Boundary, Use
from leaklint.leakage.phrases import code
from leaklint.leakage.traces import held_out, used
from leaklint.leakage.violations import Explanation, Program, TraceSite, Violation


def check(program: Program) -> Iterator[Violation]:
    for boundary in program.boundaries.all:
        for use in boundary.uses:
            if not use.is_outcome and use.role != "kept" and use.table.taint & SHIFTED:
                yield from _check_use(boundary, use)


def _check_use(boundary: Boundary, use: Use) -> Iterator[Violation]:
    split, certain = boundary.split, use.table.columns.certain
    of_outcome = _shifts(boundary.outcome) if boundary.outcome else []
    for shift in _shifts(use.table):
        is_lag = shift.kind is Kind.EARLIER and certain
        if shift in of_outcome and not (is_lag or _is_window(shift)):
            continue
        if shift.kind is Kind.LATER:
            # Only where the outcome is known can a feature be told from a future outcome.
            if boundary.outcome and certain and not _is_apart(shift.rows, boundary):
                explain = partial(_reads_later, shift, boundary, use)
                yield Violation(shift.site, explain, boundary, shift)
        elif boundary.shuffled and not (split and split.grouped) and _spans(shift, boundary):
            yield Violation(boundary.site, partial(_shuffles, shift, boundary), boundary, split)


def _shifts(table: Table) -> list[Node]:
    nodes = upstream(table.columns.nodes, SHIFTED, (Kind.LEARN, Tag.STACKED))
    return [node for node in nodes if node.kind in (Kind.EARLIER, Kind.LATER)]


def _is_window(shift: Node) -> bool:
    cut = shift.rows and shift.rows.cut
    return bool(cut and cut.partition.kind is PartitionKind.WINDOWING)


def _is_apart(rows: Rows | None, boundary: Boundary) -> bool:
    """Whether these rows make up one sample, such as a spectrum, and are not those being split."""
    return bool(rows and rows.sources.isdisjoint(boundary.held.sources | boundary.training.sources))


def _spans(shift: Node, boundary: Boundary) -> bool:
    """Whether a window covers rows on both sides."""
    rows = shift.rows
    if rows is None or any(cut.partition.of_groups for cut in boundary.held.cuts - rows.cuts):
        return False
    return overlap(rows, boundary.held) and overlap(rows, boundary.training)


def _reads_later(shift: Node, boundary: Boundary, use: Use) -> Explanation:
    site = shift.site
    data = site.argument() if shift.tag is Tag.CENTRED_FILTER else site.receiver()
    return Explanation(
        f"a feature takes values of {code(data, 'the data')} from later rows, "
        "which are not known when a prediction is made",
        "Use a trailing window, or a shift by a positive number of rows.",
        [TraceSite(site, "learn", "reads later rows"), held_out(boundary), *used(use)],
    )


def _shuffles(shift: Node, boundary: Boundary) -> Explanation:
    what = code(boundary.split.what if boundary.split else None, "this split")
    return Explanation(
        f"{what} shuffles rows that hold values of their neighbours in time",
        "Hold out the latest rows: split with `shuffle=False`, or use `TimeSeriesSplit`.",
        [
            TraceSite(boundary.site, "split", "shuffled here"),
            TraceSite(shift.site, "note", "takes from earlier rows"),
        ],
    )
