"""Chooses the fix for a step, and proves it on the graph of the result."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from leaklint import limits
from leaklint.dataflow.events import Learn
from leaklint.dataflow.graph import Graph, upstream
from leaklint.dataflow.rows import disjoint
from leaklint.dataflow.site import Site
from leaklint.findings import Finding
from leaklint.fix import fold_loops, moving, narrowing, pipelines, refits
from leaklint.fix.case import Case
from leaklint.fix.observing import Observer
from leaklint.fix.plan import Plan, Rewritten
from leaklint.fix.preconditions import OTHER_FRAMES, Paths, is_above_folds, require_possible
from leaklint.fix.refusal import FIXED_RULES, NO_FIX_FOR_RULE, NoFix
from leaklint.fix.steps import DIVIDING, Step
from leaklint.fix.syntax import Code, callee
from leaklint.leakage.boundaries import Boundaries
from leaklint.leakage.boundary import Boundary
from leaklint.source.parsing import SourceFile
from leaklint.source.runs import is_inline_run
from leaklint.source.writefile import Script


@dataclass
class Version:
    """One content of the file, and a run of it as a program."""

    content: bytes
    source: SourceFile
    run: Observer
    found: list[tuple[Finding, Paths]]
    codes: dict[Script | None, Code] = field(default_factory=dict)


Revise = Callable[[Version, Mapping[int | None, Rewritten]], Version]


class Fix(NamedTuple):
    result: Version
    exposed: set[str]


def fixes(
    version: Version, finding: Finding, revise: Revise, *, is_moved: bool
) -> Iterator[Callable[[], Fix]]:
    """The ways to try, the most readable first. Each raises `NoFix` or gives a proved result."""
    own = (p for f, p in version.found if (f.place, f.rule) == (finding.place, finding.rule))
    paths = next(own, None)
    if finding.rule not in FIXED_RULES:
        raise NoFix(NO_FIX_FOR_RULE)
    if paths is None:
        raise NoFix("the rows are held out in another file, or may be reordered on their way")
    case = _case(version, paths)
    case.require_no_lower_bound()
    for way in _ways(case, paths):
        if not is_moved or way.func is moving.transform_each_part:
            yield partial(_carry_out, version, case, way, revise)


def _case(version: Version, paths: Paths) -> Case:
    learn, source = require_possible(paths), version.source
    if source.problems:
        raise NoFix("a cell could not be read, and it may use the same variables")
    script, call = learn.site.cell.script, learn.site.syntax
    if script not in version.codes:
        version.codes[script] = Code([cell for cell in source.cells if cell.script == script])
    code = version.codes[script]
    if call not in code.cell:
        raise NoFix("the step is written in a string")
    # Databricks and the PySpark shell provide `spark` without an import.
    if OTHER_FRAMES & version.run.packages or code.names.get("spark"):
        raise NoFix("the program uses other frames than those of pandas")
    for node, _ in code.imports.get("*", ()):
        if is_inline_run(node) and code.order(node) > code.order(call):
            raise NoFix(f"{code.place(node)} runs another file, which may use the same variables")
    boundaries = [
        each.boundary for rule, each in paths if each.boundary and rule.code in FIXED_RULES
    ]
    return Case(code, version.run, learn, boundaries)


def _ways(case: Case, paths: Paths) -> Iterator[partial[None]]:
    if paths[0][0].code == "LK006":
        yield partial(refits.use_training)
        return
    folded = [each for each in case.boundaries if is_above_folds(case.learn, each)]
    # Folds of all the step's rows come first: they could not be told from rows cut out of those.
    first = [each for each in folded if each.split and each.split.rows is case.learn.rows]
    plain = [] if first else [each for each in case.boundaries if each not in folded]
    loops = [each for each in first or folded if callee(each.site.syntax) == "split"]
    if case.step is Step.SAMPLER and plain:
        yield partial(moving.resample_training_part, boundary=plain[0])
    elif plain:
        if case.step is Step.FIT:
            yield partial(moving.transform_each_part, boundary=plain[0])
        if plain[0].comes_before(case.learn):
            yield partial(refits.read_training_table)
        yield partial(narrowing.narrow, boundary=plain[0])
    elif loops:
        yield partial(fold_loops.into_loop, boundary=loops[0])
    else:
        yield partial(pipelines.into_pipelines, boundaries=first or folded)


def _carry_out(
    version: Version, case: Case, way: Callable[[Plan, Case], None], revise: Revise
) -> Fix:
    """Edit until the step leaks no more. Rows that are cut twice take several plans."""
    held = {_outline(each) for each in case.boundaries}
    is_refit = getattr(way, "func", None) is refits.use_training
    exposed: set[str] = set()
    steps: set[Site] = set()
    for _ in range(limits.FIX_ROUNDS):
        plan = Plan(case.code, version.run)
        way(plan, case)
        exposed |= plan.exposed
        _require_not_imported(version.source, case.learn.site.cell.script, plan.exposed)
        cells, own = plan.cells(), case.learn.site
        version = revise(version, cells)
        graph = version.run.graph
        steps = _written(graph, cells, plan.steps) | _followed(graph, cells, steps)
        watched = steps | _followed(graph, cells, {own})
        leaking = [paths for _, paths in version.found if paths[0][1].site in watched]
        if is_refit or not leaking:
            _prove(graph, steps, held)
            return Fix(version, exposed)
        case = _case(version, leaking[0])
        steps.discard(case.learn.site)
        held |= {_outline(each) for each in case.boundaries}
        *_, way = _ways(case, leaking[0])
    raise NoFix("the rows are held out in too many ways")


def _require_not_imported(source: SourceFile, script: Script | None, names: set[str]) -> None:
    """The cells of a notebook can import a script that it writes."""
    others = "\n".join(cell.text for cell in source.cells if cell.script != script)
    imported = re.findall(r"\w+", " ".join(re.findall(r"\b(?:from|import) .*", others)))
    used = names & set(re.findall(r"\w+", others))
    if script and used and not set(script.parts).isdisjoint(imported):
        raise NoFix(f"another cell may import `{min(used)}`, which the fix would change")


def _origin(site: Site, cells: Mapping[int | None, Rewritten]) -> int | None:
    """The line that a site had before some edits. None if they wrote it."""
    edited, line = cells.get(site.cell.number), site.syntax.lineno
    return edited.origins[line - 1] if edited and line <= len(edited.origins) else line


def _written(graph: Graph, cells: Mapping[int | None, Rewritten], codes: set[str]) -> set[Site]:
    """The steps that a plan has named. The same code may also stand where it changed nothing."""
    sites = {each.site for each in graph.all(Learn) if each.site.code() in codes}
    touched = {each for each in sites if _origin(each, cells) is None}
    return touched | {s for s in sites if s.code() not in {each.code() for each in touched}}


def _followed(graph: Graph, cells: Mapping[int | None, Rewritten], old: set[Site]) -> set[Site]:
    """Where some steps are after the edits."""
    known = {(s.cell.number, line, s.code()) for s in old for line in (s.syntax.lineno, None)}
    sites = {each.site for each in graph.all(Learn)} if old else ()
    return {s for s in sites if (s.cell.number, _origin(s, cells), s.code()) in known}


def _outline(boundary: Boundary) -> Hashable:
    """Equal for the same held-out rows in two versions of a program."""
    cuts = (cut for cut in boundary.held.cuts if cut.partition.kind in DIVIDING)
    return frozenset(each.label for each in boundary.held.sources), boundary.folds, len(list(cuts))


def _prove(graph: Graph, steps: set[Site], held: set[Hashable]) -> None:
    """A finding also goes away if its rows are no longer known, which proves nothing."""
    learns = [each for each in graph.all(Learn) if each.site in steps]
    bits = 0
    for each in learns:
        bits |= graph.taint_of(each)
    proved = set()
    for boundary in Boundaries(graph).all:
        if _outline(boundary) not in held:
            continue
        reached = set(upstream((node for use in boundary.uses for node in use.table.nodes), bits))
        copied = {cut.partition.key for cut in boundary.training.cuts}
        feeding = [each for each in learns if each in reached or each in copied]
        if not all(disjoint(each.rows, boundary.held) for each in feeding):
            raise NoFix("the rewritten step could not be shown to avoid the held-out rows")
        proved |= {_outline(boundary)} if feeding else set()
    if proved != held:
        raise NoFix("the rewritten step could not be shown to avoid the held-out rows")
