"""LK008: rows are copied or synthesised, and then split."""

from collections.abc import Iterator
from functools import partial

from leaklint.dataflow.events import Learn
from leaklint.dataflow.rows import PartitionKind, overlap
from leaklint.findings import Assumption
from leaklint.leakage.boundary import Boundary
from leaklint.leakage.guesses import NO_MODEL
from leaklint.leakage.phrases import data_read, learner
from leaklint.leakage.traces import held_out
from leaklint.leakage.violations import Explanation, Program, TraceSite, Violation

_SAME_ROWS = Assumption(
    "same-rows",
    "The iterations of this loop are taken to pick the same rows. If each picks its own, nothing "
    "is copied.",
)


def check(program: Program) -> Iterator[Violation]:
    for boundary in program.boundaries.all:
        if boundary.split is not None and boundary.split.grouped:
            continue
        if boundary.split is None and not boundary.blind_cuts:
            continue  # A mask on a column puts a row and its copies on the same side.
        if all(use.is_outcome for use in boundary.uses):
            continue  # Simulated labels, drawn from a list of classes.
        for cut in boundary.held.cuts & boundary.training.cuts:
            copying = cut.partition.key
            if cut.partition.kind is PartitionKind.COPYING and isinstance(copying, Learn):
                if boundary.folds and boundary.split and not overlap(copying.rows, boundary.held):
                    continue  # Predefined folds may hold out only the rows that were added later.
                doubts = tuple(_guesses(copying, boundary))
                explain = partial(_explain, copying, boundary)
                yield Violation(copying.site, explain, boundary, copying, assumptions=doubts)


def _guesses(copying: Learn, boundary: Boundary) -> Iterator[Assumption]:
    if boundary.named and not boundary.train:
        yield NO_MODEL
    # Each iteration may pick other rows, as `df[df.group == g]` does.
    kinds = PartitionKind.PREDICATE, PartitionKind.UNKNOWN
    picks = any(cut.partition.kind in kinds for cut in copying.rows.cuts)
    if copying.in_loop and picks and copying.what in ("append", "concat", "concatenate", "vstack"):
        yield _SAME_ROWS


def _explain(copying: Learn, boundary: Boundary) -> Explanation:
    when = "outside the folds" if boundary.folds else "before the split"
    remedy = "Split first, and resample the training rows alone."
    if boundary.folds:
        remedy = "Resample each fold's training rows alone, as imbalanced-learn's Pipeline does."
    message = (
        f"{learner(copying)} multiplies rows of {data_read(copying)} {when}, "
        "so a held-out row has its twins among the training rows"
    )
    first = TraceSite(copying.site, "learn", "rows are copied or synthesised here")
    return Explanation(message, remedy, [first, held_out(boundary)])
