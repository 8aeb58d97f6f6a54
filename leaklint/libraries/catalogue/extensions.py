"""Small libraries in the style of scikit-learn: fancyimpute, umap, Boruta, mlxtend, searches."""

from dataclasses import replace

from leaklint.libraries.catalogue.common import (
    EMBEDDING,
    ENCODER,
    FIXED,
    FIXED_PER_COLUMN,
    IMPUTER,
    MODEL,
    MULTIVARIATE_IMPUTER,
    PROJECTION,
    SCALER,
    SEARCH,
    SUPERVISED_PROJECTION,
    SUPERVISED_SELECTOR,
    UNSUPERVISED,
    fixed_when,
)
from leaklint.libraries.catalogue.specs import ModelSpec, Spec

_COMPLETION = replace(MULTIVARIATE_IMPUTER, transforms_new_rows=False)
_SIMPLE_FILL = replace(IMPUTER, transforms_new_rows=False)

TABLE: dict[str, Spec] = {
    "fancyimpute.BiScaler": EMBEDDING,
    "fancyimpute.IterativeImputer": MULTIVARIATE_IMPUTER,
    "fancyimpute.IterativeSVD": _COMPLETION,
    "fancyimpute.KNN": _COMPLETION,
    "fancyimpute.MatrixFactorization": _COMPLETION,
    "fancyimpute.NuclearNormMinimization": _COMPLETION,
    "fancyimpute.SimilarityWeightedAveraging": _COMPLETION,
    "fancyimpute.SimpleFill": fixed_when(_SIMPLE_FILL, "fill_method", fill_method="zero"),
    "fancyimpute.SoftImpute": _COMPLETION,
    "umap.ParametricUMAP": PROJECTION,
    "umap.UMAP": PROJECTION,
    "boruta.BorutaPy": SUPERVISED_SELECTOR,
    "skopt.BayesSearchCV": SEARCH,
    "optuna.integration.OptunaSearchCV": SEARCH,
    "optuna_integration.OptunaSearchCV": SEARCH,
    "mlxtend.preprocessing.CopyTransformer": FIXED_PER_COLUMN,
    "mlxtend.preprocessing.DenseTransformer": FIXED_PER_COLUMN,
    "mlxtend.preprocessing.MeanCenterer": SCALER,
    "mlxtend.preprocessing.TransactionEncoder": ENCODER,
    "mlxtend.feature_selection.ColumnSelector": FIXED,
    "mlxtend.feature_selection.ExhaustiveFeatureSelector": SUPERVISED_SELECTOR,
    "mlxtend.feature_selection.SequentialFeatureSelector": SUPERVISED_SELECTOR,
    "mlxtend.feature_extraction.LinearDiscriminantAnalysis": SUPERVISED_PROJECTION,
    "mlxtend.feature_extraction.PrincipalComponentAnalysis": PROJECTION,
    "mlxtend.feature_extraction.RBFKernelPCA": PROJECTION,
    "mlxtend.classifier.Adaline": MODEL,
    "mlxtend.classifier.EnsembleVoteClassifier": ModelSpec(wraps=("clfs",)),
    "mlxtend.classifier.LogisticRegression": MODEL,
    "mlxtend.classifier.MultiLayerPerceptron": MODEL,
    "mlxtend.classifier.OneRClassifier": MODEL,
    "mlxtend.classifier.Perceptron": MODEL,
    "mlxtend.classifier.SoftmaxRegression": MODEL,
    "mlxtend.classifier.StackingCVClassifier": ModelSpec(wraps=("classifiers", "meta_classifier")),
    "mlxtend.classifier.StackingClassifier": ModelSpec(wraps=("classifiers", "meta_classifier")),
    "mlxtend.regressor.LinearRegression": MODEL,
    "mlxtend.regressor.StackingCVRegressor": ModelSpec(wraps=("regressors", "meta_regressor")),
    "mlxtend.regressor.StackingRegressor": ModelSpec(wraps=("regressors", "meta_regressor")),
    "mlxtend.cluster.Kmeans": UNSUPERVISED,
}

REMOVED: dict[str, Spec] = {
    "fancyimpute.MICE": _COMPLETION,
}
"""Names that only older releases have."""
