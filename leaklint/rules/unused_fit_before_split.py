"""LK014: a transformer is fitted on rows that are split afterwards, and nothing uses it."""

from collections.abc import Iterator
from functools import partial

from leaklint.dataflow.events import Learn
from leaklint.dataflow.rows import overlap
from leaklint.leakage.boundary import Boundary, in_runs_of
from leaklint.leakage.phrases import reading, training_rows
from leaklint.leakage.traces import held_out
from leaklint.leakage.violations import Explanation, Program, TraceSite, Violation


def check(program: Program) -> Iterator[Violation]:
    graph = program.graph
    splits = [each for each in program.boundaries.all if each.split and not each.folds]
    for learn in graph.all(Learn) if splits else ():
        transformer = learn.form == "fit" and learn.learns in ("values", "fill", "columns")
        is_used = learn.feeds_model or graph.used & graph.taint_of(learn)
        if not transformer or learn.assumption or is_used:
            continue
        rows = in_runs_of(learn.rows, learn)
        for boundary in splits:
            if not boundary.comes_before(learn) and overlap(rows, boundary.held):
                explain = partial(_explain, learn, boundary)
                yield Violation(learn.site, explain, boundary, learn, learn.outcome is None)
                break


def _explain(learn: Learn, boundary: Boundary) -> Explanation:
    return Explanation(
        f"{reading(learn, 'is fitted on', boundary)}, though nothing in sight uses it",
        "Delete the fit, or move it below the split and fit it on "
        f"{training_rows(boundary, learn)}.",
        [TraceSite(learn.site, "learn", "learns from held-out rows too"), held_out(boundary)],
    )
