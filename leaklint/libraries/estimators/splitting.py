"""Train/test splits: `train_test_split`, `randomSplit` and user-declared splitters."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from leaklint.dataflow.columns import Columns, Position
from leaklint.dataflow.events import Split
from leaklint.dataflow.nodes import Kind, Tag
from leaklint.dataflow.roles import Purpose, names_outcome, purpose_in
from leaklint.dataflow.rows import Partition, PartitionKind, Seed
from leaklint.dataflow.table import Form, Table
from leaklint.findings import Assumption
from leaklint.interpreter.api import (
    Call,
    Const,
    Data,
    Interpreter,
    Value,
    constant,
    dict_of,
    list_of,
)
from leaklint.libraries.frames.column_keys import drop_columns, take_columns
from leaklint.libraries.frames.row_keys import take_rows
from leaklint.libraries.frames.tables import as_table, has_rows, table_of
from leaklint.libraries.handlers import function, method
from leaklint.libraries.state import model_state


def split(
    interp: Interpreter,
    given: Sequence[Table | None],
    what: str,
    settings: Hashable,
    seed: Value | None = None,
    *,
    sides: int = 2,
    shuffled: bool = True,
    folds: bool = False,
    ordered: bool = False,
    predefined: bool = False,
    grouped: bool | None = False,
    groups: Table | None = None,
) -> Partition:
    """Record a split. Equal rows, seed and settings make the same split."""
    tables = [table for table in given if table]
    seed_key = None if seed is None or not shuffled else Seed(seed.key(), what)
    draw = (seed_key or interp.site()) if shuffled else None
    # Every row is held out by some fold, so folds overlap any subset as a random split does.
    is_random = shuffled or folds or tables[0].rows.shuffled
    kind = PartitionKind.RANDOM if is_random and not predefined else PartitionKind.ORDER
    partition = interp.graph.partition(kind, (what, draw, settings, tables[0].rows), seed_key)
    if grouped and groups and groups.columns.only:
        interp.graph.deciding_column[partition] = groups.columns.only
    parents = tuple(node for table in tables for node in table.nodes)
    for table in tables:
        interp.graph.used |= table.taint
    node = Split(
        Kind.SPLIT,
        interp.site(),
        parents,
        tables[0].rows,
        partition=partition,
        tables=tuple(tables),
        what=what,
        sides=sides,
        shuffled=shuffled or tables[0].rows.shuffled,
        folds=folds,
        ordered=ordered,
        grouped=grouped,
        groups=groups,
    )
    interp.add(node)
    return partition


def side(table: Table, partition: Partition, number: int) -> Table:
    return table.but(rows=table.rows.take(partition.side(number)), term=None, mask=None)


def both_sides(tables: Sequence[Table], partition: Partition) -> list[Data]:
    """The training and the held-out part of each table, in the order of `train_test_split`."""
    return [Data(side(table, partition, number)) for table in tables for number in (0, 1)]


def _share(call: Call, position: int | None = None) -> Hashable:
    """A key for the held-out size, as a fraction or a number of rows."""
    test, train = call.get(position, "test_size"), call.get(None, "train_size")
    if test is None and isinstance(share := constant(train, 0.75), float):
        return Const(1 - share).key()
    return test.key() if test else ("train", train and train.key())


@function("sklearn", "train_test_split")
def train_test_split(call: Call, name: str) -> Value:
    interp = call.interp
    given = [*call.args, *filter(None, (call.get(None, key) for key in "Xy"))]  # Older cuML's.
    tables = [as_table(interp, value) for value in given or call.values[-1:]]
    if len(given) == 2 and isinstance(constant(given[1]), str):  # It names the outcome's column.
        tables = [choose(interp, tables[0], given[1]) for choose in (drop_columns, take_columns)]
    if not tables:
        return interp.unknown()
    stratify = call.get(None, "stratify")
    strata = table_of(interp, stratify)
    settings = _share(call), stratify and (strata.columns.only if strata else True)
    shuffled = call.constant(None, "shuffle", default=True) is not False
    seed = call.get(None, "random_state")
    partition = split(interp, tables, name, settings, seed, shuffled=shuffled)
    return list_of(both_sides(tables, partition))


@function("sklearn", "_safe_indexing")
def _safe_indexing(call: Call, name: str) -> Value:
    table = as_table(call.interp, call.get(0, "X"))
    take = take_rows if call.constant(None, "axis", default=0) == 0 else take_columns
    return Data(take(call.interp, table, call.argument(1, "indices")))


def declared_split(call: Call, name: str) -> Value:
    """A splitter declared in the settings. It may well respect groups and time order."""
    interp = call.interp
    given = [value for value in call.values if has_rows(value)] or call.values[:1]
    tables = [as_table(interp, value) for value in given]
    if not tables:
        return interp.unknown()
    settings = tuple(value.key() for value in call.values if type(value) is Const)
    partition = split(interp, tables, name, settings, shuffled=False, grouped=None)
    return list_of(both_sides(tables, partition))


@method("train_test_split")
def _split_data_set(call: Call, data: Data, name: str) -> Value:
    table = data.content
    if has_rows(call.get(0)):
        return train_test_split(call, name)  # The receiver is an unresolved module.
    # Hugging Face's shuffles and gives a dictionary. Ray's does neither.
    in_ray = not model_state(call.interp).in_ray.isdisjoint(table.rows.lineage())
    shuffled = call.constant(None, "shuffle", default=not in_ray) is not False
    seed = call.get(None, "seed")
    partition = split(call.interp, [table], name, _share(call, 0), seed, shuffled=shuffled)
    train, test = both_sides([table], partition)
    return list_of([train, test]) if in_ray else dict_of({"train": train, "test": test})


@function("ray", "read_csv read_parquet read_json from_pandas")
def _ray_data_set(call: Call, name: str) -> Value:
    interp, given = call.interp, call.argument(0, "paths", "dfs")
    if name != "from_pandas":
        given = interp.call_external(Call(interp, [given]), f"pandas.{name}")
    table = as_table(interp, given)
    model_state(interp).in_ray.add(table.rows)
    return Data(table.but(form=Form.TABLE))


@method("randomSplit random_split split_frame")
def _split_by_weights(call: Call, data: Data, name: str) -> Value:
    weights, table = call.argument(0, "weights", "frac", "ratios"), data.content
    # H2O's ratios leave out the last part.
    count = max(2, len(weights.items(call.interp).known) + (name == "split_frame"))
    seed = call.get(2 if name == "split_frame" else 1, "seed", "random_state")
    partition = split(call.interp, [table], name, weights.key(), seed, sides=count)
    return list_of(Data(side(table, partition, number)) for number in range(count))


def unpack_unknown_split(interp: Interpreter, table: Table, count: int) -> list[Value] | None:
    """`a, b = vendor.split_rows(X)`. The targets' names tell the sides, or else they alternate."""
    made = table.columns.rest
    if (
        made is None
        or made.tag is not Tag.SPLITS
        or len(targets := interp.site().targets()) != count
    ):
        return None
    names = [name for name in targets if name]
    if len(names) < count:
        return [Data(table) for _ in targets]  # A pair for each array.
    purposes = [purpose_in(name) for name in names]
    is_guess = Purpose.TRAINING not in purposes or None in purposes or len(set(purposes)) == 1
    if is_guess and (count != 2 or names_outcome(names[0]) != names_outcome(names[1])):
        return None
    sides = [
        int(each or 0) for each in ([Purpose.TRAINING, Purpose.TEST] if is_guess else purposes)
    ]
    what, here = made.site.callee() or "split", interp.site()
    interp.move_to(made.site)
    partition = split(
        interp, [table], what, None, shuffled=False, grouped=None, sides=max(sides) + 1
    )
    interp.move_to(here)
    if is_guess:
        message = (
            f"`{what}` is not known, and is taken to hold rows out. If it does, list it under "
            "`splitters`."
        )
        interp.graph.all(Split)[-1].assumption = Assumption("unknown-splitter", message)
    columns = (Columns.open(interp.column(made, Position(n))) for n in range(count))
    return [
        Data(side(table.with_columns(each), partition, number))
        for each, number in zip(columns, sides, strict=True)
    ]
