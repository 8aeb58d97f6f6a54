"""Splitters, their folds, and cross-validation over them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.events import Split
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.rows import ZERO, Partition, PartitionKind
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    Call,
    Const,
    Data,
    Interpreter,
    Items,
    Seq,
    Unknown,
    Value,
    constant,
    list_of,
    tuple_of,
    unpacked,
)
from leaklint.libraries.catalogue import specs
from leaklint.libraries.estimators import scoring
from leaklint.libraries.estimators.cloning import cloned
from leaklint.libraries.estimators.estimator import after_fit, examples, output_of
from leaklint.libraries.estimators.splitting import both_sides, side, split
from leaklint.libraries.frames.row_keys import take_rows
from leaklint.libraries.frames.tables import (
    Examples,
    as_table,
    positions,
    positions_up_to,
    table_of,
)
from leaklint.libraries.handlers import function

_PLAIN_FOLDS = specs.SplitterSpec(shuffles=False)


@dataclass(slots=True, eq=False)
class Splitter(Value):
    name: str
    spec: specs.SplitterSpec
    params: dict[str, Value]
    known: bool = True

    def divide(
        self, interp: Interpreter, tables: Sequence[Table | None], groups: Value | None, what: str
    ) -> Partition:
        spec, params = self.spec, self.params
        shuffled = spec.shuffles
        if shuffled is None:
            shuffled = constant(params.get("shuffle")) is True
        count = constant(params.get("n_splits") or params.get("n_iter"))
        settings = self.name, tuple((key, value.key()) for key, value in params.items())
        return split(
            interp,
            tables,
            what,
            settings,
            params.get("random_state"),
            folds=count != 1,
            shuffled=shuffled,
            ordered=spec.ordered,
            predefined=spec.predefined,
            grouped=spec.grouped if self.known else None,
            groups=table_of(interp, groups),
        )

    def method(self, call: Call, name: str) -> Value:
        if name != "split":
            return Unknown()
        # `y` only affects which rows go to which fold, so it is ignored.
        X = as_table(call.interp, call.get(0, "X"))
        return self._folds(call.interp, X, call.get(2, "groups"))

    def _folds(self, interp: Interpreter, X: Table, groups: Value | None) -> Seq:
        partition = self.divide(interp, [X], groups, self.name)
        once = constant(self.params.get("n_splits")) == 1
        if not (once or self.spec.ordered or self.spec.predefined):
            partition.next_fold = partition.next_fold or Partition(PartitionKind.RANDOM)
            fold = Split(
                Kind.SPLIT,
                interp.site(),
                (),
                X.rows,
                partition=partition.next_fold,
                tables=(),
                what=self.name,
                folds=True,
                shuffled=False,
                grouped=None,
            )
            interp.add(fold)
        pair = tuple_of(both_sides([positions(X.rows, X.rows)], partition))
        return list_of([pair]) if once else Seq(Items(rest=pair))

    def items(self, interp: Interpreter) -> Items:
        """The old `sklearn.cross_validation` splitters take the rows first, and are iterable."""
        first = next(iter(self.params.values()), Unknown())
        table = table_of(interp, first) or positions_up_to(interp, ZERO, first.as_symbolic())
        return self._folds(interp, table.with_columns(Columns({})), None).content


def folded(
    call: Call, X: Table, y: Table | None, cv: Value | None, groups: Value | None, what: str
) -> list[Examples]:
    """The training and the held-out `(X, y)` of one symbolic fold that represents them all."""
    interp = call.interp
    pairs = cv.content.all if type(cv) is Seq else ()
    if pairs:
        indices = unpacked(interp, pairs[0], 2)
        return [(take_rows(interp, X, rows), y and take_rows(interp, y, rows)) for rows in indices]
    if not isinstance(cv, Splitter):
        known = cv is None or type(cv) is Const
        cv = Splitter("KFold", _PLAIN_FOLDS, {"n_splits": cv or Const(5)}, known)
    partition = cv.divide(interp, [X, y], groups, what)
    return [(side(X, partition, n), y and side(y, partition, n)) for n in (0, 1)]


def cross_validated(
    call: Call, estimator: Value, parts: list[Examples], internal: bool = False
) -> Value:
    """The scores of a clone that is fitted on each training part."""
    interp, (training, (X, y)) = call.interp, parts
    model = after_fit(interp, cloned(interp, estimator), *training)
    predictions = output_of(interp, model, "predict", X)
    return scoring.score(interp, [predictions.but(form=Form.PREDICTIONS), y], internal)


@function("sklearn", "cross_val_score cross_validate cross_val_predict learning_curve")
@function("sklearn", "validation_curve permutation_test_score")
@function("mne", "cross_val_multiscore")
def _cross_validate(call: Call, name: str) -> Value:
    interp, estimator = call.interp, call.argument(0, "estimator")
    X, y = examples(interp, call.get(1, "X"), call.get(2, "y"))
    parts = folded(call, X, y, call.get(None, "cv"), call.get(None, "groups"), name)
    scores = cross_validated(call, estimator, parts)
    if name != "cross_val_predict":
        return scores
    # Each row is predicted by a model that never saw it, so the result carries no fit's history.
    return Data(Table(X.rows, Columns.open(interp.add_node(Kind.OPAQUE, X.nodes)), Form.ARRAY))
