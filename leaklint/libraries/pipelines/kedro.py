"""Kedro: nodes that are joined by the names of data sets, the catalog and the parameters.

A pipeline is a list of nodes here, so that `+` joins two.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from leaklint.dataflow.site import Site
from leaklint.dataflow.table import Form
from leaklint.interpreter.api import (
    Call,
    Const,
    Data,
    Imported,
    Interpreter,
    Value,
    dict_of,
    entries_of,
    list_of,
    module_at,
    unpacked,
)
from leaklint.libraries.frames.tables import keyed_source
from leaklint.libraries.handlers import function
from leaklint.libraries.io.paths import places
from leaklint.libraries.io.storage import hand_over, last_written, snapshot, write
from leaklint.libraries.pipelines.settings_files import load
from leaklint.libraries.pipelines.values import from_data, texts
from leaklint.libraries.state import workload
from leaklint.project.configs.references import mapping, merged, resolved, select

Names = dict[str | int, str]
"""Data set names, by position or by keyword."""


@dataclass(slots=True, eq=False)
class _Node(Value):
    function: Value
    inputs: Names
    outputs: Names
    has_one_output: bool
    site: Site

    def key(self) -> tuple[Any, ...]:
        return self.site, *self.inputs.items(), None, *self.outputs.items()


def _names(interp: Interpreter, value: Value | None) -> Names:
    """`cars@pandas` and `cars@spark` are one data set."""
    given: dict[Any, Value] = dict(entries_of(value))
    if value and not given:
        given = dict(enumerate([value] if type(value) is Const else value.items(interp).known))
    return {key: "".join(texts([each])).partition("@")[0] for key, each in given.items()}


@function("kedro", "node Node")
def _node(call: Call, name: str) -> Value:
    interp, outputs = call.interp, call.get(2, "outputs")
    inputs = _names(interp, call.get(1, "inputs"))
    is_one = type(outputs) is Const
    return _Node(call.argument(0, "func"), inputs, _names(interp, outputs), is_one, interp.site())


def _nodes_in(interp: Interpreter, value: Value, depth: int = 0) -> list[_Node]:
    if type(value) is _Node:
        return [value]
    items = value.items(interp).all if value.is_container and depth < 3 else ()
    return [node for item in items for node in _nodes_in(interp, item, depth + 1)]


@function("kedro", "pipeline Pipeline")
def _pipeline(call: Call, name: str) -> Value:
    interp, namespace = call.interp, call.constant(None, "namespace")
    nodes = _nodes_in(interp, call.argument(0, "nodes", "pipe"))
    project = workload(interp, _Project)
    renamed = {}
    for keyword in ("inputs", "outputs", "parameters"):
        prefix = "params:" if keyword == "parameters" else ""
        for old, new in _names(interp, call.get(None, keyword)).items():
            old = old if isinstance(old, str) else new
            renamed[prefix + old.removeprefix(prefix)] = prefix + new.removeprefix(prefix)
    if call.constant(None, "prefix_datasets_with_namespace") is False:
        namespace = None

    def rename(name: str) -> str:
        if name in renamed or name == "parameters" or not isinstance(namespace, str):
            return renamed.get(name, name)
        kind, colon, rest = name.rpartition(":")
        return f"{kind}{colon}{namespace}.{rest}"

    copies = [
        replace(
            node,
            inputs={key: rename(each) for key, each in node.inputs.items()},
            outputs={key: rename(each) for key, each in node.outputs.items()},
        )
        for node in nodes
    ]
    project.templates.update({node.key() for node in nodes} - {node.key() for node in copies})
    project.pipelines.append(copies)
    return list_of(copies)


@function("kedro", "find_pipelines")
def _find_pipelines(call: Call, name: str) -> Value:
    interp, found = call.interp, {}
    package = interp.project.resolve(interp.cell.path, "pipelines", 1)
    single = interp.project.resolve(interp.cell.path, "pipeline", 1)
    for path in [*filter(None, [single]), *(interp.project.submodules(package) if package else ())]:
        if create := module_at(interp, path).find(interp, "create_pipeline"):
            own = path.parent.name if path.stem == "__init__" else path.stem
            found[own] = interp.invoke(create)
    return dict_of(found)


def register(interp: Interpreter) -> None:
    """Call the function by which a registry gives Kedro its pipelines."""
    for name in ("register_pipelines", "create_pipelines"):
        if (found := interp.scope.get(name)) and not isinstance(found, Imported):
            interp.invoke(found)


@dataclass(slots=True)
class _Project:
    pipelines: list[list[_Node]] = field(default_factory=list)
    templates: set[Any] = field(default_factory=set)
    """The nodes that were copied under other names, and so may never run as they stand."""
    results: dict[Any, dict[str, Value]] = field(default_factory=dict)
    catalog: dict[str, Any] = field(default_factory=dict)
    parameters: dict[str, Any] = field(default_factory=dict)
    folder: str = ""

    def run(self, interp: Interpreter) -> None:
        self._configure(interp)
        self.pipelines.sort(key=len)
        for node in (each for pipeline in self.pipelines for each in pipeline):
            if node.key() not in self.templates:
                self._outputs(interp, node)

    def _configure(self, interp: Interpreter) -> None:
        known = interp.project.settings_paths(str(interp.script.parent))
        for folder in interp.script.parents:
            base = os.path.join(folder, "conf", "base", "")
            if paths := [p for p in known if p.startswith(base) and p.endswith((".yml", ".yaml"))]:
                break

        def section(name: str) -> dict[str, Any]:
            own = (p for p in paths if re.search(rf"(^|[\\/]){name}", p.removeprefix(base)))
            return merged(*(load(interp, path, "yaml") for path in own))

        shared, self.folder = section("globals"), str(folder)
        self.catalog, self.parameters = (
            mapping(resolved(each, shared | each | {"globals": shared}))
            for each in (section("catalog"), section("parameters"))
        )

    def _path(self, interp: Interpreter, name: str) -> Value | None:
        listed = (each for key, each in self.catalog.items() if str(key).partition("@")[0] == name)
        path = mapping(next(listed, None)).get("filepath")
        if not isinstance(path, str):
            return None
        return from_data(interp, Path(self.folder, path).as_posix(), ("catalog", name))

    def _outputs(self, interp: Interpreter, node: _Node) -> dict[str, Value]:
        if node.key() in self.results:
            return self.results[node.key()]
        outputs = self.results[node.key()] = {}
        given = {key: self._input(interp, node, name) for key, name in node.inputs.items()}
        interp.move_to(node.site)
        positional = [value for key, value in given.items() if isinstance(key, int)]
        keywords = {key: value for key, value in given.items() if isinstance(key, str)}
        result = node.function.call(Call(interp, positional, keywords))
        if node.has_one_output or not node.outputs:
            values = [result] * len(node.outputs)
        elif 0 in node.outputs:
            values = unpacked(interp, result, len(node.outputs))
        else:
            values = [result.item(interp, Const(key)) for key in node.outputs]
        for name, value in zip(node.outputs.values(), values, strict=True):
            outputs[name] = value
            interp.note_name(name.rpartition(".")[2], value)
            write(interp, self._path(interp, name), value)
        return outputs

    def _input(self, interp: Interpreter, node: _Node, name: str) -> Value:
        if name == "parameters" or name.startswith("params:"):
            key = name.removeprefix("parameters").removeprefix("params:")
            data = select(self.parameters, key)
            is_known = data and not str(data).startswith("\0")
            known = is_known or isinstance(data, (int, float))
            return from_data(interp, data, ("parameters", key)) if known else interp.unknown()
        path = self._path(interp, name)
        producer, stored = self._producer(interp, node, name)
        value = self._outputs(interp, producer).get(stored) if producer else None
        interp.move_to(node.site)
        if producer and value:
            hand_over(interp, name, producer.site, value)
            return snapshot(value)
        if path and (value := last_written(interp, path)):
            return value
        place = places(interp, path)[0] if path else None
        kind = str(mapping(self.catalog.get(name)).get("type"))
        form = Form.FRAME if re.match(r"(.*\.)?(pandas|polars)\.", kind) else Form.UNKNOWN
        label = (place.name if place else None) or name
        return Data(keyed_source(interp, place or name, form, "table", label))

    def _producer(self, interp: Interpreter, node: _Node, name: str) -> tuple[_Node | None, str]:
        """The node that makes a data set, first in the smallest pipeline around its reader."""
        path = mapping(self.catalog.get(name)).get("filepath")
        same = [k for k, v in self.catalog.items() if path and mapping(v).get("filepath") == path]
        own = [each for each in self.pipelines if any(n.key() == node.key() for n in each)]
        for stored in (name, *same):
            for other in (each for pipeline in (*own, *self.pipelines) for each in pipeline):
                if stored in other.outputs.values() and other.key() != node.key():
                    return other, stored
        return None, name
