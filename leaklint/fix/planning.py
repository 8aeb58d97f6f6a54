"""Chooses the fix for a finding, or says why there is none."""

import ast
from dataclasses import dataclass

from leaklint.findings import Finding, Span
from leaklint.fix import learners, narrow, splits, syntax
from leaklint.fix.borrow import borrow
from leaklint.fix.code import Code, NoFix, Statement
from leaklint.fix.edits import Plan
from leaklint.fix.marking import FIXED_RULES
from leaklint.fix.pipelines import into_pipeline
from leaklint.fix.postpone import postpone
from leaklint.fix.refit import reuse_fit
from leaklint.source.files import Cell, SourceFile
from leaklint.source.magics import parse_ipython
from leaklint.source.syntax import Unreadable

MOST_STATEMENTS = 5_000
"""Planning looks through a file once or more for each finding."""


@dataclass(frozen=True)
class Fix:
    texts: dict[int | None, str]
    """The new text of each cell that changes, by its number."""
    exposed: set[str]
    rewords_twin: bool


class Planner:
    """Plans each finding's fix on the file as it stands, whatever becomes of the others."""

    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._code = Code(source.cells)

    def fix(self, finding: Finding) -> Fix:
        """Raises `NoFix`."""
        if finding.rule not in FIXED_RULES:
            raise NoFix("the remedy for this rule is a choice that only the author can make")
        if self._source.problems:
            raise NoFix("a cell could not be read, and it may use the same variables")
        if len(self._code.statements) > MOST_STATEMENTS:
            raise NoFix(f"the file is past the limit of {MOST_STATEMENTS:,} statements")
        try:
            plan = self._plan(finding)
            texts = plan.texts()
            if plan.held_out_again:
                texts |= self._then_into_pipeline(plan, texts, finding)
        except RecursionError:
            raise NoFix("the code is nested too deeply") from None
        return Fix(texts, plan.exposed, plan.rewords_twin)

    def _plan(self, finding: Finding) -> Plan:
        at, call = _call_at(self._code, finding)
        if finding.rule == "LK006":
            return _use_training(at, call)
        stop = next((step for step in finding.trace if step.role == "split"), None)
        if stop and stop.path != finding.path:
            raise NoFix("the rows are held out in another file")
        boundary = stop and self._code.at(stop.cell, stop.line)
        split = boundary and _split_for(boundary)
        if (
            boundary
            and boundary.order < at.order
            and at.scope is boundary.scope
            and (split or finding.rule != "LK005")
        ):
            return narrow.below_split(at, call)
        if not split:
            return _without_split(at, call, finding)
        try:
            return postpone(at, call, split)
        except NoFix as refusal:
            if split.call:
                raise
            try:
                return narrow.above_cut(at, call, split)
            except NoFix:
                raise refusal from None

    def _then_into_pipeline(
        self, plan: Plan, texts: dict[int | None, str], finding: Finding
    ) -> dict[int | None, str]:
        """Below the split, the step would still be outside the folds of the training part."""
        assert plan.held_out_again
        refusal = NoFix(f"{plan.held_out_again.place} holds out some of the training rows as well")
        _, call = _call_at(self._code, finding)
        if syntax.method(call) not in (*learners.FITS, *learners.RESAMPLES):
            raise refusal
        try:
            code = Code([_reparsed(cell, texts.get(cell.number)) for cell in self._code.cells])
            known = {each.text(each.node) for each in self._code.statements if not each.blocks}
            for at in code.statements:
                if not at.blocks and at.text(at.node) not in known:
                    for moved in syntax.calls(at.node):
                        if syntax.method(moved) == syntax.method(call):
                            return into_pipeline(at, moved).texts()
        except (NoFix, Unreadable):
            pass
        raise refusal


def _use_training(at: Statement, call: ast.Call) -> Plan:
    if syntax.method(call) in learners.FITS:
        return reuse_fit(at, call)
    for found in learners.statistics(at, at.node):
        if found.call is call:
            return borrow(at, found)
    raise NoFix("what this call learns cannot be kept for other rows")


def _without_split(at: Statement, call: ast.Call, finding: Finding) -> Plan:
    if finding.rule in ("LK005", "LK008"):
        return into_pipeline(at, call)
    try:
        return narrow.below_split(at, call)
    except NoFix:
        raise NoFix("the rows are not split in a way that can be rewritten") from None


def _split_for(boundary: Statement) -> splits.Split | None:
    """The split on a line, or the one that takes the rows which that line chooses."""
    if found := splits.split_at(boundary):
        return found
    chosen = [name for name in boundary.names if boundary.binds(name)]
    following = boundary.blocks[0] if boundary.is_loop else boundary.block[boundary.index + 1 :][:1]
    found_below = (splits.split_at(each) for each in following if not each.words.isdisjoint(chosen))
    return next((each for each in found_below if each and not each.call), None)


def _call_at(code: Code, span: Span) -> tuple[Statement, ast.Call]:
    at = code.at(span.cell, span.line)
    for call in syntax.calls(at.node) if at and not at.blocks else ():
        end = (call.func.end_lineno or 0, call.func.end_col_offset or 0)
        if at and (end[0], at.cell.span(*end, *end).column) == (span.end_line, span.end_column):
            at.require_own_lines()
            return at, call
    raise NoFix("the step is not a plain call in a statement of its own")


def _reparsed(cell: Cell, text: str | None) -> Cell:
    if text is None:
        return cell
    return Cell(cell.path, cell.number, text, parse_ipython(text, is_cell=cell.number is not None))
