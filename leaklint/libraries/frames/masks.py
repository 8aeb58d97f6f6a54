"""Boolean masks: the rows that a comparison or other test selects."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from leaklint.dataflow.rows import Comparison, Operator, PartitionKind, Term
from leaklint.dataflow.table import Mask, Table
from leaklint.interpreter.api import Data, Interpreter, Value

RANDOM = "random"
"""The first element of the term of a random array."""
_AS_TEST: dict[str, tuple[Operator, bool]] = {
    "<": ("<", True),
    "<=": ("<=", True),
    "==": ("==", True),
    ">": ("<=", False),
    ">=": ("<", False),
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}


def mask_of(interp: Interpreter, table: Table) -> Mask:
    """The mask of a boolean column, or a cut of unknown kind if it has none."""
    return table.mask or two_sided(interp, PartitionKind.UNKNOWN, Data(table).key())


def two_sided(
    interp: Interpreter,
    kind: PartitionKind,
    key: Hashable,
    side: bool = True,
    tests_missing: bool = False,
) -> Mask:
    partition = interp.graph.partition(kind, key)
    return Mask((partition.side(side),), (partition.side(not side),), tests_missing)


def conjunction(interp: Interpreter, masks: Sequence[Mask]) -> Mask:
    cuts = tuple(dict.fromkeys(cut for mask in masks for cut in mask.cuts))
    whole = two_sided(interp, PartitionKind.PREDICATE, frozenset(cuts))
    return Mask(cuts + whole.cuts, whole.opposite, any(mask.tests_missing for mask in masks))


def missing(interp: Interpreter, table: Table) -> Mask:
    test = Comparison(Data(table).key(), "missing", None)
    return two_sided(interp, PartitionKind.PREDICATE, test, tests_missing=True)


def comparison(interp: Interpreter, subject: Term, symbol: str, operand: Term) -> Mask:
    is_random = isinstance(subject, tuple) and subject[:1] == (RANDOM,)
    kind = PartitionKind.RANDOM if is_random else PartitionKind.PREDICATE
    test, side = _AS_TEST[symbol]
    return two_sided(interp, kind, Comparison(subject, test, operand), side)


def told_by(interp: Interpreter, table: Table, mask: Mask) -> Mask:
    """Record that this table's single column alone decides the mask."""
    if column := table.columns.only:
        interp.graph.deciding_column.update((cut.partition, column) for cut in mask.cuts)
    return mask


def mask_made_by(
    interp: Interpreter, symbol: str, operands: Sequence[Value], main: Data
) -> Mask | None:
    if symbol in _MIRRORED and len(operands) == 2:
        subject, operand = operands
        if operand is main:
            subject, operand, symbol = operand, subject, _MIRRORED[symbol]
        own = main.content.mask
        if symbol == "==" and own is not None and operand.truth() is not None:
            return own if operand.truth() else own.negated()
        mask = comparison(interp, subject.key(), symbol, operand.key())
        by_row = type(operand) is Data and operand.content.rows is main.content.rows
        return mask if by_row else told_by(interp, main.content, mask)
    if symbol not in ("~", "&", "|"):
        return None
    masks = [mask_of(interp, operand.content) for operand in operands if type(operand) is Data]
    if symbol == "~":
        return masks[0].negated()
    if symbol == "&":
        return conjunction(interp, masks)
    return conjunction(interp, [mask.negated() for mask in masks]).negated()
