"""The report as Markdown for a GitHub job summary. All users' text is inside one code block."""

import re

from leaklint.report.escaping import for_log
from leaklint.report.text import TextWriter
from leaklint.report.wording import count, worst_first
from leaklint.run.result import Report

MOST_BYTES = 1024 * 1024
"""GitHub drops the whole summary of a step that writes more."""
_FRAME_BYTES = 400
"""Enough for the heading and the note on what is left out."""


def render(report: Report, room: int = MOST_BYTES) -> str:
    """At most `room` bytes. The last findings lose their source first, and then their line too."""
    writer, findings = TextWriter(width=110), worst_first(report.findings)
    faults = [f"fault: {for_log(fault)}\n" for fault in report.faults]
    head, notices = [f"{writer.summary(report)}\n", *faults, "\n"], report.notices
    tail = [f"{writer.notice(notice)}\n" for notice in notices]
    full = [*head, *("\n".join(writer.diagnostic(each)) + "\n\n" for each in findings), *tail]
    brief = [*head, *(f"{writer.headline(each)}\n" for each in findings), *tail]
    fence = "`" * (1 + max(map(len, re.findall("`+", "".join(["`` ", *full])))))
    room -= _FRAME_BYTES + 2 * len(fence)
    blocks = []
    for line in brief:
        if (room := room - _size(line)) < 0:
            break
        blocks.append(line)
    if not blocks:
        return ""
    for index, block in enumerate(full):
        if room < 0 or (room := room - _size(block) + _size(brief[index])) < 0:
            break
        blocks[index] = block
    note = ""
    if blocks != full:
        shown = max(min(len(blocks) - len(head), len(findings)), 0)
        note = (
            f"To stay within GitHub's limit of 1 MiB, this lists {shown} of"
            f" {count(len(findings), 'finding')}, not all with their source."
            " `--output-format full` gives everything.\n\n"
        )
    return f"\n### leaklint\n\n{note}{fence}text\n{''.join(blocks).rstrip()}\n{fence}\n"


def _size(text: str) -> int:
    return len(text.encode())
