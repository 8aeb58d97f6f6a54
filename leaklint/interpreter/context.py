"""The context of the code being run: enclosing branches, loops and limits."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from leaklint.dataflow.nodes import CHOSEN, Node
from leaklint.dataflow.rows import Branch, PathCondition, as_alternatives
from leaklint.interpreter.heap import State
from leaklint.interpreter.scope import Variable

if TYPE_CHECKING:
    from leaklint.dataflow.rows import LoopCounter, Rows
    from leaklint.interpreter.allowance import Allowance
    from leaklint.interpreter.core import Interpreter


class Exits:
    """The heap states of the jumps, such as `return` or `break`, that share one target."""

    __slots__ = ("branch", "mark", "states", "tests_bound")

    def __init__(self, interp: Interpreter) -> None:
        self.mark = interp.heap.mark()
        self.states: list[State] = []
        self.tests_bound = False
        self.branch: Branch | None = None
        """Set once the states are joined, with an outcome for each."""

    def take(self, interp: Interpreter) -> None:
        self.states.append(interp.heap.changes(self.mark))
        self.tests_bound |= any(last.branch.tests_bound for last in interp.context.conditions[-1:])

    def arrive(
        self, interp: Interpreter, fell_through: bool, dead: Collection[Variable] = ()
    ) -> bool:
        """Join the jumps with the fall-through path. Returns whether the target is reached."""
        if not self.states:
            return fell_through
        if fell_through:
            self.take(interp)
        for state in self.states:
            for variable in dead:
                state.pop(variable, None)
        interp.heap.undo(self.mark)
        self.branch = Branch()
        self.branch.tests_bound = self.tests_bound
        interp.heap.merge(interp, self.mark, as_alternatives(self.states, self.branch))
        return True


class OpenLoop(NamedTuple):
    """A loop that is not unrolled."""

    began: int
    conditions: int
    """The number of path conditions at its entry."""


@dataclass(slots=True)
class Context:
    """The defaults are those of the top level."""

    conditions: tuple[PathCondition, ...] = ()
    """The path conditions of the undecided branches that lead here."""
    guard: Node | None = None
    """The history of those branches' tests."""
    under_missing_test: bool = False
    """This code is under a test of whether a row's value is missing."""
    loop: tuple[Exits, Exits] | None = None
    """Where `break` and `continue` lead."""
    handlers: Exits | None = None
    """Where `raise` leads, inside a `try` of the current function."""
    open_loop: OpenLoop | None = None
    loop_began: int | None = None
    nodes_before_loop: int = 0
    """The size of the graph when the innermost loop began."""
    unrolled: int = 1
    """The product of the iteration counts of the enclosing unrolled loops."""
    repeating: bool = False
    """This is a second or later iteration of a loop that is not unrolled."""
    iterating: dict[Rows | LoopCounter, int] = field(default_factory=dict)
    """The rows and counters that enclosing loops iterate over, and when each loop began."""
    allowance: Allowance | None = None

    @property
    def choice(self) -> Node | None:
        """The guard, if scores decide whether this code runs."""
        guard = self.guard
        return guard if guard is not None and guard.taint & CHOSEN else None
