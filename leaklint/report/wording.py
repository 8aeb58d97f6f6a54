"""Phrases that several formats share."""

from collections.abc import Iterable

from leaklint.findings import NOT_ANALYSED, VERDICTS, Finding, Judgement, Place, Span
from leaklint.report.escaping import log_path, printable
from leaklint.run.result import Notice, Reason, Report
from leaklint.source.disk import shown

NO_STEPS = "nothing that is learned reaches it"
_HIDDEN: dict[Reason, str] = {
    "comment": "by comments",
    "settings": "by the settings",
    "baseline": "by the baseline",
}


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Errors before warnings, and in each level, leaks before what could not be analysed."""
    return sorted(findings, key=lambda each: (each.level != "error", each.rule == NOT_ANALYSED))


def place(span: Span) -> str:
    cell = f":cell {span.cell}" if span.cell else ""
    return f"{span.path}{cell}:{span.line}:{span.column}"


def cell_and_line(span: Span) -> str:
    return f"cell {span.cell}, line {span.line}" if span.cell else f"line {span.line}"


def verdict(report: Report) -> str:
    """The sentence that closes a run."""
    files = count(len(report.files), "file")
    levels = (report.errors, "error"), (report.warnings, "warning")
    if found := " and ".join(count(number, level) for number, level in levels if number):
        return f"Checked {files}: {found}."
    if not report.files:
        return "No Python files or notebooks to check."
    if report.faults or report.unanalysed:
        return f"Checked {files}: nothing to report in the part that was analysed."
    if not (report.splits or report.hidden.total()):
        return f"Checked {files}: found no train/test split, so there was nothing to judge."
    return f"Checked {files}: no {'other ' if report.hidden.total() else ''}leaks found."


def caveats(report: Report) -> list[str]:
    """What a reader must know to judge the verdict."""
    lines = [_judged(report)] if report.splits else []
    if report.tests_skipped:
        tests = count(report.tests_skipped, "unit test")
        lines.append(f"Left out {tests}: set `include-tests = true` to check them.")
    if report.faults:
        lines.append(f"The run is incomplete: {count(len(report.faults), 'fault')} in leaklint.")
    if report.unanalysed:
        lines.append(f"{count(len(report.unanalysed), 'file')} could not be analysed in full.")
    if hidden := [
        f"{report.hidden[why]} {by}" for why, by in _HIDDEN.items() if report.hidden[why]
    ]:
        lines.append(f"Hidden: {', '.join(hidden)}.")
    if report.transductive:
        whole = report.transductive.issuperset(report.files)
        subject = "Judged" if whole else f"Judged {count(len(report.transductive), 'file')}"
        allowed = count(report.hidden["transductive"], "read")
        lines.append(f"{subject} as a transductive task: {allowed} of held-out predictors allowed.")
    for path, number in report.baselines_written.items():
        lines.append(f"Wrote {count(number, 'entry', 'entries')} to {path}.")
    if report.fixed:
        entries = count(report.fixed, "entry", "entries")
        lines.append(f"{entries} in the baseline can go: run with --write-baseline.")
    return lines


def _judged(report: Report) -> str:
    steps, lost = report.steps, report.untraced_splits
    line = f"Judged {count(len(report.splits), 'split')} and {count(steps.total(), 'learned step')}"
    verdicts = ", ".join(f"{steps[each]} {each}" for each in VERDICTS if steps[each])
    line += f": {verdicts}." if verdicts else "."
    return (
        f"{line} The data of {count(lost, 'split')} was not traced to its source." if lost else line
    )


def seen(report: Report, without_git: list[str]) -> list[str]:
    """The files and the splits of a run, in detail."""
    lines = [
        f"Git could not list the tracked files of {shown(top)}, so ignored files are checked too"
        for top in without_git
    ]
    lines += (f"checked {path}" for path in report.files)
    lines += (f"skipped {shown(path)}: {why}" for path, why in sorted(report.skipped.items()))
    for split in report.splits:
        lines.append(f"split {place(span_at(split.place))}: {split.name}")
        for each in split.steps:
            where = place(span_at(each.step or split.place))
            lines.append(f"  {each.verdict}: {step_name(each)} at {where} ({each.reason})")
        if not split.steps:
            lines.append(f"  {NO_STEPS}")
    return lines


def step_name(judgement: Judgement) -> str:
    return f"`{judgement.step_name}`" if judgement.step_name else "the data"


def span_at(where: Place) -> Span:
    path, cell, line, column = where
    return Span(path=path, cell=cell or None, line=line, column=column)


def headline(finding: Finding | Notice) -> str:
    """The message, for a format whose own line numbers cannot name a cell."""
    cell = f"{cell_and_line(finding).capitalize()}: " if finding.cell else ""
    return printable(cell + finding.message)


def notes(finding: Finding) -> list[tuple[str, str]]:
    """What follows the trace, each with its title."""
    assumed = [("assumed", each.message) for each in finding.assumptions]
    return [*assumed, ("help", finding.remedy)] if finding.remedy else assumed


def details(finding: Finding) -> list[str]:
    """The trace and the notes as plain lines."""
    trace = [(place(step), step.label) for step in finding.trace]
    return [log_path(f"{title}: {text}") for title, text in trace + notes(finding)]
