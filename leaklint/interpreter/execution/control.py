"""Branches, and jumps out of loops and functions."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING

from leaklint.dataflow.graph import upstream
from leaklint.dataflow.nodes import SCORED, Kind, Node
from leaklint.dataflow.rows import SymbolicInt
from leaklint.dataflow.table import merge_history
from leaklint.interpreter.core import Nested, unnested
from leaklint.interpreter.values.base import NONE, Condition, Value
from leaklint.interpreter.values.data import Data

if TYPE_CHECKING:
    from leaklint.interpreter.core import Interpreter


Block = Callable[[], bool]
"""Runs some code, and returns whether it reached its end without a jump."""


def branch(interp: Interpreter, test: Value, then: Block, otherwise: Block) -> bool:
    truth = test.truth()
    if truth is not None:
        return then() if truth else otherwise()
    context = interp.context
    outer = context.guard, context.under_missing_test
    context.guard = merge_history(interp, context.guard, _guard(interp, test))
    context.under_missing_test |= tests_missing(test)
    ended = fork_on(
        interp, test, lambda: NONE if then() else None, lambda: NONE if otherwise() else None
    )
    context.guard, context.under_missing_test = outer
    return ended is not None


def fork_on(interp: Interpreter, test: Value, *paths: Callable[[], Value | None]) -> Value | None:
    """Run both branches of a test. The same test, or its negation, is correlated elsewhere."""
    if type(test) is Condition and test.outcomes:
        return interp.fork(list(zip(paths, test.outcomes, strict=True)))
    key, sides = test.key(), (True, False)
    while isinstance(term := unnested(key), tuple) and term[:1] in (("not",), ("~",)):
        key, sides = term[1], sides[::-1]
    match term:
        case "==", subject, str(text):
            branch = interp.condition_where(subject, text).branch
        case "==", Nested(term=("%", SymbolicInt() as place, _)), _:
            branch = interp.branch_on(key)
            branch.alternates = bool(place.counters)
        case "<" | "<=" | ">" | ">=", _, _:
            branch = interp.branch_on(key)
            branch.tests_bound = True
        case _:
            branch = interp.branch_on(key)
    return interp.fork(
        [(path, branch.outcome(side)) for path, side in zip(paths, sides, strict=True)]
    )


def tests_missing(test: Value) -> bool:
    """Whether a test asks if one row's value is missing."""
    table = test.content if type(test) is Data else None
    return bool(table and table.per_row and table.mask and table.mask.tests_missing)


def _guard(interp: Interpreter, test: Value) -> Node | None:
    history = test.history(interp)
    if history is None or not history.taint:
        return None
    if not history.taint & SCORED:
        return history
    # Comparing one score with a fixed threshold, outside a loop, is not model selection.
    behind = upstream([history], SCORED, (Kind.SCORE,))
    further_scores = islice((node for node in behind if node.kind is Kind.SCORE), 1, None)
    is_choice = interp.context.loop_began is not None or any(further_scores)
    return interp.choice(history).node if is_choice else None


def decided_by(interp: Interpreter, value: Value, test: Value) -> Value:
    """The value of a conditional expression, which depends on its test too."""
    if type(test) is Data and test.content.per_row:
        return interp.libraries.operate(interp, "if", (value, test))
    guard = _guard(interp, test)
    return value.influenced(interp, guard) if guard and guard.taint & SCORED else value
