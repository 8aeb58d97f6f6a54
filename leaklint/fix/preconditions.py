"""Whether a call can have a fix, as far as that shows without observing a run."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from leaklint.dataflow.events import Learn
from leaklint.dataflow.graph import Graph, upstream
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.rows import PartitionKind
from leaklint.fix.refusal import FIXED_RULES, NO_FIX_FOR_RULE, NoFix
from leaklint.fix.steps import Step, rows_cut, step_of
from leaklint.fix.syntax import packages_of
from leaklint.leakage.boundary import Boundary
from leaklint.leakage.violations import Violation
from leaklint.settings.selection import Rule
from leaklint.source.parsing import Cell

Paths = Sequence[tuple[Rule, Violation]]
"""The leaks through one call, the surest first."""
OTHER_FRAMES = {"polars", "pyspark", "dask", "cudf", "cuml", "h2o", "vaex", "xarray", "ibis"}
_HAS_OTHER_FRAMES: WeakKeyDictionary[ast.Module, bool] = WeakKeyDictionary()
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
    step, here = step_of(learn), graph.learned_at[graph.taint_of(learn).bit_length()]
    runs = {each.rows for each in here if type(each) is Learn}
    has_lookups = step is Step.TABLE and learn.site.callee() == "value_counts"
    if len(runs) > 1 or has_lookups or step is Step.BINS:
        return False
    if learn.learns == "categories" and learn.what != "LabelEncoder":
        return False
    sites = [learn.site, *filter(None, map(graph.read_at.get, learn.rows.sources))]
    cells = {cell for each in sites for cell in _and_above(each.cell)}
    if learn.overwrites or any(map(_imports_other_frames, cells)):
        return False
    return all(_is_near(learn, rule.code, each.boundary) for rule, each in paths)


def _and_above(cell: Cell | None) -> Iterator[Cell]:
    while cell:
        yield cell
        cell = cell.above


def _imports_other_frames(cell: Cell) -> bool:
    if cell.tree not in _HAS_OTHER_FRAMES:  # It is asked for each finding.
        imported = (package for each in cell.tree.body for package in packages_of(each))
        _HAS_OTHER_FRAMES[cell.tree] = not OTHER_FRAMES.isdisjoint(imported)
    return _HAS_OTHER_FRAMES[cell.tree]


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
