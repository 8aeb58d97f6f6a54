"""LK010: the rows that give the final score also chose something about the model."""

from collections.abc import Iterable, Iterator
from functools import cache, partial

from leaklint.dataflow.events import Apply, Predict, Score
from leaklint.dataflow.graph import upstream
from leaklint.dataflow.nodes import CHOSEN, SCORED, Kind, Node
from leaklint.dataflow.roles import Purpose
from leaklint.dataflow.rows import Rows, disjoint, overlap
from leaklint.leakage.boundary import Boundary
from leaklint.leakage.phrases import code, name_at
from leaklint.leakage.traces import held_out
from leaklint.leakage.violations import Explanation, Program, TraceSite, Violation


def check(program: Program) -> Iterator[Violation]:
    graph = program.graph
    finals = [score for score in graph.all(Score) if score.taint & CHOSEN and not score.internal]
    if not finals:
        return
    evaluations = {each.predict: each for each in program.boundaries.all if each.predict}
    choices = [node for node in graph.nodes if node.kind is Kind.CHOICE]
    choosing = {(score.site, score.stack) for score in _scores_behind(*choices)}
    tests = _Tests(evaluations, program.boundaries.scores)

    @cache
    def held_out_scores(choice: Node) -> list[Score]:
        """The test scores behind a choice, one per site and rows, without validation scores."""
        scores = _scores_behind(choice)
        held = [each for each in scores if not evaluations.keys().isdisjoint(each.predictions)]
        distinct = {(each.site, each.rows): each for each in reversed(held)}.values()
        return [each for each in distinct if not tests.follow(each, choice)]

    reported = set()
    for final in finals:
        boundary = next(filter(None, map(evaluations.get, final.predictions)), None)
        chooses = (final.site, final.stack) in choosing
        if boundary is None or chooses or (final.best and boundary.folds) or _validates(boundary):
            continue
        for choice in _choices_behind(final):
            for score in held_out_scores(choice):
                if score.site not in reported and score.rows and overlap(score.rows, boundary.held):
                    reported.add(score.site)
                    explain = partial(_explain, score, choice, final, boundary)
                    yield Violation(score.site, explain, boundary, score)


def _validates(boundary: Boundary) -> bool:
    """A function that is given validation rows leaves the final score to its caller."""
    split = boundary.split
    return bool(
        split and split.assumed_for and boundary.held.side_of(split.partition) == Purpose.VALIDATION
    )


def _choices_behind(final: Score) -> list[Node]:
    """The choices that affect the scored model, but not those that only pick rows to report on."""
    behind = list(upstream([final], CHOSEN, (Kind.CHOICE,)))
    filters = [node for node in behind if isinstance(node, Apply) and node.effect == "filter"]
    picking = set(upstream([each for each in filters if final.rows is each.rows], CHOSEN))
    return [node for node in behind if node.kind is Kind.CHOICE and node not in picking]


def _scores_behind(*choices: Node) -> list[Score]:
    parents = (parent for choice in choices for parent in choice.parents)
    return [node for node in upstream(parents, SCORED, (Kind.SCORE,)) if isinstance(node, Score)]


class _Tests:
    """When each set of held-out rows was last used to evaluate a model."""

    def __init__(self, predictions: Iterable[Predict], scores: dict[Predict, Score]) -> None:
        self._last: dict[Rows, int] = {}
        self._scored_once: dict[Rows, int] = {}
        judged_at = {each: (scores.get(each) or each).serial for each in predictions}
        for predict in sorted(judged_at, key=judged_at.__getitem__):
            if predict.rows.transposes:
                continue  # One sample, turned into a batch of its own, is no test.
            self._last[predict.rows] = judged_at[predict]
            if predict in scores and predict.loop_began is None:
                self._scored_once[predict.rows] = predict.serial

    def follow(self, tried: Score, choice: Node) -> bool:
        """Whether a model is later evaluated on other rows, so that `tried` was for validation."""
        later = [rows for rows, serial in self._last.items() if serial > choice.serial]
        later += (rows for rows, serial in self._scored_once.items() if serial > tried.serial)
        return tried.rows is not None and any(disjoint(tried.rows, rows) for rows in later)


def _explain(score: Score, choice: Node, final: Score, boundary: Boundary) -> Explanation:
    name = None if boundary.folds else name_at(boundary.named_rows, score)
    held = code(name, "the held-out rows")
    return Explanation(
        f"the score on {held} chooses a setting or a model here, "
        "and the final score comes from the same rows",
        "Choose on validation rows taken from the training part, and score the held-out rows once.",
        [
            TraceSite(score.site, "learn", "scored on held-out rows"),
            held_out(boundary),
            TraceSite(choice.site, "apply", "the choice is made here"),
            TraceSite(final.site, "use", "the final score"),
        ],
    )
