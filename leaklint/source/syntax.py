"""Python text to a standard syntax tree, or the reason why there is none."""

import ast
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from leaklint.source.lines import statement_end

_MAYBE_NEWER = re.compile(
    r"""\b(?:type\s+\w|(?:def|class)\s+\w+\s*\[|except\b.{1,200},|lazy\s+(?:import|from)\b)"""
    r"""|\b(?i:[ft]r?|r[ft])['"]|[(\[{]\s*\*"""
)
_PYTHON_2 = re.compile(
    r"""(?:^|[:;])\s*(?:(?:print|exec)(?:\s+[\w'"\[{%-]|['"])|raise\s+[\w.]+\s*,)"""
    r"""|<>|`[^`]+`|\b\d+L\b|\bur['"]|\b(?:def\s+\w+\s*\(|lambda\s)(?:[\w\s]+,)*\s*\(\w+,"""
)

# The prefix and suffix that complete a lone clause into a statement.
_FRAMES = {
    "elif": ("if 0: pass\n", ""),
    "else": ("if 0: pass\n", ""),
    "except": ("try: pass\n", ""),
    "finally": ("try: pass\n", ""),
    "try": ("", "\nfinally: pass"),
    "case": ("match 0:\n ", ""),
    "match": ("", "\n case _: pass"),
    "@": ("", "\nclass C: pass"),
}
_FIRST_WORD = re.compile(r"\w+|.?")


class Unreadable(Exception):
    """Why some text has no syntax tree, and where."""

    def __init__(self, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.message, self.line, self.column = message, line, column


@contextmanager
def headroom(frames: int) -> Iterator[None]:
    """Allow `frames` more calls, so that what parses does not depend on the caller's depth."""
    limit, depth = sys.getrecursionlimit(), 0
    frame: FrameType | None = sys._getframe()
    while frame:
        frame, depth = frame.f_back, depth + 1
    sys.setrecursionlimit(depth + frames)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def move(tree: ast.AST, moved: Callable[[int, int], tuple[int, int]]) -> None:
    """Change the line and column at which each node starts, and at which it ends."""
    for node in ast.walk(tree):
        place = vars(node)
        if "col_offset" in place:
            for line, column in (("lineno", "col_offset"), ("end_lineno", "end_col_offset")):
                place[line], place[column] = moved(place[line], place[column])


def parse_plain(text: str) -> ast.Module:
    """Parse with the running Python's own grammar. Raises `Unreadable`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise _explained(error, text) from None
    except (RecursionError, MemoryError):
        raise Unreadable("the code is past the nesting limit of Python's parser") from None
    except ValueError as error:
        raise Unreadable(f"syntax error: {error}") from None


def parse_any_version(text: str) -> ast.Module:
    """Parse Python 3 of any version. Only statements that `ast` refuses go to libcst."""
    newer = [
        (start, end)
        for start, end in _statements(text)
        if _MAYBE_NEWER.search(text, start, end) and not is_statement(text[start:end])
    ]
    if not newer:
        return parse_plain(text)
    from leaklint.source.lowering import parse_lowered

    return parse_lowered(text, newer)


def is_statement(code: str) -> bool:
    """Whether the running Python reads this logical line, which may be a clause's header."""
    return any(_parses(before + code + after) for before, after in frames(code))


def frames(code: str) -> Iterator[tuple[str, str]]:
    """Each (prefix, suffix) that may complete a logical line into a parsable module."""
    word = _FIRST_WORD.match(code)
    if word and word[0] in _FRAMES:
        before, after = _FRAMES[word[0]]
        yield before, after
        yield before, "\n  pass" + after
    yield "", ""
    yield "", "\n  pass"


def _parses(text: str) -> bool:
    try:
        parse_plain(text)
    except Unreadable:
        return False
    return True


def _statements(text: str) -> Iterator[tuple[int, int]]:
    """The offsets of each terminated logical line, without its indentation."""
    code, at, text = re.compile(r"\S"), 0, text + "\n"
    while first := code.search(text, at):
        at = statement_end(text, first.start())
        if at < len(text):
            yield first.start(), at


def _explained(error: SyntaxError, text: str) -> Unreadable:
    line, column = max(error.lineno or 1, 1), max(error.offset or 1, 1)
    source = "".join(text.split("\n")[line - 1 : line])
    if source.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return Unreadable("it holds an unresolved merge conflict", line)
    if "Missing parentheses in call" in error.msg or _is_python_2(source):
        return Unreadable("this is Python 2, and leaklint reads Python 3", line, column)
    if error.msg.startswith("too many"):
        message = f"the code is past the nesting limit of Python's parser: {error.msg}"
        return Unreadable(message, line, column)
    return Unreadable(f"syntax error: {error.msg}", line, column)


def _is_python_2(line: str) -> bool:
    code = re.sub(r"""(['"]).*?\1|#.*""", r"\1\1", line[:500])
    return not code.lstrip().startswith("`") and bool(_PYTHON_2.search(code))
