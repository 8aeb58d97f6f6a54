"""Every case on every page, and proof that the harness notices a wrong answer."""

import pytest

from .judge import mistakes
from .reader import all_cases, read_cases

LEAK = "X = StandardScaler().fit_transform(X){}\ntrain_test_split(X, y){}\n"


@pytest.mark.parametrize("case", all_cases(), ids=lambda case: case.name)
def test_case(case):
    assert mistakes(case) == []


def case_of(folder, code, language="python"):
    page = folder / "page.md"
    page.write_text(f"## title\n```{language}\n{code}```\n")
    (case,) = read_cases(page)
    return case


@pytest.mark.parametrize("language", ["python", "notebook"])
@pytest.mark.parametrize(
    ("at_fit", "at_split", "complaints"),
    [
        ("  # expect: LK001", "", []),
        ("  # expect: LK004|LK001", "", []),
        ("", "", ["unexpected LK001"]),
        ("  # expect: LK002", "", ["unexpected LK001", "no LK002"]),
        ("", "  # expect: LK001", ["unexpected LK001", "no LK001"]),
        ("  # expect: LK001 LK002", "", ["no LK002"]),
    ],
)
def test_markers_must_match_exactly(tmp_path, language, at_fit, at_split, complaints):
    case = case_of(tmp_path, LEAK.format(at_fit, at_split), language)
    assert [mistake.partition(" at ")[0] for mistake in mistakes(case)] == complaints


def test_a_misspelt_marker_is_refused(tmp_path):
    with pytest.raises(ValueError, match="malformed"):
        case_of(tmp_path, LEAK.format("  # expect LK001", ""))
