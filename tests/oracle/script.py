"""A program being written: its lines, and the variables that hold its data."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from string import Template
from textwrap import indent

_HOMES = {
    "sklearn.base": "BaseEstimator TransformerMixin",
    "sklearn.compose": "ColumnTransformer",
    "sklearn.decomposition": "PCA",
    "sklearn.ensemble": "RandomForestRegressor",
    "sklearn.feature_selection": "RFE SelectKBest f_regression",
    "sklearn.impute": "IterativeImputer KNNImputer SimpleImputer",
    "sklearn.linear_model": "Lasso LinearRegression Ridge",
    "sklearn.metrics": "mean_absolute_error mean_squared_error r2_score",
    "sklearn.model_selection": "GridSearchCV KFold RandomizedSearchCV ShuffleSplit TimeSeriesSplit "
    "cross_val_predict cross_val_score cross_validate train_test_split",
    "sklearn.neighbors": "KNeighborsRegressor",
    "sklearn.pipeline": "Pipeline make_pipeline",
    "sklearn.preprocessing": "FunctionTransformer MaxAbsScaler MinMaxScaler Normalizer "
    "OneHotEncoder OrdinalEncoder PolynomialFeatures QuantileTransformer RobustScaler "
    "StandardScaler TargetEncoder normalize scale",
    "sklearn.tree": "DecisionTreeRegressor",
}


@dataclass
class Part:
    """Some rows. `y` is None while the outcome is still a column of `x`, or if there is none."""

    x: str
    y: str | None = None
    labelled: bool = True

    @property
    def outcome(self):
        return self.y or f"{self.x}['price']"

    def fill(self, template, **more):
        return Template(template).substitute(d=self.x, y=self.outcome, **more)


class Script:
    def __init__(self, rng):
        self.rng = rng
        self.parts = []
        """The training rows, then each set of held-out rows."""
        self.unsplit = None
        """The rows from before the last split, until a step leaves them out of date."""
        self.is_frame = True
        self._definitions, self._lines, self._names = [], [], set()
        self._depth = 0

    @property
    def train(self):
        return self.parts[0]

    def chance(self, probability):
        return self.rng.random() > 1 - probability

    def name(self, *wishes):
        """One of these names, numbered if it is taken."""
        wish = name = self.rng.choice(wishes)
        count = 1
        while name in self._names:
            count += 1
            name = f"{wish}{count}"
        self._names.add(name)
        return name

    def write(self, *lines):
        self._lines += [indent(line, "    " * self._depth) for line in lines]

    def define(self, header, *body):
        self._definitions.append(block(header, *body))

    @contextmanager
    def under(self, header):
        self.write(header)
        self._depth += 1
        yield
        self._depth -= 1

    def under_from_now_on(self, header):
        self.write(header)
        self._depth += 1

    def text(self):
        body = "\n\n\n".join([*self._definitions, "\n".join(self._lines)])
        used = set(re.findall(r"\w+", body))
        imports = ["import numpy as np", "import pandas as pd"]
        if "IterativeImputer" in used:
            imports.append("from sklearn.experimental import enable_iterative_imputer")
        for module, names in _HOMES.items():
            if needed := [name for name in names.split() if name in used]:
                imports.append(f"from {module} import {', '.join(needed)}")
        return "\n".join(imports) + f"\n\n{body}\n"


def block(header, *body):
    return "\n".join([header, *(indent(line, "    ") for line in body)])
