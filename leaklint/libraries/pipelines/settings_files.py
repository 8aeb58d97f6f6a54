"""The calls that read YAML, JSON, TOML and INI files, and those that wrap the result."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from leaklint.findings import Assumption
from leaklint.interpreter.api import (
    NONE,
    Call,
    Const,
    Interpreter,
    Map,
    Seq,
    UnionValue,
    Unknown,
    Value,
    constant,
    dict_of,
    numeric,
)
from leaklint.libraries.handlers import VALUES, FunctionHandler, function
from leaklint.libraries.io.paths import places, written_end
from leaklint.libraries.io.storage import OpenFile, file_behind, path_of
from leaklint.libraries.pipelines.values import as_default, from_data, to_data
from leaklint.libraries.state import model_state
from leaklint.libraries.wrappers import stateless
from leaklint.project.configs.files import SETTINGS_WORDS, USUAL_NAME, Problem
from leaklint.project.configs.parsing import Format, RefusedError, format_of, gap
from leaklint.project.configs.references import mapping, merged, resolved, select


def working_folder(interp: Interpreter) -> str:
    return interp.stage.folder or str(interp.script.parent)


def locate(interp: Interpreter, name: str) -> str | None:
    found = interp.project.locate(working_folder(interp), name)
    return found or interp.project.locate(str(interp.script.parent), name)


def load(interp: Interpreter, path: str, kind: Format) -> Any:
    """A settings file's data, or None with a warning."""
    interp.settings_used.add(path)
    try:
        return interp.project.settings(path).data(path, kind)
    except RefusedError as error:
        interp.refused.add(Problem(path, error.line, str(error)))
        return None


def _find(interp: Interpreter, path: Value, kind: Format) -> str | None:
    place = places(interp, path)[0]
    if place.name:
        return locate(interp, written_end(path).lstrip("/") if place.start else written_end(path))
    if place.text or kind != "yaml":
        return None
    known = interp.project.settings_paths(str(interp.script.parent))
    root = os.path.join(interp.project.root(interp.script), "")
    usual = [p for p in known if p.startswith(root) and USUAL_NAME.fullmatch(os.path.basename(p))]
    if len(usual) != 1 or type(path) is not Unknown:
        return None
    model_state(interp).guessed_settings[interp.stage] = Assumption(
        "settings-file",
        f"The settings that {interp.script.name} is given are taken to be those in"
        f" `{os.path.basename(usual[0])}`. To settle that, give their path a default, or declare"
        " the command that runs it.",
    )
    return usual[0]


def read(call: Call, file: Value, kind: Format, *, has_references: bool = False) -> Value:
    interp = call.interp
    file = file_behind(interp, file) or file
    path = path_of(file)
    if type(path) is UnionValue:
        return path.each(interp, lambda one: read(call, one, kind, has_references=has_references))
    hints = written_end(path).split("/")[-2:]
    hints += [file.site.argument() or ""] if isinstance(file, OpenFile) else []
    may_open = kind != "json" or SETTINGS_WORDS.search(" ".join(hints))
    found = _find(interp, path, kind) if may_open else None
    data = load(interp, found, kind) if found else None
    if not isinstance(data, (dict, list)) or (kind == "json" and _holds_records(data)):
        return interp.libraries.unknown_call(call, NONE)
    return from_data(interp, resolved(data) if has_references else data, (found,))


def _holds_records(data: Any) -> bool:
    return isinstance(data, list) and not all(isinstance(each, str) for each in data)


def _parser(kind: Format) -> FunctionHandler:
    def parse(call: Call, name: str) -> Value:
        file = call.argument(0, "stream", "fp", "f", "s")
        if name in ("loads", "parse") or (kind == "yaml" and isinstance(constant(file), str)):
            if not file_behind(call.interp, file):
                return call.interp.libraries.unknown_call(call, NONE)  # It is text, not a path.
        return read(call, file, kind)

    return parse


function("yaml ruamel oyaml", "safe_load load full_load unsafe_load")(_parser("yaml"))
function("json", "load loads")(_parser("json"))
function("tomllib tomli toml tomlkit", "load loads parse")(_parser("toml"))


stateless("ruamel", "YAML", "ruamel.yaml.YAML")


@function("box", "Box ConfigBox")
@function("easydict munch addict attrdict dotmap", "EasyDict Munch munchify Dict AttrDict DotMap")
@function("ml_collections", "ConfigDict")
@function("omegaconf", "DictConfig to_container to_object structured")
def _wrapper(call: Call, name: str) -> Value:
    """Each of these is a dictionary whose keys are attributes too."""
    return call.get(0, "cfg") or dict_of(call.keywords)


@function("box", "from_yaml from_json from_toml")
def _box_file(call: Call, name: str) -> Value:
    kind = format_of(name.replace("_", "."))
    return read(call, call.argument(None, "filename"), kind)


@function("omegaconf", "load")
def _omegaconf_load(call: Call, name: str) -> Value:
    return read(call, call.argument(0, "file_"), "yaml", has_references=True)


@function("omegaconf", "create merge unsafe_merge")
def _omegaconf_merge(call: Call, name: str) -> Value:
    layers = [each for each in call.args if type(each) is Map]
    if not layers:
        return call.interp.libraries.unknown_call(call, NONE)
    data = resolved(merged(*map(to_data, layers)))
    return from_data(call.interp, data, ("merged", *(each.setting for each in layers)))


@function("omegaconf", "select")
def _omegaconf_select(call: Call, name: str) -> Value:
    config, key = call.argument(0, "cfg"), call.constant(1, "key")
    if type(config) is not Map or not isinstance(key, str):
        return call.interp.unknown()
    data, setting = select(to_data(config), key), (config.setting, key)
    if data == gap(key):
        return as_default(call.get(None, "default"), setting)
    return from_data(call.interp, data, setting)


@function("dvc", "params_show")
def _dvc_params(call: Call, name: str) -> Value:
    layers = _layers(call.interp, [*map(written_end, call.args)] or ["params.yaml"])
    data = merged(*layers.values())
    return from_data(call.interp, data, (*layers,)) if data else call.interp.unknown()


@function("dynaconf", "Dynaconf")
def _dynaconf(call: Call, name: str) -> Value:
    """The names at the top have no case."""
    files = call.argument(None, "settings_files", "settings_file")
    layers = _layers(call.interp, [*map(written_end, files.inner() or [files])])
    sections = [*layers.values()]
    if call.constant(None, "environments"):
        names = "default", str(call.constant(None, "env", default="development")).lower(), "global"
        sections = [_lowered(each).get(name) for each in sections for name in names]
    data = merged(*map(_lowered, sections))
    data |= {key.upper(): value for key, value in data.items()}
    return from_data(call.interp, data, (*layers,)) if data else call.interp.unknown()


def _lowered(data: object) -> dict[str, Any]:
    return {str(key).lower(): value for key, value in mapping(data).items()}


def _layers(interp: Interpreter, names: list[str]) -> dict[str, Any]:
    paths = [path for each in names if (path := locate(interp, each))]
    return {path: load(interp, path, format_of(path)) for path in paths}


@dataclass(slots=True, eq=False)
class _Ini(Value):
    """A `ConfigParser`, or one of its sections. Option names have no case."""

    data: dict[str, Any]
    setting: tuple[str, ...] = ()

    def item(self, interp: Interpreter, key: Value) -> Value:
        name = str(constant(key))
        value = self.data.get(name, self.data.get(name.lower()))
        if isinstance(value, dict):
            return _Ini(value, (*self.setting, name))
        return from_data(interp, value, (*self.setting, name)) if value else interp.unknown()

    def method(self, call: Call, name: str) -> Value:
        interp = call.interp
        if name in ("read", "read_file"):
            given = call.argument(0, "filenames", "f")
            for file in given.content.known if type(given) is Seq else [given]:
                if path := _find(interp, path_of(file), "ini"):
                    self.data = resolved(merged(self.data, load(interp, path, "ini")))
                    self.setting = (path,)
            return Unknown()
        if not name.startswith("get"):
            return interp.unknown()
        value = self.item(interp, call.argument(0, "section", "option"))
        if type(value) is _Ini:
            value = value.item(interp, call.argument(1, "option"))
        if type(value) is not Const or name == "get":
            return value
        return value.undecided() if name == "getboolean" else numeric(value)


@function("configparser", "ConfigParser RawConfigParser SafeConfigParser")
def _config_parser(call: Call, name: str) -> Value:
    return _Ini({})


@function("from_root", "from_root")
@function("pyprojroot pyhere", "here")
@function("rootutils pyrootutils", "find_root setup_root")
def _project_folder(call: Call, name: str) -> Value:
    root = Const(call.interp.project.root(call.interp.script).as_posix())
    pieces = call.args if name in ("from_root", "here") else []
    return call.interp.call_external(Call(call.interp, [root, *pieces]), "pathlib.Path")


VALUES.update({"os.pardir": Const(".."), "os.curdir": Const("."), "os.sep": Const("/")})
VALUES.update({"os.path.pardir": Const(".."), "os.path.sep": Const("/")})
