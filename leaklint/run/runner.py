"""Runs the analysis over many files: which programs to run, from the cache or in processes."""

import os
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from leaklint.findings import Finding, Judgement
from leaklint.run.cache import Cache
from leaklint.run.check_scope import CheckScope, possible_users
from leaklint.run.checker import Checker, faulted, fewer_collections
from leaklint.run.merging import combine, guesses, judged, merge
from leaklint.run.result import ProgramResult
from leaklint.run.stores import Store
from leaklint.settings.declarations import Declarations
from leaklint.settings.finder import SettingsFinder
from leaklint.source.disk import is_notebook

if TYPE_CHECKING:
    from leaklint.rules.evaluation import Marker

_BYTES_PER_PROCESS = 200_000  # Less code than this is analysed before a process has started.
_BYTES_PER_NOTEBOOK = 20_000  # The rest of a larger notebook is most likely output.


Watcher = Callable[[Checker, Cache, Mapping[str, ProgramResult]], None]
"""Is called as a run starts. The results, by the program's path, fill as it goes on."""


@dataclass(frozen=True)
class RunResult:
    paths: list[Finding]
    """One for each path of each leak. No setting, comment or baseline has been applied to them."""
    files: list[Path]
    """The named files, absolute. A settings file is among them only if a program uses it."""
    faults: list[str]
    """leaklint's own faults, each naming its file. Each is also an LK000 error."""
    judged: list[Judgement]
    tests_skipped: int
    """The unit tests in the named files, which were not taken as entry points."""
    _in_doubt: Callable[[], set[str]] = field(compare=False)

    @property
    def findings(self) -> list[Finding]:
        return merge(self.paths)

    @cached_property
    def complete(self) -> frozenset[Path]:
        """The files for which the run saw enough to know all their findings.

        This follows every import of a program that was cut short, and is seldom needed.
        """
        return frozenset(self.files).difference(map(Path, self._in_doubt()))


def run(
    files: Sequence[Path],
    declarations: Declarations,
    *,
    marker: "Marker",
    settings_files: Sequence[Path] = (),
    source_roots: Sequence[Path] = (),
    finder: SettingsFinder | None = None,
    jobs: int | None = None,
    store: Store | None = None,
    downstream: bool = True,
    overlay: Mapping[Path, bytes] | None = None,
    progress: Callable[[int, int], None] | None = None,
    watcher: Watcher | None = None,
) -> RunResult:
    """Find every leak with a trace step in one of `files`, whichever program it belongs to.

    The leaks of the stages that use one of `settings_files` are found too.
    `progress` is called with the number of programs done and the total.
    """
    named = sorted({os.path.abspath(file) for file in files})
    settings = sorted({os.path.abspath(file) for file in settings_files})
    loose_roots = _common_folder([*named, *settings])
    checker = Checker(declarations, source_roots, overlay or {}, loose_roots, marker, finder)
    project = checker.project
    cache = Cache(store, checker.settings, project)
    results: dict[str, ProgramResult] = {}
    if watcher:
        watcher(checker, cache, results)

    def obtain(programs: list[str]) -> None:
        results.update({path: result for path in programs if (result := cache.get(path))})
        waiting = [path for path in programs if path not in results]
        total = len(results) + len(waiting)
        with closing(_analysed(waiting, checker, jobs or _cores())) as analysed:
            for path, result in analysed:
                results[path] = result
                cache.put(path, result)
                if progress:
                    progress(len(results), total)

    with fewer_collections():
        obtain(candidates := possible_users(settings, project))
        users = {p: used for p in candidates if (used := set(settings) & set(results[p].settings))}
        named = sorted(set(named).union(*users.values()))
        scope = CheckScope(named, project, users, downstream=downstream)
        new = scope.programs
        while new:
            obtain(new)
            new = scope.add_readers({path: results[path].written for path in new})
        obtain(scope.possible_callers(guesses(results, scope)))
        findings, unfinished = combine(results, scope)
        cache.close()
    return RunResult(
        paths=findings,
        judged=judged(results, scope),
        tests_skipped=sum(results[path].tests_skipped for path in named if path in results),
        files=[Path(path) for path in named],
        _in_doubt=lambda: scope.touched_by(unfinished),
        faults=[fault for path in scope.programs if (fault := results[path].fault)],
    )


def _analysed(
    paths: list[str], checker: Checker, jobs: int
) -> Generator[tuple[str, ProgramResult], None, None]:
    sizes = {path: _code_size(path) for path in paths}
    processes = min(jobs, len(paths), sum(sizes.values()) // _BYTES_PER_PROCESS)
    if processes < 2:
        yield from ((path, checker(path)) for path in paths)
        return
    from leaklint.run.workers import Workers

    with Workers(processes, preload="leaklint.run.analysis") as workers:
        checker.index_projects(paths)  # Once for all workers, while the processes start.
        largest_first = sorted(paths, key=sizes.__getitem__, reverse=True)
        yield from workers.map(checker, largest_first, on_death=faulted)


def _code_size(path: str) -> int:
    with suppress(OSError):
        size = os.path.getsize(path)
        return min(size, _BYTES_PER_NOTEBOOK) if is_notebook(path) else size
    return 0


def _common_folder(paths: list[str]) -> list[Path]:
    with suppress(ValueError):  # There are no paths, or they lie on several drives.
        return [Path(os.path.commonpath([os.path.dirname(path) for path in paths]))]
    return []


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
