"""click, Typer and Fire, which call a function with the values of its options."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from leaklint.interpreter.api import (
    NONE,
    Allowance,
    Bound,
    Call,
    Class,
    Const,
    Decorator,
    External,
    Function,
    Instance,
    Interpreter,
    Value,
    entries_of,
)
from leaklint.libraries.handlers import function
from leaklint.libraries.pipelines.arguments import Option, at_subcommand, bind, words
from leaklint.libraries.pipelines.values import as_default, texts
from leaklint.libraries.state import model_state, workload


class Command(Bound):
    """A function that is given its options. A group has no function, or has further commands."""

    __slots__ = ("commands", "has_run", "name", "options", "site")

    def __init__(self, interp: Interpreter, function: Value) -> None:
        super().__init__(function, Call(interp, []))
        self.name: str = getattr(function, "name", "")
        self.options: list[Option] = []
        self.commands: list[Command] = []
        self.has_run, self.site = False, interp.site()

    def named(self, name: object) -> Command:
        self.name = name if isinstance(name, str) else self.name
        return self

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return {"callback": self.function, "main": self}.get(name) or interp.unknown()

    def method(self, call: Call, name: str) -> Value:
        def register(interp: Interpreter, value: Value) -> Value:
            self.commands.append(_as_command(interp, value).named(call.constant(0, "name")))
            return self.commands[-1]

        if name in ("add_command", "add_typer") and isinstance(inner := call.get(0), Command):
            self.commands.append(inner.named(call.constant(1, "name")))
        return Decorator(register) if name in ("command", "group") else super().method(call, name)

    def call(self, call: Call) -> Value:
        given = call.get(0, "args")
        listed = texts(given.items(call.interp).known) if given else words(call.interp)
        return self.run(call.interp, listed)

    def run(self, interp: Interpreter, given: list[str]) -> Value:
        """With no command named, each runs in its turn, as the stages of a pipeline would."""
        if self.has_run:
            return NONE
        self.has_run = True
        # A Typer without a name lends its commands to its parent.
        commands = [c for each in self.commands for c in ([each] if each.name else each.commands)]
        names = {name: c for c in commands for name in (c.name, c.name.replace("_", "-"))}
        own, chosen, rest = at_subcommand(self.options, names, given)
        if self.function is not NONE:
            self.function.call(self.arguments(interp, own))
        for command in [names[chosen]] if chosen else commands:
            command.run(interp, rest if chosen else given * (len(commands) == 1))
        for command in commands:
            command.has_run = True
        return NONE

    def arguments(self, interp: Interpreter, given: list[str]) -> Call:
        return Call(interp, [], bind(interp, self.options, given))


class _Typer(Command):
    """Its decorators leave their functions as they are."""

    __slots__ = ()

    def method(self, call: Call, name: str) -> Value:
        def register(interp: Interpreter, value: Value) -> Value:
            command = _by_signature(interp, value)
            if name == "callback":
                self.function, self.options = value, command.options
            else:
                self.commands.append(command.named(call.constant(0, "name")))
            return value

        is_decorator = name in ("command", "callback")
        return Decorator(register) if is_decorator else super().method(call, name)


@dataclass(slots=True)
class _Commands:
    """Those of the script itself, which an entry point of the package may call."""

    all: list[Command] = field(default_factory=list)

    def run(self, interp: Interpreter) -> None:
        inner = [command for each in self.all for command in each.commands]
        for command in (each for each in self.all if each not in inner):
            interp.move_to(command.site)
            # In a large package, it is as costly as any other function that nothing calls.
            is_entry = interp.script == interp.entry and model_state(interp).reads_others
            interp.context.allowance = Allowance() if is_entry else None
            command.run(interp, words(interp))
        interp.context.allowance = None


def as_entry_point(interp: Interpreter, command: Command) -> Command:
    if interp.cell.path == interp.script:
        workload(interp, _Commands).all.append(command)
    return command


def _as_command(interp: Interpreter, value: Value) -> Command:
    return value if isinstance(value, Command) else Command(interp, value)


@function("click rich_click", "command group")
def _click_command(call: Call, name: str) -> Value:
    def make(interp: Interpreter, value: Value) -> Value:
        return as_entry_point(interp, _as_command(interp, value).named(call.constant(0, "name")))

    return Decorator(make)


@function("click rich_click", "option argument")
def _click_option(call: Call, name: str) -> Value:
    declared = [each.strip() for text in texts(call.args) for each in text.split("/")] or [""]
    flags = [each for each in declared if each.startswith("-")]
    spelled = min(declared, key=lambda each: (not each.isidentifier(), not each.startswith("--")))
    is_switch = len(declared) > len(call.args) or call.get(None, "is_flag", "count", "flag_value")
    nargs, default = call.constant(None, "nargs", default=1), call.get(None, "default")
    is_fixed = not call.get(None, "multiple")
    count = nargs if isinstance(nargs, int) and nargs > 0 and is_fixed else None
    kind = call.get(None, "type") or _type_of(default)
    option = Option(spelled.lstrip("-").replace("-", "_").lower(), flags, default, count, kind)

    def add(interp: Interpreter, value: Value) -> Value:
        command = _as_command(interp, value)
        command.options.insert(0, option._replace(arity=0) if is_switch else option)
        return command

    return Decorator(add)


def _type_of(default: Value | None) -> Value | None:
    return External(f"builtins.{type(default.value).__name__}") if type(default) is Const else None


def _by_signature(interp: Interpreter, value: Value, *, all_by_place: bool = False) -> Command:
    command = Command(interp, value)
    inner = value.function if isinstance(value, Bound) else value
    if not isinstance(inner, Function):
        return command
    signature, skipped = inner.syntax.args, len(value.given.args) if isinstance(value, Bound) else 0
    defaults = dict(zip(signature.args[::-1], signature.defaults[::-1], strict=False))
    for parameter in (*signature.args[skipped:], *signature.kwonlyargs):
        trees = filter(None, (parameter.annotation, defaults.get(parameter)))
        nodes = [node for tree in trees for node in ast.walk(tree)]
        names = {getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes}
        if "Context" in names:
            continue
        default, name = inner.defaults.get(parameter.arg), parameter.arg
        spelled = [str(n.value) for n in nodes if isinstance(n, ast.Constant)]
        flags = [f"--{name.replace('_', '-')}", f"--{name}", *(s for s in spelled if s[:1] == "-")]
        kind = next((External(f"builtins.{n}") for n in ("int", "float") if n in names), None)
        arity = 0 if "bool" in names else 1
        option = Option(name, flags, default, arity, kind or _type_of(default))
        command.options.append(option)
        if all_by_place or "Argument" in names or not (default or "Option" in names):
            command.options.append(option._replace(flags=()))
    return command


@function("typer", "Typer")
def _typer(call: Call, name: str) -> Value:
    return as_entry_point(call.interp, _Typer(call.interp, NONE).named(call.constant(None, "name")))


@function("typer", "Option Argument")
def _typer_default(call: Call, name: str) -> Value:
    make = call.get(None, "default_factory")
    default = call.interp.invoke(make) if make else call.get(0, "default")
    return as_default(default, ("option", call.interp.site()))


@function("typer", "run")
def _typer_run(call: Call, name: str) -> Value:
    return _by_signature(call.interp, call.argument(0)).run(call.interp, words(call.interp))


@function("fire", "Fire")
def _fire(call: Call, name: str) -> Value:
    interp, component = call.interp, call.argument(0, "component")
    given = words(interp)
    if isinstance(component, Class):  # Only flags go to the constructor.
        make = _by_signature(
            interp, Bound(component.find("__init__") or NONE, Call(interp, [NONE]))
        )
        make.options = [option for option in make.options if option.flags]
        component = component.call(make.arguments(interp, given))
    members = entries_of(component)
    if isinstance(component, Instance):
        names = (name for owner in component.of.order for name in owner.members.variables)
        public = (name for name in names if not name.startswith("_"))
        members = {k: component.bound(interp, component.of.find(k) or NONE) for k in public}
    group = _by_signature(interp, NONE if members else component, all_by_place=True)
    for key, member in members.items():
        command = _by_signature(interp, member, all_by_place=True).named(key)
        # A required parameter may be for data, which only an uncalled function is tried with.
        if given or all(option.default for option in command.options):
            group.commands.append(command)
    return group.run(interp, given)
