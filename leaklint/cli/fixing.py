"""What `--fix` and `--diff` print."""

import sys
from collections.abc import Mapping

import click

from leaklint.cli import streams
from leaklint.cli.formats import Output
from leaklint.findings import Finding
from leaklint.fix.applying import diffs
from leaklint.fix.applying.fixer import FixedFile, fix_files
from leaklint.fix.applying.recheck import Analysed
from leaklint.fix.refusal import FIXED_RULES, by_hand
from leaklint.report.escaping import for_log
from leaklint.report.wording import count, place
from leaklint.run.cache import Cache
from leaklint.run.checker import Checker
from leaklint.run.checking import Request
from leaklint.run.result import ProgramResult, Report
from leaklint.run.runner import Watcher

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


class Fixing:
    def __init__(self, request: Request, painter: Watcher | None) -> None:
        self._request, self._painter, self._analysed = request, painter, Analysed()

    def watch(self, checker: Checker, cache: Cache, results: Mapping[str, ProgramResult]) -> None:
        self._analysed.add(checker, results)
        if self._painter:
            self._painter(checker, cache, results)

    def fix(self, report: Report, *, quiet: bool) -> bool:
        """Fix the files, and return whether any of them changed."""
        results = fix_files(self._request, report.findings, write=True, analysed=self._analysed)
        _print_summary(results, "Fixed", quiet=quiet)
        return any(each.fixed for each in results)

    def diff(self, report: Report, output: Output) -> None:
        file, color = output.file, output.color
        results = fix_files(self._request, report.findings, write=False, analysed=self._analysed)
        to_terminal = not file and streams.is_terminal(sys.stdout)
        show = diffs.for_reading if to_terminal else diffs.as_patch
        text = "".join(show(each.path, each.before, each.after) for each in results if each.fixed)
        if to_terminal:
            text = "\n".join(map(for_log, text.expandtabs().split("\n")))
        if color == "always" or (not file and streams.wants_colour(sys.stdout, color)):
            text = "\n".join(map(_painted, text.split("\n")))
        streams.deliver(text, file)
        _print_summary(results, "Would fix", quiet=output.quiet)


def _painted(line: str) -> str:
    return click.style(line, fg=_COLOURS[line[0]]) if line[:1] in _COLOURS else line


def _advice(finding: Finding) -> str:
    return f". {by_hand(finding.rule)}" if finding.rule in FIXED_RULES else ""


def _print_summary(results: list[FixedFile], verb: str, *, quiet: bool) -> None:
    lines = [
        for_log(f"{place(finding)}: no fix for {finding.rule}: {reason}{_advice(finding)}")
        for each in results
        for finding, reason in each.refusals
    ]
    if changed := [each for each in results if each.fixed]:
        fixed = count(sum(each.fixed for each in changed), "finding")
        lines.append(f"{verb} {fixed} in {count(len(changed), 'file')}.")
    elif not quiet:
        lines.append("Nothing was fixed." if lines else "Nothing to fix.")
    streams.write("".join(f"{line}\n" for line in lines), sys.stderr)
