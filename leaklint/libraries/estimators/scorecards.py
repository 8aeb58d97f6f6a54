"""The functions of scorecardpy and smogn, which take a frame and the outcome's name."""

from __future__ import annotations

from leaklint.interpreter.api import Call, Const, Data, Statistic, Value, dict_of
from leaklint.libraries.estimators.splitting import both_sides, split
from leaklint.libraries.frames.column_keys import take_columns
from leaklint.libraries.frames.learning import learn
from leaklint.libraries.frames.sampling import copied
from leaklint.libraries.frames.tables import as_table, selected_by
from leaklint.libraries.handlers import function


@function("scorecardpy", "split_df")
def _split(call: Call, name: str) -> Value:
    table, ratio = as_table(call.interp, call.get(0, "dt")), call.get(2, "ratio")
    seed = call.get(3, "seed") if call.args[3:] or "seed" in call.keywords else Const(186)
    partition = split(call.interp, [table], name, ratio and ratio.key(), seed)
    train, test = both_sides([table], partition)
    return dict_of({"train": train, "test": test})


@function("scorecardpy", "woebin var_filter")
def _against_outcome(call: Call, name: str) -> Value:
    interp, table = call.interp, as_table(call.interp, call.get(0, "dt"))
    outcome = take_columns(interp, table, call.argument(1, "y"))
    if name == "woebin":
        return Statistic(learn(interp, table, name, form="function", outcome=outcome))
    learned = learn(interp, table, name, "columns", form="function", outcome=outcome)
    result = Data(selected_by(interp, table.with_columns(table.columns.some()), learned))
    explains = call.constant(8, "return_rm_reason") is True
    return dict_of({"dt": result, "rm": Statistic(learned)}) if explains else result


@function("smogn", "smoter")
def _oversample(call: Call, name: str) -> Value:
    return Data(copied(call.interp, as_table(call.interp, call.get(0, "data")), name, "function"))
