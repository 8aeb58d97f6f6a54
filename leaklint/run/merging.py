"""Merges the findings of many programs, independently of the order of analysis."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace

from leaklint.findings import NOT_ANALYSED, Finding, FunctionPlace, Judgement
from leaklint.rules.registry import RULES
from leaklint.run.check_scope import CheckScope
from leaklint.run.result import ProgramResult
from leaklint.source.disk import shown


def combine(
    results: Mapping[str, ProgramResult], scope: CheckScope
) -> tuple[list[Finding], set[str]]:
    """The leak paths that concern the named files, and the programs that were cut short."""
    named = {shown(path) for path in scope.named}
    called = _called(results)
    leaks: list[Finding] = []
    unanalysed, unfinished = list(scope.warnings), set()
    for path in scope.programs:
        result = results[path]
        found = [*result.findings, *(f for name, f in result.if_uncalled if name not in called)]
        leaks += (f for f in found if f.rule != NOT_ANALYSED and _concerns(f, named))
        budgets = [f for f in found if f.rule == NOT_ANALYSED]
        unanalysed += budgets
        unanalysed += (
            result.unread if path in scope.named or result.fault else _of_other(result, named)
        )
        if budgets or result.unread:
            unfinished.add(path)
    findings = _best(leaks, path_key) + _best(unanalysed, lambda each: (each.place, each.message))
    return findings, unfinished


def guesses(results: Mapping[str, ProgramResult], scope: CheckScope) -> list[Finding]:
    """The findings that would be reported only because no program so far calls their function."""
    called = _called(results)
    found = [f for each in results.values() for name, f in each.if_uncalled if name not in called]
    named = {shown(path) for path in scope.named} if found else set()
    return [finding for finding in found if _concerns(finding, named)]


def judged(results: Mapping[str, ProgramResult], scope: CheckScope) -> list[Judgement]:
    called = _called(results)
    return [
        each for path in scope.programs for each, name in results[path].judged if name not in called
    ]


def merge(paths: Iterable[Finding]) -> list[Finding]:
    """One finding for each call, then one for each rule on a line, sorted by place."""
    by_line = _best(best_by_call(paths), line_key)
    return sorted(by_line, key=lambda finding: (finding.place, finding.rule, finding.message))


def best_by_call(paths: Iterable[Finding]) -> list[Finding]:
    return _best(paths, call_key)


def call_key(finding: Finding) -> Hashable:
    """Equal for the findings that compete for one call."""
    if finding.rule == NOT_ANALYSED:
        return finding.place, finding.message
    return finding.place, None if RULES[finding.rule].precedence else finding.rule


def line_key(finding: Finding) -> Hashable:
    is_leak = finding.rule != NOT_ANALYSED
    return (finding.place[:3], finding.rule) if is_leak else call_key(finding)


def path_key(finding: Finding) -> Hashable:
    """Equal for one path, whichever programs run it."""
    ends = (step.place for step in finding.trace if step.role in ("split", "note"))
    return call_key(finding), finding.route.caller, *ends


def _called(results: Mapping[str, ProgramResult]) -> frozenset[FunctionPlace]:
    return frozenset().union(*(result.called for result in results.values()))


def _concerns(finding: Finding, named: set[str]) -> bool:
    steps = (step.path for step in finding.trace)
    return not named.isdisjoint([finding.path, *steps, *finding.route.files])


def _of_other(result: ProgramResult, named: set[str]) -> Iterator[Finding]:
    """An unnamed program's unreadable files, as warnings unless named. Its cells are left out."""
    files = (each for each in result.unread if each.cell is None)
    return (each if each.path in named else replace(each, level="warning") for each in files)


def _best(findings: Iterable[Finding], key: Callable[[Finding], Hashable]) -> list[Finding]:
    best: dict[Hashable, Finding] = {}
    for finding in sorted(findings, key=_rank):
        best.setdefault(key(finding), finding)
    return list(best.values())


def _rank(finding: Finding) -> tuple[object, ...]:
    precedence = RULES[finding.rule].precedence or 0
    is_warning = finding.level == "warning"
    return (
        bool(finding.assumptions),
        precedence,
        finding.predictors_only,
        is_warning,
        finding.column,
        finding.route.order,
        len(finding.trace),
    )
