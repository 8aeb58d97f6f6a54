"""The files and data sets through which a leak passes from one stage to the next."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from leaklint.dataflow.events import Learn
from leaklint.dataflow.graph import Graph, upstream
from leaklint.dataflow.handovers import Handover
from leaklint.dataflow.nodes import Node
from leaklint.dataflow.rows import disjoint, overlap
from leaklint.findings import Assumption
from leaklint.leakage.boundary import Boundary
from leaklint.leakage.violations import TraceSite, Violation


def _between(handovers: Sequence[Handover], ends: list[Node]) -> list[Handover]:
    """Those that come after one of these events, and lead to a later one."""
    found = []
    first = min((node.serial for node in ends), default=0)
    for end in ends if any(each.serial > first for each in handovers) else ():
        reads = end.reads.nodes if isinstance(end, Learn) else ()
        before = set(upstream([end, *reads]))
        found += [
            each
            for each in handovers
            if first < each.serial <= end.serial
            and any(
                not before.isdisjoint(table.nodes)
                and not (end.rows and disjoint(table.rows, end.rows))
                for table in each.tables
            )
        ]
    return sorted(found, key=lambda each: each.serial)


def guessed_handovers(graph: Graph, violation: Violation) -> Iterable[Assumption]:
    """A guess counts if the step and the split do not both come after it."""
    guessed = [each for each in graph.handovers if each.assumptions]
    ends = violation.events if guessed else []
    if violation.node and violation.boundary and violation.boundary.split:
        ends = [violation.node, violation.boundary.split]
    return dict.fromkeys(a for each in _between(guessed, ends) for a in each.assumptions)


def with_handovers(
    trace: Iterable[TraceSite], graph: Graph, violation: Violation
) -> list[TraceSite]:
    """A trace with those between its step and its split, or else between these and the model."""
    stops, ends, step, boundary = list(trace), violation.events, violation.node, violation.boundary
    split = boundary.split if boundary else None
    to_split = _between(graph.handovers, ends[:2]) if split else []
    uses = [end for end in ends for stop in stops if stop.role == "use" and stop.site == end.site]
    found = to_split or _between(graph.handovers, [step, *uses] if step and uses else ends)
    learned = graph.taint_of(step) if isinstance(step, Learn) else 0
    carrying = [each for each in found if any(table.taint & learned for table in each.tables)]
    splits_first = bool(to_split and split and step and split.serial < step.serial)
    place = 0
    for name, each in {each.name: each for each in carrying or found}.items():
        wanted = "split" if to_split or (boundary and _leads_to(each, boundary)) else "use"
        roles = [stop.role for stop in stops]
        place = max(place, roles.index(wanted) + splits_first if wanted in roles else len(stops))
        stops[place:place] = (
            TraceSite(site, "note", f"{verb} `{name}` here")
            for site, verb in ((each.written, "saved as"), (each.read, "read from"))
        )
        place += 2
    return stops


def _leads_to(handover: Handover, boundary: Boundary) -> bool:
    """Whether it holds both sides of a split by hand, or is itself the held-out file."""
    sides = boundary.held, boundary.training
    return handover.read == boundary.site or any(
        all(overlap(table.rows, side) for side in sides) for table in handover.tables
    )
