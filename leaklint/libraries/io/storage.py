"""Symbolic file contents. No file is opened: a read returns what some script wrote."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from weakref import WeakKeyDictionary

from leaklint import limits
from leaklint.dataflow.handovers import Handover
from leaklint.dataflow.rows import Term
from leaklint.dataflow.site import Site
from leaklint.dataflow.table import Form
from leaklint.findings import Assumption
from leaklint.interpreter.api import (
    NONE,
    BlindSpot,
    Call,
    Data,
    Interpreter,
    Items,
    Opaque,
    UnionValue,
    Value,
    Variable,
    is_none,
    map_tables,
    not_none,
    run_other_script,
    run_top_level,
    tables_in,
)
from leaklint.libraries.frames.tables import keyed_source
from leaklint.libraries.io.paths import Place, places, text_of, written_end
from leaklint.libraries.state import model_state
from leaklint.project.project import Answers, Project
from leaklint.project.stages.stage import Stage
from leaklint.source.parsing import Cell

_Written = tuple[Place, Stage]
_Survey = dict[_Written, tuple[Path, int]]
"""What a script writes, each with the file and the line of the write."""
_SURVEYS: WeakKeyDictionary[Project, dict[Path, tuple[_Survey, Answers]]] = WeakKeyDictionary()


@dataclass(slots=True, eq=False)
class OpenFile(Value):
    path: Value
    site: Site
    loads: int = 0
    so_far: Variable = field(default_factory=Variable)
    """What has been written through it."""

    def key(self) -> Term:
        return self.path.key()

    def attribute(self, interp: Interpreter, name: str) -> Value:
        if name == "data":
            return self  # The body of a response, as MinIO gives it.
        return self.path if name == "name" else interp.unknown()

    def method(self, call: Call, name: str) -> Value:
        if name in ("decode", "encode"):
            return self  # It stands for its own text, as `Path.read_text` gives it.
        result = call.interp.unknown()
        if name == "seek":
            self.loads = 0
        elif name in ("read", "getvalue", "getbuffer"):
            model_state(call.interp).texts[result] = self
        elif name == "write" and call.args:
            write_text(call.interp, self, call.args[0])
        return result

    def items(self, interp: Interpreter) -> Items:
        return Data(keyed_source(interp, self.key(), Form.UNKNOWN, "unknown")).items(interp)


def path_of(file: Value) -> Value:
    return file.path if isinstance(file, OpenFile) else file


def file_behind(interp: Interpreter, text: Value) -> OpenFile | None:
    """The file or the buffer whose whole contents a value is."""
    file = model_state(interp).texts.get(text, text)
    return file if isinstance(file, OpenFile) else None


def write_text(interp: Interpreter, file: Value, text: Value) -> None:
    """Write what was read from another file, or what a call such as `to_csv()` returned."""
    if source := file_behind(interp, text):
        text = last_written(interp, source) or NONE
    if not all(table.is_unknown for table in tables_in(text)):
        write(interp, file, text)


def written_within(interp: Interpreter, folder: Value) -> dict[str, Value]:
    """What this stage has written below a folder, by the rest of each path."""
    state, found = model_state(interp), {}
    top = places(interp, folder)[0]
    for place, stage in state.written_at:
        is_below = place.start == top.start and place.text.startswith(f"{top.text}/")
        if is_below and stage == interp.stage:
            found[place.text[len(top.text) + 1 :]] = state.written[place][stage].content or NONE
    return found


def _stem(path: Value) -> str:
    """As much of a file's name as is known, without its suffix."""
    known = min(path.substrings, default="") if isinstance(path, Opaque) else text_of(path)
    return PurePath(written_end(path) if "/" in written_end(path) else known or "").stem


def snapshot(value: Value) -> Value:
    return map_tables(value, lambda table: table.but(term=None))


def write(interp: Interpreter, file: Value | None, value: Value) -> Value:
    path, state = file and path_of(file), model_state(interp)
    if isinstance(file, OpenFile):
        interp.heap.write(file.so_far, snapshot(value))
    if type(path) is UnionValue:
        return path.each(interp, lambda option: write(interp, option, value))
    interp.use(value)
    if name := path and _stem(path):
        interp.note_name(name, value)
    interp.graph.kept.extend(tables := tables_in(value))
    interp.graph.saved.update(tables)
    for condition in interp.context.conditions if tables else ():
        condition.branch.writes_data = True
    if choice := interp.context.choice:
        value = value.influenced(interp, choice)
    for place in places(interp, path) if path else ():
        writers = state.written.setdefault(place, {})
        state.written_at[place, interp.stage] = interp.site()
        # On the heap, since a branch may or may not overwrite a file.
        interp.heap.write(writers.setdefault(interp.stage, Variable()), snapshot(value))
    return NONE


def written_so_far(interp: Interpreter, file: Value) -> Value | None:
    """What this stage has put in a file, for a write that adds to it."""
    if isinstance(file, OpenFile):
        return file.so_far.content
    own = model_state(interp).written.get(places(interp, file)[0], {}).get(interp.stage)
    return own.content if own else None


def names_written(interp: Interpreter) -> list[str]:
    """The base names of the files that the program itself writes."""
    own = (place for place, stage in model_state(interp).written_at if stage.script == interp.entry)
    return sorted({place.name for place in own} - {""})


def last_written(interp: Interpreter, file: Value) -> Value | None:
    """A file's contents as written by this stage, or else by any of the others that write it."""
    state, path = model_state(interp), path_of(file)
    candidates = places(interp, path)
    found = [(p, interp.stage) for p in candidates if (p, interp.stage) in state.written_at][:1]
    if found and _is_download(state.written[found[0][0]][interp.stage]):
        return None
    found = found or _written_by_others(interp, path, candidates)
    values = []
    for place, stage in found:
        if place not in candidates and not _may_guess(interp, (place, stage), candidates[0]):
            continue
        values.append(value := snapshot(state.written[place][stage].content or NONE))
        guesses = [state.guessed_settings.get(each) for each in (stage, interp.stage)]
        guesses.append(None if place in candidates else _same_file(place.name))
        site = state.written_at[place, stage]
        hand_over(interp, place.name, site, value, filter(None, guesses))
    return not_none(interp.one_of(values)) if values else None


def _may_guess(interp: Interpreter, written: _Written, read: Place) -> bool:
    """Two paths that a stage reads, or one for each sample, are not taken for one file."""
    state = model_state(interp)
    tables = tables_in(state.written[written[0]][written[1]].content or NONE)
    first = state.guessed_files.setdefault((written[1], written[0].name, interp.stage), read)
    return first == read and not any(table.per_row for table in tables)


def _written_by_others(interp: Interpreter, path: Value, candidates: list[Place]) -> list[_Written]:
    """Run the stages that write a file. Any of them may have, until one of them splits the data.

    The sides of a split and the model that is trained on them must all come from one run. What
    leads up to the split in the other writers is judged when they are analysed themselves.
    """
    state = model_state(interp)

    def so_far() -> list[_Written]:
        # The scripts that one notebook writes out share its stage.
        others = (
            each for each in state.written_at if each[1] != interp.stage or interp.cell.script
        )
        writes = _declared(_matching(others, candidates), interp.stage)
        found = [*{each[1]: each for each in writes}.values()]
        split = [each for each in found if _follows_split(state.written[each[0]][each[1]])]
        return split[:1] or found

    writes = _declared(_matching(_all_writes(interp, path), candidates), interp.stage)
    stages = [*dict.fromkeys(stage for _, stage in writes)]
    stages.sort(key=lambda stage: stage.script.suffix != ".py")
    for stage in stages if len({each.script for each in stages}) <= limits.WRITERS else ():
        if any(_follows_split(state.written[place][writer]) for place, writer in so_far()):
            break
        run_stage(interp, stage)
    return [each for each in so_far() if not _is_lost(state.written[each[0]][each[1]])]


def _all_writes(interp: Interpreter, path: Value) -> Iterator[_Written]:
    """What the suspects write, until too many write this file for any to be followed."""
    candidates, writers = places(interp, path), 0
    for script in _suspects(interp, path):
        if writers <= limits.WRITERS or interp.project.stages(script).stages:
            yield from (writes := _writes(interp, script))
            writers += any(place in candidates for place, _ in writes)


def _declared(writes: list[_Written], reader: Stage) -> list[_Written]:
    """Where a declared stage writes a file, any other writer is taken for a stale copy."""
    return [each for each in writes if each[1].declared_in and each[1] != reader] or writes


def _follows_split(file: Variable) -> bool:
    """Whether a file holds a side of a split, or an object such as a model."""
    tables = tables_in(file.content or NONE)
    is_object = not tables and not is_none(file.content)
    return is_object or any(rows.is_side for table in tables for rows in table.rows.lineage())


def _is_download(file: Variable) -> bool:
    """Whether a file was written in pieces that unknown code gave. They are not its rows."""
    sources = (each for table in tables_in(file.content or NONE) for each in table.rows.sources)
    return _is_lost(file) and all(each.provenance == "unknown" for each in sources)


def _is_lost(file: Variable) -> bool:
    """Whether less is known of a file's rows than a plain read of it would tell."""
    if type(file.content) is not Data or file.content.content.taint or _follows_split(file):
        return False
    table, rows = file.content.content, file.content.content.rows
    return table.per_row or (not rows.cut and bool(rows.transposes or rows.provenance == "mixed"))


def run_stage(interp: Interpreter, stage: Stage) -> None:
    if stage not in model_state(interp).stages_run:
        model_state(interp).stages_run.add(stage)
        run_other_script(interp, stage)


def hand_over(
    interp: Interpreter, name: str, written: Site, value: Value, guesses: Iterable[Assumption] = ()
) -> None:
    if name and (tables := tables_in(value)):
        handover = Handover(
            name, written, interp.site(), tables, len(interp.graph.nodes), (*guesses,)
        )
        interp.graph.handovers.append(handover)


def _same_file(name: str) -> Assumption:
    return Assumption(
        "same-file",
        f"The `{name}` that is read is taken to be the one that is written, though its path is not"
        " fully known. To settle that, give the path a default, or declare the stage's command.",
    )


def _matching(written: Iterable[_Written], candidates: list[Place]) -> list[_Written]:
    """The writes to this very file or, with none, to one that it may be."""
    suffix = candidates[0].text.rpartition(".")[2]
    alike = [each for each in written if each[0].text.endswith(suffix)]
    if exact := [each for each in alike if each[0] in candidates]:
        return exact
    possible = [each for each in alike if any(map(each[0].may_be, candidates))]
    return possible if len({place.name for place, _ in possible}) == 1 else []


def _suspects(interp: Interpreter, path: Value) -> list[Path]:
    """The other programs whose text suggests that they write a file."""
    name = places(interp, path)[0].name
    if not (name and model_state(interp).reads_others):
        return []
    is_local = not places(interp, path)[-1].start
    writers = interp.project.writers(interp.script, (is_local and text_of(path)) or name)
    own = [interp.script] if interp.stage.declared_in else []  # With another command.
    return [each for each in (*writers, *own) if each != interp.entry]


def note_lost_writer(interp: Interpreter, path: Value, contents: Value) -> None:
    """Record a blind spot if a program plainly writes a file, and its data was not followed."""
    candidates = places(interp, path)
    name = candidates[0].name
    for script in (suspects := _suspects(interp, path)):
        written = _surveyed(interp, script)
        if stages := {stage for place, stage in _writes(interp, script) if place in candidates}:
            has_run = stages <= {*model_state(interp).stages_run, interp.stage}
            if has_run or len(suspects) <= limits.WRITERS:
                continue
            message = f"`{name}` is written by more than {limits.WRITERS} programs"
            remedy = "Give their files different names."
        elif all(place.name != name for place, _ in written) and interp.project.spells_out(
            script, name
        ):
            message = f"`{name}` is written by {script.name}, but that write could not be followed"
            remedy = (
                f"Call the code that writes it from the top level of {script.name}, or check by eye"
                " that it learns nothing from held-out rows."
            )
        else:
            continue
        interp.blind_spots.append(BlindSpot(interp.site(), message, remedy, (), contents))
        return


def _writes(interp: Interpreter, script: Path) -> list[_Written]:
    """Except those by the function that is reading: it keeps a cache, and can make it itself."""
    function = interp.frame.function if interp.frame else None
    lines = range(function.syntax.lineno, (function.syntax.end_lineno or 0) + 1) if function else ()
    own = function.cell.path if function and function.cell.number is None else None
    found = _surveyed(interp, script).items()
    return [each for each, (path, line) in found if path != own or line not in lines]


def _surveyed(interp: Interpreter, script: Path) -> _Survey:
    """The files that a script really writes, cached. Most candidates from a text search do not
    write the file in question."""
    surveys = _SURVEYS.setdefault(interp.project, {})
    if script not in surveys:
        with interp.project.recording() as answers, interp.project.entry_point(script) as source:
            surveys[script] = _files_written(interp, source.cells), answers
    files, answers = surveys[script]
    interp.project.depend_on(answers)
    return files


def _files_written(interp: Interpreter, cells: list[Cell]) -> _Survey:
    if not cells:
        return {}
    other = Interpreter(interp.libraries.afresh(), interp.project, cells[0])
    model_state(other).reads_others = False
    run_top_level(other, cells)
    written = model_state(other).written_at.items()
    return {each: (site.cell.path, site.syntax.lineno) for each, site in written if each[0].name}
