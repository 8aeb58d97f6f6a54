"""Findings as the output of a cell."""

from leaklint.findings import Finding, Span
from leaklint.report.escaping import printable
from leaklint.report.excerpt import excerpt, steps
from leaklint.report.html_page import html_text
from leaklint.report.wording import notes, place

_COLOURS = {"error": "#e5484d", "warning": "#d98e04"}
# Text keeps the theme's colour, and a translucent background suits light and dark themes alike.
_BOX = "border-left:4px solid {0};background-color:{0}1a;padding:6px 12px;margin:4px 0"
_BARE = "background-color:transparent;color:inherit;padding:0;margin:0;white-space:pre-wrap"


def bundle(finding: Finding) -> dict[str, str]:
    """By MIME type. A terminal shows the plain text."""
    title = f"leaklint {finding.level}[{finding.rule}]"
    remarks = [f"{kind}: {text}" for kind, text in notes(finding)]
    colour, trace = _COLOURS[finding.level], steps(finding)
    width = max((len(_place(step)) for step in trace), default=0)
    lines, rows = [f"{title} {finding.message}"], []
    for step in trace:
        where, (before, marked, after) = _place(step).ljust(width), excerpt(step)
        before = before.lstrip()
        lines.append(f"  {where}  {before}{marked}{after}  <- {step.label}")
        rows.append(
            f"{html_text(where)}  {html_text(before)}"
            f'<b style="border-bottom:2px solid {colour}">{html_text(marked)}</b>{html_text(after)}'
            f'  <i style="opacity:0.75">← {html_text(step.label)}</i>'
        )
    code = "\n".join(rows)
    # The classes keep MathJax 2 and 3 away from dollar signs.
    html = (
        f'<div class="tex2jax_ignore mathjax_ignore" style="{_BOX.format(colour)}">'
        f"<div><b>{title}</b> {_prose(finding.message)}</div>"
        f'<pre style="{_BARE};padding:6px 0">{code}</pre>'
        f"{''.join(f'<div>{_prose(note)}</div>' for note in remarks)}</div>"
    )
    lines += (f"  {note}" for note in remarks)
    return {"text/plain": "\n".join(map(printable, lines)), "text/html": html}


def _place(span: Span) -> str:
    return place(span) if span.path else f"In[{span.cell}]:{span.line}"


def _prose(text: str) -> str:
    parts = enumerate(html_text(text).split("`"))
    return "".join(f'<code style="{_BARE}">{part}</code>' if n % 2 else part for n, part in parts)
