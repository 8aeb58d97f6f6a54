"""The extension checks few cells, and must find what a check of them all finds."""

import ast
from pathlib import Path

import pytest

from leaklint import check_source
from leaklint.editor.cells import notebook
from leaklint.editor.watch import Watch
from tests.cases.reader import FOLDER, read_cases

START = """\
import numpy as np, pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
df = pd.read_csv("data.csv")
"""
SPLIT = "a, b = train_test_split(df)"
FILL = 'd["x"] = d["x"].fillna(d["x"].mean())'


def shown(cells):
    watch, found = Watch(), []
    for count, text in enumerate(cells, 1):
        run = watch.history.add(text, count, None, None)
        if run and run.may_leak:
            found += watch.news(Path("a.ipynb").absolute(), watch.history.needed())
    return {each.source.strip() for each in found}


def in_full(cells):
    found = check_source(notebook(dict(enumerate(cells, 1))), "a.ipynb")
    return {each.source.strip() for each in found if each.rule != "LK014"}


@pytest.mark.parametrize(
    "cells",
    [
        ["d = df", FILL, "d = None", SPLIT],
        ["both = [df]", f"for d in both: {FILL}", "both = d = None", SPLIT],
        [f"def clean(d): {FILL}", "clean(df)", SPLIT],
        [f"def clean():\n    d = df\n    {FILL}", "clean()", SPLIT],
        ["def clean():\n    global df\n    df = df.fillna(df.mean())", "clean()", SPLIT],
        [f"class Step:\n    def run(self, d): {FILL}", "Step().run(df)", SPLIT],
        ["df.fillna(df.mean(), inplace=True)", SPLIT],
        ["df -= df.mean()", SPLIT],
        ["df = df.fillna(df.mean())", "if unknown: df = pd.read_csv('other.csv')", SPLIT],
        ["df.fillna(df.mean()).to_csv('c.csv')", "df = pd.read_csv('c.csv')", SPLIT],
        ["from steps import *", "df = fill(df)", SPLIT],
        ["%run -i inline.py", SPLIT],
        [
            "df = df.fillna(df.mean())",
            "a = df[:9]",
            "b = df[9:]",
            "m = Ridge().fit(a)",
            "m.score(b)",
        ],
        ["df_test = pd.read_csv('b.csv')", "df_test = df_test.fillna(df_test.mean())"],
    ],
)
def test_a_leak_is_followed_through_whatever_joins_its_cells(tree, cells):
    fill = "df.fillna(df.mean())"
    tree({"steps.py": f"def fill(df): return {fill}", "inline.py": f"df = {fill}"})
    assert shown([START, *cells]) == in_full([START, *cells]) != set()


def test_what_a_full_check_finds_in_the_rules_cases_is_shown(tree):
    tree({})
    pages = sorted(FOLDER.glob("rules/lk0*.md"))
    texts = [case.files.get("case.py", "") for page in pages for case in read_cases(page)]
    leaks = 0
    for text in texts[::40]:
        statements = [each for each in ast.parse(text).body if not isinstance(each, ast.ImportFrom)]
        lines, ends = text.split("\n"), [each.end_lineno for each in statements]
        cells = ["\n".join(lines[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
        full = in_full(cells)
        assert shown(cells) >= full, text
        leaks += len(full)
    assert leaks


def test_old_experiments_and_looks_at_the_data_are_not_analysed_again():
    history = Watch().history
    history.add(START, 1, None, None)
    for n in range(20):
        assert not history.add(f'df["x"].hist(bins={n})', 2, None, None).may_leak
        history.add('df["y"] = df["x"] * 2', 3, None, None)
        history.add(SPLIT, 4, None, None)
        history.add(f"model = Ridge({n}).fit(a)\nprint(model.score(b))", 5, None, None)
    assert [run.count for run in history.needed()] == [1, 3, 3, 4, 5]
