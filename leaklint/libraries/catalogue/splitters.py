"""The splitters of scikit-learn, imbalanced-learn, iterative-stratification and mlxtend."""

from dataclasses import replace

from leaklint.libraries.catalogue.specs import Spec, SplitterSpec

# Older releases took all of these by position.
_FOLDS = SplitterSpec(positional=("n_splits", "shuffle", "random_state"))
_REPEATED_FOLDS = SplitterSpec(shuffles=True, positional=("n_splits", "n_repeats", "random_state"))
_RANDOM_CUTS = SplitterSpec(
    shuffles=True, positional=("n_splits", "test_size", "train_size", "random_state")
)
_GIVEN = SplitterSpec(shuffles=False, predefined=True)
_BY_GROUP = SplitterSpec(shuffles=False, grouped=True)

TABLE: dict[str, Spec] = {
    "sklearn.model_selection.GroupKFold": SplitterSpec(grouped=True),
    "sklearn.model_selection.GroupShuffleSplit": SplitterSpec(shuffles=True, grouped=True),
    "sklearn.model_selection.KFold": _FOLDS,
    "sklearn.model_selection.LeaveOneGroupOut": replace(_BY_GROUP, positional=()),
    "sklearn.model_selection.LeaveOneOut": SplitterSpec(shuffles=False, positional=()),
    "sklearn.model_selection.LeavePGroupsOut": replace(_BY_GROUP, positional=("n_groups",)),
    "sklearn.model_selection.LeavePOut": SplitterSpec(shuffles=False, positional=("p",)),
    "sklearn.model_selection.PredefinedSplit": replace(_GIVEN, positional=("test_fold",)),
    "sklearn.model_selection.RepeatedKFold": _REPEATED_FOLDS,
    "sklearn.model_selection.RepeatedStratifiedKFold": _REPEATED_FOLDS,
    "sklearn.model_selection.ShuffleSplit": _RANDOM_CUTS,
    "sklearn.model_selection.StratifiedGroupKFold": replace(_FOLDS, grouped=True),
    "sklearn.model_selection.StratifiedKFold": _FOLDS,
    "sklearn.model_selection.StratifiedShuffleSplit": _RANDOM_CUTS,
    "sklearn.model_selection.TimeSeriesSplit": SplitterSpec(shuffles=False, ordered=True),
    "imblearn.model_selection.InstanceHardnessCV": SplitterSpec(False, positional=("estimator",)),
    "iterstrat.ml_stratifiers.MultilabelStratifiedKFold": _FOLDS,
    "iterstrat.ml_stratifiers.MultilabelStratifiedShuffleSplit": _RANDOM_CUTS,
    "iterstrat.ml_stratifiers.RepeatedMultilabelStratifiedKFold": replace(
        _REPEATED_FOLDS, positional=("n_splits",)
    ),
    "mlxtend.evaluate.BootstrapOutOfBag": SplitterSpec(shuffles=True),
    "mlxtend.evaluate.GroupTimeSeriesSplit": replace(_BY_GROUP, ordered=True, positional=()),
    "mlxtend.evaluate.PredefinedHoldoutSplit": replace(_GIVEN, positional=("valid_indices",)),
    "mlxtend.evaluate.RandomHoldoutSplit": SplitterSpec(shuffles=True, positional=("valid_size",)),
}

REMOVED: dict[str, Spec] = {
    "sklearn.cross_validation.LabelKFold": replace(_BY_GROUP, positional=("labels",)),
    "sklearn.cross_validation.LeaveOneLabelOut": replace(_BY_GROUP, positional=("labels",)),
    "sklearn.cross_validation.LeavePLabelOut": replace(_BY_GROUP, positional=("labels",)),
    "sklearn.cross_validation.LabelShuffleSplit": SplitterSpec(
        shuffles=True, grouped=True, positional=()
    ),
}
"""Names that only older releases have."""
