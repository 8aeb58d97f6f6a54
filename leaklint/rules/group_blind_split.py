"""LK011: a split ignores the groups that the settings or the code name."""

import re
from collections.abc import Iterator
from functools import partial

from leaklint.dataflow.events import Split
from leaklint.dataflow.nodes import Kind
from leaklint.dataflow.origins import name_of, origins
from leaklint.dataflow.rows import PartitionKind, Rows, overlap
from leaklint.dataflow.site import Site, calls_in
from leaklint.leakage.boundary import in_runs_of
from leaklint.leakage.violations import Explanation, Program, TraceSite, Violation

_SUBJECT = re.compile(
    r"(patient|subject|speaker|session|participant)[ _]?(id|no|nbr|number)?", re.I
)
_REMEDY = "Keep each group on one side: use `GroupKFold` or `GroupShuffleSplit`, or split the ids."


def check(program: Program) -> Iterator[Violation]:
    splits = program.graph.all(Split)
    # A call shared by several splitters must pass `groups` if any of them uses it.
    grouped_sites = {split.site for split in splits if split.grouped}
    for split in splits:
        if not split.grouped and split.groups and split.site in grouped_sites:
            continue
        if split.grouped is not None and split.rows and not _one_row_each(split.rows):
            if fault := _fault(program, split, split.rows):
                message, shown_at = fault
                yield _report(split.site, f"`{split.what}` {message}", shown_at, split)
    for boundary in program.boundaries.all if program.declarations.groups else ():
        blind = [cut.partition for cut in boundary.blind_cuts]
        by_group = any(each.of_groups or each in program.graph.deciding_column for each in blind)
        if blind and not by_group and not _one_row_each(boundary.held):
            if group := _declared_group(program, boundary.held):
                message = f"this split ignores `{group}`, which the settings name as a group"
                yield _report(boundary.site, message, None, None)


def _fault(program: Program, split: Split, rows: Rows) -> tuple[str, Site | None] | None:
    """What a library's split does wrong, and the place that shows the groups if there is one."""
    declared = _declared_group(program, rows)
    if split.grouped:
        column = split.groups and split.groups.columns.only
        used = name_of(column) if column else None
        if declared and used and used not in program.declarations.groups:
            return f"keeps `{used}` apart, but the settings name `{declared}` as the group", None
        return None
    if split.groups is not None and split.groups.rows.provenance != "parameter":
        return "is given `groups`, but splits without regard to them", None
    if declared:
        return f"ignores `{declared}`, which the settings name as a group", None
    return None if split.tables[0].by else _evidence(program, split, rows)


def _one_row_each(rows: Rows) -> bool:
    """Whether each row is a whole group already."""
    keys = [cut.partition.key for cut in rows.cuts if cut.partition.kind is PartitionKind.DISTINCT]
    return rows.grouped or any(
        isinstance(key, tuple) and len(key) == 1 and name_of(key[0]) for key in keys
    )


def _declared_group(program: Program, rows: Rows) -> str | None:
    """The group that the settings name, if these rows come from a table that has it."""
    groups = program.declarations.groups
    if not groups:
        return None
    kinds = Kind.COLUMN, Kind.ASSIGN
    seen = [node for node in program.graph.nodes if node.kind in kinds and node.label in groups]
    for node in seen:
        holders = [node.rows] if node.rows else [root.rows for root, _ in origins(node)]
        if any(holder and holder.sources & rows.sources for holder in holders):
            return str(node.label)
    # A table that is read from a file may have the column, unless it is seen in another table.
    from_file = any(source.provenance != "example" for source in rows.sources)
    return groups[0] if from_file and not seen else None


def _evidence(program: Program, split: Split, rows: Rows) -> tuple[str, Site] | None:
    if not (split.shuffled or split.folds) or split.ordered:
        return None
    rows = in_runs_of(rows, split)
    for other in program.graph.all(Split):
        if other.grouped and other.rows and overlap(rows, in_runs_of(other.rows, other)):
            if calls_in(other.stack)[:1] == calls_in(split.stack)[:1] or not _in_uncalled(other):
                message = f"ignores the groups that `{other.what}` keeps apart in the same rows"
                return message, other.site
    for key, grouped in program.graph.grouped_by:
        name = name_of(key)
        if name and _SUBJECT.fullmatch(name) and overlap(rows, grouped):
            return f"ignores `{name}`, so one group's rows can fall on both sides", key.site
    return None


def _in_uncalled(split: Split) -> bool:
    return any(site.callee() is None for site in calls_in(split.stack)[:1])


def _report(site: Site, message: str, groups: Site | None, split: Split | None) -> Violation:
    trace = [TraceSite(site, "split", "groups fall on both sides")]
    trace += [TraceSite(groups, "note", "the groups")] if groups else []
    return Violation(site, partial(Explanation, message, _REMEDY, trace), node=split)
