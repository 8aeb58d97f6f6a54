"""The searches of Optuna, Hyperopt, scikit-optimize and SciPy, which call an objective."""

from __future__ import annotations

from leaklint.dataflow.nodes import SCORED
from leaklint.interpreter.api import NONE, Call, Interpreter, Opaque, Seq, Unknown, Value, opaque
from leaklint.libraries.estimators.estimator import Estimator
from leaklint.libraries.handlers import function

_ARGS_AT = {"minimize": 2, "minimize_scalar": 3, "differential_evolution": 2}


class Study(Estimator):
    def method(self, call: Call, name: str) -> Value:
        if name == "optimize":
            choice = _search(call, call.get(0, "func")).node
            call.interp.heap.write(self, self.content._replace(settings=choice))
        return Unknown()

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return opaque(self.content.settings if name.startswith("best_") else None)


def _search(call: Call, objective: Value | None) -> Opaque:
    interp = call.interp
    return interp.choice(interp.invoke(objective or Unknown(), Unknown()).history(interp))


@function("optuna", "create_study load_study")
def _study(call: Call, name: str) -> Value:
    return Study(name, {})


@function("hyperopt", "fmin")
@function("skopt", "gp_minimize forest_minimize")
def _minimise(call: Call, name: str) -> Value:
    return _search(call, call.get(0, "fn", "func"))


@function("scipy", " ".join(_ARGS_AT))
def _optimise(call: Call, name: str) -> Value:
    """A hyperparameter search only if the objective returns a score. Usually it is a curve fit."""
    interp, objective = call.interp, call.get(0, "fun", "func")
    extra = call.get(_ARGS_AT[name], "args")
    given = extra.inner() if type(extra) is Seq else [extra] if extra else []
    history = interp.invoke(objective, Unknown(), *given).history(interp) if objective else None
    if history and history.taint & SCORED:
        return interp.choice(history)
    return interp.libraries.unknown_call(call, NONE)
