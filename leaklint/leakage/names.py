"""The parts that the author names as training and held-out rows, and the pairs that they form."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property, partial
from typing import NamedTuple

from leaklint.dataflow.graph import Graph
from leaklint.dataflow.nodes import PREDICTED, SCORED
from leaklint.dataflow.roles import Named, Purpose, stem_of
from leaklint.dataflow.rows import ONE, Rows
from leaklint.dataflow.site import Site, calls_in
from leaklint.dataflow.table import Form
from leaklint.leakage.manual_splits import apart_from

_NOT_DATA = (Form.PREDICTIONS, Form.ERRORS)


class NamedPair(NamedTuple):
    training: Rows
    held: Rows
    """Those of the named rows that are surely not training rows."""
    named: Named


class Names:
    """Names give only the purpose: an `X_train` that holds every row is still every row."""

    def __init__(self, graph: Graph) -> None:
        self.of_rows: dict[Rows, list[Named]] = defaultdict(list)
        stems = {stem_of(each.name) for each in graph.named if each.purpose is Purpose.TRAINING}
        for named in graph.named:
            table = named.table
            if table.form in _NOT_DATA or table.taint & (PREDICTED | SCORED):
                continue
            # As often as not, `val` is a value and `valid` a check, unless it has a counterpart.
            if named.purpose is Purpose.VALIDATION and stem_of(named.name) not in stems:
                continue
            if not (table.rows.grouped or table.rows.transposes):
                self.of_rows[table.rows.over_loop()].append(named)

    def purpose(self, rows: Rows) -> Purpose | None:
        """By the name of these rows, or else of the nearest that they were made from."""
        for each in rows.over_loop().lineage():
            if each in self.of_rows:
                # A helper may call its parameter `X_test`, and be given the training rows too.
                return self.of_rows[each][0].purpose
        return None

    def site(self, rows: Rows) -> Site | None:
        """The outermost place that names these rows, or the nearest that they were made from."""
        for part in rows.over_loop().lineage():
            named = [each for each in self.of_rows.get(part, ()) if not each.site.is_definition]
            if named:
                return min(named, key=lambda each: len(calls_in(each.stack))).site
        return None

    def holds_out(self, rows: Rows) -> bool:
        return self.purpose(rows) in (Purpose.TEST, Purpose.VALIDATION)

    @cached_property
    def pairs(self) -> list[NamedPair]:
        """Each part that is named as held out, with the training part that it is cut against."""
        first = {rows: named[0] for rows, named in self.of_rows.items() if not _is_one_row(rows)}
        training = [rows for rows, named in first.items() if named.purpose is Purpose.TRAINING]
        known, pairs = set(training), []
        for rows, named in first.items():
            # A helper may call its parameter `X_test`, and be given both parts joined.
            has_training = not rows.alternatives and not known.isdisjoint(rows.parts)
            if named.purpose is not Purpose.TRAINING and not has_training:
                partners = (each for each in training if self._are_related(rows, each))
                for partner in sorted(partners, key=partial(_distance, rows)):
                    if named.runs_with(first[partner]) and (held := apart_from(rows, partner)):
                        pairs.append(NamedPair(partner, held, named))
                        break
        return pairs

    @cached_property
    def _stems(self) -> dict[Rows, set[str]]:
        return {
            rows: {stem_of(each.name) for each in named} for rows, named in self.of_rows.items()
        }

    def _are_related(self, rows: Rows, training: Rows) -> bool:
        """Whether the two are cut from one table, or named as counterparts."""
        return not (
            rows.sources.isdisjoint(training.sources)
            and self._stems[rows].isdisjoint(self._stems[training])
        )


def _is_one_row(rows: Rows) -> bool:
    span = rows.interval
    return bool(span and span.stop and span.stop - span.start == ONE)


def _distance(rows: Rows, training: Rows) -> tuple[bool, int, int]:
    """The likeliest partner is of the same table, and was made at about the same time."""
    unshared = len(rows.cuts ^ training.cuts)
    return rows.sources.isdisjoint(training.sources), unshared, abs(rows.serial - training.serial)
