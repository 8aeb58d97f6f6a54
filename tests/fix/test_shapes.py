"""Each kind of fix, read as text and run for real."""

import pytest
from oracle import data
from oracle.execution import run
from oracle.judge import judge

from .support import PRELUDE, body, cases, fixed

FIXES, REFUSALS = cases("fixes.md"), cases("refusals.md")


def each(found):
    return pytest.mark.parametrize("case", found, ids=lambda case: case.title)


@each(FIXES)
def test_the_fix_is_announced_and_reads_as_expected(case):
    findings, result = fixed(PRELUDE + case.side("-"))
    assert findings and all(finding.fixable for finding in findings)
    assert body(result.after.decode()) == case.side("+")
    assert (result.fixed, result.refusals) == (len(findings), [])
    assert fixed(result.after.decode())[0] == []


@each(FIXES)
def test_the_program_leaks_before_its_fix_and_not_after(case):
    leaky = PRELUDE + case.side("-")
    mended = fixed(leaky)[1].after.decode()
    assert judge(leaky).shown
    assert not judge(mended).shown
    assert run(mended, data.table(0))


@each(REFUSALS)
def test_what_is_not_proved_is_left_alone_with_a_reason(case):
    findings, result = fixed(PRELUDE + case.block)
    assert not any(finding.fixable for finding in findings)
    assert result.after == result.before
    assert result.refusals[0][1] == case.note
