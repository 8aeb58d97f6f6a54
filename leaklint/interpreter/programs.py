"""Interpret the top level of one file as a program, within the limits."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from leaklint import limits
from leaklint.dataflow.site import Site
from leaklint.errors import LimitError
from leaklint.interpreter import stdlib  # noqa: F401 (it registers handlers)
from leaklint.interpreter.core import BlindSpot, Interpreter
from leaklint.interpreter.execution import expressions, statements  # noqa: F401 (so do these)
from leaklint.interpreter.execution.imports import Module, execute_cells
from leaklint.interpreter.values.base import NONE, Call, Value
from leaklint.interpreter.values.contents import tables_held
from leaklint.project.configs.files import Problem
from leaklint.project.stages.stage import Stage

if TYPE_CHECKING:
    from leaklint.interpreter.scope import Scope
    from leaklint.source.parsing import Cell
    from leaklint.source.writefile import Script


def run_top_level(interp: Interpreter, cells: list[Cell]) -> None:
    """Run the script once for each command that the project declares for it."""
    declared = interp.project.stages(interp.entry)
    interp.refused.update(declared.problems)
    for stage in declared.stages or [Stage(interp.entry)]:
        if interp.spent > limits.FURTHER_STAGES_FUEL:
            reason = f"{interp.entry.name} takes too long to follow with each of its commands"
            interp.refused.add(Problem(stage.declared_in[0], 1, reason))
            break
        _begin(interp, stage)
        _run_cells(interp, cells)
        bounded(interp, interp.unit, partial(interp.libraries.finish, interp))


def _begin(interp: Interpreter, stage: Stage) -> None:
    interp.stage = stage
    interp.settings_used.update(stage.declared_in)
    for path in interp.takes_arguments - {interp.entry}:
        interp.modules.pop(path, None)


def _run_cells(interp: Interpreter, cells: list[Cell]) -> None:
    module = interp.modules[interp.entry] = Module(interp.entry)
    own = module.begin(interp, "__main__")
    scripts = _script_scopes(interp, cells)
    for cell in cells:
        interp.scope = scripts[cell.script] if cell.script else own
        if not cell.tree.body:
            _pass_foreign_cell(interp, cell)
        for statement in cell.tree.body:
            bounded(interp, Site(cell, statement), partial(interp.execute, [statement]))
    keep(interp, (value for scope in scripts.values() for value in scope.values()))
    interp.scope = own


def _script_scopes(interp: Interpreter, cells: list[Cell]) -> dict[Script, Scope]:
    """Each script that a notebook writes is a program, which shares only files with the rest."""
    scripts = dict.fromkeys(cell.script for cell in cells if cell.script)
    return {script: Module(cells[0].path).begin(interp, "__main__") for script in scripts}


def _pass_foreign_cell(interp: Interpreter, cell: Cell) -> None:
    """Hand data through a cell in another language, such as `%%R -i df -o clean`."""
    magic = re.match(r"%%\w+ .*", cell.text)
    flags = re.findall(r"(?<= )-(-?[io])(?:nput|utput)?[ =]+([\w,]+)", magic[0]) if magic else []
    names = {
        way: [name for flag, listed in flags if flag[-1] == way for name in listed.split(",")]
        for way in "io"
    }
    given = [value for name in names["i"] if (value := interp.scope.find(interp, name))]
    if not (magic and given):
        return
    syntax = ast.Pass(lineno=1, col_offset=0, end_lineno=1, end_col_offset=magic[0].index(" "))
    interp.cell, interp.syntax = cell, syntax
    for name in names["o"]:
        result = interp.libraries.unknown_call(Call(interp, given), NONE)
        interp.scope.bind(interp, name, result)
        message = f"`{name}` comes from a cell that is not Python, and was not analysed"
        remedy = "Check by eye that the cell learns nothing from held-out rows, and ignore this."
        interp.blind_spots.append(BlindSpot(interp.site(), message, remedy, (), result))


def run_other_script(interp: Interpreter, stage: Stage) -> None:
    """Interpret another script of the project during this one, for the files that it writes."""
    module, before = Module(stage.script), dict(interp.modules)
    with interp.at_top_level(interp.scope):
        _begin(interp, stage)
        own, cells = module.begin(interp, "__main__"), interp.project.load(stage.script).cells
        scripts = _script_scopes(interp, cells)
        for cell in cells:
            execute_cells(interp, [cell], scripts[cell.script] if cell.script else own)
        interp.scope = own
        interp.libraries.finish(interp)
    _begin(interp, interp.stage)
    interp.modules.update(before)


def bounded(interp: Interpreter, site: Site, work: Callable[[], object]) -> None:
    """Run one top-level unit of work. If it hits a limit, abandon only that unit."""
    if interp.spent > limits.PROGRAM_FUEL:
        return
    interp.cell, interp.syntax = interp.unit = site
    interp.is_needed = bool(interp.needed) and site.span().place in interp.needed
    most = limits.NEEDED_FUEL if interp.is_needed else limits.STATEMENT_FUEL
    interp.fuel_used = 0
    interp.fuel = min(most, limits.PROGRAM_FUEL - interp.spent)
    interp.heap.begin_statement()
    scope = interp.scope
    try:
        work()
    except (LimitError, RecursionError) as error:
        nested = isinstance(error, RecursionError)
        interp.unfinished[site] = "it is nested too deeply" if nested else str(error)
        interp.begin_top_level(scope)
    interp.spent += interp.fuel_used
    if interp.spent > limits.PROGRAM_FUEL:
        reason = f"the file takes more than {limits.PROGRAM_FUEL:,} steps, so the rest is left out"
        interp.unfinished[site] = reason
    interp.call_caches.clear()


def keep(interp: Interpreter, values: Iterable[Value]) -> None:
    """Record the tainted tables in these values as outputs of the program."""
    interp.graph.kept += (table for value in values for table in tables_held(value) if table.taint)
