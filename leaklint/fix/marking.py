"""Marks the findings that have a fix. A run with none to mark never loads the planners."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from leaklint.findings import Finding
from leaklint.source.project import Project

if TYPE_CHECKING:
    from leaklint.fix.planning import Planner

FIXED_RULES = frozenset({"LK001", "LK002", "LK003", "LK004", "LK005", "LK006", "LK008"})


class Marker:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._planners: dict[str, Planner] = {}

    def __call__(self, finding: Finding) -> Finding:
        if finding.rule not in FIXED_RULES:
            return finding
        from leaklint.fix.planning import Planner

        if finding.path not in self._planners:
            self._planners[finding.path] = Planner(self._project.load(Path(finding.path)))
        try:
            self._planners[finding.path].fix(finding)
        except Exception:  # A fault in planning must not cost the finding. `--fix` shows it.
            return finding
        return replace(finding, fixable=True)
