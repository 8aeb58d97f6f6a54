"""The programs to run so that no leak through a named file is missed."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from leaklint import limits
from leaklint.findings import Finding
from leaklint.project.configs.files import is_settings
from leaklint.project.project import Project
from leaklint.run.result import not_analysed
from leaklint.source.disk import shown


def possible_users(settings_files: list[str], project: Project) -> list[str]:
    """The programs that may read these files, or that these files may start."""
    found: set[str] = set()
    for path in settings_files:
        top = project.roots.top(os.path.dirname(path))
        found |= project.links(top).possible_users(path)
    return sorted(found)


class CheckScope:
    """The named files, their importers and the readers of what they write.

    A pre-commit hook names only changed files, but a leak is found from its program's entry point.
    """

    def __init__(
        self,
        named: list[str],
        project: Project,
        users: Collection[str] = (),
        *,
        downstream: bool = True,
    ) -> None:
        """`users` are the programs that use the settings files among the named ones."""
        self.named = frozenset(named)
        self.warnings: list[Finding] = []
        self._unseen: set[str] = set()
        self._project = project
        self._by_top: dict[str, list[str]] = defaultdict(list)
        for path in named:
            self._by_top[project.roots.top(os.path.dirname(path))].append(path)
        self._partly_named: list[str] = []
        for top in self._by_top if downstream else ():
            listing = project.roots.listing(top)
            if listing.cut_short:
                self._note_cut_short(top)
            if not self.named.issuperset(listing.files):
                self._partly_named.append(top)
        importers = (project.links(top).importers(self._by_top[top]) for top in self._partly_named)
        code = {path for path in named if not is_settings(path)}
        self.programs = sorted(code.union(users, *importers))

    def add_readers(self, written: Mapping[str, Collection[str] | None]) -> list[str]:
        """Add the programs that may read the written files, and return those that are new."""
        readers: set[str] = set()
        for top in self._partly_named:
            within = {*self._project.roots.listing(top).files, *self._by_top[top]}
            for path in within.intersection(written):
                readers |= self._project.links(top).readers(path, written[path])
        new = sorted(readers.difference(self.programs))
        self.programs = sorted([*self.programs, *new])
        return new

    def possible_callers(self, findings: list[Finding]) -> list[str]:
        """The other programs that may call the functions in which these findings lie."""
        paths = {os.path.abspath(span.path) for each in findings for span in (each, *each.trace)}
        unnamed, roots = paths - self.named, self._project.roots
        callers = set(unnamed)
        for path in unnamed:
            callers |= self._project.links(roots.top(os.path.dirname(path))).importers([path])
        return sorted(callers.difference(self.programs))

    def touched_by(self, programs: set[str]) -> set[str]:
        """The named files whose findings may be incomplete if these programs were cut short."""
        touched = self._unseen | (programs & self.named)
        for top, paths in self._by_top.items():
            if not programs.isdisjoint(self._project.roots.listing(top).files):
                touched |= self._project.links(top).sources(programs).intersection(paths)
        return touched

    def _note_cut_short(self, top: str) -> None:
        paths = self._by_top[top]
        self._unseen.update(paths)
        if self._project.roots.is_project(top):
            message = (
                f"the search of {shown(top)} for programs that use the checked files stopped"
                f" at the limit of {limits.PROJECT_FOLDERS:,} folders"
            )
            remedy = "List the folders that hold data in .gitignore."
            self.warnings.append(replace(not_analysed(paths[0], message), remedy=remedy))
