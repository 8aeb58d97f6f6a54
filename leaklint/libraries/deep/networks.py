"""Neural networks: Keras's `fit`, and the training loops of PyTorch and TensorFlow."""

from __future__ import annotations

from leaklint.dataflow.events import Learn, Score
from leaklint.dataflow.graph import upstream
from leaklint.dataflow.nodes import SCORED, Kind
from leaklint.dataflow.rows import within
from leaklint.dataflow.table import Form, Table, merge_history
from leaklint.interpreter.api import (
    NONE,
    Call,
    Data,
    Interpreter,
    Map,
    Seq,
    Unknown,
    Value,
    list_of,
    opaque,
    parts,
    tuple_of,
)
from leaklint.libraries.estimators import scoring
from leaklint.libraries.estimators.estimator import Estimator, settings_in
from leaklint.libraries.estimators.splitting import side, split
from leaklint.libraries.estimators.validation import Callback, callbacks_in, validate
from leaklint.libraries.frames.learning import learned_in
from leaklint.libraries.frames.tables import applied, as_table, has_rows, table_of, together
from leaklint.libraries.handlers import family, function, method
from leaklint.libraries.state import model_state
from leaklint.libraries.wrappers import stateless

_RESETS = ("load_", "set_weights", "reset", "apply", "init", "children", "modules")


class Network(Estimator):
    """A neural network. Each fit continues from the last, instead of replacing it."""

    fits_add_up = True

    def __init__(self, name: str, layers: list[Value]) -> None:
        super().__init__(name, {"layers": list_of(layers)})

    def _prepared(self, interp: Interpreter, X: Table) -> Table:
        """The predictors after any layers that were adapted to data."""
        learned = learned_in(self.params["layers"].history(interp))
        adapted = [node for node in learned if type(node) is Learn and node.form == "fit"]
        return applied(interp, X, merge_history(interp, *adapted))

    def fit(self, call: Call, X: Table, y: Table | None) -> None:
        interp, watched = call.interp, call.get(None, "validation_data")
        if chosen := settings_in(call):
            self.influenced(interp, chosen)
        share = call.get(None, "validation_split")
        if watched is None and share is not None and share.truth() is not False:
            partition = split(interp, [X, y], "validation_split", share.key(), shuffled=False)
            watched = tuple_of(Data(side(table, partition, 1)) for table in (X, y) if table)
            X, y = side(X, partition, 0), y and side(y, partition, 0)
        self.train(interp, self._prepared(interp, X), y, add=True)
        score = validate(call, self, watched, X)
        for watcher in callbacks_in(call.get(None, "callbacks")) if score else ():
            choice = interp.add_node(Kind.CHOICE, (score,) if score else ())
            if watcher.stops:
                self.influenced(interp, choice)
            else:
                model_state(interp).checkpoint = choice

    def predict(self, interp: Interpreter, X: Table) -> Table:
        return super().predict(interp, self._prepared(interp, X))

    def method(self, call: Call, name: str) -> Value:
        if name == "train_on_batch":
            name = "fit"
        before = len(call.interp.graph.all(Score))
        result = super().method(call, name)
        if not name.startswith("fit"):
            return result
        # Keras returns a `History`, which holds the validation score of each epoch.
        return opaque(merge_history(call.interp, *call.interp.graph.all(Score)[before:]))

    def call(self, call: Call) -> Value:
        interp = call.interp
        labels = call.get(None, "labels")
        given = (value for value in call.values if has_rows(value) and value is not labels)
        tables = [table for value in given if (table := table_of(interp, value))]
        if not tables:
            return interp.libraries.unknown_call(call, NONE)
        X = together(interp, tables)
        if X.form in (Form.UNKNOWN, Form.TABLE):
            X = X.with_columns(X.columns.some())  # It may read only some members of a batch.
        output = self.predict(interp, X)
        for forward in scoring.predictions_in(output.columns.nodes):
            forward.labels = table_of(interp, labels)
        return Data(output)

    def other_method(self, call: Call, name: str) -> Value:
        interp, layers = call.interp, self.params["layers"]
        if name == "forward":
            return self.call(call)
        if name.startswith(_RESETS):
            interp.heap.write(self, self.content._replace(restarts=True))
        if name == "add" and call.args and type(layers) is Seq:
            layers.append(interp, call.args[0])
        elif name in ("load_state_dict", "set_weights", "load_weights"):
            chosen = model_state(interp).checkpoint if name == "load_weights" else settings_in(call)
            if chosen is not None:
                self.influenced(interp, chosen)
        elif name in ("save", "save_weights") and interp.context.choice:
            model_state(interp).checkpoint = interp.context.choice
        return self if name == "train" else Unknown()

    def attribute(self, interp: Interpreter, name: str) -> Value:
        if name == "layers":
            interp.heap.write(self, self.content._replace(restarts=True))
        return Unknown() if name != "predict" else super().attribute(interp, name)


def backward(interp: Interpreter, loss: Value) -> None:
    """Model `loss.backward()`: record the forward passes that the loss came from as training."""
    history = loss.history(interp)
    nodes = [history] if history else []
    scores = [s for s in upstream(nodes, SCORED, (Kind.SCORE,)) if isinstance(s, Score)]
    forwards = [forward for score in scores for forward in score.predictions]
    forwards = forwards or list(scoring.predictions_in(nodes))
    # A variable may still hold an earlier loop's loss, on a path that no run takes.
    recent = [each for each in forwards if each.loop_began == interp.context.loop_began]
    for forward in recent or forwards:
        forward.training = True
        truth = scores[0].truth if scores else forward.labels
        if isinstance(model := forward.model, Estimator):
            here = interp.site()
            interp.move_to(forward.site)
            X = forward.features.but(per_row=False)
            # A graph neural network reads all rows, but trains only on those in its loss.
            if truth and within(truth.rows, X.rows) and not truth.per_row:
                X = X.with_rows(truth.rows)
            model.train(interp, X, truth, add=True).by_gradient = True
            interp.move_to(here)


@function("keras", "Sequential Model")
@function("scikeras keras", "KerasClassifier KerasRegressor")
def _network(call: Call, name: str) -> Value:
    return Network(name, call.values)


@function("keras", "load_model")
def _saved_network(call: Call, name: str) -> Value:
    network, chosen = Network("Model", []), model_state(call.interp).checkpoint
    return network.influenced(call.interp, chosen) if chosen else network


@function("keras", "EarlyStopping ModelCheckpoint")
def _callback(call: Call, name: str) -> Value:
    stops = name == "EarlyStopping"
    monitored = call.constant(0 if stops else 1, "monitor", default="val_loss")
    chooses = stops or call.constant(None, "save_best_only") is True
    return Callback(stops) if chooses and str(monitored).startswith("val") else Unknown()


@family("torch.nn torchvision.models timm")
def _module(call: Call, name: str) -> Value:
    if name.endswith("Loss"):
        return scoring.Metric()
    if any(map(has_rows, call.values)):
        return call.interp.libraries.unknown_call(call, NONE)
    return Network(name, [])


stateless("tensorflow", "GradientTape", "tensorflow.GradientTape")


@function("tensorflow.GradientTape", "gradient")
def _gradient(call: Call, name: str) -> Value:
    backward(call.interp, call.argument(0, "target"))
    return Unknown()


_PASS_THROUGH = ("prepare", "setup", "unwrap_model", "gather", "all_gather", "to_device")


class _Launcher(Value):
    def method(self, call: Call, name: str) -> Value:
        given = call.args
        if name == "backward" and given:
            backward(call.interp, given[0])
            return NONE
        if name.startswith(_PASS_THROUGH) and given:
            return given[0] if len(given) == 1 else tuple_of(given)
        return call.interp.libraries.unknown_call(call, NONE)


@function("accelerate", "Accelerator")
@function("lightning lightning_fabric", "Fabric")
def _launcher(call: Call, name: str) -> Value:
    return _Launcher()


@method("minimize apply_gradients")
def _minimize(call: Call, data: Data, name: str) -> Value:
    update = call.interp.unknown()
    model_state(call.interp).updates.add(update)
    return update


def run_session(call: Call, receiver: Data, name: str) -> Value | None:
    """TensorFlow 1's `session.run(fetches, feed)`, or `run` or `eval` of one operation."""
    if name not in ("run", "eval"):
        return None
    interp, feed = call.interp, call.get(1 if name == "run" else 0, "feed_dict")
    entries = feed.content.values() if type(feed) is Map else ()
    fed = [value for _, value in entries if has_rows(value)]
    if not fed:
        return None
    state, fetches = model_state(interp), call.get(0, "fetches") if name == "run" else None
    network = state.session = state.session or Network("Session", [])
    assert isinstance(network, Network)
    X, *others = (as_table(interp, value).but(per_row=False) for value in fed)
    y = others[0] if others else None
    if not state.updates.isdisjoint(parts(fetches or receiver)):
        network.train(interp, X, y, add=True).by_gradient = True
        return Unknown()
    predictions = network.predict(interp, X)
    result = scoring.score(interp, [predictions, y]) if y else Data(predictions)
    return list_of([result] * len(fetches.inner())) if type(fetches) is Seq else result
