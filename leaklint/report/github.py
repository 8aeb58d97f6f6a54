"""Workflow commands, which GitHub Actions shows as annotations on the changed lines."""

from leaklint.findings import Span
from leaklint.report.escaping import for_log, log_path
from leaklint.report.file_lines import FileLines
from leaklint.report.wording import count, details, place, worst_first
from leaklint.run.result import Report

_SHOWN = 10
"""The annotations of each level that GitHub keeps for a step."""
_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    lines = FileLines(report)

    def annotation(level: str, title: str, span: Span, text: list[str]) -> str:
        region = lines.region(span)
        properties = {"title": title, "file": span.path}
        properties |= {"line": str(region.line), "endLine": str(region.end_line)}
        # GitHub takes columns only for an annotation on one line, and includes the last.
        if region.columns and region.line == region.end_line:
            properties |= {"col": str(region.columns[0]), "endColumn": str(region.columns[1] - 1)}
        listed = ",".join(f"{k}={for_log(v).translate(_PROPERTY)}" for k, v in properties.items())
        message = "\n".join(map(for_log, text)).translate(_MESSAGE)
        return f"::{level} {listed}::{message}\n"

    # The log shows the message alone, so it repeats the place.
    commands = [
        annotation(
            finding.level,
            f"leaklint {finding.rule} ({finding.name})",
            finding,
            [f"{log_path(place(finding))}: {finding.rule} {finding.message}", *details(finding)],
        )
        for finding in worst_first(report.findings)
    ]
    if max(report.errors, report.warnings) > _SHOWN:
        commands.append(
            f"::notice title=leaklint::GitHub shows only {_SHOWN} annotations of each level. The"
            f" log has all {count(len(report.findings), 'finding')}.\n"
        )
    commands += [
        annotation("notice", f"leaklint ({n.kind})", n, [f"{log_path(place(n))}: {n.message}"])
        for n in report.notices
    ]
    return "".join(commands)
