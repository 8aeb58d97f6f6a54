"""The methods of lists, sets and dictionaries."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.dataflow.rows import PartitionKind
from leaklint.dataflow.table import merge_history
from leaklint.interpreter.core import BUILTIN_METHODS
from leaklint.interpreter.values.base import (
    NONE,
    Const,
    Items,
    Opaque,
    Reason,
    Unknown,
    Value,
    history_of,
    opaque,
)
from leaklint.interpreter.values.mappings import Map
from leaklint.interpreter.values.sequences import (
    Seq,
    chained,
    extend,
    narrowed_rest,
    tuple_of,
    unpacked,
    with_rest,
)
from leaklint.interpreter.values.unions import Maybe

if TYPE_CHECKING:
    from leaklint.interpreter.core import Interpreter
    from leaklint.interpreter.values.base import Call


def seq_method(call: Call, seq: Seq, name: str) -> Value:
    interp, items = call.interp, seq.content
    match name, call.args:
        case "appendleft", [value] if items.complete and not interp.context.open_loop:
            interp.heap.write(seq, items._replace(known=(value, *items.known)))
        case "append" | "add" | "appendleft", [value]:
            seq.append(interp, value)
        case "insert", [Const(value=int(index)), value] if items.rest is None:
            known = (*items.known[:index], value, *items.known[index:])
            interp.heap.write(seq, items._replace(known=known))
        case "insert", [_, value]:
            interp.heap.write(seq, with_rest(interp, items, value))
        case "extend" | "update", [values]:
            extend(interp, seq, values)
        case "remove" | "discard", [value]:
            left = without(interp, items, Items((value,)))
            interp.heap.write(
                seq,
                left._replace(history=merge_history(interp, left.history, interp.context.guard)),
            )
        case "pop" | "popleft", _:
            value = seq.item(
                interp, call.args[0] if call.args else Const(-1 if name == "pop" else 0)
            )
            known = tuple(item for item in items.known if item is not value)
            interp.heap.write(
                seq, items._replace(known=known, exact=items.exact and known != items.known)
            )
            return value
        case "clear", _:
            interp.heap.write(seq, Items())
        case "sort" | "reverse", _:
            interp.heap.write(seq, reordered(interp, items, reverses=name == "reverse"))
        case "copy" | "tolist" | "to_list", _:
            return Seq(items, seq.kind)
        case "union", [values]:
            return Seq(chained(interp, items, values.items(interp)), seq.kind)
        case "difference" | "drop", [values]:
            others = Items((values,)) if type(values) is Const else values.items(interp)
            return Seq(without(interp, items, others), seq.kind)
        case "index" | "count", _:
            return opaque(history_of(interp, [seq, *call.args]))
        case _:
            return interp.libraries.container_method(call, seq, name)
    return NONE


def without(interp: Interpreter, items: Items, others: Items) -> Items:
    removed = frozenset(item.key() for item in others.known)
    known = tuple(item for item in items.known if item.key() not in removed)
    rest = items.rest
    if isinstance(rest, Opaque):
        rest = rest.without(removed)
    elif rest is not None and others.rest is not None:
        rest = interp.libraries.rows_without(interp, rest, others.rest)
    sure = others.complete and all(type(item) is Const for item in others.known)
    decided_by = history_of(interp, [item for item in others.all if isinstance(item, Opaque)])
    history = merge_history(interp, items.history, others.history, decided_by)
    return Items(known, rest, items.exact and sure, history)


def reordered(interp: Interpreter, items: Items, reverses: bool = False) -> Items:
    if reverses and items.rest is None:
        return items._replace(known=items.known[::-1])
    rest = narrowed_rest(interp, items, PartitionKind.SORTING)
    if all(type(item) is Const for item in items.known):
        return items._replace(rest=rest, exact=False)
    return Items(rest=interp.pick([*items.known, *([rest] if rest else [])]), history=items.history)


def map_method(call: Call, mapping: Map, name: str) -> Value:
    interp = call.interp
    match name, call.args:
        case "keys", _:
            return Seq(mapping.items(interp))
        case "values", _:
            return Seq(mapping.view(interp, lambda _, value: value))
        case "items", _:
            return Seq(mapping.view(interp, lambda key, value: tuple_of((key, value))))
        case "get" | "pop" | "setdefault", [key, *default]:
            if type(key) is Const and mapping.complete and mapping.get(key.key()) is None:
                value = default[0] if default else call.keywords.get("default", NONE)
                if mapping.setting and type(value) is Const:
                    setting = (mapping.setting, key.value)
                    unset = Unknown(Reason.NOT_SET, setting)
                    value = unset if value.value is None else Const(value.value, setting)
                if name == "setdefault":
                    mapping.set_item(interp, key, value)
                return value
            value = mapping.item(interp, key)
            if name == "pop":
                mapping.delete_item(interp, key)
            if type(key) is Const and type(value) is not Maybe:
                return value
            fallback = default[0] if default else NONE
            if type(value) is Maybe:
                return interp.join([(value.value, value.present), (fallback, value.absent)])
            return interp.one_of([value, fallback])
        case "update", _:
            interp.heap.write(mapping, mapping.content | dictionary(call).content)
            return NONE
        case "clear", _:
            interp.heap.write(mapping, {})
            return NONE
        case "copy", _:
            return Map(mapping.content, setting=mapping.setting)
    return interp.libraries.container_method(call, mapping, name)


def dictionary(call: Call) -> Map:
    """What `dict(...)` makes of these arguments."""
    interp, mapping = call.interp, Map({})
    for origin in (*call.args[:1], *([call.spread] if call.spread else [])):
        if type(origin) is Map:
            mapping.content = mapping.content | origin.content
            continue
        for pair in origin.items(interp).all:
            key, value = unpacked(interp, pair, 2)
            mapping.set_item(interp, key, value)
    for name, value in call.keywords.items():
        mapping.set_item(interp, Const(name), value)
    return mapping


BUILTIN_METHODS[Seq] = seq_method
BUILTIN_METHODS[Map] = map_method
