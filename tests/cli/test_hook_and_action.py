import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from textwrap import indent

import pytest
import yaml
from cli_samples import CLEAN, FEATURES, FIT, HEAD, LEAKY, TAIL, TRAIN, WARNED, notebook

CHECKOUT = Path(__file__).parents[2]
SCRIPTS = sysconfig.get_path("scripts")


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    command = ["git", "-C", folder, *identity, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def pre_commit(repo, tmp_path, monkeypatch):
    """The real pre-commit on the real manifest, with the leaklint that is installed."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PATH", SCRIPTS, prepend=os.pathsep)
    hooks = tmp_path / "hooks"
    git(tmp_path, "init", hooks)
    manifest = ".pre-commit-hooks.yaml"
    (hooks / manifest).write_bytes((CHECKOUT / manifest).read_bytes())
    git(hooks, "add", ".")
    git(hooks, "commit", "-m", "Add the hook")
    hook = {"id": "leaklint", "language": "system"}
    source = {"repo": str(hooks), "rev": git(hooks, "rev-parse", "HEAD"), "hooks": [hook]}
    repo.write({".pre-commit-config.yaml": yaml.safe_dump({"repos": [source]})})
    git(repo.root, "init")

    def run(*files):
        command = [sys.executable, "-m", "pre_commit", "run", "--files", *files]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, done.stdout

    git(repo.root, "add", ".")
    return run


def test_the_hook_covers_notebooks_and_reports_a_leak_across_files_once(repo, pre_commit):
    # pre-commit would share this many files among several processes.
    files = {f"clean_{number}.py": CLEAN for number in range(8)}
    files |= {"train.py": TRAIN, "features.py": FEATURES, "a.ipynb": notebook(HEAD, FIT, TAIL)}
    repo.write(files)
    code, output = pre_commit(*files)
    assert code == 1
    assert re.findall(r"^(.+): error", output, re.M) == ["a.ipynb:cell 3:1:22", "features.py:3:29"]
    assert output.count("Checked") == 1
    assert ".leaklint_cache" not in git(repo.root, "status", "--short")


def test_a_passing_hook_shows_warnings_and_otherwise_nothing(repo, pre_commit):
    repo.write({"a.py": WARNED, "b.py": CLEAN, "old.py": LEAKY})
    repo.write({"leaklint.toml": 'exclude = ["old.py"]'})
    code, output = pre_commit("a.py")
    assert code == 0
    assert "warning[LK013]" in output
    for name in ("b.py", "old.py"):
        code, output = pre_commit(name)
        assert code == 0
        assert re.fullmatch(r"leaklint\.+Passed\n(- .*\n)*\s*", output)


def test_the_hook_takes_every_kind_of_notebook_and_is_quiet_on_the_rest(repo, pre_commit):
    files = dict.fromkeys(("a.qmd", "b.Rmd"), f"```{{python}}\n{LEAKY}```\n")
    files["c.md"] = f"---\njupyter:\n  jupytext: {{}}\n---\n```python\n{LEAKY}```\n"
    files["d.sql"] = "-- Databricks notebook source\n" + indent(f"%python\n{LEAKY}", "-- MAGIC ")
    files["train"] = f"#!/usr/bin/env python\n{LEAKY}"
    repo.write(files)
    assert re.findall(r"^(.+?):.*: error", pre_commit(*files)[1], re.M) == list(files)
    others = {"README.md": f"```python\n{LEAKY}```\n", "LICENSE": "You may train with it."}
    repo.write(others | {"notes.txt": "train"})
    assert re.fullmatch(r"leaklint\.+Passed\n(- .*\n)*\s*", pre_commit(*others)[1])
    assert "Skipped" in pre_commit("notes.txt")[1]


def test_the_hook_runs_on_settings_files():
    (hook,) = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_bytes())
    names = "a.yaml a.yml a.json a.toml a.ini a.cfg a.smk Snakefile flow/Makefile MLproject"
    assert [name for name in names.split() if not re.search(hook["files"], name)] == []


ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_bytes())


def run_step(number, context, **variables):
    step = ACTION["runs"]["steps"][number]
    variables |= {name: context[value.strip("${ }")] for name, value in step["env"].items()}
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def run_action(installed=None, **inputs):
    values = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | inputs
    context = {f"inputs.{name}": value for name, value in values.items()}
    installed = installed or {"leaklint": str(Path(SCRIPTS, "leaklint")), "libraries": ""}
    context |= {f"steps.install.outputs.{name}": value for name, value in installed.items()}
    return run_step(-1, context, GITHUB_STEP_SUMMARY="summary.md")


def test_every_use_of_the_actions_python_can_find_its_libraries(repo, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", "/others")
    fakes = ["x64/bin/python", "leaklint/bin/python", "leaklint/bin/leaklint"]
    repo.write(dict.fromkeys(fakes, '#!/bin/sh\necho "$LD_LIBRARY_PATH"\n'))
    for name in fakes:
        Path(name).chmod(0o755)
    context = {"steps.python.outputs.python-path": f"{repo.root}/x64/bin/python"}
    install = run_step(1, context, RUNNER_OS="Linux", RUNNER_TEMP=".", GITHUB_OUTPUT="outputs")
    outputs = dict(line.split("=") for line in Path("outputs").read_text().splitlines())
    seen = install.stdout + run_action(outputs).stdout
    assert seen.splitlines() == [f"{repo.root}/x64/lib:/others"] * 3


def test_the_action_annotates_and_fails(repo):
    repo.write({"a.py": LEAKY})
    done = run_action()
    assert done.returncode == 1
    assert done.stdout.startswith("::error title=leaklint LK001 (fit-before-split),file=a.py,")
    assert "a.py:7:22: error[LK001]" in Path("summary.md").read_text()


def test_the_action_takes_its_inputs_as_text(repo):
    repo.write({"my $HOME/a.py": WARNED, "-b.py": WARNED, "c.py": LEAKY})
    done = run_action(
        paths="my $HOME\n-b.py\n",
        args="--strict\n--exclude *.ipynb",
        **{"output-format": "concise", "output-file": "the report.txt", "job-summary": "false"},
    )
    assert done.returncode == 1
    assert "Checked 2 files: 2 warnings." in (repo.root / "the report.txt").read_text()
    assert not Path("summary.md").exists()


def test_a_commit_that_only_joins_a_leaky_helper_to_a_split_is_stopped(repo, pre_commit):
    features = """\
def add_rate(df):
    df["rate"] = df["shop"].map(df.groupby("shop")["fraud"].mean())
    return df
"""
    model = """\
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
def train(df):
    a, b, ya, yb = train_test_split(df.drop(columns="fraud"), df["fraud"])
    return Ridge().fit(a, ya).score(b, yb)
"""
    main = """\
import pandas as pd
from features import add_rate
from model import train
df = pd.read_csv("payments.csv")
{}print(train(df))
"""
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], check=True, capture_output=True)
    repo.write({"features.py": features, "model.py": model, "main.py": main.format("")})
    git(repo.root, "add", ".")
    git(repo.root, "commit", "-m", "Train a model")
    repo.write({"main.py": main.format("df = add_rate(df)\n")})
    with pytest.raises(subprocess.CalledProcessError) as stopped:
        git(repo.root, "commit", "-am", "Add the rate")
    assert re.search(r"^features.py:2:\d+: error\[LK007\]", stopped.value.stderr, re.M)
    assert "df = add_rate(df)" in stopped.value.stderr
    assert git(repo.root, "log", "--format=%s") == "Train a model"
