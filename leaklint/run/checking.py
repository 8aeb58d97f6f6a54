"""One check, from paths to a report. The command line and the API both use it."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from leaklint.errors import LeaklintError
from leaklint.findings import Finding, Judgement
from leaklint.project.configs.files import is_settings
from leaklint.project.discovery import NO_PYTHON, discover
from leaklint.project.roots import Roots, is_shared
from leaklint.rules.registry import RULES
from leaklint.run import runner
from leaklint.run.accepting import BaselineMode
from leaklint.run.filtering import FindingFilter
from leaklint.run.merging import path_key
from leaklint.run.result import Report, by_split
from leaklint.run.stores import FolderStore, MemoryStore
from leaklint.settings import Settings, absolute
from leaklint.settings.finder import SettingsFinder
from leaklint.source.disk import Disk, shown

if TYPE_CHECKING:
    from leaklint.rules.evaluation import Marker

CACHE_FOLDER = ".leaklint_cache"


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    paths: Sequence[Path]
    marker: "Marker"
    overlay: Mapping[Path, bytes] = field(default_factory=dict)
    """In-memory content by absolute path, read in place of files, which need not exist."""
    overrides: Mapping[str, object] = field(default_factory=dict)
    override_prefix: str = ""
    config: Path | None = None
    isolated: bool = False
    downstream: bool = True
    """Whether to analyse the programs that import the named files, or read what they write."""
    memory: MemoryStore | None = None
    """Takes the place of the cache's folder, for a caller that checks again and again."""

    def finder(self) -> SettingsFinder:
        return SettingsFinder(
            rules=RULES,
            repository=self._repository(),
            overrides=self.overrides,
            override_prefix=self.override_prefix,
            config=self.config,
            isolated=self.isolated,
        )

    def projects(self, skipped: dict[str, str] | None = None) -> dict[Settings, list[Path]]:
        """The files to check, grouped by the settings that govern them."""
        for path in self.paths:
            if absolute(path) not in self.overlay and not path.exists():
                raise LeaklintError(f"{path}: no such file or folder")
        finder = self.finder()
        named: dict[Settings, list[Path]] = defaultdict(list)
        for path in map(absolute, self.paths):
            named[finder.of(path if path.is_dir() else path.parent)].append(path)
        projects: dict[Settings, set[Path]] = defaultdict(set)
        for outer, paths in named.items():
            nested: dict[Settings, list[Path]] = defaultdict(list)
            for file in self._discover(paths, outer, skipped):
                nested[finder.of(file.parent)].append(file)
            for settings, files in nested.items():
                projects[settings].update(
                    files if settings is outer else self._discover(files, settings, skipped)
                )
        return {settings: sorted(files) for settings, files in projects.items() if files}

    def _discover(
        self, paths: Sequence[Path], settings: Settings, skipped: dict[str, str] | None
    ) -> list[Path]:
        exclude, root = settings.exclude, Path(settings.root.anchor)
        return discover(paths, exclude=exclude, root=root, skipped=skipped, overlay=self.overlay)

    def _repository(self) -> Path:
        """The repository around the paths, so that a hook and a whole run agree on it."""
        common = os.path.commonpath([absolute(path) for path in self.paths or [Path()]])
        folder = common if Path(common).is_dir() else str(Path(common).parent)
        root = Roots(Disk({}), [str(Path.cwd())]).top(folder)
        return Path.cwd() if is_shared(root) else Path(root)

    def read(self, path: str) -> bytes:
        content = Disk(self.overlay).read(str(absolute(path)))
        return content if isinstance(content, bytes) else b""


def check(
    request: Request,
    *,
    jobs: int | None = None,
    use_cache: bool = False,
    baseline: BaselineMode = "use",
    progress: Callable[[int, int], None] | None = None,
    watcher: runner.Watcher | None = None,
) -> Report:
    report = Report(read=request.read)
    checked: dict[str, Settings] = {}
    results: dict[str, runner.RunResult] = {}
    found: dict[object, tuple[Finding, Settings]] = {}
    projects, finder = request.projects(report.skipped), request.finder()
    judged: list[Judgement] = []
    settings_files: dict[Settings, list[Path]] = defaultdict(list)
    for file in map(absolute, request.paths):
        if report.skipped.get(str(file)) == NO_PYTHON and is_settings(str(file)):
            settings_files[finder.of(file.parent)].append(file)
    for settings in {**projects, **settings_files}:
        folder = FolderStore(settings.root / CACHE_FOLDER, is_writable=not request.overlay)
        result = runner.run(
            projects.get(settings, []),
            settings.declarations,
            settings_files=settings_files[settings],
            marker=request.marker,
            finder=finder,
            source_roots=settings.source_roots,
            jobs=jobs,
            store=folder if use_cache else request.memory,
            downstream=request.downstream,
            overlay=request.overlay or None,
            progress=progress,
            watcher=watcher,
        )
        for file in result.files:
            path = shown(str(file))
            checked[path], results[path] = settings, result
            report.skipped.pop(str(file), None)
        report.faults += result.faults
        judged += result.judged
        report.tests_skipped += result.tests_skipped
        for finding in result.paths:
            found.setdefault(path_key(finding), (finding, settings))
    report.splits = by_split(judged)
    report.files = sorted(checked)

    def seen_whole(path: str) -> bool:
        return path in results and absolute(path) in results[path].complete

    named = set(map(absolute, request.paths))
    whole = [each for each in projects if not named.isdisjoint([each.root, *each.root.parents])]
    finding_filter = FindingFilter(
        report=report, checked=checked, seen_whole=seen_whole, whole=whole
    )
    finding_filter.apply(found.values(), baseline)
    return report
