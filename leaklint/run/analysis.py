"""Analyse one file as the entry point of a program."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from leaklint import limits
from leaklint.dataflow.events import Split, Train
from leaklint.dataflow.graph import Graph, upstream
from leaklint.dataflow.nodes import FIRST_LEARNED
from leaklint.dataflow.site import Site
from leaklint.findings import Finding
from leaklint.interpreter.core import Interpreter
from leaklint.interpreter.execution.functions import Function
from leaklint.interpreter.execution.imports import re_exporters
from leaklint.interpreter.passes import interpret
from leaklint.interpreter.values.contents import tables_in
from leaklint.libraries.dispatch import Libraries
from leaklint.libraries.io.storage import names_written
from leaklint.project.configs.files import Problem
from leaklint.project.project import Project
from leaklint.rules.evaluation import Marker, check
from leaklint.run.result import ProgramResult, not_analysed
from leaklint.settings import absolute
from leaklint.settings.declarations import Declarations
from leaklint.source.disk import shown
from leaklint.source.parsing import SourceFile


def analyse(
    source: SourceFile, project: Project, declarations: Declarations, mark: Marker
) -> tuple[ProgramResult, Graph | None]:
    if not source.cells:
        return ProgramResult(), None
    with deep_recursion():
        interp = interpret(Libraries(declarations), project, source.cells, Interpreter)
        found, judged, has_every_path = check(interp.graph, declarations, mark)
    found = [(_with_indirect_files(interp, finding), function) for finding, function in found]
    # Losing precision matters only in a program that splits or models.
    unfinished = (interp.widened if judged or interp.graph.all(Train) else {}) | interp.unfinished
    if not has_every_path:
        unfinished[interp.unit] = (
            f"its steps leak across its splits in more than {limits.LEAK_PATHS:,} ways,"
            " so not every split is named"
        )
    sure = [finding for finding, function in found if function is None]
    result = ProgramResult(
        findings=(
            *sure,
            *_blind_spots(interp),
            *map(_refusal, sorted(interp.refused)),
            *(
                _not_analysed(site, f"this code was not followed to its end: {reason}")
                for site, reason in unfinished.items()
            ),
        ),
        called=frozenset(
            each.identity for each in interp.called.values() if isinstance(each, Function)
        ),
        if_uncalled=tuple(
            (function, finding) for finding, function in found if function is not None
        ),
        judged=judged,
        written=None if interp.unfinished else names_written(interp),
        tests_skipped=interp.tests_skipped,
        settings=sorted(interp.settings_used.union(each.path for each in interp.refused)),
    )
    return result, interp.graph


def explore(source: SourceFile, project: Project, declarations: Declarations) -> Graph:
    """The dataflow graph of a file."""
    if not source.cells:
        return Graph()
    with deep_recursion():
        return interpret(Libraries(declarations), project, source.cells, Interpreter).graph


@contextmanager
def deep_recursion() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, limits.INTERPRETER_FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _with_indirect_files(interp: Interpreter, finding: Finding) -> Finding:
    """Settings, and a module that only hands on a name, decide which code runs on which data."""
    files = {*finding.route.files, *(step.path for step in finding.trace)}
    more = [*re_exporters(interp, map(absolute, files)), *interp.settings_used]
    if not more:
        return finding
    files.update(shown(str(path)) for path in more)
    return replace(finding, route=finding.route._replace(files=tuple(sorted(files))))


def _blind_spots(interp: Interpreter) -> Iterator[Finding]:
    """Those that are given something learned, or whose result is split or trained on."""
    if not interp.blind_spots:
        return
    trained = (node for each in interp.graph.all(Train) for node in (each, *each.reads.nodes))
    modelled = set(upstream([*interp.graph.all(Split), *trained]))
    reported = set()
    for site, message, remedy, given, result in interp.blind_spots:
        learned = any(table.taint >= FIRST_LEARNED for each in given for table in tables_in(each))
        used = any(not modelled.isdisjoint(table.nodes) for table in tables_in(result))
        if (learned or used) and message not in reported:
            reported.add(message)
            yield replace(_not_analysed(site, message), remedy=remedy)


def _refusal(problem: Problem) -> Finding:
    return replace(
        not_analysed(problem.path, f"this file was not read in full: {problem.reason}"),
        line=problem.line,
        end_line=problem.line,
        call_lines=(problem.line, problem.line),
        remedy="Until it can be read, the paths and the stages that it names are not followed.",
    )


def _not_analysed(site: Site, message: str) -> Finding:
    finding = not_analysed(str(site.cell.path), message)
    return replace(finding, **site.span().fields(), call_lines=site.lines())
