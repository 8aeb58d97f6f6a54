"""A cached result outlives an edit only if a fresh analysis would give the very same result."""

import json
import random
from itertools import islice
from pathlib import Path

import pytest

from leaklint.run import analysis
from tests.cases.reader import all_cases

CACHE = Path(".leaklint_cache")
STEPS = """import pandas as pd
def centre(X):
    "Shift to zero."
    return X - X.mean()
def double(X):
    return X * 2
def scale(X_train, X_test):
    return X_train / X_train.std(), X_test / X_test.std()
class Base:
    def run(self, X):
        return X
SHARE = 0.2
"""
TRAIN = """import pandas as pd, steps
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
X = steps.centre(pd.read_csv("a.csv"))
a, b, c, d = train_test_split(X, pd.read_csv("y.csv"))
Ridge().fit(a, c).score(b, d)
"""
FILES = {
    "steps.py": STEPS,
    "train.py": TRAIN,
    "child.py": "import steps\nclass Own(steps.Base):\n    def fit(self, X): return X",
}
EVERY_PROGRAM = ["child.py", "steps.py", "train.py"]


@pytest.fixture
def rerun(check, monkeypatch):
    """The programs that a cached run analyses. It must find what an uncached one finds."""
    programs, analyse = [], analysis.analyse

    def watched(source, *rest):
        programs.append(source.path.name)
        return analyse(source, *rest)

    def rerun():
        expected = check(jobs=1)
        programs.clear()
        assert check(cache_dir=CACHE, jobs=1) == expected
        return sorted(programs)

    monkeypatch.setattr(analysis, "analyse", watched)
    return rerun


@pytest.mark.parametrize(
    ("file", "old", "new", "programs"),
    [
        ("steps.py", "import", "# A note.\n\nimport", []),
        ("steps.py", "X.mean()", "X.mean()  # leaklint: ignore[LK004]", []),
        ("steps.py", '"Shift to zero."', '"""Shift\n    to zero."""', []),
        ("train.py", "a, b, c, d", "# Split.\na, b, c, d", []),
        ("steps.py", "    return X * 2", "    X = X + 1\n    return X * 2", ["steps.py"]),
        ("steps.py", "X.mean()", "X.size", ["steps.py", "train.py"]),
        ("steps.py", "X - X.mean()", "X-X.mean()", ["steps.py", "train.py"]),
        ("steps.py", "        return X", "        return self.fit(X)", ["child.py", "steps.py"]),
        ("steps.py", "def double(X)", "def double(X, k=1)", EVERY_PROGRAM),
        ("steps.py", "0.2", "0.3", EVERY_PROGRAM),
        ("steps.py", "0.2", "(", EVERY_PROGRAM),
        ("train.py", "steps.centre", "steps.double", ["train.py"]),
    ],
)
def test_an_edit_renews_the_programs_that_ran_it(tree, rerun, file, old, new, programs):
    tree(FILES)
    assert rerun() == EVERY_PROGRAM
    tree({file: FILES[file].replace(old, new)})
    assert rerun() == programs
    assert rerun() == []


def test_an_edit_after_a_move_is_still_seen(tree, rerun):
    tree(FILES)
    rerun()
    tree({"steps.py": "\n\n\n" + STEPS})
    assert rerun() == []
    tree({"steps.py": "\n\n\n" + STEPS.replace("X.mean()", "X.size")})
    assert rerun() == ["steps.py", "train.py"]


def test_a_comment_may_decide_that_a_program_is_interpreted(tree, rerun):
    caller = "import pandas as pd, steps\nsteps.scale(pd.read_csv('a.csv'), pd.read_csv('b.csv'))\n"
    tree({"steps.py": STEPS, "caller.py": caller})
    assert rerun() == ["steps.py"]
    tree({"caller.py": f"# Before training.\n{caller}"})
    assert rerun() == ["caller.py"]


def test_an_edit_to_an_inner_function_is_one_to_the_outer(tree, rerun):
    stop = "def stop():\n    def note():\n        pass\n    raise ValueError\n"
    branch = "X = pd.read_csv('a.csv')\nif input():\n    X = X - X.mean()\n    steps.stop()"
    train = TRAIN.replace('X = steps.centre(pd.read_csv("a.csv"))', branch)
    tree({"steps.py": stop, "train.py": train})
    rerun()
    tree({"steps.py": stop.replace("pass", "return 1")})
    assert rerun() == ["train.py"]


def test_an_edit_to_a_file_with_an_lk000_renews_its_program(tree, rerun):
    tree({"pkg/__init__.py": "", "steps.py": STEPS})
    train = TRAIN.replace("X = steps.centre(", "from pkg import gone\nX = gone(")
    tree({"train.py": train})
    rerun()
    tree({"train.py": f"# A note.\n{train}"})
    assert rerun() == ["train.py"]


def test_a_notebook_may_get_outputs_and_prose(tree, rerun):
    def notebook(*cells):
        return json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})

    code = {"cell_type": "code", "source": TRAIN}
    tree({"steps.py": STEPS, "train.ipynb": notebook(code)})
    rerun()
    prose = {"cell_type": "markdown", "source": "# Results"}
    tree({"train.ipynb": notebook(prose, code | {"outputs": [{"text": "0.9"}]})})
    assert rerun() == []


def test_comments_anywhere_in_the_cases(tmp_path, monkeypatch, rerun):
    draw, carried = random.Random(0), 0
    several_files = (case for case in all_cases() if len(case.files) > 1)
    for number, case in enumerate(islice(several_files, 0, None, 8)):
        case.write(folder := tmp_path / str(number))
        monkeypatch.chdir(folder)
        rerun()
        for path in sorted(folder.rglob("*.py")):
            lines = path.read_text().splitlines(keepends=True)
            path.write_text("".join("# note\n" * draw.randrange(2) + line for line in lines))
        carried += not rerun()
    assert carried > 0.8 * number


def test_a_write_that_never_runs_is_still_noticed(tree, rerun, check):
    saving = "import pandas as pd\nNAME = 'a.csv'\ndef save(df, path):\n    df.to_csv(path)\n"
    tree(FILES | {"save.py": saving})
    rerun()
    tree({"save.py": saving.replace("(path)", "('a.csv')")})
    assert "train.py" in rerun()
    assert "LK000" in {finding.rule for finding in check().findings}
