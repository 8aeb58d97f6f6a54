"""Analyses one program, and says what could not be analysed."""

import gc
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from leaklint.errors import SettingsError
from leaklint.findings import Finding, Level, TraceStep
from leaklint.project.project import Answers, Project
from leaklint.run.result import ProgramResult, not_analysed
from leaklint.settings import Settings
from leaklint.settings.declarations import Declarations
from leaklint.settings.finder import SettingsFinder

if TYPE_CHECKING:
    from leaklint.dataflow.graph import Graph
    from leaklint.rules.evaluation import Marker
    from leaklint.source.parsing import Problem, SourceFile


class Checker:
    """Call it with a path. A pickled copy does the same in another process."""

    on_graph: "Callable[[str, ProgramResult, Graph], None] | None" = None

    def __init__(
        self,
        declarations: Declarations,
        source_roots: Sequence[Path],
        overlay: Mapping[Path, bytes],
        loose_roots: Sequence[Path],
        marker: "Marker",
        finder: SettingsFinder | None = None,
    ) -> None:
        """`finder` gives the programs of other projects their own settings."""
        self._finder = finder
        self._marker = marker
        self._declarations = declarations
        self.project = Project(source_roots, overlay, loose_roots, self._own_roots)
        self._roots = [os.path.abspath(root) for root in source_roots]

    def settings(self, path: str) -> str:
        """All that a program's result depends on, besides what it asks of the project."""
        return repr((self._declarations_for(path), self._roots))

    def _declarations_for(self, path: str) -> Declarations:
        own = self._own_settings(os.path.dirname(path))
        return own.declarations if own else self._declarations

    def _own_roots(self, folder: str) -> Sequence[Path]:
        own = self._own_settings(folder)
        return own.source_roots if own else ()

    def _own_settings(self, folder: str) -> Settings | None:
        # Settings that are wrong fail the run that names their files, and no other.
        with suppress(SettingsError):
            return self._finder.of(Path(folder)) if self._finder else None
        return None

    def __call__(self, path: str) -> ProgramResult:
        try:
            with fewer_collections():
                result = self._check(path)
                gc.collect(1)  # The graph is garbage now, and still in the processor's cache.
                return result
        except Exception as error:
            return faulted(path, f"{type(error).__name__}: {error} ({_where(error)})")

    def explore(self, path: str) -> "Graph":
        from leaklint.run.analysis import explore

        with self.project.entry_point(Path(path)) as source:
            return explore(source, self.project, self._declarations_for(path))

    def index_projects(self, paths: Iterable[str]) -> None:
        roots = self.project.roots
        for root in {roots.root(os.path.dirname(path)) for path in paths}:
            for path in roots.listing(root).files:
                self.project.index[path]

    def _check(self, path: str) -> ProgramResult:
        with self.project.recording() as answers, self.project.entry_point(Path(path)) as source:
            from leaklint.project.relevance import may_hold_rows_out, shows_sign_of_ml

            declarations = self._declarations_for(path)
            is_aside = source.problems and not shows_sign_of_ml(source, self.project)
            unread = [
                _reported(source, each, "warning" if is_aside else None) for each in source.problems
            ]

            if not may_hold_rows_out(source, self.project, declarations):
                return ProgramResult(unread=tuple(unread), answers=answers)
            from leaklint.run.analysis import analyse

            result, graph = analyse(source, self.project, declarations, self._marker)
            if self.on_graph is not None and graph is not None:
                self.on_graph(path, result, graph)
            others = [q[1] for q in answers if q[0] == "load" and q[1] != path]
            unread += (finding for other in others for finding in self._unread(other, answers))
        return replace(result, unread=tuple(unread), answers=answers)

    def _unread(self, path: str, answers: Answers) -> list[Finding]:
        """The problems of a file that the program imports, or that may write its data."""
        if not self.project.has_problems(Path(path)):
            return []
        source = self.project.load(Path(path))
        asked = [question for question, answer in answers.items() if answer == path]
        if not asked:  # Only a text search points at this file.
            return [_reported(source, p, level="warning") for p in source.problems if p.whole_file]
        importers = [self.project.load(Path(q[1])) for q in asked if q[0] == "resolve"]
        name = source.path.parent.name if source.path.stem == "__init__" else source.path.stem
        trace = tuple(step for importer in importers for step in _imports_of(name, importer))
        return [_reported(source, problem, trace=trace[:1]) for problem in source.problems]


def faulted(path: str, cause: str) -> ProgramResult:
    """The result for a file on which leaklint itself failed."""
    message = f"leaklint failed on this file: {cause}"
    finding = not_analysed(path, message, "error")
    return ProgramResult(unread=(finding,), fault=f"{finding.path}: {cause}")


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Collect garbage less often: the collector would keep rescanning the syntax trees."""
    thresholds = gc.get_threshold()
    gc.set_threshold(500_000, 5, 5)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _reported(
    source: "SourceFile",
    problem: "Problem",
    level: Level | None = None,
    trace: tuple[TraceStep, ...] = (),
) -> Finding:
    what = "file" if problem.whole_file else "cell"
    lines = (cell.line(problem.line) for cell in source.cells if cell.number == problem.cell)
    message = f"this {what} was not analysed: {problem.message}"
    level = level or ("error" if problem.whole_file else "warning")
    return replace(
        not_analysed(os.fspath(source.path), message, level),
        cell=problem.cell,
        line=problem.line,
        column=problem.column,
        end_line=problem.line,
        end_column=problem.column + 1,
        source=next(lines, ""),
        call_lines=(problem.line, problem.line),
        trace=trace,
    )


def _imports_of(name: str, source: "SourceFile") -> Iterator[TraceStep]:
    statement = re.compile(rf"^[ \t]*((?:from|import|%run)\b.*\b{re.escape(name)}\b)", re.M)
    for cell in source.cells:
        if found := statement.search(cell.text):
            line, start = cell.text.count("\n", 0, found.start()) + 1, found.start()
            span = cell.span(line, found.start(1) - start, line, len(found[0].encode()))
            yield TraceStep(**span.fields(), role="note", label="imported here")


def _where(error: Exception) -> str:
    """The innermost line of the traceback, which is what a bug report needs."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}"
