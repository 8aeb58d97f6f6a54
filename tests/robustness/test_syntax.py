"""Every kind of statement and expression, on every kind of value."""

import ast
import sys
from textwrap import indent

import pytest

from .capped import then_a_leak
from .faults import lint

SYNTAX = """\
import os.path as p, a.b
from . import sibling
from nowhere import *
global shared
a = b = V
c: V = V
d: V
first, *rest = [one, (two, three)] = V
e = V; e.field = e[V] = e[V:V:V] = V
e += V; e.field -= V; e[V] *= V
del e.field, e[V], e, (a, b)
assert V, V
V + V - V * V / V // V % V ** V @ V << V >> V | V ^ V & V
+V, -V, ~V, not V, V and V or V, V if V else V, (named := V)
V == V != V < V <= V > V >= V is V is not V in V not in V
[V, *V], (V, *V), {V, *V}, {V: V, **V}, f"{V!r:>{V}} {V=}", V.field, V[V], V[V:, ...], V[*V]
[i for i in V if i], {i for i in V}, {i: j for i, j in V}, (j for i in V for j in i)
V(V, *V, key=V, **V), (lambda a, /, b=V, *c, d=V, **e: a)(V)
if V: pass
elif V: pass
else: pass
for e.field in V:
    if V: continue
    break
else: pass
while V: break
else: pass
with V as (a, b), V: pass
try: raise V from V
except (V, V) as error: raise
except: pass
else: pass
finally: pass
try: pass
except* V as group: pass
match V:
    case 1 | "a" | None | os.sep: pass
    case [a, *b] if V: pass
    case {"a": a, **b}: pass
    case dict(a, key=b) as whole: pass
    case _: pass
@V
class Class(V, *V, metaclass=V, **V):
    field: V = V
    method = lambda self: V
Class(V).field
@V
def outer(a: V = V) -> V:
    def inner():
        nonlocal a
        a = yield V
        yield from V
    return inner()
outer()
async def waiting():
    async with V as a:
        async for b in V: await V
    return [c async for c in V]
waiting()
"""
# Older Pythons read these through libcst.
NEWER = """\
type Alias[T: V, *Ts, **P] = V
def generic[T = V](a: T): pass
class Generic[T](V): pass
t"{V!r:{V}}"
"""
VALUES = ["X", "y.mean()", "X.groupby('u')", "Ridge()", "Ridge", "np", "unbound", "None", "0"]
VALUES += ["2.5", "'text'", "[]", "[X, y]", "{'a': X}", "lambda *a: a", "range(3)"]
PLACES = {
    "top level": "{}",
    "function": "def function():\n{}\nfunction()",
    "class": "class Body:\n{}",
    "loop": "for row in df:\n{}",
}


def test_the_sample_holds_every_kind_of_node():
    tree = ast.parse(SYNTAX + (NEWER if sys.version_info >= (3, 14) else ""))
    families = ast.stmt, ast.expr, ast.pattern, ast.operator, ast.unaryop, ast.cmpop, ast.boolop
    kinds = {kind.__name__ for family in families for kind in family.__subclasses__()}
    seen = {type(node).__name__ for node in ast.walk(tree)}
    assert kinds - seen <= ({"TypeAlias"} if sys.version_info < (3, 14) else set())


@pytest.mark.parametrize("value", VALUES)
def test_any_syntax_on_any_value(value):
    assert_is_followed(f"V = {value}\n{SYNTAX}")


@pytest.mark.parametrize("place", PLACES)
def test_any_syntax_in_any_place(place):
    code = f"V = X\n{SYNTAX}{NEWER}"
    assert_is_followed(PLACES[place].format(code if place == "top level" else indent(code, "    ")))


def assert_is_followed(code):
    program = then_a_leak(code)
    findings = lint({"case.py": program})
    assert [(found.rule, found.line) for found in findings] == [("LK001", program.count("\n"))]
