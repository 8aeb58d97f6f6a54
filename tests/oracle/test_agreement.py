"""leaklint agrees with execution, whatever form a program takes."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings

import leaklint

from . import rewrites
from .comparison import compare, lint
from .generator import numbered_program, programs

BATCH = 150


@pytest.mark.parametrize("number", range(BATCH))
def test_leaklint_agrees_with_the_run(number):
    comparison = compare(numbered_program(0, number))
    assert comparison.agrees, comparison.annotated()


def rules(findings):
    # A set, because findings on one line merge and a rewrite may join or part lines.
    return {finding.rule for finding in findings}


def lint_modules(source):
    with TemporaryDirectory() as folder:
        for name, text in rewrites.in_modules(source).items():
            Path(folder, name).write_text(text, encoding="utf-8")
        return leaklint.check_paths([folder])


FORMS = {
    "renamed": lambda source: lint(rewrites.renamed(source)),
    "function": lambda source: lint(rewrites.in_a_function(source)),
    "modules": lint_modules,
    "notebook": lambda source: lint(rewrites.as_a_notebook(source), "a.ipynb"),
}


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(source=programs())
def test_the_form_of_a_program_does_not_change_the_findings(form, source):
    assert rules(FORMS[form](source)) == rules(lint(source))
