"""The ways to name rules in settings, flags and comments."""

from leaklint.errors import nearest
from leaklint.rules.index import RULES, Rule

NOT_ANALYSED = "LK000"

_BY_CODE_OR_NAME = {key: rule for rule in RULES.values() for key in (rule.code, rule.name)}


def one_rule(word: str) -> Rule:
    """The rule with this code or name."""
    if word in _BY_CODE_OR_NAME:
        return _BY_CODE_OR_NAME[word]
    raise ValueError(f"unknown rule `{word}`. {_hint(word)}")


def matching_codes(selector: str) -> frozenset[str]:
    """The codes that a code, a name, the start of a code or `ALL` stands for."""
    prefix = "LK" if selector == "ALL" else selector
    codes = frozenset(code for code in RULES if prefix and code.startswith(prefix))
    return codes or frozenset({one_rule(selector).code})


def _hint(word: str) -> str:
    digits = word.upper().removeprefix("LK")
    if not digits.isdigit():
        return nearest(word, _BY_CODE_OR_NAME)
    # Every code is spelled much like every other, so only the number can tell.
    if (code := f"LK{digits.lstrip('0'):0>3}") in RULES:
        return f"Did you mean `{code}`?"
    return f"The codes run from {min(RULES)} to {max(RULES)}."
