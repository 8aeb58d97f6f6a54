"""A picture as Mermaid or DOT."""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace

from leaklint.diagram.captions import PALETTE, caption, edge_labels, tone
from leaklint.diagram.picture import Picture, VertexKind

MERMAID_EDGES, MERMAID_CHARACTERS = 500, 50_000
"""Its `maxEdges` and `maxTextSize`, past which it draws nothing. A diagram cannot raise them."""
_MERMAID_SPECIAL = re.compile(r"[^\w .,()=-]|(?<![^\W_])_|_(?![^\W_])")
"""Characters to escape. An underscore inside a word is not Markdown emphasis, so it stays."""
_MERMAID_SHAPES: dict[VertexKind, str] = {"source": "[(%s)]", "split": "{{%s}}", "score": "([%s])"}
_DOT_SHAPES: dict[VertexKind, str] = {"source": "cylinder", "split": "hexagon", "score": "ellipse"}


def mermaid(picture: Picture) -> tuple[str, str]:
    """As much of the picture as Mermaid accepts, and a note of what is left out, if anything."""
    if _fits(picture, whole := _mermaid(picture)):
        return whole, ""
    order = _by_importance(picture)

    def first(boxes: int) -> tuple[Picture, str, str]:
        part = _part_of(picture, order[:boxes])
        note = (
            f"{len(order) - boxes} of {len(order)} boxes and"
            f" {len(picture.edges) - len(part.edges)} of {len(picture.edges)} arrows are left out,"
            " to stay within the limits of Mermaid. SVG and DOT show them all."
        )
        return part, f'{_mermaid(part)}    left_out["{note}"]\n', note

    too_many = bisect_left(range(len(order)), True, key=lambda n: not _fits(*first(n)[:2]))
    return first(too_many - 1)[1:]


def _by_importance(picture: Picture) -> list[int]:
    """The boxes' positions: the leaks, then what is nearest to one, then each other component."""
    neighbours = defaultdict(list)
    for edge in picture.edges:
        neighbours[edge.source].append(edge.target)
        neighbours[edge.target].append(edge.source)
    leaks = [index for index, node in enumerate(picture.nodes) if node.leaks]
    order: dict[int, None] = {}
    for starts in (leaks, *([index] for index in range(len(picture.nodes)))):
        waiting = deque(starts)
        while waiting:
            if (index := waiting.popleft()) not in order:
                order[index] = None
                waiting += neighbours[index]
    return list(order)


def _part_of(picture: Picture, kept: Iterable[int]) -> Picture:
    """The boxes at these positions, with the edges between them."""
    new = {old: index for index, old in enumerate(sorted(kept))}
    edges = (
        replace(edge, source=new[edge.source], target=new[edge.target])
        for edge in picture.edges
        if edge.source in new and edge.target in new
    )
    return Picture(picture.path, tuple(picture.nodes[old] for old in new), tuple(edges))


def _fits(picture: Picture, text: str) -> bool:
    characters = len(text.encode("utf-16-le")) // 2  # As JavaScript counts them.
    return len(picture.edges) <= MERMAID_EDGES and characters <= MERMAID_CHARACTERS


def _mermaid(picture: Picture) -> str:
    lines = []
    for index, node in enumerate(picture.nodes):
        text = '"' + "<br/>".join(map(_mermaid_text, caption(node, picture))) + '"'
        shape = _MERMAID_SHAPES.get(node.kind, "[%s]") % text
        lines.append(f"n{index}{shape}:::{_class_name(tone(node))}")
    for edge, text in zip(picture.edges, edge_labels(picture), strict=True):
        arrow = "==>" if edge.leak else "-.->" if edge.side == "held-out" else "-->"
        label = f'|"{text}"|' if text else ""
        lines.append(f"n{edge.source} {arrow}{label} n{edge.target}")
    for name, (fill, stroke) in PALETTE.items():
        lines.append(f"classDef {_class_name(name)} fill:{fill},stroke:{stroke},color:#1b1f24")
        if links := [str(i) for i, edge in enumerate(picture.edges) if tone(edge) == name]:
            lines.append(f"linkStyle {','.join(links)} stroke:{stroke}")
    return "flowchart TD\n" + "".join(f"    {line}\n" for line in lines)


def dot(picture: Picture) -> str:
    lines = ['node [style=filled, fontname="Helvetica", fontsize=11];']
    lines.append('edge [fontname="Helvetica", fontsize=10];')
    for index, node in enumerate(picture.nodes):
        fill, stroke = PALETTE[tone(node)]
        label = "\\n".join(map(_dot_text, caption(node, picture)))
        lines.append(
            f'n{index} [label="{label}", shape={_DOT_SHAPES.get(node.kind, "box")}, '
            f'fillcolor="{fill}", color="{stroke}", penwidth={2.5 if node.leaks else 1}];'
        )
    for edge, label in zip(picture.edges, edge_labels(picture), strict=True):
        style = "dashed" if edge.side == "held-out" else "solid"
        lines.append(
            f'n{edge.source} -> n{edge.target} [label="{label}", '
            f'style={style}, color="{PALETTE[tone(edge)].stroke}", '
            f"penwidth={2.5 if edge.leak else 1}];"
        )
    return "digraph leaklint {\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def _class_name(name: str) -> str:
    return name.replace("-", "_") + "_rows" if name != "leak" else name


def _mermaid_text(text: str) -> str:
    """Mermaid reads HTML, Markdown, icons and directives in a label, but not in entity codes."""
    return _MERMAID_SPECIAL.sub(lambda found: f"#{ord(found[0])};", text)


def _dot_text(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
