"""The decorator that registers handlers for the standard library."""

from __future__ import annotations

from collections.abc import Callable

from leaklint.interpreter.core import STANDARD
from leaklint.interpreter.values.base import Call, Unknown, Value

Handler = Callable[[Call], Value]


def handles(*names: str, needs: int = 1) -> Callable[[Handler], Handler]:
    """Register a handler under these names, for calls with at least `needs` arguments."""

    def register(handler: Handler) -> Handler:
        for name in names:
            STANDARD[name if "." in name else f"builtins.{name}"] = lambda call: (
                handler(call) if len(call.args) >= needs else Unknown()
            )
        return handler

    return register
