"""Pipelines as a user meets them: traces, the hook, the cache and bad settings files."""

import time

import pytest

FILL = """\
import pandas as pd, yaml
params = yaml.safe_load(open("params.yaml"))
trees = pd.read_csv("field.csv")
trees.fillna(trees.mean()).to_csv(params["filled"])
"""
LEARN = """\
import sys
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
seen, unseen = train_test_split(pd.read_csv(sys.argv[1]))
Ridge().fit(seen[["girth"]], seen["crop"]).score(unseen[["girth"]], unseen["crop"])
"""
OWN_LEAK = """\
import pandas as pd, yaml
from sklearn.model_selection import train_test_split
params = yaml.safe_load(open("params.yaml"))
trees = pd.read_csv(params["field"])
seen, unseen = train_test_split(trees.fillna(trees.mean()))
"""
PARAMS = "filled: store/whole.csv\n"
LEAK = ["fill.py:4 LK002"]
ALIASES = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40)
)


def dvc(path):
    return f"stages:\n  learn:\n    cmd: python learn.py {path}\n"


@pytest.fixture
def pipeline(repo):
    stages = {"fill.py": FILL, "learn.py": LEARN}
    repo.write({**stages, "params.yaml": PARAMS, "dvc.yaml": dvc("store/whole.csv")})
    return repo


def test_the_trace_shows_the_file_that_joins_two_stages(pipeline):
    (finding,) = pipeline.json()["findings"]
    steps = [(step["path"], step["line"], step["label"]) for step in finding["trace"]]
    assert finding["level"] == "error"
    assert ("fill.py", 4, "learns from held-out rows too") in steps
    assert ("learn.py", 5, "read from `whole.csv` here") in steps


def test_the_trace_shows_the_data_set_that_joins_two_nodes(repo):
    registry = """\
from kedro.pipeline import node, pipeline
from sklearn.model_selection import train_test_split
def fill(trees):
    return trees.fillna(trees.mean())
def divide(trees):
    return train_test_split(trees)
def register_pipelines():
    first = node(fill, "field", "whole")
    second = node(divide, "whole", ["a", "b"])
    return {"__default__": pipeline([second, first])}
"""
    repo.write({"pipeline_registry.py": registry})
    (finding,) = repo.json()["findings"]
    steps = [(step["line"], step["label"]) for step in finding["trace"]]
    assert (8, "saved as `whole` here") in steps
    assert (9, "read from `whole` here") in steps


@pytest.mark.parametrize("named", ["fill.py", "learn.py", "params.yaml", "dvc.yaml"])
def test_any_file_of_a_leak_may_be_named(pipeline, named):
    assert pipeline.found(named) == LEAK


@pytest.mark.parametrize(
    ("name", "frame"),
    [("run.sh", "{}"), *((name, "all:\n\t{}") for name in ("Makefile", "GNUmakefile", "a.mk"))],
)
def test_a_file_of_commands_checks_its_stages_and_is_no_script(pipeline, name, frame):
    (pipeline.root / "dvc.yaml").unlink()
    pipeline.write({name: frame.format("python learn.py store/whole.csv\n"), "x.sh": "ls -l\n"})
    assert pipeline.found(name) == LEAK
    assert pipeline.json("x.sh")["summary"]["files"] == 0


def test_a_settings_file_checks_only_the_stages_that_use_it(pipeline):
    pipeline.write({"other.py": OWN_LEAK.replace("params.yaml", "other.yaml")})
    pipeline.write({"other.yaml": "field: field.csv", "mkdocs.yml": "site_name: wood"})
    assert pipeline.found("params.yaml") == LEAK
    assert pipeline.found("other.yaml") == ["other.py:5 LK002"]
    assert pipeline.found("mkdocs.yml") == []


@pytest.mark.parametrize(
    "change", [{"params.yaml": "filled: store/aside.csv"}, {"dvc.yaml": dvc("field.csv")}]
)
def test_a_change_to_the_settings_renews_the_cache(pipeline, change):
    before = {name: (pipeline.root / name).read_text() for name in change}
    assert pipeline.found() == LEAK
    pipeline.write(change)
    assert pipeline.found() == []
    pipeline.write(before)
    assert pipeline.found() == LEAK


def test_a_new_settings_file_renews_the_cache(pipeline):
    (pipeline.root / "params.yaml").unlink()
    assert pipeline.found() == []
    pipeline.write({"params.yaml": PARAMS})
    assert pipeline.found() == LEAK


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(pipeline):
    saved = {"params.yaml": PARAMS, "Makefile": "all:\n\tpython learn.py \\\n\tstore/whole.csv\n"}
    (pipeline.root / "dvc.yaml").unlink()
    pipeline.write({name: "\ufeff" + text.replace("\n", "\r\n") for name, text in saved.items()})
    assert pipeline.found() == LEAK


@pytest.mark.parametrize(
    ("content", "line", "reason"),
    [
        ("field: a.csv\npassword: [hunter2\n", 3, "not valid YAML"),
        ("field: !!bool hunter2", 1, "not valid YAML"),
        (b"field: caf\xe9.csv", 1, "not UTF-8"),
        ("# padding\n" * 30_000, 1, "size limit of 250 kB"),
        (ALIASES, 1, "more than 50,000 values"),
        ("loop: &loop [*loop]", 1, "more than 50 deep"),
        ("[" * 100_000, 1, "more than 50 deep"),
    ],
    ids=["damaged", "bad value", "encoding", "large", "aliases", "circular", "deep"],
)
def test_a_bad_settings_file_costs_a_warning_and_the_rest_is_checked(repo, content, line, reason):
    repo.write({"learn.py": OWN_LEAK, "params.yaml": content})
    start = time.process_time()
    leak, refusal = repo.json()["findings"]
    assert time.process_time() - start < 3
    assert (leak["rule"], leak["level"]) == ("LK002", "error")
    assert (refusal["path"], refusal["line"], refusal["level"]) == ("params.yaml", line, "warning")
    assert reason in refusal["message"]
    assert "hunter2" not in refusal["message"]


def test_a_damaged_dvc_file_is_reported_when_it_is_named(pipeline):
    pipeline.write({"dvc.yaml": dvc("[store: {") + "  : - ]\n\t"})
    (refusal,) = pipeline.json("dvc.yaml")["findings"]
    assert (refusal["path"], refusal["rule"], refusal["level"]) == ("dvc.yaml", "LK000", "warning")


def test_a_tag_builds_nothing(pipeline):
    pipeline.write({"params.yaml": PARAMS + "made: !!python/object/apply:os.mkdir [made]\n"})
    assert pipeline.found() == LEAK
    assert not (pipeline.root / "made").exists()


def test_a_link_out_of_the_repository_is_not_read(pipeline):
    (pipeline.root / "params.yaml").rename(outside := pipeline.root.parent / "params.yaml")
    (pipeline.root / "params.yaml").symlink_to(outside)
    assert pipeline.found() == []


def test_json_that_may_be_data_is_not_opened(repo):
    code = OWN_LEAK.replace("yaml.safe_load", "json.load").replace(", yaml", ", json")
    repo.write({"learn.py": code.replace("params.yaml", "trees.json"), "trees.json": "{"})
    assert repo.found() == ["learn.py:5 LK002"]
    repo.write({"learn.py": code.replace("params.yaml", "config.json"), "config.json": "{"})
    assert repo.found() == ["config.json:1 LK000", "learn.py:5 LK002"]


def test_too_many_commands_for_a_script_get_a_warning(pipeline):
    stage = "stages:\n  learn:\n    foreach: {}\n    do:\n      cmd: python learn.py ${{item}}\n"
    pipeline.write({"dvc.yaml": stage.format(["store/whole.csv", *range(20)])})
    assert pipeline.found() == ["dvc.yaml:1 LK000", *LEAK]


def labels_of(repo):
    (finding,) = repo.json()["findings"]
    return [(step["path"], step["line"], step["label"]) for step in finding["trace"]]


READ_SIDES = """\
import pandas as pd
from sklearn.linear_model import Ridge
seen, unseen = pd.read_csv("train.csv"), pd.read_csv("test.csv")
Ridge().fit(seen[["girth"]], seen["crop"]).score(unseen[["girth"]], unseen["crop"])
"""


def test_the_trace_shows_the_writer_that_leaks(pipeline):
    other = 'import pandas as pd\npd.read_csv("field.csv").to_csv("store/whole.csv")\n'
    pipeline.write({"a.py": other, "z.py": other})
    assert {path for path, _, _ in labels_of(pipeline)} == {"fill.py", "learn.py"}


def test_the_trace_shows_the_held_out_file_of_a_helper_that_saves_both(repo):
    save = """\
import pandas as pd
def save(trees, path):
    trees = trees.fillna(trees.mean())
    trees.to_csv(path)
save(pd.read_csv("raw_train.csv"), "train.csv")
save(pd.read_csv("raw_test.csv"), "test.csv")
"""
    repo.write({"save.py": save, "learn.py": READ_SIDES})
    saves = [step for step in labels_of(repo) if step[2].startswith("saved")]
    assert saves == [("save.py", 4, "saved as `test.csv` here")]


def test_the_trace_has_a_split_by_hand_between_its_files(repo):
    divide = """\
import pandas as pd
trees = pd.read_csv("store/whole.csv")
train = trees.sample(frac=0.8)
test = trees.drop(train.index)
train.to_csv("train.csv")
test.to_csv("test.csv")
"""
    repo.write({"fill.py": FILL, "params.yaml": PARAMS, "cut.py": divide, "learn.py": READ_SIDES})
    assert [label for _, _, label in labels_of(repo)][-5:] == [
        "read from `whole.csv` here",
        "held out here",
        "saved as `train.csv` here",
        "read from `train.csv` here",
        "a model is trained on the result",
    ]


def test_a_statistic_by_group_names_its_column_and_its_key(pipeline):
    by_group = """\
import pandas as pd
trees = pd.read_csv("field.csv")
usual = trees.sort_values(["plot", "age", "height"]).groupby("plot")["girth"].mean()
trees["girth"] = trees["girth"] - trees["plot"].map(usual)
trees.to_csv("store/whole.csv")
"""
    pipeline.write({"fill.py": by_group})
    (finding,) = pipeline.json()["findings"]
    assert finding["message"].startswith("`mean()` of `girth` by `plot` changes the data")
