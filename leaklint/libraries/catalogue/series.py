"""The transformers and splitters for series and signals: sktime, darts, tslearn, MNE, pyRiemann."""

from dataclasses import replace

from leaklint.libraries.catalogue.common import (
    FIXED,
    FIXED_PER_COLUMN,
    GIVEN,
    IMPUTER,
    LEARNS,
    PROJECTION,
    SCALER,
    SUPERVISED_PROJECTION,
    SUPERVISED_SELECTOR,
    fixed_when,
)
from leaklint.libraries.catalogue.specs import ModelSpec, Spec, SplitterSpec, TransformerSpec

_FROM_LATER = replace(IMPUTER, reads="later")
_FROM_EARLIER = replace(IMPUTER, reads="earlier")
_SKTIME_IMPUTER = replace(
    IMPUTER,
    cases=(
        ({"method": "constant"}, "nothing"),
        ({"method": "random"}, replace(IMPUTER, reads="given")),
        *(({"method": way}, _FROM_LATER) for way in ("linear", "nearest", "backfill", "bfill")),
        *(({"method": way}, _FROM_EARLIER) for way in ("pad", "ffill")),
    ),
    positional=("method",),
)
_DARTS_FILLER = replace(
    _FROM_LATER, cases=(({"fill": GIVEN}, FIXED_PER_COLUMN),), positional=("fill",)
)
_PER_SERIES = TransformerSpec("nothing", cases=(({"per_timeseries": False}, "values"),))
_SYMBOLS = TransformerSpec("nothing", cases=(({"scale": True}, "values"),))
_CHANNEL_SCALER = TransformerSpec(
    "nothing",
    cases=(({"scalings": "mean"}, "values"), ({"scalings": "median"}, "values")),
    positional=("info", "scalings"),
)
_TANGENT_SPACE = replace(
    PROJECTION,
    cases=(({"tsupdate": True}, replace(PROJECTION, reads="given")),),
    positional=("metric", "tsupdate"),
)
_WINDOWS = SplitterSpec(shuffles=False, ordered=True, positional=())

TABLE: dict[str, Spec] = {
    "sktime.transformations.boxcox.BoxCoxTransformer": fixed_when(SCALER, method="fixed"),
    "sktime.transformations.boxcox.LogTransformer": FIXED_PER_COLUMN,
    "sktime.transformations.catch22.Catch22": FIXED,
    "sktime.transformations.colconcat.ColumnConcatenator": FIXED,
    "sktime.transformations.cos.CosineTransformer": FIXED_PER_COLUMN,
    "sktime.transformations.date.DateTimeFeatures": FIXED,
    "sktime.transformations.detrend.ConditionalDeseasonalizer": SCALER,
    "sktime.transformations.detrend.Deseasonalizer": SCALER,
    "sktime.transformations.detrend.Detrender": SCALER,
    "sktime.transformations.detrend.STLTransformer": LEARNS,
    "sktime.transformations.difference.Differencer": FIXED_PER_COLUMN,
    # These two also subtract the minimum, but only of a series that has negative values.
    "sktime.transformations.exponent.ExponentTransformer": FIXED_PER_COLUMN,
    "sktime.transformations.exponent.SqrtTransformer": FIXED_PER_COLUMN,
    "sktime.transformations.fourier.FourierFeatures": FIXED,
    "sktime.transformations.holiday.HolidayFeatures": FIXED,
    "sktime.transformations.impute.Imputer": _SKTIME_IMPUTER,
    "sktime.transformations.lag.Lag": FIXED,
    "sktime.transformations.pca.PCATransformer": PROJECTION,
    "sktime.transformations.reduce.Tabularizer": FIXED,
    "sktime.transformations.rocket.MiniRocket": LEARNS,
    "sktime.transformations.rocket.Rocket": FIXED,
    "sktime.transformations.summarize.SummaryTransformer": FIXED,
    "sktime.transformations.summarize.WindowSummarizer": FIXED,
    "sktime.transformations.tsfresh.TSFreshFeatureExtractor": FIXED,
    "sktime.transformations.tsfresh.TSFreshRelevantFeatureExtractor": SUPERVISED_SELECTOR,
    "sktime.split.CutoffSplitter": _WINDOWS,
    "sktime.split.ExpandingGreedySplitter": _WINDOWS,
    "sktime.split.ExpandingWindowSplitter": _WINDOWS,
    "sktime.split.SingleWindowSplitter": _WINDOWS,
    "sktime.split.SlidingWindowSplitter": _WINDOWS,
    "darts.dataprocessing.transformers.BoxCox": fixed_when(SCALER, "name", "lmbda", lmbda=GIVEN),
    "darts.dataprocessing.transformers.Diff": FIXED_PER_COLUMN,
    "darts.dataprocessing.transformers.InvertibleMapper": FIXED_PER_COLUMN,
    "darts.dataprocessing.transformers.Mapper": FIXED_PER_COLUMN,
    "darts.dataprocessing.transformers.MissingValuesFiller": _DARTS_FILLER,
    "darts.dataprocessing.transformers.Scaler": SCALER,
    # Static covariates describe a whole series, and are the same on both sides of a cut in time.
    "darts.dataprocessing.transformers.StaticCovariatesTransformer": FIXED_PER_COLUMN,
    "darts.dataprocessing.transformers.WindowTransformer": FIXED,
    "tslearn.piecewise.OneD_SymbolicAggregateApproximation": _SYMBOLS,
    "tslearn.piecewise.PiecewiseAggregateApproximation": FIXED,
    "tslearn.piecewise.SymbolicAggregateApproximation": _SYMBOLS,
    "tslearn.preprocessing.TimeSeriesImputer": FIXED,
    "tslearn.preprocessing.TimeSeriesResampler": FIXED,
    "tslearn.preprocessing.TimeSeriesScalerMeanVariance": _PER_SERIES,
    "tslearn.preprocessing.TimeSeriesScalerMinMax": _PER_SERIES,
    "mne.decoding.CSP": SUPERVISED_PROJECTION,
    "mne.decoding.EMS": SUPERVISED_PROJECTION,
    "mne.decoding.FilterEstimator": FIXED,
    "mne.decoding.GeneralizingEstimator": ModelSpec(wraps=("base_estimator",)),
    "mne.decoding.LinearModel": ModelSpec(wraps=("model",)),
    "mne.decoding.PSDEstimator": FIXED,
    "mne.decoding.SPoC": SUPERVISED_PROJECTION,
    "mne.decoding.Scaler": _CHANNEL_SCALER,
    "mne.decoding.SlidingEstimator": ModelSpec(wraps=("base_estimator",)),
    "mne.decoding.TemporalFilter": FIXED,
    "mne.decoding.TimeFrequency": FIXED,
    "mne.decoding.Vectorizer": FIXED,
    "mne.decoding.XdawnTransformer": SUPERVISED_PROJECTION,
    "mne.preprocessing.Xdawn": SUPERVISED_PROJECTION,
    "pyriemann.estimation.Covariances": FIXED,
    "pyriemann.estimation.ERPCovariances": SUPERVISED_PROJECTION,
    "pyriemann.estimation.XdawnCovariances": SUPERVISED_PROJECTION,
    "pyriemann.spatialfilters.CSP": SUPERVISED_PROJECTION,
    "pyriemann.spatialfilters.Xdawn": SUPERVISED_PROJECTION,
    "pyriemann.tangentspace.TangentSpace": _TANGENT_SPACE,
}
