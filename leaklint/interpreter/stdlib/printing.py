"""`print`, which marks its arguments as used."""

from __future__ import annotations

from leaklint.dataflow.events import Predict, Score
from leaklint.dataflow.graph import upstream
from leaklint.dataflow.nodes import CHOSEN, SCORED, Kind, Node
from leaklint.dataflow.rows import PartitionKind, SymbolicInt
from leaklint.interpreter.core import Interpreter
from leaklint.interpreter.stdlib.handlers import handles
from leaklint.interpreter.values.base import NONE, Call, Opaque, Value
from leaklint.interpreter.values.unions import UnionValue


@handles("print", needs=0)
def _print(call: Call) -> Value:
    for value in call.args:
        call.interp.use(value)
        for each in value.options if type(value) is UnionValue else (value,):
            if isinstance(each, Opaque) and each.node and each.node.taint & CHOSEN:
                _report_best(call.interp, each.node)
    return NONE


def _is_one_of_several(predict: Predict) -> bool:
    """Whether a loop compares models on the same rows. Resplitting only measures variance."""
    began, cut = predict.loop_began, predict.rows.cut
    if (
        began is not None
        and cut
        and cut.partition.kind is PartitionKind.RANDOM
        and cut.partition.serial > began
    ):
        seed = cut.partition.seed
        if seed is None or not isinstance(seed.value, SymbolicInt) or seed.value.counters:
            return False
    return any(train.in_loop for train in predict.trains)


def _report_best(interp: Interpreter, shown: Node) -> None:
    """Record a score that is printed because its model was the best as a final score."""
    behind = list(upstream([shown], SCORED, (Kind.SCORE, Kind.CHOICE)))
    if all(
        node.serial < interp.context.nodes_before_loop
        for node in behind
        if node.kind is Kind.CHOICE
    ):
        return  # A loop over a ranking shows every model in it.
    for node in behind:
        if not isinstance(node, Score) or node.taint & CHOSEN:
            continue
        if any(map(_is_one_of_several, node.predictions)):
            interp.add(
                Score(
                    Kind.SCORE,
                    interp.site(),
                    (shown,),
                    node.rows,
                    predictions=node.predictions,
                    best=True,
                )
            )
