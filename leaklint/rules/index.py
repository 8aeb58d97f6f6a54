"""Every rule's code, name and default level."""

from dataclasses import dataclass

from leaklint.findings import Level


@dataclass(frozen=True, slots=True)
class Rule:
    code: str
    name: str
    level: Level

    @property
    def stem(self) -> str:
        """The name of the rule's module and of the Markdown page beside it."""
        return self.name.replace("-", "_")


RULES = {
    rule.code: rule
    for rule in (
        Rule("LK000", "not-analysed", "error"),
        Rule("LK001", "fit-before-split", "error"),
        Rule("LK002", "impute-before-split", "error"),
        Rule("LK003", "select-before-split", "error"),
        Rule("LK004", "statistic-before-split", "error"),
        Rule("LK005", "fit-outside-cv", "error"),
        Rule("LK006", "refit-on-test", "error"),
        Rule("LK007", "outcome-in-features", "error"),
        Rule("LK008", "resample-before-split", "error"),
        Rule("LK009", "train-test-overlap", "error"),
        Rule("LK010", "tuned-on-test", "warning"),
        Rule("LK011", "group-blind-split", "warning"),
        Rule("LK012", "time-blind-split", "warning"),
        Rule("LK013", "categories-before-split", "warning"),
        Rule("LK014", "unused-fit-before-split", "warning"),
    )
}

PRECEDENCE = (
    *("LK008", "LK009", "LK007", "LK006", "LK012", "LK002", "LK003"),
    *("LK001", "LK004", "LK005", "LK013", "LK014"),
)
"""Where several of these rules fit one call, the first wins. The others never compete."""
