"""Whether anyone reads the score of a boundary. If nobody may, a leak across it is a warning."""

from __future__ import annotations

from functools import cached_property

from leaklint.dataflow.graph import Graph
from leaklint.dataflow.roles import Purpose
from leaklint.dataflow.rows import Cut, Rows, disjoint, overlap, within
from leaklint.dataflow.site import Site, calls_in
from leaklint.findings import Assumption
from leaklint.leakage.boundaries import Boundaries
from leaklint.leakage.boundary import Boundary

_INNER = Assumption(
    "inner-holdout",
    "These rows only steer the training, and the final test is clean. It matters only if their "
    "own score is reported.",
)
_INSIDE_FIT = Assumption(
    "inner-holdout",
    "These rows are predicted inside an estimator's own `fit`, as part of its training. It matters "
    "only if their score is reported.",
)
_UNSCORED = Assumption(
    "unscored",
    "This is example data, and no score of the held-out rows was seen. It matters only if one is "
    "reported.",
)


_UNUSED = Assumption(
    "unscored", "Nothing was seen to use the held-out rows. It matters only once they are scored."
)


class Audience:
    def __init__(self, graph: Graph, boundaries: Boundaries) -> None:
        self._graph, self._boundaries = graph, boundaries
        self._tests = {each.held: each for each in boundaries.all if not self._only_steers(each)}
        self._reported = {
            each.site for each in boundaries.all if each.scored and not self._is_logged(each)
        }

    def doubts(self, boundary: Boundary, read: Rows | None) -> tuple[Assumption, ...]:
        """`read` is what the step in question learns from."""
        if boundary.split and boundary.split.inner:
            return (_INNER,)
        stack = boundary.stack if boundary.folds else boundary.predict and boundary.predict.stack
        in_fit = any(map(_enters_fit, calls_in(stack or None)))
        if in_fit and (boundary.folds or not boundary.scored):
            return (_INSIDE_FIT,)
        if read is not None and self._only_steers(boundary):
            if any(
                disjoint(read, outer.held)
                and disjoint(boundary.held, outer.held)
                and overlap(read, outer.training)
                for outer in self._tests.values()
            ):
                return (_INNER,)
        if read is not None and self._is_unread_validation(boundary):
            names = self._boundaries.names
            tests = (rows for rows in names.of_rows if names.purpose(rows) is Purpose.TEST)
            if any(disjoint(read, rows) for rows in tests):
                return (_INNER,)
        if self._is_left_unused(boundary):
            return (_UNUSED,)
        is_example = all(source.provenance == "example" for source in boundary.held.sources)
        return (_UNSCORED,) if is_example and boundary.site not in self._reported else ()

    def _is_unread_validation(self, boundary: Boundary) -> bool:
        may_be_scored = boundary.scored or any(
            within(rows, boundary.held) for rows in self._graph.handed_on
        )
        return boundary.is_validation and not (boundary.folds or may_be_scored)

    def _is_left_unused(self, boundary: Boundary) -> bool:
        """Whether a model is trained on one side of a split, and nothing becomes of the other."""
        split = boundary.split
        if split is None or boundary.train is None or boundary.folds or split.assumed_for:
            return False
        return not any(cut.partition is split.partition and cut.side != 0 for cut in self._used)

    @cached_property
    def _used(self) -> set[Cut]:
        """The cuts of all rows that are kept, computed with, or passed to unknown code."""
        graph = self._graph
        used = {table.rows for table in graph.kept} | graph.handed_on
        used.update(node.rows for node in graph.nodes if node.rows)
        return {cut for rows in used for cut in rows.cuts}

    def _only_steers(self, boundary: Boundary) -> bool:
        """Whether it is scored during training, as for early stopping."""
        predict, train = boundary.predict, boundary.train
        if boundary.folds or not (predict and train):
            return False
        in_training_loop = predict.loop_began is not None and train.by_gradient
        return self._is_logged(boundary) or in_training_loop

    def _is_logged(self, boundary: Boundary) -> bool:
        score = boundary.predict and self._boundaries.scores.get(boundary.predict)
        return bool(score and score.internal and not boundary.folds)


def _enters_fit(call: Site) -> bool:
    """A call of `fit`, or the definition of one that nothing calls."""
    is_call = call.callee() == "fit" and call.receiver() is not None
    return is_call or (call.is_definition and call.code() == "def fit")
