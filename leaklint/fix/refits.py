"""Gives held-out rows what the training rows learned, in the place of their own statistics."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from leaklint.dataflow.events import Learn, Predict
from leaklint.dataflow.rows import Rows, disjoint, overlap
from leaklint.dataflow.table import Form, Table
from leaklint.fix import forms
from leaklint.fix.case import Case
from leaklint.fix.observing import Event, State, unchanged
from leaklint.fix.plan import Plan
from leaklint.fix.preparation import (
    is_reindexed,
    labels_of,
    preparation,
    prepared_alike,
    same_columns,
)
from leaklint.fix.refusal import NoFix
from leaklint.fix.steps import FITS, LOCATIONS, Step, call_of, statistic_name, variable_for
from leaklint.fix.syntax import callee, names_in, receiver
from leaklint.fix.twins import twins

_NEED_CODES = r"OneHot\w*\(|Embedding|to_categorical|(?<!Gaussian)NB\b|chi2|inverse_tr|bincount"
"""What rejects the -1 of an unseen category."""


def use_training(plan: Plan, case: Case) -> None:
    if case.step is Step.FIT:
        _reuse_fit(plan, case)
        return
    fills = all(each.effect == "fill" for each in case.applications(case.learn)[:1])
    is_typical = case.step is Step.TABLE or statistic_name(case.learn) in LOCATIONS
    kept = next(_counterparts(case), None) if case.step is Step.STATISTIC else None
    if kept is None or (fills and is_typical and _training_variable(case, case.learn)):
        read_training_table(plan, case)
    else:
        _reuse_statistic(plan, case, kept, [case.learn, *twins(case)])


def _is_training(case: Case, rows: Rows) -> bool:
    return all(
        overlap(rows, each.training) and disjoint(rows, each.held) for each in case.boundaries
    )


def _has_same_columns(case: Case, training: Table, held: Table) -> bool:
    return all(same_columns(case.run, training, held, each) for each in case.boundaries)


# The statistic is computed from the training table.


def read_training_table(plan: Plan, case: Case) -> None:
    for learn in (case.learn, *twins(case)):
        event = case.run.event_of(learn)
        name = _training_variable(case, learn)
        if name is None:
            held = ast.unparse(case.data(learn))
            raise NoFix(f"no training rows in sight were prepared in the same way as `{held}`")
        forms.learn_from(plan, case, learn, partial(_renamed, name, event))
        plan.exposed |= {each.id for each in event.tables_in(case.data(learn))}


def _renamed(name: str, event: Event, node: ast.expr) -> dict[ast.AST, str]:
    return dict.fromkeys(event.tables_in(node), name)


def _training_variable(case: Case, learn: Learn) -> str | None:
    """A variable that can stand for the step's table, each time that the step runs."""
    code, call = case.code, case.group_filling(call_of(learn)) or call_of(learn)
    event = case.run.event_of(learn)
    given = call.args if learn.form == "fit" else [case.data(learn)]
    roots = {name.id for each in given for name in event.tables_in(each)}
    if len(roots) != 1 or isinstance(code.scope(call), ast.Lambda):
        return None
    (root,) = roots
    fitting = [
        name
        for name, state in event.before.items()
        if state.table
        and _is_training(case, state.table.rows)
        and code.is_own(name, code.scope(call))
        and all(_stands_for(case, each, name, root) for each in case.fits(learn))
    ]
    partner = root.replace("test", "train")
    return min(
        fitting, key=lambda name: (name != partner, "train" not in name.lower()), default=None
    )


def _stands_for(case: Case, learn: Learn, name: str, root: str) -> bool:
    run, event = case.run, case.run.event_of(learn)
    theirs, mine = event.before.get(name), event.before.get(root)
    if not (theirs and mine and theirs.table and mine.table):
        return False
    if theirs.value is mine.value:
        return True
    training, held, labels = theirs.table, mine.table, learn.reads.columns.named
    if training.form is not held.form or training.per_row or held.per_row or training.by:
        return False
    if _picks_columns(case, learn, root):
        keys = {each.label for each in learn.by}
        if not all(_has_column(case, training, held, label) for label in {*labels, *keys} - {None}):
            return False
    elif not _has_same_columns(case, training, held):
        return False
    read = learn.reads if not _reads_others(case, learn) else held
    return preparation(run, event, theirs.value, read) == preparation(run, event, mine.value, read)


def _picks_columns(case: Case, learn: Learn, root: str) -> bool:
    """Whether the step names the columns that it reads, so that the others do not matter."""
    data = case.data(learn)
    words = {getattr(each, "attr", "") for each in ast.walk(data)}
    parents = [case.code.parent[name] for name in names_in(data) if name.id == root]
    names = ("groupby", "loc", *learn.reads.columns.named)
    is_picked = all(
        isinstance(n, ast.Subscript) or getattr(n, "attr", "") in names for n in parents
    )
    is_picked &= not any(isinstance(each, ast.Slice) for each in ast.walk(data))
    return is_picked and learn.reads.columns.rest is None and words.isdisjoint(("drop", "iloc"))


def _reads_others(case: Case, learn: Learn) -> bool:
    """Whether other columns choose or group the rows, so that they must match too."""
    tests = any(isinstance(each, ast.Compare) for each in ast.walk(case.data(learn)))
    return tests or bool(learn.by and labels_of(learn.reads) is None)


def _has_column(case: Case, training: Table, held: Table, label: object) -> bool:
    if not isinstance(label, str):  # It may be any column of the held-out rows.
        return _has_same_columns(case, training, held)
    columns = training.columns
    is_read = columns.rest is not None and case.run.graph.has_column(columns.rest, label)
    is_given = label not in held.columns.named
    return label in columns.named or (columns.may_have(label) and (is_read or is_given))


# What the training rows learned above is kept in a variable.


def _counterparts(case: Case) -> Iterator[Learn]:
    """The same step on the training rows, which has always run by now. The latest is first."""
    run, code, mine = case.run, case.code, case.learn
    if len({each.rows for each in case.fits(mine)}) > 1:
        return
    for other in reversed(run.graph.all(Learn)):
        if other.serial > mine.serial or other.what != mine.what or other.site == mine.site:
            continue
        if not case.is_editable(other) or not _is_training(case, other.rows):
            continue
        call, event = call_of(other), run.event_of(other)
        if code.is_optional(call) or event.stack is not mine.stack or other.form != mine.form:
            continue
        if not code.precedes(code.statement(call), case.call) or not _is_alike(case, other, event):
            continue
        trained = [use.table for b in case.boundaries for use in b.uses if not use.on_held_side]
        if case.reaches(other, *trained):
            yield other


def _is_alike(case: Case, other: Learn, event: Event) -> bool:
    mine = case.learn
    if mine.form == "fit":
        made = [ast.dump(case.constructor(each)) for each in (mine, other)]
        if made[0] != made[1] or callee(call_of(other)) not in FITS:
            return False
    elif _outline(case.call, case.event) != _outline(call_of(other), event):
        return False
    pair = (event, case.data(other), other.reads), (case.event, case.data(mine), mine.reads)
    is_in_line = _has_same_columns(case, other.reads, mine.reads) or is_reindexed(case.run, *pair)
    return is_in_line and prepared_alike(case.run, *pair)


def _outline(node: ast.AST, event: Event) -> list[object]:
    """An expression, whichever table it reads."""
    outline: list[object] = []
    for each in ast.walk(node):
        if isinstance(each, ast.Name):
            state = event.before.get(each.id)
            outline.append(None if event.table(each) else (each.id, state and state.value.key()))
        else:
            outline.append((type(each), getattr(each, "attr", None), _literal(each)))
    return outline


def _literal(node: ast.AST) -> object:
    return node.value if isinstance(node, ast.Constant) else getattr(node, "arg", None)


def _reuse_statistic(plan: Plan, case: Case, kept: Learn, learns: list[Learn]) -> None:
    code, call, then = case.code, call_of(kept), case.run.event_of(kept)
    statement, name = code.statement(call), code.bound_to(call)
    plan.learns_by(ast.unparse(call))
    events = [case.run.event_of(each) for each in learns]
    if not (
        name and all(unchanged(then.after.get(name), each.before.get(name)) for each in events)
    ):
        columns = labels_of(kept.reads) or ()
        subject = (
            next(iter(columns)) if len(columns) == len(case.run.evaluations[call]) == 1 else "train"
        )
        name = plan.fresh(f"{subject}_{statistic_name(kept)}".lower())
        plan.insert_before(statement, f"{name} = {plan.atom(call)}")
        for each in ast.walk(statement):
            if isinstance(each, ast.Call) and ast.dump(each) == ast.dump(call):
                plan.replace(each, name)
    for learn in learns:
        own = call_of(learn)
        if ast.dump(own) != ast.dump(case.call) or not code.precedes(statement, own):
            raise NoFix(f"{code.place(own)} computes the same statistic in another way")
        if code.bound_to(own) == name:
            plan.rewrite(code.statement(own))
        else:
            plan.replace(own, name)
    plan.exposed |= {each.id for each in case.event.tables_in(case.call)}


def _reuse_fit(plan: Plan, case: Case) -> None:
    code, call = case.code, case.call
    looks_up = case.learn.what == "LabelEncoder" and callee(call) == "fit_transform"
    if not looks_up or code.mentions(_NEED_CODES):
        case.require_new_rows_fit(case.learn)
    kept = next(_counterparts(case), None)
    if kept is None:
        raise NoFix(
            f"no `{case.learn.what}` is fitted above on the same columns of the training rows"
        )
    predicted = [each.features for each in case.run.graph.all(Predict)]
    for twin in twins(case):
        if twin.form != "fit" or not case.reaches(twin, *predicted):
            raise NoFix(
                f"{code.place(twin.site.syntax)} computes the same statistic in another way"
            )
    users = _users(case, case.learn)
    fitted = _keep_fit(plan, case, kept, [case.event, *(event for _, event in users)])
    own = receiver(call)
    data = plan.text(case.data(case.learn))
    if looks_up:  # `transform` would fail on an unseen category. This gives it -1.
        if getattr(case.event.table(case.data(case.learn)), "form", None) is not Form.SERIES:
            raise NoFix("`LabelEncoder` may fail on a category that only held-out rows have")
        index = f"{plan.need('pandas', call, 'pd')}.Index({fitted}.classes_)"
        plan.replace(call, f"{index}.get_indexer({data})")
    elif callee(call) == "fit_transform":
        plan.replace(call, f"{fitted}.transform({data})")
    elif isinstance(code.parent[call], ast.Expr) or code.bound_to(call) == fitted:
        plan.rewrite(case.statement)
    else:
        plan.replace(call, fitted)
    for node, _ in users:
        if ast.unparse(node) == ast.unparse(own) != fitted:
            plan.replace(node, fitted)
    if isinstance(own, ast.Name) and own.id != fitted:
        plan.exposed.add(own.id)
        _drop_unused(plan, case, [own, *(node for node, _ in users)])


def _users(case: Case, learn: Learn) -> list[tuple[ast.expr, Event]]:
    """The places that read an object while it holds this fit."""
    code, event, own = case.code, case.run.event_of(learn), receiver(call_of(learn))
    if isinstance(own, ast.Call):
        return []
    if not isinstance(own, ast.Name):
        raise NoFix("the fitted object is not in a plain variable")
    fitted, found = event.after.get(own.id), []
    for node in code.readers(event.statement, own.id):
        evaluations = case.run.evaluations.get(node)
        if not evaluations:
            raise NoFix(f"`{own.id}` may be used where leaklint cannot follow it")
        if node is own or callee(code.method_on(node)) in FITS:
            continue
        holding = [at for at, state in evaluations if unchanged(state, fitted)]
        if holding and (len(holding) < len(evaluations) or code.scope(node) is not code.scope(own)):
            raise NoFix(f"{code.place(node)} uses `{own.id}`, which is fitted more than once")
        assert isinstance(node, ast.expr)
        found += [(node, at) for at in holding]
    return found


def _keep_fit(plan: Plan, case: Case, kept: Learn, needed: list[Event]) -> str:
    """The name of the training fit. It gets an object of its own if it has none, or loses it."""
    code, call, then = case.code, call_of(kept), case.run.event_of(kept)
    own, statement = receiver(call), code.statement(call)
    bound = code.bound_to(call) if callee(call) == "fit" else None
    name = own.id if isinstance(own, ast.Name) else bound
    if name:
        state: State | None = then.after.get(name)
        refitted = case.event.after.get(name)
        is_same = state and refitted and case.event.values[receiver(case.call)].value is state.value
        later = refitted if is_same else state
        if unchanged(state, case.event.before.get(name)) and all(
            unchanged(later, each.before.get(name)) for each in needed if each is not case.event
        ):
            plan.learns_by(ast.unparse(call))
            return name
    constructor = case.constructor(kept)
    if bound or not all(map(code.qualified, names_in(constructor))):
        raise NoFix("the fit on the training rows is gone by now")
    kind, subject = variable_for(kept.what), labels_of(kept.reads) or ()
    owner = next(iter(subject)) if len(subject) == 1 else "train"
    fresh = plan.fresh(*[kind] * (owner == "train"), f"{owner}_{kind}".lower())
    plan.insert_before(statement, f"{fresh} = {plan.text(constructor)}")
    for node in (own, *(node for node, _ in _users(case, kept))):
        plan.replace(node, fresh)
    plan.learns_by(plan.text(call))
    return fresh


def _drop_unused(plan: Plan, case: Case, replaced: list[ast.expr]) -> None:
    """Remove the making of an object that nothing reads any more."""
    constructor = case.constructor(case.learn)
    if name := case.code.bound_to(constructor):
        statement = case.code.statement(constructor)
        if set(case.code.readers(statement, name)) <= set(replaced):
            plan.rewrite(statement)
