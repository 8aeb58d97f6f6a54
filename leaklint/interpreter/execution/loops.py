"""Loops: unrolled where they are short and known, otherwise run to a fixed point."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from leaklint import limits
from leaklint.dataflow.rows import SymbolicInt, now
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.context import Exits, OpenLoop
from leaklint.interpreter.execution import assignment
from leaklint.interpreter.execution.control import Block, branch
from leaklint.interpreter.scope import Scope
from leaklint.interpreter.values.base import (
    Condition,
    Const,
    Items,
    Opaque,
    Value,
    constant,
    is_number,
)
from leaklint.interpreter.values.contents import holds_whole_table, map_tables, one_at_a_time
from leaklint.interpreter.values.numbers import counter

if TYPE_CHECKING:
    from leaklint.interpreter.core import Interpreter


def loop(interp: Interpreter, items: Items, target: ast.expr | None, body: Block) -> bool:
    """Run a body for each item, assuming at least one iteration.

    Returns whether the code after the loop is reached.
    """
    context = interp.context
    outer = context.loop, context.open_loop, context.loop_began, context.unrolled
    breaks = Exits(interp)
    context.loop_began = now()
    before, context.nodes_before_loop = context.nodes_before_loop, len(interp.graph.nodes)

    def iteration(item: Value) -> bool:
        interp.spend(1)
        continues = Exits(interp)
        context.loop = breaks, continues
        if target is not None:
            assignment.assign(
                interp, target, item.influenced(interp, items.history) if items.history else item
            )
        return continues.arrive(interp, body())

    which = target or interp.syntax
    known, rest = items.known, items.rest
    if len(known) > 1 and context.unrolled * len(known) > _most_iterations(interp, known):
        known, rest = (), interp.pick(items.all)
    elif rest is not None:
        rest = one_at_a_time(interp, rest, object())
    context.unrolled *= len(known) or 1
    alive = True
    for item in known:
        alive = alive and iteration(item)
    if alive and rest is not None:
        context.open_loop = OpenLoop(breaks.mark.time, len(context.conditions))
        # A jump out of the summary iteration does not end the other iterations.
        with interp.for_each(rest):
            if _to_fixed_point(interp, partial(iteration, rest), which) > 1:
                _try_next_fold(interp, rest, iteration, breaks)
    context.loop, context.open_loop, context.loop_began, context.unrolled = outer
    context.nodes_before_loop = before
    return breaks.arrive(interp, alive)


def _most_iterations(interp: Interpreter, items: Sequence[Value]) -> int:
    """The unrolling limit. It is lower for numbers, which are mostly just hyperparameters."""
    if all(is_number(constant(item)) for item in items):
        return limits.UNROLLED_NUMBERS
    # A change to the summary of several tables would reach none of them.
    is_needed = interp.context.unrolled == 1 or any(map(holds_whole_table, items))
    return limits.UNROLLED_ITEMS if is_needed else limits.UNROLLED_NESTED_ITEMS


def _to_fixed_point(interp: Interpreter, iteration: Block, which: ast.AST) -> int:
    """Iterate until nothing changes that a later iteration could read, and return the count.

    Loops inside a repeat run once, so nested loops cost no more than the square of their depth.
    So does a loop whose repeats have already cost much, since calls multiply them as well.
    """
    repeating = interp.context.repeating
    iterations = 0
    while iterations < (1 if repeating else limits.FIXED_POINT_ITERATIONS):
        iterations += 1
        mark, before = interp.heap.mark(), interp.fuel_used
        alive = iteration()
        interp.repeats[which] += interp.fuel_used - before if iterations > 1 else 0
        if not alive or interp.heap.settled(mark):
            break
        is_costly = interp.spent + interp.fuel_used > limits.FUEL_BEFORE_FEWER_REPEATS
        if is_costly and interp.repeats[which] > limits.REPEATS_FUEL:
            break
        interp.context.repeating = True
    interp.context.repeating = repeating
    return iterations


def _try_next_fold(
    interp: Interpreter, item: Value, iteration: Callable[[Value], bool], breaks: Exits
) -> None:
    """Run one more iteration on the next fold to expose state carried over, then undo it."""

    def in_next_fold(table: Table) -> Table:
        rows = table.rows
        is_fold = table.form is Form.INDEX and not table.per_row
        if is_fold and rows.parent and rows.cut and (fold := rows.cut.partition.next_fold):
            return table.with_rows(rows.parent.take(fold.side(rows.cut.side)))
        return table

    following = map_tables(item, in_next_fold)
    if following is not item and not interp.context.repeating:
        mark, stops, interp.context.repeating = interp.heap.mark(), len(breaks.states), True
        iteration(following)
        interp.heap.undo(mark)
        del breaks.states[stops:]
        interp.context.repeating = False


def comprehend(
    interp: Interpreter, clauses: Sequence[ast.comprehension], add: Callable[[], None]
) -> None:
    def run(number: int) -> bool:
        if number == len(clauses):
            add()
            return True
        clause = clauses[number]
        items = interp.evaluate(clause.iter).items(interp)
        return loop(interp, items, clause.target, lambda: keep(clause, clause.ifs, number))

    def keep(clause: ast.comprehension, tests: Sequence[ast.expr], number: int) -> bool:
        if not tests:
            return run(number + 1)
        test = interp.evaluate_test(tests[0])
        if _excludes_names(interp, clause.target, test):
            return keep(clause, tests[1:], number)
        return branch(interp, test, lambda: keep(clause, tests[1:], number), lambda: True)

    outer, mark = interp.scope, interp.heap.mark()
    interp.scope = Scope(outer, outer.prefix)
    run(0)
    if not interp.scope.captured:
        interp.heap.forget(mark, interp.scope.born)
    interp.scope = outer


def _excludes_names(interp: Interpreter, target: ast.expr, test: Value) -> bool:
    """After `for name in columns if name != "id"`, the name is not "id".

    Returns whether that is all that the test asks.
    """
    name = interp.scope.get(target.id) if isinstance(target, ast.Name) else None
    if not (isinstance(name, Opaque) and isinstance(test, Opaque) and test.excluded):
        return False
    assignment.assign(interp, target, name.without(test.excluded))
    return type(test) is Condition and test.subject == name.key()


def forget_counts(interp: Interpreter, node: ast.While) -> list[Value]:
    """Make the integers that a `while` loop updates, as in `i += 1`, symbolic counters."""
    counters: list[Value] = []
    for name in _augmented_names(node):
        start = interp.scope.find(interp, name)
        if type(start) is Const and isinstance(start.value, int):
            counters.append(counter(start.as_symbolic(), SymbolicInt.unknown()))
            interp.scope.bind(interp, name, counters[-1])
    return counters


@lru_cache(maxsize=256)
def _augmented_names(node: ast.While) -> list[str]:
    names = []
    for inner in ast.walk(node):
        match inner:
            case ast.AugAssign(target=ast.Name(id=name)):
                names.append(name)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.BinOp(left=ast.Name(id=old))):
                names += [name] if name == old else []
    return names
