"""All the stages that a project declares, by script."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from itertools import pairwise
from typing import NamedTuple

from leaklint import limits
from leaklint.project.configs.files import Problem, SettingsFiles
from leaklint.project.configs.parsing import RefusedError
from leaklint.project.stages.stage import Stage

_READERS = {
    "dvc": r"dvc\.yaml",
    "mlproject": "MLproject",
    "snakemake": r".*([sS]nakefile|\.smk)",
    "make": r".*([mM]akefile|\.mk)",
    "shell": r".*\.sh",
}
_ONLY_PIPELINES = ("dvc", "mlproject", "snakemake")
_NAMES_DATA = re.compile(r"/|\.[a-z]|(^|=)(train|test|val|valid|validation|dev)$")


class Declared(NamedTuple):
    stages: list[Stage]
    problems: list[Problem]


class DeclaredStages:
    """A file is parsed only once it is known to mention a script that is asked about."""

    def __init__(self, files: SettingsFiles) -> None:
        self._files = files
        self._read: dict[str, Declared] = {}

    def of(self, script: str) -> Declared:
        mentions = [path for path in self._files.wiring if self._may_mention(path, script)]
        if any(_reader(path) == "snakemake" for path in mentions):
            mentions += (path for path in self._files.wiring if _reader(path) == "snakemake")
        found = {path: self._in(path) for path in mentions}
        # An included file means little without the variables of the file that includes it.
        included = {
            f for each in found.values() for s in each.stages[:1] for f in s.declared_in[1:]
        }
        stages: dict[Stage, Stage] = {}
        for path in (each for each in found if each not in included):
            for stage in (each for each in found[path].stages if str(each.script) == script):
                key = _likeness(stage, is_pipeline=_reader(path) in _ONLY_PIPELINES)
                same = stages.setdefault(key, stage)
                files = tuple(dict.fromkeys([*same.declared_in, *stage.declared_in]))
                stages[key] = same._replace(declared_in=files)
        problems = [problem for each in found.values() for problem in each.problems]
        if len(stages) > limits.STAGES_OF_SCRIPT:
            most, name = limits.STAGES_OF_SCRIPT, os.path.basename(script)
            reason = f"the project has more than {most} commands for {name}, and only those count"
            problems.append(Problem([*stages.values()][most].declared_in[0], 1, reason))
        return Declared([*stages.values()][: limits.STAGES_OF_SCRIPT], problems)

    def _may_mention(self, path: str, script: str) -> bool:
        with suppress(RefusedError):
            return bool(self._files.text(path)) and self._files.may_start(path, script)
        return _reader(path) in _ONLY_PIPELINES

    def _in(self, path: str) -> Declared:
        if path not in self._read:
            read: Callable[[SettingsFiles, str], list[Stage]]
            read = import_module(f"{__package__}.{_reader(path)}").read
            try:
                self._read[path] = Declared(read(self._files, path), [])
            except RefusedError as error:
                self._read[path] = Declared([], [Problem(error.path, error.line, str(error))])
        return self._read[path]


def _likeness(stage: Stage, *, is_pipeline: bool) -> Stage:
    """Equal for commands that differ only in their tuning, as in a script of experiments."""
    words = stage.arguments or ()
    telling = (
        word
        for before, word in pairwise(("", *words))
        if _NAMES_DATA.search(word)
        or not (word.startswith("-") or before.startswith("-") or "=" in word)
    )
    paths = tuple(each for each in stage.environment if _NAMES_DATA.search(each[1]))
    return stage._replace(
        arguments=words if is_pipeline else (*telling,), environment=paths, declared_in=()
    )


def _reader(path: str) -> str:
    name = os.path.basename(path)
    return next(reader for reader, names in _READERS.items() if re.fullmatch(names, name))
