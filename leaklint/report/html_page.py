"""One self-contained page: the findings with their source, and each program's picture."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from leaklint import __version__
from leaklint.findings import VERDICTS, Finding, Span, TraceStep
from leaklint.report.escaping import disarm, printable
from leaklint.report.excerpt import excerpt, steps
from leaklint.report.pages import Page
from leaklint.report.wording import (
    NO_STEPS,
    caveats,
    cell_and_line,
    count,
    place,
    span_at,
    step_name,
    verdict,
    worst_first,
)
from leaklint.rules.registry import RULES
from leaklint.run.result import JudgedSplit, Notice, Report

_CODE = re.compile(r"`([^`]+)`")
_TONES = {"clean": "clean", "not traced": "note", "leaking": "error"}


def render(report: Report, figures: Mapping[str, str]) -> str:
    """`figures` holds, for a file with findings, the HTML of the diagram that shows them."""
    by_file: dict[str, list[Finding]] = defaultdict(list)
    for finding in worst_first(report.findings):
        by_file[finding.path].append(finding)
    body = [
        _header(report),
        _contents(by_file) if len(by_file) > 1 else "",
        *(
            _file(number, path, findings, figures.get(path, ""))
            for number, (path, findings) in enumerate(by_file.items(), 1)
        ),
        _notices(report.notices),
        _splits(report.splits, is_all=not report.findings),
        _rules(Counter(finding.rule for finding in report.findings)),
        f"<footer>leaklint {__version__}</footer>",
    ]
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    page = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>leaklint: {html_text(verdict(report))}</title>
<style>
{style}</style>
</head>
<body>
{"".join(body)}
</body>
</html>
"""
    return disarm(page, "&#35;").encode("ascii", "xmlcharrefreplace").decode()


def _header(report: Report) -> str:
    notes = [*caveats(report), *report.faults]
    if report.fixable:
        notes.append(f"{count(report.fixable, 'finding')} can be fixed with `--fix`.")
    lines = "".join(f"<p>{_prose(note)}</p>" for note in notes)
    if report.splits and report.findings:
        lines += '<p><a href="#seen">Every split, and the verdict on each step</a></p>'
    return f"<header><h1><b>leaklint</b> {html_text(verdict(report))}</h1>{lines}</header>\n"


def _contents(by_file: Mapping[str, list[Finding]]) -> str:
    rows = []
    for number, (path, findings) in enumerate(by_file.items(), 1):
        counts = sorted(Counter((f.level, f.rule) for f in findings).items())
        badges = " ".join(
            _badge(rule if n == 1 else f"{rule} &times;{n}", level) for (level, rule), n in counts
        )
        rows.append(f'<li><a href="#file-{number}">{html_text(path)}</a> {badges}</li>')
    return f"<nav><ul>{''.join(rows)}</ul></nav>\n"


def _file(number: int, path: str, findings: list[Finding], figure: str) -> str:
    return (
        f'<section id="file-{number}"><h2>{html_text(path)}</h2><div class="panes">'
        f'<div class="findings">{"".join(map(_finding, findings))}</div>{figure}'
        "</div></section>\n"
    )


def _finding(finding: Finding) -> str:
    trace = "".join(_step(step, finding) for step in steps(finding))
    fixable = ' <span class="badge fixable">fixable</span>' if finding.fixable else ""
    remedy = (
        f'<p class="remedy"><b>Remedy</b> {_prose(finding.remedy)}</p>' if finding.remedy else ""
    )
    assumed = "".join(
        f'<p class="assumed"><b>Assumed</b> <span class="where">{each.kind}</span> '
        f"{_prose(each.message)}</p>"
        for each in finding.assumptions
    )
    return (
        f'<article class="{finding.level}"><p class="meta">'
        f"{_badge(f'{finding.level} {finding.rule}', finding.level)}{fixable} "
        f'<a href="#{finding.rule}">{finding.name}</a> {_where(finding, finding.path)}</p>'
        f"<h3>{_prose(finding.message)}</h3><ol>{trace}</ol>{assumed}{remedy}</article>\n"
    )


def _step(step: TraceStep, finding: Finding) -> str:
    before, marked, after = excerpt(step)
    return (
        f'<li class="{step.role}"><p>{_where(step, finding.path)} {_prose(step.label)}</p>'
        f"<pre>{html_text(before.lstrip())}<mark>{html_text(marked)}</mark>{html_text(after)}</pre></li>"
    )


def _where(span: Span, within: str) -> str:
    path = f"{span.path}, " if span.path != within else ""
    return f'<span class="where">{html_text(path)}{cell_and_line(span)}</span>'


def _notices(notices: Sequence[Notice]) -> str:
    items = "".join(f"<li>{html_text(place(n))}: {_prose(n.message)}</li>" for n in notices)
    return f"<section><h2>Comments to fix</h2><ul>{items}</ul></section>\n" if items else ""


def _splits(splits: Sequence[JudgedSplit], *, is_all: bool) -> str:
    """Each file's splits, the worst files first. They start open if the page has nothing else."""
    by_file: dict[str, list[JudgedSplit]] = defaultdict(list)
    for split in splits:
        by_file[split.place[0]].append(split)
    entries = []
    for path, own in by_file.items():
        steps = [each for split in own for each in split.steps]
        steps.sort(key=lambda each: VERDICTS.index(each.verdict))
        counts = Counter({each.step: each.verdict for each in steps}.values())
        badges = (_badge(f"{counts[v]} {v}", _TONES[v]) for v in VERDICTS[::-1] if counts[v])
        entry = (
            f"<details{' open' if is_all or len(by_file) == 1 else ''}><summary>{html_text(path)} "
            f'<span class="where">{count(len(own), "split")}</span> {" ".join(badges)}</summary>'
            f"{''.join(map(_split, own))}</details>"
        )
        entries.append((VERDICTS.index(steps[-1].verdict) if steps else 0, entry))
    listed = "".join(entry for _, entry in sorted(entries, key=lambda pair: -pair[0]))
    return f'<section id="seen"><h2>What was seen</h2>{listed}</section>\n' if listed else ""


def _split(split: JudgedSplit) -> str:
    path = split.place[0]
    items = "".join(
        f"<li>{_badge(each.verdict, _TONES[each.verdict])} {_prose(step_name(each))} "
        f"{_where(span_at(each.step or split.place), path)} ({_prose(each.reason)})</li>"
        for each in split.steps
    )
    return (
        f"<h4>{_prose(split.name)} {_where(span_at(split.place), path)}</h4>"
        f"<ul>{items or f'<li>{NO_STEPS}</li>'}</ul>"
    )


def _rules(counts: Counter[str]) -> str:
    entries = []
    for page in (Page.of(RULES[code]) for code in sorted(counts)):
        rule = page.rule
        entries.append(
            f'<dt id="{rule.code}">{rule.code} {rule.name} '
            f'<span class="where">{count(counts[rule.code], "finding")}</span></dt>'
            f"<dd>{_prose(page.summary)} {_prose(page.first_paragraph('Why it matters'))}</dd>"
        )
    return f"<section><h2>Rules</h2><dl>{''.join(entries)}</dl></section>\n" if entries else ""


def _badge(html: str, level: str) -> str:
    return f'<span class="badge {level}">{html}</span>'


def html_text(text: str) -> str:
    return escape(printable(text))


def _prose(text: str) -> str:
    return _CODE.sub(r"<code>\1</code>", html_text(text))
