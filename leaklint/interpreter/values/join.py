"""The join of abstract values."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from leaklint import limits
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.rows import Branch, PathCondition, Term, as_alternatives
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.interpreter.values.base import (
    NONE,
    ColumnNames,
    Const,
    Items,
    Opaque,
    Reason,
    Unknown,
    Value,
    history_of,
    is_none,
    opaque,
    substrings_of,
)
from leaklint.interpreter.values.data import Data, apply_learned, join_tables
from leaklint.interpreter.values.mappings import Entries, Map
from leaklint.interpreter.values.numbers import Number
from leaklint.interpreter.values.sequences import Seq
from leaklint.interpreter.values.unions import Maybe, UnionValue

if TYPE_CHECKING:
    from leaklint.dataflow.rows import Guarded
    from leaklint.interpreter.core import Interpreter


_SIMPLE = (Const, Number, Opaque)
_UNIQUE = (Data, Seq, Map, Opaque)
"""Two of these differ even if their keys are equal."""


def join(interp: Interpreter, values: Guarded[Value], depth: int = 0) -> Value:
    """Join the values of branches or, without path conditions, the items of a collection.

    The result covers every input, whatever their order. Past a limit it is unknown.
    """
    present: list[tuple[Value, PathCondition | None]] = []
    absent: list[PathCondition | None] = []
    for value, condition in values:
        if type(value) is Maybe:
            value = value.given([condition])
        if type(value) is Maybe:
            absent.append(None)
            present.append((value.value, condition))
        elif is_none(value):
            absent.append(condition)
        else:
            present.append((value, condition))
    if not present:
        return NONE
    if len(present) == 1 < len(values):
        joined = _only_in(*present[0])
    else:
        joined = _join_present(interp, present, depth)
    if not absent:
        return joined
    there, gone = present[0][1], absent[0]
    if len(values) != 2 or there is None or gone is None or there.branch is not gone.branch:
        there, gone = map(Branch().outcome, (True, False))
    return Maybe(joined, there, gone)


def _join_present(interp: Interpreter, values: Guarded[Value], depth: int) -> Value:
    flat = [
        (option, condition)
        for value, condition in values
        for option in (value.options if type(value) is UnionValue else (value,))
    ]
    options = _distinct([option for option, _ in flat])
    if unset := [o for o in options if type(o) is Unknown and o.reason is Reason.NOT_SET]:
        # `args.path or DEFAULT`: the other value is the option's default.
        others = [option for option in options if option not in unset]
        if len(others) == 1 and type(default := others[0]) is Const:
            return Const(default.value, unset[0].key())
        if len(others) == 1 and isinstance(others[0], Opaque) and others[0].substrings:
            return others[0]
    if len(options) == 1:
        return options[0]
    interp.spend(1)
    if depth > limits.JOIN_DEPTH:
        interp.widen(f"containers differ more than {limits.JOIN_DEPTH} levels deep", options)
        return Unknown(Reason.LIMIT)
    if interp.widened and any(type(o) is Unknown and o.reason is Reason.LIMIT for o in options):
        # Data may have been lost, so the options that are still known must not pass for all.
        interp.widen("a value may be one that is past a limit", options)
        return Unknown(Reason.LIMIT)
    data = [(option, condition) for option, condition in flat if type(option) is Data]
    maps = [(option, condition) for option, condition in flat if type(option) is Map]
    simple = [option for option in options if isinstance(option, _SIMPLE)]
    joined = [option for option in options if not isinstance(option, _SIMPLE + _UNIQUE)]
    # Tuples of different lengths are unpacked by different code, so they stay apart.
    sequences: dict[int | None, list[tuple[Seq, PathCondition | None]]] = {}
    for option, condition in flat:
        if type(option) is Seq:
            is_record = option.kind == "tuple" and option.content.complete
            length = len(option.content.known) if is_record else None
            sequences.setdefault(length, []).append((option, condition))
    joined += (_join_lists(interp, each, depth + 1) for each in sequences.values())
    if maps:
        joined.append(_join_maps(interp, maps, depth + 1))
    if data:
        joined.append(_join_data(interp, data, simple))
    elif simple:
        joined.extend(_join_simple(interp, _with_conditions(interp, simple, flat)))
    if len(joined) > limits.UNION_OPTIONS:
        interp.widen(f"a value has more than {limits.UNION_OPTIONS} alternatives", joined)
        return Unknown(Reason.LIMIT)
    return joined[0] if len(joined) == 1 else _union_of(joined, flat)


def _union_of(options: Sequence[Value], flat: Guarded[Value]) -> UnionValue:
    """A union of the options. They keep their path conditions if each has a distinct one."""
    conditions = dict(flat)
    own = [condition for option in options if (condition := conditions.get(option))]
    if len(flat) != len(options) or len(set(own)) != len(options):
        own = [condition for _, condition in as_alternatives(options)]
    return UnionValue(tuple(options), tuple(own))


def _distinct(values: Sequence[Value]) -> list[Value]:
    options: dict[object, Value] = {}
    for value in values:
        options.setdefault(value if isinstance(value, _UNIQUE) else value.key(), value)
    return list(options.values())


def _only_in(value: Value, condition: PathCondition | None, depth: int = 0) -> Value:
    """Restrict sides of a split in `value` to `condition`, as the other branches left None."""
    if condition is None or depth > limits.JOIN_DEPTH:
        return value
    if type(value) is not Data:
        return value.rebuilt(lambda part: _only_in(part, condition, depth + 1))
    table = value.content
    return Data(table.with_rows(table.rows.under([condition]))) if table.rows.is_side else value


def _join_data(interp: Interpreter, data: Guarded[Data], simple: Sequence[Value]) -> Value:
    own = [pair for pair in data if not _is_statistic(pair[0].content)] or data
    table = join_tables(interp, [(each.content, condition) for each, condition in own])
    # Row by row, imputation looks like a statistic that replaces a value on one branch.
    if table.per_row:
        by_group = (each for each, condition in data if (each, condition) not in own)
        caps = all(condition and condition.branch.tests_bound for _, condition in own)
        history = history_of(interp, [*simple, *by_group])
        stand_in = apply_learned(interp, history, table.rows, "values" if caps else "fill")
    else:
        stand_in = history_of(interp, simple)
    first = own[0][0]
    if stand_in is None and table is first.content:
        return first
    return Data(table.with_columns(table.columns.changed_by(interp, stand_in)))


def _is_statistic(table: Table) -> bool:
    """A whole frame of aggregates, as `resample` gives, is data in its own right."""
    return table.rows.grouped and (table.per_row or table.form is not Form.FRAME)


def _with_conditions(
    interp: Interpreter, values: Sequence[Value], flat: Guarded[Value]
) -> Sequence[Value]:
    """Tie each statistic to its path condition, since the other branches replace it."""
    if len(values) != len(flat) or not all(
        isinstance(each, Opaque) and each.node for each in values
    ):
        return values
    tied = []
    for value, condition in flat:
        node = value.history(interp)
        if condition and node and condition not in node.conditions:
            node = interp.add_node(Kind.COMBINE, (node,))
            node.conditions = (condition,)
        tied.append(
            value.alike(node, generic=value.generic) if isinstance(value, Opaque) else value
        )
    return tied


def _join_simple(interp: Interpreter, values: Sequence[Value]) -> Sequence[Value]:
    if len(values) == 1:
        return values
    constants = [value.value for value in values if type(value) is Const]
    texts = any(isinstance(each, (str, PurePosixPath)) for each in constants)
    if len(constants) == len(values) and texts and len(values) <= limits.UNION_STRINGS:
        return values
    opaques = [value for value in values if isinstance(value, Opaque)]
    if not opaques and not texts:
        whole = [each for each in constants if type(each) is int]
        return [Number(among=(min(whole), max(whole)) if len(whole) == len(values) else None)]
    names = texts or any(type(value) is ColumnNames for value in opaques)
    generic = texts or any(value.generic for value in opaques)
    excluded = opaques[0].excluded if len(opaques) == len(values) else frozenset()
    excluded = excluded.intersection(*(value.excluded for value in opaques))
    history, substrings = history_of(interp, values), substrings_of(values)
    if names:
        among = _possible_names(values)
        return [
            ColumnNames(
                history, generic=generic, excluded=excluded, substrings=substrings, among=among
            )
        ]
    return [
        opaque(
            history, generic=generic, excluded=excluded, substrings=substrings, reason=Reason.VARIES
        )
    ]


def _possible_names(values: Sequence[Value]) -> tuple[str, ...]:
    names: list[str] = []
    for value in values:
        if type(value) is Const and isinstance(value.value, str):
            names.append(value.value)
        elif type(value) is ColumnNames and value.among:
            names += value.among
        else:
            return ()
    return tuple(dict.fromkeys(names))


def _join_lists(interp: Interpreter, lists: Guarded[Seq], depth: int) -> Value:
    first = lists[0][0]
    if all(each is first for each, _ in lists):
        return first
    contents = [(each.content, condition) for each, condition in lists]
    is_tuple = all(each.kind == "tuple" for each, _ in lists)
    kind = first.kind if all(each.kind == first.kind for each, _ in lists) else "list"
    return Seq(join_items(interp, contents, depth, by_place=is_tuple), kind)


def _join_maps(interp: Interpreter, maps: Guarded[Map], depth: int) -> Value:
    first = maps[0][0]
    if all(each is first for each, _ in maps):
        return first
    return Map(join_entries(interp, [(each.content, condition) for each, condition in maps], depth))


def join_entries(interp: Interpreter, options: Guarded[Entries], depth: int = 0) -> Entries:
    joined: Entries = {}
    for entries, _ in options:
        joined |= entries
    # Usually the options are one dictionary with a few entries changed.
    changed = {k for each, _ in options for k, entry in joined.items() if each.get(k) != entry}
    for k, (key, _) in joined.items():
        if k in changed:
            joined[k] = key, join(interp, _found_under(key, options), depth)
    return joined


def _found_under(key: Value, options: Guarded[Entries]) -> Guarded[Value]:
    """Each branch's value for a key. An unknown key may equal a branch's last unknown key."""
    k, values = key.key(), []
    for entries, condition in options:
        if k in entries:
            values.append((entries[k][1], condition))
        elif isinstance(key, Opaque) and entries:
            last, value = next(reversed(entries.values()))
            values += [(value, condition)] if isinstance(last, Opaque) else []
        elif type(key) is Const:
            values.append((NONE, condition))  # As `get` gives it.
    return values


def join_items(
    interp: Interpreter, guarded: Guarded[Items], depth: int = 0, by_place: bool = False
) -> Items:
    """Join item by item. Lists of constants, such as column names, are joined as sets."""
    options = [items for items, _ in guarded]
    rests = [(items.rest, condition) for items, condition in guarded if items.rest is not None]
    rest = join(interp, rests, depth) if rests else None
    history = merge_history(interp, *[items.history for items in options])
    exact = all(items.exact for items in options)
    names = all(type(item) is Const for items in options for item in items.known)
    if len({len(items.known) for items in options}) == 1 and (by_place or not names):
        places = zip(
            *([(item, condition) for item in each.known] for each, condition in guarded),
            strict=True,
        )
        return Items(tuple(join(interp, place, depth) for place in places), rest, exact, history)
    union = {_identity(item): item for items in options for item in items.known}
    exact = exact and all([*map(_identity, items.known)] == [*union] for items in options)
    return Items(tuple(union.values()), rest, exact, history)


def _identity(item: Value) -> Term:
    return item.key() if type(item) is Const else item
