"""LK001: a transformer is fitted on rows that a split holds out."""

from leaklint.leakage.boundary import Leak
from leaklint.leakage.phrases import fit_on_training, reading


def fits(leak: Leak) -> bool:
    return leak.learn.form == "fit"


def wording(leak: Leak) -> tuple[str, str]:
    return reading(leak.learn, "is fitted on", leak.boundary), fit_on_training(leak)
