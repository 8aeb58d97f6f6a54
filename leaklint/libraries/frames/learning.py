"""Record that something is learned from rows."""

from __future__ import annotations

from typing import Literal, TypedDict, Unpack

from leaklint.dataflow.events import Effect, Learn, Learned, StatisticKind, Written
from leaklint.dataflow.graph import upstream
from leaklint.dataflow.nodes import FIRST_LEARNED, Kind, Node
from leaklint.dataflow.table import Table
from leaklint.findings import Assumption
from leaklint.interpreter.api import Interpreter
from leaklint.libraries.frames.tables import applied
from leaklint.libraries.state import model_state

_SPELLINGS: dict[StatisticKind, str] = {
    "extreme": "min max amin amax nanmin nanmax reduce_min reduce_max aminmax cummax cummin",
    "spread": (
        "std var sem ptp mad iqr norm nanstd nanvar stdev pstdev variance reduce_std "
        "reduce_variance"
    ),
    "count": "value_counts size len count bincount Counter FreqDist histogram unique",
    "association": (
        "corr cov corrwith corrcoef pearsonr spearmanr kendalltau chi2 f_classif f_regression"
    ),
}
_KINDS = {name: kind for kind, names in _SPELLINGS.items() for name in names.split()}


def _kind_of(what: str, learns: Learned, form: Written | None) -> StatisticKind:
    if learns == "categories":
        return "levels"
    if learns == "missingness" and what not in ("size", "count"):
        return "missingness"
    return "fit" if form == "fit" else _KINDS.get(what, "location")


class LearnDetails(TypedDict, total=False):
    """The fields of `Learn` that a library model may set."""

    form: Written
    position: int
    outcome: Table | None
    relates: bool
    by: tuple[Node, ...]
    direction: Literal["earlier", "later"]
    assumption: Assumption
    transforms_new_rows: bool
    overwrites: bool
    names_columns: bool
    remedy: str


def learn(
    interp: Interpreter,
    table: Table,
    what: str,
    learns: Learned = "values",
    **details: Unpack[LearnDetails],
) -> Learn:
    """Record that something is learned from a table's rows."""
    site, inner, outcome = interp.site(), None, details.get("outcome")
    if (own_fit := model_state(interp).own_fit) is not None:
        details["form"], inner = "fit", site
        site, what, _ = own_fit
    # Per-column statistics are applied to their own columns, so those need not be parents.
    only = table.columns.only
    own = table.columns.nodes if only or table.rows.provenance == "blank" else ()
    parents = (*own, *(outcome.columns.nodes if outcome else ()))
    details.setdefault("by", () if table.rows.grouped else table.by)
    node = Learn(
        Kind.LEARN,
        site,
        parents,
        rows=table.rows,
        learns=learns,
        statistic=_kind_of(what, learns, details.get("form")),
        what=what,
        reads=table,
        inner=inner,
        in_loop=interp.context.loop_began is not None,
        feeds_model=model_state(interp).feeds_model,
        **details,
    )
    interp.graph.used |= table.taint
    interp.add(node)
    node.stack = own_fit.stack if own_fit else node.stack
    return node


def self_applied(
    interp: Interpreter,
    table: Table,
    what: str,
    learns: Learned,
    effect: Effect = "values",
    **details: Unpack[LearnDetails],
) -> Table:
    """Learn from a table and apply the result to it, as `fit_transform` does."""
    if table.per_row or table.rows.moving:
        return table.with_columns(table.columns)
    return applied(interp, table, learn(interp, table, what, learns, **details), effect)


def learned_in(history: Node | None) -> list[Learn]:
    """The nearest steps in a history that learn."""
    nodes = upstream([history] if history else [], -FIRST_LEARNED, (Kind.LEARN,))
    return [node for node in nodes if isinstance(node, Learn)]
