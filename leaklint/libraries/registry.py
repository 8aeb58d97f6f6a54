"""The tables that handlers enter themselves in."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from leaklint.flow.call import Call
    from leaklint.flow.data import Data
    from leaklint.flow.values import Value

FunctionHandler = Callable[["Call", str], "Value"]
"""Takes the call and the function's last name."""
MethodHandler = Callable[["Call", "Data", str], "Value"]
"""Takes the call, the data that it is made on and the method's name."""

FUNCTIONS: dict[str, FunctionHandler] = {}
"""By top-level package and last name, since libraries move things between their modules."""
FAMILIES: dict[str, FunctionHandler] = {}
"""By module, for everything in it that has no handler of its own."""
METHODS: dict[str, MethodHandler] = {}


def function(packages: str, names: str) -> Callable[[FunctionHandler], FunctionHandler]:
    def register(handler: FunctionHandler) -> FunctionHandler:
        for package in packages.split():
            FUNCTIONS.update({f"{package}.{name}": handler for name in names.split()})
        return handler

    return register


def family(modules: str) -> Callable[[FunctionHandler], FunctionHandler]:
    def register(handler: FunctionHandler) -> FunctionHandler:
        FAMILIES.update(dict.fromkeys(modules.split(), handler))
        return handler

    return register


def method(names: str) -> Callable[[MethodHandler], MethodHandler]:
    def register(handler: MethodHandler) -> MethodHandler:
        METHODS.update(dict.fromkeys(names.split(), handler))
        return handler

    return register
