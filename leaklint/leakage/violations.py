"""What a rule reports."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from leaklint.dataflow.graph import Graph
from leaklint.dataflow.nodes import Node
from leaklint.dataflow.site import Site
from leaklint.findings import Assumption, Role
from leaklint.leakage.boundaries import Boundaries
from leaklint.leakage.boundary import Boundary
from leaklint.settings.declarations import Declarations


class TraceSite(NamedTuple):
    """One place in a trace."""

    site: Site
    role: Role
    label: str


class Explanation(NamedTuple):
    message: str
    remedy: str
    trace: Iterable[TraceSite]


@dataclass(frozen=True, slots=True)
class Violation:
    site: Site
    explain: Callable[[], Explanation]
    """Deferred, since most violations are duplicates of one call, seen from other boundaries."""
    boundary: Boundary | None = None
    node: Node | None = None
    """The one at `site`. The calls that lead to it join the trace."""
    predictors_only: bool = False
    assumptions: tuple[Assumption, ...] = ()
    """Those of the path. Those of the boundary are added to them."""

    @property
    def events(self) -> list[Node]:
        """Its step, its split, its model's fit and that model's prediction, where it has them."""
        boundary = self.boundary
        around = (boundary.split, boundary.train, boundary.predict) if boundary else ()
        return [node for node in (self.node, *around) if node]


class Program(NamedTuple):
    graph: Graph
    boundaries: Boundaries
    declarations: Declarations
