"""LK004: a statistic of rows that a split holds out changes values or drops rows."""

from leaklint.leakage.boundary import Leak
from leaklint.leakage.phrases import data_read, fit_on_training, grouping, held_rows


def fits(leak: Leak) -> bool:
    return leak.learn.form != "fit"


def wording(leak: Leak) -> tuple[str, str]:
    learn = leak.learn
    effect = "decides which rows stay" if leak.effect == "filter" else "changes the data"
    read = data_read(learn, "")
    message = (
        f"`{learn.what}()`{' of ' * bool(read)}{read}{grouping(learn)} {effect}, and takes in "
        f"{held_rows(leak.boundary, leak.learn)}"
    )
    return message, fit_on_training(leak)
