import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from leaklint import limits
from leaklint.fix.marking import mark
from leaklint.run import checking, stores
from leaklint.settings.declarations import Declarations

FILES = {
    "features.py": "learn()",
    "train.py": "import features\nimport later\nread('x.csv')\nsplit()",
    "apart.py": "learn(f)\nsplit()",
    "broken.py": "print 1",
}
EVERY_PROGRAM = ["apart.py", "features.py", "train.py"]
FOLDER = Path(".leaklint_cache")


@pytest.fixture
def rerun(tree, check, analysed):
    """After a first run: the programs that another has to analyse, to find what is there."""
    tree(FILES)
    check(cache_dir=FOLDER)

    def rerun(**options):
        expected = check(**options)
        analysed.clear()
        assert check(cache_dir=FOLDER, **options) == expected
        return sorted(analysed)

    return rerun


def test_an_unchanged_run_analyses_nothing(rerun):
    os.utime("train.py", (0, 0))
    assert rerun() == []
    assert (FOLDER / ".gitignore").read_text() == "*\n"
    assert all(json.loads(entry.read_bytes()) for entry in FOLDER.glob("*.json"))


@pytest.mark.parametrize(
    ("change", "programs"),
    [
        ({"features.py": "other()"}, ["features.py", "train.py"]),
        ({"later.py": "learn()"}, ["later.py", "train.py"]),
        ({"features/__init__.py": "x = 1"}, ["__init__.py", "train.py"]),
        ({"apart.py": "learn()\ndf.to_csv('x.csv')"}, ["apart.py", "train.py"]),
        ({"caller.py": "call(f)"}, ["caller.py"]),
    ],
)
def test_a_change_reaches_what_depends_on_it(rerun, tree, change, programs):
    tree(change)
    assert rerun() == programs
    assert rerun() == []


def test_a_deleted_module_is_a_change(rerun):
    Path("features.py").unlink()
    assert rerun() == ["train.py"]


def test_other_settings_or_another_build_share_nothing(rerun, monkeypatch):
    assert rerun(declarations=Declarations(groups=("site",))) == EVERY_PROGRAM
    assert rerun(source_roots=[Path("lib")]) == EVERY_PROGRAM
    monkeypatch.setattr(stores, "_build", lambda: "another")
    assert rerun() == EVERY_PROGRAM


def request(*paths, **options):
    return checking.Request(paths=[Path(path) for path in paths], marker=mark, **options)


def test_unsaved_content_neither_uses_nor_displaces_saved_results(rerun, analysed):
    analysed.clear()
    overlay = {Path("features.py").absolute(): b"x = 1"}
    checking.check(request(".", overlay=overlay), use_cache=True)
    assert sorted(analysed) == ["features.py", "train.py"]
    assert rerun() == []


def test_a_process_that_lives_on_keeps_results_in_memory(tree, analysed):
    tree(FILES)
    memory = stores.MemoryStore()
    for code, programs in [(b"learn()", 2), (b"learn()  # Soon.", 0), (b"other()", 2)]:
        analysed.clear()
        overlay = {Path("features.py").absolute(): code}
        report = checking.check(request("features.py", overlay=overlay, memory=memory))
        assert (len(analysed), bool(report.findings)) == (programs, code != b"other()")
    assert not FOLDER.exists()


def test_memory_drops_what_was_least_recently_used(monkeypatch):
    monkeypatch.setattr(limits, "CACHE_IN_MEMORY", 4)
    memory = stores.MemoryStore()
    for key in "aab":
        memory.write(key, b"12")
    memory.read("a")
    memory.write("c", b"34")
    assert [memory.read(key) for key in "abc"] == [b"12", None, b"34"]


def test_a_check_can_leave_out_the_programs_downstream(tree, analysed):
    tree(FILES)
    checking.check(request("features.py", downstream=False))
    assert analysed == ["features.py"]


@pytest.mark.parametrize(
    "damage",
    [lambda old: b"", lambda old: old[:-9], lambda old: old.replace(b'"answers"', b'"answerz"')],
)
def test_damage_is_repaired(rerun, damage):
    for entry in FOLDER.glob("*.json"):
        entry.write_bytes(damage(entry.read_bytes()))
    assert rerun() == EVERY_PROGRAM
    assert rerun() == []


def test_a_folder_that_cannot_be_written_does_no_harm(tree, check, analysed):
    tree(FILES | {"taken": ""})
    assert check(cache_dir=Path("taken/cache")) == check()


def test_a_fault_is_not_kept(rerun, tree):
    tree({"apart.py": "fail()"})
    assert rerun() == rerun() == ["apart.py"]


def test_only_its_own_old_entries_are_cleared(rerun, tree):
    stale, foreign = FOLDER / f"{'0' * 32}.json", FOLDER / "notes.json"
    for file in (stale, foreign):
        file.touch()
        os.utime(file, (0, 0))
    tree({"apart.py": "x = 1"})
    rerun()
    assert (stale.exists(), foreign.exists()) == (False, True)


def test_runs_at_the_same_time_agree(tree, check, analysed):
    tree(FILES)
    expected = check()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: check(cache_dir=FOLDER), range(8))) == [expected] * 8
