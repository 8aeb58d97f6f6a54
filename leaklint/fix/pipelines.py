"""Has each fold of `cross_val_*` or a search fit the steps anew, in a pipeline."""

from __future__ import annotations

import ast
from typing import NamedTuple

from leaklint.fix.case import Case
from leaklint.fix.observing import Event
from leaklint.fix.plan import Plan, call_statement
from leaklint.fix.refusal import NoFix
from leaklint.fix.searches import Search
from leaklint.fix.selecting import Selector
from leaklint.fix.stages import NOT_STAGES, Chain, Inputs, Stage, chain_of, unfitted
from leaklint.fix.steps import Step, call_of, step_of, variable_for
from leaklint.fix.syntax import Code, argument, callee, names_in, receiver
from leaklint.leakage.boundary import Boundary

CROSS_VALIDATIONS = ("cross_val_score", "cross_val_predict", "cross_validate")
_FOR_FIT = {"params", "fit_params", None}
"""The keywords that those hand on to the model. None is `**`."""


def _fits_own_input(case: Case, stage: Stage) -> bool:
    """Whether a stage was fitted on the columns that it is applied to, as it is in a pipeline."""
    given, table = stage.call.args[0], stage.event.table(stage.call.args[0])
    if table and stage.learn.reads.columns is table.columns:
        return True
    is_kept = stage.event.keeps(case.run.event_of(stage.learn).before, given)
    return is_kept and ast.unparse(case.data(stage.learn)).startswith(ast.unparse(given))


def _require_same_arguments(stage: Stage, outcome: ast.expr | None, at: Event) -> None:
    """A pipeline gives each stage the rows and the model's outcome, and nothing else."""
    fit, own, given = call_of(stage.learn), stage.learn.outcome, at.table(outcome)
    is_other = own is not None and step_of(stage.learn) is Step.FIT
    if own and given and outcome:
        is_named_alike = ast.dump(argument(fit, 1, "y") or fit) == ast.dump(outcome)
        is_other &= not is_named_alike and own.columns.nodes != given.columns.nodes
    if is_other or any(each.arg not in ("X", "y") for each in fit.keywords):
        raise NoFix(f"`{stage.learn.what}` is fitted with arguments that a pipeline would not pass")


def _spent(case: Case, chain: Chain, read: set[ast.AST]) -> set[ast.stmt]:
    """The statements of the stages, if nothing but the folds reads what they make."""
    code = case.code
    calls = [call for each in chain.stages for call in (each.call, call_of(each.learn))]
    statements = set(map(code.statement, calls))
    if chain.cut or chain.is_framed or any(each.columns for each in chain.stages):
        return set()
    for call in calls:
        statement, own = code.statement(call), receiver(call)
        is_plain = getattr(statement, "value", None) in calls and isinstance(
            own, (ast.Name, ast.Call)
        )
        if not is_plain or code.block(statement) is not code.block(case.statement):
            return set()
        names = [name for target in getattr(statement, "targets", ()) for name in names_in(target)]
        for name in [*names, own] if isinstance(own, ast.Name) else names:
            for use in code.readers(statement, name.id):
                if use is statement or not (use in read or code.statement(use) in statements):
                    return set()
    return statements


class _Folds(NamedTuple):
    """A call of `cross_val_*`, or the `fit` of a search."""

    call: ast.Call
    search: Search | None
    data: ast.expr
    outcome: ast.expr | None
    event: Event
    chain: Chain


def _folds(plan: Plan, case: Case, call: ast.AST) -> _Folds:
    if not isinstance(call, ast.Call) or call not in case.code.cell:
        raise NoFix("the folds are made in another file")
    search = None if callee(call) in CROSS_VALIDATIONS else Search(plan, call)
    first = 0 if search else 1
    data, outcome = argument(call, first, "X"), argument(call, first + 1, "y")
    event, *others = (each for each, _ in case.run.evaluations[call])
    if data is None or not all(each.keeps(event.before, data) for each in others):
        raise NoFix(f"{case.code.place(call)} also runs on other rows")
    _require_plain_model(plan, search.constructor if search else call, call)
    chain = chain_of(case, data, event)
    case.require_sized(chain.stages[0].call.args[0], chain.stages[0].event)
    if not all(_fits_own_input(case, each) for each in chain.stages):
        raise NoFix("the step is fitted on other data than the folds read")
    for stage in chain.stages:
        _require_same_arguments(stage, outcome, event)
    return _Folds(call, search, data, outcome, event, chain)


def into_pipelines(plan: Plan, case: Case, boundaries: list[Boundary]) -> None:
    """For `cross_val_*` and searches. Other readers keep the rows as they were prepared."""
    code = case.code
    found = [_folds(plan, case, call) for call in dict.fromkeys(b.site.syntax for b in boundaries)]
    read: set[ast.AST] = {node for each in found for node in (each.data, each.outcome) if node}
    if len(found) == 1 and callee(found[0].call) == "cross_val_predict":
        # Its predictions are those of the raw rows. So are the outcomes, if they kept their name.
        name = getattr(found[0].outcome, "id", "")
        if any(name in map(ast.unparse, each.call.args[1:]) for each in found[0].chain.stages):
            read |= {n for n in code.names[name] if code.order(n) > code.order(found[0].call)}
    spent, *others = (_spent(case, each.chain, read) for each in found)
    is_applied = any(each.search and each.search.is_applied for each in found)
    if is_applied or any(each != spent for each in others):
        spent = set()
    inputs = Inputs(plan, spent)
    for call, search, data, outcome, event, chain in found:
        stage = chain.stages[0]
        raw = vars(stage.call.args[0])["value"] if stage.columns else stage.call.args[0]
        text = inputs.text(raw, stage, event)
        if chain.cut and not event.keeps(chain.cut[1].before, chain.cut[0]):
            raise NoFix(NOT_STAGES)
        if chain.pick:
            picked, frame, then = chain.pick
            if not all(event.keeps(then.before, each) for each in names_in(picked)):
                raise NoFix(NOT_STAGES)
            text = plan.text(picked, {frame: text})
        if chain.cut:
            text = Selector(plan.text(chain.cut[0])).of(plan, raw, stage.event, text)
        plan.replace(data, text)
        if sampler := next((s for s in chain.stages if step_of(s.learn) is Step.SAMPLER), None):
            reads_more = any(name not in (data, outcome) for name in event.tables_in(call))
            is_compared = callee(call) == "cross_val_predict" and not spent
            if not outcome or chain.cut or reads_more or is_compared:
                raise NoFix(
                    f"{code.place(call)} needs more of the resampled rows than the model does"
                )
            plan.replace(outcome, inputs.text(sampler.call.args[1], sampler, event))
        _wrap(plan, case, chain, search or call, event)
        plan.learns_by(plan.text(call))
    for statement in sorted(spent, key=code.order):
        plan.rewrite(statement)
        plan.exposed |= {name.id for name in names_in(statement) if _is_lost(name, code)}


def _is_lost(name: ast.Name, code: Code) -> bool:
    """Whether a variable is not assigned, or not fitted, once its statement is gone."""
    return isinstance(name.ctx, ast.Store) or callee(code.method_on(name)).startswith("fit")


def _require_plain_model(plan: Plan, made: ast.Call, call: ast.Call) -> None:
    place, scoring = plan.code.place(call), argument(made, None, "scoring")
    passed = {each.arg for each in call.keywords}
    for_model = passed - {"X", "y", "groups"} if callee(call) == "fit" else passed & _FOR_FIT
    if for_model:
        raise NoFix(f"{place} passes arguments to the model's `fit`")
    is_own = (
        isinstance(scoring, ast.Lambda) or f"def {getattr(scoring, 'id', '?')}(" in plan.code.text
    )
    if is_own:
        raise NoFix(f"the scorer on {place} gets the model, and would get a pipeline")


def _wrap(plan: Plan, case: Case, chain: Chain, folds: Search | ast.Call, event: Event) -> None:
    call = folds.constructor if isinstance(folds, Search) else folds
    at = folds.event if isinstance(folds, Search) else event
    model = argument(call, 0, "estimator")
    if model is None or model not in at.values:
        raise NoFix("the model is not a plain argument")
    if chain.is_framed or chain.stages[0].columns:
        kinds = {type(state.value).__name__ for _, state in plan.run.evaluations[model]}
        if kinds & {"Pipeline", "Instance"} or plan.code.mentions("cat_features"):
            raise NoFix("the model may need the columns' names or order")
    objects = [unfitted(plan, case, stage, at) for stage in chain.stages]
    if columns := chain.stages[0].columns:
        if not at.keeps(chain.stages[0].event.before, columns):
            raise NoFix(NOT_STAGES)
        function = plan.need("sklearn.compose.make_column_transformer", call)
        joined = ", ".join(objects)
        if len(objects) > 1:
            joined = f"{plan.need('sklearn.pipeline.make_pipeline', call)}({joined})"
        objects = [f'{function}(({joined}, {plan.text(columns)}), remainder="passthrough")']
    library = "imblearn" if chain.resamples else "sklearn"
    if not isinstance(folds, Search):
        function = plan.need(f"{library}.pipeline.make_pipeline", call)
        plan.replace(model, f"{function}({', '.join(objects)}, {plan.text(model)})")
        if getattr(argument(call, None, "return_estimator"), "value", False):
            _unwrap_estimators(plan, call)
        return
    if folds.is_applied:
        _require_same_refit(case, chain, event.table(argument(folds.fit, 0, "X")))
    names = [variable_for(stage.learn.what) for stage in chain.stages][: len(objects)]
    names = [name if names.count(name) == 1 else f"{name}_{n}" for n, name in enumerate(names, 1)]
    steps = ", ".join(f'("{name}", {each})' for name, each in zip(names, objects, strict=True))
    steps = f'[{steps}, ("model", {plan.text(model)})]'
    function, statement = plan.need(f"{library}.pipeline.Pipeline", call), plan.code.statement(call)
    if plan.code.is_optional(call):
        plan.replace(model, f"{function}({steps})")
    else:
        pipeline = plan.fresh("pipeline")
        lines = call_statement(f"{pipeline} = {function}", [steps], statement.col_offset)
        plan.insert_before(statement, *lines)
        plan.replace(model, pipeline)
    folds.look_inside()


def _require_same_refit(case: Case, chain: Chain, data: object) -> None:
    """The search's final model is given rows that the steps outside it have prepared."""
    for stage in chain.stages:
        name, made = stage.learn.what, ast.unparse(case.constructor(stage.learn))
        is_fixed = name.endswith(("Scaler", "Imputer", "Vectorizer", "KBest", "PowerTransformer"))
        is_last = step_of(stage.learn) is Step.SAMPLER and stage is chain.stages[-1]
        is_narrowed_next = not all(each.folds for each in case.boundaries)
        has_rows = chain.resamples or stage.learn.rows is getattr(data, "rows", None)
        if (
            stage.columns
            or is_narrowed_next
            or not has_rows
            or not (is_fixed or is_last or "random_state" in made)
        ):
            raise NoFix(f"the best model is used later, and its `{name}` may differ from this one")


def _unwrap_estimators(plan: Plan, call: ast.Call) -> None:
    """`cross_validate` returns pipelines now. Code that only inspects the models gets those."""
    code, name = plan.code, plan.code.bound_to(call)
    for use in code.readers(code.statement(call), name) if name else [call]:
        item = code.parent.get(use)
        if not (isinstance(item, ast.Subscript) and isinstance(item.slice, ast.Constant)):
            raise NoFix(f"{code.place(use)} may read the fitted models, which would be pipelines")
        if item.slice.value != "estimator":
            continue
        loop = code.parent[item]
        target = loop.target if isinstance(loop, ast.For) else None
        uses = code.names.get(getattr(target, "id", ""), ())
        read = [each for each in uses if isinstance(each.ctx, ast.Load)]
        if not read or not all(
            getattr(code.parent[n], "attr", "").endswith("_") and loop in code.around(n)
            for n in read
        ):
            raise NoFix(f"{code.place(use)} uses the fitted models, which would be pipelines")
        for each in read:
            plan.replace(each, f"{each.id}[-1]")
