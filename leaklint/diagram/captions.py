"""The words and colours of a picture, the same in every format."""

from typing import NamedTuple

from leaklint.diagram.picture import Edge, Picture, Side, Vertex
from leaklint.report.escaping import for_log
from leaklint.report.wording import cell_and_line

_LONGEST_LABEL = 38


class Colours(NamedTuple):
    fill: str
    stroke: str


PALETTE = {
    "all": Colours("#f1f3f5", "#69727d"),
    "training": Colours("#e1eefc", "#1c6bc2"),
    "held-out": Colours("#fff2d6", "#a96a00"),
    "leak": Colours("#fde4e4", "#d12b2b"),
}
ROWS: dict[Side, str] = {"all": "all rows", "training": "training", "held-out": "held-out"}


def tone(item: Vertex | Edge) -> str:
    """The item's key in `PALETTE`."""
    leaking = item.leaks if isinstance(item, Vertex) else item.leak and item.side == "all"
    return "leak" if leaking else item.side


def caption(node: Vertex, picture: Picture) -> tuple[str, str]:
    """A vertex's two lines of text: its label, then its kind and location."""
    span = node.span
    where = cell_and_line(span)
    if span.path != picture.path:
        where = f"{_shorten(span.path.rpartition('/')[2])}, {where}"
    if node.twins:
        where += f" and {node.twins} more"
    kind = f"leak {' '.join(node.leaks)}" if node.leaks else node.kind
    return for_log(_shorten(node.label)), for_log(f"{kind} - {where}")


def edge_labels(picture: Picture) -> list[str]:
    """Label the first edge on each side of a split, so that colour is never the only cue."""
    first = {(edge.source, edge.side): edge for edge in reversed(picture.edges)}
    labelled = {
        e for e in first.values() if picture.nodes[e.source].kind == "split" and e.side != "all"
    }
    return [ROWS[edge.side] if edge in labelled else "" for edge in picture.edges]


def _shorten(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 3] + "..."
