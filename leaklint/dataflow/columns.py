"""A table's columns, each mapped to the node that last made it. The schema may be unknown."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from leaklint import limits
from leaklint.dataflow.nodes import GraphBuilder, Kind, Label, Node


@dataclass(eq=False, slots=True, repr=False, kw_only=True)
class Mix(Node):
    """A value that depends on every column of a table."""

    columns: Columns


_NONE: frozenset[Label] = frozenset()


class Position(NamedTuple):
    """The label of a column that is known only by its position."""

    number: int
    among: frozenset[Label] = _NONE
    """The columns that were dropped before counting."""


class Member(str):
    """The name of an attribute or item of an unknown value: one column, or a table of many."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class _Unnamed:
    """The nth column without a name. Equal across branches, so that a join adds no columns."""

    number: int


class Columns:
    """Immutable. With no `rest`, `named` lists every column in order."""

    __slots__ = ("certain", "dropped", "named", "only", "rest", "taint")

    def __init__(
        self,
        named: dict[Label, Node],
        rest: Node | None = None,
        dropped: frozenset[Label] = _NONE,
        certain: bool = True,
    ) -> None:
        self.named = named
        self.rest = rest
        """Stands for all the columns that are neither named nor dropped."""
        self.dropped = dropped
        self.certain = certain
        """False once any of these columns may be gone."""
        taint, node = 0 if rest is None else rest.taint, None
        for node in named.values():
            taint |= node.taint
        self.taint: int = taint
        self.only: Node | None = node if rest is None and len(named) == 1 else None
        """The node of the only column, if there is just one."""

    @staticmethod
    def open(rest: Node) -> Columns:
        return Columns({}, rest)

    @property
    def nodes(self) -> tuple[Node, ...]:
        named = tuple(self.named.values())
        return named if self.rest is None else (*named, self.rest)

    @property
    def empty(self) -> bool:
        return self.rest is None and not self.named

    @property
    def listed(self) -> bool:
        """Whether the columns and their order are all known."""
        return self.rest is None and self.certain and Member not in map(type, self.named)

    @property
    def label(self) -> Label:
        return next(iter(self.named)) if self.only else None

    def mixed(self, builder: GraphBuilder, kind: Kind = Kind.COMBINE) -> Node:
        """A new node for a value that depends on all of these columns."""
        return builder.add(Mix(kind, builder.site(), self.nodes, columns=self))

    def node(self, builder: GraphBuilder) -> Node:
        """A single node for all these columns, reusing an existing one where possible."""
        if self.rest is not None and not self.named and not self.dropped and self.certain:
            return self.rest
        return self.only or self.mixed(builder)

    def get(self, builder: GraphBuilder, label: Label) -> Node:
        if label in self.named:
            return self.named[label]
        if self.rest is not None:
            return builder.column(self.rest, label)
        # An unknown name must have been made or renamed by code that was not analysed.
        unnamed = tuple(node for name, node in self.named.items() if not isinstance(name, str))
        return builder.add_node(Kind.OPAQUE, unnamed or (self.nodes if self.only else ()))

    def label_at(self, number: int) -> Label:
        if self.listed and -len(self.named) <= number < len(self.named) and not self.only:
            return list(self.named)[number]
        return Position(number, self.dropped)

    def select(self, builder: GraphBuilder, labels: Iterable[Label]) -> Columns:
        return Columns({label: self.get(builder, label) for label in labels})

    def put(self, builder: GraphBuilder, changes: dict[Label, Node]) -> Columns:
        named = self.named | changes
        dropped = self.dropped.difference(changes) if self.dropped else _NONE
        return Columns(named, self.rest, dropped, self.certain).limited(builder, changes)

    def limited(self, builder: GraphBuilder, newest: dict[Label, Node]) -> Columns:
        if len(self.named) <= limits.NAMED_COLUMNS:
            return self
        # Copying ever wider tables would be quadratic. Merging the older columns would give each
        # the history of all, so they are forgotten.
        builder.widen(f"a table has more than {limits.NAMED_COLUMNS:,} named columns", self.nodes)
        return Columns(dict(newest), builder.add_node(Kind.OPAQUE, ()), certain=False)

    def drop(self, labels: Sequence[Label]) -> Columns:
        named = {label: node for label, node in self.named.items() if label not in labels}
        # A column dropped by position or by an unknown name could be any of the named ones, and
        # so could one that was thought to be gone.
        sure = all(isinstance(label, str) and label not in self.dropped for label in labels)
        dropped = self.dropped.union(labels) if self.rest is not None else _NONE
        return Columns(named, self.rest, dropped, self.certain and sure)

    def some(self) -> Columns:
        """An unknown subset."""
        return Columns(self.named, self.rest, self.dropped, False) if self.certain else self

    def unordered(self, builder: GraphBuilder) -> Columns:
        """The same columns, in an unknown order."""
        rest = self.rest or builder.add_node(Kind.OPAQUE, ())
        return self if self.only else Columns(self.named, rest, self.dropped, self.certain)

    def map(self, change: Callable[[Node], Node]) -> Columns:
        named = {label: change(node) for label, node in self.named.items()}
        rest = None if self.rest is None else change(self.rest)
        return Columns(named, rest, self.dropped, self.certain)

    def changed_by(self, builder: GraphBuilder, influence: Node | None) -> Columns:
        if influence is None:
            return self
        return self.map(lambda node: builder.add_node(Kind.CHANGE, (node, influence)))

    def may_have(self, label: Label) -> bool:
        return label in self.named or (self.rest is not None and label not in self.dropped)


def stacked(builder: GraphBuilder, parts: Sequence[Columns]) -> Columns:
    """The columns of a row-wise concatenation, or of a join of tables from several branches."""
    first = parts[0]
    if all(part is first for part in parts):
        return first
    if all(part.only for part in parts):
        return Columns({first.label: phi(builder, [node for part in parts for node in part.nodes])})
    named: dict[Label, Node] = {}
    for part in parts:
        named |= part.named
    # Usually the parts are one table with a few columns changed.
    labels = {label for part in parts for label, _ in named.items() ^ part.named.items()}
    for label in [label for label in named if label in labels]:
        named[label] = phi(
            builder, [part.get(builder, label) for part in parts if part.may_have(label)]
        )
    rests = [part.rest for part in parts if part.rest is not None]
    dropped = _NONE.union(*(part.dropped for part in parts))
    certain = all(part.certain for part in parts) and all(
        part.may_have(label) for part in parts for label in labels if label in dropped or not rests
    )
    return Columns(
        named, phi(builder, rests) if rests else None, dropped.difference(named), certain
    ).limited(builder, {})


def side_by_side(builder: GraphBuilder, parts: Sequence[Columns]) -> Columns:
    named: dict[Label, Node] = {}
    unnamed = map(_Unnamed, count())
    for part in parts:
        for label, node in part.named.items():
            clashes = label in named and named[label] is not node
            named[next(unnamed) if clashes or not isinstance(label, str) else label] = node
    opened = [part for part in parts if part.rest is not None]
    certain = all(part.certain for part in parts)
    rest = phi(builder, [part.rest for part in opened if part.rest]) if opened else None
    dropped = _NONE.union(*(part.dropped for part in opened)).difference(named)
    return Columns(named, rest, dropped, certain).limited(builder, {})


def phi(builder: GraphBuilder, nodes: Sequence[Node]) -> Node:
    distinct = tuple(dict.fromkeys(nodes))
    return distinct[0] if len(distinct) == 1 else builder.add_node(Kind.PHI, distinct)
