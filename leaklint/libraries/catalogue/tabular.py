"""The preprocessing of skrub and Ray Data, and what dask-ml adds to scikit-learn's."""

from dataclasses import replace

from leaklint.libraries.catalogue.common import (
    ENCODER,
    FIXED,
    FIXED_PER_COLUMN,
    GIVEN,
    IMPUTER,
    LEARNS,
    ORDINAL_ENCODER,
    SCALER,
    SEARCH,
    SELECTOR,
    WRAPPER,
    fixed_when,
)
from leaklint.libraries.catalogue.specs import Spec, TransformerSpec

# By default these drop only the columns that are wholly missing, which no model could use.
_CLEANER = TransformerSpec(
    "nothing",
    cases=(
        ({"drop_if_constant": True}, "columns"),
        ({"drop_null_fraction": 1.0}, "nothing"),
        ({"drop_null_fraction": GIVEN}, "columns"),
    ),
)


def _ray(spec: TransformerSpec) -> TransformerSpec:
    return replace(spec, positional=("columns",))


TABLE: dict[str, Spec] = {
    "skrub.AggTarget": TransformerSpec(supervised=True),
    "skrub.CatEncoder": LEARNS,
    "skrub.Cleaner": _CLEANER,
    "skrub.DatetimeEncoder": FIXED,
    "skrub.DropCols": TransformerSpec("nothing", drops=True),
    "skrub.DropSimilar": SELECTOR,
    "skrub.DropUninformative": replace(
        _CLEANER, cases=(({"drop_if_unique": True}, "columns"), *_CLEANER.cases)
    ),
    "skrub.DurationToFloat": FIXED_PER_COLUMN,
    "skrub.GapEncoder": LEARNS,
    "skrub.LLMEncoder": LEARNS,
    "skrub.MinHashEncoder": FIXED,
    "skrub.SelectCols": TransformerSpec("nothing", keeps=True),
    "skrub.SimilarityEncoder": fixed_when(ENCODER, categories=GIVEN),
    "skrub.SquashingScaler": SCALER,
    "skrub.StringEncoder": LEARNS,
    "skrub.TableVectorizer": LEARNS,
    "skrub.TextEncoder": LEARNS,
    "skrub.ToCategorical": FIXED_PER_COLUMN,
    "skrub.ToDatetime": FIXED_PER_COLUMN,
    "skrub.ToFloat": FIXED_PER_COLUMN,
    # These learn from their own second table, and not from the one that they are fitted on.
    "skrub.AggJoiner": FIXED,
    "skrub.InterpolationJoiner": FIXED,
    "skrub.Joiner": FIXED,
    "skrub.MultiAggJoiner": FIXED,
    "ray.data.preprocessors.Categorizer": _ray(ORDINAL_ENCODER),
    "ray.data.preprocessors.Concatenator": FIXED,
    "ray.data.preprocessors.CustomKBinsDiscretizer": FIXED_PER_COLUMN,
    "ray.data.preprocessors.FeatureHasher": FIXED,
    "ray.data.preprocessors.HashingVectorizer": FIXED,
    "ray.data.preprocessors.LabelEncoder": ORDINAL_ENCODER,
    "ray.data.preprocessors.MaxAbsScaler": _ray(SCALER),
    "ray.data.preprocessors.MinMaxScaler": _ray(SCALER),
    "ray.data.preprocessors.MultiHotEncoder": _ray(ENCODER),
    "ray.data.preprocessors.Normalizer": FIXED,
    "ray.data.preprocessors.OneHotEncoder": _ray(ENCODER),
    "ray.data.preprocessors.OrdinalEncoder": _ray(ORDINAL_ENCODER),
    "ray.data.preprocessors.PowerTransformer": FIXED_PER_COLUMN,
    "ray.data.preprocessors.RobustScaler": _ray(SCALER),
    "ray.data.preprocessors.SimpleImputer": fixed_when(
        IMPUTER, "columns", "strategy", strategy="constant"
    ),
    "ray.data.preprocessors.StandardScaler": _ray(SCALER),
    "ray.data.preprocessors.Tokenizer": FIXED,
    "dask_ml.preprocessing.Categorizer": fixed_when(ORDINAL_ENCODER, categories=GIVEN),
    # These read the categories from the columns' types.
    "dask_ml.preprocessing.DummyEncoder": FIXED,
    "dask_ml.preprocessing.OrdinalEncoder": FIXED_PER_COLUMN,
    "dask_ml.model_selection.HyperbandSearchCV": SEARCH,
    "dask_ml.model_selection.IncrementalSearchCV": SEARCH,
    "dask_ml.model_selection.SuccessiveHalvingSearchCV": SEARCH,
    "dask_ml.wrappers.Incremental": WRAPPER,
    "dask_ml.wrappers.ParallelPostFit": WRAPPER,
}
