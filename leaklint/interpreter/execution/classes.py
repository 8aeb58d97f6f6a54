"""The user's classes and their instances."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.rows import ZERO
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.execution.functions import Bound, Function, Method
from leaklint.interpreter.scope import Namespace, Scope
from leaklint.interpreter.values.base import NONE, Call, Const, External, Items, Unknown, Value
from leaklint.interpreter.values.contents import map_tables, tables_in
from leaklint.interpreter.values.data import source
from leaklint.interpreter.values.mappings import Map, dict_of
from leaklint.interpreter.values.numbers import counter
from leaklint.interpreter.values.sequences import collected, tuple_of

if TYPE_CHECKING:
    from leaklint.dataflow.nodes import Node
    from leaklint.interpreter.core import Interpreter


class Class(Value):
    __slots__ = ("externals", "fields", "members", "order", "scope", "syntax")

    def __init__(self, node: ast.ClassDef, bases: Sequence[Value], members: Namespace) -> None:
        self.syntax = node
        self.members = members
        self.scope = members.parent if isinstance(members, Scope) else None
        own = [base for base in bases if isinstance(base, Class)]
        # Keeping the last duplicate puts a shared base after its subclasses, as the MRO does.
        inherited = [ancestor for base in own for ancestor in base.order]
        self.order: list[Class] = [self, *reversed(dict.fromkeys(reversed(inherited)))]
        self.externals: list[str] = [
            *(base.name for base in bases if isinstance(base, External)),
            *(name for base in own for name in base.externals),
        ]
        declared = [
            line.target.id
            for line in node.body
            if isinstance(line, ast.AnnAssign) and isinstance(line.target, ast.Name)
        ]
        inherited_fields = [name for base in own[::-1] for name in base.fields]
        self.fields: list[str] = list(dict.fromkeys([*inherited_fields, *declared]))

    def find(self, name: str, after: Class | None = None) -> Value | None:
        start = self.order.index(after) + 1 if after in self.order else 0
        for ancestor in self.order[start:]:
            if (member := ancestor.members.get(name)) is not None:
                return member
        return None

    def attribute(self, interp: Interpreter, name: str) -> Value:
        member = self.find(name)
        if isinstance(member, Function) and member.binding == "class":
            return Bound(member, Call(interp, [self]))
        if isinstance(member, Factory):
            return interp.invoke(member.make)
        return member or (Const(self.syntax.name) if name == "__name__" else interp.unknown())

    def set_attribute(self, interp: Interpreter, name: str, value: Value) -> None:
        self.members.set(interp, name, value)

    def method(self, call: Call, name: str) -> Value:
        if self.find(name) is None:
            return call.interp.libraries.class_method(call, self, name)
        return self.attribute(call.interp, name).call(call)

    def call(self, call: Call) -> Value:
        instance = self._instantiate(call)
        if self.externals:
            call.interp.libraries.created(call, instance)
        return instance

    def _instantiate(self, call: Call) -> Instance:
        interp = call.interp
        for ancestor in self.order:
            interp.called[ancestor.syntax] = ancestor
        instance = Instance(self)
        if instance.defines("__init__"):
            instance.run(call, "__init__")
            return instance
        given = dict(zip(self.fields, call.args, strict=False)) | call.keywords
        for name in dict.fromkeys([*self.fields, *given]):
            instance.set_attribute(interp, name, given.get(name) or self.attribute(interp, name))
        if instance.defines("__post_init__"):
            instance.run(Call(interp, []), "__post_init__")
        elif not self.fields:
            interp.libraries.inherited_method(call, instance, "__init__")
        return instance

    def truth(self) -> bool | None:
        return True


@dataclass(slots=True, eq=False)
class Factory(Value):
    """A dataclass field's `default_factory`."""

    make: Value


def _as_one_row(interp: Interpreter, example: Value) -> Value:
    """Treat whole tables inside a dataset item, such as a file read for it, as part of its row."""
    shared = (table.rows for table in tables_in(example) if table.per_row)
    rows = next(shared, None) or source(interp).rows

    def within_row(table: Table) -> Table:
        if table.per_row or table.rows.sources == rows.sources:
            return table
        return Table(
            rows, Columns.open(interp.add_node(Kind.OPAQUE, table.nodes)), Form.ARRAY, per_row=True
        )

    return map_tables(example, within_row)


class Instance(Value):
    __slots__ = ("attributes", "model", "of")

    def __init__(self, of: Class) -> None:
        self.of = of
        self.attributes = Namespace()
        self.model: Value | None = None
        """The library model for what it inherits from a library class or does by protocol."""

    def defines(self, name: str) -> bool:
        return self.of.find(name) is not None

    def has(self, name: str) -> bool | None:
        if self.model is not None:
            return None
        return self.defines(name) or self.attributes.get(name) is not None

    def bound(self, interp: Interpreter, member: Value) -> Value:
        if not isinstance(member, Function) or member.binding == "static":
            return member
        if member.binding == "property":
            return interp.invoke(member, self)
        return Bound(member, Call(interp, [self.of if member.binding == "class" else self]))

    def run(self, call: Call, name: str) -> Value:
        """Call a method that the user's code defines."""
        return self.bound(call.interp, self.of.find(name) or NONE).call(call)

    def attribute(self, interp: Interpreter, name: str) -> Value:
        value = self.attributes.get(name)
        if value is not None:
            return value
        if name == "__class__":
            return self.of
        if name == "__dict__":
            return Attributes(self)
        member = self.of.find(name)
        if isinstance(member, Function) and member.binding == "instance":
            return OwnMethod(self, name)
        if member is not None:
            return self.bound(interp, member)
        if self.model is not None and name.endswith("_"):
            return self.model.attribute(interp, name)
        if self.defines("__getattr__") and not name.startswith("_"):
            return self.run(Call(interp, [Const(name)]), "__getattr__")
        # Unknown code must have set it. Store it so that every read gives the same value.
        value = interp.unknown()
        self.attributes.set(interp, name, value)
        return value

    def set_attribute(self, interp: Interpreter, name: str, value: Value) -> None:
        member = self.of.find(name)
        is_property = isinstance(member, Function) and member.binding == "property"
        setter = self.of.find(f"{name}.setter") if is_property else None
        if setter is None:
            self.attributes.set(interp, name, value)
        else:
            interp.invoke(setter, self, value)

    def delete_attribute(self, interp: Interpreter, name: str) -> None:
        self.attributes.set(interp, name, None)

    def method(self, call: Call, name: str) -> Value:
        stored = self.attributes.get(name)
        return (
            call.interp.libraries.own_method(call, self, name)
            if stored is None
            else stored.call(call)
        )

    def call(self, call: Call) -> Value:
        return self.method(call, "__call__")

    def item(self, interp: Interpreter, key: Value) -> Value:
        if self.defines("__getitem__"):
            return self.run(Call(interp, [key]), "__getitem__")
        if type(key) is Const and isinstance(key.value, str):
            return self.attribute(interp, key.value)
        return self._field_values(interp).item(interp, key) if self.of.fields else interp.unknown()

    def set_item(self, interp: Interpreter, key: Value, value: Value) -> None:
        if self.defines("__setitem__"):
            self.run(Call(interp, [key, value]), "__setitem__")

    def as_dict(self) -> Map:
        return dict_of({k: v.content for k, v in self.attributes.variables.items() if v.content})

    def _field_values(self, interp: Interpreter) -> Value:
        return tuple_of(self.attribute(interp, name) for name in self.of.fields)

    def items(self, interp: Interpreter) -> Items:
        if self.defines("__iter__"):
            iterator = self.run(Call(interp, []), "__iter__")
            if not isinstance(iterator, Instance):
                return iterator.items(interp)
            return Items(rest=iterator.method(Call(interp, []), "__next__"))
        if self.defines("__getitem__"):
            length = self.method(Call(interp, []), "__len__").as_symbolic()
            place = counter(ZERO, length)
            with interp.for_each(place):
                example = self.item(interp, place)
            return Items(rest=_as_one_row(interp, collected(interp, example)))
        return (
            self._field_values(interp).items(interp)
            if self.of.fields
            else Items(rest=interp.unknown())
        )

    def held(self) -> Sequence[Value]:
        return self.attributes.values()

    def history(self, interp: Interpreter) -> Node | None:
        return self.model.history(interp) if self.model else None

    def influenced(self, interp: Interpreter, node: Node) -> Value:
        if self.model is not None:
            self.model.influenced(interp, node)
        return self

    def truth(self) -> bool | None:
        return None if self.defines("__len__") or self.defines("__bool__") else True


@dataclass(slots=True, eq=False)
class Attributes(Value):
    """An instance's `__dict__`."""

    owner: Instance

    def item(self, interp: Interpreter, key: Value) -> Value:
        return self.owner.as_dict().item(interp, key)

    def set_item(self, interp: Interpreter, key: Value, value: Value) -> None:
        if type(key) is Const:
            self.owner.attributes.set(interp, str(key.value), value)

    def method(self, call: Call, name: str) -> Value:
        mapping = self.owner.as_dict()
        result = mapping.method(call, name)
        for key, value in mapping.content.values() if name == "update" else ():
            self.set_item(call.interp, key, value)
        return result


@dataclass(slots=True, eq=False)
class OwnMethod(Value):
    """A bound method, unaffected if the instance later stores something under its name."""

    receiver: Instance
    name: str

    def call(self, call: Call) -> Value:
        return call.interp.libraries.own_method(call, self.receiver, self.name)


@dataclass(slots=True, eq=False)
class Super(Value):
    receiver: Instance
    after: Class | None

    def attribute(self, interp: Interpreter, name: str) -> Value:
        member = self.receiver.of.find(name, self.after)
        return Unknown() if member is None else self.receiver.bound(interp, member)

    def method(self, call: Call, name: str) -> Value:
        if self.receiver.of.find(name, self.after) is None:
            return call.interp.libraries.inherited_method(call, self.receiver, name)
        return self.attribute(call.interp, name).call(call)


def define(interp: Interpreter, node: ast.ClassDef) -> Class:
    bases = [interp.evaluate(base) for base in node.bases]
    outer = interp.scope
    interp.scope = body = Scope(outer, f"{outer.prefix}{node.name}.")
    interp.execute([line for line in node.body if _accessor(line) is None])
    interp.scope = outer
    for line in node.body:
        if isinstance(line, ast.FunctionDef) and (accessor := _accessor(line)):
            body.set(interp, f"{line.name}.{accessor}", Function(line, interp.cell, outer, {}))
    defined = Class(node, bases, body)
    for line in node.body:
        # A method does not see its class's names, and is analysed with its class.
        interp.defined.pop(line, None)
    for member in body.values():
        if isinstance(member, Function) and member.scope is body:
            member.scope, member.owner = outer, defined
    if interp.cell.path == interp.entry:
        interp.defined[node] = defined
    return defined


def _accessor(line: ast.stmt) -> str | None:
    """Which part of a property a statement defines, if it is not the getter."""
    match line:
        case ast.FunctionDef(decorator_list=[ast.Attribute(attr="setter" | "deleter" as part), *_]):
            return part
    return None


def is_callable(value: Value | None) -> bool:
    return isinstance(value, (Function, Bound, Method, OwnMethod, External))
