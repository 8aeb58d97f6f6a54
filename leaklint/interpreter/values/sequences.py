"""Lists, tuples and sets."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from leaklint import limits
from leaklint.dataflow.graph import upstream
from leaklint.dataflow.nodes import CHOSEN, Kind, Node
from leaklint.dataflow.rows import (
    ONE,
    LoopCounter,
    PartitionKind,
    PathCondition,
    SymbolicInt,
    Term,
    compatible,
)
from leaklint.dataflow.table import Table, merge_history
from leaklint.interpreter.heap import Slot, tick
from leaklint.interpreter.values.base import (
    NONE,
    ColumnNames,
    Const,
    Items,
    Opaque,
    Reason,
    Unknown,
    Value,
    constant,
    opaque,
)
from leaklint.interpreter.values.contents import history_within, map_rows, map_tables
from leaklint.interpreter.values.data import Data, join_tables
from leaklint.interpreter.values.numbers import Number, Slice
from leaklint.interpreter.values.unions import UnionValue

if TYPE_CHECKING:
    from leaklint.dataflow.rows import Guarded
    from leaklint.interpreter.core import Interpreter
    from leaklint.interpreter.values.base import Call


SeqKind = Literal["list", "tuple", "set"]


class _Appended(NamedTuple):
    """The last row that a loop appended to a list."""

    since: int
    """When it became the current row."""
    conditions: tuple[PathCondition, ...]
    table: Table


class Seq(Slot[Items], Value):
    __slots__ = ("appended", "as_data", "kind")
    is_container = True

    def __init__(self, items: Items, kind: SeqKind = "list") -> None:
        self.content = items
        self.born = tick()
        self.kind = kind
        self.appended: _Appended | None = None
        self.as_data: tuple[Items, Table] | None = None
        """Caches the table that these items became when they were last used as data."""

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return self if name == "values" else opaque(self.history(interp))

    def method(self, call: Call, name: str) -> Value:
        return call.interp.builtin_method(call, self, name)

    def item(self, interp: Interpreter, key: Value) -> Value:
        items = self.content
        index = constant(key)
        if isinstance(index, int) and (items.rest is None or index >= 0) and not _is_bag(items):
            if -len(items.known) <= index < len(items.known):
                return items.known[index]
        if (section := _sections(items, key)) is not None:
            interp.graph.note_cut(section.content.rows, interp.site())
            return list_of([section]) if isinstance(key, Slice) else section
        if isinstance(key, Slice):
            return Seq(self._slice(key), self.kind)
        if isinstance(key, Data) and not key.content.is_unknown:
            return interp.libraries.look_up(interp, self, key)
        if (
            isinstance(key, Opaque)
            and (type(key) is ColumnNames or key.excluded)
            and not key.generic
        ):
            if not (key.node and key.node.taint & CHOSEN):  # A mask over an array of names.
                kept = tuple(item for item in items.known if item.key() not in key.excluded)
                exact = items.exact and bool(key.excluded) and key.node is None
                return Seq(
                    Items(kept, items.rest, exact, merge_history(interp, items.history, key.node))
                )
        picked = interp.pick(items.all, key.key()) if items.all else Unknown()
        if isinstance(key, Number):
            start = key.as_symbolic()
            return map_rows(picked, lambda t: t.with_rows(t.rows.slice(start, start + ONE)))
        history = key.history(interp)
        return picked.influenced(interp, history) if history else picked

    def _slice(self, key: Slice) -> Items:
        items = self.content
        if items.rest is None:
            known = key.constant()
            return (
                items._replace(known=items.known[known]) if known else items._replace(exact=False)
            )
        rest = map_rows(items.rest, lambda t: t.with_rows(t.rows.slice(*key.bounds())))
        return items._replace(rest=rest, exact=False)

    def set_item(self, interp: Interpreter, key: Value, value: Value) -> None:
        items, index = self.content, constant(key)
        if isinstance(index, int) and -len(items.known) <= index < len(items.known):
            known = list(items.known)
            known[index] = value
            interp.heap.write(self, items._replace(known=tuple(known)))
        elif isinstance(key, Slice) and key.whole:
            interp.heap.write(self, value.items(interp))
        else:
            interp.heap.write(self, with_rest(interp, items, collected(interp, value)))

    def delete_item(self, interp: Interpreter, key: Value) -> None:
        items, index = self.content, constant(key)
        if (
            isinstance(index, int)
            and items.rest is None
            and -len(items.known) <= index < len(items.known)
        ):
            gone = index % len(items.known)
            interp.heap.write(
                self, items._replace(known=items.known[:gone] + items.known[gone + 1 :])
            )
        else:
            interp.heap.write(self, some_of(interp, items))

    def append(self, interp: Interpreter, value: Value) -> None:
        items, context = self.content, interp.context
        if context.guard and isinstance(value, (Const, Opaque)):
            items = items._replace(history=merge_history(interp, items.history, context.guard))
        if context.open_loop is not None and self.born < context.open_loop.began:
            skipped = context.loop is None or any(exits.states for exits in context.loop)
            always = len(context.conditions) == context.open_loop.conditions and not skipped
            items = items._replace(exact=items.exact and always)
            added, rest = collected(interp, value, self.born), items.rest
            if type(added) is Data and self._is_copy(interp, added.content) and type(rest) is Data:
                twin = added.content.with_rows(rest.content.rows)
                both = join_tables(interp, [(rest.content, None), (twin, None)])
                items = items._replace(rest=Data(interp.libraries.copied(interp, both)))
            else:
                items = with_rest(interp, items, added)
        elif len(items.known) >= limits.CONTAINER_ITEMS:
            items = items._replace(rest=past_item_limit(interp, [value]))
        elif items.rest is not None:
            items = with_rest(interp, items, value)
        else:
            items = items._replace(known=(*items.known, value))
        interp.heap.write(self, items)

    def _is_copy(self, interp: Interpreter, table: Table) -> bool:
        """Whether one iteration appends its row again, as it is or varied."""
        context, last, rows = interp.context, self.appended, table.rows
        while rows.parent and rows.cut and rows not in context.iterating:
            if rows.cut.partition.kind is not PartitionKind.UNKNOWN:
                break
            rows = rows.parent
        counters = (at for each, at in context.iterating.items() if isinstance(each, LoopCounter))
        since = context.iterating.get(rows) or min(counters, default=0)
        if not table.per_row or since <= self.born or context.repeating:
            return False
        if last and (last.since, last.table.rows) == (since, rows):
            if compatible(last.conditions, context.conditions):
                return _made_from_same(last.table, table)
        self.appended = _Appended(since, context.conditions, table.with_rows(rows))
        return False

    def items(self, interp: Interpreter) -> Items:
        return self.content

    def inner(self) -> Sequence[Value]:
        return self.content.all

    def mapped(self, change: Callable[[Value], Value]) -> Value:
        items = self.content
        known, rest = tuple(map(change, items.known)), items.rest and change(items.rest)
        if known == items.known and rest is items.rest:
            return self
        return Seq(items._replace(known=known, rest=rest), self.kind)

    def history(self, interp: Interpreter) -> Node | None:
        return history_within(interp, self)

    def own_history(self, interp: Interpreter) -> Node | None:
        return self.content.history

    def influenced(self, interp: Interpreter, node: Node) -> Value:
        items = self.content
        if self.kind == "tuple" and items.rest is None:
            shallow = (
                item if type(item) is Seq else item.influenced(interp, node) for item in items.known
            )
            return tuple_of(shallow)
        return Seq(items._replace(history=merge_history(interp, items.history, node)), self.kind)

    def key(self) -> Term:
        items = self.content
        if items.complete and not any(item.is_container for item in items.known):
            return tuple(item.key() for item in items.known)
        return self

    def truth(self) -> bool | None:
        items = self.content
        return bool(items.known) if items.complete else None

    def join(self, interp: Interpreter, contents: Guarded[Items]) -> Items:
        return interp.join_items(contents)

    def signature(self, content: Items | None = None) -> Hashable:
        return None


def _sections(items: Items, key: Value) -> Data | None:
    """`parts[k]` or `parts[:k]` for an unknown k, where the parts are one table cut into pieces."""
    if isinstance(key, Number):
        bounds: tuple[SymbolicInt | None, SymbolicInt | None] = (
            key.as_symbolic(),
            key.as_symbolic() + ONE,
        )
    elif isinstance(key, Slice) and key.constant() is None:
        bounds = key.bounds()
    else:
        return None
    tables = [item.content for item in items.known if type(item) is Data]
    if len(tables) < 2 or len(tables) != len(items.all):
        return None
    first, whole = tables[0], tables[0].rows.parent
    if whole is None or not all(
        each.rows.interval and each.rows.parent is whole and each.columns is first.columns
        for each in tables
    ):
        return None
    # The pieces are in row order, so using piece indices as row positions preserves disjointness.
    return Data(first.with_rows(whole.slice(*bounds)))


def _made_from_same(a: Table, b: Table) -> bool:
    """Whether two values come from the same columns. Two fields of one row are no copies."""

    def roots(table: Table) -> set[Node]:
        nodes = upstream(table.columns.nodes, stop=(Kind.COLUMN, Kind.APPLY))
        return {
            node
            for node in nodes
            if node.kind is Kind.COLUMN
            or (node.kind is Kind.SOURCE and node.rows in table.rows.sources)
        }

    return bool(roots(a)) and roots(a) == roots(b)


def _is_bag(items: Items) -> bool:
    """Whether these are constants whose places were lost, by sorting or by a join."""
    return not items.exact and all(type(item) is Const for item in items.known)


def past_item_limit(interp: Interpreter, values: Sequence[Value]) -> Value:
    """What stands for the items that a container has no room for."""
    if all(type(value) is Const for value in values):
        texts = any(isinstance(constant(each), str) for each in values)
        return Unknown(Reason.LIMIT, generic=True) if texts else Number()
    # Their join would give each the history of all.
    interp.widen(f"a collection has more than {limits.CONTAINER_ITEMS} items", values)
    return Unknown(Reason.LIMIT)


def tuple_of(values: Iterable[Value]) -> Seq:
    return Seq(Items(tuple(values)), "tuple")


def list_of(values: Iterable[Value]) -> Seq:
    return Seq(Items(tuple(values)))


def many(value: Value) -> Seq:
    """A list of unknown length."""
    return Seq(Items(rest=value))


def with_rest(interp: Interpreter, items: Items, value: Value) -> Items:
    return items._replace(rest=value if items.rest is None else interp.any_of([items.rest, value]))


def some_of(interp: Interpreter, items: Items) -> Items:
    """An unknown share of the items, and so of the rows that they stand for."""
    return items._replace(rest=narrowed_rest(interp, items, PartitionKind.UNKNOWN), exact=False)


def narrowed_rest(interp: Interpreter, items: Items, kind: PartitionKind) -> Value | None:
    """The summary item, once the code at this site has sorted or filtered its rows."""
    site = interp.site()
    return items.rest and map_rows(items.rest, lambda t: t.with_rows(t.rows.narrow(kind, site)))


def chained(interp: Interpreter, first: Items, second: Items) -> Items:
    history = merge_history(interp, first.history, second.history)
    exact = first.exact and second.exact
    if len(first.known) + len(second.known) > limits.CONTAINER_ITEMS:
        kept, lost = (
            first.known[: limits.CONTAINER_ITEMS],
            (*first.all[limits.CONTAINER_ITEMS :], *second.all),
        )
        return Items(kept, past_item_limit(interp, lost), history=history)
    if first.rest is None:
        return Items(first.known + second.known, second.rest, exact, history)
    if all(type(item) is Const for item in second.known) and second.rest is None:
        return Items(first.known + second.known, first.rest, False, history)
    return Items(first.known, interp.any_of((first.rest, *second.all)), exact, history)


def unpacked(interp: Interpreter, value: Value, count: int) -> list[Value]:
    """The values that `a, b, ... = value` binds."""
    if type(value) is UnionValue:
        pairs = list(zip(value.options, value.conditions, strict=True))
        fitting = [pair for pair in pairs if _may_have_length(pair[0], count)] or pairs
        paths = [(partial(_as_tuple, interp, option, count), each) for option, each in fitting]
        return list((interp.fork(paths) or NONE).items(interp).known)
    own = value.unpack(interp, count)
    if own is not None:
        return own
    items = value.items(interp)
    if items.known and _is_bag(items):
        return [interp.any_of(items.all)] * count
    if items.rest is None and len(items.known) == count:
        return list(items.known)
    missing = range(count - len(items.known))
    return [*items.known[:count], *(items.rest or interp.unknown() for _ in missing)]


def _may_have_length(value: Value, count: int) -> bool:
    return type(value) is not Seq or not value.content.complete or len(value.content.known) == count


def _as_tuple(interp: Interpreter, value: Value, count: int) -> Seq:
    return tuple_of(unpacked(interp, value, count))


def collected(interp: Interpreter, value: Value, since: int = 0, thins: bool = True) -> Value:
    """The summary item of a list, created at time `since`, that gets `value` each iteration.

    With `thins`, the iterations that take another branch add no row.
    """
    inside = (
        interp.context.conditions[interp.context.open_loop.conditions :]
        if interp.context.open_loop
        else ()
    )

    def over_all_iterations(table: Table) -> Table:
        if table.per_row and interp.is_one_row(table.rows, since):
            return table
        rows = table.rows.over_loop()
        if rows is not table.rows:
            table = table.but(rows=rows, per_row=True)
            if rows.cut and rows.cut.partition.kind is PartitionKind.WINDOWING:
                columns = table.columns.map(
                    lambda node: interp.add_node(Kind.EARLIER, (node,), rows)
                )
                table = table.with_columns(columns)
        if table.per_row and inside and thins:
            cuts = [
                interp.graph.partition(
                    PartitionKind.RANDOM if each.branch.alternates else PartitionKind.UNKNOWN,
                    each.branch,
                ).side(each.outcome)
                for each in inside
            ]
            table = table.with_rows(rows.take_all(cuts))
        return table

    return map_tables(value, over_all_iterations)


def extend(interp: Interpreter, seq: Seq, values: Value) -> None:
    added = values.items(interp)
    if interp.context.open_loop and seq.born < interp.context.open_loop.began and added.all:
        added = Items(
            rest=collected(interp, interp.any_of(added.all), seq.born), history=added.history
        )
    interp.heap.write(seq, chained(interp, seq.content, added))
