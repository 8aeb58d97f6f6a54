"""The part of a source line to show, cut around a span."""

from typing import NamedTuple

from leaklint.findings import Finding, Span, TraceStep
from leaklint.report.result import span_of

_WIDTH = 160
_CONTEXT = 40


class Excerpt(NamedTuple):
    before: str
    marked: str
    after: str


def excerpt(span: Span) -> Excerpt:
    """Tabs become spaces, and a very long line keeps only the span's surroundings."""
    line = span.source.rstrip()
    start = span.column - 1
    end = max(span.end_column - 1, start + 1) if span.end_line <= span.line else len(line)
    before, marked, after = line[:start], line[start:end], line[end:]
    if len(line) > _WIDTH:
        if len(before) > _CONTEXT:
            before = "..." + before[-_CONTEXT:]
        if len(marked) > _WIDTH - 2 * _CONTEXT:
            marked, after = marked[: _WIDTH - 2 * _CONTEXT], "..."
        if len(after) > _CONTEXT:
            after = after[:_CONTEXT] + "..."
    return Excerpt(*(part.replace("\t", "    ") for part in (before, marked, after)))


def steps(finding: Finding) -> tuple[TraceStep, ...]:
    """The trace, or for a finding without one, its own place."""
    if finding.trace or not finding.source.strip():
        return finding.trace
    return (TraceStep(**span_of(finding), role="learn", label=""),)
