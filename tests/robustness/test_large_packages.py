"""In a large package, the work for one file does not grow with the rest."""

from unittest.mock import patch

import pytest

from leaklint import limits
from leaklint.interpreter.allowance import Allowance
from leaklint.run import analysis

from .capped import IMPORTS
from .faults import cpu_limit, lint

MODEL = "a, b, c, d = train_test_split(X, y)\n    return Ridge().fit(a, c).score(b, d)"


def chain(size, function):
    """Modules that each need the next one."""
    modules = {
        f"part{n}.py": f"from part{n + 1} import step as further\n{function}" for n in range(size)
    }
    return modules | {f"part{size}.py": "def step(x=None): return x\n"}


def watching(machines, files):
    interpret = analysis.interpret

    def watched(*arguments, **options):
        machines.append(interpret(*arguments, **options))
        return machines[-1]

    with patch.object(analysis, "interpret", watched):
        return lint(files)


def calls_from(entry, files):
    machines = []
    assert watching(machines, files | {"entry.py": IMPORTS + entry}) == []
    (machine,) = machines
    return len(machine.called)


@pytest.mark.parametrize(
    ("entry", "function"),
    [
        ("def unused(X): return step(X)", "def step(x): return further(x)"),
        ("step.__name__", "def step(x=further()): return x"),
    ],
    ids=["a function that nothing calls", "definitions that are imported"],
)
def test_following_stops_at_the_allowance(entry, function):
    files = chain(2 * limits.CALLS_IN_OTHER_FILES, function)
    calls = calls_from(f"from part0 import step\n{entry}", files)
    assert limits.CALLS_IN_OTHER_FILES <= calls <= limits.CALLS_IN_OTHER_FILES + 2


@pytest.mark.parametrize(("statistic", "rules"), [("X.mean()", ["LK004"]), ("1", [])])
def test_a_program_is_followed_through_all_of_it(statistic, rules):
    size = 2 * limits.CALLS_IN_OTHER_FILES
    files = chain(size, "def step(x): return further(x)")
    files[f"part{size}.py"] = f"def step(X): return X - {statistic}\n"
    main = f"from part0 import step\ndef main(X):\n    X = step(X)\n    {MODEL}\nmain(X)"
    assert [finding.rule for finding in lint(files | {"entry.py": IMPORTS + main})] == rules


@pytest.mark.parametrize(("statistic", "rules"), [("X.mean()", ["LK004"]), ("1", [])])
def test_what_a_function_calls_itself_is_followed_past_the_allowance(statistic, rules):
    files = chain(2 * limits.CALLS_IN_OTHER_FILES, "def step(x): return further(x)")
    files["scaling.py"] = f"def centre(X): return X - {statistic}\n"
    unused = f"def unused(X, y):\n    step(None)\n    X = centre(X)\n    {MODEL}"
    files["entry.py"] = f"{IMPORTS}from part0 import step\nfrom scaling import centre\n{unused}"
    assert [finding.rule for finding in lint(files)] == rules


@pytest.mark.parametrize(("statistic", "rules"), [("X.mean()", ["LK004"]), ("1", [])])
@pytest.mark.parametrize("data", ["pd.read_csv('a.csv')", "X.dropna()"])
def test_data_is_followed_past_the_allowance(data, statistic, rules):
    size = 2 * limits.CALLS_IN_OTHER_FILES
    files = chain(size, "def step(x): return further(x)")
    files[f"part{size}.py"] = f"def step(X): return X - {statistic}\n"
    unused = f"from part0 import step\ndef unused(X, y):\n    X = step({data})\n    {MODEL}"
    assert [finding.rule for finding in lint(files | {"entry.py": IMPORTS + unused})] == rules


PAST_THE_ALLOWANCE = {
    "a result": (
        "def prepare(path):\n    X = pd.read_csv(path)\n    return X - STATISTIC",
        f"X = far('a.csv')\n    {MODEL}",
    ),
    "a parameter that comes back": (
        "def prepare(X): return X - STATISTIC",
        f"X = far(X)\n    {MODEL}",
    ),
    "a change in place": (
        "def prepare(X): X['a'] = X['a'] - STATISTIC",
        f"far(X)\n    {MODEL}",
    ),
    "an attribute": (
        "class prepare:\n    def __init__(self, path):\n"
        "        X = pd.read_csv(path)\n        self.X = X - STATISTIC",
        f"X = far('a.csv').X\n    {MODEL}",
    ),
    "a model of what was learned": (
        f"def prepare(X, y):\n    {MODEL}",
        "far(X - STATISTIC, y)",
    ),
}


def past_the_allowance(name, statistic):
    prepare, use = (text.replace("STATISTIC", statistic) for text in PAST_THE_ALLOWANCE[name])
    imports = "from part0 import step\nfrom relay import far\n"
    return chain(2 * limits.CALLS_IN_OTHER_FILES, "def step(x): return further(x)") | {
        "preparing.py": IMPORTS + prepare,
        "relay.py": "from preparing import prepare\ndef far(*args): return prepare(*args)\n",
        "entry.py": f"{IMPORTS}{imports}def unused(X, y):\n    step(None)\n    {use}",
    }


@pytest.mark.parametrize(("statistic", "rules"), [("X.mean()", ["LK004"]), ("1", [])])
@pytest.mark.parametrize("name", PAST_THE_ALLOWANCE)
@patch.object(limits, "SMALL_PROGRAM_FUEL", 0)
def test_the_findings_are_those_of_a_run_that_defers_no_call(name, statistic, rules):
    files = past_the_allowance(name, statistic)
    findings = lint(files)
    assert [finding.rule for finding in findings] == rules
    with patch.object(Allowance, "admit", return_value=True):
        assert lint(files) == findings


@pytest.mark.parametrize(("statistic", "rules"), [("X.mean()", ["LK004"]), ("1", [])])
def test_a_subclass_is_tried_with_the_inherited_methods_that_reach_it(statistic, rules):
    base = f"""class Experiment:
    def run(self, X, y): return self.score(self.prepared(X), y)
    def prepared(self, X): return self.prepare(X)
    def score(self, X, y):
        {MODEL.replace("    return", "        return")}
    def describe(self): return self.title
"""
    own = f"class Own(Experiment):\n    def prepare(self, X): return X - {statistic}"
    files = {"base.py": IMPORTS + base, "entry.py": f"from base import Experiment\n{own}"}
    machines = []
    assert [finding.rule for finding in watching(machines, files)] == rules
    (entry,) = (each for each in machines if each.entry.name == "entry.py")
    assert {each.name for each in entry.tried} == {"run"}


@patch.object(limits, "SMALL_PROGRAM_FUEL", 0)
def test_a_call_that_matters_and_costs_too_much_is_named():
    with patch.object(limits, "NEEDED_FUEL", 10):
        (finding,) = lint(past_the_allowance("a result", "X.mean()"))
    assert (finding.rule, finding.level, finding.path) == ("LK000", "warning", "entry.py")
    assert finding.source.startswith("def unused")
    assert "its calls in other files take more than 10 steps" in finding.message


def test_modules_that_all_import_all_names_of_one_another():
    stars = "".join(f"from part{n} import *\n" for n in range(30))
    files = {f"part{n}.py": stars for n in range(30)}
    files["part29.py"] += "def centre(X): return X - X.mean()\n"
    main = f"from part0 import *\ndef main(X):\n    X, _ = centre(X), len(X)\n    {MODEL}"
    with cpu_limit():
        findings = lint(files | {"entry.py": IMPORTS + main})
    assert [finding.rule for finding in findings] == ["LK004"]


@pytest.mark.parametrize(("second", "rules"), [("fit_transform", ["LK006"]), ("transform", [])])
def test_a_small_program_that_learns_is_followed_in_full(second, rules):
    files = chain(2 * limits.CALLS_IN_OTHER_FILES, "def step(X): return further(X)")
    files[f"part{2 * limits.CALLS_IN_OTHER_FILES}.py"] = (
        IMPORTS + "def step(X): return train_test_split(X)"
    )
    files["entry.py"] = (
        "from sklearn.preprocessing import StandardScaler\nfrom part0 import step\n"
        "def unused(X):\n    (a, b), scaler = step(X), StandardScaler()\n"
        f"    return scaler.fit_transform(a), scaler.{second}(b)"
    )
    assert [finding.rule for finding in lint(files)] == rules
