"""Lists, tuples, sets, ranges and dictionaries."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from leaklint.flow.amounts import ONE, Amount, Counter
from leaklint.flow.data import Data
from leaklint.flow.divisions import By
from leaklint.flow.heap import Slot, tick
from leaklint.flow.steps import CHOSEN, Kind, Step
from leaklint.flow.table import Table, both
from leaklint.flow.values import (
    Const,
    Derived,
    Either,
    Items,
    Number,
    Slice,
    Value,
    constant,
)

if TYPE_CHECKING:
    from leaklint.flow.call import Call
    from leaklint.flow.divisions import Cut
    from leaklint.flow.machine import Machine

_DEEPEST = 3
_MOST_KNOWN = 500
_MOST_UNROLLED_TURNS = 3

SeqKind = Literal["list", "tuple", "set"]
Entries = dict[Hashable, tuple[Value, Value]]


class Seq(Slot[Items], Value):
    __slots__ = ("as_data", "kind")

    def __init__(self, items: Items, kind: SeqKind = "list") -> None:
        self.content = items
        self.born = tick()
        self.kind = kind
        self.as_data: tuple[Items, Table] | None = None
        """The rows that these items were given when they were last used as data."""

    def attribute(self, m: Machine, name: str) -> Value:
        return self if name == "values" else Derived(self.history(m))

    def method(self, call: Call, name: str) -> Value:
        return call.m.builtin_method(call, self, name)

    def item(self, m: Machine, key: Value) -> Value:
        items = self.content
        index = constant(key)
        if isinstance(index, int) and (items.rest is None or index >= 0):
            if -len(items.known) <= index < len(items.known):
                return items.known[index]
        if (section := _sections(items, key)) is not None:
            m.graph.cut_sites.setdefault(section.content.rows, m.site())
            return list_of([section]) if isinstance(key, Slice) else section
        if isinstance(key, Slice):
            return Seq(self._slice(key), self.kind)
        if isinstance(key, Data) and not key.content.plain:
            return m.world.look_up(m, self, key)
        if type(key) is Derived and (key.names or key.excluded) and not key.generic:
            if not (key.step and key.step.marks & CHOSEN):  # A mask over an array of names.
                kept = tuple(item for item in items.known if item.key() not in key.excluded)
                exact = items.exact and bool(key.excluded) and key.step is None
                return Seq(Items(kept, items.rest, exact, both(m, items.history, key.step)))
        picked = m.any_of(items.all) if items.all else Derived()
        if isinstance(key, Number):
            start = key.amount()
            return map_rows(picked, lambda t: t.with_rows(t.rows.slice(start, start + ONE)))
        history = key.history(m)
        return picked.influenced(m, history) if history else picked

    def _slice(self, key: Slice) -> Items:
        items = self.content
        if items.rest is None:
            known = key.constant()
            return (
                items._replace(known=items.known[known]) if known else items._replace(exact=False)
            )
        rest = map_rows(items.rest, lambda t: t.with_rows(t.rows.slice(*key.bounds())))
        return items._replace(rest=rest, exact=False)

    def set_item(self, m: Machine, key: Value, value: Value) -> None:
        items, index = self.content, constant(key)
        if isinstance(index, int) and -len(items.known) <= index < len(items.known):
            known = list(items.known)
            known[index] = value
            m.heap.write(self, items._replace(known=tuple(known)))
        else:
            m.heap.write(self, with_rest(m, items, collected(m, value)))

    def delete_item(self, m: Machine, key: Value) -> None:
        items, index = self.content, constant(key)
        if (
            isinstance(index, int)
            and items.rest is None
            and -len(items.known) <= index < len(items.known)
        ):
            gone = index % len(items.known)
            m.heap.write(self, items._replace(known=items.known[:gone] + items.known[gone + 1 :]))
        else:
            m.heap.write(self, items._replace(exact=False))

    def append(self, m: Machine, value: Value) -> None:
        items = self.content
        if m.guard and type(value) in (Const, Derived):
            items = items._replace(history=both(m, items.history, m.guard))
        if m.open_loop is not None and self.born < m.open_loop.began:
            skipped = m.loop is None or any(exits.states for exits in m.loop)
            exact = items.exact and len(m.arms) == m.open_loop.arms and not skipped
            items = items._replace(exact=exact)
            items = with_rest(m, items, collected(m, value, self.born))
        elif items.rest is not None or len(items.known) > _MOST_KNOWN:
            items = with_rest(m, items, value)
        else:
            items = items._replace(known=(*items.known, value))
        m.heap.write(self, items)

    def items(self, m: Machine) -> Items:
        return self.content

    def history(self, m: Machine) -> Step | None:
        return _history_within(m, self)

    def influenced(self, m: Machine, step: Step) -> Value:
        items = self.content
        if self.kind == "tuple" and items.rest is None:
            shallow = (
                item if type(item) is Seq else item.influenced(m, step) for item in items.known
            )
            return tuple_of(shallow)
        return Seq(items._replace(history=both(m, items.history, step)), self.kind)

    def key(self) -> Hashable:
        items = self.content
        if items.complete and not any(isinstance(item, Seq | Map) for item in items.known):
            return tuple(item.key() for item in items.known)
        return self

    def truth(self) -> bool | None:
        items = self.content
        return bool(items.known) if items.complete else None

    def join(self, m: Machine, contents: Sequence[Items], arms: Sequence[Cut]) -> Items:
        return m.join_items(contents, arms)

    def signature(self, content: Items | None = None) -> Hashable:
        return None


def _sections(items: Items, key: Value) -> Data | None:
    """`parts[k]` or `parts[:k]` for an unknown k, where the parts are one table cut into pieces."""
    if isinstance(key, Number):
        bounds: tuple[Amount | None, Amount | None] = key.amount(), key.amount() + ONE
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
    # Pieces lie in the order of rows, so counting them as rows keeps the same ones apart.
    return Data(first.with_rows(whole.slice(*bounds)))


class Map(Slot[Entries], Value):
    """A dictionary. An entry whose key is unknown may stand for many."""

    __slots__ = ("factory",)

    def __init__(self, entries: Entries, factory: Value | None = None) -> None:
        super().__init__(entries)
        self.factory = factory
        """What makes the value for a missing key."""

    def method(self, call: Call, name: str) -> Value:
        return call.m.builtin_method(call, self, name)

    def get(self, key: Hashable) -> Value | None:
        return self.content[key][1] if key in self.content else None

    @property
    def complete(self) -> bool:
        return all(type(key) is Const for key, _ in self.content.values())

    def item(self, m: Machine, key: Value) -> Value:
        if isinstance(key, Either):
            return key.each(m, lambda option: self.item(m, option))
        if isinstance(key, Data) and not key.content.plain and key.key() not in self.content:
            return m.world.look_up(m, self, key)
        value = self.get(key.key())
        if (
            value is None
            and self.factory
            and (self.complete if type(key) is Const else not self.content)
        ):
            value = m.invoke(self.factory)
            self.set_item(m, key, value)
            if type(value) is Seq:
                value.born = self.born
        elif value is None:
            entries = self.content.values()
            possible = [v for k, v in entries if type(key) is not Const or type(k) is not Const]
            value = m.one_of(possible) if possible else m.unknown()
        history = key.history(m) if type(key) is Derived else None
        return value.influenced(m, history) if history else value

    def set_item(self, m: Machine, key: Value, value: Value) -> None:
        if len(self.content) > _MOST_KNOWN:
            key = Derived(term=Map)
        m.heap.write(self, self.content | {key.key(): (key, value)})

    def delete_item(self, m: Machine, key: Value) -> None:
        m.heap.write(self, {k: entry for k, entry in self.content.items() if k != key.key()})

    def view(self, m: Machine, part: Callable[[Value, Value], Value]) -> Items:
        entries = self.content.values()
        known = tuple(part(key, value) for key, value in entries if type(key) is Const)
        others = [part(key, value) for key, value in entries if type(key) is not Const]
        return Items(known, m.any_of(others) if others else None)

    def items(self, m: Machine) -> Items:
        return self.view(m, lambda key, _: key)

    def history(self, m: Machine) -> Step | None:
        return _history_within(m, self)

    def influenced(self, m: Machine, step: Step) -> Value:
        entries = self.content.items()
        return Map(
            {k: (key, v if type(v) is Map else v.influenced(m, step)) for k, (key, v) in entries}
        )

    def truth(self) -> bool | None:
        return None if self.content else False

    def join(self, m: Machine, contents: Sequence[Entries], arms: Sequence[Cut]) -> Entries:
        return m.join_entries(contents, arms)

    def signature(self, content: Entries | None = None) -> Hashable:
        return None


@dataclass(slots=True, eq=False)
class Range(Value):
    start: Amount
    stop: Amount
    stride: Amount = ONE

    def constant(self, most: int) -> range | None:
        start, stop, stride = self.start.constant, self.stop.constant, self.stride.constant
        if start is None or stop is None or not int(stride or 0):
            return None
        numbers = range(int(start), int(stop), int(stride or 0))
        return None if numbers[most:] else numbers

    def items(self, m: Machine) -> Items:
        numbers = self.constant(_MOST_UNROLLED_TURNS)
        if numbers is not None:
            return Items(tuple(map(Const, numbers)))
        return Items(rest=counter(self.start, self.stop, self.stride))

    def key(self) -> Hashable:
        return Range, self.start, self.stop, self.stride


def counter(start: Amount, stop: Amount, stride: Amount = ONE) -> Number:
    return Number(Amount.unknown(Counter(start, stop, stride)))


def tuple_of(values: Iterable[Value]) -> Seq:
    return Seq(Items(tuple(values)), "tuple")


def list_of(values: Iterable[Value]) -> Seq:
    return Seq(Items(tuple(values)))


def many(value: Value) -> Seq:
    """A list of unknown length."""
    return Seq(Items(rest=value))


def dict_of(values: dict[str, Value]) -> Map:
    return Map({name: (Const(name), value) for name, value in values.items()})


def with_rest(m: Machine, items: Items, value: Value) -> Items:
    return items._replace(rest=value if items.rest is None else m.any_of([items.rest, value]))


def chained(m: Machine, first: Items, second: Items) -> Items:
    history = both(m, first.history, second.history)
    exact = first.exact and second.exact
    if len(first.known) + len(second.known) > _MOST_KNOWN:
        return Items((), m.any_of((*first.all, *second.all)), history=history)
    if first.rest is None:
        return Items(first.known + second.known, second.rest, exact, history)
    if all(type(item) is Const for item in second.known) and second.rest is None:
        return Items(first.known + second.known, first.rest, False, history)
    return Items(first.known, m.any_of((first.rest, *second.all)), exact, history)


def unpacked(m: Machine, value: Value, count: int) -> list[Value]:
    """The values that `a, b, ... = value` binds."""
    if type(value) is Either:
        joined = value.each(m, lambda option: tuple_of(unpacked(m, option, count)))
        return list(joined.items(m).known)
    own = value.unpack(m, count)
    if own is not None:
        return own
    items = value.items(m)
    if items.rest is None and len(items.known) == count:
        return list(items.known)
    missing = range(count - len(items.known))
    return [*items.known[:count], *(items.rest or m.unknown() for _ in missing)]


def parts(value: Value, depth: int = 0) -> Iterator[Value]:
    """A value and everything inside it."""
    yield value
    if depth < _DEEPEST:
        if type(value) is Seq:
            inner: Iterable[Value] = value.content.all
        elif type(value) is Map:
            inner = (part for entry in value.content.values() for part in entry)
        elif type(value) is Either:
            inner = value.options
        else:
            return
        for item in inner:
            if type(item) is not Const:
                yield from parts(item, depth + 1)


def _history_within(m: Machine, container: Value) -> Step | None:
    steps = (
        part.content.history if type(part) is Seq else part.history(m)
        for part in parts(container)
        if not isinstance(part, Map | Either)
    )
    return both(m, *steps)


def tables_in(value: Value) -> list[Table]:
    return [part.content for part in parts(value) if type(part) is Data]


def map_tables(value: Value, change: Callable[[Table], Table], depth: int = 0) -> Value:
    """A value of the same shape, with each table in it changed."""
    if type(value) is Data:
        table = change(value.content)
        return value if table is value.content else Data(table)
    if depth < _DEEPEST and type(value) is Seq:
        items = value.content
        known = tuple(map_tables(item, change, depth + 1) for item in items.known)
        rest = items.rest and map_tables(items.rest, change, depth + 1)
        if known != items.known or rest is not items.rest:
            return Seq(items._replace(known=known, rest=rest), value.kind)
    if depth < _DEEPEST and type(value) is Map and tables_in(value):
        entries = value.content.items()
        return Map({k: (key, map_tables(v, change, depth + 1)) for k, (key, v) in entries})
    return value


def map_rows(value: Value, change: Callable[[Table], Table]) -> Value:
    """Change the tables in a list's item that stand for the list's own rows."""
    return map_tables(value, lambda table: change(table) if table.single else table)


def collected(m: Machine, value: Value, since: int = 0) -> Value:
    """What a loop leaves in a list, which was made at a time, by adding this value on each turn."""
    conditions = m.arms[m.open_loop.arms :] if m.open_loop else ()

    def over_all_turns(table: Table) -> Table:
        if table.single and m.is_one_row(table.rows, since):
            return table
        rows = table.rows.swept()
        if rows is not table.rows:
            table = table._replace(rows=rows, single=True)
            if rows.cut and rows.cut.division.by is By.WINDOWING:
                columns = table.columns.map(lambda step: m.step(Kind.EARLIER, (step,), rows))
                table = table.with_columns(columns)
        if table.single and conditions:
            cuts = [m.graph.division(By.UNKNOWN, arm.division).side(arm.side) for arm in conditions]
            table = table.with_rows(rows.take_all(cuts))
        return table

    return map_tables(value, over_all_turns)
