"""`[*]` agrees with what `--fix` then does."""

from pathlib import Path
from textwrap import indent

import pytest
from oracle import data
from oracle.execution import run

from leaklint.editor.cells import notebook
from leaklint.fix.marking import mark
from leaklint.run import checking

from .support import fixed

IMPORTS = """\
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, StandardScaler
import pandas as pd
"""
LEAK = """\
X = scaler.fit_transform(pd.read_csv("data.csv"))
X_train, X_test = train_test_split(X)
"""


@pytest.mark.parametrize("name", ["program.py", "program.ipynb"])
@pytest.mark.parametrize(
    ("above", "has_fix"),
    [
        ("import polars as pl\nscaler = StandardScaler()", False),
        ("from pyspark.sql import functions\nscaler = StandardScaler()", False),
        ("# import polars as pl\nscaler = StandardScaler()", True),
        ("scaler = StandardScaler(copy=False)", False),
        ("scaler = StandardScaler(copy=True)", True),
        ("scaler, other = StandardScaler(), MinMaxScaler(copy=False)", True),
    ],
)
def test_the_mark_foresees_a_refusal(name, above, has_fix):
    cells = {1: IMPORTS + above, 2: LEAK}
    source = "\n".join(cells.values()) if name.endswith(".py") else notebook(cells).decode()
    (finding,), result = fixed(source, name)
    assert (finding.fixable, bool(result.fixed)) == (has_fix, has_fix)


def on_bunch(loader, target):
    return f"""{IMPORTS}from sklearn.datasets import {loader}
bunch = {loader}()
{target} = StandardScaler(with_mean=False).fit_transform(bunch.data)
print({target}.shape)
X_train, X_test, y_train, y_test = train_test_split({target}, bunch.target)
Ridge().fit(X_train, y_train).score(X_test, y_test)
"""


@pytest.mark.parametrize("target", ["X", "bunch.data"])
def test_the_data_of_a_bunch_is_fixed(target):
    (finding,), result = fixed(on_bunch("load_iris", target))
    assert (finding.fixable, result.fixed) == (True, 1)
    assert b"np.arange(len(bunch.data))" in result.after
    assert run(result.after.decode(), data.table(0))


def test_a_sparse_bunch_is_not_given_to_len():
    _, result = fixed(on_bunch("fetch_rcv1", "X"))
    assert result.after == result.before


@pytest.mark.parametrize(
    ("edited", "is_marked"), [("def unused", True), ("def prepare", False)], ids=["unused", "used"]
)
def test_a_cached_mark_is_that_of_a_fresh_check(edited, is_marked):
    def marks(**options):
        request = checking.Request(paths=[Path("train.py").absolute()], marker=mark)
        return [each.fixable for each in checking.check(request, jobs=1, **options).findings]

    def function(head, copies):
        return f"{head}():\n    scaler = StandardScaler(copy={copies})\n{indent(LEAK, '    ')}"

    Path("train.py").write_text("import steps\nsteps.prepare()\n")
    for copies, expected in (True, True), (False, is_marked):
        heads = ("def prepare", "def unused")
        functions = (function(each, copies or each != edited) for each in heads)
        Path("steps.py").write_text(IMPORTS + "".join(functions))
        assert marks(use_cache=True) == marks(use_cache=False) == [expected]
