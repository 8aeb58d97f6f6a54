"""Select and drop rows by a slice, a mask or an index."""

from __future__ import annotations

from leaklint.dataflow.nodes import Constant, Node
from leaklint.dataflow.origins import origins
from leaklint.dataflow.rows import (
    ONE,
    ORDERINGS,
    ZERO,
    Comparison,
    Cut,
    Interval,
    PartitionKind,
    Rows,
    SymbolicInt,
    within,
)
from leaklint.dataflow.table import Form, Mask, Table, merge_history
from leaklint.interpreter.api import (
    Const,
    Data,
    Interpreter,
    Number,
    Opaque,
    Range,
    Seq,
    Slice,
    Value,
    apply_learned,
    constant,
    is_none,
)
from leaklint.libraries.frames.masks import comparison, mask_of, told_by
from leaklint.libraries.frames.tables import table_of


def is_position(key: Value) -> bool:
    """Whether a key is a single number."""
    if type(key) is Data:
        term = key.content.term
        return isinstance(term, SymbolicInt) and bool(term.counters)
    return type(key) is Number or (type(key) is Const and isinstance(key.value, int))


def _only(key: Value) -> Value:
    """The item of a list that has just one, or else the key itself."""
    if type(key) is Seq and key.content.rest is None and len(key.content.known) == 1:
        return key.content.known[0]
    return key


def take_rows(interp: Interpreter, table: Table, key: Value) -> Table:
    taken = _take(interp, table, key)
    if taken.rows is not table.rows:
        interp.graph.note_cut(taken.rows, interp.site())
    return taken


def _take(interp: Interpreter, table: Table, key: Value) -> Table:
    rows = table.rows
    if rows.keys and type(key) is Const and key.value in rows.keys:
        return table.with_rows(rows.keys[key.value])
    if isinstance(key, Slice):
        return table.with_rows(_sliced(interp, rows, key))
    if is_position(key):
        start = key.as_symbolic()
        stop = None if start == ZERO - ONE else start + ONE
        return table.but(rows=rows.slice(start, stop), per_row=True, mask=None)
    if type(key) is Range and key.stride == ONE:
        return table.with_rows(rows.slice(key.start, key.stop))
    if (span := _listed_range(key)) and span.stop and span.stop.counters:
        return table.with_rows(rows.slice(*span))
    only = _only(key)
    if is_position(only):
        return _take(interp, table, only).but(per_row=False)
    key = only if type(only) is Data else key  # The tuple that np.where gives.
    if (naming := table_of(interp, key)) is not None:
        return _named(interp, table, naming)
    if type(key) is Const and key.value is Ellipsis:
        return table
    narrowed = table.with_rows(rows.narrow(PartitionKind.UNKNOWN, key.key()))
    if type(key) is Const or (isinstance(key, Opaque) and key.generic):
        return narrowed.but(per_row=True)
    return filtered(interp, narrowed, key.history(interp))


def _listed_range(key: Value) -> Interval | None:
    """The bounds of `np.arange(a, b)` or `list(range(a, b))`."""
    if type(key) is Seq and not key.content.known and key.content.rest:
        key = key.content.rest
    elif type(key) is Data and key.content.per_row:
        return None
    term = key.content.term if type(key) is Data and key.content.rows is key.content.base else None
    return term if isinstance(term, Interval) else None


def _sliced(interp: Interpreter, rows: Rows, key: Slice) -> Rows:
    if any(isinstance(constant(bound), str) for bound in (key.start, key.stop)):
        # A slice of labels, such as dates, includes both ends.
        for symbol, bound in ((">=", key.start), ("<=", key.stop)):
            if not is_none(bound):
                rows = rows.take_all(comparison(interp, "index", symbol, bound.key()).cuts)
        return rows
    stride = constant(key.stride)
    if stride in (None, 1):
        return rows.slice(*key.bounds())
    if stride == -1:
        return rows.narrow(PartitionKind.SORTING, key.key())
    every_nth = interp.graph.partition(PartitionKind.RANDOM, (rows, key.stride.key()))
    return rows.take(every_nth.side(key.bounds()[0] or ZERO))


def _named(interp: Interpreter, table: Table, naming: Table) -> Table:
    if naming.form is not Form.INDEX:
        if naming.per_row and naming.mask is None:
            one = table.rows.narrow(PartitionKind.UNKNOWN, naming.columns)
            return table.but(rows=one, per_row=True)
        return masked(interp, table, mask_of(interp, naming), naming)
    taken = table.but(rows=named_rows(table.rows, naming), per_row=naming.per_row, mask=None)
    return taken.but(filtering=merge_history(interp, table.filtering, naming.filtering))


def masked(interp: Interpreter, table: Table, mask: Mask, naming: Table) -> Table:
    taken = table.with_rows(_marked_parts(table.rows, mask) or table.rows.take_all(mask.cuts))
    # A frame as a mask drops no row, and leaves gaps.
    present = (cut.partition.key for cut in mask.cuts if cut.tests_missing and not cut.side)
    tested = (test.subject for test in present if isinstance(test, Comparison))
    complete = table.complete.union(each for each in tested if isinstance(each, Node))
    taken.complete = frozenset() if naming.form is Form.FRAME else complete
    history = naming.columns.node(interp) if naming.columns.taint else None
    return filtered(interp, taken, history, *mask.cuts)


def _marked_parts(rows: Rows, mask: Mask) -> Rows | None:
    """The parts of a concatenation that a marker column selects, as in `df[df.is_train == 1]`."""
    test = mask.cuts[0].partition.key
    column, wanted = (test.subject, test.operand) if isinstance(test, Comparison) else (test, ONE)
    if not rows.joined or len(mask.cuts) > 1 or not isinstance(column, Node):
        return None
    if isinstance(test, Comparison) and test.operator != "==":
        return None
    *_, concatenation = rows.lineage()
    markers = [root for root, _ in origins(column) if isinstance(root, Constant)]
    picked = []
    for part in concatenation.parts:
        values = {each.value for each in markers if each.rows and within(part, each.rows)}
        if len(values) != 1:
            return None
        if (values == {wanted}) == mask.cuts[0].side:
            picked.append(part)
    if not picked:
        return None
    taken = Rows.together(picked).take_all(rows.cuts_since(concatenation))
    return taken.under(rows.conditions_since(concatenation))


def filtered(interp: Interpreter, table: Table, decided_by: Node | None, *cuts: Cut) -> Table:
    """Record the history that decided which rows were kept."""
    node = apply_learned(interp, decided_by, table.rows, "filter", *cuts)
    return table.but(filtering=merge_history(interp, table.filtering, node)) if node else table


def named_rows(rows: Rows, index: Table) -> Rows:
    """The rows that an index picks out of these."""
    if index.base is rows or (index.base is None and within(index.rows, rows)):
        return index.rows
    return _retraced(rows, index.rows, index.base)


def _retraced(rows: Rows, path: Rows, base: Rows | None) -> Rows:
    """Replay on `rows` the cuts that lead from `base` to `path`."""
    lineage = list(path.lineage())
    root = lineage[-1]
    if base not in lineage and root.parts and (base is not None or root.alternatives):
        parts = [_retraced(rows, part, base) for part in root.parts]
        rows = Rows.together(parts, alternatives=root.alternatives)
    cuts = path.cuts_since(base)
    conditions = [each for each in path.conditions_since(base) if each not in rows.conditions]
    cuts = [cut for cut in cuts if base is not None or cut not in rows.cuts]
    return rows.take_all(cuts).under(conditions)


def index_mask(interp: Interpreter, rows: Rows, index: Table) -> Mask:
    """The rows that are in an index, and those that are not."""
    cuts = index.rows.cuts_since(index.base)
    groupings = [n for n, cut in enumerate(cuts) if cut.partition.kind is PartitionKind.GROUPING]
    cuts = [cut for cut in cuts[groupings[-1] + 1 if groupings else 0 :] if cut not in rows.cuts]
    passive = (*ORDERINGS, PartitionKind.COPYING, PartitionKind.DISTINCT, PartitionKind.MEMBER)
    dividing = [cut for cut in cuts if cut.partition.kind not in passive]
    # The last cut of a conjunction represents the whole conjunction.
    if dividing and (len(dividing) == 1 or isinstance(dividing[-1].partition.key, frozenset)):
        opposite = _other_side(dividing[-1])
        if opposite is not None:
            orderings = [cut for cut in cuts if cut.partition.kind in ORDERINGS]
            return Mask((*orderings, *dividing), (*orderings, opposite))
    whole = interp.graph.partition(PartitionKind.UNKNOWN, index.rows)
    return Mask((*dividing, whole.side(True)), (whole.side(False),))


def keyed_mask(interp: Interpreter, key: Table, values: Table) -> Mask:
    """The mask of `key.isin(values)`. If the values are distinct, it never splits a key's rows."""
    mask, rows = index_mask(interp, key.rows, values), values.rows
    once = rows.grouped or any(cut.partition.kind is PartitionKind.DISTINCT for cut in rows.cuts)
    return told_by(interp, key, mask) if once else mask


def _other_side(cut: Cut) -> Cut | None:
    side = cut.side
    if not isinstance(side, Interval):
        return cut.partition.side(not side) if side in (0, 1) else None
    if side.stop is None:
        return cut.partition.side(Interval(ZERO, side.start))
    return cut.partition.side(Interval(side.stop, None)) if side.start == ZERO else None


def without_rows(interp: Interpreter, table: Table, key: Value) -> Table:
    """The table without the rows that `key` selects."""
    only = _only(key)
    if is_position(only) and type(only) is not Const:
        place = only.as_symbolic()  # Each row is left out in turn.
        others = Rows.together([table.rows.slice(None, place), table.rows.slice(place + ONE, None)])
        interp.graph.note_cut(others, interp.site())
        return table.with_rows(others)
    naming = table_of(interp, key)
    if naming is None:
        left = table.with_rows(table.rows.narrow(PartitionKind.CLEANING, key.key()))
        return filtered(interp, left, key.history(interp))
    if naming.term == "index" and naming.base is naming.rows and naming.rows.parent is table.rows:
        # After `reset_index`, a sample's labels are 0 to n, and so name the first n rows.
        left = table.with_rows(table.rows.slice(naming.rows.length, None))
        interp.graph.note_cut(left.rows, interp.site())
        interp.graph.remainders.add(left.rows)
        return left
    by_index = naming.form is Form.INDEX or naming.rows.divided
    mask = naming.mask or (
        index_mask(interp, table.rows, naming) if by_index else mask_of(interp, naming)
    )
    left = masked(interp, table, mask.negated(), naming)
    interp.graph.note_cut(left.rows, interp.site())
    own = naming.rows.cuts - table.rows.cuts
    if any(cut.partition.kind is PartitionKind.RANDOM for cut in own):
        interp.graph.remainders.add(left.rows)
    history = naming.filtering if naming.filtering is not table.filtering else None
    return filtered(interp, left, history, *mask.cuts, *mask.opposite)
