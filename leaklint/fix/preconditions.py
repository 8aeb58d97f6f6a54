"""Whether a call can have a fix, as far as that shows without observing a run."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from leaklint.dataflow.events import Learn
from leaklint.dataflow.graph import Graph, upstream
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.rows import PartitionKind
from leaklint.dataflow.site import Site, calls_in
from leaklint.fix.refusal import FIXED_RULES, NO_FIX_FOR_RULE, NoFix
from leaklint.fix.steps import Step, rows_cut, step_of
from leaklint.fix.syntax import callee, overwrites, packages_of
from leaklint.leakage.boundary import Boundary
from leaklint.leakage.violations import Violation
from leaklint.settings.selection import Rule
from leaklint.source.parsing import Cell

Paths = Sequence[tuple[Rule, Violation]]
"""The leaks through one call, the surest first."""
OTHER_FRAMES = {"polars", "pyspark", "dask", "cudf", "cuml", "h2o", "vaex", "xarray", "ibis"}
_SETS_COPY = re.compile(r"\bcopy\s*=")
_CUTS = (PartitionKind.RANDOM, PartitionKind.ORDER, PartitionKind.POSITION)


def require_possible(paths: Paths) -> Learn:
    """The step, unless it certainly has no fix."""
    rule, first = paths[0]
    if rule.code not in FIXED_RULES:
        raise NoFix(NO_FIX_FOR_RULE)
    # Whether anyone reads an inner score decides if a leak matters, and not if it is one.
    if any(each.kind != "inner-holdout" for each in first.assumptions):
        raise NoFix("the finding rests on a guess")
    step, learn, cell = step_of(first.node), first.node, first.site.cell
    assert isinstance(learn, Learn)
    if cell.is_marimo:
        raise NoFix("marimo lets only one cell assign a variable, so its cells are not edited")
    line = first.site.syntax.lineno
    if (chunk := cell.chunk_at(line)) and chunk.margin(line):
        raise NoFix(f"line {line} stands in text, or in an indented or commented cell")
    is_folded = any(is_above_folds(learn, each.boundary) for _, each in paths)
    if is_folded and step not in (Step.FIT, Step.SAMPLER):
        raise NoFix(
            "each fold would need its own statistic, and a pipeline takes only transformers"
        )
    return learn


def is_above_folds(learn: Learn, boundary: Boundary | None) -> bool:
    return bool(boundary and boundary.folds and not boundary.comes_before(learn))


def is_likely(paths: Paths, graph: Graph) -> bool:
    """Whether the step is of a kind that usually has a fix. Raises `NoFix`."""
    learn = require_possible(paths)
    step, runs = step_of(learn), {each.rows for each in graph.all(Learn) if each.site == learn.site}
    has_lookups = step is Step.TABLE and learn.site.callee() == "value_counts"
    if len(runs) > 1 or has_lookups or step is Step.BINS:
        return False
    if learn.learns == "categories" and learn.what != "LabelEncoder":
        return False
    sites = [learn.site, *filter(None, map(graph.read_at.get, learn.rows.sources))]
    cells = {cell for each in sites for cell in _and_above(each.cell)}
    ran = [*sites, *calls_in(learn.stack)]
    if any(_imports_other_frames(cell) or _turns_copy_off(cell, learn.what, ran) for cell in cells):
        return False
    return all(_is_near(learn, rule.code, each.boundary) for rule, each in paths)


def _and_above(cell: Cell | None) -> Iterator[Cell]:
    while cell:
        yield cell
        cell = cell.above


def _imports_other_frames(cell: Cell) -> bool:
    return any(OTHER_FRAMES.intersection(packages_of(each)) for each in cell.tree.body)


def _turns_copy_off(cell: Cell, class_name: str, ran: list[Site]) -> bool:
    """It reads only functions that hold one of these sites: the cache ignores edits to others."""
    lines = [each.syntax.lineno for each in ran if each.cell is cell]
    nodes: list[ast.AST] = [cell.tree] if _SETS_COPY.search(cell.text) else []
    for node in nodes:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            if not any(node.lineno <= line <= (node.end_lineno or 0) for line in lines):
                continue
        nodes += ast.iter_child_nodes(node)
    return any(callee(each) == class_name and overwrites(each) for each in nodes)


def _is_near(learn: Learn, rule: str, boundary: Boundary | None) -> bool:
    """Whether the step is in the function of the split, with little but cuts between them."""
    if boundary is None or learn.stack != boundary.stack:
        return rule == "LK006" and learn.stack is None
    if rule == "LK006":
        return True
    if boundary.split and boundary.split.inner:
        return False
    if boundary.folds and learn.learns == "columns" and learn.site.callee() == "fit":
        return False  # A selector's choice is mostly read from its scores, and not applied by it.
    if boundary.folds and learn.learns == "copies" and boundary.site.callee() == "split":
        return False
    if boundary.folds or learn.learns == "copies":
        tables = boundary.split.tables[:1] if boundary.split else ()
        passed = upstream((node for each in tables for node in each.nodes), learn.taint)
        return not any(node.kind is Kind.ASSIGN and node.serial > learn.serial for node in passed)
    whole = rows_cut(learn, boundary.training)
    shared = (boundary.training.cuts & boundary.held.cuts) - whole.cuts
    return all(cut.partition.kind in _CUTS for cut in shared)
