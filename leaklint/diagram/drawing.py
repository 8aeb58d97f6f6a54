"""The pictures of a run's programs: from the cache, from the run's own graphs, or drawn anew."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from leaklint.diagram.notations import dot, mermaid
from leaklint.diagram.picture import Picture
from leaklint.diagram.svg import html_figure, svg
from leaklint.findings import NOT_ANALYSED, Finding
from leaklint.project.project import Answers
from leaklint.run.cache import Cache
from leaklint.run.checker import Checker, fewer_collections
from leaklint.run.merging import path_key
from leaklint.run.result import ProgramResult, Report
from leaklint.settings import absolute
from leaklint.source.disk import shown

if TYPE_CHECKING:
    from leaklint.dataflow.graph import Graph

KEPT_NODES = 50_000
"""Graphs wait in memory until the findings are final. Past this, programs are interpreted again."""

Leaks = Mapping[str, Sequence[Finding]]
"""A report's leaks by file."""


class Drawing(NamedTuple):
    text: str
    left_out: str
    """A note, if the format has no room for all of it."""
    boxes: int
    leaking_files: list[str]


class _Run(NamedTuple):
    checker: Checker
    cache: Cache
    results: Mapping[str, ProgramResult]


class _Graphs(dict[str, "Graph"]):
    """Keeps the graph of one wanted program, or else of those with findings."""

    def __init__(self, only: str | None) -> None:
        self._only, self._room = only, KEPT_NODES

    def __call__(self, path: str, result: ProgramResult, graph: Graph) -> None:
        has_findings = result.findings or result.if_uncalled
        is_wanted = path == self._only if self._only else has_findings and self._room > 0
        if is_wanted:
            self[path] = graph
            self._room -= len(graph.nodes)

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """A worker gets None, since its graphs cannot come back."""
        return type(None), ()


class Painter:
    """Watches a check, and then draws its programs with the report's leaks marked."""

    def __init__(self, only: Path | None = None) -> None:
        """`only` is the one program that will be asked for."""
        self._runs: list[_Run] = []
        self._graphs = _Graphs(str(absolute(only)) if only else None)

    def __call__(
        self, checker: Checker, cache: Cache, results: Mapping[str, ProgramResult]
    ) -> None:
        checker.on_graph = self._graphs
        self._runs.append(_Run(checker, cache, results))

    def forget(self) -> None:
        """Drop what was seen, since the files have changed."""
        self._runs.clear()
        self._graphs.clear()

    def program(self, name: str, report: Report, form: str, *, detailed: bool) -> Drawing:
        with fewer_collections():
            return self._drawing(str(absolute(name)), _leaks(report), form, detailed)

    def figures(self, report: Report) -> dict[str, str]:
        """For each file with a leak, the HTML figure of the program that shows most of them."""
        leaks, found_by = _leaks(report), self._found_by()
        drawing_of = cache(lambda path: self._drawing(path, leaks, "html", detailed=False))
        figures = {}
        with fewer_collections():
            for name, findings in leaks.items():
                try:
                    drawing = drawing_of(_best_program(findings, found_by))
                except Exception as error:  # The findings are worth showing without it.
                    report.faults.append(f"{name}: its picture could not be drawn: {error!r}")
                    continue
                if name in drawing.leaking_files:
                    figures[name] = drawing.text
        return figures

    def _found_by(self) -> dict[Hashable, set[str]]:
        programs = defaultdict(set)
        for path, result in (each for run in self._runs for each in run.results.items()):
            for finding in (*result.findings, *(each for _, each in result.if_uncalled)):
                programs[path_key(finding)].add(path)
        return programs

    def _drawing(self, path: str, leaks: Leaks, form: str, detailed: bool) -> Drawing:
        run = next((run for run in self._runs if path in run.results), self._runs[0])
        known = run.results.get(path, ProgramResult()).answers
        name = f"detailed {form}" if detailed else form
        if stored := run.cache.get_extra(path, name):
            answers = {tuple(question): answer for question, answer in stored["answers"]}
            current = (known[q] if q in known else run.checker.project.answer(q) for q in answers)
            if [*current] == [*answers.values()] and stored["marks"] == _marks(answers, leaks):
                return Drawing(*stored["drawing"])
        from leaklint.diagram.outline import outline

        graph, answers = self._graphs.pop(path, None), known
        if graph is None:
            with run.checker.project.recording() as answers:
                graph = run.checker.explore(path)
        findings, writers = _within(answers, leaks), _writers(path, answers)
        picture = outline(shown(path), graph, findings, writers=writers, detailed=detailed)
        drawing = _render(picture, form)
        depends_on = {"answers": list(answers.items()), "marks": _marks(answers, leaks)}
        run.cache.put_extra(path, name, depends_on | {"drawing": drawing})
        return drawing


def _render(picture: Picture, form: str) -> Drawing:
    if form == "mermaid":
        text, left_out = mermaid(picture)
    else:
        text, left_out = {"dot": dot, "svg": svg, "html": html_figure}[form](picture), ""
    leaking = {node.span.path for node in picture.nodes if node.leaks}
    return Drawing(text, left_out, len(picture.nodes), sorted(leaking))


def _leaks(report: Report) -> Leaks:
    leaks = defaultdict(list)
    for finding in report.findings:
        if finding.rule != NOT_ANALYSED:
            leaks[finding.path].append(finding)
    return leaks


def _best_program(findings: Sequence[Finding], found_by: Mapping[Hashable, set[str]]) -> str:
    """The one with most of a file's errors, then of its warnings. A tie goes to a traced file."""
    shown_by = Counter((path, each.level) for each in findings for path in found_by[path_key(each)])
    traced = {step.path for each in findings for step in each.trace}

    def merit(path: str) -> tuple[int, int, bool, bool]:
        name = shown(path)
        is_own = name == findings[0].path
        return shown_by[path, "error"], shown_by[path, "warning"], is_own, name in traced

    return max(sorted({path for path, _ in shown_by}), key=merit)


def _within(answers: Answers, leaks: Leaks) -> list[Finding]:
    """The leaks in the files that a program loads."""
    files = sorted(shown(asked[1]) for asked in answers if asked[0] == "load")
    return [finding for file in files for finding in leaks.get(file, ())]


def _marks(answers: Answers, leaks: Leaks) -> str:
    """All that a picture takes from the report."""
    found = _within(answers, leaks)
    return repr([(f.rule, f.place, [step.place for step in f.trace[-1:]]) for f in found])


def _writers(path: str, answers: Answers) -> set[Path]:
    """The other programs that ran only because they write this one's data."""
    writers = {file for asked, got in answers.items() if asked[0] == "writers" for file in got}
    imported = {got for asked, got in answers.items() if asked[0] in ("resolve", "submodule")}
    return set(map(Path, writers - imported - {path}))
