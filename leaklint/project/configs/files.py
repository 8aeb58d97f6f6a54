"""Where a project's settings files are, and what they hold."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from leaklint import limits
from leaklint.project.configs.parsing import Format, RefusedError, parse
from leaklint.project.roots import Roots
from leaklint.source.disk import Disk, ancestors
from leaklint.source.formats import SETTINGS_SUFFIXES, is_wiring

SETTINGS_WORDS = re.compile(
    r"conf(ig|\b|_)|cfg|param|setting|schema|option|constant|column", re.IGNORECASE
)
"""JSON is as often data as settings, so it is opened only where a name says which."""

USUAL_NAME = re.compile(r"(params|config|settings)\.ya?ml")

_PACKAGING = ("pyproject.toml", "setup.cfg", "tox.ini", "leaklint.toml")
_FOLDERS = re.compile(
    rf"{SETTINGS_WORDS.pattern}|pipeline|workflow|rules|dvc|scripts|experiment", re.I
)
_PRIVATE = re.compile(r"^\.|credential|secret|lock\.", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_PATH = re.compile(r"(?<![\w./-])[\w.-]+/[\w./-]+")
_ANY_NAME = r"[\w-]+"
_SCRIPT = r"(?:-m +(?:\w+\.)*|(?<![\w-])(?=[\w-]+\.py\b))([\w-]+)"
_TARGET = re.compile(r"""_target_:\s*["']?([\w.]+)""")


class Problem(NamedTuple):
    path: str
    line: int
    reason: str


def is_settings(path: str) -> bool:
    """The files of packaging tools are left out: they change often, and name no data."""
    is_packaging = os.path.basename(path) in _PACKAGING
    return (path.lower().endswith(SETTINGS_SUFFIXES) and not is_packaging) or is_wiring(path)


class SettingsFiles:
    """Those of one project. Only the folders around its code, and named for settings, are seen."""

    def __init__(self, disk: Disk, roots: Roots, root: str) -> None:
        self.root, self._disk, self._roots = root, disk, roots
        self._texts: dict[str, str] = {}
        self._parsed: dict[tuple[str, Format], Any] = {}

    def text(self, path: str) -> str:
        if path not in self._texts:
            content = self._disk.read(path, limits.SETTINGS_BYTES)
            if isinstance(content, str):
                raise RefusedError(content, path=path)
            try:
                self._texts[path] = content.decode("utf-8-sig").replace("\r\n", "\n")
            except UnicodeDecodeError:
                raise RefusedError("it is not UTF-8", path=path) from None
        return self._texts[path]

    def data(self, path: str, kind: Format) -> Any:
        """The same object each time, which must not be changed."""
        if (path, kind) not in self._parsed:
            try:
                self._parsed[path, kind] = parse(self.text(path), kind)
            except RefusedError as error:
                self._parsed[path, kind] = RefusedError(str(error), error.line, path)
        if isinstance(data := self._parsed[path, kind], RefusedError):
            raise data
        return data

    def exists(self, path: str) -> bool:
        """Whether this is a file of the repository. No path or link leads out of it."""
        folder, name = os.path.split(path)
        top = os.path.join(os.path.realpath(self._roots.top(self.root)), "")
        return (
            name in self._disk.names(folder)
            and not os.path.isdir(path)
            and os.path.realpath(path).startswith(top)
        )

    def locate(self, start: str, name: str) -> str | None:
        """The file that a path means, from a folder or any above it.

        A path on another machine or in a container means the only file with its longest ending.
        """
        above = ancestors(start)
        for folder in above[: above.index(self.root) + 1] if self.root in above else [start]:
            if self.exists(path := os.path.normpath(os.path.join(folder, name))):
                return path
        parts, own = name.split("/"), os.path.join(self._roots.root(start), "")
        for first in range(len(parts)):
            ending = os.sep + os.path.join(*parts[first:])
            if found := [p for p in self.paths if p.endswith(ending) and p.startswith(own)]:
                return found[0] if len(found) == 1 else None
            if not os.path.isabs(name) and ":" not in name and parts[first] not in ("", ".", ".."):
                break
        return None

    @cached_property
    def paths(self) -> list[str]:
        code = {os.path.dirname(path) for path in self._roots.listing(self.root).files}
        around = {
            each for folder in code for each in ancestors(folder) if each.startswith(self.root)
        }
        found = {path for folder in around for path in self._within(folder, around, 0)}
        found.update(*map(self._named_in, [path for path in found if is_wiring(path)]))
        return sorted(found, key=lambda path: (path.count(os.sep), path))[: limits.SETTINGS_FILES]

    def _named_in(self, wiring: str) -> Iterator[str]:
        """The settings files that a pipeline names, such as DVC's `vars`, wherever they lie."""
        for name in set(_PATH.findall(self._readable([wiring]).get(wiring, ""))):
            path = os.path.normpath(os.path.join(os.path.dirname(wiring), name))
            is_data = name.endswith(".json") and not SETTINGS_WORDS.search(name)
            is_private = any(map(_PRIVATE.search, name.lstrip("./").split("/")))
            if is_settings(name) and not (is_data or is_private) and self.exists(path):
                yield path

    def _within(self, folder: str, searched: set[str], depth: int) -> Iterator[str]:
        for name in self._disk.names(folder):
            if name.endswith(".py") or _PRIVATE.search(name):
                continue
            path = os.path.join(folder, name)
            if is_settings(name):
                is_data = name.endswith(".json") and not (depth or SETTINGS_WORDS.search(name))
                if not is_data and self.exists(path):
                    yield path
            elif "." not in name and (depth or _FOLDERS.search(name)) and path not in searched:
                if depth < limits.SETTINGS_FOLDER_DEPTH and not os.path.islink(path):
                    yield from self._within(path, searched, depth + 1)

    def _readable(self, paths: list[str]) -> dict[str, str]:
        texts = {}
        for path in paths:
            with suppress(RefusedError):  # It is reported when a program reads it.
                texts[path] = self.text(path)
        return texts

    @cached_property
    def wiring(self) -> list[str]:
        return [path for path in self.paths if is_wiring(path)]

    def project_of(self, path: str) -> str:
        return self._roots.root(os.path.dirname(path))

    def naming(self, file_name: str) -> list[str]:
        """The files from which a data file's name may be put together."""
        words = [self._by_word.get(each, []) for each in _WORD.findall(file_name.partition(".")[0])]
        return min(words, key=len, default=[])

    def may_start(self, wiring: str, script: str) -> bool:
        return command_name(script) in self._started.get(wiring, ())

    def may_hand_on(self, wiring: str, path: str) -> bool:
        """Whether a command may be given a settings file, or values from it."""
        folder, name = os.path.split(path)
        is_default = name == "params.yaml" and wiring == os.path.join(folder, "dvc.yaml")
        return is_default or os.path.splitext(name)[0] in self._wiring_texts.get(wiring, "")

    @cached_property
    def _wiring_texts(self) -> dict[str, str]:
        return self._readable(self.wiring)

    @cached_property
    def _started(self) -> dict[str, set[str]]:
        """For each file, the words that may name a script. A variable may hold any word."""
        return {
            path: set(re.findall(_ANY_NAME if "}.py" in text or ").py" in text else _SCRIPT, text))
            for path, text in self._wiring_texts.items()
        }

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path, text in self._readable(self.paths).items():
            for word in set(_WORD.findall(text)):
                paths[word].append(path)
        return paths

    @cached_property
    def targets(self) -> list[str]:
        """The classes and functions that Hydra's `_target_` names."""
        return sorted(set(_TARGET.findall("\n".join(self._readable(self.paths).values()))))

    @cached_property
    def mlproject_modules(self) -> list[str]:
        """The scripts of MLflow's entry points, by their dotted names from the root."""
        projects = self._readable([path for path in self.wiring if path.endswith("MLproject")])
        return [
            os.path.relpath(os.path.join(path, os.pardir, script), self.root).replace(os.sep, ".")
            for path, text in projects.items()
            for script in re.findall(r"\s([\w./-]+)\.py\b", text)
        ]


def command_name(script: str) -> str:
    """The word that any command for this script has in it."""
    folder, name = os.path.split(os.path.splitext(script)[0])
    return os.path.basename(folder) if name == "__main__" else name
