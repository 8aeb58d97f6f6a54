"""Lints a rewritten file before it is written, together with the programs that use it."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from leaklint.dataflow.graph import Graph
from leaklint.findings import Finding
from leaklint.fix.marking import mark
from leaklint.fix.observing import Observer
from leaklint.fix.planning import Version
from leaklint.fix.preconditions import Paths
from leaklint.fix.refusal import NoFix
from leaklint.interpreter.passes import interpret
from leaklint.libraries.dispatch import Libraries
from leaklint.project.index import IndexEntry
from leaklint.rules.evaluation import check
from leaklint.run.analysis import deep_recursion
from leaklint.run.check_scope import CheckScope
from leaklint.run.checker import Checker
from leaklint.run.merging import combine, merge
from leaklint.run.result import ProgramResult
from leaklint.settings import Settings
from leaklint.settings.finder import SettingsFinder
from leaklint.source.disk import shown
from leaklint.source.parsing import SourceFile


class Analysed:
    """What a check has worked out, so that fixing need not repeat it."""

    def __init__(self) -> None:
        self._runs: list[tuple[Checker, Mapping[str, ProgramResult]]] = []

    def add(self, checker: Checker, results: Mapping[str, ProgramResult]) -> None:
        self._runs.append((checker, results))

    def index(self) -> dict[str, tuple[str, IndexEntry]]:
        return {k: v for each, _ in self._runs for k, v in each.project.index.known.items()}

    def result(self, path: str, settings: str) -> ProgramResult:
        for checker, results in self._runs:
            if path in results and checker.settings(path) == settings:
                return results[path]
        return ProgramResult()


class Linter:
    """A fix changes no import of the user's code, so the project is searched only once."""

    def __init__(
        self,
        settings: Settings,
        finder: SettingsFinder,
        files: Sequence[Path],
        overlay: Mapping[Path, bytes],
        analysed: Analysed,
    ) -> None:
        self._settings, self._overlay, self._analysed = settings, overlay, analysed
        self._checker = partial(
            Checker,
            settings.declarations,
            settings.source_roots,
            loose_roots=[Path(os.path.commonpath([file.parent for file in files]))],
            marker=mark,
            finder=finder,
        )
        self._project = self._checker(overlay).project
        self._project.index.known = analysed.index()
        self._scopes: dict[Path, CheckScope] = {}
        self._results: dict[str, ProgramResult] = {}
        self._latest: dict[tuple[Path, bytes], Checker] = {}

    def source(self, file: Path, content: bytes) -> SourceFile:
        """It is parsed once, for its `version` and its `findings` too."""
        return self._checker_with(file, content).project.load(file)

    def findings(self, file: Path, content: bytes) -> list[Finding]:
        scope, checker = self._scope(file), self._checker_with(file, content)
        results = {path: self._result(checker, path) for path in scope.programs}
        return merge(combine(results, scope)[0])

    def version(self, file: Path, content: bytes) -> Version:
        """Run one content of a file as a program, and note what its variables held."""
        checker, declarations = self._checker_with(file, content), self._settings.declarations
        found = []

        def note(finding: Finding, paths: Paths, _: Graph) -> Finding:
            found.append((finding, paths))
            return finding

        source = self.source(file, content)
        with deep_recursion():
            run = interpret(Libraries(declarations), checker.project, source.cells, Observer)
            check(run.graph, declarations, note)
        return Version(content, source, run, found)

    def _result(self, checker: Checker, path: str) -> ProgramResult:
        """A program is analysed again only if a file that it read has changed."""
        if path not in self._results:
            self._results[path] = self._analysed.result(path, checker.settings(path))
        answers = self._results[path].answers
        loads = [question for question in answers if question[0] == "load"]
        if not loads or any(checker.project.answer(each) != answers[each] for each in loads):
            self._results[path] = checker(path)
        return self._results[path]

    def require_private(self, file: Path, names: set[str]) -> None:
        """Raise `NoFix` if a file that imports this one may read any of these variables."""
        for path in (path for path in self._scope(file).programs if path != str(file)):
            text = "\n".join(cell.text for cell in self._project.load(Path(path)).cells)
            words = set(re.findall(r"\w+", text))
            if (file.stem in text or file.stem == "__init__") and (used := names & words):
                raise NoFix(f"{shown(path)} may read `{min(used)}`, which the fix would change")

    def _scope(self, file: Path) -> CheckScope:
        if file not in self._scopes:
            self._scopes[file] = CheckScope([str(file)], self._project)
        return self._scopes[file]

    def _checker_with(self, file: Path, content: bytes) -> Checker:
        if (file, content) not in self._latest:
            checker = self._checker({**self._overlay, file: content})
            checker.project.index.known = self._project.index.known
            self._latest = {(file, content): checker}
        return self._latest[file, content]
