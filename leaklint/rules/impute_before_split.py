"""LK002: missing values are filled with what was learned from rows that a split holds out."""

from leaklint.leakage.boundary import Leak
from leaklint.leakage.phrases import data_read, fit_on_training, held_rows, learner, reading


def fits(leak: Leak) -> bool:
    learn = leak.learn
    if learn.learns == "fill" or leak.apply.effect == "fill":
        return True
    return leak.effect == "fill" and (learn.form != "fit" or learn.learns == "model")


def wording(leak: Leak) -> tuple[str, str]:
    learn, boundary = leak.learn, leak.boundary
    if learn.direction is None:
        return reading(learn, "learns its fill values from", boundary), fit_on_training(leak)
    message = (
        f"{learner(learn)} fills missing values in {data_read(learn)} "
        f"from {learn.direction} rows, including {held_rows(boundary, learn)}"
    )
    first = "Split" if learn.direction == "earlier" else "Fill from earlier rows only and split"
    return message, f"{first} in order, or fill with a value from the training rows."
