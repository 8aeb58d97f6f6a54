"""What the code actions change: the fix of `--fix`, and an ignore comment."""

from collections.abc import Mapping

from leaklint.editor.documents import File
from leaklint.findings import Finding, TraceStep
from leaklint.fix.refusal import NoFix, by_hand
from leaklint.run.checking import Request
from leaklint.source.lines import tokens
from leaklint.source.parsing import cell_texts

Texts = Mapping[int | None, str]
"""New text for some cells by their number, or for a script under None."""


def fixed(request: Request, file: File, findings: list[Finding]) -> Texts:
    """Raises `NoFix` with the reason and the remedy."""
    from leaklint.fix.applying.fixer import fix_files

    (result,) = fix_files(request, findings, write=False)
    if not result.fixed:
        finding, reason = result.refusals[0]
        raise NoFix(f"No fix for {finding.rule}: {reason}. {by_hand(finding.rule)}")
    texts = {number: text or "" for number, text in cell_texts(result.path, result.after)}
    if None in texts:  # The check saw a coding line that names UTF-8.
        seen = file.content.decode().split("\n", 2)[:2]
        for line, own in zip(seen, file.texts[None].current.split("\n"), strict=False):
            texts[None] = texts[None].replace(line, own, 1)
    return texts


def ignored(file: File, rule: str, place: Finding | TraceStep) -> Texts:
    """Put the comment on a line of the call, or above one. Empty if no such line can take it."""
    code, comment = file.texts[place.cell].current, f"# leaklint: ignore[{rule}]"
    # A line that ends inside a string or with a backslash can take no comment.
    ends = (token.start() for token, _ in tokens(f"\n{code}\n", 0) if token.lastgroup == "newline")
    free, lines = {f"\n{code}".count("\n", 0, end) for end in ends}, code.split("\n")
    first, last = place.call_lines if place.call_lines[1] >= place.line else (place.line,) * 2
    if after := [n for n in (place.line, *range(first, last + 1)) if n in free]:
        lines[after[0] - 1] = f"{lines[after[0] - 1].rstrip()}  {comment}"
    elif first - 1 in free:
        line = lines[first - 1]
        lines.insert(first - 1, line.removesuffix(line.lstrip()) + comment)
    else:
        return {}
    return {place.cell: "\n".join(lines)}
