"""Lint a case and compare the findings with its markers."""

from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import leaklint

from .reader import Case


def mistakes(case: Case) -> list[str]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        case.write(folder)
        with chdir(folder):
            findings = leaklint.check_paths(case.targets, cache=False)

    wrong, missing = [], list(case.expected)
    for found in findings:
        place = found.path, found.cell, found.line
        if wanted := [one for one in missing if one[:3] == place and found.rule in one.rules]:
            missing.remove(wanted[0])
        else:
            wrong.append(f"unexpected {found.rule} at {_place(*place)} `{found.source.strip()}`")
    return wrong + [f"no {'|'.join(one.rules)} at {_place(*one[:3])}" for one in missing]


def _place(path: str, cell: int | None, line: int) -> str:
    return f"{path}:{line}" if cell is None else f"{path}:cell {cell}:{line}"
