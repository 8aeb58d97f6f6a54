"""Builds a finding's trace, from the site that learns to the site that uses the result."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from leaklint.dataflow.events import Apply, Learn
from leaklint.dataflow.graph import Graph, upstream
from leaklint.dataflow.nodes import Node
from leaklint.dataflow.rows import Rows
from leaklint.dataflow.site import calls_in
from leaklint.leakage.boundary import Boundary, Leak, Use
from leaklint.leakage.violations import TraceSite, Violation

_USES = {"train": "a model is trained on the result", "predict": "the model is evaluated on it"}
_APPLIED = "what it learned changes the data here"


def held_out(boundary: Boundary) -> TraceSite:
    if boundary.split and boundary.split.assumed_for:
        return TraceSite(boundary.site, "split", "held out, going by the names of these parameters")
    label = "held out here, fold by fold" if boundary.folds else "held out here"
    return TraceSite(boundary.site, "split", label)


def used(use: Use) -> list[TraceSite]:
    label = _USES.get(use.role)
    return [TraceSite(use.node.site, "use", label)] if use.node and label else []


def _way(graph: Graph, start: Learn, end: Node) -> list[TraceSite]:
    """The places worth showing on the shortest path between two nodes."""
    stops, files, applied = [], {start.site.cell.path}, False
    for node in graph.path(start, end):
        if isinstance(node, Apply) and not applied:
            stops.append(TraceSite(node.site, "apply", _APPLIED))
            applied = True
        elif node.site.cell.path not in files and node.site.cell.path != end.site.cell.path:
            stops.append(TraceSite(node.site, "note", "the data passes through here"))
        files.add(node.site.cell.path)
        if applied and not graph.spans_files:
            break
    return stops


def leak_trace(graph: Graph, leak: Leak) -> list[TraceSite]:
    learn, use = leak.learn, leak.use
    label = "learns from the held-out rows alone" if leak.refit else "learns from held-out rows too"
    inner = [TraceSite(learn.inner, "note", "this is what it learns")] if learn.inner else []
    between = _way(graph, learn, use.node) if use.node and not use.is_outcome else []
    middle = [
        *(between or [TraceSite(leak.apply.site, "apply", _APPLIED)]),
        held_out(leak.boundary),
    ]
    if leak.boundary.comes_before(leak.apply):
        middle.reverse()
    return [TraceSite(learn.site, "learn", label), *inner, *middle, *used(use)]


def with_calls(trace: Iterable[TraceSite], violation: Violation) -> list[TraceSite]:
    """A trace with the calls that bring its two ends together."""
    first, *rest = trace
    to_step = calls_in(violation.node.stack) if violation.node else []
    to_split = calls_in(violation.boundary.stack) if violation.boundary else []
    pairs = zip(to_step, to_split, strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    own = to_step[shared:]
    noted = {stop.site for stop in rest if stop.role == "note"}
    calls = [site for site in (*own[-1:], *own[:1][: len(own) - 1]) if site not in noted]
    stops = [first]
    stops += (TraceSite(site, "note", "called from here") for site in calls if site.callee())
    boundary = violation.boundary
    is_evaluation = boundary and boundary.predict and not boundary.split
    leads_to = "this call leads to the " + ("evaluation" if is_evaluation else "split")
    # A split by hand may stand in an earlier stage than the evaluation.
    evaluated_in = {stop.site.cell.path for stop in rest if stop.role == "use"}
    is_apart = boundary and is_evaluation and evaluated_in - {boundary.site.cell.path}
    for stop in rest:
        if stop.role == ("use" if is_apart else "split"):
            joining = (site for site in to_split[shared:][:1] if site.callee())
            stops += (TraceSite(site, "note", leads_to) for site in joining)
        stops.append(stop)
    files = {stop.site.cell.path for stop in stops}
    starts = (site for site in to_split[:1] if site.cell.path not in files and site.callee())
    return [*stops, *(TraceSite(site, "note", "the run starts here") for site in starts)]


def files_passed(graph: Graph, violation: Violation) -> set[Path]:
    """The files that the data of a leak passes through."""
    if not (graph.handled_in or graph.spans_files):
        return set()
    boundary, events = violation.boundary, violation.events
    read = (each for node in events if isinstance(node, Learn) for each in node.reads.nodes)
    nodes = list(upstream([*events, *read]))
    files = {node.site.cell.path for node in nodes}
    stacks = {node.stack for node in nodes}
    files.update(site.cell.path for stack in stacks for site in calls_in(stack))
    pending = {node.rows for node in nodes if node.rows} | ({boundary.held} if boundary else set())
    seen: set[Rows] = set()
    while pending:
        seen.add(rows := pending.pop())
        files.update(graph.handled_in.get(rows, ()))
        pending |= {*rows.parts, *filter(None, [rows.parent])} - seen
    return files
