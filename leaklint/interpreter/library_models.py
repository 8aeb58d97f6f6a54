"""The interpreter's interface to the library models. It knows no library itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.values.base import Opaque

if TYPE_CHECKING:
    from leaklint.interpreter.core import Interpreter
    from leaklint.interpreter.execution.classes import Class, Instance
    from leaklint.interpreter.execution.functions import Function
    from leaklint.interpreter.values.base import Call, Items, Value
    from leaklint.interpreter.values.data import Data
    from leaklint.interpreter.values.mappings import Map
    from leaklint.interpreter.values.sequences import Seq


class LibraryModels(Protocol):
    includes_tests: bool
    """Whether the settings make entry points of unit tests."""

    def afresh(self) -> LibraryModels:
        """The same library models with fresh state, for another program."""

    def is_library(self, package: str) -> bool:
        """Whether this top-level name means a known library, whatever the project holds."""

    def exports(self, module: str, name: str) -> bool:
        """Whether `from module import *` is known to bind the name."""

    def customary(self, name: str) -> str | None:
        """What an unbound name means by convention, such as pandas for `pd`."""

    def declares(self, name: str) -> bool:
        """Whether the settings say what this function or class of the project does."""

    def form_of(self, name: str) -> Form:
        """The kind of data that a class of this qualified name holds."""

    def constant(self, interp: Interpreter, name: str) -> Value | None: ...

    def call(self, call: Call, name: str) -> Value: ...

    def external_item(self, interp: Interpreter, name: str, key: Value) -> Value: ...

    def unknown_call(self, call: Call, callee: Value) -> Value: ...

    def own_method(self, call: Call, instance: Instance, name: str) -> Value:
        """Call a method of the user's object, which may follow the estimator protocol."""

    def inherited_method(self, call: Call, instance: Instance, name: str) -> Value:
        """Call a method that the user's object can only have from a library's class."""

    def created(self, call: Call, instance: Instance) -> None:
        """Do what a library's base class does when the user's class is called."""

    def class_method(self, call: Call, owner: Class, name: str) -> Value:
        """Call a method that the user's class can only have from a library's class."""

    def function_method(self, call: Call, function: Function, name: str) -> Value:
        """Call a method that a library's decorator has given to the user's function."""

    def finish(self, interp: Interpreter) -> None:
        """Run what the script has handed to a framework."""

    def operate(self, interp: Interpreter, symbol: str, operands: Sequence[Value]) -> Value: ...

    def look_up(self, interp: Interpreter, mapping: Value, key: Value) -> Value:
        """Index a value without rows, by a key that may have rows."""

    def copied(self, interp: Interpreter, table: Table) -> Table:
        """A table in which the program has put some rows twice."""

    def rows_without(self, interp: Interpreter, rows: Value, removed: Value) -> Value: ...

    def opaque_attribute(self, receiver: Opaque, name: str) -> Value: ...

    def opaque_method(self, call: Call, receiver: Opaque, name: str) -> Value: ...

    def container_method(self, call: Call, receiver: Seq | Map, name: str) -> Value:
        """Call a method that lists and dictionaries lack: the receiver is really a library type."""

    def data_attribute(self, interp: Interpreter, data: Data, name: str) -> Value: ...

    def set_data_attribute(
        self, interp: Interpreter, data: Data, name: str, value: Value
    ) -> None: ...

    def data_method(self, call: Call, data: Data, name: str) -> Value: ...

    def data_item(self, interp: Interpreter, data: Data, key: Value) -> Value: ...

    def set_data_item(self, interp: Interpreter, data: Data, key: Value, value: Value) -> None: ...

    def delete_data_item(self, interp: Interpreter, data: Data, key: Value) -> None: ...

    def data_items(self, interp: Interpreter, data: Data) -> Items: ...

    def unpack_data(self, interp: Interpreter, data: Data, count: int) -> list[Value]: ...
