"""One step that is to be fixed, and what a run shows about it."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from itertools import pairwise

from leaklint.dataflow.events import Apply, Learn
from leaklint.dataflow.graph import upstream
from leaklint.dataflow.table import Table
from leaklint.fix.observing import Event, Observer
from leaklint.fix.refusal import NoFix
from leaklint.fix.steps import Step, call_of, statistic_name, step_of
from leaklint.fix.syntax import Code, argument, callee, overwrites, receiver
from leaklint.leakage.boundary import Boundary

_SHOWS = ("print", "display", "round", "format", "str", "ceil", "floor", "axvline", "axhline")


@dataclass
class Case:
    code: Code
    run: Observer
    learn: Learn
    boundaries: list[Boundary]
    """Those that it leaks across."""

    @property
    def step(self) -> Step:
        return step_of(self.learn)

    @property
    def call(self) -> ast.Call:
        return call_of(self.learn)

    @property
    def event(self) -> Event:
        return self.run.event_of(self.learn)

    @property
    def statement(self) -> ast.stmt:
        return self.code.statement(self.call)

    def data(self, learn: Learn) -> ast.expr:
        """The expression that a step learns from."""
        call = self.group_filling(call_of(learn)) if learn.by else None
        call = call or call_of(learn)
        if learn.form != "fit" and isinstance(call.func, ast.Attribute):
            if not self.code.qualified(call.func):
                return call.func.value
        data = argument(call, learn.position, "X", "x", "a", "raw_documents", "texts")
        if data is None or isinstance(data, ast.Starred):
            raise NoFix("the step's data is not a plain argument")
        return data

    def group_filling(self, call: ast.Call) -> ast.Call | None:
        """The `groups.transform(lambda x: x.fillna(x.median()))` that a call stands in."""
        function = self.code.scope(call)
        outer = self.code.parent[function] if isinstance(function, ast.Lambda) else None
        own = ast.unparse(call.func).partition(".")[0]
        if isinstance(outer, ast.Call) and callee(outer) == "transform":
            if ast.unparse(outer.args[0]) == f"lambda {own}: {own}.fillna({own}.{callee(call)}())":
                return outer
        return None

    def is_editable(self, learn: Learn) -> bool:
        return isinstance(learn.site.syntax, ast.Call) and learn.site.syntax in self.code.cell

    def reaches(self, learn: Learn, *tables: Table) -> bool:
        bit = self.run.graph.taint_of(learn)
        return learn in upstream((node for table in tables for node in table.nodes), bit)

    def applications(self, learn: Learn) -> list[Apply]:
        bit = self.run.graph.taint_of(learn)
        return [each for each in self.run.graph.all(Apply) if each.taint & bit]

    def is_shown(self, node: ast.AST) -> bool:
        """Whether a value goes nowhere but to the screen."""
        for inner, each in pairwise(self.code.around(node)):
            if isinstance(each, ast.stmt):
                return isinstance(each, ast.Expr)
            if isinstance(each, ast.BinOp) and not isinstance(each.left, ast.Constant):
                return False
            if isinstance(each, ast.Call) and callee(each) not in _SHOWS:
                is_plot = self.code.qualified(each.func).startswith(("matplotlib", "seaborn"))
                if callee(each) in _SAVES or not (inner is each.func or is_plot):
                    return False
        return False

    def constructor(self, learn: Learn) -> ast.Call:
        """The call that made the object which is fitted."""
        node = self.run.maker(receiver(call_of(learn)), self.run.event_of(learn))
        library = self.code.qualified(node.func) if isinstance(node, ast.Call) else ""
        if not isinstance(node, ast.Call) or not library.startswith(_FIT_AND_TRANSFORM):
            raise NoFix(f"`{learn.what}` is not known to fit and transform as in scikit-learn")
        if overwrites(node):
            raise NoFix(f"`{learn.what}` overwrites its input")
        return node

    def require_sized(self, data: ast.expr, event: Event) -> None:
        """An iterator can be neither split nor read twice."""
        made = self.run.maker(data, event)
        is_list = isinstance(made, (ast.List, ast.ListComp)) or callee(made) in _LISTS
        is_lazy = isinstance(made, ast.GeneratorExp) or (
            isinstance(made, ast.Call) and getattr(made.func, "id", "") in _ITERATORS
        )
        if is_lazy or not (event.table(data) or is_list):
            raise NoFix("the step's data may be an iterator, which cannot be split")

    def require_no_lower_bound(self) -> None:
        """Held-out values may fall below the training minimum, and so become negative."""
        if statistic_name(self.learn) not in _MINIMA:
            return
        bit = self.run.graph.taint_of(self.learn)
        for call in self.code.calls:
            given = (self.run.evaluations.get(each, ()) for each in call.args)
            tables = (state.table for states in given for _, state in states)
            if callee(call) in _NEED_SIGN and any(each and each.taint & bit for each in tables):
                raise NoFix(f"`{callee(call)}` may get negative values from the held-out rows")
        if model := self.code.mentions(_REJECT_NEGATIVE):
            raise NoFix(f"`{model}` may get negative values from the held-out rows")

    def fits(self, learn: Learn) -> list[Learn]:
        """All that one call learns, which is more than one thing in a pipeline."""
        return [each for each in self.run.graph.all(Learn) if each.site == learn.site]

    def require_new_rows_fit(self, learn: Learn) -> None:
        """The fitted object must accept rows that it has not seen."""
        self.constructor(learn)
        for each in self.fits(learn):
            step_of(each)
            if each.learns == "categories":
                made = [node for node in self.code.calls if callee(node) == each.what]
                if not made or not all(map(_accepts_unseen, made)):
                    raise NoFix(
                        f"`{each.what}` may fail on a category that only held-out rows have"
                    )


_MINIMA = ("min", "MinMaxScaler", "minmax_scale")
_NEED_SIGN = ("log", "log2", "log10", "log1p", "sqrt", "boxcox", "boxcox1p")
_REJECT_NEGATIVE = r"\b(chi2|MultinomialNB|ComplementNB|NMF|box-cox)\b"
_LISTS = ("list", "tolist", "to_list", "sorted")
_ITERATORS = ("map", "filter", "zip", "iter", "open", "reversed")
_SAVES = ("to_csv", "to_json", "to_pickle", "to_parquet", "tofile", "dump")
_FIT_AND_TRANSFORM = ("sklearn.", "imblearn.", "category_encoders.", "keras.", "tensorflow.keras.")


def _accepts_unseen(constructor: ast.Call) -> bool:
    handling = argument(constructor, None, "handle_unknown")
    is_lenient = isinstance(handling, ast.Constant) and handling.value != "error"
    return is_lenient or isinstance(argument(constructor, None, "categories"), ast.List)
