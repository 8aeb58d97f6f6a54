"""The validation sets and callbacks that a fit is given."""

from __future__ import annotations

from dataclasses import dataclass

from leaklint.dataflow.nodes import Node
from leaklint.dataflow.table import Table, merge_history
from leaklint.interpreter.api import NONE, Call, Seq, Value, parts
from leaklint.libraries.estimators import scoring
from leaklint.libraries.estimators.estimator import Estimator, examples
from leaklint.libraries.frames.tables import DataHolder, members_of


@dataclass(slots=True, eq=False)
class Callback(Value):
    """A callback that stops training, or keeps a checkpoint, by the validation score."""

    stops: bool


def callbacks_in(value: Value | None) -> list[Callback]:
    return [part for part in parts(value or NONE) if type(part) is Callback]


def validate(
    call: Call, model: Estimator, watched: Value | None, trained_on: Table, every: bool = False
) -> Node | None:
    """Score a model on the validation sets passed to `fit`. Return the last score, or every one."""
    interp, pairs = call.interp, []
    listed = members_of(watched) if watched else ()
    several = all(isinstance(each, (Seq, DataHolder)) for each in listed)
    for each in [watched] if watched and not several else listed:
        pair = each.content.known if type(each) is Seq else (each,)
        X, y = examples(interp, *pair[:2]) if pair else (trained_on, None)
        if X.rows is not trained_on.rows:
            pairs.append([model.predict(interp, X), y])
    # All are predicted before any is scored, so that none passes for a later, final test.
    scores = [scoring.score(interp, pair, internal=True).node for pair in pairs]
    return merge_history(interp, *(scores if every else scores[-1:]))
