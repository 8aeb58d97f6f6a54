"""The `shell` and `script` rules of a Snakefile. Only the simplest of its Python is evaluated."""

import ast
import json
import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from typing import Any

from leaklint import limits
from leaklint.project.configs.files import SettingsFiles
from leaklint.project.configs.parsing import format_of, gap
from leaklint.project.configs.references import listed, mapping, merged, select
from leaklint.project.stages.shell import stages_in
from leaklint.project.stages.stage import Stage

_STATEMENT = re.compile(r"^(?=\w)", re.MULTILINE)
_RULE = re.compile(r"(?:rule|checkpoint)\b *(\w*) *:.*")
_FIELD = re.compile(r"\{([\w.\[\]]+)(?::q)?\}")
_MARKERS = ("temp", "protected", "directory", "ancient", "report", "touch", "str", "Path")


def read(files: SettingsFiles, path: str) -> list[Stage]:
    workflow = _Workflow(files, path)
    workflow.include(path)
    return [stage._replace(declared_in=tuple(workflow.used)) for stage in workflow.stages]


class _Workflow:
    def __init__(self, files: SettingsFiles, path: str) -> None:
        self._files = files
        self._folder = os.path.dirname(path).removesuffix(f"{os.sep}workflow")
        self._names: dict[str, Any] = {"config": {}, "rules": {}}
        self.used: list[str] = []
        self.stages: list[Stage] = []

    def include(self, path: str) -> None:
        self.used.append(path)
        for statement in _STATEMENT.split(self._files.text(path)):
            keyword, _, body = statement.partition(":")
            if rule := _RULE.match(statement):
                self._rule(rule[1], statement[rule.end() :], os.path.dirname(path))
            elif keyword in ("include", "configfile"):
                name = str(self._arguments(body).get("0", "")).replace("\0", "")
                file = self._files.locate(os.path.dirname(path), name)
                if file and keyword == "configfile":
                    self.used.append(file)
                    data = self._files.data(file, format_of(file))
                    self._names["config"] = merged(self._names["config"], data)
                elif file and file not in self.used:
                    self.include(file)
            elif assigned := re.match(r"(\w+) *=(?!=)", statement):
                self._names[assigned[1]] = self._arguments(statement).get(assigned[1])

    def _rule(self, name: str, body: str, folder: str) -> None:
        indent = re.search(r"^[ \t]+(?=\w+ *:)", body, re.MULTILINE)
        pieces = re.split(rf"^{indent[0]}(\w+) *:", body, flags=re.MULTILINE) if indent else []
        rule = {k: self._arguments(v) for k, v in zip(pieces[1::2], pieces[2::2], strict=True)}
        self._names["rules"] = mapping(self._names["rules"]) | {name: rule}
        scope = self._names | rule

        def field(found: re.Match[str]) -> str:
            wildcard = found[1].removeprefix("wildcards.")
            return f"{{{wildcard}}}" if wildcard != found[1] else _text(select(scope, found[1]))

        if command := rule.get("shell", {}).get("0"):
            text = _FIELD.sub(field, str(command)[: limits.COMMAND_LENGTH])
            self.stages += stages_in(self._files, text, self._folder, ())
        script = str(rule.get("script", {}).get("0")).replace("\0", "")
        if script.endswith(".py") and (file := self._files.locate(folder, script)):
            given = {key: scope.get(key, {}) for key in ("input", "output", "params", "config")}
            self.stages.append(Stage(Path(file), self._folder, (), (), json.dumps(given)))

    def _arguments(self, text: str) -> dict[str, Any]:
        """The values of a directive, under their positions and their names."""
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            call = ast.parse(f"f({text}\n)", mode="eval").body
            if isinstance(call, ast.Call):
                named = {str(each.arg): self._value(each.value) for each in call.keywords}
                values = [*map(self._value, call.args), *named.values()]
                flat = (each for value in values for each in _by_position(value))
                return {str(n): each for n, each in enumerate(flat)} | named
        return {}

    def _value(self, node: ast.expr) -> Any:
        value = self._evaluated(node)
        # Each assignment could otherwise double the size of the one before.
        is_shared = isinstance(node, (ast.Name, ast.Attribute, ast.Subscript))
        return value if is_shared or len(str(value)) <= limits.COMMAND_LENGTH else gap("a limit")

    def _evaluated(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=str() | int() | float() as value):
                return value
            case ast.Name(id=name) if name in self._names:
                return self._names[name]
            case ast.Attribute(value=owner, attr=key):
                return select(self._value(owner), key)
            case ast.Subscript(value=owner, slice=index):
                return select(self._value(owner), str(self._value(index)))
            case ast.List(elts=elements) | ast.Tuple(elts=elements):
                return [self._value(each) for each in elements]
            case ast.Dict(keys=[]):
                return {}
            case ast.JoinedStr(values=pieces):
                return "".join(_text(self._value(each)) for each in pieces)
            case ast.FormattedValue(value=inner):
                return self._value(inner)
            case ast.BinOp(left=left, op=ast.Add() | ast.Div() as operator, right=right):
                separator = "/" if isinstance(operator, ast.Div) else ""
                return separator.join(_text(self._value(each)) for each in (left, right))
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[first, *rest]):
                if name in _MARKERS:
                    return self._value(first)
                if name == "join" and "path" in ast.unparse(node.func):
                    return posixpath.join(*(_text(self._value(each)) for each in node.args))
                if name == "get" and isinstance(node.func, ast.Attribute):
                    if isinstance(entries := self._value(node.func.value), dict):
                        default = self._value(rest[0]) if rest else None
                        return entries.get(str(self._value(first)), default)
                if name == "expand":
                    axes = {
                        str(each.arg): listed(self._value(each.value)) for each in node.keywords
                    }
                    names = _expanded(_text(self._value(first)), axes)
                    return list(islice(names, limits.DECLARED_STAGES))
        return gap(re.sub(r"\W", "_", ast.unparse(node)))


def _expanded(pattern: str, axes: dict[str, list[Any]]) -> Iterator[str]:
    for values in product(*axes.values()):
        name = pattern
        for wildcard, value in zip(axes, values, strict=True):
            name = name.replace(f"{{{wildcard}}}", str(value))[: limits.STRING_LENGTH]
        yield name


def _by_position(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [each for key, each in value.items() if str(key).isdecimal()]
    return listed(value)


def _text(value: Any) -> str:
    return " ".join(map(str, _by_position(value)))
