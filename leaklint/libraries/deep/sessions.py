"""TensorFlow 1, whose graph is trained and evaluated by the data that a session is fed."""

from __future__ import annotations

from leaklint.interpreter.api import Call, Data, Map, Seq, Unknown, Value, list_of, parts
from leaklint.libraries.deep.networks import Network
from leaklint.libraries.estimators import scoring
from leaklint.libraries.frames.tables import as_table, has_rows
from leaklint.libraries.handlers import method
from leaklint.libraries.state import model_state


@method("minimize apply_gradients")
def _minimize(call: Call, data: Data, name: str) -> Value:
    update = call.interp.unknown()
    model_state(call.interp).updates.add(update)
    return update


def run(call: Call, receiver: Data, name: str) -> Value | None:
    """`session.run(fetches, feed)`, or `run` or `eval` of one operation with a feed."""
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
