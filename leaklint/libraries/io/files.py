"""The calls that read and write files."""

from __future__ import annotations

import re

from leaklint.dataflow.columns import Columns
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.rows import PartitionKind
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    NONE,
    Call,
    Const,
    Data,
    Interpreter,
    UnionValue,
    Unknown,
    Value,
    concatenated,
    constant,
    dict_of,
    is_none,
    joined_path,
    tuple_of,
)
from leaklint.libraries.frames.column_keys import take_columns
from leaklint.libraries.frames.tables import keyed_source
from leaklint.libraries.handlers import function, method
from leaklint.libraries.io.parts import followed_by, part_of, with_part
from leaklint.libraries.io.paths import database_table, places, written_end
from leaklint.libraries.io.storage import (
    OpenFile,
    file_behind,
    last_written,
    note_lost_writer,
    path_of,
    write,
    written_so_far,
)
from leaklint.libraries.state import model_state

_PATH_NAMES = ("filepath_or_buffer", "path", "path_or_buf", "source", "file", "fname", "filename")
_WHOLE_TABLE = re.compile(r'\s*(?:select\s+\*\s+from\s+)?(?:\w+\.)?"?(\w+)"?[\s;]*', re.IGNORECASE)
_ROW_CHOICES = ("nrows", "skiprows", "skipfooter", "n_rows", "max_rows", "filters")


@function("builtins gzip bz2 lzma io", "open")
@function("pandas", "ExcelWriter")
def _open(call: Call, name: str) -> Value:
    file = OpenFile(call.argument(0, "file", "filename", "path"), call.interp.site())
    if str(call.constant(1 if name == "open" else None, "mode")).startswith("a"):
        file.so_far.content = written_so_far(call.interp, file.path)
    return file


@function("io", "StringIO BytesIO TextIOWrapper")
def _buffer(call: Call, name: str) -> Value:
    text = call.get(0, "initial_value", "initial_bytes", "buffer")
    if text is None:
        return _temporary_file(call, name)
    interp = call.interp
    return file_behind(interp, text) or interp.libraries.unknown_call(call, NONE)


@function("tempfile", "NamedTemporaryFile TemporaryFile")
def _temporary_file(call: Call, name: str) -> Value:
    return OpenFile(Unknown(term=object()), call.interp.site())


def _read(call: Call, path: Value, form: Form) -> Table:
    interp, path = call.interp, path_of(path)
    place = places(interp, path)[0]
    label = "" if "*" in place.name else place.name
    table = keyed_source(interp, place, form, "table", label or None)
    note_lost_writer(interp, path, Data(table))
    return _as_asked(call, table, "sheet_name", "key")


def _as_asked(call: Call, table: Table, *further: str) -> Table:
    """The rows that a read leaves of a file's."""
    given = (key for key in (*further, *_ROW_CHOICES) if call.get(None, key))
    part = tuple((key, call.keywords[key].key()) for key in given)
    return table.with_rows(table.rows.narrow(PartitionKind.UNKNOWN, part)) if part else table


@function("pandas polars dask", "read_csv read_table read_parquet read_feather")
@function("pandas polars dask", "read_json read_excel")
@function("pandas polars", "read_pickle read_hdf read_fwf read_orc read_stata read_ipc read_ndjson")
@function("pandas polars", "read_sql read_sql_query read_sql_table scan_csv scan_parquet")
def _read_frame(call: Call, name: str) -> Value:
    interp, path = call.interp, call.argument(0, "io", "sql", *_PATH_NAMES)
    if type(path) is UnionValue:
        rest = call.without_first()
        return path.each(interp, lambda option: _read_frame(rest.with_first(option), name))
    if name.startswith("read_sql") and (query := _WHOLE_TABLE.fullmatch(str(constant(path)))):
        path = database_table(query[1])
    if name in ("read_excel", "read_hdf") and len(call.args) > 1:
        call = Call(interp, [], call.keywords | {"key": call.args[1]})
    part = call.keywords.get("key") or call.keywords.get("sheet_name") or Const(0)
    is_text = type(path) is Data and path.content.form in (Form.FRAME, Form.TABLE)
    if name == "read_json" and type(path) is Data and is_text and not path.content.per_row:
        return Data(path.content.but(form=Form.FRAME))  # What `to_json` returned.
    value = part_of(interp, last_written(interp, path), None if is_none(part) else part)
    if value is not None and type(value) is not Data:
        return value
    table = _read(call, path, Form.FRAME) if value is None else _as_asked(call, value.content)
    if name != "read_pickle":
        table = table.but(form=Form.FRAME)
    if (columns := call.get(None, "usecols", "columns")) is not None:
        table = take_columns(interp, table, columns)
    if (index := constant(call.get(None, "index_col"))) and isinstance(index, str):
        table = table.with_columns(table.columns.drop([index]))
    return Data(table)


@function("numpy", "load loadtxt genfromtxt fromfile")
@function("pickle joblib torch dill cloudpickle sklearn", "load")
def _load(call: Call, name: str) -> Value:
    interp, path = call.interp, call.argument(0, "f", *_PATH_NAMES)
    named, number = path_of(path), 0
    if isinstance(path, OpenFile):  # Each load from an open file gives the next object in it.
        number, path.loads = path.loads, path.loads + 1
    if type(named) is UnionValue and number == 0:
        return named.each(interp, lambda one: _load(Call(interp, [one], call.keywords), name))
    if (value := part_of(interp, last_written(interp, path), Const(number))) is not None:
        return value
    if type(named) is Data and named.content.per_row:
        return interp.libraries.unknown_call(Call(interp, [named]), NONE)  # One file for each row.
    if isinstance(path, OpenFile) and name == "load":
        place = places(interp, named)[0]
        label = place.name if number == 0 and "*" not in place.name else ""
        return Data(keyed_source(interp, (place, number), Form.UNKNOWN, "table", label or None))
    is_array = name != "load" or written_end(named).endswith(".npy")
    return Data(_read(call, path, Form.ARRAY if is_array else Form.UNKNOWN))


@function("pickle dill cloudpickle", "loads")
def _load_bytes(call: Call, name: str) -> Value:
    file = file_behind(call.interp, call.argument(0))
    known = file and part_of(call.interp, last_written(call.interp, file), Const(0))
    return known or call.interp.libraries.unknown_call(call, NONE)


@function("PIL", "open")
@function("cv2 matplotlib skimage imageio scipy", "imread")
@function("keras", "load_img")
@function("torchvision", "read_image")
@function("nibabel", "load")
def _read_item(call: Call, name: str) -> Value:
    """A file that holds one sample. Those that a loop reads are the rows of one table."""
    interp, path = call.interp, call.argument(0, "fp", "uri", *_PATH_NAMES)
    if type(path) is Data and path.content.per_row:
        # Two files that are named after one row are two fields of it, and no copies.
        content = interp.column(path.content.columns.mixed(interp, Kind.OPAQUE), path.key())
        return Data(path.content.with_columns(Columns.open(content), Form.ARRAY))
    if not interp.context.open_loop:
        return interp.unknown()
    table = keyed_source(interp, (name, interp.site(), interp.stack), Form.ARRAY)
    interp.take_one_of(table.rows)
    return Data(table.but(per_row=True))


@function("librosa torchaudio", "load")
@function("soundfile", "read")
def _read_sound(call: Call, name: str) -> Value:
    return tuple_of([_read_item(call, name), Unknown()])


@function("scipy.io.wavfile", "read")
def _read_wave(call: Call, name: str) -> Value:
    return tuple_of([Unknown(), _read_item(call, name)])  # The rate comes first.


@function("scipy mat73 hdf5storage", "loadmat")
def _read_matlab(call: Call, name: str) -> Value:
    path = call.argument(0, "file_name", *_PATH_NAMES)
    if type(path) is Data and path.content.per_row:
        return _read_item(Call(call.interp, [path]), name)
    return last_written(call.interp, path) or Data(_read(call, path, Form.UNKNOWN))


@function("scipy", "savemat")
def _save_matlab(call: Call, name: str) -> Value:
    return write(call.interp, call.get(0, "file_name"), call.argument(1, "mdict"))


@method("to_csv to_parquet to_pickle to_feather to_json to_excel to_hdf write_csv write_parquet")
@method("write_ipc sink_parquet sink_csv")
def _write_frame(call: Call, data: Data, name: str) -> Value:
    table, columns = data.content, call.get(None, "columns")
    written = Data(take_columns(call.interp, table, columns)) if columns else data
    path = call.get(0, "excel_writer", *_PATH_NAMES)
    write(call.interp, path, _content_after(call, name, path, written) if path else written)
    if path:
        return NONE
    text = Data(written.content)
    if name in ("to_csv", "to_parquet", "write_csv"):
        write(call.interp, buffer := _temporary_file(call, name), text)
        model_state(call.interp).texts[text] = buffer
    return text


@method("to_sql")
def _write_table(call: Call, data: Data, name: str) -> Value:
    table = call.constant(0, "name")
    path = database_table(table) if isinstance(table, str) else None
    return write(call.interp, path, _content_after(call, name, path, data) if path else data)


def _content_after(call: Call, name: str, file: Value, data: Data) -> Value:
    """What a file holds once a frame is written to it. Some writes keep what was there."""
    interp, is_open = call.interp, isinstance(file, OpenFile)
    default = "a" if is_open or name == "to_hdf" else "w"
    mode = call.constant(None, "mode", "if_exists", default=default)
    earlier = written_so_far(interp, file) if mode in ("a", "r+", "append") else None
    if name == "to_hdf" or (name == "to_excel" and is_open):
        return with_part(earlier, call.get(1, "key", "sheet_name") or Const("Sheet1"), data)
    return interp.any_of([earlier, data]) if type(earlier) is Data else data


def _dumped(interp: Interpreter, file: Value | None, value: Value) -> Value:
    earlier = file.so_far.content if isinstance(file, OpenFile) else None
    return write(interp, file, followed_by(earlier, value))


@function("numpy", "save savetxt savez savez_compressed")
def _save_array(call: Call, name: str) -> Value:
    interp, path = call.interp, call.get(0, *_PATH_NAMES)
    suffix = {"save": ".npy", "savetxt": ""}.get(name, ".npz")
    text = written_end(path) if path and not isinstance(path, OpenFile) else ""
    if path and text and not text.endswith(suffix):
        path = concatenated(interp, [path, Const(suffix)])
    arrays = {f"arr_{n}": value for n, value in enumerate(call.args[1:])} | call.keywords
    saved = dict_of(arrays) if suffix == ".npz" else call.get(1, "arr", "X")
    return (_dumped if name == "save" else write)(interp, path, saved or NONE)


@function("pickle joblib dill cloudpickle sklearn", "dump")
@function("torch", "save")
@function("pandas", "to_pickle")
def _dump(call: Call, name: str) -> Value:
    return _dumped(call.interp, call.get(1, "f", *_PATH_NAMES), call.get(0, "obj", "value") or NONE)


@function("shutil", "copy copy2 copyfile move")
@function("os", "rename replace")
def _copy_file(call: Call, name: str) -> Value:
    interp, source, target = call.interp, call.argument(0, "src"), call.argument(1, "dst")
    if (value := last_written(interp, source)) is not None or places(interp, source)[0].name:
        if "." not in places(interp, target)[0].name:
            target = joined_path(interp, [target, Const(places(interp, source)[0].name)])
        write(interp, target, value or Data(_read(call, source, Form.UNKNOWN)))
    return target
