"""Classes that are filled from settings: pydantic's, and dataclasses through a loader."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from leaklint.interpreter.api import (
    NONE,
    Call,
    Class,
    Factory,
    Imported,
    Instance,
    Interpreter,
    Map,
    Value,
    entries_of,
)
from leaklint.libraries.handlers import function
from leaklint.libraries.pipelines.values import as_default


def complete(call: Call, instance: Instance) -> None:
    interp, bases = call.interp, [name.rpartition(".")[2] for name in instance.of.externals]
    if "dict" in bases:
        for name, value in (entries_of(call.get(0)) | call.keywords).items():
            if instance.attributes.get(name) is None:
                instance.attributes.set(interp, name, value)
    if "BaseModel" in bases or "BaseSettings" in bases:
        _convert_fields(interp, instance)
    if "BaseSettings" in bases:  # The environment may replace any default.
        for name in (each for each in instance.of.fields if each not in call.keywords):
            value = as_default(instance.attributes.get(name), (instance.of.syntax.name, name))
            instance.attributes.set(interp, name, value)
    if "BaseModel" in bases and instance.defines("model_post_init"):
        instance.run(Call(interp, [NONE]), "model_post_init")


def _convert_fields(interp: Interpreter, instance: Instance) -> None:
    """A dictionary for a field whose annotation is a class becomes an instance, with defaults."""
    for owner in instance.of.order:
        for line in owner.syntax.body:
            match line:
                case ast.AnnAssign(target=ast.Name(id=name), annotation=ast.Name(id=kind)):
                    value = instance.attributes.get(name)
                    found = owner.scope and type(value) is Map and owner.scope.find(interp, kind)
                    inner = found.resolve(interp) if isinstance(found, Imported) else found
                    if isinstance(inner, Class) and value and inner is not instance.of:
                        instance.attributes.set(interp, name, _filled(interp, inner, value))


def _filled(interp: Interpreter, kind: Value, settings: Value) -> Value:
    if not (isinstance(kind, Class) and type(settings) is Map):
        return interp.unknown()
    instance = kind.call(Call(interp, [], entries_of(settings)))
    if isinstance(instance, Instance):
        _convert_fields(interp, instance)
    return instance


def class_method(call: Call, owner: Class, name: str) -> Value:
    if name in ("model_validate", "parse_obj", "from_dict") and type(call.get(0)) is Map:
        return _filled(call.interp, owner, call.args[0])
    return owner.attribute(call.interp, name).call(call)


@function("pydantic", "Field")
def _field(call: Call, name: str) -> Value:
    make = call.get(None, "default_factory")
    return Factory(make) if make else as_default(call.get(0, "default"), (call.interp.site(),))


@function("dacite", "from_dict")
def _from_dict(call: Call, name: str) -> Value:
    return _filled(call.interp, call.argument(0, "data_class"), call.argument(1, "data"))


@dataclass(slots=True, eq=False)
class _Schema(Value):
    """marshmallow-dataclass's schema class, and its instances."""

    kind: Value

    def call(self, call: Call) -> Value:
        return self

    def method(self, call: Call, name: str) -> Value:
        return _filled(call.interp, self.kind, call.argument(0, "data"))


@function("marshmallow_dataclass", "class_schema")
def _schema(call: Call, name: str) -> Value:
    return _Schema(call.argument(0))
