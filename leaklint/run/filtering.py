"""Pass a run's findings through the comments, the task, the settings and the baseline."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from leaklint.findings import NOT_ANALYSED, Finding, TraceStep
from leaklint.run.accepting import BaselineMode, Baselines
from leaklint.run.comments import Comments, Ignore
from leaklint.run.merging import best_by_call, call_key, line_key, merge
from leaklint.run.result import Notice, Reason, Report
from leaklint.settings import Settings, Task
from leaklint.settings.patterns import matches
from leaklint.source.disk import shown


@dataclass(slots=True, kw_only=True)
class FindingFilter:
    """Fills a report. Every path here is relative to the working directory."""

    report: Report
    checked: Mapping[str, Settings]
    """The settings of each file that was checked."""
    seen_whole: Callable[[str], bool]
    """Whether every program that a file takes part in was analysed completely."""
    whole: Collection[Settings]
    """The projects that were searched from their root."""
    _comments: dict[str, Comments] = field(default_factory=dict)
    _used: set[Ignore] = field(default_factory=set)

    def apply(self, found: Iterable[tuple[Finding, Settings]], mode: BaselineMode) -> None:
        """Each path of a leak comes with the settings of the project whose run found it."""
        settings_of = {path: self.checked.get(path.path, under) for path, under in found}
        self.report.unanalysed.update(
            each.path for each in settings_of if each.rule == NOT_ANALYSED
        )
        # What hides the finding that a call shows hides the call, whatever else it would show.
        shown_at = {call_key(each): each for each in best_by_call(settings_of)}
        reasons: dict[Finding, Reason] = {}
        kept: dict[Settings, list[Finding]] = {settings: [] for settings in self.checked.values()}
        for path, settings in settings_of.items():
            reason = self._hidden_at_call(shown_at[call_key(path)], settings)
            if (
                reason := reason
                or self._hidden_at_call(path, settings)
                or self._hidden_path(path, settings)
            ):
                reasons[path] = reason
            else:
                kept[settings].append(path)
        new = merge(Baselines(self.report, self._knows, self.whole).new(kept, mode))
        visible = {key(each) for each in new for key in (call_key, line_key)}
        for each in merge(settings_of):
            if visible.isdisjoint([call_key(each), line_key(each)]):
                self.report.hidden[reasons.get(each, "baseline")] += 1
        self.report.findings = [_at_level(each, settings_of[each]) for each in new]
        self.report.notices = sorted(self._notices(), key=lambda notice: notice.place)
        for name, settings in self.checked.items():
            if (self._comments_of(name).task or settings.task) == "transductive":
                self.report.transductive.add(name)

    def _hidden_at_call(self, finding: Finding, settings: Settings) -> Reason | None:
        if self._is_ignored(finding.rule, finding):
            return "comment"
        if finding.rule not in settings.enabled or _ignored_in_file(finding, settings):
            return "settings"
        return None

    def _hidden_path(self, finding: Finding, settings: Settings) -> Reason | None:
        steps = finding.trace if finding.rule != NOT_ANALYSED else ()
        # Every step is asked, so that each comment counts as used.
        if sum(self._is_ignored(finding.rule, step) for step in steps):
            return "comment"
        if finding.predictors_only:
            task, path = self._task(finding, settings)
            if task == "transductive":
                self.report.transductive.add(path)
                return "transductive"
        return None

    def _is_ignored(self, rule: str, place: Finding | TraceStep) -> bool:
        ignores = [
            each for each in self._comments_of(place.path).ignores if each.covers(rule, place)
        ]
        self._used.update(ignores)
        return bool(ignores)

    def _task(self, finding: Finding, settings: Settings) -> tuple[Task, str]:
        """The task and the file that sets it. The file with the split takes priority."""
        paths = [*(step.path for step in finding.trace if step.role == "split"), finding.path]
        for path in paths:
            if task := self._comments_of(path).task:
                return task, path
        return self.checked.get(paths[0], settings).task, paths[0]

    def _knows(self, file: Path, rule: str) -> bool:
        """Whether this run would have reported every finding of a rule in a file."""
        path = shown(str(file))
        return self._is_complete(path) and rule in self.checked[path].enabled

    def _is_complete(self, path: str) -> bool:
        return path not in self.report.unanalysed and self.seen_whole(path)

    def _notices(self) -> Iterator[Notice]:
        for path in self.checked:
            comments = self._comments_of(path)
            yield from comments.notices
            if comments.ignores and self._is_complete(path):
                yield from (i.unused() for i in comments.ignores if i not in self._used)

    def _comments_of(self, path: str) -> Comments:
        if path not in self._comments:
            self._comments[path] = Comments.of_file(path, self.report.read(path))
        return self._comments[path]


def _ignored_in_file(finding: Finding, settings: Settings) -> bool:
    return any(
        finding.rule in codes and matches(pattern, finding.path)
        for pattern, codes in settings.per_file_ignores
    )


def _at_level(finding: Finding, settings: Settings) -> Finding:
    level = dict(settings.levels).get(finding.rule, finding.level)
    return finding if level == finding.level else replace(finding, level=level)
