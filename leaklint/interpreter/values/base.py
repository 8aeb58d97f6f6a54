"""The values that the interpreter computes with, and the simplest kinds of them."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple, TypeGuard

from leaklint import limits
from leaklint.dataflow.nodes import Label
from leaklint.dataflow.rows import PathCondition, SymbolicInt, Term
from leaklint.dataflow.table import merge_history

if TYPE_CHECKING:
    from leaklint.dataflow.columns import Columns
    from leaklint.dataflow.nodes import Node
    from leaklint.interpreter.core import Interpreter


class Items(NamedTuple):
    """What iterating over a value gives."""

    known: tuple[Value, ...] = ()
    rest: Value | None = None
    """A summary item that represents any number of further items."""
    exact: bool = True
    """False if some of the known items may be absent."""
    history: Node | None = None
    """The history of whatever chose these items."""

    @property
    def all(self) -> tuple[Value, ...]:
        return self.known if self.rest is None else (*self.known, self.rest)

    @property
    def complete(self) -> bool:
        return self.rest is None and self.exact


class Value:
    """Anything a Python expression can evaluate to. By default, nothing is known about it."""

    __slots__ = ()
    is_container = False
    """It is a list, a tuple, a set or a dictionary."""

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return opaque(self.history(interp))

    def has(self, name: str) -> bool | None:
        """Whether it has an attribute, if that is known."""
        return None

    def set_attribute(self, interp: Interpreter, name: str, value: Value) -> None:
        pass

    def delete_attribute(self, interp: Interpreter, name: str) -> None:
        pass

    def method(self, call: Call, name: str) -> Value:
        return self.attribute(call.interp, name).call(call)

    def call(self, call: Call) -> Value:
        return call.interp.libraries.unknown_call(call, self)

    def item(self, interp: Interpreter, key: Value) -> Value:
        return interp.libraries.look_up(interp, opaque(self.history(interp)), key)

    def set_item(self, interp: Interpreter, key: Value, value: Value) -> None:
        pass

    def delete_item(self, interp: Interpreter, key: Value) -> None:
        pass

    def items(self, interp: Interpreter) -> Items:
        return Items(rest=opaque(self.history(interp), generic=True))

    def unpack(self, interp: Interpreter, count: int) -> list[Value] | None:
        """The parts of `a, b = self`, where they are not simply the items."""
        return None

    def inner(self) -> Sequence[Value]:
        """The values that this one holds."""
        return ()

    def held(self) -> Sequence[Value]:
        """As `inner`, but also for an object that holds data and is no container."""
        return self.inner()

    def mapped(self, change: Callable[[Value], Value]) -> Value:
        """A copy of this container with `change` applied to each item, or itself if none change."""
        return self

    def rebuilt(self, change: Callable[[Value], Value]) -> Value:
        """Like `mapped`, but also for objects that hold data and are not containers."""
        return self.mapped(change)

    def history(self, interp: Interpreter) -> Node | None:
        """A single node for all that this value was computed from."""
        return None

    def own_history(self, interp: Interpreter) -> Node | None:
        """The history without that of the values inside."""
        return self.history(interp)

    def influenced(self, interp: Interpreter, node: Node) -> Value:
        """This value with a control dependence on `node`, which chose it from among others."""
        return self

    def key(self) -> Term:
        """Equal only for values that are surely equal."""
        return self

    def as_symbolic(self) -> SymbolicInt:
        """This value as a size or a position."""
        key = self.key()
        return key if isinstance(key, SymbolicInt) else SymbolicInt.unknown(key)

    def truth(self) -> bool | None:
        return None

    def signature(self) -> Hashable:
        """What must stop changing before a loop has reached its fixed point."""
        return type(self).__name__


class Listed(NamedTuple):
    """The setting of a list's item. Such items are names, which code picks out by comparing."""

    within: Term
    number: int


class Const(Value):
    __slots__ = ("setting", "value")

    def __init__(self, value: object, setting: Term = None) -> None:
        self.value = value
        self.setting = setting
        """The option or setting that it is. Another run may differ, so it decides no test."""

    def attribute(self, interp: Interpreter, name: str) -> Value:
        if name == "value":
            return self  # It is a member of an enumeration.
        # A string has none of these, so a settings class or a parser has made it a path.
        if not isinstance(self.value, (str, PurePosixPath)):
            return Unknown()
        path = PurePosixPath(self.value)
        if name == "parent":
            return Const(Parents(path).above(1))
        if name in ("name", "stem", "suffix"):
            return Const(getattr(path, name), self.setting)
        return Parents(path) if name == "parents" else Unknown()

    def undecided(self) -> Value:
        """The value as a test sees it."""
        return self if self.setting is None else Unknown(Reason.NOT_GIVEN, self.setting)

    def method(self, call: Call, name: str) -> Value:
        return call.interp.builtin_method(call, self, name)

    def influenced(self, interp: Interpreter, node: Node) -> Value:
        return (ColumnNames if isinstance(self.value, str) else Statistic)(node, self.key())

    def key(self) -> Term:
        value = self.value
        return SymbolicInt.of(value) if type(value) is not str and is_number(value) else value

    def truth(self) -> bool | None:
        is_name = self.value and isinstance(self.value, (str, PurePosixPath))
        return bool(self.value) if self.setting is None or is_name else None

    def signature(self) -> Hashable:
        return self.value if isinstance(self.value, bool) else type(self.value).__name__


@dataclass(slots=True, eq=False)
class Parents(Value):
    """The `parents` of a `Path`."""

    path: PurePosixPath

    def item(self, interp: Interpreter, key: Value) -> Value:
        number = constant(key)
        is_near = isinstance(number, int) and 0 <= number < limits.STRING_LENGTH
        return Const(self.above(number + 1)) if isinstance(number, int) and is_near else Unknown()

    def above(self, levels: int) -> PurePosixPath:
        """The working directory is `.`, and has parents too."""
        return PurePosixPath(posixpath.normpath(self.path.joinpath(*[".."] * levels)))


_NUMBERS = (int, float)


def is_number(value: object) -> TypeGuard[float]:
    """Whether a constant is finite and small enough to count rows with."""
    return isinstance(value, _NUMBERS) and abs(value) < limits.LARGEST_NUMBER


NONE = Const(None)
NEVER = Const(None)
"""The result of a call that never returns."""
TRUE = Const(True)


class Opaque(Value):
    """A value without rows whose content is not known. Its subclass says what is known of it."""

    __slots__ = ("excluded", "generic", "node", "substrings", "term")

    def __init__(
        self,
        node: Node | None = None,
        term: Term = None,
        *,
        generic: bool = False,
        excluded: frozenset[Label] = frozenset(),
        substrings: frozenset[str] = frozenset(),
    ) -> None:
        self.node = node
        """What it was computed from."""
        self.term = term
        self.generic = generic
        """It represents each item of a collection in turn, as a loop variable does."""
        self.excluded = excluded
        """The columns that it surely does not name, if it is used as a key."""
        self.substrings = substrings
        """If non-empty, each name in it contains one of these: `f"lag_{n}"` has "lag_"."""

    def alike(self, node: Node | None, *, generic: bool = False) -> Opaque:
        """Another value of this kind, such as an attribute of it, with the given history."""
        return opaque(node, generic=generic, excluded=self.excluded)

    def without(self, names: Iterable[Label], *, generic: bool | None = None) -> Opaque:
        """The same value, now known to name none of these columns."""
        rest = self.alike(self.node, generic=self.generic if generic is None else generic)
        rest.excluded, rest.substrings = self.excluded.union(names), self.substrings
        return rest

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return interp.libraries.opaque_attribute(self, name)

    def method(self, call: Call, name: str) -> Value:
        return call.interp.libraries.opaque_method(call, self, name)

    def item(self, interp: Interpreter, key: Value) -> Value:
        return interp.libraries.look_up(interp, self, key)

    def items(self, interp: Interpreter) -> Items:
        return Items(rest=self.without((), generic=True))

    def history(self, interp: Interpreter) -> Node | None:
        return self.node

    def influenced(self, interp: Interpreter, node: Node) -> Value:
        return self.alike(merge_history(interp, self.node, node), generic=self.generic)

    def key(self) -> Term:
        return self if self.term is None else self.term

    def signature(self) -> Hashable:
        return self.node.taint if self.node else 0


class Reason(Enum):
    """Why a value is unknown."""

    NOT_MODELLED = "it comes from an operation that is not followed"
    NOT_GIVEN = "it is an argument that is not in sight"
    NOT_SET = "it is an option that has no value"
    EXTERNAL = "it comes from code that is not in sight"
    VARIES = "it differs between paths"
    LIMIT = "it is past a limit"


class Unknown(Opaque):
    """Nothing that was learned from data went into it."""

    __slots__ = ("reason",)

    def __init__(
        self, reason: Reason = Reason.NOT_MODELLED, term: Term = None, *, generic: bool = False
    ) -> None:
        super().__init__(None, term, generic=generic)
        self.reason = reason

    def alike(self, node: Node | None, *, generic: bool = False) -> Opaque:
        return opaque(node, generic=generic, excluded=self.excluded, reason=self.reason)


class Statistic(Opaque):
    """It was computed from data, as a mean, a fitted parameter or a score is."""

    __slots__ = ()
    node: Node


class Condition(Opaque):
    """The undecided result of a test. After `name != "id"`, `excluded` holds "id"."""

    __slots__ = ("compared", "outcomes", "subject")

    def __init__(
        self,
        node: Node | None = None,
        term: Term = None,
        *,
        subject: Term = None,
        compared: frozenset[Label] | None = None,
        excluded: frozenset[Label] = frozenset(),
        outcomes: tuple[PathCondition, PathCondition] | None = None,
    ) -> None:
        super().__init__(node, term, excluded=excluded)
        self.outcomes = outcomes
        """Where it is true and where it is false, if an earlier branch decides that."""
        self.subject = subject
        """What is tested, if the test does nothing but compare it with some values."""
        self.compared = compared
        """Those values, for `==` and `in`. The negation excludes them."""


class ColumnNames(Opaque):
    """Names of columns, such as `df.columns`, or statistics that are labelled by them."""

    __slots__ = ("all_of", "among")

    def __init__(
        self,
        node: Node | None = None,
        term: Term = None,
        *,
        generic: bool = False,
        excluded: frozenset[Label] = frozenset(),
        substrings: frozenset[str] = frozenset(),
        all_of: Columns | None = None,
        among: tuple[str, ...] = (),
    ) -> None:
        super().__init__(node, term, generic=generic, excluded=excluded, substrings=substrings)
        self.among = among
        """If there are any, it holds no other names than these."""
        self.all_of = all_of
        """If set, it holds the names of all these columns, except the excluded ones."""

    def alike(self, node: Node | None, *, generic: bool = False) -> ColumnNames:
        return ColumnNames(node, generic=generic, excluded=self.excluded)

    def without(self, names: Iterable[Label], *, generic: bool | None = None) -> ColumnNames:
        return ColumnNames(
            self.node,
            generic=self.generic if generic is None else generic,
            excluded=self.excluded.union(names),
            substrings=self.substrings,
            all_of=self.all_of,
            among=self.among,
        )


def opaque(
    history: Node | None,
    term: Term = None,
    *,
    generic: bool = False,
    excluded: frozenset[Label] = frozenset(),
    substrings: frozenset[str] = frozenset(),
    reason: Reason = Reason.NOT_MODELLED,
) -> Opaque:
    """A statistic with this history, or an unknown value if there is none."""
    value = (
        Statistic(history, term, generic=generic)
        if history
        else Unknown(reason, term, generic=generic)
    )
    value.excluded, value.substrings = excluded, substrings
    return value


@dataclass(slots=True, eq=False)
class External(Value):
    """A module, class or function from outside the project, known by its qualified name."""

    name: str

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return interp.external(f"{self.name}.{name}")

    def call(self, call: Call) -> Value:
        return call.interp.call_external(call, self.name)

    def item(self, interp: Interpreter, key: Value) -> Value:
        return interp.libraries.external_item(interp, self.name, key)

    def key(self) -> Term:
        return External, self.name


class _NotConstant:
    """What `constant` gives for a value that is not one."""


NOT_CONSTANT = _NotConstant()


def constant(value: Value | None, default: object = None) -> object:
    """A value's Python constant, `default` if the value is absent, or else `NOT_CONSTANT`."""
    if value is None:
        return default
    return value.value if type(value) is Const else NOT_CONSTANT


def is_none(value: Value | None) -> bool:
    return value is None or (type(value) is Const and value.value is None)


def history_of(interp: Interpreter, values: Iterable[Value]) -> Node | None:
    return merge_history(
        interp, *[value.history(interp) for value in values if type(value) is not Const]
    )


@dataclass(slots=True)
class Call:
    interp: Interpreter
    args: list[Value]
    keywords: dict[str, Value] = field(default_factory=dict)
    spread: Value | None = None
    """Represents further arguments, from a `*` or `**` of something unknown."""

    optional: dict[Value, Value] | None = None
    """The `Maybe` of each argument that may be None. Without it, the caller is a library model."""

    @property
    def values(self) -> list[Value]:
        values = [*self.args, *self.keywords.values()]
        return values if self.spread is None else [*values, self.spread]

    def get(self, position: int | None, *names: str) -> Value | None:
        """An argument by position or by any of its names. An explicit `None` counts as absent."""
        if position is not None and position < len(self.args):
            return None if is_none(value := self.args[position]) else value
        for name in names if self.keywords else ():
            if name in self.keywords:
                return None if is_none(value := self.keywords[name]) else value
        return None

    def argument(self, position: int | None, *names: str) -> Value:
        """Like `get`, but an absent argument gives a starred statistic, or else an `Unknown`."""
        starred = self.spread if position is not None and type(self.spread) is Statistic else None
        return self.get(position, *names) or starred or Unknown(Reason.NOT_GIVEN)

    def constant(self, position: int | None, *names: str, default: object = None) -> object:
        value = self.get(position, *names)
        return NOT_CONSTANT if value is None and self.spread else constant(value, default)

    def with_first(self, value: Value) -> Call:
        return Call(self.interp, [value, *self.args], self.keywords, self.spread, self.optional)

    def without_first(self) -> Call:
        return Call(self.interp, self.args[1:], self.keywords, self.spread)


def substrings_of(values: Sequence[Value]) -> frozenset[str]:
    """Strings such that each of these names contains at least one. Empty if unknown."""
    texts: set[str] = set()
    for value in values:
        if type(value) is Const and isinstance(value.value, str):
            texts.add(value.value)
        elif isinstance(value, Opaque) and value.substrings:
            texts |= value.substrings
        else:
            return frozenset()
    return frozenset(texts)
