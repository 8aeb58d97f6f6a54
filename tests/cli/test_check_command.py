import json
from dataclasses import replace
from importlib.metadata import version

import pytest
from cli_samples import BROKEN, CLEAN, FEATURES, FIT, HEAD, LEAKY, TAIL, TRAIN, WARNED, notebook

from leaklint.run import runner


@pytest.mark.parametrize(
    ("program", "code", "strict_code"),
    [(CLEAN, 0, 0), (WARNED, 0, 1), (LEAKY, 1, 1), (BROKEN, 1, 1)],
)
def test_exit_codes(repo, program, code, strict_code):
    repo.write({"a.py": program})
    assert repo.run("check").code == code
    assert repo.run("check", "--strict").code == strict_code


@pytest.mark.parametrize("arguments", [(), ("a.py",), ("--no-cache", "."), ("--", "a.py")])
def test_check_is_the_default_command(repo, arguments):
    repo.write({"a.py": LEAKY})
    assert repo.run(*arguments) == repo.run("check")


def test_a_diagnostic_shows_the_fit_and_the_split(repo):
    repo.write({"a.py": LEAKY})
    done = repo.run()
    assert done.out.startswith("a.py:7:22: error[LK001] ")
    assert f" 7 | {FIT}" in done.out
    assert " 8 | X_train, X_test" in done.out
    assert "= help: " in done.out
    assert "Checked 1 file: 1 error." in done.out
    assert done.err == ""


def test_full_expands_warnings_and_concise_nothing(repo):
    repo.write({"a.py": WARNED, "b.py": LEAKY})
    shown = [repo.run("--output-format", name).out for name in ("concise", "text", "full")]
    assert [text.count("= help: ") for text in shown] == [0, 1, 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py"], "missing.py: no such file or folder"),
        (["--output-format", "yaml"], "'yaml' is not one of"),
        (["--jobs", "0"], "--jobs"),
        (["--statistics", "--output-format", "sarif"], "--statistics prints text"),
        (["-", "a.py"], "together with other paths"),
        (["--output-file", "a.py"], "the name of a source file"),
        (["--output-file", "a.py/report.txt"], "a.py/report.txt: cannot write it"),
        (["--output-file", "A.IPYNB"], "the name of a source file"),
        (["--output-file", "a.Rmd"], "the name of a source file"),
        (["graph", "a.py", "-o", "a.png"], "cannot draw a .png file"),
        (["--write-baseline", "--no-baseline"], "cannot be used together"),
        (["rule", "LK1"], "Did you mean `LK001`?"),
    ],
)
def test_wrong_usage_is_exit_2(repo, arguments, message):
    repo.write({"a.py": LEAKY})
    done = repo.run(*arguments)
    assert (done.code, done.out) == (2, "")
    assert message in done.err
    assert (repo.root / "a.py").read_text() == LEAKY


def test_paths_are_relative_to_the_working_directory_and_sorted(repo, monkeypatch):
    repo.write({"b/z.py": LEAKY, "a/n.ipynb": notebook(HEAD, FIT, TAIL)})
    monkeypatch.chdir("b")
    assert repo.found(str(repo.root), "z.py") == ["../a/n.ipynb:3:1 LK001", "z.py:7 LK001"]


@pytest.mark.parametrize("paths", [["train.py"], ["features.py"], ["train.py", "features.py"]])
def test_a_leak_across_files_is_reported_once(repo, paths):
    repo.write({"train.py": TRAIN, "features.py": FEATURES})
    assert repo.found(*paths) == ["features.py:3 LK001"]


def test_standard_input_stands_in_for_a_file(repo):
    repo.write({"train.py": CLEAN, "features.py": FEATURES})
    assert repo.found("-", stdin=LEAKY) == ["stdin.py:7 LK001"]
    assert repo.found("--stdin-filename", "train.py", stdin=TRAIN) == ["features.py:3 LK001"]
    assert repo.found("train.py") == []
    cells = notebook(HEAD, FIT, TAIL)
    assert repo.found("--stdin-filename", "new/a.ipynb", "-", stdin=cells) == [
        "new/a.ipynb:3:1 LK001"
    ]


def test_an_output_file_gets_the_report_and_the_log_gets_the_summary(repo):
    repo.write({"a.py": LEAKY})
    done = repo.run("--output-format", "sarif", "-o", "out/leaks.sarif")
    assert (done.code, done.out) == (1, "")
    assert done.err.startswith("Checked 1 file: 1 error.\n")
    log = json.loads((repo.root / "out/leaks.sarif").read_bytes())
    assert [result["ruleId"] for result in log["runs"][0]["results"]] == ["LK001"]


def test_a_dash_for_the_output_file_is_standard_output(repo):
    repo.write({"a.py": LEAKY})
    assert repo.run("-o", "-") == repo.run()
    assert repo.run("graph", "a.py", "-o", "-") == repo.run("graph", "a.py")


def test_the_environment_sets_only_the_default_format(repo, monkeypatch):
    repo.write({"a.py": LEAKY})
    monkeypatch.setenv("LEAKLINT_OUTPUT_FORMAT", "github")
    assert repo.run().out.startswith("::error")
    assert repo.run("--output-format", "concise").out.startswith("a.py:7")
    assert repo.run("--statistics").out.startswith("1  LK001")


@pytest.mark.parametrize("name", ["github", "gitlab", "junit", "sarif", "html"])
def test_every_format_keeps_the_exit_code(repo, name):
    repo.write({"a.ipynb": notebook(HEAD, FIT, TAIL), "b.py": CLEAN, "c.py": BROKEN})
    done = repo.run("--output-format", name)
    assert done.code == 1
    assert "Checked 3 files" in done.out + done.err
    assert repo.run("--output-format", name, "b.py").code == 0


def test_quiet_prints_only_when_there_is_something_to_report(repo):
    repo.write({"a.py": CLEAN, "b.py": WARNED})
    assert vars(repo.run("-q", "a.py")) == {"code": 0, "out": "", "err": ""}
    assert "warning[LK013]" in repo.run("-q", "b.py").out


def test_statistics(repo):
    repo.write({"a.py": LEAKY, "b.py": LEAKY, "c.py": WARNED})
    done = repo.run("--statistics")
    assert done.code == 1
    assert [line.split()[:2] for line in done.out.splitlines()[:2]] == [
        ["2", "LK001"],
        ["1", "LK013"],
    ]


def test_the_cache_lies_at_the_project_root_and_changes_nothing(repo, monkeypatch):
    repo.write({"src/a.py": LEAKY})
    monkeypatch.chdir("src")
    uncached = repo.run("--no-cache")
    assert not list(repo.root.rglob(".leaklint_cache"))
    assert repo.run() == repo.run() == uncached
    assert list(repo.root.rglob(".leaklint_cache")) == [repo.root / ".leaklint_cache"]


def test_a_fault_is_exit_2_and_the_findings_are_still_shown(repo, monkeypatch):
    run = runner.run
    monkeypatch.setattr(runner, "run", lambda *a, **k: replace(run(*a, **k), faults=["b.py: boom"]))
    repo.write({"a.py": LEAKY})
    done = repo.run()
    assert (done.code, done.err) == (2, "leaklint: error: b.py: boom\n")
    assert "error[LK001]" in done.out
    assert repo.run("--write-baseline").code == 2
    assert not (repo.root / ".leaklint-baseline.json").exists()


def test_a_crash_is_exit_2_and_one_line(repo, monkeypatch):
    monkeypatch.setattr(runner, "run", lambda *a, **k: 1 / 0)
    repo.write({"a.py": CLEAN})
    done = repo.run()
    assert done.code == 2
    assert done.err.count("\n") == 1
    assert "ZeroDivisionError" in done.err


def test_the_version_is_the_distributions(repo):
    assert repo.run("--version").out == f"leaklint {version('leaklint-static')}\n"


def test_exit_zero_forgives_findings_only(repo, monkeypatch):
    repo.write({"a.py": LEAKY, "b.py": BROKEN})
    done = repo.run("--exit-zero", "--strict")
    assert (done.code, done.out) == (0, repo.run().out)
    assert repo.run("--exit-zero", "missing.py").code == 2
    assert repo.run("--exit-zero", "--select", "nothing").code == 2
    monkeypatch.setattr("leaklint.run.analysis.analyse", lambda *given: 1 / 0)
    assert repo.run("--exit-zero", "--no-cache").code == 2


def test_the_job_summary_is_added_to_the_file_within_githubs_limit(repo):
    repo.write({"a.py": LEAKY, "summary.md": "." * (2**20 - 750)})
    assert repo.json("--job-summary", "summary.md")["summary"]["errors"] == 1
    text = (repo.root / "summary.md").read_text()
    assert 2**20 - 750 < text.index("error[LK001]") < len(text) <= 2**20
    assert "is the name of a source file" in repo.run("--job-summary", "a.py").err
    assert repo.run("--job-summary", "missing/summary.md").code == 2
