"""What leaklint reports, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

NOT_ANALYSED = "LK000"
"""The code of the findings that say what could not be analysed."""

Level = Literal["error", "warning"]

Role = Literal["learn", "apply", "split", "use", "note"]
"""What happens at a step of a trace: something is learned, it changes the data, rows are held
out, a model reads the result, or anything else worth showing."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Span:
    """A range of source. Lines, columns and cells count from 1, and columns count characters."""

    path: str
    cell: int | None = None
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1
    """The column after the last character."""
    source: str = ""
    """The text of `line`, as the user wrote it."""

    def fields(self) -> dict[str, Any]:
        """The arguments that make a finding or a step of a trace at this place."""
        return {name: getattr(self, name) for name in Span.__dataclass_fields__}

    @property
    def place(self) -> tuple[str, int, int, int]:
        """The key that findings are sorted by."""
        return self.path, self.cell or 0, self.line, self.column


@dataclass(frozen=True, slots=True, kw_only=True)
class TraceStep(Span):
    """One labelled location on the path from the learning to its use."""

    role: Role
    label: str
    call_lines: tuple[int, int] = (1, 1)


AssumptionKind = Literal[
    "call-order",
    "changes-input",
    "defines-origin",
    "defines-outcome",
    "defines-population",
    "disjoint",
    "held-out",
    "inductive",
    "inner-holdout",
    "model-input",
    "row-dimension",
    "same-file",
    "same-path",
    "same-rows",
    "settings-file",
    "shared-groups",
    "spans-samples",
    "unknown-splitter",
    "unknown-transformer",
    "unscored",
]


class Assumption(NamedTuple):
    """A guess that a finding rests on. The message names it, and says how to settle it."""

    kind: AssumptionKind
    message: str


class Route(NamedTuple):
    """What tells one path of a leak from the others through the same call. It has no positions."""

    code: str = ""
    """The call that learns, without its formatting."""
    boundary_path: str = ""
    boundary_code: str = ""
    caller: str = ""
    """The file of the outermost call that leads to the boundary."""
    files: Sequence[str] = ()
    """Those that the data passes through."""
    order: int = 0
    """Its place among its program's paths through the call. The first is the one to show."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding(Span):
    """One leak, or one thing that could not be analysed. It points at the call to change."""

    rule: str
    name: str
    level: Level
    message: str
    remedy: str = ""
    trace: tuple[TraceStep, ...] = ()
    call_lines: tuple[int, int] = (1, 1)
    """The first and last line of the whole call."""
    assumptions: tuple[Assumption, ...] = ()
    """With any, a rule that is an error gives a warning."""
    route: Route = field(default=Route(), repr=False)
    fixable: bool = False
    predictors_only: bool = False
    """Only held-out predictors are read, which a transductive task allows."""


Place = tuple[str, int, int, int]
"""A path, a cell or 0, a line and a column."""
FunctionPlace = tuple[str, int | None, int]
"""Names a function across analyses, by the absolute path, the cell and the line of its `def`."""
Verdict = Literal["clean", "not traced", "leaking"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
"""From the best to the worst."""


class Judgement(NamedTuple):
    """The verdict on one step that reaches a split. With no step, it only names the split."""

    split: Place
    split_name: str
    step: Place | None = None
    step_name: str = ""
    """Empty where `step` is the place behind which the split's data could not be followed."""
    verdict: Verdict = "clean"
    reason: str = ""
