"""Airflow's operators, their order and XCom. TaskFlow's tasks are plain calls."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from leaklint.dataflow.site import Site
from leaklint.interpreter.api import (
    NONE,
    Call,
    Function,
    Interpreter,
    Seq,
    Value,
    constant,
    entries_of,
    list_of,
)
from leaklint.libraries.handlers import function
from leaklint.libraries.io.storage import hand_over, snapshot
from leaklint.libraries.pipelines.processes import start
from leaklint.libraries.state import workload

_RETURNED = "return_value"


@dataclass(slots=True, eq=False)
class _Task(Value):
    """An operator, and the task instance that its function is given."""

    definition: Call
    site: Site
    dag: _Dag
    upstream: list[_Task] = field(default_factory=list)

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return self if name == "output" else self.definition.argument(None, name)

    def method(self, call: Call, name: str) -> Value:
        if name == "xcom_push":
            self.push(call.interp, call.constant(0, "key"), call.argument(1, "value"))
        elif name == "xcom_pull":
            return self.dag.pull(call.interp, call.get(0, "task_ids"), call.constant(2, "key"))
        elif name in ("set_downstream", "set_upstream"):
            order(*(self, call.argument(0))[:: 1 if name == "set_downstream" else -1])
        return NONE

    def push(self, interp: Interpreter, key: object, value: Value) -> None:
        own = self.definition.constant(None, "task_id")
        self.dag.pushed[own, key] = self.dag.pushed[None, key] = snapshot(value), interp.site()

    def run(self, interp: Interpreter) -> None:
        interp.move_to(self.site)
        given = self.definition
        if command := given.get(None, "bash_command"):
            start(interp, command, given.get(None, "cwd"))
        if not (called := given.get(None, "python_callable")):
            return

        def argument(value: Value) -> Value:
            if type(value) is not _Task:
                return value
            return self.dag.pull(interp, value.attribute(interp, "task_id"), None)

        keywords = {k: argument(v) for k, v in entries_of(given.get(None, "op_kwargs")).items()}
        positional = [*map(argument, given.argument(None, "op_args").items(interp).known)]
        if isinstance(called, Function):
            for name in ("ti", "task_instance"):
                if called.syntax.args.kwarg or name in called.parameters:
                    keywords[name] = self
        self.push(interp, _RETURNED, called.call(Call(interp, positional, keywords)))


@dataclass(slots=True)
class _Dag:
    tasks: list[_Task] = field(default_factory=list)
    pushed: dict[tuple[object, object], tuple[Value, Site]] = field(default_factory=dict)

    def pull(self, interp: Interpreter, tasks: Value | None, key: object) -> Value:
        if type(tasks) is Seq:
            return list_of(self.pull(interp, each, key) for each in tasks.content.known)
        if not (found := self.pushed.get((constant(tasks), key or _RETURNED))):
            return interp.unknown()
        hand_over(interp, str(key or constant(tasks)), found[1], found[0])
        return snapshot(found[0])

    def run(self, interp: Interpreter) -> None:
        with suppress(CycleError):  # Airflow would refuse it too.
            for task in TopologicalSorter({t: t.upstream for t in self.tasks}).static_order():
                task.run(interp)


@function("airflow", "PythonOperator PythonVirtualenvOperator ExternalPythonOperator BashOperator")
@function("airflow", "BranchPythonOperator ShortCircuitOperator EmptyOperator DummyOperator")
def _operator(call: Call, name: str) -> Value:
    dag = workload(call.interp, _Dag)
    dag.tasks.append(task := _Task(call, call.interp.site(), dag))
    for given in (call.get(None, "op_args"), call.get(None, "op_kwargs")):
        order(list_of(given.inner()) if given else NONE, task)
    return task


@function("airflow", "chain chain_linear cross_downstream")
def _chain(call: Call, name: str) -> Value:
    for first, second in pairwise(call.args):
        order(first, second)
    return NONE


def order(*operands: Value) -> bool:
    """Put the first tasks before the second. Returns whether either side has any."""
    first, second = ([t for t in (each, *each.inner()) if type(t) is _Task] for each in operands)
    for task in second:
        task.upstream += first
    return bool(first or second)
