"""`--fix` and `--diff` on real files."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from leaklint import limits
from leaklint.cli import main, streams
from leaklint.fix.plan import Plan, Rewritten
from leaklint.run import analysis
from leaklint.source import replacing

LEAKY = """\
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

X = pd.read_csv("données.csv")
X = StandardScaler().fit_transform(X)  # é
X_train, X_test = train_test_split(X)
"""
REWRITTEN = """\
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

X = pd.read_csv("données.csv")
X_train, X_test = train_test_split(X)
scaler = StandardScaler()
X_train = scaler.fit_transform(X_train)  # é
X_test = scaler.transform(X_test)
"""
REFIT = """\
from sklearn.svm import SVC
SVC().fit(X_train, [0, 1]).predict(StandardScaler().fit_transform(X_test))
"""
FILE = Path("train.py")
posix = pytest.mark.skipif(os.name != "posix", reason="needs links and modes")


@pytest.fixture
def leaklint(capsys):
    FILE.write_bytes(LEAKY.encode())

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        return stop.value.code, *capsys.readouterr()

    return run


def test_a_plain_run_announces_the_fix_from_the_cache_too(leaklint):
    for _ in range(2):
        assert "1 finding can be fixed with --fix." in leaklint()[1]
    assert FILE.read_bytes() == LEAKY.encode()


def test_fix_rewrites_the_file_and_a_second_run_changes_nothing(leaklint):
    assert leaklint("--fix") == (
        0,
        "Checked 1 file: no leaks found.\nJudged 1 split and 1 learned step: 1 clean.\n",
        "Fixed 1 finding in 1 file.\n",
    )
    written = FILE.stat().st_mtime_ns
    assert leaklint("--fix")[2] == "Nothing to fix.\n"
    assert (FILE.read_bytes(), FILE.stat().st_mtime_ns) == (REWRITTEN.encode(), written)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("end", ["\n", ""])
def test_diff_is_a_patch_and_writes_nothing(leaklint, end, newline):
    leaky, rewritten = (
        (text[:-1] + end).replace("\n", newline).encode() for text in (LEAKY, REWRITTEN)
    )
    FILE.write_bytes(leaky)
    code, patch, err = leaklint("--diff", "--fix")
    assert (code, err, FILE.read_bytes()) == (1, "Would fix 1 finding in 1 file.\n", leaky)
    subprocess.run(["git", "apply", "-p0"], input=patch.encode(), check=True)
    assert FILE.read_bytes() == rewritten


def test_a_patch_holds_the_bytes_of_each_file(tmp_path):
    def saved(text, encoding, newline):
        head = "" if encoding.startswith("utf") else f"# coding: {encoding}\n"
        return (head + text).replace("\n", newline).encode(encoding)

    ways = [("latin-1", "\r"), ("gbk", "\r\n"), ("utf-8-sig", "\n"), ("utf-8-sig", "\r")]
    files = {tmp_path / f"é {number}.py": way for number, way in enumerate(ways)}
    for path, way in files.items():
        path.write_bytes(saved(LEAKY, *way))
    done = subprocess.run([sys.executable, "-m", "leaklint", "--diff"], capture_output=True)
    subprocess.run(["git", "apply", "-p0"], input=done.stdout, check=True)
    for path, way in files.items():
        assert path.read_bytes() == saved(REWRITTEN, *way)


def test_a_terminal_gets_the_text_of_a_diff(leaklint, monkeypatch):
    FILE.write_bytes(f"# coding: latin-1\n{LEAKY}".replace("\n", "\r").encode("latin-1"))
    monkeypatch.setattr(streams, "is_terminal", lambda stream: stream is sys.stdout)
    out = leaklint("--diff", "--color", "never")[1]
    assert "\n+X_train = scaler.fit_transform(X_train)  # é\n" in out


def test_standard_input_gets_a_diff_but_no_fix(leaklint, monkeypatch):
    for flag, code, expected in [("--diff", 1, "+scaler = "), ("--fix", 2, "Use --diff")]:
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(LEAKY.encode())))
        done = leaklint(flag, "--stdin-filename", "train.py")
        assert done[0] == code and expected in done[1] + done[2]


def test_a_finding_without_a_fix_gets_a_reason_and_json_stays_json(leaklint):
    FILE.write_bytes(LEAKY.replace("X_train, ", "X = X[X[:, 0] > 0]\nX_train, ").encode())
    code, out, err = leaklint("--fix", "--output-format", "json")
    assert (code, json.loads(out)["findings"][0]["fixable"]) == (1, False)
    assert err.startswith(
        "train.py:6:22: no fix for LK001: rows are dropped or reordered between the step and the "
        "split. Split first, learn from the training rows, and apply the result to each part."
    )


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n\n", "\n\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
        lambda text: f"#!python\n# coding: latin-1\n{text}".replace("\n", "\r").encode("latin-1"),
        lambda text: f"%matplotlib inline\n{text}".encode(),
        lambda text: ("if True:\n\t" + text.rstrip().replace("\n", "\n\t")).encode(),
    ],
    ids=["crlf", "cr", "mixed", "bom", "latin-1", "latin-1 cr", "magic", "tabs"],
)
def test_the_way_a_file_was_saved_is_kept(leaklint, save):
    FILE.write_bytes(save(LEAKY))
    assert leaklint("--fix")[0] == 0
    assert FILE.read_bytes() == save(REWRITTEN)


@posix
def test_a_link_and_a_mode_are_kept(leaklint):
    FILE.chmod(0o750)
    Path("link.py").symlink_to(FILE)
    assert leaklint("--fix", "link.py", "train.py")[0] == 0
    assert Path("link.py").is_symlink()
    assert (FILE.read_bytes(), FILE.stat().st_mode & 0o777) == (REWRITTEN.encode(), 0o750)


@posix
@pytest.mark.parametrize(
    ("prepare", "reason"),
    [(lambda: FILE.chmod(0o444), "read-only"), (lambda: os.link(FILE, "copy.txt"), "hard links")],
)
def test_a_file_that_cannot_be_replaced_is_left_alone(leaklint, prepare, reason):
    prepare()
    code, _, err = leaklint("--fix")
    assert (code, reason in err, FILE.read_bytes()) == (1, True, LEAKY.encode())


def test_a_file_that_changed_meanwhile_is_left_alone(leaklint, monkeypatch):
    edited, write = f"{LEAKY}# saved just now\n".encode(), replacing.replace

    def write_after_the_editor(*arguments, **more):
        FILE.write_bytes(edited)
        return write(*arguments, **more)

    monkeypatch.setattr(replacing, "replace", write_after_the_editor)
    assert "the file changed while it was being checked" in leaklint("--fix", "-n")[2]
    assert FILE.read_bytes() == edited
    assert sorted(path.name for path in Path().iterdir()) == [".git", "train.py"]


@pytest.mark.parametrize(
    ("indent", "as_lines"), [(None, True), (1, True), (1, False), ("\t", True)]
)
def test_only_the_source_of_edited_cells_changes(leaklint, indent, as_lines):
    def notebook(*texts):
        output = {"output_type": "stream", "text": ['"source": [1.50]']}
        sources = [text.splitlines(keepends=True) if as_lines else text for text in texts]
        cells = [{"cell_type": "code", "outputs": [output], "source": each} for each in sources]
        document = {"cells": [{"cell_type": "markdown", "source": "# é"}, *cells], "n": "N"}
        return json.dumps(document, indent=indent).replace('"N"', "1.50").encode()

    *start, step, split = LEAKY.splitlines()
    start, path = "\n".join(["!pip install pandas", *start]), Path("a.ipynb")
    path.write_bytes(notebook(start, f"X.head()\n{step}", f"%%time\n{split}"))
    assert "--- a.ipynb:cell 4\n" in leaklint("--diff", "a.ipynb")[1]
    assert leaklint("--fix", "a.ipynb")[0] == 0
    below = "\n".join(["%%time", *REWRITTEN.splitlines()[-4:]])
    assert path.read_bytes() == notebook(start, "X.head()", below)


def test_a_cell_magic_goes_with_its_last_statement(leaklint):
    *start, step, split = LEAKY.splitlines()
    texts = "\n".join(start), f"%%time\n{step}\n", split
    cells = [{"cell_type": "code", "source": each} for each in texts]
    Path("a.ipynb").write_text(json.dumps({"cells": cells}))
    assert leaklint("--fix", "a.ipynb")[0] == 0
    assert json.loads(Path("a.ipynb").read_text())["cells"][1]["source"] == ""


def test_a_cell_in_the_second_worksheet_of_an_old_notebook_is_found(leaklint):
    def notebook(text):
        cells = [{"cell_type": "markdown", "source": "# a"}, {"cell_type": "code", "input": [text]}]
        return json.dumps({"worksheets": [{"cells": [cell]} for cell in cells]}, indent=1)

    (path := Path("a.ipynb")).write_text(notebook(LEAKY))
    before = json.loads(leaklint("a.ipynb", "--output-format", "gitlab")[1])[0]["location"]
    assert "fit_transform" in notebook(LEAKY).splitlines()[before["lines"]["begin"] - 1]
    assert leaklint("--fix", "a.ipynb")[0] == 0
    assert "".join(json.loads(path.read_text())["worksheets"][1]["cells"][0]["input"]) == REWRITTEN


@pytest.mark.parametrize("way", ["comment", "setting", "baseline"])
def test_hidden_findings_are_not_fixed(leaklint, way):
    content = LEAKY.replace("# é", "# leaklint: ignore[LK001]" * (way == "comment")).encode()
    FILE.write_bytes(content)
    if way == "baseline":
        leaklint("--write-baseline")
    assert leaklint("--fix", *["--ignore", "LK001"] * (way == "setting"))[0] == 0
    assert FILE.read_bytes() == content


def test_a_hidden_finding_is_not_changed_along_with_another(leaklint):
    hidden = "X = X / X.max(axis=0)  # leaklint: ignore[LK004]\n"
    FILE.write_bytes(LEAKY.replace("X_train, ", f"{hidden}X_train, ").encode())
    assert leaklint("--fix")[0] == 0
    assert hidden.encode() in FILE.read_bytes()


def test_a_variable_that_another_file_imports_is_not_changed(leaklint):
    Path("report.py").write_text("from train import X\n\nprint(X)\n")
    assert "report.py may read `X`" in leaklint("--fix")[2]
    assert FILE.read_bytes() == LEAKY.encode()


def test_only_named_files_are_changed(leaklint):
    prepare, split = LEAKY.split("X_train, ")
    FILE.write_bytes(prepare.encode())
    Path("main.py").write_text(f"from train import X, train_test_split\nX_train, {split}")
    assert "it stands in a file that was not named" in leaklint("--fix", "main.py")[2]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (LEAKY + "def\n", "would not parse"),
        (LEAKY + "pass\n", "held out in too many ways"),
        (LEAKY.replace("StandardScaler().fit_transform", "scale_all"), "could not be shown"),
        (REWRITTEN + REFIT, "the rewritten"),
    ],
    ids=["broken", "unchanged", "hidden from the analysis", "new leak"],
)
def test_a_result_that_fails_its_check_is_dropped(leaklint, monkeypatch, text, reason):
    monkeypatch.setattr(Plan, "cells", lambda _: {None: Rewritten(text, [None] * 12)})
    assert reason in leaklint("--fix")[2]
    assert FILE.read_bytes() == LEAKY.encode()


def test_a_fault_in_planning_is_reported_and_costs_no_finding(leaklint, monkeypatch):
    monkeypatch.setattr(Plan, "cells", lambda _: 1 / 0)
    code, out, err = leaklint("--fix")
    assert (code, "LK001" in out, FILE.read_bytes()) == (1, True, LEAKY.encode())
    assert "leaklint failed on it (ZeroDivisionError" in err


def test_a_file_past_the_limit_gets_no_fix(leaklint):
    FILE.write_bytes((LEAKY + "pass\n" * limits.FIX_STATEMENTS).encode())
    assert "past the limit of 5,000 statements" in leaklint("--fix")[2]


def test_a_long_chain_of_branches_is_no_obstacle(leaklint):
    chain = "if k == 0:\n    pass\n"
    chain += "".join(f"elif k == {each}:\n    print(X_train)\n" for each in range(1, 200))
    FILE.write_bytes((LEAKY + chain).encode())
    assert leaklint("--fix")[0] == 0
    assert FILE.read_bytes() == (REWRITTEN + chain).encode()


def test_announcing_a_fix_loads_nothing_slow(leaklint):
    code = (
        "import sys, leaklint; print(leaklint.check_paths('.')[0].fixable, 'libcst' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "True False\n"


def test_a_fix_reuses_the_analysis_of_the_check(leaklint, monkeypatch):
    contents, analyse = [], analysis.analyse

    def noted(source, *rest):
        contents.append(source.cells[0].text)
        return analyse(source, *rest)

    monkeypatch.setattr(analysis, "analyse", noted)
    leaklint("--diff", "--no-cache")
    assert contents == [LEAKY, REWRITTEN]
