"""Run every rule on a program's graph, and keep one finding for each call."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from operator import attrgetter
from typing import TypeVar

from leaklint.dataflow.events import Predict, Split, Train
from leaklint.dataflow.graph import Graph
from leaklint.dataflow.site import calls_in
from leaklint.findings import NOT_ANALYSED, Finding, FunctionPlace, Judgement, Route, TraceStep
from leaklint.leakage.boundaries import Boundaries
from leaklint.leakage.boundary import Boundary, Leak
from leaklint.leakage.coverage import judgements
from leaklint.leakage.handovers import guessed_handovers, with_handovers
from leaklint.leakage.leaks import Leaks, find_leaks
from leaklint.leakage.scores import Audience
from leaklint.leakage.traces import files_passed, leak_trace, with_calls
from leaklint.leakage.violations import Explanation, Program, Violation
from leaklint.rules.registry import RULES
from leaklint.settings.declarations import Declarations
from leaklint.settings.selection import Rule
from leaklint.source.disk import shown

_MODULES = {
    rule: import_module(f"{__package__}.{rule.stem}")
    for rule in RULES.values()
    if rule.code != NOT_ANALYSED
}
_LEAK_RULES = sorted((rule for rule in _MODULES if rule.leak_order), key=attrgetter("leak_order"))


T = TypeVar("T")
Conditional = tuple[T, FunctionPlace | None]
"""A result, with the function that nothing may call if the result is to hold."""
_Reported = tuple[Rule, Violation]
Marker = Callable[[Finding, Sequence[_Reported], Graph], Finding]
"""Sets `fixable` on a finding, given all the paths through its call."""


def check(
    graph: Graph, declarations: Declarations, mark: Marker
) -> tuple[list[Conditional[Finding]], list[Conditional[Judgement]], bool]:
    """A finding for each path of each leak, all that was judged, and whether no path is missing."""
    if not (graph.named or any(map(graph.all, (Split, Train, Predict)))):
        return [], [], True
    program = Program(graph, Boundaries(graph), declarations)
    leaks = find_leaks(graph, program.boundaries)
    found = list(_leak_violations(program, leaks))
    for rule, module in _MODULES.items():
        if hasattr(module, "check"):
            found += ((rule, violation) for violation in module.check(program))
    audience = Audience(graph, program.boundaries)
    found = [(rule, _with_doubts(each, audience, graph)) for rule, each in found]
    findings = [
        (mark(_finding(graph, rule, each, order), paths, graph), _if_uncalled(each.boundary))
        for paths in _paths_by_call(found)
        for order, (rule, each) in enumerate(paths)
    ]
    leaking = {
        (each.site, each.boundary.site): (rule.code, each.boundary)
        for rule, each in reversed(found)
        if each.boundary
    }
    judged = judgements(graph, program.boundaries.all, leaking, has_every_path=leaks.has_every_path)
    distinct = dict.fromkeys((each, _if_uncalled(boundary)) for each, boundary in judged)
    return findings, list(distinct), leaks.has_every_path


def _leak_violations(program: Program, leaks: Leaks) -> Iterator[_Reported]:
    def explain(rule: Rule, leak: Leak) -> Explanation:
        message, remedy = _MODULES[rule].wording(leak)
        return Explanation(message, remedy, leak_trace(program.graph, leak))

    for leak, guesses in leaks.found:
        rule = next(rule for rule in _LEAK_RULES if _MODULES[rule].fits(leak))
        learn = leak.learn
        reads_outcome = learn.outcome is not None or leak.use.is_outcome or learn.relates
        explains = partial(explain, rule, leak)
        yield (
            rule,
            Violation(learn.site, explains, leak.boundary, learn, not reads_outcome, guesses),
        )


def _with_doubts(violation: Violation, audience: Audience, graph: Graph) -> Violation:
    boundary, node = violation.boundary, violation.node
    if boundary is None:
        return violation
    doubts = (
        *violation.assumptions,
        *boundary.assumptions,
        *audience.doubts(boundary, node.rows if node else None),
        *guessed_handovers(graph, violation),
    )
    return replace(violation, assumptions=doubts) if doubts else violation


def _if_uncalled(boundary: Boundary | None) -> FunctionPlace | None:
    return boundary.split.assumed_for if boundary and boundary.split else None


def _paths_by_call(found: list[_Reported]) -> Iterator[list[_Reported]]:
    """For each call, the best violation at each boundary, and the best of those first."""

    def rank(pair: _Reported) -> tuple[bool, bool, int, bool]:
        rule, each = pair
        is_uncalled = _if_uncalled(each.boundary) is not None
        return is_uncalled, bool(each.assumptions), rule.precedence or 0, each.predictors_only

    by_call: dict[object, dict[object, _Reported]] = defaultdict(dict)
    for rule, each in sorted(found, key=rank):
        paths = by_call[each.site, None if rule.precedence else rule]
        key = (each.boundary.site, each.boundary.stack) if each.boundary else None
        best_rule, best = paths.setdefault(key, (rule, each))
        if best.predictors_only and not each.predictors_only:
            paths[key] = best_rule, replace(best, predictors_only=False)
    for paths in by_call.values():
        sure = [pair for pair in paths.values() if _if_uncalled(pair[1].boundary) is None]
        yield sure or list(paths.values())


def _finding(graph: Graph, rule: Rule, violation: Violation, order: int) -> Finding:
    message, remedy, stops = violation.explain()
    stops = with_calls(with_handovers(stops, graph, violation), violation)
    trace: dict[object, TraceStep] = {}
    for site, role, label in stops:
        span = site.span()
        # Of several steps on one line, the ends of the trace say the most.
        key = (span.place, role == "split") if role in ("split", "use") else span.place[:3]
        step = TraceStep(**span.fields(), role=role, label=label, call_lines=site.lines())
        trace.setdefault(key, step)
    cut = next((stop.site for stop in stops if stop.role == "split"), violation.site)
    caller, *_ = *calls_in(violation.boundary.stack if violation.boundary else None), cut
    files = tuple(sorted(shown(str(path)) for path in files_passed(graph, violation)))
    return Finding(
        **violation.site.span().fields(),
        rule=rule.code,
        name=rule.name,
        level="warning" if violation.assumptions else rule.level,
        assumptions=violation.assumptions,
        message=message,
        remedy=remedy,
        trace=tuple(trace.values()),
        call_lines=violation.site.lines(),
        route=Route(
            violation.site.code(), cut.span().path, cut.code(), caller.span().path, files, order
        ),
        predictors_only=violation.predictors_only,
    )
