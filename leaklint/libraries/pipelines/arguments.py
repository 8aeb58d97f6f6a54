"""A stage's command line and environment, and the matching of arguments to options."""

from __future__ import annotations

import json
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from leaklint.dataflow.site import calls_in
from leaklint.interpreter.api import (
    Call,
    Const,
    External,
    Interpreter,
    Items,
    Listed,
    Seq,
    Unknown,
    Value,
    constant,
    list_of,
    numeric,
)
from leaklint.libraries.handlers import VALUES, function
from leaklint.libraries.pipelines.values import as_default, from_data, unset
from leaklint.project.configs.references import mapping


def note_use(interp: Interpreter) -> None:
    """A module that reads the command line as it is imported must run again for each stage."""
    outermost = next(iter(calls_in(interp.stack)), interp.site())
    interp.takes_arguments.add(outermost.cell.path)


def words(interp: Interpreter) -> list[str]:
    note_use(interp)
    return list(interp.stage.arguments or ())


class Option(NamedTuple):
    name: str
    flags: Sequence[str] = ()
    """Empty for a positional argument."""
    default: Value | None = None
    arity: int | None = 1
    """The words that it takes: 0 for a switch, and None for any number."""
    convert: Value | None = None


def bind(interp: Interpreter, options: Sequence[Option], given: Sequence[str]) -> dict[str, Value]:
    """The value of each option, from these words or else from its default."""
    by_flag = {flag: option for option in options for flag in option.flags}
    found: dict[str, list[str]] = {}
    waiting, positional = list(given), []
    while waiting:
        word = waiting.pop(0)
        flag, has_value, attached = word.partition("=")
        if not _is_flag(word):
            positional.append(word)
            continue
        option = by_flag.get(flag, Option(""))
        found[option.name] = taken = [attached] if has_value else []
        while waiting and len(taken) != option.arity and not _is_flag(waiting[0]):
            taken.append(waiting.pop(0))
    places = [option for option in options if not option.flags]
    for number, option in enumerate(places, 1):
        count = option.arity or max(len(positional) - (len(places) - number), 0)
        if option.name not in found:
            found[option.name], positional = positional[:count], positional[count:]
    return {option.name: _value(interp, option, found.get(option.name)) for option in options}


def at_subcommand(
    options: Sequence[Option], names: Container[str], given: list[str]
) -> tuple[list[str], str | None, list[str]]:
    """The words before a subcommand, its name, and the words after it."""
    take_value = {flag for option in options if option.arity for flag in option.flags}
    for place, (before, word) in enumerate(pairwise(["", *given])):
        if word in names and before not in take_value:
            return given[:place], word, given[place + 1 :]
    return given, None, []


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word.lstrip("-")[:1].isalpha()


def _value(interp: Interpreter, option: Option, given: list[str] | None) -> Value:
    setting = ("option", interp.script, option.name)
    kind = option.convert.name.rpartition(".")[2] if isinstance(option.convert, External) else ""
    if (given is not None and option.arity == 0) or (given and kind.lower() == "bool"):
        return Unknown(term=setting)
    if not given:
        return as_default(option.default, setting)
    names = [setting if option.arity == 1 else Listed(setting, n) for n in range(len(given))]
    values = [from_data(interp, word, name) for word, name in zip(given, names, strict=True)]
    if kind.lower() in ("int", "float"):
        values = [numeric(each) if type(each) is Const else each for each in values]
    return values[0] if option.arity == 1 else list_of(values)


class _Argv(Value):
    __slots__ = ()

    def items(self, interp: Interpreter) -> Items:
        given = [str(interp.script), *words(interp)]
        known = (from_data(interp, w, ("argv", interp.script, n)) for n, w in enumerate(given))
        rest = Unknown(generic=True) if interp.stage.arguments is None else None
        return Items(tuple(known), rest)

    def item(self, interp: Interpreter, key: Value) -> Value:
        items, number = self.items(interp), constant(key)
        if isinstance(number, int) and (number >= len(items.known) or (number < 0 and items.rest)):
            return unset(("argv", interp.script, number))
        return Seq(items).item(interp, key)


@function("os", "getenv")
def _getenv(call: Call, name: str) -> Value:
    interp, key = call.interp, call.constant(0, "key")
    if not isinstance(key, str):
        return interp.unknown()
    note_use(interp)
    given = dict(interp.stage.environment).get(key)
    if given is not None:
        return from_data(interp, given, ("environment", key))
    return as_default(call.get(1, "default"), ("environment", key))


class _Environment(Value):
    __slots__ = ()

    def item(self, interp: Interpreter, key: Value) -> Value:
        return _getenv(Call(interp, [key]), "")

    def method(self, call: Call, name: str) -> Value:
        return _getenv(call, name) if name in ("get", "setdefault") else call.interp.unknown()


@dataclass(slots=True, eq=False)
class _RulePart(Value):
    """`snakemake.input` and the like, whose items have positions and may have names."""

    name: str

    def _given(self, interp: Interpreter) -> dict[str, Any]:
        note_use(interp)
        return mapping(json.loads(interp.stage.bindings).get(self.name))

    def item(self, interp: Interpreter, key: Value, default: Value | None = None) -> Value:
        given, name = self._given(interp), str(constant(key))
        setting = ("snakemake", interp.script, self.name, name)
        if name in given:
            return from_data(interp, given[name], setting)
        return as_default(default, setting)

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return self.item(interp, Const(name))

    def method(self, call: Call, name: str) -> Value:
        return self.item(call.interp, call.argument(0), call.get(1)) if name == "get" else Unknown()

    def items(self, interp: Interpreter) -> Items:
        known = tuple(self.attribute(interp, key) for key in self._given(interp) if key.isdecimal())
        return Items(known, None if known else Unknown(generic=True))


VALUES.update({"sys.argv": _Argv(), "os.environ": _Environment()})
for _part in ("input", "output", "params", "config"):
    VALUES[f"snakemake.{_part}"] = VALUES[f"snakemake.script.snakemake.{_part}"] = _RulePart(_part)
