"""Artifact stores. A file that is fetched from one has its name, in a folder that is not known."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from leaklint.interpreter.api import Call, Const, Interpreter, Unknown, Value, joined_path
from leaklint.libraries.handlers import function
from leaklint.libraries.io.paths import places, written_end
from leaklint.libraries.io.storage import OpenFile, last_written, path_of, write, written_within
from leaklint.libraries.wrappers import stateless


class _Folder(NamedTuple):
    """Where an artifact's files lie. Every stage that names the artifact means the same one."""

    artifact: str


@dataclass(slots=True, eq=False)
class _Artifact(Value):
    """One of W&B's, or one entry of it. Its only file also goes by the artifact's own name."""

    name: str
    entry: str = ""

    def path(self, interp: Interpreter, file: str) -> Value:
        folder = Unknown(term=_Folder(self.name))
        return joined_path(interp, [folder, Const(file)]) if file else folder

    def add(self, interp: Interpreter, path: Value, name: str) -> None:
        files = {f"{name}/{k}".lstrip("/"): v for k, v in written_within(interp, path).items()}
        if not files and (content := last_written(interp, path)):
            files = {name or places(interp, path_of(path))[0].name: content}
        if len(files) == 1:
            files[self.name] = next(iter(files.values()))
        for file in filter(None, files):
            write(interp, self.path(interp, file), files[file])

    def method(self, call: Call, name: str) -> Value:
        interp, first = call.interp, call.argument(0, "local_path", "name")
        if name in ("add_file", "add_dir"):
            self.add(interp, first, written_end(call.get(1, "name") or Const("")))
        elif name == "new_file":
            return OpenFile(self.path(interp, written_end(first)), interp.site())
        elif name in ("get_entry", "get_path"):
            return _Artifact(self.name, written_end(first))
        elif name in ("file", "download"):
            return self.path(interp, self.name if name == "file" else self.entry)
        return interp.unknown()


stateless("mlflow", "MlflowClient", "mlflow.MlflowClient")


@function("mlflow.MlflowClient", "download_artifacts")
def _client_download(call: Call, name: str) -> Value:
    return _download(Call(call.interp, [call.argument(1, "path")]), name)


@function("mlflow", "download_artifacts")
def _download(call: Call, name: str) -> Value:
    path = call.get(2, "artifact_path") or call.argument(0, "artifact_uri")
    file = written_end(path).rpartition("/")[2]
    return joined_path(call.interp, [Unknown(), Const(file)]) if file else call.interp.unknown()


@function("dvc", "open get_url read")
def _dvc_file(call: Call, name: str) -> Value:
    path = call.argument(0, "path")
    return path if name == "get_url" else OpenFile(path, call.interp.site())


stateless("wandb", "init Api", "wandb.run")


@function("wandb", "Artifact use_artifact artifact")
def _artifact(call: Call, name: str) -> Value:
    given = call.argument(0, "artifact_or_name", "name")
    if type(given) is _Artifact:
        return given
    known = written_end(given).rpartition("/")[2].partition(":")[0]
    return _Artifact(known) if known else call.interp.unknown()


@function("wandb", "log_artifact")
def _log_artifact(call: Call, name: str) -> Value:
    given = call.argument(0, "artifact_or_path")
    if type(given) is not _Artifact and (label := written_end(call.argument(1, "name"))):
        _Artifact(label).add(call.interp, given, "")
    return given
