"""Interpret a program, and again for as long as a deferred call turns out to matter."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from leaklint import limits
from leaklint.dataflow.events import Learn, Predict, Split, Train
from leaklint.dataflow.graph import Graph, upstream
from leaklint.dataflow.nodes import Node
from leaklint.dataflow.site import Site
from leaklint.findings import Place
from leaklint.interpreter import programs
from leaklint.interpreter.core import Interpreter
from leaklint.interpreter.uncalled import run_uncalled
from leaklint.interpreter.values.contents import tables_held

if TYPE_CHECKING:
    from leaklint.interpreter.library_models import LibraryModels
    from leaklint.project.project import Project
    from leaklint.source.parsing import Cell

AnyInterpreter = TypeVar("AnyInterpreter", bound=Interpreter)


def interpret(
    libraries: LibraryModels,
    project: Project,
    cells: list[Cell],
    kind: type[AnyInterpreter],
) -> AnyInterpreter:
    def one_pass(needed: set[Place], fuel_in_full: int) -> AnyInterpreter:
        interp = kind(libraries.afresh(), project, cells[0])
        interp.needed, interp.fuel_in_full = needed, fuel_in_full
        programs.run_top_level(interp, cells)
        programs.keep(interp, interp.scope.values())
        run_uncalled(interp)
        return interp

    interp = one_pass(set(), 0)
    if (
        interp.deferred
        and interp.spent < limits.SMALL_PROGRAM_FUEL
        and any(map(interp.graph.all, (Learn, Train, Split)))
    ):
        # It may leak, so take no shortcut.
        interp = one_pass(set(), limits.SMALL_PROGRAM_FUEL)
    while overdue := _overdue(interp):
        again = one_pass(interp.needed.union(overdue), interp.fuel_in_full)
        if not overdue.keys().isdisjoint(unit.span().place for unit in again.unfinished):
            reason = f"its calls in other files take more than {limits.NEEDED_FUEL:,} steps"
            interp.unfinished = dict.fromkeys(overdue.values(), reason) | interp.unfinished
            break
        interp = again
    return interp


def _overdue(interp: Interpreter) -> dict[Place, Site]:
    """The units with a deferred call that took or gave something which was split or modelled."""
    modelled = _modelled(interp.graph) if interp.deferred else set()
    if not modelled:
        return {}
    values = {value for each in interp.deferred for value in each.values}
    telling = {v for v in values if any(modelled.intersection(t.nodes) for t in tables_held(v))}
    units = [each.within for each in interp.deferred if not telling.isdisjoint(each.values)]
    return {unit.span().place: unit for unit in dict.fromkeys(units)}


def _modelled(graph: Graph) -> set[Node]:
    """What leads to a split, a model or a named part, in a program that may hold rows out."""
    tables = [table for split in graph.all(Split) for table in split.tables]
    if tables or any(map(_may_evaluate, graph.all(Predict))):
        tables += (train.reads for train in graph.all(Train))
        tables += (predict.features for predict in graph.all(Predict))
    named = [
        each
        for each in graph.named
        if each.table.rows.provenance in ("table", "example", "parameter")
        and (each.table.rows.divided or each.table.rows in graph.read_at)
    ]
    if len({each.purpose for each in named}) > 1:
        tables += (each.table for each in named)
    return set(upstream(node for table in tables for node in table.nodes))


def _may_evaluate(predict: Predict) -> bool:
    """Whether the rows are more than what a class's `fit` and `predict` were each tried on."""
    sources = predict.rows.sources
    was_read = any(each.provenance in ("table", "example") for each in sources)
    trained = {train.rows for train in predict.trains} - {predict.rows}
    return any(was_read or rows.sources & sources for rows in trained)
