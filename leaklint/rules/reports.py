"""What a rule reports, and the words that the rules share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from leaklint.flow.steps import Apply, Learn, Step

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from leaklint.findings import Role
    from leaklint.flow.graph import Graph
    from leaklint.flow.site import Site
    from leaklint.rules.boundary import Boundary, Use
    from leaklint.rules.leaks import Leak


class Stop(NamedTuple):
    """One place in a trace."""

    site: Site
    role: Role
    label: str


class Explanation(NamedTuple):
    message: str
    remedy: str
    trace: Iterable[Stop]


@dataclass(frozen=True, slots=True)
class Report:
    rule: str
    site: Site
    explain: Callable[[], Explanation]
    """Put off, since most reports are the same call seen from another boundary."""
    boundary: Boundary | None = None
    predictors_only: bool = False


def code(text: str | None, otherwise: str) -> str:
    return f"`{text}`" if text else otherwise


def learner(learn: Learn) -> str:
    return f"`{learn.what}`" if learn.form == "fit" else f"`{learn.what}()`"


def data_read(learn: Learn) -> str:
    """The user's own words for what a step learns from."""
    site = learn.site
    quoted = site.receiver() if learn.form == "method" else site.argument(learn.position)
    return code(quoted or learn.rows.name, "the data")


def held_rows(boundary: Boundary) -> str:
    split = boundary.split
    if split is not None and (split.folds or not boundary.name):
        return f"rows that `{split.what}` holds out"
    if boundary.folds:
        return "rows that the folds hold out"
    return f"the held-out rows of `{boundary.name}`" if boundary.name else "held-out rows"


def training_rows(boundary: Boundary) -> str:
    named = (rows.name for rows in boundary.training.lineage() if rows.name and rows.divided)
    own = (
        next(named, None) if boundary.training.cuts - boundary.held.cuts else boundary.training.name
    )
    return code(own, "the training rows")


def held_out(boundary: Boundary) -> Stop:
    split = boundary.split
    if split is not None and split.assumed_for:
        return Stop(boundary.site, "split", "held out, going by the names of these parameters")
    return Stop(
        boundary.site, "split", "held out here, fold by fold" if boundary.folds else "held out here"
    )


def used(use: Use) -> list[Stop]:
    labels = {
        "train": "a model is trained on the result",
        "predict": "the model is evaluated on it",
    }
    return [Stop(use.step.site, "use", labels[use.role])] if use.step and use.role in labels else []


def way(graph: Graph, start: Learn, end: Step | None) -> list[Stop]:
    """The places worth showing on the shortest path between two steps."""
    stops, files, applied = [], {start.site.cell.path}, False
    for step in graph.path(start, end) if end else ():
        if isinstance(step, Apply) and not applied:
            stops.append(Stop(step.site, "apply", "what it learned changes the data here"))
            applied = True
        elif step.site.cell.path not in files and end and step.site.cell.path != end.site.cell.path:
            stops.append(Stop(step.site, "note", "the data passes through here"))
        files.add(step.site.cell.path)
        if applied and not graph.spans_files:
            break
    return stops


def leak_trace(graph: Graph, leak: Leak, label: str) -> list[Stop]:
    learn, use = leak.learn, leak.use
    inner = [Stop(learn.inner, "note", "this is what it learns")] if learn.inner else []
    if (
        learn.called_at
        and learn.called_at.callee()
        and learn.called_at.cell.path != learn.site.cell.path
    ):
        inner.append(Stop(learn.called_at, "note", "called from here"))
    between = way(graph, learn, use.step) if use.step and not use.is_outcome else []
    between = between or [Stop(leak.apply.site, "apply", "what it learned changes the data here")]
    middle = [*between, held_out(leak.boundary)]
    split_first = leak.boundary.split is not None and leak.boundary.split.serial < leak.apply.serial
    return [
        Stop(learn.site, "learn", label),
        *inner,
        *(middle[::-1] if split_first else middle),
        *used(use),
    ]


def explained(graph: Graph, leak: Leak, message: str, remedy: str) -> Explanation:
    label = "learns from the held-out rows alone" if leak.refit else "learns from held-out rows too"
    return Explanation(message, remedy, leak_trace(graph, leak, label))


def fit_on_training(leak: Leak) -> str:
    """The remedy for anything that is learned too early."""
    learn, boundary = leak.learn, leak.boundary
    training = training_rows(boundary)
    if not learn.transforms_new_rows:
        return f"It cannot transform new rows: use a method that can, and fit that on {training}."
    split_first = boundary.split is not None and boundary.split.serial < learn.serial
    first = "" if split_first else "Split first. "
    if learn.form == "fit":
        return f"{first}Fit it on {training}, and only transform the held-out rows."
    return f"{first}Compute it from {training}, and use that same result for the held-out rows."
