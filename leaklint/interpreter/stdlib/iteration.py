"""The functions that measure, build, walk and order collections."""

from __future__ import annotations

from collections.abc import Sequence

from leaklint import limits
from leaklint.dataflow.nodes import SCORED, Node
from leaklint.dataflow.rows import ONE, ZERO, SymbolicInt
from leaklint.dataflow.table import Form, merge_history
from leaklint.interpreter.core import Interpreter
from leaklint.interpreter.execution.classes import Instance
from leaklint.interpreter.execution.container_methods import dictionary, reordered
from leaklint.interpreter.stdlib.handlers import Handler, handles
from leaklint.interpreter.values.base import (
    NONE,
    Call,
    Const,
    Items,
    Opaque,
    Unknown,
    Value,
    constant,
    history_of,
    is_number,
)
from leaklint.interpreter.values.contents import tables_in
from leaklint.interpreter.values.data import Data, length_of
from leaklint.interpreter.values.mappings import Map
from leaklint.interpreter.values.numbers import Number, Range, counter
from leaklint.interpreter.values.sequences import Seq, SeqKind, chained, list_of, some_of, tuple_of


def length(interp: Interpreter, value: Value) -> Value:
    if type(value) is Data:
        return Number(length_of(value.content))
    if type(value) is Range and value.constant(limits.UNROLLED_RANGE) is None:
        return Number((value.stop - value.start) / value.stride)
    if isinstance(value, Instance) and value.defines("__len__"):
        return value.run(Call(interp, []), "__len__")
    if not isinstance(value, Instance):
        items = value.items(interp)
        if items.complete:
            return Const(len(items.known))
        rows = [table.rows for table in tables_in(items.rest or NONE) if table.per_row]
        if rows:
            return Number(rows[0].length)
    return Number(SymbolicInt.unknown(("len", value.key())))


@handles("len")
def _len(call: Call) -> Value:
    return length(call.interp, call.args[0])


@handles("range")
def _range(call: Call) -> Value:
    bounds = [value.as_symbolic() for value in call.args[:2]]
    start, stop = bounds if len(bounds) == 2 else (ZERO, bounds[0])
    return Range(start, stop, call.args[2].as_symbolic() if len(call.args) > 2 else ONE)


def _collection(kind: SeqKind) -> Handler:
    def build(call: Call) -> Value:
        if not call.args:
            return Seq(Items(), kind)
        value = call.args[0]
        if type(value) is Range:
            numbers = value.constant(limits.LISTED_RANGE)
            if numbers is None:
                positions = call.interp.libraries.call(call, "builtins.range")
                return Seq(positions.items(call.interp), kind)
            return list_of(map(Const, numbers))
        if kind == "set" and any(
            t.form not in (Form.INDEX, Form.FRAME) and not t.is_unknown for t in tables_in(value)
        ):
            return Seq(call.interp.libraries.call(call, "builtins.set").items(call.interp), kind)
        return Seq(value.items(call.interp), kind)

    return build


handles("list", "iter", "collections.deque", needs=0)(_collection("list"))
handles("tuple", needs=0)(_collection("tuple"))
handles("set", "frozenset", needs=0)(_collection("set"))
handles("dict", "collections.OrderedDict", needs=0)(dictionary)


@handles("collections.defaultdict", needs=0)
def _defaultdict(call: Call) -> Value:
    return Map({}, call.get(0))


@handles("next")
def _next(call: Call) -> Value:
    iterator = call.args[0]
    items = iterator.items(call.interp)
    if type(iterator) is Seq and items.complete and len(items.known) > 1:
        call.interp.heap.write(iterator, items._replace(known=items.known[1:]))
    return items.all[0] if items.all else Unknown()


@handles("enumerate")
def _enumerate(call: Call) -> Value:
    interp = call.interp
    items, start = call.args[0].items(interp), call.constant(1, "start", default=0)
    numbers = (
        Const(start + n) if isinstance(start, int) else Number() for n in range(len(items.known))
    )
    known = tuple(map(tuple_of, zip(numbers, items.known, strict=True)))
    stop = length(interp, Seq(items)).as_symbolic()
    rest = items.rest and tuple_of((counter(ZERO, stop), items.rest))
    return Seq(Items(known, rest, items.exact, items.history))


@handles("zip", "itertools.zip_longest", needs=0)
def _zip(call: Call) -> Value:
    interp = call.interp
    if call.spread is not None:
        # `zip(*pairs)` turns a list of pairs into a pair of lists.
        pair = interp.any_of([*call.args, call.spread])
        if type(pair) is Seq and pair.content.complete:
            return list_of(Seq(Items(rest=item)) for item in pair.content.known)
        return Seq(Items(rest=Seq(Items(rest=pair))))
    lists = [value.items(interp) for value in call.args]
    lengths = [len(items.known) for items in lists if items.rest is None]
    history = merge_history(interp, *[items.history for items in lists])
    if not lengths:
        place = object()
        row = tuple_of(interp.pick(items.all, place) for items in lists)
        return Seq(Items(rest=row, history=history))
    places = (
        tuple_of(items.all[min(n, len(items.all) - 1)] for items in lists)
        for n in range(min(lengths))
    )
    return Seq(Items(tuple(places), exact=all(items.exact for items in lists), history=history))


@handles("itertools.product")
def _product(call: Call) -> Value:
    lists = [value.items(call.interp).all or (Unknown(),) for value in call.args]
    return Seq(Items(rest=tuple_of(map(call.interp.pick, lists))))


@handles("itertools.chain")
def _chain(call: Call) -> Value:
    items = Items()
    for value in call.args:
        items = chained(call.interp, items, value.items(call.interp))
    return Seq(items)


@handles("map", needs=2)
def _map(call: Call) -> Value:
    interp, function = call.interp, call.args[0]
    items = _zip(call.without_first()).items(interp)
    return starmap(interp, function, items)


@handles("itertools.starmap", needs=2)
def _starmap(call: Call) -> Value:
    return starmap(call.interp, call.args[0], call.args[1].items(call.interp))


def starmap(interp: Interpreter, function: Value, items: Items) -> Value:
    known = tuple(interp.invoke(function, *each.items(interp).all) for each in items.known)
    if items.rest is None:
        return Seq(items._replace(known=known))
    with interp.for_each(items.rest):
        rest = interp.invoke(function, *items.rest.items(interp).all)
    return Seq(items._replace(known=known, rest=rest))


@handles("filter", "itertools.filterfalse", "itertools.takewhile", "itertools.dropwhile", needs=2)
def _filter(call: Call) -> Value:
    return Seq(some_of(call.interp, call.args[1].items(call.interp)))


@handles("itertools.compress")
def _compress(call: Call) -> Value:
    return Seq(some_of(call.interp, call.args[0].items(call.interp)))


@handles("itertools.islice", needs=2)
def _islice(call: Call) -> Value:
    span = call.interp.call_external(call.without_first(), "builtins.slice")
    return Seq(call.args[0].items(call.interp)).item(call.interp, span)


@handles("reversed")
def _reversed(call: Call) -> Value:
    return Seq(reordered(call.interp, call.args[0].items(call.interp), reverses=True))


@handles("sorted")
def _sorted(call: Call) -> Value:
    interp = call.interp
    items = call.args[0].items(interp)
    ordered = Seq(reordered(interp, items))
    # A ranking of names or statistics depends on what they are ranked by. Sorting rows does not.
    history = None if tables_in(Seq(items)) else _deciding(call)
    if history and not history.taint & SCORED:
        return ordered.influenced(interp, history)
    return _by_score(call, ordered) or ordered


def _extreme(name: str) -> Handler:
    def pick(call: Call) -> Value:
        interp = call.interp
        numbers = [number for value in call.args if is_number(number := constant(value))]
        if len(numbers) == len(call.args) > 1:
            return Const(min(numbers) if name == "min" else max(numbers))
        options = call.args if len(call.args) > 1 else call.args[0].items(interp).all
        if isinstance(call.args[0], Opaque) and len(call.values) == 1:
            options = ()  # A single result, such as a curve, is not a list of candidates.
        chosen = _by_score(call, interp.pick(options)) if options else None
        return chosen or interp.libraries.call(call, f"builtins.{name}")

    return pick


handles("min")(_extreme("min"))
handles("max")(_extreme("max"))


def _deciding(call: Call) -> Node | None:
    """The history of what `sorted`, `min` or `max` compares."""
    interp, key = call.interp, call.keywords.get("key")
    deciders: Sequence[Value] = call.args
    if key is not None and (candidates := call.args[0].items(interp).all):
        deciders = [interp.invoke(key, interp.pick(candidates))]
    return history_of(interp, deciders)


def _by_score(call: Call, picked: Value) -> Value | None:
    """`picked`, marked as chosen by a score, or None if no score decides the choice."""
    interp, history = call.interp, _deciding(call)
    choice = interp.choice(history).node if history and history.taint & SCORED else None
    return picked.influenced(interp, choice) if choice else None
