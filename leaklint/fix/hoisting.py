"""Evaluates at an earlier statement what a split depends on."""

from __future__ import annotations

import ast
import re

from leaklint.dataflow.rows import Rows
from leaklint.dataflow.table import Form
from leaklint.fix.observing import Event, State, unchanged
from leaklint.fix.plan import Plan, atom
from leaklint.fix.refusal import NoFix
from leaklint.fix.syntax import LOOPS, SCOPES, Code, argument, assigned, callee, names_in
from leaklint.interpreter.api import Const, Map, Number, Seq
from leaklint.libraries.io.example_sets import Bunch

_PURE = {"astype", "copy", "drop", "to_numpy", "array", "asarray", "ravel", "reshape", "len", "int"}
_SPARSE = "Vectorizer|OneHotEncoder|sparse|TfidfTransformer|fetch_rcv1|20newsgroups_vectorized"
_DRAWS = re.compile(r"random\.|seed\w*\(|sample\(|shuffle\(|split\(|\.fit\w*\(")


def anchor_for(plan: Plan, event: Event, at: Event) -> Event:
    """The statement in the block of `event` above which it must run, to come before `at`."""
    if event.last < at.number:
        return event
    anchor: Event | None = at
    block = plan.code.block(event.statement)
    while anchor and not (anchor.outer is event.outer and anchor.statement in block):
        anchor = anchor.outer
    if anchor and block.index(anchor.statement) <= block.index(event.statement):
        return anchor
    if at.stack is not event.stack:
        raise NoFix("the step and the split are in different functions")
    raise NoFix("the split is in a loop or a branch that the step is outside of")


def require_no_exit(code: Code, first: ast.stmt, split: ast.stmt) -> None:
    """A split that moves up must not pass a guard, such as one against too few rows."""
    passed = code.between(first, split)
    for each in (node for statement in passed for node in ast.walk(statement)):
        if isinstance(each, (ast.Return, ast.Break, ast.Continue)):
            kinds = SCOPES if isinstance(each, ast.Return) else LOOPS
            left = next(outer for outer in code.around(each) if isinstance(outer, kinds))
            if left in code.around(split):
                raise NoFix(f"{code.place(each)} may skip the split")


def require_no_dormant_change(plan: Plan, first: Event, cut: Event) -> None:
    """Code that a constant switches off, as in `if DEBUG: df = df.head()`, may be switched on."""
    code, ran = plan.code, {each.statement for each in plan.run.events}
    start, end = code.order(first.statement), code.order(cut.statement)
    for name in (name for name, state in cut.before.items() if state.table):
        for use in code.names.get(name, ()):
            statement, call = code.statement(use), code.method_on(use)
            changes = isinstance(use.ctx, ast.Store) or (call and argument(call, None, "inplace"))
            is_between = start < code.order(use) < end and code.scope(use) is code.scope(
                cut.statement
            )
            if changes and is_between and statement not in ran:
                raise NoFix(f"{code.place(use)} would change `{name}` if it were switched on")


def require_same_draws(plan: Plan, anchor: Event, event: Event) -> None:
    """Under a global seed, what draws at random must keep its turn."""
    passed = (each.statement for each in plan.run.events[anchor.number : event.number])
    drawing = next(filter(_draws, passed), None)
    if drawing and plan.code.mentions(r"seed\w*\("):
        place = plan.code.place(drawing)
        raise NoFix(f"{place} may draw random numbers, which would change the split")


def _draws(statement: ast.stmt) -> bool:
    return bool(_DRAWS.search(ast.unparse(statement)))


def holder(plan: Plan, rows: Rows, at: Event) -> str:
    """An expression for a table that has these rows."""
    names = [
        name
        for name, state in at.before.items()
        if state.table and state.table.rows is rows and not state.table.per_row
        and (state.table.form in (Form.FRAME, Form.SERIES, Form.INDEX) or _is_dense(plan, state))
    ]  # fmt: skip
    used = {name.id for name in names_in(at.statement)}
    if names:
        return min(names, key=lambda name: (name not in used, name.startswith("_")))
    for node, state in at.values.items():
        is_part = isinstance(node, ast.Subscript) or (
            _is_in_bunch(node, at) and _is_dense(plan, state)
        )
        if state.table and state.table.rows is rows and is_part:
            if all(name.id in at.before for name in names_in(node) if name.id != "len"):
                return plan.text(node)
    raise NoFix("no variable holds the rows that are split at this point")


def _is_in_bunch(node: ast.AST, at: Event) -> bool:
    """`iris.data`."""
    owner = at.values.get(node.value) if isinstance(node, ast.Attribute) else None
    return owner is not None and isinstance(owner.value, Bunch)


def _is_dense(plan: Plan, state: State) -> bool:
    """`len` fails on a sparse matrix."""
    return not plan.code.mentions(_SPARSE) or (
        state.table is not None and state.table.form is Form.ARRAY
    )


def bring(plan: Plan, node: ast.expr, event: Event, at: Event) -> str:
    """An expression that gives at `at` what `node` gave at `event`.

    Data is spelled out by its definition. Other definitions move up, since they may be random.
    """
    replaced: dict[ast.AST, str] = {}
    pending: list[ast.AST] = [node]
    while pending:
        each = pending.pop()
        if isinstance(each, ast.Name):
            if (text := _name(plan, each, event, at)) != each.id:
                replaced[each] = text
        elif not _is_same_column(each, event, at):
            pending += ast.iter_child_nodes(each)
    return plan.text(node, replaced)


def _is_same_column(node: ast.AST, event: Event, at: Event) -> bool:
    """`df["y"]`, where only other columns of `df` have changed."""
    match node:
        case ast.Subscript(ast.Name(name), ast.Constant(str(label))) | ast.Attribute(
            ast.Name(name), label
        ):
            old, new = (
                each.before[name].table if name in each.before else None for each in (at, event)
            )
            column = event.table(node)
            if old and new and column and old.rows is new.rows and column.columns.label == label:
                a, b = old.columns, new.columns
                return a.may_have(label) and a.named.get(label, a.rest) is b.named.get(
                    label, b.rest
                )
    return False


def _name(plan: Plan, name: ast.Name, event: Event, at: Event) -> str:
    code, state = plan.code, event.before.get(name.id)
    obstacle = NoFix(f"the split depends on `{name.id}`, which is not known yet at the step")
    if unchanged(state, at.before.get(name.id)) or name.id in plan.moved:
        if state and not code.qualified(name) and _may_change_unseen(code, name, state, at):
            raise obstacle
        return name.id
    if state and state.table and _only_counts(plan, name):
        return holder(plan, state.table.rows, at)
    if qualified := code.qualified(name):
        return plan.need(qualified, at.statement, name.id)
    defined = plan.run.definition(name.id, event)
    if not (state and defined):
        raise obstacle
    if not isinstance(statement := defined.statement, ast.Assign) or defined.last < at.number:
        raise obstacle
    value = assigned(statement, name.id)
    calls = {callee(each) for each in ast.walk(value or statement) if isinstance(each, ast.Call)}
    if state.table and state.table.form is not Form.INDEX and value and calls <= _PURE:
        if defined.after[name.id].table and not _draws(statement):
            return atom(bring(plan, value, defined, at))
    bound = [each.id for target in statement.targets for each in names_in(target)]
    is_plain = all(isinstance(t, (ast.Name, ast.Tuple)) for t in statement.targets)
    is_data = (
        state.table and state.table.form not in (Form.INDEX, Form.UNKNOWN) and not state.table.mask
    )
    if not is_plain or is_data:
        raise obstacle
    anchor = anchor_for(plan, defined, at)
    passed = code.between(anchor.statement, statement)
    for use in (use for each in bound for use in code.names[each]):
        in_function = code.scope(use) is not code.scope(statement) and name.id in anchor.before
        if in_function or code.beside(use, statement) in passed:
            raise obstacle
    if _draws(statement) and "random_state" not in ast.unparse(statement):
        require_same_draws(plan, anchor, defined)
    targets = " = ".join(map(plan.source, statement.targets))
    text = f"{targets} = {bring(plan, statement.value, defined, anchor)}"
    plan.insert_before(anchor.statement, *plan.take(statement, text))
    plan.moved |= dict.fromkeys(bound, defined)
    return name.id


def _may_change_unseen(code: Code, name: ast.Name, state: State, at: Event) -> bool:
    """Whether an object that the interpreter does not model, such as a generator, is touched."""
    if isinstance(state.value, (Const, Number, Seq, Map)) or (
        state.table and not state.table.is_unknown
    ):
        return False
    for use in code.names[name.id]:
        parent = code.parent[use]
        is_read = isinstance(getattr(parent, "ctx", None), ast.Load) and not code.method_on(use)
        is_passed = code.order(at.statement) <= code.order(use) < code.order(code.statement(name))
        if is_passed and not is_read:
            return True
    return False


def _only_counts(plan: Plan, name: ast.Name) -> bool:
    """Whether only the number of a table's rows is read."""
    parent = plan.code.parent[name]
    if isinstance(parent, ast.Call):
        return callee(parent) in ("len", "split") and parent.args[:1] == [name]
    outer = plan.code.parent.get(parent)
    return isinstance(outer, ast.Subscript) and ast.unparse(outer) == f"{name.id}.shape[0]"
