"""A picture as Mermaid or DOT, and the captions and colours that SVG shares with them."""

import re
from typing import NamedTuple

from leaklint.picture import Edge, Kind, Node, Picture, Side
from leaklint.report.escaping import for_log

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

_MERMAID_SPECIAL = re.compile(r"[^\w .,()=-]|(?<![^\W_])_|_(?![^\W_])")
"""All but plain punctuation. An underscore inside a word is no emphasis, and may stay."""
_MERMAID_SHAPES: dict[Kind, str] = {"source": "[(%s)]", "split": "{{%s}}", "score": "([%s])"}
_DOT_SHAPES: dict[Kind, str] = {"source": "cylinder", "split": "hexagon", "score": "ellipse"}


def tone(item: Node | Edge) -> str:
    """Its key in the palette."""
    leaking = item.leaks if isinstance(item, Node) else item.leak and item.side == "all"
    return "leak" if leaking else item.side


def caption(node: Node, picture: Picture) -> tuple[str, str]:
    """What happens at a node, and below that, its kind and place."""
    span = node.span
    where = f"cell {span.cell}, line {span.line}" if span.cell else f"line {span.line}"
    if span.path != picture.path:
        where = f"{_shorten(span.path.rpartition('/')[2])}, {where}"
    if node.twins:
        where += f" and {node.twins} more"
    kind = f"leak {' '.join(node.leaks)}" if node.leaks else node.kind
    return for_log(_shorten(node.label)), for_log(f"{kind} - {where}")


def edge_label(edge: Edge, picture: Picture) -> str:
    """Each side is named once where it parts, so that colour is never the only sign."""
    if picture.nodes[edge.source].kind != "split" or edge.side == "all":
        return ""
    first = next(e for e in picture.edges if (e.source, e.side) == (edge.source, edge.side))
    return ROWS[edge.side] if edge is first else ""


def mermaid(picture: Picture) -> str:
    lines = []
    for index, node in enumerate(picture.nodes):
        text = '"' + "<br/>".join(map(_mermaid_text, caption(node, picture))) + '"'
        shape = _MERMAID_SHAPES.get(node.kind, "[%s]") % text
        lines.append(f"n{index}{shape}:::{_class_name(tone(node))}")
    for edge in picture.edges:
        arrow = "==>" if edge.leak else "-.->" if edge.side == "held-out" else "-->"
        label = f'|"{text}"|' if (text := edge_label(edge, picture)) else ""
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
    for edge in picture.edges:
        style = "dashed" if edge.side == "held-out" else "solid"
        lines.append(
            f'n{edge.source} -> n{edge.target} [label="{edge_label(edge, picture)}", '
            f'style={style}, color="{PALETTE[tone(edge)].stroke}", '
            f"penwidth={2.5 if edge.leak else 1}];"
        )
    return "digraph leaklint {\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def _shorten(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 3] + "..."


def _class_name(name: str) -> str:
    return name.replace("-", "_") + "_rows" if name != "leak" else name


def _mermaid_text(text: str) -> str:
    """Mermaid reads HTML, Markdown, icons and directives in a label, but not in entity codes."""
    return _MERMAID_SPECIAL.sub(lambda found: f"#{ord(found[0])};", text)


def _dot_text(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
