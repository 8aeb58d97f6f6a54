"""Metaflow: the steps of a flow, in the order that `self.next` gives them."""

from __future__ import annotations

from dataclasses import dataclass

from leaklint import limits
from leaklint.errors import LimitError
from leaklint.interpreter.api import (
    NONE,
    Call,
    Function,
    Instance,
    Interpreter,
    Items,
    Unknown,
    Value,
    constant,
    entries_of,
    list_of,
)
from leaklint.libraries.handlers import function
from leaklint.libraries.io.storage import snapshot
from leaklint.libraries.pipelines.values import as_default


@function("metaflow", "Parameter")
def _parameter(call: Call, name: str) -> Value:
    return as_default(call.get(None, "default"), ("option", call.interp.site()))


@dataclass(slots=True, eq=False)
class _Next(Value):
    """`self.next`, which remembers its call."""

    made: Call | None = None

    def call(self, call: Call) -> Value:
        self.made = call
        return NONE


@dataclass(slots=True, eq=False)
class _Inputs(Value):
    """What a join step is given: the flow as each branch left it, by the name of its last step."""

    branches: dict[str, Instance]

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return self.branches.get(name) or Unknown()

    def item(self, interp: Interpreter, key: Value) -> Value:
        return list_of(self.branches.values()).item(interp, key)

    def items(self, interp: Interpreter) -> Items:
        return Items(tuple(self.branches.values()))


def run_flow(interp: Interpreter, flow: Instance) -> None:
    bases = flow.of.externals
    if any(name.startswith("metaflow.") and name.endswith(".FlowSpec") for name in bases):
        _Run(interp).follow(flow, "start")


def _copy(interp: Interpreter, *flows: Instance) -> Instance:
    """Each step gets its own copy of the artifacts."""
    copy = Instance(flows[0].of)
    for flow in flows[::-1]:
        for name, value in entries_of(flow.as_dict()).items():
            copy.attributes.set(interp, name, snapshot(value))
    return copy


class _Run:
    def __init__(self, interp: Interpreter) -> None:
        self._interp, self._left = interp, limits.FLOW_STEPS

    def follow(self, flow: Instance, name: str) -> tuple[str, dict[str, Instance]]:
        """Run steps until a join. Returns its name and its input."""
        interp, last, given = self._interp, name, list[Value]()
        seen = set()
        while isinstance(step := flow.of.find(name), Function) and name not in seen:
            if len(step.parameters) > 1 + len(given):
                break
            seen.add(name)
            self._left -= 1
            if self._left < 0:
                raise LimitError(f"its flow has more than {limits.FLOW_STEPS} steps")
            flow.attributes.set(interp, "next", transition := _Next())
            interp.invoke(step, flow, *given)
            made, last, given = transition.made or Call(interp, []), name, []
            targets = [each for value in made.args for each in (value, *value.inner())]
            names = [str(getattr(each, "name", "")) for each in targets if hasattr(each, "name")]
            items = constant(made.get(None, "foreach"))
            if len(names) == 1 and items is None:
                name = names[0]
                continue
            if isinstance(items, str):
                each_item = flow.attribute(interp, items).items(interp).all or (Unknown(),)
                flow.attributes.set(interp, "input", interp.any_of(each_item))
            ends = [self.follow(_copy(interp, flow), each) for each in names]
            if not ends:
                break
            name, branches = ends[0][0], {k: v for _, each in ends for k, v in each.items()}
            flow, given = _copy(interp, *branches.values()), [_Inputs(branches)]
        return name, {last: flow}
