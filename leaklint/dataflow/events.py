"""The nodes that rules look for: what is learned, applied, split, trained and scored."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from leaklint.dataflow.nodes import Node
from leaklint.findings import FunctionPlace

if TYPE_CHECKING:
    from leaklint.dataflow.rows import Cut, Partition, Rows
    from leaklint.dataflow.site import Site
    from leaklint.dataflow.table import Table


StatisticKind = Literal[
    "location",
    "spread",
    "extreme",
    "count",
    "association",
    "levels",
    "missingness",
    "fit",
]
"""What is taken from rows, whatever its spelling. "fit" is all that an estimator learns."""
Written = Literal["fit", "method", "function"]
Learned = Literal["values", "fill", "columns", "categories", "missingness", "copies", "model"]
"""What is learned from rows. "missingness" is only whether or how often values are missing."""


@dataclass(eq=False, slots=True, repr=False, kw_only=True)
class Learn(Node):
    """A fit, or a reduction across rows."""

    rows: Rows
    learns: Learned
    statistic: StatisticKind = "fit"
    what: str
    """The name of the class or the function."""
    reads: Table
    form: Written = "method"
    position: int = 0
    """The position of the data among a function's arguments."""
    outcome: Table | None = None
    """The `y` of a supervised fit."""
    relates: bool = False
    """It relates its columns to each other, as `df.corr()` does, and one may be the outcome."""
    by: tuple[Node, ...] = ()
    """The group-by columns, if it is computed per group."""
    direction: Literal["earlier", "later"] | None = None
    """Set if each row reads only earlier rows, or only later ones."""
    inner: Site | None = None
    """Where the user's own transformer does its learning."""
    in_loop: bool = False
    transforms_new_rows: bool = True
    overwrites: bool = False
    """It was made with `copy=False`."""
    remedy: str = ""
    """What to do in its library, if not to fit and transform. It may name `{training}`."""
    names_columns: bool = False
    """Each category gets a column named after it, so category codes cannot clash."""
    aligned: bool = False
    """Those columns were later aligned to another table's."""
    feeds_model: bool = False
    """It is a step of a pipeline that ends in a model."""


Effect = Literal["values", "fill", "select", "filter", "encode"]


@dataclass(eq=False, slots=True, repr=False, kw_only=True)
class Apply(Node):
    """A learned value, the only parent, is applied to these rows."""

    rows: Rows
    effect: Effect
    cuts: tuple[Cut, ...] = ()
    """The cuts that a filter made."""


@dataclass(eq=False, slots=True, repr=False, kw_only=True)
class Split(Node):
    """A split made by a library. Side 0 of the partition is meant for training."""

    partition: Partition
    sides: int = 2
    tables: tuple[Table, ...]
    what: str
    folds: bool = False
    shuffled: bool = True
    ordered: bool = False
    """Its folds always hold out later rows."""
    groups: Table | None = None
    grouped: bool | None = False
    """Whether `groups` are kept apart. None for a splitter that is not known."""
    inner: bool = False
    """A model's internal split during `fit`, which counts only if it is scored."""
    assumed_for: FunctionPlace | None = None
    """The uncalled function whose parameter names suggest this split."""


@dataclass(eq=False, slots=True, repr=False, kw_only=True)
class Train(Learn):
    """The fit of a model."""

    by_gradient: bool = False
    """It is one update in a training loop."""
    supervised: bool = False
    """It is fitted to an outcome, even if that column is unknown."""


@dataclass(eq=False, slots=True, repr=False, kw_only=True)
class Predict(Node):
    rows: Rows
    features: Table
    trains: tuple[Train, ...]
    model: object = None
    loop_began: int | None = None
    """The value of `now()` when the loop around this call began."""
    training: bool = False
    """A forward pass whose loss went on to update the model."""
    labels: Table | None = None
    """The labels passed to a model that computes its own loss."""


@dataclass(eq=False, slots=True, repr=False, kw_only=True)
class Score(Node):
    predictions: tuple[Predict, ...]
    truth: Table | None = None
    best: bool = False
    """It repeats an earlier score, which is printed as the best of several."""
    internal: bool = False
    """A library computes it internally, for logging or for its own selection."""
