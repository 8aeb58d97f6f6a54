"""Progress bars, parallel loops and other wrappers, which pass their arguments through."""

from __future__ import annotations

from leaklint.interpreter.api import Call, Value
from leaklint.libraries.handlers import function


def stateless(package: str, classes: str, stand_in: str) -> None:
    """Let each object of these classes be a name, so that `@function` handles its methods."""
    function(package, classes)(lambda call, name: call.interp.external(stand_in))


stateless("joblib", "Parallel", "builtins.list")


@function("tqdm rich", "tqdm tqdm_notebook track")
@function("joblib", "delayed")
@function("torch", "compile script DataParallel DistributedDataParallel SubsetRandomSampler")
@function("sktime", "ForecastingHorizon")
def _wrapped(call: Call, name: str) -> Value:
    return call.argument(0, "iterable", "model", "module", "obj", "indices", "values")


@function("tqdm", "trange tnrange")
@function("numba", "prange")
def _range(call: Call, name: str) -> Value:
    return call.interp.call_external(Call(call.interp, call.args), "builtins.range")
