"""LK005: something is learned once for all folds, so each fold has seen its held-out rows."""

from leaklint.leakage.boundary import Leak
from leaklint.leakage.phrases import data_read, held_rows, learner


def fits(leak: Leak) -> bool:
    return leak.boundary.folds


def wording(leak: Leak) -> tuple[str, str]:
    learn, boundary = leak.learn, leak.boundary
    message = (
        f"{learner(learn)} learns from {data_read(learn)} outside the folds, "
        f"including {held_rows(boundary, learn)}"
    )
    split, train = boundary.split, boundary.train
    if split is None or train is None or train.site != split.site:
        return message, "Learn it inside the loop, from each fold's training rows."
    if leak.use.is_outcome and learn.reads.columns.only:
        return message, "Do it in a `TransformedTargetRegressor`, which learns anew in each fold."
    subject = "it" if learn.form == "fit" else "a transformer that does this"
    remedy = f"Put {subject} in a Pipeline with the model, and give `{split.what}` that pipeline."
    return message, remedy
