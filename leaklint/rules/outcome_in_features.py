"""LK007: a held-out outcome, or a column unknown at prediction time, enters the predictors."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial

from leaklint.dataflow.columns import Mix
from leaklint.dataflow.events import Learn
from leaklint.dataflow.nodes import Node
from leaklint.dataflow.site import Site
from leaklint.dataflow.table import Form, Table
from leaklint.leakage.boundary import Boundary, Leak, Use
from leaklint.leakage.guesses import NO_MODEL
from leaklint.leakage.outcomes import Forbidden, Inflow, carriers, inflows, outcome_at
from leaklint.leakage.phrases import code, held_rows, learner, training_rows
from leaklint.leakage.traces import held_out, used
from leaklint.leakage.violations import Explanation, Program, TraceSite, Violation


def fits(leak: Leak) -> bool:
    """A transformer that is fitted on `y` puts it into the values that it makes."""
    learn = leak.learn
    supervised = learn.form == "fit" and learn.learns == "values" and learn.outcome is not None
    return supervised and not leak.use.is_outcome and leak.apply.effect == "values"


def wording(leak: Leak) -> tuple[str, str]:
    return _learned(leak.learn, "the outcome", leak.boundary)


def check(program: Program) -> Iterator[Violation]:
    outcome_of = cache(outcome_at)
    questions = [
        (boundary, use, *each)
        for boundary in program.boundaries.all
        for use in boundary.uses
        if not use.is_outcome and use.role not in ("kept", "named")
        for each in _forbidden(program, boundary, use, outcome_of)
    ]
    suspects = carriers(program.graph, {each[2] for each in questions}) if questions else set()
    seen: dict[object, set[object]] = defaultdict(set)
    for boundary, use, forbidden, is_outcome in questions:
        columns, followed = use.table.columns, seen[forbidden, boundary.held, use.role]
        if columns in followed:
            continue
        followed.add(columns)
        telling = boundary.telling_columns(program.graph, use.table) - forbidden.own_nodes
        among = suspects - telling if telling else suspects
        for inflow in inflows(columns, forbidden, boundary.held, among, followed):
            if _is_reportable(inflow, forbidden, boundary, use, is_outcome):
                site = _site(inflow, boundary, use)
                details = site, inflow, forbidden, is_outcome, boundary, use
                is_guess = is_outcome and not (boundary.train or isinstance(inflow.node, Learn))
                explain, doubts = partial(_explain, *details), (NO_MODEL,) if is_guess else ()
                yield Violation(site, explain, boundary, inflow.node, assumptions=doubts)


def _forbidden(
    program: Program, boundary: Boundary, use: Use, outcome_of: Callable[[Node], Forbidden | None]
) -> Iterator[tuple[Forbidden, bool]]:
    declared, y = program.declarations, boundary.outcome
    features = boundary.train.reads if boundary.train else use.table
    # Skip lagged predictors (other rows than `y`) and autoencoders (the same columns as `y`).
    aligned = y is None or (y.rows is features.rows and y.columns.nodes != features.columns.nodes)
    inferred = outcome_of(y.columns.only) if y and y.columns.only else None
    agrees = inferred and (not declared.outcome or inferred.name in (None, *declared.outcome))
    if inferred and aligned and agrees:
        yield inferred, True
    elif aligned:
        yield from ((Forbidden(name), True) for name in declared.outcome)
    sources = frozenset(y.rows.sources if y else ())
    yield from ((Forbidden(name, sources=sources), False) for name in declared.unavailable)


def _is_reportable(
    inflow: Inflow, forbidden: Forbidden, boundary: Boundary, use: Use, is_outcome: bool
) -> bool:
    if boundary.outcome is None:
        # Nothing says which columns of a whole table are the predictors.
        return isinstance(inflow.node, Learn | Mix) and (use.role != "train" or inflow.on_held_rows)
    if inflow.node is None:
        if use.role == "split":
            return _was_picked(use.table) and not _dropped_later(forbidden, boundary)
        return use.role != "predict" or boundary.train is None
    if is_outcome and boundary.unlabelled:
        return False
    return inflow.on_held_rows or use.role != "train" or not is_outcome


def _was_picked(table: Table) -> bool:
    """Whether columns were selected. A whole table, with outcome, may be split only to save it."""
    return table.columns.rest is None or bool(table.columns.dropped)


def _dropped_later(forbidden: Forbidden, boundary: Boundary) -> bool:
    """Whether a side of a split without a model ends up as a table that lacks the column."""
    kept = (use.table for use in boundary.uses if use.role == "kept" and not use.table.rows.grouped)
    return any(
        each.form is Form.FRAME and not each.columns.may_have(forbidden.name) for each in kept
    )


def _site(inflow: Inflow, boundary: Boundary, use: Use) -> Site:
    if inflow.node is not None:
        return inflow.node.site
    features = boundary.train.reads if boundary.train else use.table
    return features.chosen_at or (boundary.train or use.node or boundary).site


def _learned(learn: Learn, column: str, boundary: Boundary) -> tuple[str, str]:
    message = (
        f"{learner(learn)} reads {column} of {held_rows(boundary, learn)}, "
        "and the result becomes a predictor"
    )
    if boundary.folds:
        return message, "Learn it anew in each fold, from that fold's training rows."
    training = training_rows(boundary, learn)
    return message, f"Learn it from {training}, and look the held-out rows up in that."


def _explain(
    site: Site, inflow: Inflow, forbidden: Forbidden, is_outcome: bool, boundary: Boundary, use: Use
) -> Explanation:
    name = code(forbidden.name, "")
    column = f"the outcome {name}".strip() if is_outcome else name
    late = "" if is_outcome else ", though it is not known when a prediction is made"
    if isinstance(inflow.node, Learn) and is_outcome:
        message, remedy = _learned(inflow.node, column, boundary)
    elif inflow.node is None:
        message, remedy = f"{column} is among the predictors{late}", "Drop it from the predictors."
    else:
        message = f"{column} of held-out rows enters a predictor here{late}"
        remedy = f"Compute the predictors of held-out rows without {name or 'it'}."
    trace = [TraceSite(site, "learn", "enters the predictors"), held_out(boundary), *used(use)]
    return Explanation(message, remedy, trace)
