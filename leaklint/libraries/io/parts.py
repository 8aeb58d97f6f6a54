"""Files that hold several things: sheets, the keys of an HDF file, or one object after another.

Their content is a dictionary, so that branches join it part by part.
"""

from __future__ import annotations

from typing import TypeGuard

from leaklint.interpreter.api import Const, Interpreter, Map, Value, constant, not_none

_IN_PARTS = Const(object())
"""The key that tells such content from a dictionary that was pickled."""


def _is_in_parts(content: Value | None) -> TypeGuard[Map]:
    return type(content) is Map and _IN_PARTS.key() in content.content


def with_part(earlier: Value | None, name: Value, value: Value) -> Map:
    entries = earlier.content if _is_in_parts(earlier) else {_IN_PARTS.key(): (_IN_PARTS,) * 2}
    return Map(entries | {_plain(name).key(): (_plain(name), value)})


def followed_by(earlier: Value | None, value: Value) -> Value:
    """The content after one more `dump`. Most files hold one object, which needs no number."""
    if earlier is None:
        return value
    parts = earlier if _is_in_parts(earlier) else with_part(None, Const(0), earlier)
    return with_part(parts, Const(len(parts.content) - 1), value)


def part_of(interp: Interpreter, content: Value | None, name: Value | None) -> Value | None:
    """A part by its name or its place, or with no name all of them. Other content is one part."""
    if not _is_in_parts(content):
        return content
    parts = Map({k: entry for k, entry in content.content.items() if entry[0] is not _IN_PARTS})
    values, place = [value for _, value in parts.content.values()], constant(name)
    if isinstance(place, int) and 0 <= place < len(values):
        return not_none(values[place])
    return parts if name is None else not_none(parts.item(interp, _plain(name)))


def _plain(name: Value) -> Value:
    """In an HDF file, `/train` is `train`."""
    text = constant(name)
    return Const(text.lstrip("/")) if isinstance(text, str) else name
