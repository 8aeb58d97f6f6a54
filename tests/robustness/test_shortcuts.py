"""Shortcuts never change the findings: shared results, fewer repeats, no analysis without ML."""

import sys
from itertools import islice
from unittest.mock import patch

import pytest

from leaklint import limits
from leaklint.interpreter import reuse
from leaklint.interpreter.core import Interpreter
from leaklint.leakage import leaks
from leaklint.project import relevance
from tests.cases.reader import all_cases

from .capped import IMPORTS
from .faults import lint

SHARES = 4  # So that parallel workers can divide the cases.
MODEL = "a, b, c, d = train_test_split(X, y)\nRidge().fit(a, c).score(b, d)"

# Each is the body of `step(x, k)`, the calls that use up its runs, and what comes after them.
PROGRAMS = {
    "leak inside": ("return x - x.mean()", "step(X)", f"X = step(X)\n{MODEL}"),
    "no leak inside": ("return x * 2", "step(X)", f"X = step(X)\n{MODEL}"),
    "change in place": ("x['u'] = x.u - x.u.mean()", "step(X.copy())", f"step(X)\n{MODEL}"),
    "other rows": (
        "return x - x.mean()",
        "step(pd.read_csv('unsplit.csv'))",
        f"X = step(X)\n{MODEL}",
    ),
    "other flag": (
        "return x - x.mean() if k else x",
        "step(X, False)",
        f"X = step(X, True)\n{MODEL}",
    ),
    "other number": ("return x - x.mean(axis=k)", "step(X, 1)", f"X = step(X, 0)\n{MODEL}"),
    "other number, no leak": (
        "return x - x.mean(axis=k)",
        "step(X, 0)",
        f"X = step(X, 1)\n{MODEL}",
    ),
    "other columns": (
        "return x * 2",
        "step(df[['u', 'target']])",
        f"X = step(df[['u', 'v']])\n{MODEL}",
    ),
    "other names": (
        "return x[k]",
        "step(df, ['u', 'target'])",
        f"X = step(df, ['u', 'v'])\n{MODEL}",
    ),
    "none for something unknown": ("return k", "step(X, unknown())", f"step(X, None)\n{MODEL}"),
    "other history": (
        "return x * 2",
        "step(X - X.mean())",
        f"X = step(X - X.median())\n{MODEL}",
    ),
    "other global": (
        "return x - x.mean() if state['centre'] else x",
        "step(X)",
        f"state['centre'] = True\nX = step(X)\n{MODEL}",
    ),
    "stored result": (
        "state['X'] = x - x.mean()",
        "step(X)",
        f"state['X'] = X\nstep(X)\nX = state['X']\n{MODEL}",
    ),
    "new estimator each time": (
        "return StandardScaler()",
        "step(X)",
        "a, b, c, d = train_test_split(X, y)\none, other = step(X), step(X)\n"
        "one.fit(a)\nother.fit(X)\nRidge().fit(one.transform(a), c).score(one.transform(b), d)",
    ),
    "new split each time": (
        "return train_test_split(x, y)",
        "step(X)",
        "a, _, c, _ = step(X)\n_, b, _, d = step(X)\nRidge().fit(a, c).score(b, d)",
    ),
    "the argument itself": (
        "return x",
        "step(X)",
        f"same = step(X)\nsame['u'] = X.u - X.u.mean()\n{MODEL}",
    ),
}


def without_shortcuts(files):
    with (
        patch.object(limits, "CALLS_BEFORE_REUSE", sys.maxsize),
        patch.object(limits, "REPEATS_FUEL", sys.maxsize),
        patch.object(relevance, "may_hold_rows_out", return_value=True),
    ):
        return lint(files)


def with_shortcuts(files):
    """The findings, and the shortcuts that were taken."""
    taken = set()
    likeness, may_hold_rows_out = reuse._likeness, relevance.may_hold_rows_out

    def compared(value):
        taken.add("reuse")
        return likeness(value)

    def judged(*arguments):
        if not (relevant := may_hold_rows_out(*arguments)):
            taken.add("no analysis")
        return relevant

    with (
        patch.object(reuse, "_likeness", compared),
        patch.object(relevance, "may_hold_rows_out", judged),
    ):
        return lint(files), taken


def places(findings):
    return [(finding.rule, finding.source.strip(), finding.place) for finding in findings]


@pytest.mark.parametrize("share", range(SHARES))
def test_the_cases_give_the_same_findings(share):
    for case in islice(all_cases(), share, None, SHARES):
        findings, taken = with_shortcuts(case.files)
        if taken:
            assert findings == without_shortcuts(case.files), case.name


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_function_called_often_gives_the_same_findings(name):
    body, early, late = PROGRAMS[name]
    spending = ["pass"] * limits.FUEL_BEFORE_REUSE
    lines = [*spending, *[early] * (limits.CALLS_BEFORE_REUSE + 2), *late.splitlines()]
    main = "".join(f"    {line}\n" for line in lines)
    step = f"state = {{'centre': False}}\ndef step(x, k=None):\n    {body}\n"
    files = {"case.py": f"{IMPORTS}{step}def main(X):\n{main}main(X)\n"}
    findings, taken = with_shortcuts(files)
    assert "reuse" in taken
    assert places(findings) == places(without_shortcuts(files))


NAMES = [f"n{number}" for number in range(12)]
FILL = "X[name] = X[name].fillna(X[name].mean())"
# Each is a loop's header and body, what follows the loop, and the rules that it breaks.
LOOPS = {
    "a late name": (f"for name in {NAMES}", "if name == 'n11': X = X - X.mean()", MODEL, ["LK004"]),
    "a late name, no leak": (f"for name in {NAMES}", "if name == 'n11': X = X - 1", MODEL, []),
    "a late column": (f"for name in {NAMES}", FILL, f"X = X[['n11']]\n{MODEL}", ["LK002"]),
    "another column": (f"for name in {NAMES}", FILL, f"X = X[['other']]\n{MODEL}", []),
    "late data": ("for part in [1, 2, 3, 4, X]", "part -= X.mean()", MODEL, ["LK004"]),
    "a carried value": ("while unknown()", "X = last; last = X - X.mean()", MODEL, ["LK004"]),
    "a carried value, no leak": ("while unknown()", "X = last; last = X - 1", MODEL, []),
    "names that exclude each other": (
        f"for name in {NAMES}",
        "X = last - last.mean() if name == 'n10' else last",
        MODEL,
        [],
    ),
    "the last name": (
        f"for name in {NAMES}",
        "X = last - last.mean() if name == 'n11' else last",
        MODEL,
        ["LK004"],
    ),
    "a dropped column": (
        f"X['n11'] = X.u - X.u.mean()\nfor name in {NAMES}",
        "del X[name]",
        MODEL,
        [],
    ),
    "a kept column": (
        f"X['other'] = X.u - X.u.mean()\nfor name in {NAMES}",
        "del X[name]",
        MODEL,
        ["LK004"],
    ),
    "late files": (
        f"for name in {NAMES}",
        "(X - X.mean() if name == 'n9' else X).to_csv(f'{name}.csv')",
        f"X = pd.read_csv('n9.csv')\ny = X.pop('y')\n{MODEL}",
        ["LK004"],
    ),
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_costly_loop_gives_the_same_findings(name):
    header, body, after, rules = LOOPS[name]
    before = "pass\n" * limits.FUEL_BEFORE_FEWER_REPEATS + "last = X\n"
    work = "    pass\n" * (limits.REPEATS_FUEL + 1)
    files = {"case.py": f"{IMPORTS}{before}{header}:\n{work}    {body}\n{after}\n"}
    findings = lint(files)
    assert [finding.rule for finding in findings] == rules
    assert places(findings) == places(without_shortcuts(files))


@pytest.mark.parametrize(("statistic", "rules"), [("x.mean()", ["LK004"]), ("1", [])])
def test_a_costly_loop_is_repeated_less_when_it_is_reached_again(statistic, rules):
    work = "        pass\n" * (limits.REPEATS_FUEL + 1)
    step = (
        f"def step(x, n=0):\n    for _ in unknown():\n{work}        x, n = x - {statistic}, [n]\n"
    )
    before = "pass\n" * limits.FUEL_BEFORE_FEWER_REPEATS
    files = {"case.py": f"{IMPORTS}{before}{step}    return x\nstep(df)\nX = step(X)\n{MODEL}"}
    spent = []
    for run in (lint, without_shortcuts):
        with patch.object(
            Interpreter, "spend", autospec=True, side_effect=Interpreter.spend
        ) as spend:
            assert [finding.rule for finding in run(files)] == rules
        spent.append(sum(each.args[1] for each in spend.call_args_list))
    assert spent[0] < spent[1] - limits.REPEATS_FUEL


def test_a_history_that_many_changes_share_is_judged_once():
    steps = 40
    lines = "".join(f"t = t + X.a{n}.mean()\nX['b{n}'] = X.c{n} - t\n" for n in range(steps))
    program = f"{IMPORTS}\nX, y, t = pd.read_csv('x.csv'), pd.read_csv('y.csv'), 0\n{lines}{MODEL}"
    with patch.object(leaks, "verdict", wraps=leaks.verdict) as judged:
        found = lint({"case.py": program})
    assert [each.rule for each in found] == ["LK004"] * steps
    assert judged.call_count <= 4 * steps
