"""Settings as values, and back."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from leaklint import limits
from leaklint.dataflow.rows import Term
from leaklint.interpreter.api import (
    Const,
    Interpreter,
    Listed,
    Map,
    Reason,
    Seq,
    Unknown,
    Value,
    concatenated,
    list_of,
)
from leaklint.project.configs.parsing import GAP, gap


def unset(setting: Term) -> Value:
    return Unknown(Reason.NOT_SET, setting)


def from_data(interp: Interpreter, data: Any, setting: tuple[Term, ...]) -> Value:
    """`setting` names the place of the data, such as a file and the keys within it."""
    if isinstance(data, (dict, list)) and len(data) > limits.CONTAINER_ITEMS:
        return Unknown(Reason.NOT_GIVEN, setting)
    if isinstance(data, dict):
        pairs = ((Const(k), from_data(interp, v, (*setting, k))) for k, v in data.items())
        return Map({key.key(): (key, value) for key, value in pairs}, setting=setting)
    if isinstance(data, list):
        return list_of(from_data(interp, each, Listed(setting, n)) for n, each in enumerate(data))
    if isinstance(data, str) and GAP in data:
        pieces = [
            Unknown(Reason.NOT_GIVEN, ("gap", text)) if number % 2 else Const(text)
            for number, text in enumerate(data.split(GAP))
        ]
        return concatenated(interp, pieces)
    if isinstance(data, (str, int)) and type(setting) is not Listed:
        setting = (
            *setting,
            data,
        )  # Stages that are given different values take their own branches.
    is_long = isinstance(data, str) and len(data) > limits.STRING_LENGTH
    return unset(setting) if data is None or is_long else Const(data, setting)


def as_default(value: Value | None, setting: tuple[Term, ...]) -> Value:
    """A value from the code, which a run may replace."""
    if value is None or (type(value) is Const and value.value in (None, Ellipsis)):
        return unset(setting)
    if type(value) is Seq and value.content.complete:
        items = enumerate(value.content.known)
        known = list_of(as_default(each, Listed(setting, number)) for number, each in items)
        return known if value.content.known else unset(setting)
    return Const(value.value, setting) if type(value) is Const else value


def to_data(value: Value, place: tuple[object, ...] = ()) -> Any:
    """What is not known becomes a gap that is named for its keys, so that no two are equal."""
    if type(value) is Const:
        return str(value.value) if isinstance(value.value, PurePath) else value.value
    may_descend = len(place) < limits.CONTAINER_DEPTH * 2
    if may_descend and type(value) is Map:
        pairs = value.content.values()
        return {k.value: to_data(v, (*place, k.value)) for k, v in pairs if type(k) is Const}
    if may_descend and type(value) is Seq and value.content.complete:
        return [to_data(each, (*place, n)) for n, each in enumerate(value.content.known)]
    return None if type(value) is Unknown and value.reason is Reason.NOT_SET else gap(str(place))


def texts(values: Iterable[Value]) -> list[str]:
    return [each.value for each in values if type(each) is Const and isinstance(each.value, str)]
