"""What was judged: each split, and a verdict on each learned step that reaches it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from operator import attrgetter

from leaklint.dataflow.graph import Graph
from leaklint.dataflow.nodes import FIRST_LEARNED
from leaklint.dataflow.rows import Rows, disjoint, overlap
from leaklint.dataflow.site import Site
from leaklint.findings import Judgement, Verdict
from leaklint.leakage.boundary import Boundary

_AGE = attrgetter("serial")
"""Orders sets of rows, so that every run gives the same reason."""


def judgements(
    graph: Graph,
    boundaries: Iterable[Boundary],
    leaking: Mapping[tuple[Site, Site], tuple[str, Boundary]],
    *,
    has_every_path: bool,
) -> Iterator[tuple[Judgement, Boundary]]:
    """`leaking` gives the rule for each pair of a step and a boundary that has a finding."""
    # If some pairs were left out, a step that leaks at one split cannot be called clean at another.
    suspects = set() if has_every_path else {step for step, _ in leaking}
    unjudged = FIRST_LEARNED - 1
    for runs in graph.learned_at.values():
        if runs[0].site in suspects:
            unjudged |= graph.taint_of(runs[0])
    place = cache(lambda site: site.span().place)
    done: dict[tuple[Site, Rows], int] = {}
    first_at: dict[Site, Boundary] = {}
    for boundary in boundaries:
        site, held = boundary.site, boundary.held
        split = Judgement(place(site), _split_name(boundary))
        if first_at.setdefault(site, boundary) is boundary:
            yield split, boundary
        if (site, held) not in done:
            for where, why in filter(None, map(graph.untraced.get, sorted(held.sources, key=_AGE))):
                yield split._replace(step=place(where), verdict="not traced", reason=why), boundary
        taint = graph.taint_of(boundary.train) if boundary.train else 0
        for use in boundary.uses:
            taint |= use.table.taint
        seen = done.get((site, held), unjudged)
        done[site, held], new = seen | taint, taint & ~seen
        while new:
            runs = graph.learned_at[new.bit_length()]
            new ^= 1 << new.bit_length() - 1
            step = runs[0]
            if (step.site, site) not in leaking:
                verdict, reason = _verdict(graph, {each.rows for each in runs}, held)
                named = split._replace(step=place(step.site), step_name=step.what)
                yield named._replace(verdict=verdict, reason=reason), boundary
    names = {runs[0].site: runs[0].what for runs in graph.learned_at.values()}
    for (at, site), (rule, boundary) in leaking.items():
        name = names.get(at) or at.callee() or "this code"
        leak = Judgement(place(site), _split_name(boundary), place(at), name, "leaking", rule)
        yield leak, boundary


def _split_name(boundary: Boundary) -> str:
    return boundary.split.what if boundary.split else "split by hand"


def _verdict(graph: Graph, read: set[Rows], held: Rows) -> tuple[Verdict, str]:
    """For a step that has no finding, from all the rows that it reads when it runs."""
    for rows in sorted(read, key=_AGE):
        if overlap(rows, held):
            continue
        # Data that was lost gets new rows, which are disjoint from all others and prove nothing.
        apart = sorted(rows.sources ^ held.sources, key=_AGE)
        if lost := next(filter(None, map(graph.untraced.get, apart)), None):
            return "not traced", f"its rows or the held-out ones are not known: {lost[1]}"
        if not disjoint(rows, held):
            return "not traced", "its rows cannot be compared with the held-out ones"
    if any(overlap(rows, held) for rows in read):
        return "clean", "what it takes from held-out rows does not bias their score"
    return "clean", "it reads no held-out row"
