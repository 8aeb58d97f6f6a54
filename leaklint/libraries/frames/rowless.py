"""The methods of values that have no rows: statistics, scores and lists of names."""

from __future__ import annotations

from leaklint.dataflow.nodes import Kind
from leaklint.interpreter.api import (
    NONE,
    Call,
    ColumnNames,
    Data,
    Map,
    Opaque,
    Seq,
    Value,
    history_of,
    opaque,
    path_method,
    tables_in,
)
from leaklint.libraries import unknown
from leaklint.libraries.deep import networks
from leaklint.libraries.frames.statistics import best_of
from leaklint.libraries.frames.tables import as_table, has_rows, labels_in
from leaklint.libraries.state import model_state

_AS_IS = ("to_dict", "as_dict", "dict", "model_dump", "to_container")


def rowless_method(call: Call, receiver: Value, name: str) -> Value:
    """A method of a statistic, a score or a list of names, or of a whole table of them."""
    interp = call.interp
    history = history_of(interp, [receiver, *call.values])
    if best := best_of(interp, history, name):
        return best
    return receiver.alike(history) if isinstance(receiver, Opaque) else opaque(history)


def opaque_attribute(receiver: Opaque, name: str) -> Value:
    if name in ("columns", "shape") and receiver.node and receiver.node.kind is Kind.LEARN:
        return ColumnNames()  # A table of statistics has the columns that it was made of.
    return receiver.alike(receiver.node)


def opaque_method(call: Call, receiver: Opaque, name: str) -> Value:
    interp = call.interp
    if receiver.node is None and (path := path_method(call, receiver, name)) is not None:
        return path
    if name == "backward":
        networks.backward(interp, receiver)
        return NONE
    if type(receiver) is ColumnNames:
        if receiver.all_of and name in ("tolist", "to_list", "copy"):
            return Seq(receiver.items(interp))
        if name in ("drop", "difference") and (gone := labels_in(call.get(0))):
            return receiver.without(gone)
    if any(map(has_rows, call.values)):
        # Given data, the receiver may be an estimator from unknown code.
        stand_in = model_state(interp).stand_ins.setdefault(receiver, interp.unknown())
        known = unknown.unknown_method(call, stand_in, name) if receiver.node is None else None
        return known or unknown.unknown_call(call, receiver)
    return rowless_method(call, receiver, name)


def container_method(call: Call, receiver: Seq | Map, name: str) -> Value:
    is_settings = type(receiver) is Map and receiver.setting
    if name in ("result", "wait") or (is_settings and name in _AS_IS):
        return receiver  # A task's future, or settings in another wrapper.
    if type(receiver) is Map and all(type(v) is Data for _, v in receiver.content.values()):
        # Hugging Face's `DatasetDict` applies the method to each data set.
        entries = receiver.content.items()
        return Map({k: (key, value.method(call, name)) for k, (key, value) in entries})
    if has_rows(receiver) and tables_in(receiver):
        return Data(as_table(call.interp, receiver)).method(call, name)
    if name in ("reshape", "astype", "ravel", "flatten"):
        return receiver
    return rowless_method(call, ColumnNames(receiver.history(call.interp)), name)
