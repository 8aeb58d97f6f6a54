"""A program's simplified data flow, as plain data for the renderers."""

from dataclasses import dataclass
from typing import Literal

from leaklint.findings import Span

VertexKind = Literal["source", "learn", "apply", "split", "train", "predict", "score"]

Side = Literal["training", "held-out", "all"]
"""Which rows a step reads or an edge carries. `all` is rows not yet split, or both sides."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Vertex:
    kind: VertexKind
    label: str
    span: Span
    side: Side = "all"
    leaks: tuple[str, ...] = ()
    """The rule codes of the findings at this vertex."""
    twins: int = 0
    """How many similar vertices were merged into this one."""


@dataclass(frozen=True, slots=True, order=True)
class Edge:
    source: int
    target: int
    """Both are positions in `Picture.nodes`, and the source is the earlier."""
    side: Side = "all"
    leak: bool = False
    """Whether it is downstream of a leak."""


@dataclass(frozen=True, slots=True)
class Picture:
    path: str
    """The script or notebook whose run is shown."""
    nodes: tuple[Vertex, ...] = ()
    edges: tuple[Edge, ...] = ()
