"""Marks the findings that have a fix. A run with none to mark never loads the planners."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from leaklint.findings import Finding
from leaklint.source.project import Project

if TYPE_CHECKING:
    from leaklint.fix.planning import Planner

FIXED_RULES = frozenset({"LK001", "LK002", "LK003", "LK004", "LK005", "LK006", "LK008"})
# Each plan reads the whole file. `--fix` plans for every finding, marked or not.
_MOST_LINES_READ = 100_000


class Marker:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._lines_read = 0
        self._planners: dict[str, Planner] = {}

    def __call__(self, finding: Finding) -> Finding:
        if finding.rule not in FIXED_RULES:
            return finding
        from leaklint.fix.planning import Planner

        source = self._project.load(Path(finding.path))
        self._lines_read += sum(cell.text.count("\n") for cell in source.cells)
        if self._lines_read > _MOST_LINES_READ:
            return finding
        if finding.path not in self._planners:
            self._planners[finding.path] = Planner(source)
        try:
            self._planners[finding.path].fix(finding)
        except Exception:  # A fault in planning must not cost the finding. `--fix` shows it.
            return finding
        return replace(finding, fixable=True)
