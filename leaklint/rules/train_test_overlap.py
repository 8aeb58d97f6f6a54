"""LK009: a model is scored on held-out rows that it was trained on."""

from collections.abc import Iterator
from functools import partial

from leaklint.dataflow.events import Predict, Score, Split, Train
from leaklint.dataflow.nodes import Node
from leaklint.dataflow.rows import disjoint, overlap, within
from leaklint.dataflow.site import Site
from leaklint.dataflow.table import Form
from leaklint.findings import Assumption
from leaklint.leakage.boundary import Boundary, in_runs_of
from leaklint.leakage.manual_splits import cut_site, is_latest_part, reach_into_each_other
from leaklint.leakage.phrases import code, data_read, learner, name_at
from leaklint.leakage.violations import Explanation, Program, TraceSite, Violation

_SOME_PATHS = Assumption(
    "same-path",
    "The rows depend on branches that were not decided. If no run both trains and scores on "
    "these rows, ignore this.",
)
_UNTRACED = Assumption(
    "held-out",
    "The scored rows were not traced to their outcomes, and are taken to be the test. If this "
    "score is no test, ignore this.",
)


def check(program: Program) -> Iterator[Violation]:
    boundaries = program.boundaries
    evaluated = {boundary.train for boundary in boundaries.all if boundary.predict}
    tested_apart = {
        each.train
        for each in boundaries.all
        if each.predict and each.scored and disjoint(each.training, each.predict.rows)
    }
    between = {(boundary.train, boundary.predict): boundary for boundary in boundaries.all}
    yield from _trained_on_test_rows(program)
    for predict, score in boundaries.scores.items():
        for train in () if predict.training else predict.trains:
            if train.learns != "model" or not train.supervised or _is_surrogate(train, score):
                continue
            if boundary := between.get((train, predict)):
                only_test = boundary.split is None and train not in tested_apart
                meet = only_test and reach_into_each_other(train, predict, score)
                site = boundary.site if meet else None
            else:
                site = _held_out_at(program, train, predict, tested=train in evaluated)
            if site:
                boundary = boundary or Boundary(
                    predict.rows, train.rows, site, train=train, predict=predict
                )
                explain = partial(_explain, train, predict, score, site)
                doubts = _doubts(train, predict, score)
                yield Violation(train.site, explain, boundary, train, assumptions=doubts)


def _doubts(train: Train, predict: Predict, score: Score) -> tuple[Assumption, ...]:
    path = {*train.conditions, *predict.conditions}
    may_be_given = train.rows is predict.rows or any(
        disjoint(each.rows, predict.rows) for each in predict.trains
    )
    if may_be_given and not set(train.conditions) <= set(predict.conditions):
        return (_SOME_PATHS,)  # `if model is None: fit(...)`, in a helper that both sides call.
    if not path.issuperset(train.rows.conditions | predict.rows.conditions):
        return (_SOME_PATHS,)
    sure = score.truth is None or not disjoint(score.truth.rows, predict.rows)
    untraced = any(each.provenance in ("blank", "mixed") for each in predict.rows.sources)
    return () if sure and not untraced else (_UNTRACED,)


def _trained_on_test_rows(program: Program) -> Iterator[Violation]:
    """Models that learn the training part's outcomes from the test part's predictors."""
    names, graph = program.boundaries.names, program.graph
    for predict in graph.all(Predict):
        for train in () if predict in program.boundaries.scores else predict.trains:
            if not (train.outcome and overlap(train.rows, predict.rows)):
                continue
            for training, held, named in names.pairs:
                if within(train.rows, held) and within(train.outcome.rows, training):
                    site = cut_site(graph, held, training)[0] or named.site
                    boundary = Boundary(held, training, site, train=train, predict=predict)
                    explain = partial(_explain, train, predict, predict, site)
                    yield Violation(train.site, explain, boundary, train)
                    break


def _held_out_at(program: Program, train: Train, predict: Predict, tested: bool) -> Site | None:
    """Where the scored rows were held out, if the model was trained on some of them."""
    # For a model that is trained on this part and tested elsewhere, it is a training score.
    if tested and within(train.rows, predict.rows):
        return None
    trained = in_runs_of(train.rows, train)
    if not overlap(trained, predict.rows):
        return None
    split = _split_behind(program, predict)
    site = split.site if split else _cut_behind(program, predict)
    untested = not tested and train.rows is not predict.rows
    if not site and untested and is_latest_part(program.graph, predict.rows):
        site = program.graph.cut_sites[predict.rows]
    return site if overlap(trained, in_runs_of(predict.rows, predict, split)) else None


def _is_surrogate(train: Train, score: Score) -> bool:
    """A surrogate is scored against another model's predictions, and not against outcomes."""
    return score.truth is None and bool(train.outcome and train.outcome.form is Form.PREDICTIONS)


def _split_behind(program: Program, predict: Predict) -> Split | None:
    """The library's split that holds out the rows that a model is scored on."""
    boundaries, rows = program.boundaries, predict.rows
    for split in program.graph.all(Split)[::-1]:
        side = rows.side_of(split.partition)
        if side is not None and not split.assumed_for and split.serial < predict.serial:
            if boundaries.splits.holds_out(split.partition.side(side)):
                return split
    return None


def _cut_behind(program: Program, predict: Predict) -> Site | None:
    """The site of the manual split that holds out the scored rows."""
    boundaries, rows = program.boundaries, predict.rows
    by_hand = (
        each for each in boundaries.all if each.split is None and each.cuts and not each.folds
    )
    evaluated = (each.site for each in by_hand if each.predict and each.predict.rows is rows)
    pairs = (each for each in boundaries.names.pairs if each.named.table.rows is rows)
    named = (cut_site(program.graph, rows, each.training)[0] or each.named.site for each in pairs)
    rest = program.graph.cut_sites.get(rows) if rows in program.graph.remainders else None
    return next(evaluated, None) or next(named, None) or rest


def _explain(train: Train, predict: Predict, score: Node, held_at: Site) -> Explanation:
    held = code(name_at(predict.rows, train), "the held-out part")
    tested = "scored" if isinstance(score, Score) else "tested"
    message = (
        f"{learner(train)} is trained on {data_read(train)}, which shares rows with {held} that it"
        f" is {tested} on"
    )
    remedy = f"Train it on the training side of the split that made {held}."
    if "Calibrat" in train.what or train.what == "IsotonicRegression":
        remedy = "Calibrate on a third split, apart from both the training rows and the test rows."
    elif any(
        cut.partition.next_fold in {each.partition for each in predict.rows.cuts}
        for cut in train.rows.cuts
    ):
        message = (
            f"{learner(train)} keeps what it learned in one fold, and is {tested} on those rows in"
            " the next"
        )
        remedy = "Make a new model in each fold."
    elif data_read(train) == held:
        message = f"{learner(train)} is trained on {held}, the very rows that it is {tested} on"
    trace = [
        TraceSite(train.site, "learn", "trained on held-out rows"),
        TraceSite(held_at, "split", "held out here"),
        TraceSite(score.site, "use", f"{tested} on them here"),
    ]
    return Explanation(message, remedy, trace)
