"""LK003: columns are chosen by looking at rows that a split holds out."""

from leaklint.leakage.boundary import Leak
from leaklint.leakage.phrases import reading, training_rows


def fits(leak: Leak) -> bool:
    return leak.learn.learns == "columns" or leak.apply.effect == "select"


def wording(leak: Leak) -> tuple[str, str]:
    training = training_rows(leak.boundary, leak.learn)
    remedy = f"Choose the columns from {training}, and keep the same ones in every part."
    return reading(leak.learn, "chooses columns from", leak.boundary), remedy
