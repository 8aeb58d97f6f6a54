"""Diagnostics for people, in the manner of a compiler."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import click

from leaklint.findings import Finding, Level, Span, TraceStep
from leaklint.report.escaping import for_log, log_path
from leaklint.report.excerpt import Excerpt, excerpt, steps
from leaklint.report.wording import caveats, count, notes, place, verdict
from leaklint.run.result import Notice, Report

FIXABLE = "[*]"

_LEVEL_COLOURS: dict[Level, str] = {"error": "red", "warning": "yellow"}
_ROLE_COLOURS = {"apply": "magenta", "split": "cyan", "use": "blue", "note": "blue"}


@dataclass(frozen=True, slots=True)
class TextWriter:
    colour: bool = False
    width: int | None = None
    """The width at which remedies wrap. Off a terminal they stay on one line."""

    def report(self, report: Report, expanded: tuple[Level, ...] = ("error",)) -> str:
        """Findings of the expanded levels with their source, then the rest on one line each."""

        def is_expanded(finding: Finding) -> bool:
            return ("error" if finding.assumptions else finding.level) in expanded

        detailed = list(filter(is_expanded, report.findings))
        brief = [self.headline(each) for each in report.findings if not is_expanded(each)]
        if not expanded:
            return "\n".join([*brief, self.closing(report)])
        blocks = ["\n".join(self.diagnostic(finding)) for finding in detailed]
        blocks.append("\n".join([*brief, *map(self.notice, report.notices)]))
        summary = self.summary(report)
        if report.findings:
            rule = (detailed or report.findings)[0].rule
            summary += "\n" + self._paint(f"To learn more: leaklint rule {rule}", dim=True)
        return "\n\n".join(filter(None, [*blocks, summary])) + "\n"

    def statistics(self, report: Report) -> str:
        """One line per rule, the most frequent first."""
        counts = Counter((f.rule, f.level, f.name) for f in report.findings)
        fixable = Counter((f.rule, f.level, f.name) for f in report.findings if f.fixable)
        digits = len(str(max(counts.values(), default=0)))
        lines = []
        for key in sorted(counts, key=lambda key: (-counts[key], key)):
            rule, level, name = key
            title = self._paint(f"{rule}  {level:<7}", fg=_LEVEL_COLOURS[level], bold=True)
            mark = f"  {FIXABLE} {fixable[key]}" if fixable[key] else ""
            lines.append(f"{counts[key]:>{digits}}  {title}  {name}{mark}")
        return "\n".join([*lines, self.closing(report)])

    def closing(self, report: Report) -> str:
        """The notices and the summary."""
        return "\n".join([*map(self.notice, report.notices), self.summary(report)]) + "\n"

    def summary(self, report: Report) -> str:
        doubtful = report.warnings or report.unanalysed or not report.splits
        colour = "red" if report.errors or report.faults else "yellow" if doubtful else "green"
        lines = [self._paint(verdict(report), fg=colour, bold=True), *map(for_log, caveats(report))]
        if report.fixable:
            mark = self._paint(FIXABLE, fg="cyan")
            lines.append(f"{mark} {count(report.fixable, 'finding')} can be fixed with --fix.")
        return "\n".join(lines)

    def notice(self, notice: Notice) -> str:
        title = self._paint(f"notice[{notice.kind}]", fg="cyan", bold=True)
        return f"{self._place(notice)}: {title} {for_log(notice.message)}"

    def headline(self, finding: Finding) -> str:
        colour = _LEVEL_COLOURS[finding.level]
        title = self._paint(f"{finding.level}[{finding.rule}]", fg=colour, bold=True)
        mark = f" {self._paint(FIXABLE, fg='cyan')}" if finding.fixable else ""
        return f"{self._place(finding)}: {title}{mark} {for_log(finding.message)}"

    def diagnostic(self, finding: Finding) -> Iterator[str]:
        yield self.headline(finding)
        trace = steps(finding)
        margin = " " * max((len(str(step.line)) for step in trace), default=1)
        gutter = self._gutter(margin)
        previous: Span = finding
        shown: str | None = None
        for index, step in enumerate(trace):
            same_cell = (step.path, step.cell) == (previous.path, previous.cell)
            if not same_cell:
                yield f" {margin}{self._paint('-->', dim=True)} {self._place(step)}"
            elif index == 0:
                yield gutter
            elif step.line - previous.line not in (0, 1):
                yield self._paint(f" {margin} :", dim=True)
            parts = excerpt(step)
            line = for_log("".join(parts))
            if not (same_cell and (step.line, line) == (previous.line, shown)):
                yield f"{self._gutter(f'{step.line:>{len(margin)}}')} {line}"
            yield f"{gutter} {self._underline(step, parts, finding.level, primary=index == 0)}"
            previous, shown = step, line
        for title, text in notes(finding):
            yield from self._note(title, for_log(text), f" {margin} = ")

    def _underline(self, step: TraceStep, parts: Excerpt, level: Level, *, primary: bool) -> str:
        colour = _LEVEL_COLOURS[level]
        if not primary:
            colour = _ROLE_COLOURS.get(step.role, colour)
        underline = ("^" if primary else "-") * max(_display_width(for_log(parts.marked)), 1)
        label = self._paint(f"{underline} {for_log(step.label)}".rstrip(), fg=colour, bold=primary)
        return " " * _display_width(for_log(parts.before)) + label

    def _note(self, title: str, text: str, lead: str) -> Iterator[str]:
        indent = " " * len(f"{lead}{title}: ")
        first, *rest = [text]
        if self.width:
            room = max(self.width - len(indent), 30)
            first, *rest = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
        heading = self._paint(f"{title}:", fg="green", bold=True)
        yield f"{self._paint(lead, dim=True)}{heading} {first}"
        yield from (indent + line for line in rest)

    def _gutter(self, number: str) -> str:
        return self._paint(f" {number} |", dim=True)

    def _place(self, span: Span) -> str:
        return self._paint(log_path(place(span)), bold=True)

    def _paint(self, text: str, **style: Any) -> str:
        return click.style(text, **style) if self.colour else text


def _display_width(text: str) -> int:
    """How many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
