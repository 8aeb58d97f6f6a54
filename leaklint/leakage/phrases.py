"""The words that the messages of all rules share."""

from __future__ import annotations

from leaklint.dataflow.events import Learn, Train
from leaklint.dataflow.nodes import Node
from leaklint.dataflow.origins import name_of
from leaklint.dataflow.roles import Purpose, names_outcome, purpose_in
from leaklint.dataflow.rows import Rows, disjoint, within
from leaklint.leakage.boundary import Boundary, Leak

_APPLYING = ("apply", "map", "pipe")
"""Methods that hand their data to the function that they are given."""
_DATA_CLASSES = ("DataFrame", "LazyFrame", "Series", "ndarray", "Tensor", "Expr")
"""In `pd.Series.median(column)`, the data is the argument."""


def code(text: str | None, otherwise: str) -> str:
    return f"`{text}`" if text else otherwise


def learner(learn: Learn) -> str:
    if learn.form == "fit":
        return f"`{learn.what}`"
    return f"`{learn.what}()`{grouping(learn)}"


def grouping(learn: Learn) -> str:
    keys = [code(name_of(key), "") for key in learn.by]
    return f" by {' and '.join(keys) if all(keys) else 'group'}" if keys else ""


def data_read(learn: Learn, otherwise: str = "the data") -> str:
    """The user's own words for what a step learns from."""
    site = learn.site
    by_receiver = learn.form == "method" or site.callee() in _APPLYING
    is_unbound = (site.receiver() or "").rpartition(".")[2] in _DATA_CLASSES
    quoted = site.receiver() if by_receiver and not is_unbound else site.argument(learn.position)
    only = learn.reads.columns.only
    column = name_of(only) if only and learn.by else None
    return code(quoted or column or name_at(learn.rows, learn), otherwise)


def name_at(rows: Rows | None, node: Node | None) -> str | None:
    """The variable that holds some rows, if it is one where a node stands."""
    if rows is None or node is None or rows.name_home is None:
        return rows.name if rows else None
    return rows.name if rows.name_home == (node.site.cell.path, node.stack) else None


def held_rows(boundary: Boundary, learn: Learn) -> str:
    split, name = boundary.split, name_at(boundary.named_rows, learn)
    if name and f"`{name}`" == data_read(learn):
        name = None
    if split is not None and (split.folds or not name):
        return f"rows that `{split.what}` holds out"
    if boundary.folds:
        return "rows that the folds hold out"
    return f"the held-out rows of `{name}`" if name else "held-out rows"


def training_rows(boundary: Boundary, learn: Learn) -> str:
    """The first variable that holds the training side of this very boundary, if it is in scope."""
    training = boundary.training
    if boundary.split is not None:
        training = next(training.at(boundary.split.partition), training)
    sides = [rows for rows in training.lineage() if rows.name and disjoint(rows, boundary.held)]
    name = name_at(sides[-1] if sides else training, learn)
    if name is None or f"`{name}`" == data_read(learn) or within(boundary.held, training):
        return "the training rows"
    # Predictors and outcomes share their rows, so the first name may be that of the other.
    if names_outcome(name):
        is_other = not learn.reads.columns.only
    else:
        is_other = names_outcome(data_read(learn))
    is_other = is_other or purpose_in(name) not in (None, Purpose.TRAINING)
    return "the training rows" if is_other else f"`{name}`"


def reading(learn: Learn, verb: str, boundary: Boundary) -> str:
    """The usual message: what a step does with its data, which includes held-out rows."""
    return f"{learner(learn)} {verb} {data_read(learn)}, including {held_rows(boundary, learn)}"


def fit_on_training(leak: Leak) -> str:
    """The remedy for anything that is learned too early."""
    learn, boundary = leak.learn, leak.boundary
    training = training_rows(boundary, learn)
    if learn.remedy:
        return learn.remedy.format(training=training)
    if not learn.transforms_new_rows:
        return f"It cannot transform new rows: use a method that can, and fit that on {training}."
    first = "" if boundary.comes_before(learn) else "Split first. "
    if isinstance(learn, Train):
        return f"{first}Fit it on {training}, and let that model predict for the held-out rows."
    if learn.form == "fit":
        return f"{first}Fit it on {training}, and only transform the held-out rows."
    return f"{first}Compute it from {training}, and use that same result for the held-out rows."
