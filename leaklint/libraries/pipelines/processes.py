"""Scripts of the project that a program starts, with the arguments that it gives them."""

from __future__ import annotations

import os
import shlex

from leaklint.interpreter.api import NONE, Call, Const, Interpreter, Seq, Value, entries_of
from leaklint.libraries.handlers import VALUES, function
from leaklint.libraries.io.paths import text_of
from leaklint.libraries.io.storage import run_stage
from leaklint.libraries.pipelines.settings_files import load, locate, working_folder
from leaklint.libraries.state import model_state
from leaklint.project.configs.parsing import gap
from leaklint.project.configs.references import mapping
from leaklint.project.stages import mlproject


def _word(interp: Interpreter, value: Value) -> str:
    if (text := text_of(value)) is not None:
        return text
    return gap(f"a value in {interp.script.name} {len(interp.graph.nodes)}")


def start(interp: Interpreter, command: Value, folder: Value | None = None) -> None:
    if type(command) is Seq:
        text: str | None = shlex.join(_word(interp, each) for each in command.content.known)
    else:
        # In a command, unlike a path, a backslash may continue the line.
        text = str(command.value) if type(command) is Const else text_of(command)
    where = os.path.join(working_folder(interp), (folder and text_of(folder)) or "")
    if text and model_state(interp).reads_others:
        for stage in interp.project.started_by(os.path.normpath(where), text):
            if stage.script != interp.entry:
                run_stage(interp, stage)


@function("subprocess", "run call check_call check_output Popen")
@function("os", "system")
def _process(call: Call, name: str) -> Value:
    start(call.interp, call.argument(0, "args", "command"), call.get(None, "cwd"))
    return call.interp.libraries.unknown_call(call, NONE)


@function("mlflow", "run")
def _mlflow_run(call: Call, name: str) -> Value:
    interp, entry = call.interp, str(call.constant(1, "entry_point", default="main"))
    folder = text_of(call.argument(0, "uri"))
    if path := folder and locate(interp, f"{folder}/MLproject"):
        declared = mapping(mapping(load(interp, path, "yaml")).get("entry_points")).get(entry)
        given = {k: _word(interp, v) for k, v in entries_of(call.get(None, "parameters")).items()}
        command = mlproject.command(entry, declared, given)
        start(interp, Const(command), Const(os.path.dirname(path)))
    return interp.unknown()


VALUES["sys.executable"] = Const("python")
