"""The oracle knows rows by their outcomes, which a sampler needs as classes. So these programs
are watched through their model instead: it must be asked only about real rows that it never saw."""

from unittest.mock import patch

import pytest
from oracle import data
from oracle.execution import run
from sklearn.linear_model import LogisticRegression

from .support import fixed

START = """\
import pandas as pd
from imblearn.over_sampling import SMOTE, RandomOverSampler
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split

df = pd.read_csv("data.csv")
X = df[["rooms", "area"]]
y = df["price"] > 110
"""
SPLIT = """\
X_res, y_res = {sampler}(random_state=0).fit_resample(X, y)
X_train, X_test, y_train, y_test = train_test_split(X_res, y_res, stratify=y_res)
print(LogisticRegression().fit(X_train, y_train).score(X_test, y_test))
"""
FOLDS = """\
X, y = {sampler}(random_state=0).fit_resample(X, y)
print(cross_val_score(LogisticRegression(), X, y, cv=3))
"""
SEARCH = """\
X_train, X_test, y_train, y_test = train_test_split(X, y)
sampler = {sampler}(random_state=0)
X_train, y_train = sampler.fit_resample(X_train, y_train)
search = GridSearchCV(LogisticRegression(), {{"C": [0.1, 1.0]}}, cv=2).fit(X_train, y_train)
print(search.best_score_, search.score(X_test, y_test), y_train.mean())
"""


def predictions(source):
    """Whether each was about real, unseen rows, and the share of one class in its training."""
    table, seen = data.table(0), []
    real = set(map(tuple, table[["rooms", "area"]].to_numpy()))
    fit, predict = LogisticRegression.fit, LogisticRegression.predict

    def watched_fit(model, X, y):
        model.rows_, model.share_ = set(map(tuple, X.to_numpy())), y.mean()
        return fit(model, X, y)

    def watched_predict(model, X):
        seen.append((set(map(tuple, X.to_numpy())) <= real - model.rows_, model.share_))
        return predict(model, X)

    with patch.multiple(LogisticRegression, fit=watched_fit, predict=watched_predict):
        run(source, table)
    return seen


@pytest.mark.parametrize(
    ("shape", "sampler"),
    [(SPLIT, "SMOTE"), (FOLDS, "RandomOverSampler"), (SEARCH, "SMOTE")],
    ids=["split", "folds", "search"],
)
def test_only_training_rows_are_resampled(shape, sampler):
    leaky = START + shape.format(sampler=sampler)
    findings, result = fixed(leaky)
    assert [(finding.rule, finding.fixable) for finding in findings] == [("LK008", True)]
    assert not all(is_fair for is_fair, _ in predictions(leaky))
    assert set(predictions(result.after.decode())) == {(True, 0.5)}


def test_a_scaler_and_a_sampler_keep_their_order():
    scaling = (
        "from sklearn.preprocessing import StandardScaler\nX = StandardScaler().fit_transform(X)\n"
    )
    _, result = fixed(START + scaling + SPLIT.format(sampler="SMOTE"))
    assert result.after.decode().splitlines()[-6:-1] == [
        "X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y)",
        "scaler = StandardScaler()",
        "X_train = scaler.fit_transform(X_train)",
        "X_test = scaler.transform(X_test)",
        "X_train, y_train = SMOTE(random_state=0).fit_resample(X_train, y_train)",
    ]


def test_a_sampler_and_the_scaler_below_it_go_into_one_pipeline():
    program = """\
from sklearn.preprocessing import StandardScaler

X, y = SMOTE(random_state=0).fit_resample(X, y)
X = StandardScaler().fit_transform(X)
grid = {"C": [0.1, 1.0]}
print(grid)
search = GridSearchCV(LogisticRegression(), grid, cv=2).fit(X, y)
print(search.best_score_)
"""
    findings, result = fixed(START + program)
    assert [(each.rule, each.fixable) for each in findings] == [("LK008", True), ("LK005", True)]
    assert (result.fixed, result.refusals) == (2, [])
    assert result.after.decode().count("Pipeline(") == 1
    assert run(result.after.decode(), data.table(0))


def test_two_searches_share_one_import_whose_name_is_taken():
    second = (
        'other = GridSearchCV(LogisticRegression(), {"C": [2.0]}, cv=2).fit(X_train, y_train)\n'
        "print(other.best_score_)\n"
    )
    taken = "from sklearn.pipeline import Pipeline\n"
    _, result = fixed(taken + START + SEARCH.format(sampler="SMOTE") + second)
    after = result.after.decode()
    assert (after.count("import Pipeline as "), after.count("= imblearn_Pipeline(")) == (1, 2)


@pytest.mark.parametrize(("outcome", "has_fix"), [("y", True), ("y_more", False)])
def test_predictions_of_the_raw_rows_meet_only_the_raw_outcomes(outcome, has_fix):
    _, result = fixed(f"""{START}from sklearn.model_selection import cross_val_predict
X, {outcome} = SMOTE(random_state=0).fit_resample(X, y)
predicted = cross_val_predict(LogisticRegression(), X, {outcome}, cv=2)
print((predicted == {outcome}).mean())
""")
    assert bool(result.fixed) == has_fix
    assert run(result.after.decode(), data.table(0))
