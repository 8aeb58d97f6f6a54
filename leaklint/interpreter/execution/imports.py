"""Imports. A module of the project is interpreted when something in it is first needed."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from leaklint.dataflow.site import Site
from leaklint.interpreter.core import BlindSpot
from leaklint.interpreter.scope import Scope
from leaklint.interpreter.values.base import Call, Const, External, Value, constant
from leaklint.source.formats import SUFFIXES
from leaklint.source.names import names_of
from leaklint.source.runs import Inline

if TYPE_CHECKING:
    from leaklint.interpreter.core import Interpreter
    from leaklint.source.parsing import Cell


_BUILTINS = frozenset(dir(builtins))
_BUILT = re.compile(r"\._\w+$|_pb2(_grpc)?$")
"""By convention, a module with such a name is compiled or generated when the project is built."""


class Module(Value):
    __slots__ = ("_scope", "is_damaged", "is_running", "path", "re_exports", "resolving")

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_damaged = self.is_running = False
        self.re_exports: set[Path] = set()
        """The modules whose names it has handed on."""
        self.resolving: set[str] = set()
        self._scope: Scope | None = None

    def begin(self, interp: Interpreter, name: str) -> Scope:
        scope = self._scope = Scope()
        scope.set(interp, "__name__", Const(name))
        scope.set(interp, "__file__", Const(self.path.as_posix()))
        return scope

    def scope(self, interp: Interpreter) -> Scope:
        if self._scope is not None:
            return self._scope
        mark = interp.heap.mark()
        scope = self.begin(interp, self.path.stem)
        execute_cells(interp, self.cells(interp), scope)
        interp.heap.forget(mark, scope.born)  # It stays imported, whichever branch first needed it.
        return scope

    def cells(self, interp: Interpreter) -> list[Cell]:
        if self.path.suffix.lower() not in SUFFIXES:  # A folder.
            return []
        source = interp.project.load(self.path)
        self.is_damaged = bool(source.problems)
        return [cell for cell in source.cells if not cell.script]

    def run_inline(self, interp: Interpreter) -> None:
        """Run it among the caller's variables, each time anew, as `%run` does a notebook."""
        module_at(interp, interp.cell.path).re_exports.add(self.path)
        if not self.is_running:
            self.is_running = True
            try:
                execute_cells(interp, self.cells(interp), interp.scope.module)
            finally:
                self.is_running = False

    def find(self, interp: Interpreter, name: str) -> Value | None:
        """A name that this module defines or imports, or a module inside this package."""
        value = None
        if name not in self.resolving:  # Modules may import from one another in a circle.
            self.resolving.add(name)
            try:
                scope = self.scope(interp)
                value = scope.get(name) or _starred(interp, scope, name, self)
                if isinstance(value, Imported):
                    self.re_exports.add(value.module.path)
                    value = value.resolve(interp)
                if isinstance(value, Module):
                    self.re_exports.add(value.path)
            finally:
                self.resolving.discard(name)
        if value is None and (path := interp.project.submodule(self.path, name)):
            return module_at(interp, path)
        return value

    def attribute(self, interp: Interpreter, name: str, site: Site | None = None) -> Value:
        value = self.find(interp, name)
        if value is None:
            dotted, scope = f"{interp.project.module_name(self.path)}.{name}", self.scope(interp)
            is_dynamic = scope.stars or scope.get("__getattr__") or name in scope.variables
            if is_dynamic or self.is_damaged or not interp.project.lacks(self.path, name):
                return interp.external(dotted)
            return Missing(dotted, dotted, site or interp.site())
        interp.pass_through(self.path, value)
        return value

    def set_attribute(self, interp: Interpreter, name: str, value: Value) -> None:
        self.scope(interp).set(interp, name, value)


class Written(Module):
    """A module that a notebook writes with `%%writefile`, or a folder that holds one."""

    __slots__ = ("_cells", "_name", "_on_disk")

    def __init__(self, notebook: Path, name: str, cells: list[Cell], on_disk: Value) -> None:
        super().__init__(notebook)
        self._name, self._cells, self._on_disk = name, cells, on_disk

    def cells(self, interp: Interpreter) -> list[Cell]:
        return self._cells

    def attribute(self, interp: Interpreter, name: str, site: Site | None = None) -> Value:
        found = self.find(interp, name) or _written(interp, f"{self._name}.{name}".lstrip("."), 0)
        return found or self._on_disk.attribute(interp, name)


def execute_cells(interp: Interpreter, cells: list[Cell], scope: Scope) -> None:
    outer = interp.context.allowance
    with interp.at_top_level(scope):
        for cell in cells:
            interp.cell = cell
            for statement in cell.tree.body:
                defines = isinstance(statement, (ast.FunctionDef, ast.ClassDef))
                interp.context.allowance = interp.for_definitions if defines else outer
                interp.execute([statement])


@dataclass(slots=True, eq=False)
class Imported(Value):
    """A name from `from module import name`, not looked up until it is used."""

    module: Module
    name: str
    site: Site

    def resolve(self, interp: Interpreter) -> Value:
        return self.module.attribute(interp, self.name, self.site)


@dataclass(slots=True, eq=False)
class Missing(External):
    """A name that should be in the project, and is not."""

    wanted: str
    site: Site

    def attribute(self, interp: Interpreter, name: str) -> Value:
        return Missing(f"{self.name}.{name}", self.wanted, self.site)

    def call(self, call: Call) -> Value:
        interp, result = call.interp, call.interp.call_external(call, self.name)
        is_optional = self.site.syntax in _optional_imports(self.site.cell.tree)
        if not (is_optional or _BUILT.search(self.wanted) or interp.libraries.declares(self.name)):
            message = f"data passes through `{self.wanted}`, which was not found in the project"
            remedy = "Check the import, or name the folder that holds it in `source-roots`."
            interp.blind_spots.append(BlindSpot(self.site, message, remedy, call.values, result))
        return result


@lru_cache(maxsize=8)
def _optional_imports(tree: ast.Module) -> set[ast.stmt]:
    """The statements of each `try` that handles an ImportError."""
    return {
        line
        for node in ast.walk(tree)
        if isinstance(node, ast.Try)
        for handler in node.handlers
        if handler.type and re.search("ImportError|ModuleNotFoundError", ast.unparse(handler.type))
        for line in node.body
    }


def failed(interp: Interpreter, node: ast.Import | ast.ImportFrom) -> bool:
    """Whether an import that has just run names something that the project lacks."""
    bound = (interp.scope.find(interp, alias.asname or alias.name) for alias in node.names)
    return any(
        isinstance(each.resolve(interp) if isinstance(each, Imported) else each, Missing)
        for each in bound
    )


def re_exporters(interp: Interpreter, files: Iterable[Path]) -> set[Path]:
    """The modules through which the program reached names in these files."""
    modules = [each for each in interp.modules.values() if each.re_exports]
    reached, found = set(files), set[Path]()
    while new := {each.path for each in modules if each.re_exports & reached} - found:
        reached |= new
        found |= new
    return found


def module_at(interp: Interpreter, path: Path) -> Module:
    return interp.modules.get(path) or interp.modules.setdefault(path, Module(path))


def module_named(interp: Interpreter, name: str, level: int = 0) -> Value:
    return _written(interp, name, level) or _on_disk(interp, name, level)


def _written(interp: Interpreter, name: str, level: int) -> Module | None:
    """A module that the current notebook writes. Any folder on its path may be searched."""
    if not interp.cell.written or interp.libraries.is_library(name.partition(".")[0]):
        return None
    # The scripts beside the importer come first.
    folder = interp.cell.script.parts[:-1] if interp.cell.script else []
    found = {
        script: cells
        for script, cells in interp.cell.written.items()
        if f".{name}." in f".{'.'.join(script.parts)}." or (not name and interp.cell.script)
    }
    if not found:
        return None
    own = [
        script
        for script in found
        if f".{'.'.join(script.parts)}".removesuffix(".__init__").endswith(f".{name}")
    ]
    script = min(own, key=lambda each: each.parts[:-1] != folder, default=None)
    key = interp.cell.path, script or name
    if key not in interp.written_modules:
        cells, on_disk = found[script] if script else [], _on_disk(interp, name, level)
        interp.written_modules[key] = Written(interp.cell.path, name, cells, on_disk)
    return interp.written_modules[key]


def _on_disk(interp: Interpreter, name: str, level: int) -> Value:
    if level or not interp.libraries.is_library(name.partition(".")[0]):
        path = interp.project.resolve(interp.cell.path, name, level)
        if path is not None and (path != interp.cell.path or level or path.stem == "__init__"):
            return module_at(interp, path)
        outer, _, last = name.rpartition(".")
        parent = _on_disk(interp, outer, level) if outer or (level and name) else None
        if isinstance(parent, Missing) or (
            isinstance(parent, Module) and interp.project.lacks(parent.path, last)
        ):
            return Missing("." * level + name, "." * level + name, interp.site())
    return interp.external("." * level + name)


def import_modules(interp: Interpreter, node: ast.Import) -> None:
    interp.syntax = node
    for alias in node.names:
        name = alias.name if alias.asname else alias.name.partition(".")[0]
        interp.scope.bind(interp, alias.asname or name, module_named(interp, name))


def import_names(interp: Interpreter, node: ast.ImportFrom) -> None:
    interp.syntax = node
    module = module_named(interp, node.module or "", node.level)
    for alias in node.names:
        if isinstance(alias, Inline) and isinstance(module, Module):
            module.run_inline(interp)
        elif alias.name == "*":
            interp.scope.module.stars = (module, *interp.scope.module.stars)
            if isinstance(module, Module):
                _rebind(interp, module)
        elif isinstance(module, Module):
            interp.scope.bind(
                interp, alias.asname or alias.name, Imported(module, alias.name, interp.site())
            )
        else:
            interp.scope.bind(
                interp, alias.asname or alias.name, module.attribute(interp, alias.name)
            )


def _rebind(interp: Interpreter, module: Module) -> None:
    """`import *` replaces the variables that exist. Other names are looked up when first used."""
    own = [
        name
        for name, variable in interp.scope.variables.items()
        if not (name.startswith("_") or isinstance(variable.content, (Imported, Module, External)))
    ]
    if not own:
        return
    bound = names_of(line for cell in module.cells(interp) for line in cell.tree.body).bound
    for name in filter(bound.__contains__, own):
        listed = module.scope(interp).get("__all__")
        is_exported = listed is None or name in map(constant, listed.inner())
        if is_exported and (value := _bound_in(interp, module, name)):
            interp.scope.bind(interp, name, value)


def _bound_in(interp: Interpreter, module: Module, name: str) -> Value | None:
    """What `import *` takes from a module's own variables."""
    value = module.scope(interp).get(name) and module.find(interp, name)
    if value:
        interp.pass_through(module.path, value)
    return value


def _starred(
    interp: Interpreter, scope: Scope, name: str, owner: Module | None = None
) -> Value | None:
    """A name that `import *` binds. Each module is searched once, however it is reached."""
    waiting, asked = list(reversed(scope.stars)), set[Module]()
    while waiting:
        module = waiting.pop()
        if isinstance(module, Module) and module not in asked:
            asked.add(module)
            if value := _bound_in(interp, module, name):
                for relay in (*asked, owner) if owner else asked:
                    stars = (each for each in relay.scope(interp).stars if each in asked)
                    relay.re_exports.update(each.path for each in stars if isinstance(each, Module))
                return value
            waiting += reversed(module.scope(interp).stars)
        elif isinstance(module, External) and interp.libraries.exports(module.name, name):
            return module.attribute(interp, name)
    packages = (each for each in scope.stars if isinstance(each, Module))
    path = next(
        filter(None, (interp.project.submodule(each.path, name) for each in packages)), None
    )
    return module_at(interp, path) if path else None


def unbound(interp: Interpreter, name: str) -> Value:
    """The value of a name that no analysed code has bound."""
    scope = interp.scope.module
    if scope.stars and (value := _starred(interp, scope, name)) is not None:
        return value
    if name in _BUILTINS:
        return External(f"builtins.{name}")
    customary = interp.libraries.customary(name)
    value = interp.unknown() if customary is None else External(customary)
    scope.set(interp, name, value)
    return value
