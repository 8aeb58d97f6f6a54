"""Cut a picture down to its most important boxes."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace

from leaklint.diagram.picture import Picture


def by_importance(picture: Picture) -> list[int]:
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


def part_of(picture: Picture, kept: Iterable[int]) -> Picture:
    """The boxes at these positions, with the edges between them."""
    new = {old: index for index, old in enumerate(sorted(kept))}
    edges = (
        replace(edge, source=new[edge.source], target=new[edge.target])
        for edge in picture.edges
        if edge.source in new and edge.target in new
    )
    return Picture(picture.path, tuple(picture.nodes[old] for old in new), tuple(edges))
