"""Which variables a block of code binds, and which it takes from outside."""

import ast
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MENTIONS: WeakKeyDictionary[ast.AST, set[str]] = WeakKeyDictionary()


class Names(NamedTuple):
    bound: set[str]
    free: set[str]
    captured: set[str]
    """What the functions and classes in it read from its scope or from outside."""


def names_of(block: Iterable[ast.AST]) -> Names:
    bound, read, captured = set[str](), set[str](), set[str]()
    waiting = list(block)
    while waiting:
        node = waiting.pop()
        if isinstance(node, (*_DEFINITIONS, ast.Lambda)):
            body = node.body if isinstance(node.body, list) else [node.body]
            signature = () if isinstance(node, ast.ClassDef) else ast.iter_child_nodes(node.args)
            parameters = {each.arg for each in signature if isinstance(each, ast.arg)}
            captured |= names_of(body).free - parameters
            bound.update([node.name] if isinstance(node, _DEFINITIONS) else [])
            waiting += set(ast.iter_child_nodes(node)).difference(body)
        elif isinstance(node, _COMPREHENSIONS):
            read |= names_of(ast.iter_child_nodes(node)).free
            waiting.append(node.generators[0].iter)
        elif isinstance(node, ast.Name):
            (bound if isinstance(node.ctx, ast.Store) else read).add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        else:
            waiting += ast.iter_child_nodes(node)
    return Names(bound, (read | captured) - bound, captured)


def mentions(definition: ast.AST) -> set[str]:
    """The names and attributes in a definition, other than its own name."""
    if definition not in _MENTIONS:
        names = set()
        nodes: list[Any] = [definition]
        for node in nodes:  # `ast.walk` is much slower.
            kind = type(node)
            if kind is ast.Name:
                names.add(node.id)
            elif kind is ast.Attribute:
                names.add(node.attr)
                nodes.append(node.value)
            elif kind is list:
                nodes += node
            elif kind is not ast.Constant and isinstance(node, ast.AST):
                nodes += [getattr(node, field, None) for field in node._fields]
        _MENTIONS[definition] = names - {getattr(definition, "name", "")}
    return _MENTIONS[definition]


def make_private(block: Sequence[ast.stmt], names: set[str]) -> None:
    """Rename these variables in a block, to names that no other code can spell."""
    nodes = {node for statement in block for node in ast.walk(statement)}
    # Callers and importers spell these out.
    names = names - {node.arg for node in nodes if isinstance(node, ast.arg)}
    names -= names_of(node for node in nodes if isinstance(node, ast.alias)).bound
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in names:
            node.id += f"@{block[0].lineno}"
        elif isinstance(node, _DEFINITIONS) and node.name in names:
            node.name += f"@{block[0].lineno}"
