"""Just past each limit of precision, correct code has no finding, and the rest is still checked."""

import re
from pathlib import Path

import pytest
from cli_samples import LEAKY

from leaklint import check_source, limits

START = """\
import sys
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
df = pd.read_csv("data.csv")
"""
FILL = 'df["gap"] = df["gap"].fillna(df["gap"].mean())\n'
"""Harmless, as long as no model reads that column."""
BOTH = "dirty = df - df.mean()\n"
PARTS = "train, test = train_test_split(df)\n"


def scored(train="train", test="test", columns='["a"]'):
    fitted = f'Ridge().fit({train}[{columns}], {train}["y"])'
    return f'{fitted}.score({test}[{columns}], {test}["y"])\n'


def modelled(table="df", columns='["a"]'):
    return f"train, test = train_test_split({table})\n" + scored(columns=columns)


def names(count):
    return [f"c{n}" for n in range(count)]


def filled(columns):
    return f"for c in {columns}:\n    df[c] = df[c].fillna(df[c].mean())\n"


def wide(count):
    return FILL + "".join(f'df["{name}"] = df["a"] * 2\n' for name in names(count))


def chain(count, line):
    """One of `count` branches is taken."""
    tests = (f'{"el" * bool(n)}if sys.argv[1] == "{n}":\n    {line(n)}\n' for n in range(count))
    return "".join(tests)


def nested(inner, depth):
    return "[" * depth + inner + "]" * depth


def programs():
    """The name of a limit, and correct code that passes it."""
    n = limits.RECURSIVE_CALLS + 1
    recursive = "def last(a, b, n):\n    return last(a, b, n - 1) if n else b\n"
    yield "RECURSIVE_CALLS", BOTH + recursive + modelled(f"last(dirty, df, {n})")
    for n in (limits.UNROLLED_ITEMS + 1, 150):
        yield "UNROLLED_ITEMS", filled(names(n)) + modelled()
    each = "train[c], test[c] = train[c] - train[c].mean(), test[c] - train[c].mean()"
    yield (
        "UNROLLED_ITEMS",
        f"{PARTS}for c in {names(150)}:\n    {each}\n" + scored(columns=names(150)),
    )
    inner = filled(names(limits.UNROLLED_NESTED_ITEMS + 1)).replace("\n ", "\n     ")
    yield "UNROLLED_NESTED_ITEMS", f'for again in ["p", "q"]:\n    {inner}' + modelled()
    yield (
        "UNROLLED_NUMBERS",
        filled([*range(limits.UNROLLED_NUMBERS + 1)]) + modelled(columns="[99]"),
    )
    yield "UNROLLED_RANGE", filled(f"range({limits.UNROLLED_RANGE + 1})") + modelled(columns="[99]")
    ring = ", ".join(names(limits.FIXED_POINT_ITERATIONS + 2))
    shift = f"while input():\n    {ring} = {ring[4:]}, train\n"
    yield (
        "FIXED_POINT_ITERATIONS",
        f"{PARTS}{ring.replace(',', ' =')} = train\n{shift}" + scored("c0"),
    )
    yield (
        "LISTED_RANGE",
        filled(f"list(range({limits.LISTED_RANGE + 1}))") + modelled(columns="[99]"),
    )
    n = limits.CONTAINER_ITEMS + 1
    grown = BOTH + "parts = []\n" + "parts.append(dirty)\n" * n + "parts.append(df)\n"
    yield "CONTAINER_ITEMS", grown + modelled("parts[-1]")
    yield "CONTAINER_ITEMS", grown + modelled(f"parts[{n}]")
    yield "CONTAINER_ITEMS", f"{BOTH}parts = [{'dirty, ' * n}] + [df]\n" + modelled("parts[-1]")
    stored = "".join(f'parts["{name}"] = dirty\n' for name in names(n))
    yield (
        "CONTAINER_ITEMS",
        f'{BOTH}parts = {{}}\n{stored}parts["raw"] = df\n' + modelled('parts["raw"]'),
    )
    yield "CONTAINER_ITEMS of names", FILL + modelled(columns=f'{names(n)} + ["a"]')
    n = limits.CONTAINER_DEPTH + 1
    yield (
        "CONTAINER_DEPTH",
        f"{BOTH}box = {nested('dirty, df', n)}\n" + modelled(f"box{'[0]' * (n - 1)}[1]"),
    )
    n = limits.UNION_OPTIONS + 1
    steps = chain(n, lambda n: f"step = lambda unused, rows: rows + {n}")
    yield "UNION_OPTIONS", BOTH + steps + modelled("step(dirty, df)")
    picked = chain(limits.UNION_STRINGS + 1, lambda n: f'name = "c{n}"')
    yield "UNION_STRINGS", FILL + picked + modelled(columns="[name]")
    yield "UNION_STRINGS", f"{picked}df[name] = df[name] - df[name].mean()\n" + modelled()
    n = limits.JOIN_DEPTH + 2
    boxes = chain(2, lambda k: f"box = {nested(f'dirty, df + {k}', n)}")
    yield "JOIN_DEPTH", BOTH + boxes + modelled(f"box{'[0]' * (n - 1)}[1]")
    long = f'name = "{"c" * limits.STRING_LENGTH}" + "c"\n'
    yield "STRING_LENGTH", FILL + long + modelled(columns="[name]")
    cut = "train, test = df[:n], df[n:]\n" + scored()
    yield "LARGEST_NUMBER", f"n = {int(limits.LARGEST_NUMBER) + 1}\n{cut}"
    terms = (f'len(pd.read_csv("{n}.csv"))' for n in range(limits.SYMBOLIC_TERMS + 1))
    yield "SYMBOLIC_TERMS", f"n = {' + '.join(terms)}\n{cut}"
    line = "train, test = train_test_split(df, random_state={})".format
    centred = "centre = train.mean()\ntrain, test = train - centre, test - centre\n"
    yield "ROW_ALTERNATIVES", chain(limits.ROW_ALTERNATIVES + 1, line) + centred + scored()
    files = "".join(f', pd.read_csv("{n}.csv")' for n in range(limits.ROW_SET_TERMS))
    yield "ROW_SET_TERMS", f"{PARTS}train = pd.concat([train{files}])\n{centred}" + scored()
    for n in (450, limits.NAMED_COLUMNS + 1):
        yield "NAMED_COLUMNS", wide(n) + modelled(columns='["a", "c0"]')
    n = limits.COLUMN_RANGE + 1
    array = f"X = df.drop(columns='y').to_numpy()\nX[:, {n}] -= X[:, {n}].mean()\n"
    split = (
        f'a, b, ya, yb = train_test_split(X[:, :{n}], df["y"])\nRidge().fit(a, ya).score(b, yb)\n'
    )
    yield "COLUMN_RANGE", array + split
    sections = f"parts = np.array_split(df, {limits.ARRAY_SECTIONS + 1})\n"
    yield "ARRAY_SECTIONS", f"{sections}train, test = parts[0], parts[1]\n{centred}" + scored()
    slices = ", ".join(f"df[{n}0:{n + 1}0]" for n in range(1, limits.COMPARED_TABLES + 2))
    yield "COMPARED_TABLES", modelled(f"pd.concat([{slices}])")
    formula = "b = a" + " + a" * (limits.QUERY_LENGTH // 4)
    yield "QUERY_LENGTH", f'{FILL}df = df.eval("{formula}")\n' + modelled(columns='["b"]')


PROGRAMS = list(programs())


def test_every_limit_of_precision_has_a_program():
    section = Path(limits.__file__).read_text().partition("# Precision")[2].partition("# Fixes")[0]
    assert set(re.findall(r"^(\w+) =", section, re.M)) == {name.split()[0] for name, _ in PROGRAMS}


@pytest.mark.parametrize(
    "code",
    [pytest.param(code, id=name) for name, code in PROGRAMS],
)
def test_correct_code_past_a_limit_has_no_finding(repo, code):
    repo.write({"a.py": LEAKY + START + code})
    findings = repo.json()["findings"]
    leaks = [f for f in findings if (f["rule"], f["level"]) != ("LK000", "warning")]
    assert [(f["line"], f["rule"]) for f in leaks] == [(7, "LK001")]


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        (wide(450) + modelled(columns='["gap"]'), "LK002"),
        (wide(limits.NAMED_COLUMNS + 1) + modelled(columns='["gap"]'), "LK000"),
        (filled(names(150)) + modelled(columns='["c0"]'), "LK002"),
        (filled(names(150)) + modelled(columns=names(150)), "LK002"),
        (BOTH + "parts = []\n" + "parts.append(dirty)\n" * 501 + modelled("parts[500]"), "LK000"),
    ],
    ids=["450 columns", "2,001 columns", "one of 150", "all of 150", "501 items"],
)
def test_a_leak_past_a_limit_is_found_or_warned_of(repo, code, rule):
    repo.write({"a.py": START + code})
    assert {finding["rule"] for finding in repo.json()["findings"]} == {rule}


@pytest.mark.parametrize(("table", "rules"), [("last(dirty, df, 5)", ["LK000"]), ("df", [])])
def test_deep_recursion_is_named_only_if_its_result_is_modelled(table, rules):
    recursive = "def last(a, b, n):\n    return last(a, b, n - 1) if n else b\n"
    source = START + BOTH + recursive + "print(last(dirty, df, 5))\n" + modelled(table)
    assert [finding.rule for finding in check_source(source)] == rules
