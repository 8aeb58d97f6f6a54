"""The tasks and steps of Prefect, ZenML and Airflow's TaskFlow, which are run as plain calls."""

from __future__ import annotations

import ast

from leaklint.interpreter.api import (
    NONE,
    Bound,
    Call,
    Data,
    Decorator,
    Function,
    Interpreter,
    Value,
    is_callable,
)
from leaklint.libraries.frames.tables import has_rows
from leaklint.libraries.handlers import VALUES, method

_CALLS = ("submit", "fn", "entrypoint", "function", "run", "delay", "remote")
_SETTINGS = ("with_options", "override", "configure", "copy")


def function_method(call: Call, function: Function, name: str) -> Value:
    if name in _CALLS:
        keywords = {k: v for k, v in call.keywords.items() if k not in ("wait_for", "return_state")}
        return function.call(Call(call.interp, call.args, keywords, call.spread, call.optional))
    return function if name in _SETTINGS else call.interp.libraries.unknown_call(call, NONE)


class _StepClass(Bound):
    """In ZenML's older API, a call outside a pipeline only makes the step, for a later call."""

    __slots__ = ()

    def call(self, call: Call) -> Value:
        frame = call.interp.frame
        decorators = getattr(frame.function.syntax, "decorator_list", ()) if frame else ()
        in_pipeline = any("pipeline" in ast.unparse(each) for each in decorators)
        if in_pipeline or any(map(has_rows, call.values)):
            return self.function.call(call)
        return self.function


def _step_class(interp: Interpreter, value: Value) -> Value:
    """The decorator may first be called with its options."""
    return _StepClass(value, Call(interp, [])) if is_callable(value) else Decorator(_step_class)


VALUES["zenml.steps.step"] = Decorator(_step_class)


@method("result wait")
def _result(call: Call, data: Data, name: str) -> Value:
    return data
