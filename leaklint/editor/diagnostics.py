"""Checks one open file, and gives its report as the diagnostics of the protocol."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from leaklint.editor.documents import File
from leaklint.errors import LeaklintError
from leaklint.findings import NOT_ANALYSED, Finding, Span
from leaklint.fix.marking import mark
from leaklint.report.wording import cell_and_line, place
from leaklint.run.checking import Request, check
from leaklint.run.stores import MemoryStore
from leaklint.settings import absolute

Severity = lsp.DiagnosticSeverity
_TOP = lsp.Range(lsp.Position(0, 0), lsp.Position(1, 0))


@dataclass(frozen=True)
class Mark:
    uri: str
    diagnostic: lsp.Diagnostic
    finding: Finding | None = None
    span: Span | None = None
    """The finding's own place, or the step of its trace at which it is pointed out."""


@dataclass(frozen=True)
class Result:
    file: File
    request: Request
    marks: list[Mark]

    @property
    def fixable(self) -> list[Finding]:
        own = (m.finding for m in self.marks if m.span is m.finding and self.file.has(m.uri))
        return [finding for finding in own if finding and finding.fixable]


@dataclass(frozen=True)
class Marking:
    files: Mapping[Path, File]
    codec: PositionCodec
    memory: MemoryStore

    def check(self, path: Path, stale: Event) -> Result:
        def stop_if_stale(done: int, total: int) -> None:
            if stale.is_set():
                raise LeaklintError("it has changed")

        overlay = {file.path: file.content for file in self.files.values()}
        file = self.files[path]
        request = Request(paths=[path], marker=mark, overlay=overlay, memory=self.memory)
        try:
            report = check(request, jobs=1, progress=stop_if_stale)
            marks = list(self._marks(path, report.findings))
            marks += (self._mark(n, n.message, Severity.Information) for n in report.notices)
        except Exception as error:  # A pop-up would come at every edit, and a diagnostic stays.
            reason = error if isinstance(error, LeaklintError) else repr(error)
            message = f"This file was not checked: {reason}"
            failure = lsp.Diagnostic(_TOP, message, Severity.Error, source="leaklint")
            marks = [Mark(text.uri, failure) for text in file.texts.values()][:1]
        return Result(file, request, marks)

    def _marks(self, path: Path, findings: list[Finding]) -> Iterator[Mark]:
        for finding in findings:
            home = absolute(finding.path)
            if home in self.files and _is_syntax_error(finding):  # Other linters say that.
                continue
            severity = Severity.Error if finding.level == "error" else Severity.Warning
            if home == path or home not in self.files:  # Each open file has a check of its own.
                yield self._mark(finding, _message(finding), severity, finding)
            here = [step for step in finding.trace if absolute(step.path) == path]
            if here and home != path:  # Most editors show only the current file's diagnostics.
                message = f"{place(finding)}: {finding.message}"
                yield self._mark(here[0], message, Severity.Information, finding)

    def _mark(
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
            return lsp.Location(path.as_uri(), _TOP), f"{cell_and_line(span)}: {message}"
        last = span.end_column - 1 if span.end_line == span.line else None
        start, end = (
            lsp.Position(span.line - 1, self.codec.client_num_units(span.source[:column]))
            for column in (span.column - 1, last)
        )
        return lsp.Location(path.as_uri(), lsp.Range(start, end)), message


def _is_syntax_error(finding: Finding) -> bool:
    return finding.rule == NOT_ANALYSED and "was not analysed: syntax error" in finding.message


def _message(finding: Finding) -> str:
    assumed = (f"assumed: {each.message}" for each in finding.assumptions)
    return "\n".join(filter(None, [finding.message, *assumed, finding.remedy]))
