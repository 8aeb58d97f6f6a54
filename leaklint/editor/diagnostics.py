"""One open file's report, as the diagnostics of the protocol."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from leaklint.editor.documents import File, Text
from leaklint.findings import NOT_ANALYSED, Finding, Span
from leaklint.report.wording import cell_and_line, place
from leaklint.settings import absolute

Severity = lsp.DiagnosticSeverity
TOP = lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0))


@dataclass(frozen=True)
class Mark:
    uri: str
    diagnostic: lsp.Diagnostic
    finding: Finding | None = None
    span: Span | None = None
    """The finding's own place, or the step of its trace at which it is pointed out."""


@dataclass(frozen=True)
class Marking:
    files: Mapping[Path, File]
    codec: PositionCodec

    def marks(self, path: Path, findings: list[Finding]) -> Iterator[Mark]:
        for finding in findings:
            home = absolute(finding.path)
            if home in self.files and _is_syntax_error(finding):  # Other linters say that.
                continue
            severity = Severity.Error if finding.level == "error" else Severity.Warning
            if home == path or home not in self.files:  # Each open file has a check of its own.
                yield self.mark(finding, _message(finding), severity, finding)
            here = [step for step in finding.trace if absolute(step.path) == path]
            if here and home != path:  # Most editors show only the current file's diagnostics.
                message = f"{place(finding)}: {finding.message}"
                yield self.mark(here[0], message, Severity.Information, finding)

    def mark(
        self, span: Span, message: str, severity: Severity, finding: Finding | None = None
    ) -> Mark:
        where, message = self._located(span, message)
        related = [
            lsp.DiagnosticRelatedInformation(*self._located(step, step.label))
            for step in (finding.trace if finding else ())
        ]
        diagnostic = lsp.Diagnostic(
            where.range,
            message,
            severity,
            code=finding.rule if finding else None,
            source="leaklint",
            related_information=related or None,
        )
        return Mark(where.uri, diagnostic, finding, span)

    def _located(self, span: Span, message: str) -> tuple[lsp.Location, str]:
        path = absolute(span.path)
        if (file := self.files.get(path)) and span.cell in file.texts:
            text = file.texts[span.cell]
            return lsp.Location(text.uri, text.range(span)), message
        if span.cell:  # The cells of a closed notebook have no address.
            return lsp.Location(path.as_uri(), TOP), f"{cell_and_line(span)}: {message}"
        last = span.end_column - 1 if span.end_line == span.line else None
        start, end = (
            lsp.Position(span.line - 1, self.codec.client_num_units(span.source[:column]))
            for column in (span.column - 1, last)
        )
        return lsp.Location(path.as_uri(), lsp.Range(start, end)), message


def failure(text: Text, reason: str) -> Mark:
    """A diagnostic stays for as long as the cause does, and a pop-up would come at every edit."""
    message = f"This file was not checked: {reason}"
    return Mark(text.uri, lsp.Diagnostic(TOP, message, Severity.Error, source="leaklint"))


def _is_syntax_error(finding: Finding) -> bool:
    return finding.rule == NOT_ANALYSED and "was not analysed: syntax error" in finding.message


def _message(finding: Finding) -> str:
    assumed = (f"assumed: {each.message}" for each in finding.assumptions)
    return "\n".join(filter(None, [finding.message, *assumed, finding.remedy]))
