"""The worked examples run, flatter their score when they leak, and are linted to the line."""

import runpy
from pathlib import Path

import pytest

import leaklint

FIXTURES = Path(__file__).parent.parent / "fixtures"
LEAKS = {
    "demo": [(19, "LK002"), (20, "LK001")],
    "clinical": [(37, "LK007"), (44, "LK005")],
    "wake_word": [(30, "LK002"), (31, "LK001"), (34, "LK011")],
}


def lint(path):
    return [(finding.line, finding.rule) for finding in leaklint.check_paths([path])]


@pytest.mark.parametrize("example", LEAKS)
def test_the_leaky_version_is_reported(example):
    assert lint(FIXTURES / example / "leaky.py") == LEAKS[example]


@pytest.mark.parametrize("example", LEAKS)
def test_the_correct_version_is_quiet(example):
    assert lint(FIXTURES / example / "correct.py") == []


@pytest.mark.parametrize(
    ("example", "leaky", "correct"),
    [("demo", 11.8, 14.7), ("clinical", 0.88, 0.80), ("wake_word", 0.93, 0.56)],
)
def test_both_versions_print_the_scores_in_the_readme(example, leaky, correct, capsys):
    for version, expected in (("leaky", leaky), ("correct", correct)):
        runpy.run_path(str(FIXTURES / example / f"{version}.py"))
        assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(expected, rel=0.02)
