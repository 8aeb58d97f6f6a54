"""What one cell may read and change, judged by its syntax. In doubt, it does both."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from leaklint.source.names import names_of
from leaklint.source.runs import is_inline_run

# These begin the names of what is no variable: a written file, and what every later cell sees.
_FILE, _EVERYWHERE = "file ", "* "

_PLAIN_LIBRARIES = {"numpy", "pandas", "polars", "scipy", "matplotlib", "seaborn", "plotly"}
_PLAIN_LIBRARIES |= {"sklearn", "IPython", *sys.stdlib_module_names}
_PLAIN_FUNCTIONS = {*dir(builtins), "display", "get_ipython"} - {"setattr", "next", "exec"}
_LOOKS = re.compile(
    r"display|len|head|tail|info|describe|n?unique|value_counts|count|sum|mean|median|std|var"
    r"|corr|isna|isnull|notna|groupby|format|round|keys"
    r"|\w*plot|hist|scatter|barh?|imshow|show|heatmap|figure|title|[xy]label|legend"
)
_READS_ONLY = re.compile(
    _LOOKS.pattern + r"|min|max|quantile|sample|copy|sort_values|drop|dropna|fillna|astype|reshape"
    r"|to_\w+|items|values"
)
_CHANGES_ARGUMENT = re.compile(r"shuffle|copyto|put\w*|place|fill_diagonal|setitem")
_WRITES_FILE = re.compile(r"to_(?!numpy|list|dict|frame|datetime|numeric)|save|dump|write|sink")
_READS_FILE = re.compile(r"read|load|scan|open|from_?(?:csv|file|txt|disk)")
_SETS_SCENE = re.compile(r"leaklint\s*:\s*(?:ignore-file|task)|sys\.path|chdir|set_config")
_ROLES = re.compile(
    r"(?i:fit|train|test|val(?!ue)|hold|held|predict|score|split|fold|backward)"
    r"|(?<![a-z])[xy]?(?:trn?|te|tst|va|dev)[xy]?(?![a-z])|(?:Trn?|Te|Tst|Va|Dev)(?![a-z])"
)


@dataclass
class Effects:
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    """Those that it only changes, or binds on some paths, are read too."""
    acts: bool = False
    """It does more than look at things."""
    may_hold_out: bool = False
    """It may split rows, name them as a side of a split, or use a model."""


@dataclass
class Namespace:
    """What the cells so far have told about their names."""

    names: set[str] = field(default_factory=set)
    imports: dict[str, bool] = field(default_factory=dict)
    """For each, whether its library is known to leave arguments alone."""
    functions: set[str] = field(default_factory=set)
    holds: dict[str, set[str]] = field(default_factory=dict)
    """The variables that a function uses, or that an alias or a list stands for."""
    overwrites: bool = False
    """Something was given `copy=False`, so that any call may overwrite its argument."""

    def run(self, tree: ast.Module, text: str) -> Effects:
        effects = Effects({name for name in self.names if name.startswith(_EVERYWHERE)})
        if _SETS_SCENE.search(text):
            effects.writes.add(_EVERYWHERE + text)
        self.overwrites |= "copy=False" in text.replace(" ", "")
        lines, assigned = text.split("\n"), set[str]()
        for statement in tree.body:
            nodes, bound = list(ast.walk(statement)), names_of([statement]).bound
            used = self._reach({name for node in nodes for name in self._uses(node)})
            self._bind(statement, nodes, bound)
            changed = self._reach({name for node in nodes for name in self._changes(node, effects)})
            if isinstance(statement, ast.FunctionDef):  # Its body has not run yet.
                changed = set()
            elif is_inline_run(statement):
                changed |= self.names
            elif not isinstance(statement, ast.Assign | ast.ClassDef):
                changed |= bound
            changed -= self.imports.keys()
            effects.reads |= (used | changed) - assigned
            effects.writes |= bound | changed
            assigned |= bound - changed
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                code = "\n".join(lines[statement.lineno - 1 : statement.end_lineno])
                effects.may_hold_out |= bool(_ROLES.search(code))
        effects.acts |= bool(effects.writes)
        self.names |= effects.writes
        return effects

    def _uses(self, node: ast.AST) -> Iterator[str]:
        match node:
            case ast.Name(name, ast.Load() | ast.Del()):
                yield name
                if name.count("_"):  # `loans` is the other side of `loans_test`.
                    yield from (name.rpartition("_")[0], name.partition("_")[2])
            case ast.Constant(str(text)):  # Annotations, queries and formulas name things.
                yield from self.names.intersection(re.findall(r"\w+", text))

    def _bind(self, statement: ast.stmt, nodes: list[ast.AST], bound: set[str]) -> None:
        for name in bound:
            self.imports.pop(name, None)
            if isinstance(statement, ast.Assign | ast.FunctionDef | ast.ClassDef):
                self.holds.pop(name, None)
                self.functions.discard(name)
        for node in nodes:
            held: set[str] = set()
            match node:
                case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                    for alias in aliases:
                        package = (getattr(node, "module", None) or alias.name).partition(".")[0]
                        names = names_of([alias]).bound & bound
                        self.imports |= dict.fromkeys(names, package in _PLAIN_LIBRARIES)
                case ast.Assign(value=value) | ast.For(iter=value):
                    held = set(_aliased(value))
                case ast.FunctionDef() | ast.ClassDef() | ast.Lambda():
                    held = names_of([node]).captured
                    self.functions |= bound if node is statement else set()
                case ast.Global(shared):
                    held = set(shared)
            for name in bound if held else ():
                self.holds.setdefault(name, set()).update(held)

    def _changes(self, node: ast.AST, effects: Effects) -> Iterator[str]:
        match node:
            case ast.alias("*"):
                effects.may_hold_out = True
                yield _EVERYWHERE + "imports"
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                yield from _aliased(node)
            case ast.AugAssign(target):
                yield from _aliased(target)
            case ast.BinOp() | ast.Compare():  # A score may be worked out by hand.
                effects.acts = True
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name) as callee, args, keywords):
                owners, options = set(_aliased(callee)), {each.arg for each in keywords}
                given = set(_aliased(ast.List([*args, *(each.value for each in keywords)])))
                effects.acts |= not _LOOKS.fullmatch(name)
                if _WRITES_FILE.match(name):
                    effects.writes.add(_FILE + ast.unparse(node))
                if _READS_FILE.search(name):
                    effects.reads.update(each for each in self.names if each.startswith(_FILE))
                is_method = isinstance(callee, ast.Attribute)
                makers = {each.id for each in ast.walk(callee) if isinstance(each, ast.Name)}
                is_plain = all(
                    map(self._is_plain, owners | makers & {*self.functions, *self.imports})
                )
                if (
                    options & {"inplace", "out"}
                    or self.overwrites
                    or _CHANGES_ARGUMENT.fullmatch(name)
                ):
                    yield from owners | given
                elif not (is_plain or (is_method and _READS_ONLY.fullmatch(name))):
                    effects.acts = effects.may_hold_out = True
                    yield from owners if is_method and _ROLES.search(name) else owners | given
                yield from given & self.functions  # It may be called.

    def _is_plain(self, name: str) -> bool:
        return self.imports.get(name, name in _PLAIN_FUNCTIONS and name not in self.names)

    def _reach(self, names: set[str]) -> set[str]:
        found: set[str] = set()
        while names:
            found |= names
            names = {held for name in names for held in self.holds.get(name, ())} - found
        return found


def _aliased(node: ast.AST | None) -> Iterator[str]:
    """The variables whose own objects, or parts of them, an expression may give."""
    match node:
        case ast.Name(name):
            yield name
        case ast.Attribute(value) | ast.Subscript(value) | ast.Starred(value):
            yield from _aliased(value)
        case ast.List(items) | ast.Tuple(items) | ast.Dict(values=items):
            for item in items:
                yield from _aliased(item)
