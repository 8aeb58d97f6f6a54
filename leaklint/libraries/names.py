"""Find the handler for a qualified name."""

from __future__ import annotations

import builtins
from functools import cache, partial

from leaklint.interpreter.api import Call, Data, Value
from leaklint.libraries import catalogue
from leaklint.libraries.catalogue import specs
from leaklint.libraries.estimators import folds, predictors, regressions, spark_stages, transformers
from leaklint.libraries.estimators.estimator import parameters
from leaklint.libraries.frames import recoding
from leaklint.libraries.frames.tables import as_table
from leaklint.libraries.handlers import FAMILIES, FUNCTIONS, FunctionHandler

_ALIASES = {
    "tensorflow.keras": "keras",
    "tensorflow.python.keras": "keras",
    "tf_keras": "keras",
    "modin.pandas": "pandas",
    "cudf": "pandas",
    "jax.numpy": "numpy",
}
_MIRRORS = {"cuml": "sklearn", "cupy": "numpy", "dask_ml": "sklearn", "narwhals": "polars"}
"""Packages that copy another's API. What has no model of its own there gets the original's."""
# These names are as likely to be a project's own module as the library.
_COMMON_WORDS = "box copy datasets fire from_root io lightning logging random statistics"
# Research code often carries a changed copy of these, which is then the one to read.
_VENDORED = (
    "PyEMD autogluon autoimpute darts datawig deepchem hyperimpute impyute iterstrat lifelines "
    "missingpy mne neuralforecast prophet pycaret pypots pyriemann ray scanpy scorecardpy skrub "
    "sktime smogn tslearn vmdpy"
)


@cache
def _packages() -> frozenset[str]:
    names = *catalogue.SPECS, *FUNCTIONS, *FAMILIES, *_MIRRORS
    return frozenset(name.partition(".")[0] for name in names)


def _canonical(name: str) -> str:
    for alias, real in _ALIASES.items():
        if name.startswith(f"{alias}."):
            return real + name.removeprefix(alias)
    return name


@cache
def handler_for(name: str) -> FunctionHandler | None:
    name = _canonical(name)
    package, *_, last = name.split(".") if "." in name else (name, "")
    spec = catalogue.lookup(name)
    if spec is not None:
        return partial(_catalogued, spec, package == "pyspark")
    if handler := FUNCTIONS.get(name) or FUNCTIONS.get(f"{package}.{last}"):
        return handler
    if package in _MIRRORS:
        return handler_for(_MIRRORS[package] + name.removeprefix(package))
    # An unknown library's transformer or splitter is modelled as its scikit-learn namesake.
    namesake = None if package in _packages() else catalogue.lookup(f"sklearn.{last}")
    if isinstance(namesake, (specs.TransformerSpec, specs.SplitterSpec)):
        return partial(_catalogued, namesake, False)
    while name and name not in FAMILIES:
        name = name.rpartition(".")[0]
    return FAMILIES.get(name)


def _catalogued(spec: specs.Spec, in_spark: bool, call: Call, name: str) -> Value:
    made: Value
    match spec:
        case specs.ScalingSpec():
            return recoding.scaled(call, name, spec)
        case specs.SplitterSpec():
            return folds.Splitter(name, spec, parameters(call, spec.positional))
        case specs.SamplerSpec():
            return transformers.Sampler(call, name, spec)
        case specs.TransformerSpec():
            made = transformers.Transformer(call, name, spec)
        case specs.ModelSpec(searches=True):
            made = predictors.Search(call, name, spec)
        case specs.ModelSpec(outcome_first=True):
            made = regressions.Regression(call, name, spec)
        case specs.ModelSpec():
            made = predictors.Model(call, name, spec)
    return spark_stages.SparkStage(name, {"stage": made}) if in_spark else made


def declared_step(learns: specs.Learns, call: Call, name: str) -> Value:
    """A transformer declared in the settings: a class, or a function that takes the data."""
    if not (call.args and type(call.args[0]) is Data and name[0].islower()):
        return transformers.Transformer(call, name, specs.TransformerSpec(learns))
    table = as_table(call.interp, call.args[0])
    data = Data(table.with_columns(table.columns.some()))
    return recoding.scaled(call.without_first().with_first(data), name, specs.ScalingSpec(learns))


@cache
def is_library(package: str) -> bool:
    return package in _packages() and package not in f"{_COMMON_WORDS} {_VENDORED}".split()


def is_exported(module: str, name: str) -> bool:
    """Whether `from module import *` binds a name that we know what to do with."""
    if hasattr(builtins, name):
        return False  # The built-in of that name has the same model.
    handler = handler_for(f"{module}.{name}")
    # A handler for a whole module says nothing of which names the module has.
    for_any_name = handler is handler_for(f"{module}.")
    return handler is not None and (not for_any_name or name.endswith(("_score", "_error")))
