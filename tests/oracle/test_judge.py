"""The oracle itself, on programs whose truth is plain."""

import pytest
from hypothesis import given, settings

from . import data, rewrites
from .execution import run
from .generator import programs
from .judge import Family, Verdict, judge

TEMPLATE = """
import pandas as pd
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

best = SelectKBest(f_regression, k=1).fit_transform
df = pd.read_csv("data.csv")
X, y = df[["rooms", "area", "distance"]], df["price"]
{before}
A, B, a, b = train_test_split(X, y, shuffle=False)
{after}
Ridge().fit(A, a).score(B, b)
"""


@pytest.mark.parametrize(
    ("before", "after", "family"),
    [
        ("X = X - X.median()", "", Family.TRAINING),
        ("X = X - 50", "", None),
        ("print(X - X.median())", "", None),
        ("", "A, B = A / A.max(), B / A.max()", None),
        ("", "A, B = A / X.max(), B / X.max()", Family.TRAINING),
        ("", "A, B = A / A.max(), B / B.max()", Family.REFIT),
        ("X['age'] = df.age.ffill().fillna(0)", "", None),
        ("X['age'] = df.age.bfill().fillna(0)", "", Family.TRAINING),
        ("X['ratio'] = y / X.area", "", Family.OUTCOME),
        ("X['dear'] = y > 100", "", Family.OUTCOME),
        ("X['city'] = y.groupby(df.city).transform('mean')", "", Family.OUTCOME),
        ("X = best(X, y)", "", Family.TRAINING),
        ("", "A, B = best(A, a), best(B, b)", Family.REFIT),
        ("", "cross_val_score(Ridge(), StandardScaler().fit_transform(A), a)", Family.TRAINING),
        ("", "cross_val_score(make_pipeline(StandardScaler(), Ridge()), A, a)", None),
        ("", "Ridge().fit(X - X.mean(), y).score(X - X.mean(), y)", None),
    ],
)
def test_the_judge_tells_the_families_apart(before, after, family):
    assert judge(TEMPLATE.format(before=before, after=after), tables=4).family is family


def test_a_verdict_refuses_misses_false_alarms_and_the_wrong_family():
    leak = Verdict(shown={Family.TRAINING}, possible={Family.REFIT})
    assert leak.accepts({Family.TRAINING})
    assert leak.accepts({Family.TRAINING, Family.REFIT})
    assert not leak.accepts(set())
    assert not leak.accepts({Family.REFIT})
    assert not leak.accepts({Family.OUTCOME})
    assert Verdict(shown={Family.TRAINING, Family.REFIT}).accepts({Family.REFIT})
    assert not Verdict(shown={Family.TRAINING, Family.OUTCOME}).accepts({Family.TRAINING})
    assert Verdict().accepts(set())
    assert not Verdict().accepts({Family.TRAINING})


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(programs())
def test_programs_run_with_real_models_and_print_the_same_when_rewritten(source):
    printed = repr(run(source, data.table(0)))
    assert printed != "[]"
    assert repr(run(rewrites.in_a_function(rewrites.renamed(source)), data.table(0))) == printed
