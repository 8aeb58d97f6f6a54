"""LK010: the rows that give the final score also chose something about the model."""

from collections.abc import Iterator
from functools import partial

from leaklint.flow.graph import upstream
from leaklint.flow.overlap import disjoint, overlap
from leaklint.flow.steps import CHOSEN, SCORED, Kind, Score, Step
from leaklint.rules.boundary import Boundary
from leaklint.rules.program import Program
from leaklint.rules.reports import Explanation, Report, Stop, code, held_out

CODE = "LK010"


def check(program: Program) -> Iterator[Report]:
    graph = program.graph
    finals = [score for score in graph.all(Score) if score.marks & CHOSEN and not score.internal]
    if not finals:
        return
    evaluations = {each.predict: each for each in program.boundaries.all if each.predict}
    choices = {step: _scores_behind(step) for step in graph.steps if step.kind is Kind.CHOICE}
    choosing = {score.site for scores in choices.values() for score in scores}
    for final in finals:
        boundary = next(
            (evaluations[each] for each in final.predictions if each in evaluations), None
        )
        if boundary is None or final.site in choosing or (final.best and boundary.folds):
            continue
        for choice in (
            step for step in upstream([final], CHOSEN, (Kind.CHOICE,)) if step in choices
        ):
            for score in choices[choice]:
                if not any(each in evaluations for each in score.predictions):
                    continue  # A training score.
                if score.rows and overlap(score.rows, boundary.held):
                    if not _tested_elsewhere(score, choice, list(evaluations.values())):
                        yield Report(
                            CODE, score.site, partial(_explain, score, choice, final, boundary)
                        )


def _scores_behind(choice: Step) -> list[Score]:
    return [
        step for step in upstream(choice.parents, SCORED, (Kind.SCORE,)) if isinstance(step, Score)
    ]


def _tested_elsewhere(score: Score, choice: Step, evaluations: list[Boundary]) -> bool:
    """Whether other held-out rows judge a model after the choice, so these were for validation."""
    return any(
        each.predict.serial > choice.serial and disjoint(score.rows, each.predict.rows)
        for each in evaluations
        if each.predict and score.rows
    )


def _explain(score: Score, choice: Step, final: Score, boundary: Boundary) -> Explanation:
    held = code(None if boundary.folds else boundary.name, "the held-out rows")
    return Explanation(
        f"the score on {held} chooses a setting or a model here, "
        "and the final score comes from the same rows",
        "Choose on validation rows taken from the training part, and score the held-out rows once.",
        [
            Stop(score.site, "learn", "scored on held-out rows"),
            held_out(boundary),
            Stop(choice.site, "apply", "the choice is made here"),
            Stop(final.site, "use", "the final score"),
        ],
    )
