"""`argparse`."""

from __future__ import annotations

from dataclasses import dataclass, field

from leaklint.interpreter.api import (
    NONE,
    Call,
    Const,
    Interpreter,
    Seq,
    Unknown,
    Value,
    dict_of,
    tuple_of,
)
from leaklint.libraries.handlers import function
from leaklint.libraries.pipelines.arguments import Option, at_subcommand, bind, words
from leaklint.libraries.pipelines.values import as_default, texts

_SWITCHES = {"store_true": Const(False), "store_false": Const(True), "count": None}


@dataclass(slots=True, eq=False)
class _Parser(Value):
    options: list[Option] = field(default_factory=list)
    defaults: dict[str, Value] = field(default_factory=dict)
    commands: dict[str, _Parser] = field(default_factory=dict)
    command_option: str = ""

    def method(self, call: Call, name: str) -> Value:
        match name:
            case "add_argument" if names := texts(call.args):
                self.options.append(_option(call, names))
            case "set_defaults":
                self.defaults |= call.keywords
            case "add_argument_group" | "add_mutually_exclusive_group":
                return self
            case "add_subparsers":
                self.command_option = str(call.constant(None, "dest", default=""))
                return self
            case "add_parser":
                command = str(call.constant(0, "name"))
                return self.commands.setdefault(command, _Parser(_inherited(call)))
            case "parse_args" | "parse_known_args" | "parse_intermixed_args":
                given = call.get(0, "args")
                listed = texts(given.content.known) if type(given) is Seq else words(call.interp)
                namespace = dict_of(self._parse(call.interp, listed))
                namespace.setting = ("options", call.interp.script)
                return tuple_of([namespace, Unknown()]) if "known" in name else namespace
        return NONE

    def _parse(self, interp: Interpreter, given: list[str]) -> dict[str, Value]:
        own, chosen, rest = at_subcommand(self.options, self.commands, given)
        options = [o._replace(default=self.defaults.get(o.name, o.default)) for o in self.options]
        values = {k: as_default(v, ("option", interp.script, k)) for k, v in self.defaults.items()}
        values |= bind(interp, options, own)
        if chosen:
            values[self.command_option] = Const(chosen)
            return values | self.commands[chosen]._parse(interp, rest)
        inner = [each._parse(interp, []) for each in self.commands.values()]
        for name in dict.fromkeys(name for each in inner for name in each):
            values[name] = interp.one_of([each[name] for each in inner if name in each])
        return values | ({self.command_option: Unknown()} if self.commands else {})


def _option(call: Call, names: list[str]) -> Option:
    flags = [name for name in names if name.startswith("-")]
    longest = next((name for name in names if name.startswith("--")), names[0])
    name = call.constant(None, "dest", default=longest.lstrip("-").replace("-", "_"))
    action, nargs = call.constant(None, "action"), call.constant(None, "nargs")
    takes_many = nargs in ("*", "+") or action == "append"
    count = None if takes_many else nargs if type(nargs) is int else 1
    is_switch = action not in (None, "store", "append", "extend")
    default = call.get(None, "default") or _SWITCHES.get(str(action))
    return Option(str(name), flags, default, 0 if is_switch else count, call.get(None, "type"))


@function("argparse", "ArgumentParser")
def _parser(call: Call, name: str) -> Value:
    return _Parser(_inherited(call))


def _inherited(call: Call) -> list[Option]:
    parents = call.argument(None, "parents").items(call.interp).known
    return [option for each in parents if type(each) is _Parser for option in each.options]
