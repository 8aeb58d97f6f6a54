"""The standard library's wrappers and records."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from leaklint.interpreter.execution.classes import Class, Factory
from leaklint.interpreter.execution.functions import Bound
from leaklint.interpreter.scope import Namespace
from leaklint.interpreter.stdlib.handlers import handles
from leaklint.interpreter.values.base import Call, External, Unknown, Value, constant


@handles("functools.partial")
def _partial(call: Call) -> Value:
    return Bound(call.args[0], call.without_first())


@handles("functools.reduce", needs=2)
def _reduce(call: Call) -> Value:
    items = [*call.args[2:], *call.args[1].items(call.interp).all] or [Unknown()]
    total = items[0]
    for item in items[1:] or items:
        total = call.interp.invoke(call.args[0], total, item)
    return total


@handles("functools.wraps", needs=0)
def _decorator(call: Call) -> Value:
    return External("functools.update_wrapper")


@handles("functools.update_wrapper", "staticmethod", "pickle.dumps", "pickle.loads")
def _same(call: Call) -> Value:
    return call.args[0]


@handles("typing.cast", needs=2)
def _cast(call: Call) -> Value:
    return call.args[1]


@handles("dataclasses.field", "attrs.field", "attr.field", "attr.ib", needs=0)
def _field(call: Call) -> Value:
    make = call.get(None, "default_factory", "factory")
    return Factory(make) if make else call.keywords.get("default") or call.interp.unknown()


def _record(fields: Sequence[str]) -> Class:
    (definition,) = ast.parse("class Record: pass").body
    assert isinstance(definition, ast.ClassDef)
    record = Class(definition, [], Namespace())
    record.fields = list(fields)
    return record


@handles("collections.namedtuple", needs=2)
def _namedtuple(call: Call) -> Value:
    text = constant(call.args[1])
    if isinstance(text, str):
        return _record(text.replace(",", " ").split())
    return _record([str(constant(name)) for name in call.args[1].items(call.interp).known])


@handles("types.SimpleNamespace", "argparse.Namespace", "sklearn.utils.Bunch", needs=0)
def _namespace(call: Call) -> Value:
    return _record(list(call.keywords)).call(call)
