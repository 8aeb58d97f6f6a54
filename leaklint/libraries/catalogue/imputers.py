"""The imputation packages: missingpy, autoimpute, hyperimpute, impyute, DataWig and PyPOTS."""

from dataclasses import replace

from leaklint.libraries.catalogue.common import (
    FIXED_PER_COLUMN,
    IMPUTER,
    MULTIVARIATE_IMPUTER,
)
from leaklint.libraries.catalogue.specs import Argument, ScalingSpec, Spec, TransformerSpec

_FILL = ScalingSpec("fill")
_CHAINED_FILL = ScalingSpec("fill", mixes=True)
_ANEW = replace(MULTIVARIATE_IMPUTER, reads="given")
"""It trains its models in `transform`, on the rows that it is given there."""
_PREDICTIVE = (
    Argument.ABSENT,
    *("default predictive", "least squares", "stochastic", "pmm", "lrd", "binary logistic"),
    *("multinomial logistic", "bayesian least squares", "bayesian binary logistic"),
)

AUTOIMPUTE = replace(
    IMPUTER,
    cases=(
        *(
            ({"strategy": way}, replace(IMPUTER, reads="later"))
            for way in ("interpolate", "nocb", "default time")
        ),
        ({"strategy": "locf"}, replace(IMPUTER, reads="earlier")),
        # Strategies or predictors that are given for each column may well leave the outcome out.
        *(
            ({"strategy": way, "predictors": chosen}, MULTIVARIATE_IMPUTER)
            for way in _PREDICTIVE
            for chosen in (Argument.ABSENT, "all")
        ),
    ),
)
HYPERIMPUTE: dict[object, TransformerSpec] = {
    "nop": FIXED_PER_COLUMN,
    **dict.fromkeys(("mean", "median", "most_frequent"), IMPUTER),
    **dict.fromkeys(
        ("hyperimpute", "ice", "missforest", "softimpute", "EM", "gain", "miracle", "sinkhorn"),
        _ANEW,
    ),
}
"""Its plugins by name. The others are multivariate."""
PYPOTS: dict[str, TransformerSpec] = {
    "Lerp": FIXED_PER_COLUMN,  # Within each sample's own series.
    "LOCF": replace(
        FIXED_PER_COLUMN,
        cases=(({"first_step_imputation": "median"}, replace(IMPUTER, reads="given")),),
        positional=("first_step_imputation",),
    ),
    **dict.fromkeys(("Mean", "Median"), replace(IMPUTER, reads="given")),
}
"""The imputers that are not trained. The others are multivariate."""

TABLE: dict[str, Spec] = {
    "missingpy.KNNImputer": MULTIVARIATE_IMPUTER,
    "missingpy.MissForest": _ANEW,
    "autoimpute.imputations.SingleImputer": replace(
        AUTOIMPUTE, positional=("strategy", "predictors")
    ),
    "impyute.imputation.cs.em": _FILL,
    "impyute.imputation.cs.fast_knn": _CHAINED_FILL,
    "impyute.imputation.cs.mean": _FILL,
    "impyute.imputation.cs.median": _FILL,
    "impyute.imputation.cs.mice": _CHAINED_FILL,
    "impyute.imputation.cs.mode": _FILL,
    "impyute.imputation.cs.random": _FILL,
    "datawig.SimpleImputer.complete": _CHAINED_FILL,
    "datawig.simple_imputer.SimpleImputer.complete": _CHAINED_FILL,
}
