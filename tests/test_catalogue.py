"""Holds the catalogue against the libraries. Those that are not installed are skipped."""

import inspect
import sys
from importlib.util import find_spec
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from imblearn.utils.testing import all_estimators as imblearn_estimators
from scipy.sparse import issparse
from sklearn import model_selection
from sklearn.experimental import enable_halving_search_cv, enable_iterative_imputer  # noqa: F401
from sklearn.utils import all_estimators

import leaklint
from leaklint.libraries.catalogue import REMOVED, SPECS, lookup
from leaklint.libraries.catalogue.specs import (
    Argument,
    ModelSpec,
    SamplerSpec,
    ScalingSpec,
    SplitterSpec,
    TransformerSpec,
)

pytestmark = pytest.mark.filterwarnings("ignore")

# What these learn depends on what they are given, so a table cannot say it.
COMPOSITES = {
    "ColumnTransformer", "FeatureUnion", "FrozenEstimator", "FunctionSampler",
    "FunctionTransformer", "Pipeline",
}  # fmt: skip
# Importing these starts a framework, and their steps do not run on plain arrays.
FRAMEWORKS = {
    "autoimpute", "darts", "dask_ml", "datawig", "impyute", "keras", "mne", "pyriemann", "pyspark",
    "ray", "skrub", "sktime", "tslearn",
}  # fmt: skip


def package(name):
    return name.partition(".")[0]


def last(name):
    return name.rpartition(".")[2]


CURRENT = {
    name: entry for name, entry in SPECS.items() if name not in REMOVED and find_spec(package(name))
}


def current(kind):
    return {name: entry for name, entry in CURRENT.items() if isinstance(entry, kind)}


def parameters(name):
    return list(inspect.signature(resolve_name(name)).parameters)


def numbers(seed, rows=40):
    generator = np.random.default_rng(seed)
    # Between 0 and 1, where every transformer is defined, with another range for each seed.
    return pd.DataFrame(generator.random((rows, 3)) ** (seed + 1) * 0.9 + 0.01, columns=[*"abc"])


def gaps(seed):
    return numbers(seed).mask(numbers(seed + 10).rank(pct=True) < 0.2)


def labels(seed):
    return pd.DataFrame({"a": np.random.default_rng(seed).choice([*"uvw"], 40)}, dtype=object)


def texts(seed):
    words = np.random.default_rng(seed).choice(["red", "green", "blue", "grey"], (12, 3))
    return [" ".join(row) for row in words]


def word_lists(seed):
    return [text.split() for text in texts(seed)]


def images(seed):
    return numbers(seed, rows=100).to_numpy().reshape(3, 10, 10)


def dates(seed):
    return numbers(seed).apply(lambda column: pd.to_datetime(column * 9000, unit="D"))


# The data and the arguments that a transformer needs, where plain numbers and defaults won't do.
RECIPES = {
    "ArbitraryDiscretiser": (numbers, {"binning_dict": {"a": [0, 0.5, 1]}}),
    "ArbitraryNumberImputer": (gaps, {}),
    "ArbitraryOutlierCapper": (numbers, {"max_capping_dict": {"a": 0.5}}),
    "CategoricalImputer": (lambda seed: labels(seed).mask(gaps(seed).isna()), {}),
    "ColumnSelector": (numbers, {"cols": ["a"]}),
    "CopyTransformer": (lambda seed: numbers(seed).to_numpy(), {}),
    "CountVectorizer": (texts, {}),
    "DatetimeFeatures": (dates, {}),
    "DatetimeOrdinal": (dates, {}),
    "DatetimeSubtraction": (dates, {"variables": "a", "reference": "b"}),
    "DropFeatures": (numbers, {"features_to_drop": ["a"]}),
    "FeatureHasher": (word_lists, {"input_type": "string", "n_features": 8}),
    "GaussianRandomProjection": (numbers, {"n_components": 2}),
    "GeoDistanceFeatures": (numbers, {"lat1": "a", "lon1": "b", "lat2": "c", "lon2": "a"}),
    "HashingEncoder": (labels, {"max_process": 1}),
    "HashingVectorizer": (texts, {"n_features": 8}),
    "MathFeatures": (numbers, {"variables": ["a", "b"], "func": "sum"}),
    "MissingIndicator": (gaps, {}),
    "MultiLabelBinarizer": (word_lists, {}),
    "OneHotEncoder": (labels, {}),
    "OrdinalEncoder": (labels, {}),
    "PatchExtractor": (images, {"patch_size": (2, 2)}),
    "RelativeFeatures": (numbers, {"variables": ["a"], "reference": ["b"], "func": ["add"]}),
    "SimpleImputer": (gaps, {}),
    "SparseCoder": (numbers, {"dictionary": np.eye(3)}),
    "SparseRandomProjection": (numbers, {"n_components": 2}),
    "TextFeatures": (lambda seed: pd.DataFrame({"a": texts(seed)}), {"variables": ["a"]}),
    "TfidfVectorizer": (texts, {}),
}
GIVEN = {
    "C": 1,
    "categories": [[*"uvw"]],
    "classes": ["red", "green", "blue", "grey"],
    "knots": np.tile([[0.0], [0.5], [1.0]], 3),
    "mapping": [{"col": "a", "mapping": {"u": 1, "v": 2, "w": 3}}],
    "max_values": {"a": 1, "b": 1, "c": 1},
    "vocabulary": ["red", "blue"],
}


def dense(output):
    array = output.toarray() if issparse(output) else np.asarray(output)
    return pd.DataFrame(array.reshape(len(array), -1))


def learns(name, condition):
    """Whether fits on two different samples give different outputs on a third."""
    sample, arguments = RECIPES.get(last(name), (numbers, {}))
    arguments = arguments | {
        key: GIVEN[key] if value is Argument.GIVEN else value for key, value in condition.items()
    }
    if "random_state" in parameters(name):
        arguments |= {"random_state": 0}
    outputs = []
    for seed in (1, 2):
        transformer = resolve_name(name)(**arguments)
        transformer.fit(sample(seed))
        outputs.append(dense(transformer.transform(sample(3))))
    return not outputs[0].equals(outputs[1])


def stateless_configurations():
    for name, entry in current(TransformerSpec).items():
        if package(name) not in FRAMEWORKS and entry.transforms_new_rows:
            for condition, learned in [({}, entry.learns), *entry.cases]:
                if learned == "nothing":
                    yield pytest.param(name, condition, id=name)


@pytest.mark.parametrize("library", sorted({package(name) for name in CURRENT}))
def test_every_name_exists(library):
    for name in CURRENT:
        # Only `tensorflow.keras` still exports the old preprocessing classes.
        if package(name) == library and not name.startswith("keras.preprocessing."):
            assert callable(resolve_name(name)), name


def test_removed_names_are_gone_from_scikit_learn():
    for name in REMOVED:
        if package(name) == "sklearn":
            with pytest.raises((ImportError, AttributeError)):
                resolve_name(name)


def test_every_estimator_of_scikit_learn_and_imbalanced_learn_is_classified():
    for name, estimator in all_estimators() + imblearn_estimators():
        entry = lookup(f"{estimator.__module__}.{name}")
        if name in COMPOSITES or name == "ValueDifferenceMetric":
            assert entry is None, name
        elif hasattr(estimator, "fit_resample"):
            assert isinstance(entry, SamplerSpec), name
        elif not hasattr(estimator, "fit_transform"):
            assert isinstance(entry, ModelSpec), name
        elif hasattr(estimator, "predict"):
            assert isinstance(entry, ModelSpec | TransformerSpec), name
        else:
            assert isinstance(entry, TransformerSpec), name
            assert entry.transforms_new_rows == hasattr(estimator, "transform"), name


def test_every_splitter_of_scikit_learn_is_classified():
    for name, splitter in inspect.getmembers(model_selection, inspect.isclass):
        if hasattr(splitter, "split") and not name.startswith("Base"):
            assert isinstance(lookup(f"sklearn.model_selection.{name}"), SplitterSpec), name


def test_whatever_cannot_be_fitted_without_an_outcome_is_supervised():
    for name, entry in current(ModelSpec | TransformerSpec).items():
        if package(name) == "sklearn":
            _, *data = inspect.signature(resolve_name(name).fit).parameters.values()
            if len(data) > 1 and data[1].default is inspect.Parameter.empty:
                assert entry.supervised, name


@pytest.mark.parametrize(("name", "condition"), list(stateless_configurations()))
def test_what_learns_nothing_gives_the_same_output_after_any_fit(name, condition):
    assert not learns(name, condition)


@pytest.mark.parametrize(
    ("name", "condition"),
    [
        ("sklearn.feature_extraction.text.TfidfVectorizer", {"vocabulary": Argument.GIVEN}),
        ("sklearn.impute.SimpleImputer", {}),
        ("sklearn.kernel_approximation.RBFSampler", {"gamma": "scale"}),
        (
            "sklearn.preprocessing.OneHotEncoder",
            {"categories": Argument.GIVEN, "max_categories": 2},
        ),
        ("sklearn.preprocessing.SplineTransformer", {"knots": "quantile"}),
        ("sklearn.preprocessing.StandardScaler", {"with_mean": False}),
    ],
)
def test_their_near_misses_learn(name, condition):
    assert learns(name, condition)


def test_conditions_and_positions_name_real_parameters():
    for name, entry in CURRENT.items():
        if package(name) in FRAMEWORKS:
            continue
        match entry:
            case TransformerSpec(cases=cases, positional=leading):
                named = {key for condition, _ in cases for key in condition}
            case SamplerSpec(copies_when=condition):
                leading, named = (), set(condition)
            case SplitterSpec(positional=leading) | ModelSpec(wraps=leading, outcome_first=False):
                named = set()
            case ModelSpec():
                leading, named = ("endog",), set()
            case ScalingSpec(axis_position=axis, fixed_by=fixed_by):
                for parameter, position in filter(None, [axis and ("axis", axis), fixed_by]):
                    assert parameters(name).index(parameter) == position, name
                continue
        if leading or named:
            assert tuple(parameters(name)[: len(leading)]) == leading, name
            assert named <= set(parameters(name)), name


@pytest.mark.parametrize(
    "name", [name for name in current(ScalingSpec) if package(name) in ("scipy", "sklearn")]
)
def test_a_function_learns_when_one_row_moves_with_the_others(name):
    entry = SPECS[name]
    data = numbers(1).to_numpy()
    arguments = {"classes": [0, 1]} if last(name) == "label_binarize" else {}
    if arguments:
        data = (data[:, 0] > 0.5).astype(int)
    elif entry.fixed_by:
        data = data[:, 0]

    def first_row_moves(*more, **named):
        outputs = [
            resolve_name(name)(rows, *more, **arguments, **named) for rows in (data, data[:5])
        ]
        whole, part = (each[0] if isinstance(each, tuple) else each for each in outputs)
        return not np.allclose(whole[:5], part[:5])

    if name.startswith("scipy.special."):
        assert not first_row_moves(0.5)
    elif last(name) == "winsorize":
        assert first_row_moves(0.3)
    else:
        assert first_row_moves() == (entry.learns != "nothing" and entry.default_axis == 0)
    if entry.fixed_by:
        assert not first_row_moves(**{entry.fixed_by[0]: 0.5})
    if entry.axis_position:
        assert not first_row_moves(axis=1)


@pytest.mark.parametrize(
    ("other", "public"),
    [
        ("sklearn.cross_validation.KFold", "sklearn.model_selection.KFold"),
        ("sklearn.grid_search.GridSearchCV", "sklearn.model_selection.GridSearchCV"),
        ("sklearn.preprocessing.data.scale", "sklearn.preprocessing.scale"),
        ("sklearn.preprocessing.imputation.Imputer", "sklearn.preprocessing.Imputer"),
        ("xgboost.sklearn.XGBClassifier", "xgboost.XGBClassifier"),
        ("category_encoders.target_encoder.TargetEncoder", "category_encoders.TargetEncoder"),
        ("keras.layers.experimental.preprocessing.Normalization", "keras.layers.Normalization"),
        ("scipy.stats.morestats.boxcox", "scipy.stats.boxcox"),
        ("scipy.special._ufuncs.boxcox", "scipy.special.boxcox"),
        ("scipy.stats.stats.rankdata", "scipy.stats.rankdata"),
        ("statsmodels.regression.linear_model.OLS", "statsmodels.api.OLS"),
    ],
)
def test_another_path_finds_the_same_entry(other, public):
    assert lookup(other) is SPECS[public]


@pytest.mark.parametrize(
    "name",
    [
        "StandardScaler",
        "mine.StandardScaler",
        "scipy.boxcox",
        "sklearn",
        "sklearn.preprocessing.StandardScaler.scale",
        "statsmodels.api.families.Poisson",
        "statsmodels.genmod.families.links.Logit",
    ],
)
def test_a_namesake_finds_nothing(name):
    assert lookup(name) is None


def test_no_path_in_a_loaded_library_leads_to_another_objects_entry():
    public = {name: resolve_name(name) for name in CURRENT if package(name) not in FRAMEWORKS}
    for name, target in public.items():
        for path, module in list(sys.modules.items()):
            if package(path) == package(name) and vars(module).get(last(name)) is target:
                assert lookup(f"{path}.{last(name)}") in (SPECS[name], None), path


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("df = df.fillna({'a': df.select(F.mode('a')).first()[0]})", "values from `'a'`"),
        ("df = df.with_columns(pl.col('a') - pl.mean('a'))", "`mean()` of `'a'`"),
        ("df['a'] = df.a.fillna(pd.Series.median(df.a))", "values from `df.a`"),
        ("df['a'] = pywt.waverec(pywt.wavedec(df.a, 'db4'), 'db4')", "values of `df.a`"),
        ("df['a'] = signal.savgol_filter(df.a, 5, 2)", "values of `df.a`"),
        ("df = pd.DataFrame(np.repeat(df, 3, axis=0))", "rows of `df`"),
        ("df['a'] = df.a.shift(-1)", "values of `df.a`"),
    ],
)
def test_a_message_does_not_quote_a_module_as_the_data(step, words, tmp_path, monkeypatch):
    lines = [
        "import numpy as np, pandas as pd, polars as pl, pyspark.sql.functions as F, pywt",
        "from scipy import signal",
        "from sklearn import model_selection, svm",
        "df = pd.read_csv('data.csv')",
        step,
        "train, test = model_selection.train_test_split(df, shuffle=False)",
        "svm.SVC().fit(train[['a']], train['y']).score(test[['a']], test['y'])",
    ]
    (tmp_path / "case.py").write_text("\n".join(lines))
    monkeypatch.chdir(tmp_path)
    (finding,) = leaklint.check_paths(["case.py"], cache=False)
    assert words in finding.message
