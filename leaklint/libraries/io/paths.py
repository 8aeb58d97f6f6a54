"""Which file a path means, even where its folder is not known."""

from __future__ import annotations

import os.path
import posixpath
import re
from collections.abc import Hashable, Iterator
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path, PurePath
from typing import NamedTuple

from leaklint import limits
from leaklint.interpreter.api import Const, Interpreter, Value, unnested

_ABSOLUTE = re.compile(r"/|~|[A-Za-z]:/")
_TELLING = re.compile(r"[^\W\d_]{3}.*\.\w+$")


class Place(NamedTuple):
    text: str
    """An absolute path, or as much of its end as is known."""
    start: tuple[Hashable, ...] = ()
    """What comes before that: unknown parts, and the text between them."""

    @property
    def parts(self) -> list[str]:
        """Its folders and its name, with a `*` for what is not known."""
        start = "".join(each if isinstance(each, str) else "*" for each in self.start)
        # In `folder + "clean.csv"`, the folder most likely ends in a separator.
        is_bare = start == "*" and self.text[:1].isalnum()
        return f"{start}{'/' * is_bare}{self.text}".replace("\\", "/").split("/")

    @property
    def name(self) -> str:
        """The file's name, if enough of it is known to tell it from others."""
        name = self.parts[-1]
        return name if "*" not in name or _TELLING.search(name) else ""

    def may_be(self, other: Place) -> bool:
        """Whether the unknown parts could make the two one file."""
        if not (self.name and other.name and (self.start or other.start)):
            return False
        (ours, theirs), *folders = zip(self.parts[::-1], other.parts[::-1], strict=False)
        known = takewhile(lambda pair: "*" not in "".join(pair) and ".." not in pair, folders)
        fits = fnmatchcase(ours, theirs) or fnmatchcase(theirs, ours)
        return fits and all(a == b or "." in (a, b) for a, b in known)


def text_of(path: Value) -> str | None:
    """The whole path, if it is known."""
    start, end = _parts(path)
    return None if start else end


def written_end(path: Value) -> str:
    """As much of the path's end as is known, as the program spells it."""
    return _parts(path)[1]


def places(interp: Interpreter, path: Value) -> list[Place]:
    """The files that a path may mean, from the folders in which the script may be run."""
    start, text = _parts(path)
    if start:
        return [Place(posixpath.normpath(text) if text else "", start)]
    script, stage = interp.script, interp.stage
    if _ABSOLUTE.match(text) and not Path(text).is_relative_to(interp.project.root(script)):
        # On another machine or in a container, it may well be a file of this project.
        whole = posixpath.normpath(text)
        return [Place(whole), Place("/".join(["", *whole.split("/")[-2:]]), ((whole,),))]
    folders = [Path(stage.folder), script.parent] if stage.folder else [script.parent]
    folders += [interp.project.root(script)] if script.suffix == ".py" else []
    return [*dict.fromkeys(Place(os.path.normpath(each / text)) for each in folders)]


def database_table(name: str) -> Value:
    """A table is followed as a file is, whichever database it is in."""
    return Const(f"/{name.lower()}.table")


def _parts(path: Value) -> tuple[tuple[Hashable, ...], str]:
    pieces = [*_pieces(path.key() if type(path) is not Const else str(path.value), 0)]
    end = ""
    while pieces and isinstance(pieces[-1], str):
        end = f"{pieces.pop()}{end}"
    return tuple(pieces), end.replace("\\", "/")


def _pieces(term: Hashable, depth: int) -> Iterator[Hashable]:
    """The text and the unknown parts of a string, however it was put together."""
    match unnested(term):
        case str() | PurePath() as text:
            yield str(text)
        case ("text" | "path" as kind, *operands) if depth < limits.PATH_DEPTH:
            for number, operand in enumerate(operands):
                if number and kind == "path":
                    yield "/"
                yield from (each for each in _pieces(operand, depth + 1) if each != "")
        case other:
            yield (other,)
