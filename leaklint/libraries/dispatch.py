"""Dispatch the interpreter's library calls to the catalogue, handlers and user declarations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from leaklint.dataflow.nodes import Node
from leaklint.dataflow.table import Form, Table
from leaklint.interpreter.api import (
    NONE,
    Call,
    Const,
    Data,
    Instance,
    Interpreter,
    Unknown,
    Value,
    is_callable,
    path_method,
)
from leaklint.libraries import names, unknown
from leaklint.libraries.deep import networks
from leaklint.libraries.estimators import splitting, user_classes
from leaklint.libraries.frames import (
    applying,
    arithmetic,
    attributes,
    elementwise,
    indexing,
    joins,
    lazy,
    row_keys,
    rowless,
    sampling,
    storing,
)
from leaklint.libraries.frames.tables import has_rows
from leaklint.libraries.handlers import FUNCTIONS, METHODS, VALUES, FunctionHandler, load_handlers
from leaklint.libraries.pipelines import airflow, kedro, metaflow, settings_classes, tasks
from leaklint.libraries.state import ModelState
from leaklint.settings.declarations import Declarations

load_handlers()

_CUSTOMARY = {
    "pd": "pandas",
    "np": "numpy",
    "plt": "matplotlib.pyplot",
    "sns": "seaborn",
    "display": "IPython.display.display",
    "snakemake": "snakemake",
}
_FORMS = {
    "DataFrame": Form.FRAME,
    "LazyFrame": Form.FRAME,
    "Series": Form.SERIES,
    "ndarray": Form.ARRAY,
}
_DATA_CLASSES = (*_FORMS, "Tensor", "Expr")
_MAKE_NO_GAPS = frozenset(
    """copy drop drop_duplicates dropna fillna head query rename reset_index sample set_index
    sort_index sort_values""".split()  # noqa: SIM905
)
_GENERATORS = ("default_rng", "RandomState", "Random")


def _with_complete(result: Value, complete: frozenset[Node]) -> Value:
    """Most models ignore missing values, which a call such as `merge` or `to_numeric` may add."""
    if type(result) is Data and result.content.complete != complete:
        result.content = result.content.but(complete=complete)
    return result


class Libraries:
    def __init__(self, declarations: Declarations) -> None:
        self.state = ModelState()
        self.includes_tests = declarations.include_tests
        self._declarations = declarations
        self._declared: dict[str, FunctionHandler] = {
            **dict.fromkeys(declarations.splitters, splitting.declared_split),
            **dict.fromkeys(declarations.transformers, partial(names.declared_step, "values")),
            **dict.fromkeys(declarations.stateless, partial(names.declared_step, "nothing")),
        }
        self._declared_names = {name.rpartition(".")[2] for name in self._declared}

    def afresh(self) -> Libraries:
        return Libraries(self._declarations)

    def exports(self, module: str, name: str) -> bool:
        return f"{module}.{name}" in self._declared or names.is_exported(module, name)

    def customary(self, name: str) -> str | None:
        return _CUSTOMARY.get(name)

    def declares(self, name: str) -> bool:
        return name in self._declared or name in self._declared_names

    def form_of(self, name: str) -> Form:
        return _FORMS.get(name.rpartition(".")[2], Form.UNKNOWN)

    def constant(self, interp: Interpreter, name: str) -> Value | None:
        if name.startswith("polars.col."):
            return lazy.as_expression(interp, Const(name.removeprefix("polars.col.")))
        return NONE if name == "numpy.newaxis" else VALUES.get(name)

    def created(self, call: Call, instance: Instance) -> None:
        settings_classes.complete(call, instance)
        metaflow.run_flow(call.interp, instance)

    def finish(self, interp: Interpreter) -> None:
        kedro.register(interp)
        while key := next((k for k in self.state.workloads if k[0] == interp.stage), None):
            self.state.workloads.pop(key).run(interp)

    def call(self, call: Call, name: str) -> Value:
        module, _, last = name.rpartition(".")
        if last in METHODS and module.endswith(_DATA_CLASSES) and call.args:
            return call.args[0].method(call.without_first(), last)  # `pd.Series.median(column)`
        handler = self._declared.get(name) or names.handler_for(name)
        if handler is not None:
            result = handler(call, last)
            if type(out := call.keywords.get("out")) is Data and type(result) is Data:
                call.interp.heap.write(out, result.content)
            return _with_complete(result, frozenset())
        if last in _GENERATORS:
            return call.interp.external(module)
        if last == "fit" and name.startswith("scipy.stats."):
            return FUNCTIONS["scipy.linregress"](call, last)  # A distribution's parameters.
        return unknown.unknown_call(call, NONE)

    def external_item(self, interp: Interpreter, name: str, key: Value) -> Value:
        if name in ("numpy.c_", "numpy.r_"):
            return joins.bracket_join(interp, name.removeprefix("numpy."), key)
        if name.startswith(("typing.", "builtins.")):
            return interp.external(name)
        return (
            indexing.look_up(interp, Unknown(), key)
            if has_rows(key)
            else Unknown(term=(name, key.key()))
        )

    def unknown_call(self, call: Call, callee: Value) -> Value:
        if (
            type(callee) is Data
            and callee.content.form is Form.UNKNOWN
            and call.interp.site().receiver() is None
        ):
            if (output := unknown.forward_pass(call, callee)) is not None:
                return output
        return unknown.unknown_call(call, callee)

    def operate(self, interp: Interpreter, symbol: str, operands: Sequence[Value]) -> Value:
        if any(type(operand) is lazy.Expression for operand in operands):
            return lazy.operation(interp, symbol, operands)
        if symbol in (">>", "<<") and airflow.order(*operands[:: 1 if symbol == ">>" else -1]):
            return operands[1]
        if symbol == "@":
            return arithmetic.product(interp, *operands)
        return elementwise.operate(interp, symbol, operands)

    def copied(self, interp: Interpreter, table: Table) -> Table:
        return sampling.copied(interp, table.but(per_row=False), "append").but(per_row=True)

    def rows_without(self, interp: Interpreter, rows: Value, removed: Value) -> Value:
        if type(rows) is not Data or type(removed) is not Data:
            return rows
        whole, part = (each.content.but(per_row=False) for each in (rows, removed))
        return indexing.element(row_keys.without_rows(interp, whole, Data(part)))

    def unpack_data(self, interp: Interpreter, data: Data, count: int) -> list[Value]:
        sides = splitting.unpack_unknown_split(interp, data.content, count)
        return sides or indexing.unpack(interp, data, count)

    def data_method(self, call: Call, data: Data, name: str) -> Value:
        if data.content.is_unknown and (path := path_method(call, data, name)) is not None:
            return path
        if name in ("decode", "encode") and data in self.state.texts:
            return data
        if data.content.form in (Form.UNKNOWN, Form.TABLE) and name not in ("to", "cuda"):
            if (result := unknown.unknown_method(call, data, name)) is not None:
                return result
        if (fed := networks.run_session(call, data, name)) is not None:
            return fed
        if name == "backward":
            networks.backward(call.interp, data)
        if name == "transform" and is_callable(call.get(0)):
            return applying.transformed(call, data)
        if name == "transform" and has_rows(call.get(0)):
            return unknown.unknown_call(call, NONE)  # A transformer that was fitted elsewhere.
        if name.endswith("_") and name not in METHODS and name[:-1] in METHODS:
            return storing.in_place(call.interp, data, data.method(call, name[:-1]))  # PyTorch's.
        handler = METHODS.get(name)
        if handler is None:
            return unknown.unknown_call(call, data)
        before, result = data.content.complete, handler(call, data, name)
        if name in _MAKE_NO_GAPS and type(result) is Data:
            return _with_complete(result, before | result.content.complete)
        return result if name == "pipe" else _with_complete(result, frozenset())

    is_library = staticmethod(names.is_library)
    opaque_attribute = staticmethod(rowless.opaque_attribute)
    opaque_method = staticmethod(rowless.opaque_method)
    container_method = staticmethod(rowless.container_method)
    own_method = staticmethod(user_classes.own_method)
    inherited_method = staticmethod(user_classes.inherited_method)
    class_method = staticmethod(settings_classes.class_method)
    function_method = staticmethod(tasks.function_method)
    look_up = staticmethod(indexing.look_up)
    data_attribute = staticmethod(attributes.attribute)
    set_data_attribute = staticmethod(storing.set_attribute)
    data_item = staticmethod(indexing.item)
    set_data_item = staticmethod(storing.set_item)
    delete_data_item = staticmethod(storing.delete_item)
    data_items = staticmethod(indexing.items)
