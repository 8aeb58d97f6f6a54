"""Small questions about syntax trees."""

import ast
from collections.abc import Iterator
from functools import lru_cache

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@lru_cache(maxsize=4096)
def spelling(node: ast.AST) -> str:
    """The code of a node in one standard layout."""
    return node.id if isinstance(node, ast.Name) else ast.unparse(node)


def method(node: ast.AST | None) -> str:
    """The name of the method that a node calls, if it is such a call."""
    match node:
        case ast.Call(ast.Attribute(attr=name)):
            return name
    return ""


def receiver(call: ast.Call) -> ast.expr:
    assert isinstance(call.func, ast.Attribute)
    return call.func.value


def keyword(call: ast.Call, name: str) -> ast.expr | None:
    return next((each.value for each in call.keywords if each.arg == name), None)


def argument(call: ast.Call, position: int, *names: str) -> ast.expr | None:
    if position < len(call.args):
        return call.args[position]
    return next(filter(None, (keyword(call, name) for name in names)), None)


def arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(each.value for each in call.keywords)]


def is_constant(node: ast.AST | None, *values: object) -> bool:
    return isinstance(node, ast.Constant) and node.value in values


def is_in_place(call: ast.Call) -> bool:
    flag = keyword(call, "inplace")
    return flag is not None and not is_constant(flag, False)


def is_everything(node: ast.AST) -> bool:
    """Whether a node is the slice `:`."""
    return isinstance(node, ast.Slice) and not (node.lower or node.upper or node.step)


def base(node: ast.AST | None) -> ast.Name | None:
    """The variable that a chain of attributes, subscripts and calls starts from."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node if isinstance(node, ast.Name) else None


def assignments(statement: ast.stmt) -> list[tuple[str, ast.expr]]:
    """Each variable that a statement sets, with its value. A call made in place sets one too."""
    match statement:
        case ast.Assign([ast.Name(name)], value):
            return [(name, value)]
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            if all(isinstance(target, ast.Name) for target in targets):
                return list(zip(map(spelling, targets), values, strict=True))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name))) as call) if is_in_place(call):
            return [(name, call)]
    return []


def calls(node: ast.AST) -> Iterator[ast.Call]:
    return (each for each in ast.walk(node) if isinstance(each, ast.Call))


def names(node: ast.AST) -> set[str]:
    return {each.id for each in variables(node)}


def same(one: ast.AST, other: ast.AST) -> bool:
    return type(one) is type(other) and spelling(one) == spelling(other)


def variables(node: ast.AST, hidden: frozenset[str] = frozenset()) -> Iterator[ast.Name]:
    """The names in a node, except those that belong to a scope inside it."""
    waiting = [node]
    while waiting:
        each = waiting.pop()
        if isinstance(each, ast.Name):
            if each.id not in hidden:
                yield each
        elif isinstance(each, Function):
            for default in filter(None, (*each.args.defaults, *each.args.kw_defaults)):
                yield from variables(default, hidden)
            inner = hidden | _own_names(each)
            for part in each.body if isinstance(each.body, list) else [each.body]:
                yield from variables(part, inner)
        elif isinstance(each, Comprehension):
            yield from variables(each.generators[0].iter, hidden)
            inner = hidden.union(*(names(loop.target) for loop in each.generators))
            for child in ast.iter_child_nodes(each):
                yield from variables(child, inner)
        else:
            waiting += ast.iter_child_nodes(each)


def _own_names(function: Function) -> set[str]:
    own, shared = set(), set()
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            own.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            own.add(node.id)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            shared.update(node.names)
    return own - shared
