import re
from xml.etree import ElementTree

import pytest
from cli_samples import (
    BROKEN,
    CLEAN,
    FEATURES,
    FIT,
    HEAD,
    LEAKY,
    TAIL,
    TRAIN,
    WARNED,
    commented,
    notebook,
)

from leaklint.diagram import drawing, notations, outline
from leaklint.diagram.outline import MOST_BOXES
from leaklint.report.pages import Page
from leaklint.rules.registry import RULES
from leaklint.run import analysis, runner

SPLIT, FIT_MODEL, SCORE = TAIL.splitlines(keepends=True)


def drawn(repo, *arguments, **more):
    """The Mermaid graph's arrows, between boxes named by their second line."""
    done = repo.run("graph", *arguments, **more)
    assert done.code == 0, done.err
    names = dict(re.findall(r'^ +(n\d+)\W+".*<br/>(.*)"', done.out, re.M))
    names = {key: name.replace(" - line", "") for key, name in names.items()}
    arrows = re.findall(r"^ +(n\d+) ([-=.]+>)\S* (n\d+)$", done.out, re.M)
    return {f"{names[source]} {arrow} {names[target]}" for source, arrow, target in arrows}


def test_a_leak_spreads_through_the_split(repo):
    assert drawn(repo, "-", stdin=LEAKY) == {
        "source 5 --> leak LK001 7",
        "leak LK001 7 ==> split 8",
        "split 8 ==> train 9",
        "split 8 ==> score 10",
        "train 9 ==> score 10",
    }


def test_a_correct_program_keeps_its_sides_apart_and_a_printed_statistic_is_left_out(repo):
    steps = (
        "s = StandardScaler()\nX_train = s.fit_transform(X_train)\nX_test = s.transform(X_test)\n"
    )
    program = HEAD + SPLIT + steps + FIT_MODEL + SCORE + "print(X.mean())\n"
    assert drawn(repo, "-", stdin=program) == {
        "source 5 --> split 7",
        "split 7 --> learn 9",
        "split 7 -.-> apply 10",
        "learn 9 --> apply 10",
        "learn 9 --> train 11",
        "apply 10 -.-> score 12",
        "train 11 --> score 12",
    }


def test_a_split_made_by_hand(repo):
    cut = "X_train, X_test, y_train, y_test = X[:80], X[80:], y[:80], y[80:]\n"
    assert drawn(repo, "-", stdin=HEAD + cut + FIT_MODEL + SCORE) == {
        "source 5 --> split 7",
        "split 7 --> train 8",
        "split 7 -.-> score 9",
        "train 8 --> score 9",
    }


@pytest.mark.parametrize("code", [code for code in RULES if code != "LK000"])
def test_every_rules_leak_is_marked_and_joined_to_the_rest(repo, code):
    example = Page.of(RULES[code]).sections["Leaky"].removeprefix("```python\n").removesuffix("```")
    assert any(f"leak {code}" in arrow for arrow in drawn(repo, "-", stdin=example))


def test_an_ignored_leak_is_not_marked_but_one_in_the_baseline_is(repo):
    repo.write({"a.py": commented("ignore[LK001]"), "b.py": LEAKY})
    repo.run("--write-baseline")
    assert "source 5 --> learn 7" in drawn(repo, "a.py")
    assert "source 5 --> leak LK001 7" in drawn(repo, "b.py")


def test_places_name_other_files_and_cells(repo):
    repo.write({"train.py": TRAIN, "features.py": FEATURES, "a.ipynb": notebook(HEAD, FIT, TAIL)})
    assert "source 5 --> leak LK001 - features.py, line 3" in drawn(repo, "train.py")
    assert "source - cell 2, line 5 --> leak LK001 - cell 3, line 1" in drawn(repo, "a.ipynb")


def test_another_program_is_drawn_only_as_far_as_its_file_is_read(repo):
    prepare = HEAD + 'df["age"] = df["age"] / df["age"].max()\ndf.to_csv("ready.csv")\n' + TAIL
    repo.write({"prepare.py": prepare, "train.py": CLEAN.replace("data.csv", "ready.csv")})
    arrows = " ".join(drawn(repo, "train.py"))
    assert "leak LK004 - prepare.py, line 7" in arrows
    assert "train - prepare.py" not in arrows


def test_like_steps_share_a_box(repo):
    program = HEAD + SPLIT + (FIT_MODEL + SCORE) * 5
    assert "train 8 and 4 more --> score 9 and 4 more" in drawn(repo, "-", stdin=program)
    assert "train 16 --> score 17" in drawn(repo, "-", "--detailed", stdin=program)


def test_a_long_program_is_drawn_by_stage_with_clean_models_apart(repo):
    assert drawn(repo, "-", stdin=CLEAN + (FIT + TAIL) * MOST_BOXES) >= {
        "source 5 --> split 7",
        "train 8 --> score 9",
        f"leak LK001 10 and {MOST_BOXES - 1} more ==> split 11 and {MOST_BOXES - 1} more",
    }


def test_the_suffix_or_the_flag_picks_the_format(repo):
    repo.write({"a.py": LEAKY})
    assert repo.run("graph", "a.py", "--output-format", "dot").out.startswith("digraph")
    repo.run("graph", "a.py", "-o", "a.SVG")
    assert "leak LK001 - line 7" in ElementTree.parse("a.SVG").getroot().itertext()


@pytest.mark.parametrize(
    ("path", "code", "message"),
    [
        ("broken.py", 2, "broken.py:1:11: this file was not analysed"),
        ("missing.py", 2, "no such file"),
        ("old.py", 2, "the settings exclude it"),
        (".", 2, "is a directory"),
        ("plain.py", 0, "it learns nothing and splits no rows"),
        ("part.ipynb", 0, "this cell was not analysed"),
    ],
)
def test_what_cannot_be_drawn_is_said(repo, path, code, message):
    repo.write({"broken.py": BROKEN, "old.py": LEAKY, "leaklint.toml": 'exclude = ["old.py"]'})
    repo.write({"plain.py": "print(1)", "part.ipynb": notebook(LEAKY, BROKEN)})
    done = repo.run("graph", path)
    assert done.code == code
    assert message in done.err


def test_the_page_draws_a_helpers_leak_in_the_program_that_calls_it(repo):
    repo.write({"train.py": TRAIN, "features.py": FEATURES})
    page = repo.run("features.py", "--output-format", "html").out
    assert "Data flow of train.py" in page
    assert "leak LK001 - features.py, line 3" in page


def test_a_picture_that_fails_does_not_cost_the_page(repo, monkeypatch):
    monkeypatch.setattr(outline, "outline", lambda *a, **k: 1 / 0)
    repo.write({"a.py": LEAKY})
    done = repo.run("--output-format", "html")
    assert done.code == 2
    assert "error LK001" in done.out
    assert "a.py: its picture could not be drawn" in done.err


def test_a_source_that_is_also_trained_on_is_not_drawn_as_held_out(repo):
    other = 'old = pd.read_csv("old.csv")\nRidge().fit(old, old["y"]).score(X, y)\n'
    assert "source 5 --> split 7" in drawn(repo, "-", stdin=CLEAN + other)
    assert "source 5 -.-> score 8" in drawn(repo, "-", stdin=HEAD + other)


def test_a_helper_that_refits_is_marked_on_the_held_out_side_only(repo):
    steps = "def scale(X): return StandardScaler().fit_transform(X)\n"
    steps += "X_train = scale(X_train)\nX_test = scale(X_test)\n"
    arrows = drawn(repo, "-", stdin=HEAD + SPLIT + steps + FIT_MODEL + SCORE)
    assert {"split 7 --> learn 8", "split 7 -.-> leak LK006 8"} <= arrows


def test_what_mermaid_has_no_room_for_is_said(repo, monkeypatch):
    monkeypatch.setattr(notations, "MERMAID_EDGES", 2)
    done = repo.run("graph", "-", stdin=LEAKY)
    assert done.code == 0
    assert "warning: stdin.py: 2 of 5 boxes and 3 of 5 arrows are left out" in done.err


@pytest.fixture
def interpreted(monkeypatch):
    """The name of each program that this process interprets."""
    names, real = [], analysis.interpret

    def interpret(libraries, project, cells, *more, **options):
        names.append(cells[0].path.name)
        return real(libraries, project, cells, *more, **options)

    monkeypatch.setattr(analysis, "interpret", interpret)
    return names


@pytest.mark.parametrize("command", [["graph"], ["check", "--output-format", "html"]])
def test_a_picture_costs_one_analysis_and_none_from_the_cache(repo, interpreted, command):
    repo.write({"a.py": LEAKY})
    first = repo.run(*command, "a.py", "--no-cache")
    assert interpreted == ["a.py"]
    assert not (repo.root / ".leaklint_cache").exists()
    assert repo.run(*command, "a.py") == repo.run(*command, "a.py") == first
    assert interpreted == ["a.py"] * 2


def test_a_cached_picture_follows_imports_settings_and_flags(repo):
    repo.write({"train.py": TRAIN, "features.py": FEATURES})
    assert "source 5 --> leak LK001 - features.py, line 3" in drawn(repo, "train.py")
    assert "source 5 --> learn - features.py, line 3" in drawn(repo, "train.py", "--ignore=LK001")
    repo.write({"features.py": "\n" + FEATURES})
    assert "source 5 --> learn - features.py, line 4" in drawn(repo, "train.py", "--ignore=LK001")
    assert repo.run("graph", "train.py", "--output-format=dot").out.startswith("digraph")
    assert "source 5 --> split 9" in drawn(repo, "train.py", "--stateless=features.scale")


def test_graphs_that_are_not_kept_give_the_same_page(repo, monkeypatch, interpreted):
    repo.write({"train.py": TRAIN, "features.py": FEATURES, "a.py": LEAKY})
    page = repo.run("--output-format", "html", "--no-cache").out
    monkeypatch.setattr(drawing, "KEPT_NODES", 1)
    interpreted.clear()
    assert repo.run("--output-format", "html", "--no-cache").out == page
    assert (interpreted.count("a.py"), interpreted.count("train.py")) == (1, 2)
    monkeypatch.setattr(runner, "_BYTES_PER_PROCESS", 1)
    assert repo.run("--output-format", "html", "--no-cache", "--jobs=2").out == page


def test_the_page_after_a_fix_draws_the_fixed_program(repo):
    repo.write({"a.py": LEAKY + WARNED})
    done = repo.run("--fix", "--output-format", "html")
    assert "Fixed 1 finding" in done.err
    assert "<svg" in done.out
    assert done.out == repo.run("--output-format", "html", "--no-cache").out


def test_a_leak_that_learns_nothing_gets_a_box_that_feeds_its_model(repo):
    choice = 'df = pd.read_csv("homes.csv")\nX, y = df[["age", "price"]], df["price"]\n'
    assert "leak LK007 8 ==> train 10" in drawn(repo, "-", stdin=HEAD + choice + TAIL)
