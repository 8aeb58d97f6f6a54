"""Answers the interpreter's questions, from the catalogue, the handlers and the settings."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING

from leaklint.flow.containers import Map, Seq, tables_in
from leaklint.flow.data import Data
from leaklint.flow.steps import Kind
from leaklint.flow.table import Form
from leaklint.flow.values import NONE, Derived, Value
from leaklint.libraries import catalogue, unknown
from leaklint.libraries.catalogue import entries
from leaklint.libraries.data import (
    applying,
    arrays,
    attributes,
    elementwise,
    indexing,
    joins,
    lazy,
    recoding,
    row_keys,
    storing,
)
from leaklint.libraries.data.tables import as_table, has_rows
from leaklint.libraries.memory import Memory
from leaklint.libraries.models import networks, own, predictors, splitting, transformers
from leaklint.libraries.registry import FAMILIES, FUNCTIONS, METHODS, FunctionHandler

if TYPE_CHECKING:
    from leaklint.declarations import Declarations
    from leaklint.flow.call import Call
    from leaklint.flow.machine import Machine

# These enter their handlers in the registry as they are imported.
for _module in (
    *("data.grouping", "data.ordering", "data.schema", "data.tsfresh", "data.windows"),
    *("files", "models.boosting", "models.chained", "models.composites"),
):
    import_module(f"leaklint.libraries.{_module}")

_ALIASES = {
    "tensorflow.keras": "keras",
    "tensorflow.python.keras": "keras",
    "tf_keras": "keras",
    "modin.pandas": "pandas",
    "cudf": "pandas",
    "jax.numpy": "numpy",
}
_CUSTOMARY = {"pd": "pandas", "np": "numpy", "plt": "matplotlib.pyplot", "sns": "seaborn"}
_CUSTOMARY |= {"display": "IPython.display.display"}
# A project's own module is as likely to bear these names as the library is.
_COMMON_WORDS = frozenset({"datasets", "statistics", "logging", "copy", "io", "random"})
_PACKAGES = frozenset(
    name.partition(".")[0] for name in (*catalogue.ENTRIES, *FUNCTIONS, *FAMILIES)
)
_GENERATORS = ("default_rng", "RandomState", "Random")


def _canonical(name: str) -> str:
    for alias, real in _ALIASES.items():
        if name.startswith(f"{alias}."):
            return real + name.removeprefix(alias)
    return name


@cache
def _handler(name: str) -> FunctionHandler | None:
    name = _canonical(name)
    package, *_, last = name.split(".") if "." in name else (name, "")
    entry = catalogue.lookup(name)
    if entry is not None:
        return partial(_catalogued, entry, package == "pyspark")
    if f"{package}.{last}" in FUNCTIONS:
        return FUNCTIONS[f"{package}.{last}"]
    # Other libraries' namesakes of scikit-learn's steps do what those do.
    namesake = None if package in _PACKAGES else catalogue.lookup(f"sklearn.{last}")
    if isinstance(namesake, entries.Transformer | entries.Splitter):
        return partial(_catalogued, namesake, False)
    while name and name not in FAMILIES:
        name = name.rpartition(".")[0]
    return FAMILIES.get(name)


def _catalogued(entry: entries.Entry, in_spark: bool, call: Call, name: str) -> Value:
    made: Value
    match entry:
        case entries.Scaling():
            return recoding.scaled(call, name, entry)
        case entries.Splitter():
            return splitting.Splitter(name, entry, transformers.parameters(call, entry.positional))
        case entries.Sampler():
            return transformers.Sampler(call, name, entry)
        case entries.Transformer():
            made = transformers.Transformer(call, name, entry)
        case entries.Model(searches=True):
            made = predictors.Search(call, name, entry)
        case entries.Model(outcome_first=True):
            made = predictors.Regression(call, name, entry)
        case entries.Model():
            made = predictors.Model(call, name, entry)
    return predictors.SparkStage(name, {"stage": made}) if in_spark else made


def _declared_step(learns: entries.Learns, call: Call, name: str) -> Value:
    """A team's own class, or its function that takes the data."""
    if not (call.args and type(call.args[0]) is Data and name[0].islower()):
        return transformers.Transformer(call, name, entries.Transformer(learns))
    table = as_table(call.m, call.args[0])
    data = Data(table.with_columns(table.columns.some()))
    return recoding.scaled(call.without_first().with_first(data), name, entries.Scaling(learns))


class Libraries:
    def __init__(self, declarations: Declarations) -> None:
        self.memory = Memory()
        self._declarations = declarations
        self._declared: dict[str, FunctionHandler] = {
            **dict.fromkeys(declarations.splitters, splitting.declared_split),
            **dict.fromkeys(declarations.transformers, partial(_declared_step, "values")),
            **dict.fromkeys(declarations.stateless, partial(_declared_step, "nothing")),
        }
        self._declared_names = {name.rpartition(".")[2] for name in self._declared}

    def afresh(self) -> Libraries:
        return Libraries(self._declarations)

    def is_library(self, package: str) -> bool:
        return package in _PACKAGES and package not in _COMMON_WORDS

    def exports(self, module: str, name: str) -> bool:
        if name in ("sum", "min", "max", "any", "all", "abs", "round", "range", "open", "set"):
            return False  # The built-in functions are modelled as their namesakes are.
        qualified = f"{module}.{name}"
        family = _handler(qualified) is _handler(f"{module}.") and not name.endswith(
            ("_score", "_error")
        )
        return qualified in self._declared or (_handler(qualified) is not None and not family)

    def customary(self, name: str) -> str | None:
        return _CUSTOMARY.get(name)

    def declares(self, name: str) -> bool:
        return name in self._declared or name in self._declared_names

    def constant(self, name: str) -> Value | None:
        return NONE if name == "numpy.newaxis" else None

    def call(self, call: Call, name: str) -> Value:
        module, _, last = name.rpartition(".")
        handler = self._declared.get(name) or _handler(name)
        if handler is not None:
            return handler(call, last)
        if last in _GENERATORS:
            return call.m.external(module)
        if last == "fit" and name.startswith("scipy.stats."):
            return FUNCTIONS["scipy.linregress"](call, last)  # A distribution's parameters.
        return unknown.unknown_call(call, NONE)

    def external_item(self, m: Machine, name: str, key: Value) -> Value:
        if name in ("numpy.c_", "numpy.r_"):
            return joins.bracket_join(m, name.removeprefix("numpy."), key)
        if name.startswith(("typing.", "builtins.")):
            return m.external(name)
        return (
            indexing.look_up(m, Derived(), key)
            if has_rows(key)
            else Derived(term=(name, key.key()))
        )

    def unknown_call(self, call: Call, callee: Value) -> Value:
        if (
            type(callee) is Data
            and callee.content.form is Form.UNKNOWN
            and call.m.site().receiver() is None
        ):
            if (output := unknown.forward_pass(call, callee)) is not None:
                return output
        return unknown.unknown_call(call, callee)

    def operate(self, m: Machine, symbol: str, operands: Sequence[Value]) -> Value:
        if any(type(operand) is lazy.Expression for operand in operands):
            return lazy.operation(m, symbol, operands)
        if symbol == "@":
            return applying.product(m, *operands)
        return elementwise.operate(m, symbol, operands)

    def rows_without(self, m: Machine, rows: Value, removed: Value) -> Value:
        if type(rows) is not Data or type(removed) is not Data:
            return rows
        whole, part = (each.content._replace(single=False) for each in (rows, removed))
        return indexing.element(row_keys.without_rows(m, whole, Data(part)))

    def derived_attribute(self, receiver: Derived, name: str) -> Value:
        if name in ("columns", "shape") and receiver.step and receiver.step.kind is Kind.LEARN:
            return Derived(names=True)  # A table of statistics has the columns that it was made of.
        return receiver.varied(receiver.step)

    def derived_method(self, call: Call, receiver: Derived, name: str) -> Value:
        m = call.m
        if name == "backward":
            networks.backward(m, receiver)
            return NONE
        if any(map(has_rows, call.values)):
            # An estimator that came from somewhere out of sight.
            stand_in = self.memory.stand_ins.setdefault(receiver, m.unknown())
            known = unknown.unknown_method(call, stand_in, name) if receiver.step is None else None
            return known or unknown.unknown_call(call, receiver)
        return arrays.rowless_method(call, receiver, name)

    def container_method(self, call: Call, receiver: Seq | Map, name: str) -> Value:
        if type(receiver) is Map and all(type(v) is Data for _, v in receiver.content.values()):
            # Hugging Face's dictionary of data sets does the same to each.
            entries = receiver.content.items()
            return Map({k: (key, value.method(call, name)) for k, (key, value) in entries})
        if has_rows(receiver) and tables_in(receiver):
            return Data(as_table(call.m, receiver)).method(call, name)
        if name in ("reshape", "astype", "ravel", "flatten"):
            return receiver
        return arrays.rowless_method(call, Derived(receiver.history(call.m), names=True), name)

    def data_method(self, call: Call, data: Data, name: str) -> Value:
        if data.content.form in (Form.UNKNOWN, Form.TABLE) and name not in ("to", "cuda"):
            if (result := unknown.unknown_method(call, data, name)) is not None:
                return result
        if name == "backward":
            networks.backward(call.m, data)
        if name == "transform" and applying.is_callable(call.get(0)):
            name = "apply"
        elif name == "transform" and has_rows(call.get(0)):
            return unknown.unknown_call(call, NONE)  # A transformer that was fitted elsewhere.
        handler = METHODS.get(name)
        return unknown.unknown_call(call, data) if handler is None else handler(call, data, name)

    own_method = staticmethod(own.own_method)
    inherited_method = staticmethod(own.inherited_method)
    look_up = staticmethod(indexing.look_up)
    data_attribute = staticmethod(attributes.attribute)
    set_data_attribute = staticmethod(storing.set_attribute)
    data_item = staticmethod(indexing.item)
    set_data_item = staticmethod(storing.set_item)
    delete_data_item = staticmethod(storing.delete_item)
    data_items = staticmethod(indexing.items)
    unpack_data = staticmethod(indexing.unpack)
