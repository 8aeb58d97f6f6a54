"""gensim's embeddings, which learn from a corpus in the constructor or in `train`."""

from __future__ import annotations

from leaklint.interpreter.api import NONE, Call, Value, opaque
from leaklint.libraries.estimators.estimator import Estimator
from leaklint.libraries.frames.learning import learn
from leaklint.libraries.frames.tables import table_of
from leaklint.libraries.handlers import function
from leaklint.libraries.unknown import unknown_call

_CORPUS_NAMES = ("sentences", "documents", "corpus_iterable")


class Embedding(Estimator):
    def read(self, call: Call) -> None:
        corpus = table_of(call.interp, call.get(0, *_CORPUS_NAMES))
        if corpus is not None:
            self.remember(call.interp, learn(call.interp, corpus, self.name, form="fit"), add=True)

    def other_method(self, call: Call, name: str) -> Value:
        if name == "train":
            self.read(call)
            return NONE
        if name == "infer_vector":
            return unknown_call(call, self)
        return opaque(self.history(call.interp))


@function("gensim", "Word2Vec FastText Doc2Vec")
def _embedding(call: Call, name: str) -> Value:
    embedding = Embedding(name, {})
    embedding.read(call)
    return embedding
