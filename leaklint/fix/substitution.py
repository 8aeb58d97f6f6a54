"""Puts expressions into an expression. libcst is slow to import, so only an edit loads this."""

from collections.abc import Mapping

import libcst
from libcst.metadata import ByteSpanPositionProvider, MetadataWrapper

from leaklint.fix.refusal import NoFix

# A subscript's brackets accept any expression, on any number of lines, and slices too.
_OPENING, _CLOSING = "_[", "\n]"


class _Substitution(libcst.CSTTransformer):
    METADATA_DEPENDENCIES = (ByteSpanPositionProvider,)

    def __init__(self, spans: Mapping[tuple[int, int], str]) -> None:
        super().__init__()
        self.spans = dict(spans)

    def on_leave(self, original_node, updated_node):  # type: ignore[no-untyped-def]
        if not isinstance(original_node, libcst.BaseExpression):
            return updated_node
        span = self.get_metadata(ByteSpanPositionProvider, original_node)
        start = span.start - len(_OPENING)
        if (text := self.spans.pop((start, start + span.length), None)) is None:
            return updated_node
        new = libcst.parse_expression(f"({text})")
        lpar, rpar = [*updated_node.lpar, *new.lpar[1:]], [*new.rpar[:-1], *updated_node.rpar]
        return new.with_changes(lpar=lpar, rpar=rpar)


def substituted(source: str, spans: Mapping[tuple[int, int], str]) -> str:
    """An expression with others in the place of those at some byte offsets."""
    substitution = _Substitution(spans)
    module = MetadataWrapper(libcst.parse_module(_OPENING + source + _CLOSING)).visit(substitution)
    if substitution.spans:
        raise NoFix("the code is written in a way that cannot be edited safely")
    return module.code[len(_OPENING) : -len(_CLOSING)]
