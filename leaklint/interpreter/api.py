"""All that library models may use of the interpreter. docs/architecture.md explains it."""

from leaklint.interpreter.allowance import Allowance
from leaklint.interpreter.core import BlindSpot, Interpreter, unnested
from leaklint.interpreter.execution.classes import Class, Factory, Instance, is_callable
from leaklint.interpreter.execution.functions import Bound, Decorator, Function, Method
from leaklint.interpreter.execution.imports import Imported, module_at
from leaklint.interpreter.execution.operators import binary, on_rowless, symbolic_result
from leaklint.interpreter.execution.strings import concatenated, joined_path, path_method
from leaklint.interpreter.heap import Slot
from leaklint.interpreter.programs import run_other_script, run_top_level
from leaklint.interpreter.scope import Variable
from leaklint.interpreter.stdlib.loading import object_named
from leaklint.interpreter.stdlib.objects import numeric
from leaklint.interpreter.values.base import (
    NONE,
    NOT_CONSTANT,
    Call,
    ColumnNames,
    Const,
    External,
    Items,
    Listed,
    Opaque,
    Reason,
    Statistic,
    Unknown,
    Value,
    constant,
    history_of,
    is_none,
    opaque,
    substrings_of,
)
from leaklint.interpreter.values.contents import map_rows, map_tables, parts, tables_in
from leaklint.interpreter.values.data import (
    Data,
    apply_learned,
    inside_of,
    is_inside,
    join_tables,
    length_of,
    source,
)
from leaklint.interpreter.values.mappings import Map, dict_of, entries_of
from leaklint.interpreter.values.numbers import Number, Range, Slice, counter
from leaklint.interpreter.values.sequences import Seq, collected, list_of, tuple_of, unpacked
from leaklint.interpreter.values.unions import Maybe, UnionValue, not_none

__all__ = [  # noqa: RUF022 (grouped by purpose)
    # A handler takes a `Call` and returns a `Value`. `call.interp` is the interpreter.
    "Call",
    "Interpreter",
    "Value",
    # Values with rows. `source` makes new rows, and `apply_learned` changes rows by a statistic.
    "Data",
    "source",
    "apply_learned",
    "join_tables",
    "length_of",
    "inside_of",
    "is_inside",
    # Values that are known.
    "Const",
    "Listed",
    "NONE",
    "NOT_CONSTANT",
    "constant",
    "is_none",
    "Number",
    "Range",
    "counter",
    "Slice",
    "External",
    # Values without rows that are not known. `opaque(history)` picks `Statistic` or `Unknown`.
    "Opaque",
    "Unknown",
    "Reason",
    "Statistic",
    "ColumnNames",
    "opaque",
    "history_of",
    "substrings_of",
    # Containers, and the data inside them.
    "Seq",
    "Map",
    "Items",
    "UnionValue",
    "Maybe",
    "not_none",
    "list_of",
    "tuple_of",
    "dict_of",
    "entries_of",
    "unpacked",
    "collected",
    "parts",
    "tables_in",
    "map_tables",
    "map_rows",
    # The user's objects and functions.
    "Class",
    "Instance",
    "Factory",
    "Function",
    "Bound",
    "Decorator",
    "Imported",
    "module_at",
    "object_named",
    "Method",
    "is_callable",
    # Python's operators.
    "binary",
    "on_rowless",
    "symbolic_result",
    # Strings and paths, of which only a part may be known.
    "concatenated",
    "joined_path",
    "path_method",
    "numeric",
    "unnested",
    # State that a branch must undo and join, such as what an estimator has learned.
    "Slot",
    "Variable",
    # Other scripts of the project, for the files that they write.
    "Allowance",
    "run_top_level",
    "run_other_script",
    "BlindSpot",
]
