"""The result of one program, and that of a run, ready for any output format."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from leaklint.findings import (
    NOT_ANALYSED,
    VERDICTS,
    Finding,
    FunctionPlace,
    Judgement,
    Level,
    Place,
    Span,
    Verdict,
)
from leaklint.project.project import Answers
from leaklint.rules.registry import RULES
from leaklint.source.disk import shown

Reason = Literal["settings", "comment", "baseline", "transductive"]
"""Why a finding is not shown."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Notice(Span):
    """Something wrong with a `# leaklint:` comment. It is no finding, and never fails a run."""

    kind: Literal["invalid-comment", "unused-ignore"]
    message: str


@dataclass(frozen=True)
class ProgramResult:
    """The result of analysing one file as a program."""

    findings: tuple[Finding, ...] = ()
    """Leaks, and an LK000 for each exhausted budget."""
    unread: tuple[Finding, ...] = ()
    """The files and cells that could not be read."""
    called: frozenset[FunctionPlace] = frozenset()
    """The functions that this program really calls."""
    if_uncalled: tuple[tuple[FunctionPlace, Finding], ...] = ()
    """Findings that hold only if no program calls the function."""
    answers: Answers = field(default_factory=dict)
    """All that the result depends on, besides the settings."""
    written: Collection[str] | None = None
    """The base names of the files that it writes, or None if its analysis was incomplete."""
    fault: str | None = None
    judged: Sequence[tuple[Judgement, FunctionPlace | None]] = ()
    """Each with the function that nothing may call if it is to count."""
    tests_skipped: int = 0
    settings: Sequence[str] = ()
    """The settings files that it reads, and those that declare its stages."""


def not_analysed(path: str, message: str, level: Level = "warning") -> Finding:
    rule = RULES[NOT_ANALYSED]
    return Finding(path=shown(path), rule=rule.code, name=rule.name, level=level, message=message)


class JudgedSplit(NamedTuple):
    place: Place
    name: str
    steps: list[Judgement]


def by_split(judged: Iterable[Judgement]) -> list[JudgedSplit]:
    """Group the judgements of many programs. Each step keeps its worst verdict at each split."""
    names: dict[Place, str] = {}
    steps: dict[Place, dict[Place, Judgement]] = defaultdict(dict)
    for each in sorted(judged, key=lambda each: (VERDICTS.index(each.verdict), each.reason)):
        names.setdefault(each.split, each.split_name)
        if each.step:
            steps[each.split][each.step] = each
    return [
        JudgedSplit(place, name, [each for _, each in sorted(steps[place].items())])
        for place, name in sorted(names.items())
    ]


@dataclass(slots=True, kw_only=True)
class Report:
    """Paths are relative to the working directory, and the lists are sorted by place."""

    findings: list[Finding] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """The files and folders that the search left out, each with the reason."""
    splits: list[JudgedSplit] = field(default_factory=list)
    tests_skipped: int = 0
    """Unit test functions and classes that were not taken as entry points."""
    unanalysed: set[str] = field(default_factory=set)
    """Files that were not analysed completely, even if their LK000 is hidden."""
    hidden: Counter[Reason] = field(default_factory=Counter)
    transductive: set[str] = field(default_factory=set)
    """The files that were judged as a transductive task."""
    fixed: int = 0
    """Entries of the baseline that no finding matches any more."""
    baselines_written: dict[str, int] = field(default_factory=dict)
    """The number of entries in each baseline file that the run wrote."""
    read: Callable[[str], bytes] = lambda path: b""
    """Gives a file's content, or nothing if it has gone since the analysis."""

    @property
    def steps(self) -> Counter[Verdict]:
        """How many learned steps have each verdict, as their worst at any split."""
        judged = (each for split in self.splits for each in split.steps if each.step_name)
        worst_last = sorted(judged, key=lambda each: VERDICTS.index(each.verdict))
        return Counter({each.step: each.verdict for each in worst_last}.values())

    @property
    def untraced_splits(self) -> int:
        """Those whose data could not be followed back to where it is read or made."""
        return sum(any(not each.step_name for each in split.steps) for split in self.splits)

    @property
    def errors(self) -> int:
        return sum(finding.level == "error" for finding in self.findings)

    @property
    def warnings(self) -> int:
        return len(self.findings) - self.errors

    @property
    def fixable(self) -> int:
        return sum(finding.fixable for finding in self.findings)
