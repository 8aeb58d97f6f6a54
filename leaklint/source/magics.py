"""IPython's syntax to plain Python, with every line staying where it is.

IPython's own transformer moves lines and hides the code of `%time` in a string, so it cannot give
true positions.
"""

import ast
import re
from dataclasses import dataclass, field

from leaklint.source.lines import line_end, statement_end, width
from leaklint.source.names import make_private, names_of
from leaklint.source.syntax import Unreadable, is_statement, move, parse_any_version

RUNS_PYTHON = frozenset({"time", "timeit", "capture", "prun", "memit", "debug"})
"""The magics whose argument or cell is Python that runs in the notebook's namespace."""

_RUNS_ELSEWHERE = re.compile(
    r"(?:ba|z)?sh|cmd|script|system|sx|!|(?:write)?file|perl|ruby|python[23]?|pypy|R|julia|octave"
    r"|(?i:html|markdown|latex|svg|sql)|javascript|js|bigquery|cython|skip"
)
_CELL_MAGIC = re.compile(
    rf"(?:[ \t]*(?:#.*|%%(?:{'|'.join(sorted(RUNS_PYTHON))})\b.*)?\n)*[ \t]*%%(\w+|!)"
)
"""The innermost of a cell's magics: those that run Python hand the rest back to IPython."""
_DATABRICKS = re.compile(r"\s*%(?:(?:sql|scala|r|sh|fs)[ \t]*\n|md\b)")
"""Databricks names a cell's language with a single percent sign."""
_CELL_MARKER = re.compile(r"^# ?(?:%%(?!\w)|In ?\[)", re.M)

_INDENT = re.compile(r"[ \t\f]*")
_PROMPT = re.compile(r"(?:>>>|In \[\d*\]:|[ \t]*\.\.\.:?)(?: |$)", re.M)
_FIRST_PROMPT = re.compile(r"\s*(?:>>>|In \[\d*\]:) ")
_FIRST_INDENT = re.compile(r"(?:[ \t]*(?:#.*)?\n)*([ \t]*)")
# Each with the letters of its options that take a value, and of those that do not.
_OPTIONS = {"timeit": ("nrpv", "tcqo"), "prun": ("DlsT", "rq"), "memit": ("rti", "cqo")}
_TIMED = re.compile(
    r"%?(?:time[ \t]+(?:--[\w-]+[ \t]+)*|python[ \t]+|"
    + "|".join(
        rf"{name}[ \t]+(?:-(?:[{flags}]*[{valued}][ \t]*\S+|[{flags}]+)[ \t]+)*"
        for name, (valued, flags) in _OPTIONS.items()
    )
    + r")(?=[^\s#])"
)
_RUN = re.compile(r"%?run\s+(.*)")  # Databricks allows the path on the next line.
_SUBSCRIPT = r"""\[(?:[\w:, -]|'[^'\n]*'|"[^"\n]*")*+\]"""
_ESCAPED = re.compile(rf"[%!?/,;]|(?:[\w.*]|{_SUBSCRIPT}|\(\))++\?\??[ \t]*(?:#.*)?$", re.M)
_ASSIGNED = re.compile(r"""(?![%!?/,;])(?:[^\n#'"]|'[^'\n]*'|"[^"\n]*")+?=[ \t]*(?=!|%[a-zA-Z])""")
_LINE_MAGICS = """alias alias_magic autoawait autocall autoindent automagic autoreload aimport
    bookmark cat cd clear code_wrap colors conda config cp debug dhist dirs doctest_mode ed edit env
    gui hist history ldir less lf lk ll load load_ext loadpy logstart ls lx macro magic mamba man
    matplotlib micromamba mkdir more mv notebook page pastebin pdb pdef pdoc pfile pinfo pinfo2 pip
    pip3 popd precision prun psearch psource pushd pwd pycat pylab recall reload_ext rep rerun reset
    reset_selective rm rmdir run save sc set_env store sx system tb time timeit unalias unload_ext
    uv who who_ls whos xdel xmode"""
_AUTOMAGIC = re.compile(rf"(?:{'|'.join(_LINE_MAGICS.split())})[ \t]+(?![^\w\s]{{0,2}}=)[^\s(\[]")
_CONTINUED = re.compile(r"(?:.*\\\n)*.*")


@dataclass
class _Masked:
    """Python text, and by how many bytes each line of it was moved to the left."""

    lines: list[str]
    shifts: dict[int, int] = field(default_factory=dict)
    in_timeit: set[int] = field(default_factory=set)
    """The lines that start with `%timeit`."""

    def cut(self, index: int, start: int, end: int) -> None:
        line = self.lines[index]
        self.lines[index] = line[:start] + line[end:]
        self.shifts[index + 1] = self.shifts.get(index + 1, 0) + width(line[start:end])

    def replace(self, index: int, count: int, code: str) -> None:
        self.lines[index : index + count] = [code] + [""] * (count - 1)


def parse_ipython(text: str, *, is_cell: bool, shifts: dict[int, int] | None = None) -> ast.Module:
    """Parse code that may hold magics, shell lines, help syntax and pasted prompts."""
    magic = _CELL_MAGIC.match(text) if is_cell else None
    if (magic and _RUNS_ELSEWHERE.fullmatch(magic[1])) or (is_cell and _DATABRICKS.match(text)):
        return ast.Module([], [])
    masked = _Masked(text.split("\n"), dict(shifts or {}))
    if is_cell:
        _strip_margin(masked, text)
    _mask_statements(masked)
    try:
        tree = parse_any_version("\n".join(masked.lines))
    except Unreadable as error:
        if magic and magic[1] not in RUNS_PYTHON:  # An extension's magic, for another language.
            return ast.Module([], [])
        error.column += masked.shifts.get(error.line, 0)
        raise
    _confine_timeit(tree, masked, is_whole=bool(magic and "%%timeit" in magic[0]))
    if masked.shifts:
        move(tree, lambda line, column: (line, column + masked.shifts.get(line, 0)))
    return tree


def _confine_timeit(tree: ast.Module, masked: _Masked, *, is_whole: bool) -> None:
    """`timeit` runs its code in a function, so the notebook never sees what that assigns."""
    blocks: dict[int, list[ast.stmt]] = {0: tree.body} if is_whole else {}
    for node in ast.walk(tree) if masked.in_timeit else ():
        if isinstance(node, ast.stmt) and node.lineno in masked.in_timeit:
            blocks.setdefault(node.lineno, []).append(node)
    for block in blocks.values():
        shared = {n for each in block if isinstance(each, ast.Global) for n in each.names}
        make_private(block, names_of(block).bound - shared)


def _strip_margin(masked: _Masked, text: str) -> None:
    """Remove pasted prompts, or the indentation of the cell's first line, as IPython does."""
    magic = _CELL_MAGIC.match(text)
    first = _FIRST_INDENT.match(text, line_end(text, magic.end()) if magic else 0)
    margin = _PROMPT if _FIRST_PROMPT.match(text) else re.compile(first[1] if first else "")
    for index, line in enumerate(masked.lines):
        if (found := margin.match(line)) and found[0]:
            masked.cut(index, 0, found.end())


def _mask_statements(masked: _Masked) -> None:
    text = "\n".join(masked.lines)
    at = index = 0
    while at < len(text):
        end = _mask_statement(masked, index, text, at)
        index += text.count("\n", at, end) + 1
        at = end + 1


def _mask_statement(masked: _Masked, index: int, text: str, start: int) -> int:
    """Rewrite the logical line at `start` as plain Python, and return where it ends."""
    indent = _matched(_INDENT, text, start)
    at = start + len(indent)
    while (timed := _TIMED.match(text, at)) and (text[at] == "%" or _is_automagic(text, at)):
        masked.cut(index, len(indent), len(indent) + len(timed[0]))
        at = timed.end()
        if timed[0].lstrip("%").startswith("timeit"):
            masked.in_timeit.add(index + 1)

    last = at  # Within the last line that is not a continuation.
    if assigned := _ASSIGNED.match(text, at):
        if timed := _TIMED.match(text, assigned.end()):
            masked.lines[index] = masked.lines[index].replace(timed[0], " " * width(timed[0]), 1)
            return statement_end(text, at)
        code = assigned[0] + "get_ipython()"
    elif not (_ESCAPED.match(text, at) or _is_automagic(text, at)):
        return statement_end(text, at)
    elif run := _RUN.match(text, at):
        code = f"get_ipython().run_line_magic('run', {run[1]!r})"
        last = run.start(1)
    else:
        code = "pass" if indent or at > start else ""

    end = _foreign_cell_end(text, at) or last + len(_matched(_CONTINUED, text, last))
    masked.replace(index, text.count("\n", at, end) + 1, indent + code)
    return end


def _foreign_cell_end(text: str, at: int) -> int | None:
    """Where a `%%bash` cell or the like ends, in a script with a comment before each cell."""
    magic = _CELL_MAGIC.match(text, at) if text.startswith("%%", at) else None
    if not (magic and _RUNS_ELSEWHERE.fullmatch(magic[1])):
        return None
    if not _CELL_MARKER.match(text[max(at - 200, 0) : at].rstrip().rpartition("\n")[2]):
        return None
    marker = _CELL_MARKER.search(text, at)
    return marker.start() - 1 if marker else len(text)


def _is_automagic(text: str, at: int) -> bool:
    if not _AUTOMAGIC.match(text, at):
        return False
    return not any(is_statement(text[at : end(text, at)]) for end in (line_end, statement_end))


def _matched(pattern: re.Pattern[str], text: str, at: int) -> str:
    found = pattern.match(text, at)
    return found[0] if found else ""
