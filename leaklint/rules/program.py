"""What the rules are given to look at."""

from typing import NamedTuple

from leaklint.declarations import Declarations
from leaklint.flow.graph import Graph
from leaklint.rules.boundaries import Boundaries


class Program(NamedTuple):
    graph: Graph
    boundaries: Boundaries
    declarations: Declarations
