"""A picture as self-contained SVG: no external script, font or style sheet."""

from collections import defaultdict
from html import escape
from itertools import pairwise
from unicodedata import east_asian_width

from leaklint.diagram.captions import PALETTE, ROWS, caption, edge_labels, tone
from leaklint.diagram.layout import Layout, Placement, arrange
from leaklint.diagram.picture import Edge, Picture, Vertex
from leaklint.report.escaping import printable
from leaklint.report.html_page import html_text

_HEIGHT = 42
_PITCH = 80
_MARGIN = 12
_ARROW = 7
_WIDEST_BESIDE = 950
"""A wider picture would be too small beside the findings, and takes the page's whole width."""
_FONT = "ui-monospace,SFMono-Regular,Menlo,Consolas,'DejaVu Sans Mono',monospace"
_LABEL_SIZE, _DETAIL_SIZE = 12, 10
_CHARACTER_WIDTH = 0.61
"""In a monospaced font, as a share of its size."""


def svg(picture: Picture) -> str:
    return _with_width(picture)[0]


def _with_width(picture: Picture) -> tuple[str, int]:
    captions = [caption(node, picture) for node in picture.nodes]
    widths = [
        max(_text_width(label, _LABEL_SIZE), _text_width(detail, _DETAIL_SIZE)) + 30
        for label, detail in captions
    ]
    layout = arrange(widths, [(edge.source, edge.target) for edge in picture.edges])
    parts = list(map(_edge, picture.edges, _routes(layout), edge_labels(picture)))
    parts += map(_node, picture.nodes, layout.nodes, captions)
    width = round(layout.width + 2 * _MARGIN)
    height = max(layout.layers - 1, 0) * _PITCH + _HEIGHT + 2 * _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" '
        f'viewBox="{-_MARGIN} {-_MARGIN} {width} {height}" font-family="{_FONT}" '
        f'text-anchor="middle" aria-label="Data flow of {escape(printable(picture.path))}">\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    ), width


def _text_width(text: str, size: int) -> float:
    return sum(1 + (east_asian_width(c) in "WF") for c in text) * size * _CHARACTER_WIDTH


def _routes(layout: Layout) -> list[list[tuple[float, float]]]:
    """The points of each edge. Edges that share a box meet it side by side, without crossing."""
    ends: dict[tuple[Placement, bool], list[tuple[float, int]]] = defaultdict(list)
    for index, route in enumerate(layout.routes):
        ends[route[0], True].append((route[1].x, index))
        ends[route[-1], False].append((route[-2].x, index))
    ports = {}
    for (slot, leaving), edges in ends.items():
        step = min((slot.width - 40) / len(edges), 70)
        for rank, (_, index) in enumerate(sorted(edges)):
            ports[index, leaving] = slot.x + (rank - (len(edges) - 1) / 2) * step
    return [
        [
            (ports[index, True], route[0].layer * _PITCH + _HEIGHT),
            *((s.x, s.layer * _PITCH + y) for s in route[1:-1] for y in (0, _HEIGHT)),
            (ports[index, False], route[-1].layer * _PITCH - _ARROW),
        ]
        for index, route in enumerate(layout.routes)
    ]


def _edge(edge: Edge, points: list[tuple[float, float]], label: str) -> str:
    colour = PALETTE[tone(edge)].stroke
    path = f"M{points[0][0]:.0f} {points[0][1]}"
    for (x0, y0), (x1, y1) in pairwise(points):
        middle = (y0 + y1) / 2
        path += f"C{x0:.0f} {middle} {x1:.0f} {middle} {x1:.0f} {y1}"
    dashes = ' stroke-dasharray="5 3"' if edge.side == "held-out" else ""
    x, y = points[-1]
    drawn = (
        f'<path d="{path}" fill="none" stroke="{colour}" '
        f'stroke-width="{2.6 if edge.leak else 1.3}"{dashes}/>'
        f'<path d="M{x - 4.5:.1f} {y}h9l-4.5 {_ARROW}z" fill="{colour}"/>'
    )
    if label:
        (x0, y0), (x1, y1) = points[:2]
        drawn += (
            f'<text x="{(x0 + x1) / 2:.0f}" y="{(y0 + y1) / 2 + 3}" font-size="{_DETAIL_SIZE}" '
            f'fill="{colour}" stroke="#fff" stroke-width="4" paint-order="stroke">{label}</text>'
        )
    return drawn


def _node(node: Vertex, slot: Placement, text: tuple[str, str]) -> str:
    fill, stroke = PALETTE[tone(node)]
    paint = f'fill="{fill}" stroke="{stroke}" stroke-width="{2.4 if node.leaks else 1.2}"'
    width, half = round(slot.width), _HEIGHT // 2
    if node.kind == "split":
        side = width - 24
        shape = f'<path d="M0 {half}l12 -{half}h{side}l12 {half}l-12 {half}h-{side}z" {paint}/>'
    else:
        radius = {"source": 0, "score": half}.get(node.kind, 6)
        shape = f'<rect width="{width}" height="{_HEIGHT}" rx="{radius}" {paint}/>'
    label, detail = map(escape, text)
    ink = f'fill="{stroke}" font-weight="bold"' if node.leaks else 'fill="#4d5660"'
    return (
        f'<g transform="translate({slot.x - width / 2:.0f} {slot.layer * _PITCH})">'
        f"<title>{escape(printable(node.span.source.strip()[:200]))}</title>{shape}"
        f'<text x="{width / 2}" y="18" font-size="{_LABEL_SIZE}" fill="#1b1f24">{label}</text>'
        f'<text x="{width / 2}" y="33" font-size="{_DETAIL_SIZE}" {ink}>{detail}</text></g>'
    )


def html_figure(picture: Picture) -> str:
    """The SVG with its caption and legend, for the HTML report."""
    legend = " ".join(
        f'<span><i style="background:{PALETTE[key].fill};border-color:{PALETTE[key].stroke}"></i>'
        f"{name}</span>"
        for key, name in [*ROWS.items(), ("leak", "leak")]
    )
    drawn, width = _with_width(picture)
    return (
        f'<figure class="{"wide" if width > _WIDEST_BESIDE else "narrow"}" '
        f'style="--width:{width}px"><figcaption>'
        f"<span>Data flow of {html_text(picture.path)}</span>{legend}"
        '<label><input type="checkbox"> Full size</label></figcaption>'
        f'<div class="canvas" tabindex="0">{drawn}</div></figure>'
    )
