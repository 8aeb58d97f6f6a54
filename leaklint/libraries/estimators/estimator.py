"""The estimator protocol: the shared model of `fit`, `transform`, `predict` and the like."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self

from leaklint import limits
from leaklint.dataflow.columns import Columns
from leaklint.dataflow.events import Learn, Predict, Train
from leaklint.dataflow.nodes import CHOSEN, Kind, Node, Tag
from leaklint.dataflow.rows import Guarded
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.errors import LimitError
from leaklint.interpreter.api import (
    Call,
    ColumnNames,
    Const,
    Data,
    Instance,
    Interpreter,
    Map,
    Method,
    Opaque,
    Seq,
    Slot,
    Statistic,
    Unknown,
    Value,
    apply_learned,
    history_of,
    tables_in,
    tuple_of,
)
from leaklint.libraries.estimators import scoring
from leaklint.libraries.frames.tables import DataHolder, Examples, as_table, data_of
from leaklint.libraries.state import model_state

FITS = frozenset({"fit", "partial_fit", "adapt", "fit_on_texts", "fit_generator"})
TRANSFORMS = frozenset({"transform", "texts_to_sequences", "texts_to_matrix"})
PREDICTS = frozenset(
    {"predict", "predict_proba", "predict_log_proba", "predict_classes", "predict_generator"}
    | {"decision_function", "score_samples", "inplace_predict", "predict_on_batch"}
)
_SCORES = frozenset({"score", "evaluate", "evaluate_generator", "eval_metrics"})
_RETURN_SELF = frozenset({"set_output", "to", "cuda", "cpu", "eval", "float", "double", "half"})
_X_NAMES = (
    "X",
    "x",
    "data",
    "dataset",
    "ds",
    "raw_documents",
    "texts",
    "exog",
    "generator",
    "series",
)
LABELS = ("labels", "label", "targets", "target")
"""The keys under which a batch dictionary may hold the outcome."""


class FitState(NamedTuple):
    fits: tuple[Learn, ...] = ()
    """More than one after branches that fit it differently, or after incremental fits."""
    settings: Node | None = None
    """The history of its hyperparameters, if scores chose them."""
    restarts: bool = False
    """Its weights may have been reset, so the next fit starts afresh."""


class Estimator(Slot[FitState], Value):
    """An object that is fitted. A second fit replaces the first."""

    joins_first = True
    fits_add_up = False
    finds_outcome = False
    """It is supervised even without `y`, since it takes the outcome from its input data."""

    def __init__(self, name: str, params: dict[str, Value], settings: Node | None = None) -> None:
        super().__init__(FitState(settings=settings))
        self.name = name
        self.params = params

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        pass

    def transform(self, call: Call, X: Table) -> Table:
        return X

    def fit_transform(self, call: Call, X: Table, y: Table | None) -> Table:
        self.fit(call, X, y)
        return self.transform(call, X)

    def fit_resample(self, interp: Interpreter, X: Table, y: Table | None) -> Examples:
        return X, y

    def predict(self, interp: Interpreter, X: Table) -> Table:
        fits = self.current_fits(interp)
        interp.graph.used |= X.taint
        learned = apply_learned(interp, merge_history(interp, *fits), X.rows)
        node = Predict(
            Kind.PREDICT,
            interp.site(),
            (*X.nodes, *filter(None, (learned, self.content.settings))),
            rows=X.rows,
            features=X,
            trains=tuple(fit for fit in fits if isinstance(fit, Train)),
            model=self,
            loop_began=interp.context.loop_began,
        )
        return Table(X.rows, Columns.open(interp.add(node)), Form.PREDICTIONS, X.per_row)

    def other_method(self, call: Call, name: str) -> Value:
        return ColumnNames(self.history(call.interp))

    def set_params(self, interp: Interpreter, given: dict[str, Value]) -> None:
        self.params = self.params | given

    def clone(self, interp: Interpreter) -> Self:
        """An unfitted estimator with the same settings."""
        twin = copy.copy(self)
        Slot.__init__(twin, FitState(settings=self.content.settings))
        return twin

    def remember(self, interp: Interpreter, *fits: Learn, add: bool = False) -> None:
        kept = self.content.fits if add and not self.content.restarts else ()
        interp.heap.write(self, self.content._replace(fits=_latest((*kept, *fits)), restarts=False))

    def train(self, interp: Interpreter, X: Table, y: Table | None, add: bool = False) -> Train:
        """Record a fit of this model to these examples."""
        interp.graph.used |= X.taint | (y.taint if y else 0)
        node = Train(
            Kind.LEARN,
            interp.site(),
            (*X.nodes, *(y.nodes if y else ()), *filter(None, [self.content.settings])),
            rows=X.rows,
            learns="model",
            what=self.name,
            form="fit",
            reads=X,
            outcome=y,
            in_loop=interp.context.loop_began is not None,
            supervised=y is not None or self.finds_outcome,
        )
        self.remember(interp, interp.add(node), add=add)
        return node

    def forecast(self, interp: Interpreter) -> Value:
        """What it predicts for rows that it is not given. A metric later says which they are."""
        made_from = (*self.content.fits, *filter(None, [self.content.settings]))
        return Statistic(interp.add_node(Kind.COMBINE, made_from, tag=Tag.FORECAST))

    def method(self, call: Call, name: str) -> Value:
        interp = call.interp
        if name in FITS:
            self.fit(call, *inputs(call))
        elif name in TRANSFORMS:
            return Data(self.transform(call, inputs(call)[0]))
        elif name == "fit_transform":
            return Data(self.fit_transform(call, *inputs(call)))
        elif name in ("fit_resample", "fit_sample"):
            X, y = self.fit_resample(interp, *inputs(call))
            return tuple_of([Data(X), Data(y) if y else Unknown()])
        elif name == "transform_x_y":  # feature_engine's, for the steps that drop rows.
            return tuple_of([Data(self.transform(call, inputs(call)[0])), call.argument(1, "y")])
        elif name in PREDICTS or name == "fit_predict":
            X, y = inputs(call)
            if name == "fit_predict":
                self.fit(call, X, y)
            return Data(self.predict(interp, X))
        elif name in _SCORES:
            X, y = inputs(call)
            return scoring.score(interp, [self.predict(interp, X), y])
        elif name == "inverse_transform":
            return call.argument(0, *_X_NAMES, "y")
        elif name == "set_params":
            self.set_params(interp, call.keywords)
            if chosen := settings_in(call):
                self.influenced(interp, chosen)
        elif name not in _RETURN_SELF:
            return self.other_method(call, name)
        return self

    def attribute(self, interp: Interpreter, name: str) -> Value:
        if name in FITS | TRANSFORMS | PREDICTS or name in ("fit_transform", "score"):
            return Method(self, name)
        if name in self.params:
            return self.params[name]
        if name == "classes_" and all(isinstance(fit, Train) for fit in self.content.fits):
            return ColumnNames()
        if name.startswith("n_") and name != "n_components_":
            return Unknown()  # A size.
        interp.use(self)
        fits = self.content.fits
        if name in ("labels_", "embedding_") and fits:
            return Data(self.predict(interp, fits[-1].reads))
        return ColumnNames(self.history(interp))

    def history(self, interp: Interpreter) -> Node | None:
        return merge_history(interp, *self.current_fits(interp))

    def current_fits(self, interp: Interpreter) -> tuple[Learn, ...]:
        """Without those that a later fit has surely replaced, on the path that leads here."""
        fits, here = self.content.fits, interp.context.conditions
        if len(fits) < 2 or not here or self.fits_add_up:
            return fits
        sure = [
            fit.serial
            for fit in fits
            if fit.conditions
            and set(fit.conditions) <= set(here)
            and fit.site.callee() != "partial_fit"
        ]
        return tuple(fit for fit in fits if fit.serial >= max(sure, default=0))

    def influenced(self, interp: Interpreter, node: Node) -> Value:
        if node.taint & CHOSEN:
            settings = merge_history(interp, self.content.settings, node)
            interp.heap.write(self, self.content._replace(settings=settings))
        return self

    def chosen_by(self, interp: Interpreter, score: Node) -> None:
        """Record that a score chose its settings, or when its training stopped."""
        self.influenced(interp, interp.add_node(Kind.CHOICE, (score,)))

    def truth(self) -> bool | None:
        return True

    def join(self, interp: Interpreter, guarded: Guarded[FitState]) -> FitState:
        contents = [content for content, _ in guarded]
        fits = _latest([fit for each in contents for fit in each.fits])
        settings = merge_history(interp, *(each.settings for each in contents))
        return FitState(fits, settings, any(each.restarts for each in contents))

    def signature(self, content: FitState | None = None) -> Hashable:
        fitted = self.content if content is None else content
        return bool(fitted.fits), fitted.settings is not None


def _latest(fits: Sequence[Learn]) -> tuple[Learn, ...]:
    """Deduplicate the fits that a loop repeats, keeping the latest of each."""
    return tuple({(fit.site, fit.rows, fit.taint): fit for fit in fits}.values())


def parameters(call: Call, positional: tuple[str, ...]) -> dict[str, Value]:
    """A constructor's arguments by name, given the names of its leading parameters."""
    return dict(zip(positional, call.args, strict=False)) | call.keywords


def settings_in(call: Call) -> Node | None:
    """The history of a call's arguments, if scores chose any of them, as in a search."""
    simple = [value for value in call.values if isinstance(value, (Opaque, Seq, Map))]
    history = history_of(call.interp, simple)
    return history if history and history.taint & CHOSEN else None


def inputs(call: Call) -> Examples:
    """The predictors and the outcome that a call is given."""
    given = call.get(0, *_X_NAMES) or call.spread or call.get(None, "y")
    return examples(call.interp, given, call.get(1, "y", "Y", "target") if given else None)


def examples(interp: Interpreter, X: Value | None, y: Value | None = None) -> Examples:
    if isinstance(X, DataHolder):
        return X.contents(interp)
    if y is None and (type(X) is Seq or (isinstance(X, Instance) and X.defines("__getitem__"))):
        items = X.items(interp)
        each = items.rest
        is_record = type(each) is Map or (type(each) is Seq and each.kind == "tuple")
        if each and is_record and tables_in(each):
            return paired(interp, each)  # A data set, or a generator of batches.
    return as_table(interp, X), None if y is None or type(y) is Const else as_table(interp, y)


def paired(interp: Interpreter, example: Value) -> Examples:
    """The predictors and the outcome of a whole data set, given its per-row example."""
    if type(example) is Map and (name := next(filter(example.content.get, LABELS), None)):
        others = Map({key: entry for key, entry in example.content.items() if key != name})
        example = tuple_of([others, example.content[name][1]])
    is_pair = type(example) is Seq and len(example.content.known) > 1
    parts = example.items(interp).known if is_pair else (example,)
    X, *outcomes = (as_table(interp, part).but(per_row=False) for part in parts)
    return X, outcomes[-1] if outcomes else None


def run(
    interp: Interpreter, estimator: Value, name: str, X: Table, y: Table | None = None
) -> Value:
    """Call a method of any estimator: a library's, the user's or an unknown one."""
    state = model_state(interp)
    interp.spend(limits.ESTIMATOR_CALL_FUEL)
    if state.nesting > limits.ESTIMATOR_DEPTH:
        raise LimitError(f"its estimators nest more than {limits.ESTIMATOR_DEPTH} deep")
    state.nesting += 1
    try:
        return estimator.method(Call(interp, data_of(X, y)), name)
    finally:
        state.nesting -= 1


def after_fit(interp: Interpreter, estimator: Value, X: Table, y: Table | None) -> Value:
    """Fit an estimator. Most change in place, but Spark's give a fitted copy."""
    result = run(interp, estimator, "fit", X, y)
    return (
        result if isinstance(result, Estimator) and type(result) is type(estimator) else estimator
    )


def output_of(
    interp: Interpreter, estimator: Value, name: str, X: Table, y: Table | None = None
) -> Table:
    """What `run` gives, as a table."""
    return as_table(interp, run(interp, estimator, name, X, y))
