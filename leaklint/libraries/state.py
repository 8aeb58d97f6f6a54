"""The state that the library models keep between calls, within one program."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar, cast

from leaklint.dataflow.nodes import Node
from leaklint.dataflow.rows import Rows
from leaklint.dataflow.site import CallStack, Site
from leaklint.dataflow.table import Table
from leaklint.findings import Assumption
from leaklint.interpreter.api import Data, Interpreter, Value, Variable
from leaklint.libraries.io.paths import Place
from leaklint.project.stages.stage import Stage


class OwnFit(NamedTuple):
    """The call that fits one of the user's transformers."""

    site: Site
    name: str
    stack: CallStack | None


class Workload(Protocol):
    """What a script has handed to one framework, to be run when the script ends."""

    def run(self, interp: Interpreter) -> None: ...


W = TypeVar("W", bound=Workload)


@dataclass(slots=True)
class ModelState:
    sources: dict[Hashable, Table] = field(default_factory=dict)
    """The source for each file or other key, so that reading it twice gives the same rows."""
    written: dict[Place, dict[Stage, Variable]] = field(default_factory=dict)
    """For each file, what each stage last wrote to it."""
    written_at: dict[tuple[Place, Stage], Site] = field(default_factory=dict)
    texts: dict[Value, Value] = field(default_factory=dict)
    """The open file that each string was read from."""
    column_prefixes: set[str] = field(default_factory=set)
    """The names of the steps of each `ColumnTransformer` that has run."""
    stages_run: set[Stage] = field(default_factory=set)
    guessed_settings: dict[Stage, Assumption] = field(default_factory=dict)
    """The stages that read a settings file whose name is not known."""
    hydra_folder: str | None = None
    guessed_files: dict[tuple[Stage, str, Stage], Place] = field(default_factory=dict)
    """The path by which a stage is taken to read another's file of some name."""
    workloads: dict[tuple[Stage, type], Workload] = field(default_factory=dict)
    loaded: set[Rows] = field(default_factory=set)
    """The rows that a loader gives in batches."""
    indexed: set[Rows] = field(default_factory=set)
    """The sources on which `set_index` was called."""
    in_ray: set[Rows] = field(default_factory=set)
    """The rows that were made a data set of Ray's."""
    donors: dict[Rows, Node] = field(default_factory=dict)
    """For each sample of observed values, what it has learned if it is used to fill others."""
    stand_ins: dict[Value, Data] = field(default_factory=dict)
    """For each opaque value that is used as an estimator, a proxy that holds its fit."""
    updates: set[Value] = field(default_factory=set)
    """The operations of TensorFlow 1 that train its graph."""
    session: Value | None = None
    """That graph, as a model."""
    reads_others: bool = True
    """Whether reading a file looks for another script that writes it."""
    own_fit: OwnFit | None = None
    nesting: int = 0
    """The depth of nested estimator calls."""
    feeds_model: bool = False
    """The step being fitted is in a pipeline that ends in a model."""
    experiment: Value | None = None
    """What PyCaret's latest `setup` made."""
    checkpoint: Node | None = None
    """The choice node of the latest best-so-far checkpoint."""


class _HasState(Protocol):
    state: ModelState


def model_state(interp: Interpreter) -> ModelState:
    return cast("_HasState", interp.libraries).state


def workload(interp: Interpreter, kind: type[W]) -> W:
    return cast("W", model_state(interp).workloads.setdefault((interp.stage, kind), kind()))
