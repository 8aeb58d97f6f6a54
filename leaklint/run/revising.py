"""Carry a program's result over an edit that changed none of the code that it ran."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from leaklint.findings import NOT_ANALYSED, Finding, FunctionPlace, Place, TraceStep
from leaklint.project.project import Answers, Project
from leaklint.project.relevance import speaks_of_models
from leaklint.run.result import ProgramResult
from leaklint.source.disk import shown
from leaklint.source.parsing import parse_texts
from leaklint.source.revisions import Revision

_Spanning = TypeVar("_Spanning", Finding, TraceStep)


def revision_since(old_texts: Any, file: str, project: Project) -> Revision | None:
    """The edit from the stored texts of a file's cells to today's, if they can be compared."""
    if old_texts is not None:
        with suppress(RecursionError), project.entry_point(Path(file)) as new:
            old = parse_texts(new.path, old_texts)
            # This decides whether a program is interpreted at all.
            if speaks_of_models(old) == speaks_of_models(new):
                return Revision(old, new)
    return None


def revised(
    result: ProgramResult, program: str, file: str, revision: Revision
) -> ProgramResult | None:
    """The result at the new lines of `file`, or None if the program must be analysed again."""
    ran = {question[2:] for question in result.answers if question[:2] == ("function", file)}
    if not revision.is_local or (revision.changed if file == program else revision.changed & ran):
        return None
    try:
        return _Mover(file, revision).result(result)
    except KeyError:  # It names a line that is not known to have stayed the same.
        return None


class _Mover:
    def __init__(self, file: str, revision: Revision) -> None:
        self._file, self._shown, self._moved = file, shown(file), revision.moved

    def result(self, old: ProgramResult) -> ProgramResult:
        return replace(
            old,
            findings=tuple(map(self._finding, old.findings)),
            unread=tuple(map(self._finding, old.unread)),
            called=frozenset(map(self._function, old.called)),
            if_uncalled=tuple((self._function(n), self._finding(f)) for n, f in old.if_uncalled),
            answers=self._answers(old.answers),
            judged=[
                (
                    each._replace(
                        split=self._place(each.split), step=each.step and self._place(each.step)
                    ),
                    name and self._function(name),
                )
                for each, name in old.judged
            ],
        )

    def _line(self, cell: int | None, line: int) -> tuple[int | None, int]:
        new, line = self._moved[cell, line]
        return new.number, line

    def _answers(self, answers: Answers) -> Answers:
        own = "function", self._file
        return {(*own, *self._line(*q[2:])) if q[:2] == own else q: a for q, a in answers.items()}

    def _function(self, function: FunctionPlace) -> FunctionPlace:
        path, cell, line = function
        return (path, *self._line(cell, line)) if path == self._file else function

    def _place(self, place: Place) -> Place:
        path, cell, line, column = place
        if path != self._shown:
            return place
        number, line = self._line(cell or None, line)
        return path, number or 0, line, column

    def _finding(self, finding: Finding) -> Finding:
        paths = {each.path for each in (finding, *finding.trace)}
        if finding.rule == NOT_ANALYSED and self._shown in paths:
            raise KeyError(finding.line)  # Its span may be a whole block, or from a text search.
        return replace(self._span(finding), trace=tuple(map(self._span, finding.trace)))

    def _span(self, span: _Spanning) -> _Spanning:
        if span.path != self._shown:
            return span
        lines = span.line, span.end_line, *span.call_lines
        line, end_line, first, last = (self._line(span.cell, each)[1] for each in lines)
        cell = self._moved[span.cell, span.line][0]
        return replace(
            span,
            cell=cell.number,
            line=line,
            end_line=end_line,
            call_lines=(first, last),
            source=cell.line(line),
        )
