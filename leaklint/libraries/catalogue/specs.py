"""The kinds of entry in the catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

Learns = Literal["nothing", "values", "fill", "columns", "categories"]
"""What a transformer learns from rows: parameters that change values, fill values for missing
data, which columns to keep, or only the list of categories."""


class Argument(Enum):
    """A wildcard in an `ArgumentTest`: it tests whether an argument is given, not its value."""

    GIVEN = "passed, and neither None nor 'auto'"
    ABSENT = "not passed, None or 'auto'"


ArgumentTest = Mapping[str, object]
"""Holds when every named argument equals that constant, or matches that `Argument`."""


@dataclass(frozen=True, slots=True)
class TransformerSpec:
    """A class with `fit` and `transform`."""

    learns: Learns = "values"
    columnwise: bool = False
    """Each output column depends only on the input column of the same name and position."""
    mixes: bool = False
    """Each output column depends on all input columns, as in PCA or chained equations."""
    supervised: bool = False
    """`fit` reads `y`."""
    cases: tuple[tuple[ArgumentTest, "Learns | TransformerSpec"], ...] = ()
    """Overrides of `learns`, or of the whole spec, by constructor arguments. The first test that
    holds applies."""
    positional: tuple[str, ...] = ()
    """The constructor's leading parameters, needed if a test in `cases` names one of them."""
    second_fit: Literal["replaces", "adds", "ignored"] = "replaces"
    drops: bool = False
    """It removes the columns that its first argument names."""
    keeps: bool = False
    """It keeps only the columns that its first argument names."""
    keeps_all_when: ArgumentTest = field(default_factory=dict)
    """If this test is non-empty and holds, a selector still scores the columns, but drops none."""
    reads: Literal["fitted", "given", "earlier", "later"] = "fitted"
    """The rows that it learns from: those of `fit`, or else those that `transform` is given, be it
    all of them or each row's neighbours."""
    transforms_new_rows: bool = True
    """False where there is only `fit_transform`."""
    transform_reads_outcome: bool = False
    """`transform(X, y)` puts each row's own `y` into its result."""


@dataclass(frozen=True, slots=True)
class SamplerSpec:
    """A class with `fit_resample`."""

    effect: Literal["copies", "drops", "chooses"]
    """It copies or synthesises rows, drops rows at random, or drops rows by their neighbours."""
    copies_when: ArgumentTest = field(default_factory=dict)
    """If this test is non-empty and holds, the sampler copies rows instead of dropping them."""


@dataclass(frozen=True, slots=True)
class SplitterSpec:
    """A class whose `split` yields the positions of training and held-out rows."""

    shuffles: bool | None = None
    """None where the `shuffle` argument decides, which is off by default."""
    grouped: bool = False
    """No group in `groups` has rows on both sides."""
    ordered: bool = False
    """Held-out rows always come after the training rows."""
    positional: tuple[str, ...] = ("n_splits",)
    predefined: bool = False
    """The caller lists the held-out rows, so some rows may be in no test fold."""


@dataclass(frozen=True, slots=True)
class ModelSpec:
    """A class with `fit` and `predict`."""

    supervised: bool = True
    wraps: tuple[str, ...] = ()
    """The constructor's leading parameters, if they hold estimators that it clones."""
    searches: bool = False
    """A hyperparameter search: `fit` cross-validates the wrapped estimator and keeps the scores."""
    reads_predictors: bool = True
    stops_on_any: bool = False
    """Early stopping watches every validation set, and not only the last."""
    outcome_first: bool = False
    """The constructor takes the outcome and the predictors, and `fit` takes no data."""


@dataclass(frozen=True, slots=True)
class ScalingSpec:
    """A function that transforms its first argument and may learn from it, such as `zscore`."""

    learns: Learns = "values"
    axis_position: int | None = None
    """The position of `axis` among the arguments, counting the data as 0."""
    default_axis: int = 0
    """The default of `axis`. Only axis 0 learns across rows."""
    mixes: bool = False
    """Each output column depends on all input columns."""
    fixed_by: tuple[str, int] | None = None
    """The name and position of an argument that, once given, leaves nothing to learn."""


Spec = TransformerSpec | SamplerSpec | SplitterSpec | ModelSpec | ScalingSpec
