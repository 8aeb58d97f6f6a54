import ast
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from leaklint.findings import Finding, TraceStep
from leaklint.fix.marking import mark
from leaklint.project.discovery import discover
from leaklint.run.result import ProgramResult
from leaklint.run.runner import run
from leaklint.run.stores import FolderStore
from leaklint.settings.declarations import Declarations


@pytest.fixture
def check():
    def check(*paths, declarations=None, cache_dir=None, **options):
        if cache_dir:
            options["store"] = FolderStore(cache_dir)
        files = discover([Path(path) for path in paths or "."], root=Path.cwd())
        return run(files, declarations or Declarations(), marker=mark, **options)

    return check


@pytest.fixture
def analysed(monkeypatch):
    """Puts a toy in the interpreter's place, and lists the programs that it is run on.

    The toy follows imports and `read("file")`. Each `learn()` that it passes is a leak for each
    `split()`, or, with an argument, a leak only if no program has `call()` with that argument.
    """
    programs = []

    def calls(source, project, seen):
        seen.add(source.path)
        for cell in source.cells:
            for node in ast.walk(cell.tree):
                others = []
                match node:
                    case ast.Import([alias]):
                        others = [project.resolve(source.path, alias.name)]
                    case ast.Call(ast.Name("read"), [ast.Constant(name)]):
                        others = project.writers(source.path, name)
                    case ast.Call(ast.Name(name), arguments):
                        span = cell.span(node.lineno, node.col_offset, node.lineno, 0)
                        place = {"path": span.path, "line": span.line, "column": span.column}
                        yield name, place, arguments and (ast.unparse(arguments[0]), None, 1)
                for other in others:
                    if other and other not in seen:
                        yield from calls(project.load(other), project, seen)

    def has_code(source, project, declarations):
        return any(cell.tree.body for cell in source.cells)

    def analyse(source, project, declarations, mark):
        programs.append(source.path.name)
        made = list(calls(source, project, set()))
        if any(name == "fail" for name, _, _ in made):
            raise KeyError("lost")
        leak = {"rule": "LK001", "name": "fit-before-split", "level": "error", "message": "é"}
        leaks = [
            (owner, Finding(**at, **leak, trace=(TraceStep(**cut, role="split", label=""),)))
            for first, at, owner in made
            for second, cut, _ in made
            if (first, second) == ("learn", "split")
        ]
        result = ProgramResult(
            findings=tuple(finding for owner, finding in leaks if not owner),
            called=frozenset(owner for name, _, owner in made if name == "call"),
            if_uncalled=tuple((owner, finding) for owner, finding in leaks if owner),
        )
        return result, None

    monkeypatch.setitem(sys.modules, "leaklint.run.analysis", SimpleNamespace(analyse=analyse))
    monkeypatch.setattr("leaklint.project.relevance.may_hold_rows_out", has_code)
    return programs
