"""Which findings of a kernel's history are news to its user."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from leaklint.editor.cells import notebook
from leaklint.editor.history import History, Run
from leaklint.errors import LeaklintError
from leaklint.findings import Finding, Span
from leaklint.rules.registry import RULES
from leaklint.run.checking import Request, check
from leaklint.run.stores import MemoryStore
from leaklint.settings import absolute

_UNUSED_FIT = "LK014"
"""It says that no model uses a result, which the next cell may do."""
_Span = TypeVar("_Span", bound=Span)


@dataclass
class Watch:
    history: History = field(default_factory=History)
    _shown_under: dict[Hashable, str | None] = field(default_factory=dict)
    _memory: MemoryStore = field(default_factory=MemoryStore)

    def news(self, path: Path, runs: list[Run]) -> list[Finding]:
        """Check these runs as the notebook at `path`. A place in one gets its count and no path."""
        newest, latest = runs[-1], {run.cell: run for run in self.history.runs}

        def run_at(span: Span) -> Run | None:
            return runs[span.cell - 1] if span.cell and absolute(span.path) == path else None

        def key(finding: Finding) -> Hashable:
            run = run_at(finding)
            where = (run.cell_id if run else finding.path), finding.source.strip()
            # As more cells run, one leak may come under another rule.
            return where, RULES[finding.rule].level, finding.route.code or finding.message

        def is_news(finding: Finding) -> bool:
            steps = [run for step in (finding, *finding.trace) if (run := run_at(step))]
            if finding.rule == _UNUSED_FIT:
                return False
            if key(finding) not in self._shown_under:
                return bool(steps)  # Otherwise it is another program's.
            # Running a cell again wipes its output. Put back what the code on screen still has.
            is_wiped = newest.cell_id and self._shown_under[key(finding)] == newest.cell_id
            return (
                bool(is_wiped)
                and newest in steps
                and all(latest[run.cell].text == run.text for run in steps)
            )

        content = notebook({number: run.text for number, run in enumerate(runs, 1)})
        request = Request(
            paths=[path],
            marker=lambda finding, *_: finding,
            overlay={path: content},
            downstream=False,
            memory=self._memory,
        )
        report = check(request, jobs=1)
        if report.faults:
            raise LeaklintError(report.faults[0])
        if report.hidden["baseline"]:  # An entry accepts one run of a cell, so remember the leak.
            accepted = set(check(request, jobs=1, baseline="skip").findings) - {*report.findings}
            self._shown_under |= dict.fromkeys(map(key, accepted))
        found = {key(each): each for each in report.findings if is_news(each)}
        self._shown_under |= dict.fromkeys(found, newest.cell_id)

        def renamed(span: _Span) -> _Span:
            return replace(span, path="", cell=run.count) if (run := run_at(span)) else span

        return [replace(renamed(f), trace=tuple(map(renamed, f.trace))) for f in found.values()]
