"""Reading and writing files. No file is opened: what one script writes is what another reads."""

from __future__ import annotations

import os.path
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePath
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from leaklint.flow import program
from leaklint.flow.call import Call
from leaklint.flow.columns import Columns
from leaklint.flow.containers import dict_of, map_tables, tables_in, tuple_of
from leaklint.flow.data import Data
from leaklint.flow.divisions import By
from leaklint.flow.heap import tick
from leaklint.flow.machine import Machine
from leaklint.flow.scope import Variable
from leaklint.flow.steps import CHOSEN
from leaklint.flow.table import Form, Table
from leaklint.flow.values import NONE, Const, Derived, Items, Value, constant
from leaklint.libraries.data.column_keys import take_columns
from leaklint.libraries.data.tables import keyed_source
from leaklint.libraries.memory import memory
from leaklint.libraries.registry import family, function, method

if TYPE_CHECKING:
    from leaklint.source.project import Answers, Project

_SURVEYS: WeakKeyDictionary[Project, dict[Path, tuple[frozenset[Hashable], Answers]]] = (
    WeakKeyDictionary()
)
_PATH_NAMES = ("filepath_or_buffer", "path", "path_or_buf", "source", "file", "fname", "filename")
_PART_NAMES = ("sheet_name", "key", "nrows", "skiprows", "n_rows", "max_rows", "filters")


@dataclass(slots=True, eq=False)
class OpenFile(Value):
    path: Value

    def key(self) -> Hashable:
        return self.path.key()

    def method(self, call: Call, name: str) -> Value:
        return call.m.unknown()

    def items(self, m: Machine) -> Items:
        return Data(keyed_source(m, self.key(), Form.UNKNOWN, "unknown")).items(m)


@function("builtins gzip bz2 lzma io", "open")
def _open(call: Call, name: str) -> Value:
    return OpenFile(call.get(0, "file", "filename") or Derived())


def _text_of(path: Value) -> str | None:
    text = constant(path.path if isinstance(path, OpenFile) else path)
    return str(text) if isinstance(text, str | PurePath) else None


def _places(m: Machine, path: Value) -> list[Hashable]:
    """Where a path may lead. A script is run from its own folder or from the project's root."""
    text = _text_of(path)
    if text is None:
        return [path.key()]
    folders = [m.script.parent, *([m.project.root(m.script)] if m.script.suffix == ".py" else [])]
    return list(dict.fromkeys(os.path.normpath(folder / text) for folder in folders))


def _snapshot(value: Value) -> Value:
    return map_tables(value, lambda table: table._replace(term=None))


def write(m: Machine, path: Value | None, value: Value) -> Value:
    m.use(value)
    m.graph.kept.extend(tables_in(value))
    if m.guard is not None and m.guard.marks & CHOSEN:
        value = value.influenced(m, m.guard)
    for place in _places(m, path) if path else ():
        writers = memory(m).written.setdefault(place, {})
        # On the heap, since a branch may or may not overwrite a file.
        m.heap.write(writers.setdefault(m.script, Variable(tick())), _snapshot(value))
    return NONE


def _written(m: Machine, path: Value) -> Value | None:
    """What this script wrote to a file, or else what the one other script that writes it does."""
    remembered, text, places = memory(m), _text_of(path), _places(m, path)

    def contents() -> dict[Path, Value]:
        written = (pair for place in places for pair in remembered.written.get(place, {}).items())
        return {script: file.content or NONE for script, file in written}

    if m.script in contents():
        return _snapshot(contents()[m.script])
    writers = m.project.writers(m.script, text) if text and remembered.reads_others else []
    others = (each for each in writers if each != m.entry)
    # Two are enough to know that there is no telling whose data this is.
    sure = list(islice((each for each in others if not _surveyed(m, each).isdisjoint(places)), 2))
    if len(sure) == 1 and sure[0] not in remembered.scripts_run:
        remembered.scripts_run.add(sure[0])
        program.run_other(m, sure[0])
    found = list(contents().values())
    return _snapshot(found[0]) if len(found) == 1 else None


def _surveyed(m: Machine, script: Path) -> frozenset[Hashable]:
    """The files that a script writes data to. Most that a text search suspects write others."""
    surveys = _SURVEYS.setdefault(m.project, {})
    if script not in surveys:
        with m.project.recording() as answers:
            cells = m.project.load(script).cells
            other = Machine(m.world.afresh(), m.project, cells[0]) if cells else None
            written = {}
            if other is not None:
                memory(other).reads_others = False
                program.run_top_level(other, cells)
                written = memory(other).written
        surveys[script] = frozenset(place for place in written if isinstance(place, str)), answers
    places, answers = surveys[script]
    m.project.depend_on(answers)
    return places


def _read(call: Call, path: Value, form: Form) -> Table:
    m, text = call.m, _text_of(path)
    label = PurePath(text).name if text else None
    table = keyed_source(m, _places(m, path)[0], form, "table", label)
    part = tuple((key, call.keywords[key].key()) for key in _PART_NAMES if key in call.keywords)
    return table.with_rows(table.rows.narrow(By.UNKNOWN, part)) if part else table


@function(
    "pandas polars dask", "read_csv read_table read_parquet read_feather read_json read_excel"
)
@function("pandas polars", "read_pickle read_hdf read_fwf read_orc read_stata read_ipc read_ndjson")
@function("pandas polars", "read_sql read_sql_query read_sql_table scan_csv scan_parquet")
def _read_frame(call: Call, name: str) -> Value:
    m, path = call.m, call.get(0, "io", "sql", *_PATH_NAMES) or Derived()
    if name in ("read_excel", "read_hdf") and len(call.args) > 1:
        call = Call(m, [], call.keywords | {"key": call.args[1]})
    value = _written(m, path)
    if value is not None and type(value) is not Data:
        return value
    table = _read(call, path, Form.FRAME) if value is None else value.content
    if name != "read_pickle":
        table = table._replace(form=Form.FRAME)
    if (columns := call.get(None, "usecols", "columns")) is not None:
        table = take_columns(m, table, columns)
    if (index := constant(call.get(None, "index_col"))) and isinstance(index, str):
        table = table.with_columns(table.columns.drop([index]))
    return Data(table)


@function("numpy", "load loadtxt genfromtxt fromfile")
@function("pickle joblib torch dill cloudpickle sklearn", "load")
def _load(call: Call, name: str) -> Value:
    m, path = call.m, call.get(0, "f", *_PATH_NAMES) or Derived()
    text = _text_of(path) or ""
    value = _written(m, path)
    if value is not None:
        return value
    if isinstance(path, OpenFile):
        return m.unknown()  # Each load from an open file gives the next object in it.
    return Data(
        _read(call, path, Form.ARRAY if name != "load" or text.endswith(".npy") else Form.UNKNOWN)
    )


@method("to_csv to_parquet to_pickle to_feather to_json to_excel to_hdf write_csv write_parquet")
@method("write_ipc sink_parquet sink_csv")
def _write_frame(call: Call, data: Data, name: str) -> Value:
    table, columns = data.content, call.get(None, "columns")
    written = Data(take_columns(call.m, table, columns)) if columns else data
    return write(call.m, call.get(0, "excel_writer", *_PATH_NAMES), written)


@function("numpy", "save savetxt savez savez_compressed")
def _save_array(call: Call, name: str) -> Value:
    m, path = call.m, call.get(0, *_PATH_NAMES)
    suffix = {"save": ".npy", "savetxt": ""}.get(name, ".npz")
    text = _text_of(path) if path and not isinstance(path, OpenFile) else None
    if text is not None and not text.endswith(suffix):
        path = Const(text + suffix)
    arrays = {f"arr_{n}": value for n, value in enumerate(call.args[1:])} | call.keywords
    return write(m, path, dict_of(arrays) if suffix == ".npz" else call.get(1, "arr", "X") or NONE)


@function("pickle joblib dill cloudpickle sklearn", "dump")
@function("torch", "save")
@function("pandas", "to_pickle")
def _dump(call: Call, name: str) -> Value:
    return write(call.m, call.get(1, "f", *_PATH_NAMES), call.get(0, "obj", "value") or NONE)


@family("sklearn.datasets")
@function("seaborn", "load_dataset")
def _data_set(call: Call, name: str) -> Value:
    m = call.m
    if not name.startswith(("load_", "fetch_", "make_")):
        return m.unknown()
    made = name.startswith("make_")
    part = call.get(0, "subset", "name", "data_id")
    key = m.site() if made else (name, part and part.key())
    table = keyed_source(
        m, key, Form.FRAME if name == "load_dataset" else Form.TABLE, "example", f"{name}()"
    )
    if not (made or call.constant(None, "return_X_y") is True):
        return Bunch(table) if table.form is Form.TABLE else Data(table)
    return Bunch(table).pair(m)


@family("keras.datasets")
def _split_data_set(call: Call, name: str) -> Value:
    m = call.m
    if name != "load_data":
        return m.unknown()
    parts = (
        keyed_source(m, (m.site(), part), Form.TABLE, "example", f"{name}()") for part in range(2)
    )
    return tuple_of(Bunch(part).pair(m) for part in parts)


@dataclass(slots=True, eq=False)
class Bunch(Value):
    """A data set of scikit-learn's, whose members all have the same rows."""

    table: Table

    def attribute(self, m: Machine, name: str) -> Value:
        if name.endswith("names") or name == "DESCR":
            return Derived(names=True)
        step = self.table.columns.get(m, name)
        columns = Columns({name: step}) if name == "target" else Columns.open(step)
        return Data(self.table.with_columns(columns, Form.FRAME if name == "frame" else None))

    def pair(self, m: Machine) -> Value:
        return tuple_of(self.attribute(m, name) for name in ("data", "target"))

    def item(self, m: Machine, key: Value) -> Value:
        return self.attribute(m, str(constant(key)))
