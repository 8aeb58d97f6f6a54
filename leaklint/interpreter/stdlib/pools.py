"""Thread and process pools, modelled as sequential calls."""

from __future__ import annotations

from dataclasses import dataclass

from leaklint.interpreter.stdlib.handlers import handles
from leaklint.interpreter.stdlib.iteration import starmap
from leaklint.interpreter.values.base import Call, Unknown, Value


@dataclass(slots=True, eq=False)
class Future(Value):
    result: Value

    def method(self, call: Call, name: str) -> Value:
        return self.result if name in ("result", "get") else Unknown()


class Pool(Value):
    def method(self, call: Call, name: str) -> Value:
        interp = call.interp
        if not call.args:
            return Unknown()
        function = call.args[0]
        if name == "submit":
            return Future(function.call(call.without_first()))
        if name.endswith("_async"):
            return Future(self.method(call, name.removesuffix("_async")))
        given = call.get(1, "iterable", "args")
        if name == "apply":
            return interp.invoke(function, *(given.items(interp).all if given else ()))
        if name in ("map", "imap", "imap_unordered"):
            return interp.call_external(Call(interp, call.args), "builtins.map")
        if name == "starmap" and given:
            return starmap(interp, function, given.items(interp))
        return Unknown()


@handles("concurrent.futures.ProcessPoolExecutor", "concurrent.futures.ThreadPoolExecutor", needs=0)
@handles("multiprocessing.Pool", "multiprocessing.pool.Pool", needs=0)
@handles("multiprocessing.dummy.Pool", "multiprocessing.pool.ThreadPool", needs=0)
def _pool(call: Call) -> Value:
    return Pool()


@handles("concurrent.futures.as_completed")
def _as_completed(call: Call) -> Value:
    return call.interp.call_external(Call(call.interp, call.args[:1]), "builtins.sorted")
