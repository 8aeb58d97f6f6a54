"""Hydra: the configuration that it composes, and the objects that `_target_` names."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from leaklint.interpreter.api import (
    NONE,
    Bound,
    Call,
    Const,
    Decorator,
    Interpreter,
    Map,
    Seq,
    Value,
    constant,
    entries_of,
    object_named,
)
from leaklint.libraries.handlers import function
from leaklint.libraries.io.paths import text_of
from leaklint.libraries.pipelines.arguments import Option, bind
from leaklint.libraries.pipelines.commands import Command, as_entry_point
from leaklint.libraries.pipelines.settings_files import load
from leaklint.libraries.pipelines.values import from_data, texts
from leaklint.libraries.state import model_state
from leaklint.project.configs.hydra import compose
from leaklint.project.configs.references import resolved

_HEADER = re.compile(r"^# *@package +(\S+)", re.MULTILINE)


def _folder(file: Path, path: Value) -> str | None:
    """`config_path` starts from the file that names it."""
    given = text_of(path)
    return None if given is None else os.path.normpath(file.parent / given)


def _configuration(
    interp: Interpreter, folder: str | None, name: object, given: list[str]
) -> Value:
    def config(stem: str) -> tuple[Any, str | None] | None:
        names = (os.path.normpath(f"{folder}/{stem}{suffix}") for suffix in (".yaml", ".yml"))
        path = next((p for p in names if interp.project.locate(os.path.dirname(p), p) == p), None)
        if path is None or (data := load(interp, path, "yaml")) is None:
            return None
        header = _HEADER.search(interp.project.settings(path).text(path))
        return data, header[1] if header else None

    if folder and isinstance(name, str) and not interp.project.locate(folder, f"{folder}/{name}"):
        # `initialize_config_dir` is often given a path from the working directory.
        stem = name.removesuffix(".yaml")
        ending = f"/elsewhere/{os.path.basename(folder)}/{stem}.yaml"
        found = None if config(stem) else interp.project.locate(str(interp.script.parent), ending)
        folder = found.removesuffix(f"{os.sep}{stem}.yaml") if found else folder
    data = compose(name, given, config) if folder and isinstance(name, str) else None
    return from_data(interp, resolved(data), (folder, name)) if data else interp.unknown()


class _Main(Command):
    __slots__ = ()

    def call(self, call: Call) -> Value:
        self.has_run = bool(call.values)
        # A configuration that is given is passed through.
        return self.function.call(call) if call.values else super().call(call)

    def arguments(self, interp: Interpreter, given: list[str]) -> Call:
        path, name = bind(interp, self.options, given).values()
        folder = _folder(self.site.cell.path, path)
        return Call(interp, [_configuration(interp, folder, constant(name), given)])


@function("hydra", "main")
def _main(call: Call, name: str) -> Value:
    def wrap(interp: Interpreter, value: Value) -> Value:
        main = _Main(interp, value)
        main.options = [
            Option("path", ("--config-path", "-cp"), call.get(0, "config_path") or Const(".")),
            Option("name", ("--config-name", "-cn"), call.get(1, "config_name")),
        ]
        return as_entry_point(interp, main)

    return Decorator(wrap)


@function("hydra", "initialize initialize_config_dir")
def _initialize(call: Call, name: str) -> Value:
    path = call.get(0, "config_path", "config_dir") or Const(".")
    model_state(call.interp).hydra_folder = _folder(call.interp.cell.path, path)
    return NONE


@function("hydra", "compose")
def _compose(call: Call, name: str) -> Value:
    interp = call.interp
    overrides = texts(call.argument(1, "overrides").items(interp).known)
    folder = model_state(interp).hydra_folder
    return _configuration(interp, folder, call.constant(0, "config_name"), overrides)


@function("hydra", "to_absolute_path get_original_cwd")
def _path(call: Call, name: str) -> Value:
    return call.get(0, "path") or Const(".")


@function("hydra", "get_class get_method get_object")
def _named(call: Call, name: str) -> Value:
    return object_named(call.interp, str(call.constant(0, "path")))


@function("hydra", "instantiate call")
def _instantiate(call: Call, name: str) -> Value:
    config = call.argument(0, "config")
    if type(config) not in (Map, Seq):
        return call.interp.libraries.unknown_call(call, NONE)
    return _built(call.without_first(), config)


def _built(call: Call, config: Value) -> Value:
    interp, given = call.interp, entries_of(config)

    def inner(value: Value) -> Value:
        return _built(Call(interp, []), value)

    if "_target_" not in given:
        is_settings = type(config) is Seq or (type(config) is Map and config.setting)
        return config.mapped(inner) if is_settings else config
    flags = {key: constant(value) for key, value in (given | call.keywords).items()}
    if flags.get("_recursive_") is not False:
        given = {key: inner(value) for key, value in given.items()}
    keywords = {k: v for k, v in (given | call.keywords).items() if not re.fullmatch(r"_\w+_", k)}
    positional = call.args or list(given.get("_args_", NONE).items(interp).known)
    target = object_named(interp, str(flags["_target_"]))
    arguments = Call(interp, positional, keywords)
    return Bound(target, arguments) if flags.get("_partial_") is True else target.call(arguments)
