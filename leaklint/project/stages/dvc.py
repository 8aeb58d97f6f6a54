"""The stages of `dvc.yaml`, with its variables, `foreach` and `matrix`."""

import os
import shlex
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from leaklint import limits
from leaklint.project.configs.files import SettingsFiles
from leaklint.project.configs.parsing import format_of
from leaklint.project.configs.references import listed, mapping, merged, resolved
from leaklint.project.stages.shell import stages_in
from leaklint.project.stages.stage import Stage


def read(files: SettingsFiles, path: str) -> list[Stage]:
    document, folder, used = mapping(files.data(path, "yaml")), os.path.dirname(path), [path]

    def variables(entries: list[Any]) -> Iterator[Any]:
        for entry in entries:
            file = os.path.normpath(os.path.join(folder, str(entry).partition(":")[0]))
            if not isinstance(entry, str):
                yield entry
            elif files.exists(file):
                used.append(file)
                yield files.data(file, format_of(file))

    shared = merged(*variables(["params.yaml", *listed(document.get("vars"))]))
    definitions = (
        (mapping(mapping(group).get("do", group)), loop)
        for group in mapping(document.get("stages")).values()
        for loop in _iterations(mapping(group), shared)
    )
    stages = []
    for stage, loop in islice(definitions, limits.DECLARED_STAGES):
        scope = merged(shared, *variables(listed(stage.get("vars")))) | loop
        commands = resolved([stage.get("wdir", "."), *listed(stage.get("cmd"))], scope, _as_text)
        own_folder = os.path.normpath(os.path.join(folder, str(commands.pop(0)).replace("\0", "")))
        for command in commands:
            stages += stages_in(files, str(command), own_folder, tuple(used))
    return stages


def _iterations(group: dict[Any, Any], scope: dict[Any, Any]) -> Iterator[dict[str, Any]]:
    if "foreach" in group:
        items = resolved(group["foreach"], scope)
        if isinstance(items, dict):
            yield from ({"key": key, "item": item} for key, item in items.items())
        else:
            yield from ({"item": item} for item in listed(items))
    else:
        axes = mapping(resolved(group.get("matrix"), scope))
        for values in product(*map(listed, axes.values())):
            yield {"item": dict(zip(axes, values, strict=True))} if axes else {}


def _as_text(value: Any, prefix: str = "") -> str:
    """DVC unpacks a dictionary into options."""
    if not isinstance(value, dict):
        return str(value).lower() if isinstance(value, bool) else str(value)
    words = []
    for key, each in value.items():
        if isinstance(each, dict):
            words.append(_as_text(each, f"{prefix}{key}."))
        elif each is not False:
            given = [] if each is True else listed(each)
            words += [f"--{prefix}{key}", *(shlex.quote(str(item)) for item in given)]
    return " ".join(words)
