"""Calls into unknown code. They propagate rows and history, and learn nothing."""

from __future__ import annotations

import re

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.events import Train
from leaklint.dataflow.nodes import Kind, Node, Tag
from leaklint.dataflow.rows import PartitionKind, Rows
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.findings import Assumption
from leaklint.interpreter.api import (
    NONE,
    BlindSpot,
    Call,
    Data,
    Function,
    Interpreter,
    Opaque,
    Reason,
    Statistic,
    Unknown,
    Value,
    apply_learned,
    parts,
    source,
)
from leaklint.libraries.deep.networks import Network
from leaklint.libraries.estimators import scoring
from leaklint.libraries.estimators.estimator import FITS, PREDICTS, Estimator
from leaklint.libraries.frames.learning import learn
from leaklint.libraries.frames.tables import DataHolder, main_table
from leaklint.libraries.handlers import function
from leaklint.libraries.state import model_state

_SPLITTER = re.compile(r"split_|_split|Split|split[A-Z]")


def unknown_call(call: Call, callee: Value) -> Value:
    interp = call.interp
    tables: list[Table] = []
    others = []
    for value in (callee, *call.values):
        for part in parts(value):
            if type(part) is Data:
                if not part.content.is_unknown:
                    tables.append(part.content)
            elif isinstance(part, DataHolder):
                tables.append(part.contents(interp)[0])
            elif isinstance(part, (Opaque, Estimator)) and (node := part.history(interp)):
                if part is value:  # If nested, it is a setting such as a class's size.
                    others.append(node)
                interp.graph.used |= node.taint
    if callee is NONE:
        _may_be_changed(interp, call.args)
    history = merge_history(interp, *others)
    main = main_table(tables)
    if main is None:
        return interp.unknown() if history is None else Statistic(history)
    if _is_past_limit(callee) and len({table.taint for table in tables}) > 1:
        # Its result may come from any one argument, and must not get the history of all.
        result = interp.unknown(Reason.LIMIT)
        reason = "a call is past the limit on recursion or on alternatives"
        message = f"this code was not followed to its end: {reason}"
        interp.blind_spots.append(BlindSpot(interp.unit, message, "", (), result))
        return result
    if len(tables) == 2 and sum(table.form is Form.PREDICTIONS for table in tables) == 1:
        if all(
            each.columns.only or each.per_row or each.form is Form.PREDICTIONS for each in tables
        ):
            return scoring.score(interp, tables)
    return Data(_passed_through(interp, main, tables, history))


def _is_past_limit(callee: Value) -> bool:
    """A function of the project gets here only once it has recursed too deep."""
    return isinstance(callee, Function) or (
        type(callee) is Unknown and callee.reason is Reason.LIMIT
    )


@function("shap", "Explainer TreeExplainer LinearExplainer KernelExplainer DeepExplainer")
def _explainer(call: Call, name: str) -> Value:
    """The rest of SHAP is modelled as plotting, but an explainer returns values for each row."""
    return call.interp.unknown()


def _may_be_changed(interp: Interpreter, arguments: list[Value]) -> None:
    """An unknown function may drop a frame's columns in place, so they become uncertain."""
    for value in arguments:
        if type(value) is Data and (table := value.content).form is Form.FRAME:
            if table.columns.certain:
                interp.heap.write(value, table.with_columns(table.columns.some()))


def _passed_through(
    interp: Interpreter, main: Table, tables: list[Table], history: Node | None
) -> Table:
    nodes = [node for table in tables for node in table.columns.nodes]
    for table in tables:
        interp.graph.used |= table.taint
        interp.graph.handed_on.add(table.rows)
    own = [table.rows for table in tables if not table.rows.grouped or table is main]
    # Members of one unknown thing, such as the X and y that a loader gave, have the same rows.
    splits = _SPLITTER.search(interp.site().callee() or "") and not main.per_row
    if len({_whole(rows) for rows in own}) > 1 and not splits:
        node = interp.add_node(Kind.OPAQUE, tuple(nodes))
        return interp.untraced(source(interp, provenance="mixed", history=node), Reason.EXTERNAL)
    learned = apply_learned(interp, history, main.rows)
    tag = Tag.SPLITS if splits else None
    node = interp.add_node(Kind.OPAQUE, (*nodes, *([learned] if learned else [])), tag=tag)
    keeps_form = main.form in (Form.INDEX, Form.PREDICTIONS) and len(tables) == 1
    return main.with_columns(Columns.open(node), main.form if keeps_form else Form.TABLE)


def _whole(rows: Rows) -> Rows:
    is_member = rows.cut and rows.cut.partition.kind is PartitionKind.MEMBER
    return rows.parent if rows.parent and is_member else rows


def unknown_method(call: Call, receiver: Data, name: str) -> Value | None:
    """Call a method of an unknown value as an estimator's, or return None if it is not one."""
    in_protocol = name in FITS or name in PREDICTS or name in ("fit_transform", "fit_predict")
    if receiver.model is None and in_protocol and call.values:
        receiver.model = UnknownEstimator(call.interp.site().receiver() or "the estimator", {})
    if receiver.model is None or name in ("add", "append"):
        return None
    result = receiver.model.method(call, name)
    return receiver if result is receiver.model else result


def forward_pass(call: Call, callee: Data) -> Value | None:
    """Treat an unknown callable as a network if it is called on a loader's batch."""
    batches = [part.content for value in call.values for part in parts(value) if type(part) is Data]
    loaded = model_state(call.interp).loaded
    from_loader = any(table.per_row and table.rows in loaded for table in batches)
    if not from_loader or any(table.form is Form.PREDICTIONS for table in batches):
        return None
    if callee.model is None:
        callee.model = Network(call.interp.site().callee() or "the model", [])
    return callee.model.call(call)


class UnknownEstimator(Estimator):
    """An unknown object that is fitted. Its use decides whether it is a transformer or a model."""

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        interp = call.interp
        if X.per_row:
            return
        if y is not None and interp.site().callee() != "fit_transform":
            self.train(interp, X, y)
        else:
            fit = learn(interp, X, self.name, form="fit", assumption=self._learns())
            self.remember(interp, fit)

    def transform(self, call: Call, X: Table) -> Table:
        interp = call.interp
        fits = [self._as_transformer(interp, fit) for fit in self.content.fits]
        change = apply_learned(interp, merge_history(interp, *fits), X.rows)
        columns = X.columns if X.columns.only else X.columns.some()
        return X.with_columns(columns.changed_by(interp, change), Form.TABLE)

    def _learns(self) -> Assumption:
        return Assumption(
            "unknown-transformer",
            f"`{self.name}` is not known, and is taken to learn from its rows. If it learns "
            "nothing, list its class under `stateless`; if it does, under `transformers`.",
        )

    def _as_transformer(self, interp: Interpreter, fit: Node) -> Node:
        if isinstance(fit, Train):
            fit.learns, fit.outcome, fit.assumption = "values", None, self._learns()
            fit.parents = ()
        return fit
