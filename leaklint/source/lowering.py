"""Syntax newer than the running Python, rewritten so that `ast` reads it at the same positions.

libcst reads one statement at a time and says where the new syntax is. That is overwritten with
older syntax of the same width, so no position needs adjusting afterwards.
"""

import ast
import re
from bisect import bisect
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from leaklint import limits
from leaklint.source.lines import tokens, width
from leaklint.source.syntax import Unreadable, frames, move, parse_any_version, parse_plain

_REFUSALS = (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError)
_NAMED_CHARACTER = re.compile(r"\\N\{[\w -]+\}", re.A)
_TOO_LARGE = (
    "this Python cannot parse the statement, and it is past the limit for reading newer syntax"
    f" ({limits.NEWER_STATEMENT_TOKENS:,} tokens, {limits.NEWER_STATEMENT_DEPTH} levels)"
)
READS_3_15 = hasattr(cst, "LazyImport")
"""libcst does from 1.9 on, but its last wheels for Intel Macs are those of 1.8.6."""
_NEEDS_NEWER_LIBCST = (
    "this is syntax of Python 3.15, and the installed libcst is too old for it:"
    " install libcst 1.9 or newer and delete .leaklint_cache, or run leaklint on Python 3.15"
)


class _Text:
    """The text being rewritten, and the node (if any) that replaces each `[]` placeholder in it."""

    def __init__(self, text: str) -> None:
        self.original, self.characters = text, list(text)
        self.stand_ins: dict[tuple[int, int], ast.expr | None] = {}
        self._line_starts = _line_starts(text, 0)

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect(self._line_starts, offset)
        return line, width(self.original[self._line_starts[line - 1] : offset])

    def overwrite(self, start: int, end: int, code: str = "", newline: str = "\n") -> None:
        for offset in range(start, end):
            old = self.original[offset]
            self.characters[offset] = newline if old == "\n" else " " * width(old)
        self.characters[start : start + len(code)] = code


class _Statement(cst.CSTVisitor):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, text: _Text, code: str, origin: int) -> None:
        super().__init__()
        self._text = text
        self._line_starts = _line_starts(code, origin)

    def on_visit(self, node: cst.CSTNode) -> bool:
        match node:
            case cst.FormattedString() | cst.ConcatenatedString():
                self._lower_string(node)
                return False
            case cst.TypeParameters():
                start, end = self._extent(node.lbracket)[0], self._extent(node.rbracket)[1]
                self._text.overwrite(start, end, newline="\\\n")
                return False
            case cst.TypeAlias():
                self._drop_keyword(node)
            case (
                cst.ExceptHandler(type=cst.Tuple(lpar=[]) as kinds)
                | cst.ExceptStarHandler(type=cst.Tuple(lpar=[]) as kinds)
            ):
                for kind in kinds.elements:
                    if isinstance(kind.comma, cst.Comma):
                        joint = "" if kind is kinds.elements[-1] else "|"
                        self._text.overwrite(*self._extent(kind.comma), joint)
            case _ if not READS_3_15:
                pass
            case cst.LazyImport() | cst.LazyImportFrom():
                self._drop_keyword(node)
            case cst.BaseSimpleComp(elt=cst.StarredElement() as starred):
                start = self._extent(starred)[0]
                self._text.overwrite(start, start + 1)
            case cst.StarredDictComp():
                start = self._text.original.index("**", self._extent(node)[0])
                self._text.overwrite(start, start + 2, "0:")
        return True

    def _drop_keyword(self, node: cst.CSTNode) -> None:
        start = self._extent(node)[0]  # Both "type" and "lazy" have four letters.
        self._text.overwrite(start, start + 4, "[];")
        self._text.stand_ins[self._text.position(start)] = None

    def _extent(self, node: cst.CSTNode) -> tuple[int, int]:
        place = self.get_metadata(PositionProvider, node)
        start, end = (self._line_starts[p.line - 1] + p.column for p in (place.start, place.end))
        return start, end

    def _lower_string(self, node: cst.FormattedString | cst.ConcatenatedString) -> None:
        pieces = _pieces(node)
        if not any(isinstance(piece, cst.FormattedString) for piece in pieces):
            return
        values: list[ast.expr] = []
        for piece in pieces:
            if isinstance(piece, cst.FormattedString):
                values += self._parts(piece.parts, piece)
            elif isinstance(piece, cst.SimpleString):
                values.append(self._constant(piece, piece.value))
        start, end = self._extent(pieces[0])[0], self._extent(pieces[-1])[1]
        self._text.overwrite(start, end, "[")
        self._text.overwrite(end - 1, end, "]")
        joined = self._placed(ast.JoinedStr(values), start, end)
        self._text.stand_ins[self._text.position(start)] = joined

    def _parts(
        self, parts: Sequence[cst.BaseFormattedStringContent], string: cst.FormattedString
    ) -> list[ast.expr]:
        values: list[ast.expr] = []
        for part in parts:
            if isinstance(part, cst.FormattedStringExpression):
                values.append(self._field(part, string))
            elif isinstance(part, cst.FormattedStringText):
                prefix = string.prefix.replace("f", "")
                body = part.value.replace("{{", "{").replace("}}", "}")
                values.append(self._constant(part, f"{prefix}{string.quote}{body} {string.quote}"))
        return values

    def _constant(self, node: cst.CSTNode, literal: str) -> ast.expr:
        """The value of a literal. F-string text has a space added to guard its closing quote."""
        try:
            value = ast.literal_eval(_expression(literal))
        except Unreadable as error:
            error.line = self._text.position(self._extent(node)[0])[0]
            raise
        value = value[:-1] if isinstance(node, cst.FormattedStringText) else value
        return self._placed(ast.Constant(value), *self._extent(node))

    def _field(self, node: cst.FormattedStringExpression, string: cst.FormattedString) -> ast.expr:
        start, end = self._extent(node.expression)
        line, column = self._text.position(start)
        try:
            value = _expression(self._text.original[start:end])
        except Unreadable as error:
            error.line += line - 1
            raise
        move(value, lambda row, at: (row + line - 1, at + column - 1 if row == 1 else at))
        extent, layout = self._extent(node), None
        if node.format_spec is not None:
            layout = self._placed(ast.JoinedStr(self._parts(node.format_spec, string)), *extent)
        conversion = ord(node.conversion) if node.conversion else -1
        return self._placed(ast.FormattedValue(value, conversion, layout), *extent)

    def _placed(self, node: ast.expr, start: int, end: int) -> ast.expr:
        node.lineno, node.col_offset = self._text.position(start)
        node.end_lineno, node.end_col_offset = self._text.position(end)
        return node


def parse_lowered(text: str, statements: list[tuple[int, int]]) -> ast.Module:
    """Parse `text`, in which the running Python refuses the logical lines between these offsets."""
    lowered = _Text(text)
    for start, end in statements:
        _lower(lowered, start, end)
    tree = parse_plain("".join(lowered.characters))
    if lowered.stand_ins:
        _put_back(tree, lowered.stand_ins)
    return tree


def _lower(text: _Text, start: int, end: int) -> None:
    code = _for_libcst(text.original[start:end])
    if code is None:
        raise Unreadable(_TOO_LARGE, text.position(start)[0])
    for before, after in frames(code):
        whole = f"{before}{code}{after}\n"
        try:
            module = MetadataWrapper(cst.parse_module(whole), unsafe_skip_copy=True)
            module.visit(_Statement(text, whole, start - len(before)))
        except RecursionError:
            raise Unreadable(_TOO_LARGE, text.position(start)[0]) from None
        except _REFUSALS:
            continue  # If no frame fits, `ast` gives the error.
        return
    if not READS_3_15 and _is_3_15(code):
        raise Unreadable(_NEEDS_NEWER_LIBCST, text.position(start)[0])


def _is_3_15(code: str) -> bool:
    """Whether a refused statement is sound but for `lazy` and for unpacking in comprehensions."""
    older = re.sub(r"\blazy\s+(?=(?:import|from)\b)", "", code)
    if re.search(r"\bfor\b", code):
        older = re.sub(r"([(\[{]\s*)\*(?!\*)", r"\1", re.sub(r"\{\s*\*\*", "{0:", older))
    for before, after in frames(older):
        with suppress(*_REFUSALS):
            cst.parse_module(f"{before}{older}{after}\n")
            return older != code
    return False


def _for_libcst(code: str) -> str | None:
    """The statement as libcst can safely take it, or None if it is too large."""
    characters = list(code)
    for token, depth in tokens(code, 0):
        if depth > limits.NEWER_STATEMENT_DEPTH:
            return None
        # A t-string holds what an f-string holds, and libcst cannot concatenate two t-strings.
        if token.lastgroup == "quote" and token["fields"]:
            characters[slice(*token.span("fields"))] = token["fields"].lower().replace("t", "f")
    if len(re.findall(r"\w+|\S", code)) > limits.NEWER_STATEMENT_TOKENS:
        return None
    # libcst mistakes the braces of `\N{NAME}` for a replacement field.
    return _NAMED_CHARACTER.sub(lambda name: "_" * len(name[0]), "".join(characters))


def _line_starts(text: str, origin: int) -> list[int]:
    return list(accumulate((len(line) + 1 for line in text.split("\n")), initial=origin))


def _pieces(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    pieces: list[cst.BaseExpression] = []
    while isinstance(node, cst.ConcatenatedString):
        pieces.append(node.left)
        node = node.right
    return [*pieces, node]


def _expression(code: str) -> ast.expr:
    match parse_any_version(f"({code})").body:
        case [ast.Expr(value)]:
            return value
    raise Unreadable("syntax error: a field of an f-string is not an expression")


def _put_back(tree: ast.Module, stand_ins: dict[tuple[int, int], ast.expr | None]) -> None:
    def restored(node: object) -> object:
        empty_list = node.value if isinstance(node, ast.Expr) else node
        if not isinstance(empty_list, ast.List) or empty_list.elts:
            return node
        found = stand_ins.get((empty_list.lineno, empty_list.col_offset), node)
        return node if found and isinstance(node, ast.Expr) else found

    for node in ast.walk(tree):
        for name, value in ast.iter_fields(node):
            if isinstance(value, list):
                value[:] = [new for old in value if (new := restored(old)) or old is None]
            else:
                setattr(node, name, restored(value))
