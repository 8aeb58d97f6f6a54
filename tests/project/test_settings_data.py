"""References, Hydra's composition and declared commands, on good files and on any others."""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklint.project.configs.hydra import compose
from leaklint.project.configs.parsing import GAP, RefusedError, gap, parse
from leaklint.project.configs.references import resolved
from leaklint.project.project import Project


def commands(folder, name, text):
    (folder / ".git").mkdir(exist_ok=True)
    (folder / "job.py").write_text("")
    (folder / name).write_text(text, encoding="utf-8")
    declared = Project().stages(folder / "job.py")
    return [stage.arguments for stage in declared.stages]


def test_references_are_absolute_relative_and_nested():
    data = {"a": {"b": 1, "c": "${.b}"}, "key": "b", "d": "${a.${key}}/x", "e": "${a}"}
    assert resolved(data) == {"a": {"b": 1, "c": 1}, "key": "b", "d": "1/x", "e": {"b": 1, "c": 1}}


def test_references_to_items_globals_and_missing_values():
    data = {"a": "${files[1]}", "b": "${globals:root}", "c": "???", "files": ["x", "y"]}
    found = resolved(data, data | {"globals": {"root": "store"}})
    assert (found["a"], found["b"], found["c"]) == ("y", "store", gap("c"))


@pytest.mark.parametrize(("text", "line"), [("[a]\nb = 1\nb = 2", 3), ("[a]\nb", 2), ("b = 1", 1)])
def test_a_damaged_ini_file_is_refused_at_its_line(text, line):
    with pytest.raises(RefusedError, match="not valid INI") as refusal:
        parse(text, "ini")
    assert refusal.value.line == line


def test_circular_and_doubling_references_end_in_gaps():
    doubling = {f"a{n}": [f"${{a{n + 1}}}"] * 9 for n in range(20)}
    start = time.process_time()
    data = resolved({"x": "${y}", "y": "${x}", **doubling})
    assert time.process_time() - start < 3
    assert data["x"].startswith(GAP)


def test_hydra_lets_later_entries_and_overrides_win():
    files = {
        "job": {"defaults": ["_self_", {"db": "a"}, {"run": "big"}], "db": {"port": 1, "own": 1}},
        "db/a": {"port": 2},
        "db/b": {"defaults": ["a"], "name": "b"},
        "run/big": {"defaults": [{"override /db": "b"}], "size": 9},
    }

    def load(name):
        return (files[name], "_global_" if name == "run/big" else None) if name in files else None

    assert compose("job", [], load) == {"db": {"port": 2, "own": 1, "name": "b"}, "size": 9}
    assert compose("job", ["db=a", "size=3"], load) == {"db": {"port": 2, "own": 1}, "size": 3}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("run.sh", "python -u job.py 'a b.csv' > log && echo done", [("a b.csv",)]),
        ("run.sh", "black job.py\n# python job.py x", []),
        ("run.sh", "python job.py --rate 1\npython job.py --rate 2", [("--rate", "1")]),
        ("Makefile", "A = x\nA += y\nA ?= z\nall:\n\t$(PY) job.py $(A)", [("x", "y")]),
        (
            "Snakefile",
            'rule a:\n    input: expand("{n}.csv", n=[1, 2])\n    shell: "python job.py {input}"',
            [("1.csv", "2.csv")],
        ),
        (
            "Snakefile",
            'A = config.get("a", {}).get("b", "x")\nB = other().get("b", "x")\n'
            'rule a:\n    shell: "python job.py {A} {B}"',
            [("x", gap("other___get__b____x__"))],
        ),
        (
            "dvc.yaml",
            "stages:\n  a:\n    foreach: {b: {c: {d: 1}}, e: {f: true, g: false}}\n"
            "    do:\n      cmd: python job.py ${key} ${item}",
            [("b", "--c.d", "1"), ("e", "--f")],
        ),
    ],
)
def test_the_arguments_of_a_command(tmp_path, name, text, expected):
    assert commands(tmp_path, name, text) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("dvc.yaml", "stages:\n  a:\n    cmd: python job.py"),
        ("Snakefile", 'configfile: "params.yaml"\nrule a:\n    script: "job.py"'),
    ],
)
def test_a_problem_stands_in_the_file_that_a_pipeline_needs(tmp_path, name, text):
    (tmp_path / "params.yaml").write_text("a: 1\nb: }")
    assert commands(tmp_path, name, text) == []
    problems = Project().stages(tmp_path / "job.py").problems
    assert problems == [(str(tmp_path / "params.yaml"), 2, "it is not valid YAML")]


KEYS = st.sampled_from(
    ["stages", "vars", "cmd", "wdir", "foreach", "do", "matrix", "entry_points", "command", "a"]
)
WORDS = st.sampled_from(["python job.py ${item} {a}", "${a}", "${stages}", "\0", "..", "'"])
DOCUMENTS = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)
PIECES = ["rule a:", "\n", "\n    ", "\n\t", "shell:", "script:", "include:", "configfile:", "A="]
PIECES += ['"python job.py {input[0]}"', "python job.py", "$(A)", "cd ", "(", '"', "\0", "A", ":"]


@settings(deadline=None, max_examples=150)
@given(st.sampled_from(["dvc.yaml", "MLproject"]), DOCUMENTS)
def test_any_document_gives_commands_or_none(name, document):
    with TemporaryDirectory() as folder:
        found = commands(Path(folder), name, json.dumps(document) + "\n# job")
    assert all(isinstance(word, str) for words in found for word in words)


@settings(deadline=None, max_examples=200)
@given(st.sampled_from(["Snakefile", "Makefile", "run.sh"]), st.lists(st.sampled_from(PIECES)))
def test_any_text_gives_commands_or_none(name, pieces):
    with TemporaryDirectory() as folder:
        found = commands(Path(folder), name, "".join(pieces) + "\n# job")
    assert all(isinstance(word, str) for words in found for word in words)
