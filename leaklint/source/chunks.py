"""The cells of a notebook that is kept as text, each with its place in the file."""

import ast
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from leaklint.source.lines import width
from leaklint.source.syntax import move


class Chunk(NamedTuple):
    line: int
    """That of the file on which it starts."""
    code: str
    margins: Sequence[str]
    """What stands before each line of the code, such as `# MAGIC ` or a list's indentation."""

    @classmethod
    def of(cls, line: int, rows: Sequence[tuple[str, str]]) -> "Chunk":
        """From the margin and the code of each line."""
        return cls(line, "\n".join(code for _, code in rows), [margin for margin, _ in rows])

    def holds(self, line: int) -> bool:
        return self.line <= line < self.line + len(self.margins)

    def margin(self, line: int) -> str:
        """That of one of the file's lines."""
        return self.margins[line - self.line] if self.holds(line) else ""

    def place(self, tree: ast.Module) -> None:
        """Make the positions in the tree of this code those of the file."""
        above = self.line - 1
        move(tree, lambda line, column: (above + line, column + width(self.margin(above + line))))


def code_in_place(chunks: Iterable[Chunk]) -> str:
    """The file with all but its code blanked out."""
    lines: dict[int, str] = {}
    for chunk in chunks:
        for number, code in enumerate(chunk.code.split("\n"), chunk.line):
            lines[number] = lines.get(number, "").ljust(len(chunk.margin(number))) + code
    return "\n".join(lines.get(number + 1, "") for number in range(max(lines, default=0)))
