"""Write a report to the chosen destination, in the chosen format."""

import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from leaklint.cli import streams

if TYPE_CHECKING:
    from leaklint.diagram.drawing import Painter
    from leaklint.findings import Level
    from leaklint.report.text import TextWriter
    from leaklint.run.result import Report


TEXTS: "dict[str, tuple[Level, ...]]" = {
    "text": ("error",),
    "full": ("error", "warning"),
    "concise": (),
}
"""The formats for people, and the levels that each shows with their source."""
_FOR_CI = ("github", "gitlab", "sarif", "junit")
"""Each is a module of `leaklint.report`, and has no room for the summary."""
NAMES = (*TEXTS, "json", *_FOR_CI, "html")


@dataclass(frozen=True, slots=True, kw_only=True)
class Output:
    format: str
    file: Path | None
    color: str
    quiet: bool
    statistics: bool

    def show(self, report: "Report", painter: "Painter | None") -> None:
        """`painter` has watched the run, if the format is HTML."""
        silent = self.quiet and not (report.findings or report.notices or report.faults)
        if self.format not in TEXTS:
            streams.deliver(self._document(report, painter), self.file)
        elif self.file:
            streams.deliver("" if silent else self._text(report, None), self.file)
        elif not silent:
            streams.write(self._text(report, sys.stdout), sys.stdout)
        if not silent and (self.file or self.format in _FOR_CI):
            streams.write(self._writer(sys.stderr).closing(report), sys.stderr)

    def _document(self, report: "Report", painter: "Painter | None") -> str:
        if painter:
            from leaklint.report import html_page

            return html_page.render(report, painter.figures(report))
        module = "json_document" if self.format == "json" else self.format
        document: str = import_module(f"leaklint.report.{module}").render(report)
        return document

    def _text(self, report: "Report", stream: TextIO | None) -> str:
        writer = self._writer(stream)
        if self.statistics:
            return writer.statistics(report)
        return writer.report(report, TEXTS[self.format])

    def _writer(self, stream: TextIO | None) -> "TextWriter":
        from leaklint.report.text import TextWriter

        if stream is None:
            return TextWriter(colour=self.color == "always")
        colour = streams.wants_colour(stream, self.color)
        return TextWriter(colour=colour, width=streams.width(stream))


def add_job_summary(report: "Report", file: Path) -> None:
    from leaklint.report import job_summary

    with file.open("ab") as stream:
        room = job_summary.MOST_BYTES - file.stat().st_size
        stream.write(job_summary.render(report, room).encode())
