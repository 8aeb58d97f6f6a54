"""LK013: the list of a predictor's categories is learned from held-out rows too."""

from leaklint.leakage.boundary import Leak
from leaklint.leakage.phrases import reading, training_rows


def fits(leak: Leak) -> bool:
    return leak.learn.learns == "categories"


def wording(leak: Leak) -> tuple[str, str]:
    learn, boundary = leak.learn, leak.boundary
    remedy = (
        f"Name the categories in advance, or fit an encoder on {training_rows(boundary, learn)} "
        "and let it ignore unknown ones."
    )
    return reading(learn, "lists the categories of", boundary), remedy
