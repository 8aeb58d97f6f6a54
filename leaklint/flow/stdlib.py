"""Python's built-in functions and standard library, as far as they move values around."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from leaklint.flow.amounts import ZERO, Amount
from leaklint.flow.call import Call
from leaklint.flow.classes import Class, Factory, Instance, Super
from leaklint.flow.container_methods import dictionary, reordered
from leaklint.flow.containers import (
    Map,
    Range,
    Seq,
    SeqKind,
    chained,
    counter,
    list_of,
    tables_in,
    tuple_of,
)
from leaklint.flow.data import Data
from leaklint.flow.functions import Bound
from leaklint.flow.scope import Namespace
from leaklint.flow.steps import SCORED
from leaklint.flow.table import Form
from leaklint.flow.text import concatenated, joined_path
from leaklint.flow.values import (
    NEVER,
    NONE,
    Const,
    Derived,
    External,
    Items,
    Number,
    Slice,
    Value,
    constant,
    history_of,
    is_number,
)

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

Handler = Callable[[Call], Value]
STANDARD: dict[str, Handler] = {}
_MOST_LISTED = 64


def _handles(*names: str, needs: int = 1) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        for name in names:
            STANDARD[name if "." in name else f"builtins.{name}"] = lambda call: (
                handler(call) if len(call.args) >= needs else Derived()
            )
        return handler

    return register


def length(m: Machine, value: Value) -> Value:
    if type(value) is Data:
        table = value.content
        return Number(None if table.single else table.rows.length)
    if isinstance(value, Instance) and value.defines("__len__"):
        return value.run(Call(m, []), "__len__")
    if not isinstance(value, Instance):
        items = value.items(m)
        if items.complete:
            return Const(len(items.known))
        rows = [table.rows for table in tables_in(items.rest or NONE) if table.single]
        if rows:
            return Number(rows[0].length)
    return Number(Amount.unknown(("len", value.key())))


@_handles("len")
def _len(call: Call) -> Value:
    return length(call.m, call.args[0])


@_handles("range")
def _range(call: Call) -> Value:
    bounds = [value.amount() for value in call.args[:2]]
    stride = call.constant(2, default=1)
    start, stop = bounds if len(bounds) == 2 else (ZERO, bounds[0])
    return Range(start, stop, stride if isinstance(stride, int) else None)


@_handles("slice")
def _slice(call: Call) -> Value:
    return Slice(*call.args[:3]) if len(call.args) > 1 else Slice(stop=call.args[0])


@_handles("int", "float", "round", "math.floor", "math.ceil")
def _number(call: Call) -> Value:
    value = call.args[0]
    if type(value) is not Const:
        return value
    whole = is_number(value.value) and call.m.site().callee() != "float" and len(call.args) == 1
    return Const(int(value.value)) if whole else value  # type: ignore[call-overload]


@_handles("str", "os.fspath")
def _str(call: Call) -> Value:
    value = call.args[0]
    return concatenated(call.m, [value]) if type(value) is Const else value


def _collection(kind: SeqKind) -> Handler:
    def build(call: Call) -> Value:
        if not call.args:
            return Seq(Items(), kind)
        value = call.args[0]
        if type(value) is Range:
            numbers = value.constant(_MOST_LISTED)
            if numbers is None:
                return Seq(call.m.world.call(call, "builtins.range").items(call.m), kind)
            return list_of(map(Const, numbers))
        if kind == "set" and any(
            t.form not in (Form.INDEX, Form.FRAME) and not t.plain for t in tables_in(value)
        ):
            return Seq(call.m.world.call(call, "builtins.set").items(call.m), kind)
        return Seq(value.items(call.m), kind)

    return build


_handles("list", "iter", "collections.deque", needs=0)(_collection("list"))
_handles("tuple", needs=0)(_collection("tuple"))
_handles("set", "frozenset", needs=0)(_collection("set"))
_handles("dict", "collections.OrderedDict", needs=0)(dictionary)


@_handles("collections.defaultdict", needs=0)
def _defaultdict(call: Call) -> Value:
    return Map({}, call.get(0))


@_handles("next")
def _next(call: Call) -> Value:
    items = call.args[0].items(call.m).all
    return items[0] if items else Derived()


@_handles("enumerate")
def _enumerate(call: Call) -> Value:
    m = call.m
    items, start = call.args[0].items(m), call.constant(1, "start", default=0)
    numbers = (
        Const(start + n) if isinstance(start, int) else Number() for n in range(len(items.known))
    )
    known = tuple(map(tuple_of, zip(numbers, items.known, strict=True)))
    stop = length(m, Seq(items)).amount()
    rest = items.rest and tuple_of((counter(ZERO, stop), items.rest))
    return Seq(Items(known, rest, items.exact, items.history))


@_handles("zip", "itertools.zip_longest", needs=0)
def _zip(call: Call) -> Value:
    m = call.m
    if call.spread is not None:
        # `zip(*pairs)` turns a list of pairs into a pair of lists.
        pair = m.any_of([*call.args, call.spread])
        if type(pair) is Seq and pair.content.complete:
            return list_of(Seq(Items(rest=item)) for item in pair.content.known)
        return Seq(Items(rest=Seq(Items(rest=pair))))
    lists = [value.items(m) for value in call.args]
    lengths = [len(items.known) for items in lists if items.rest is None]
    history = history_of(m, [Derived(items.history) for items in lists])
    if not lengths:
        return Seq(Items(rest=tuple_of(m.any_of(items.all) for items in lists), history=history))
    places = (
        tuple_of(items.all[min(n, len(items.all) - 1)] for items in lists)
        for n in range(min(lengths))
    )
    return Seq(Items(tuple(places), exact=all(items.exact for items in lists), history=history))


@_handles("itertools.product")
def _product(call: Call) -> Value:
    lists = [value.items(call.m).all or (Derived(),) for value in call.args]
    return Seq(Items(rest=tuple_of(map(call.m.any_of, lists))))


@_handles("itertools.chain")
def _chain(call: Call) -> Value:
    items = Items()
    for value in call.args:
        items = chained(call.m, items, value.items(call.m))
    return Seq(items)


@_handles("map", needs=2)
def _map(call: Call) -> Value:
    m, function = call.m, call.args[0]
    items = _zip(call.without_first()).items(m)
    results = [m.invoke(function, *each.items(m).known) for each in items.all]
    rest = None if items.rest is None else results.pop()
    return Seq(items._replace(known=tuple(results), rest=rest))


@_handles("filter", needs=2)
def _filter(call: Call) -> Value:
    return Seq(call.args[1].items(call.m)._replace(exact=False))


@_handles("sorted", "reversed")
def _sorted(call: Call) -> Value:
    m = call.m
    ordered = Seq(reordered(m, call.args[0].items(m)))
    return _by_score(call, ordered) or ordered


def _extreme(name: str) -> Handler:
    def pick(call: Call) -> Value:
        m = call.m
        numbers = [constant(value) for value in call.args]
        if len(numbers) > 1 and all(map(is_number, numbers)):
            return Const({"min": min, "max": max}[name](numbers))  # type: ignore[type-var]
        options = call.args if len(call.args) > 1 else call.args[0].items(m).all
        chosen = _by_score(call, m.any_of(options)) if options else None
        return chosen or m.world.call(call, f"builtins.{name}")

    return pick


_handles("min")(_extreme("min"))
_handles("max")(_extreme("max"))


def _by_score(call: Call, picked: Value) -> Value | None:
    """What is picked, if scores decide it."""
    m, key = call.m, call.keywords.get("key")
    deciders: Sequence[Value] = call.args
    if key is not None and (candidates := call.args[0].items(m).all):
        deciders = [m.invoke(key, m.any_of(candidates))]
    history = history_of(m, deciders)
    choice = m.choice(history).step if history and history.marks & SCORED else None
    return picked.influenced(m, choice) if choice else None


@_handles("print", needs=0)
def _print(call: Call) -> Value:
    for value in call.args:
        call.m.use(value)
    return NONE


@_handles("isinstance", needs=2)
def _isinstance(call: Call) -> Value:
    value, kind = call.args[:2]
    if isinstance(value, Instance) and isinstance(kind, Class):
        return Const(kind in value.of.order)
    if isinstance(kind, External) and kind.name in ("builtins.str", "builtins.list"):
        if type(value) is Const:
            return Const(kind.name == f"builtins.{type(value.value).__name__}")
        if type(value) is Seq:
            return Const(kind.name == f"builtins.{value.kind}")
    return Derived()


@_handles("sys.exit", "exit", "quit", "os._exit", needs=0)
def _exit(call: Call) -> Value:
    return NEVER


@_handles("hasattr", needs=2)
def _hasattr(call: Call) -> Value:
    owner, name = call.args[0], constant(call.args[1])
    if isinstance(owner, Instance) and isinstance(name, str) and owner.model is None:
        return Const(owner.has(name))
    return Derived()


@_handles("callable", "issubclass", "id", "repr", "dir", needs=0)
def _fact(call: Call) -> Value:
    return Derived()


@_handles("type")
def _type(call: Call) -> Value:
    return call.args[0].of if isinstance(call.args[0], Instance) else Derived()


@_handles("getattr", needs=2)
def _getattr(call: Call) -> Value:
    owner, name = call.args[0], constant(call.args[1])
    if len(call.args) > 2 and _hasattr(call).truth() is False:
        return call.args[2]
    return owner.attribute(call.m, name) if isinstance(name, str) else call.m.unknown()


@_handles("setattr", needs=3)
def _setattr(call: Call) -> Value:
    if isinstance(name := constant(call.args[1]), str):
        call.args[0].set_attribute(call.m, name, call.args[2])
    return NONE


@_handles("super", needs=0)
def _super(call: Call) -> Value:
    frame = call.m.frame
    if frame is None or not isinstance(frame.receiver, Instance):
        return Derived()
    named = call.get(0)
    return Super(frame.receiver, named if isinstance(named, Class) else frame.function.owner)


@_handles("functools.partial")
def _partial(call: Call) -> Value:
    return Bound(call.args[0], call.without_first())


@_handles("functools.reduce", needs=2)
def _reduce(call: Call) -> Value:
    items = [*call.args[2:], *call.args[1].items(call.m).all] or [Derived()]
    total = items[0]
    for item in items[1:] or items:
        total = call.m.invoke(call.args[0], total, item)
    return total


@_handles("functools.wraps", needs=0)
def _decorator(call: Call) -> Value:
    return External("functools.update_wrapper")


@_handles("functools.update_wrapper", "staticmethod")
def _same(call: Call) -> Value:
    return call.args[0]


@_handles("typing.cast", needs=2)
def _cast(call: Call) -> Value:
    return call.args[1]


@_handles("dataclasses.field", needs=0)
def _field(call: Call) -> Value:
    make = call.get(None, "default_factory")
    return Factory(make) if make else call.keywords.get("default") or call.m.unknown()


def _record(fields: Sequence[str]) -> Class:
    record = Class(ast.parse("class Record: pass").body[0], [], Namespace())  # type: ignore[arg-type]
    record.fields = list(fields)
    return record


@_handles("collections.namedtuple", needs=2)
def _namedtuple(call: Call) -> Value:
    text = constant(call.args[1])
    if isinstance(text, str):
        return _record(text.replace(",", " ").split())
    return _record([str(constant(name)) for name in call.args[1].items(call.m).known])


@_handles("types.SimpleNamespace", "argparse.Namespace", needs=0)
def _namespace(call: Call) -> Value:
    return _record(list(call.keywords)).call(call)


@_handles("pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath", "os.path.join", needs=0)
def _path(call: Call) -> Value:
    return joined_path(call.m, call.args)


@_handles("os.getcwd", "pathlib.Path.cwd", needs=0)
def _here(call: Call) -> Value:
    return Const(PurePosixPath())


_handles("os.path.abspath", "os.path.realpath", "os.path.normpath", "os.path.expanduser")(_same)


@_handles("os.path.dirname")
def _dirname(call: Call) -> Value:
    path = call.args[0]
    if type(path) is Const:
        return Const(posixpath.dirname(str(path.value)))
    return Derived(term=("dirname", path.key()))
