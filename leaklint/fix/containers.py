"""Tells pandas objects from arrays, since each takes rows by position in its own way."""

from __future__ import annotations

import ast
import re
from typing import Literal

from leaklint.dataflow.table import Form
from leaklint.fix.observing import Event, State
from leaklint.fix.plan import Plan
from leaklint.fix.syntax import Code, callee

Container = Literal["pandas", "array", "dense", "unknown"]
"""An array may be sparse. "dense" is a NumPy array or a pandas object."""

_ARRAY_MAKERS = """values to_numpy array asarray toarray todense reshape flatten vstack hstack
    column_stack concatenate arange loadtxt genfromtxt pad_sequences scale"""
_GIVE_ARRAYS = frozenset(_ARRAY_MAKERS.split())


def container(plan: Plan, node: ast.AST, event: Event) -> Container:
    """The type of some data. In doubt it is unknown, since `[]` would read a Series by label."""
    state = event.values.get(node)
    if state is None or state.table is None or _depends_on_branch(plan.code, node):
        return "unknown"
    node, event = plan.run.made[state.value]
    name, form = node.attr if isinstance(node, ast.Attribute) else callee(node), state.table.form
    library = plan.code.qualified(node.func) if isinstance(node, ast.Call) else ""
    if name in ("tolist", "to_list", "list") or library.startswith(
        ("torch", "tensorflow.c", "scipy")
    ):
        return "unknown"
    if library.startswith("numpy.") and name not in _GIVE_ARRAYS:
        return "dense"
    if form in (Form.FRAME, Form.SERIES) and name not in _GIVE_ARRAYS:
        return "pandas"
    if name in _GIVE_ARRAYS and form is not Form.UNKNOWN:
        return "array"
    if name in ("transform", "fit_transform") and isinstance(node, ast.Call):
        made = plan.run.maker(getattr(node.func, "value", None), event)
        origin = plan.code.qualified(made.func) if isinstance(made, ast.Call) else ""
        keeps_frames = plan.code.mentions("set_output|transform_output")
        is_plain = origin.startswith("sklearn.") and not re.search("Function|ipeline", origin)
        return "array" if is_plain and not keeps_frames else "unknown"
    if isinstance(node, ast.Subscript) or name in ("astype", "copy"):
        owner = getattr(node.func if isinstance(node, ast.Call) else node, "value", None)
        if getattr(owner, "attr", "") in ("iloc", "loc"):
            return "pandas"
        return container(plan, owner, event) if owner else "unknown"
    if isinstance(node, ast.BinOp):
        kinds = {
            container(plan, side, event)
            for side in (node.left, node.right)
            if _is_whole(side, event, state)
        }
        return kinds.pop() if len(kinds) == 1 else "unknown"
    return "unknown"


def _depends_on_branch(code: Code, node: ast.AST) -> bool:
    """Whether a variable was last assigned in a branch, which a flag or an error may skip."""
    if not isinstance(node, ast.Name):
        return False
    start = code.order(code.statement(node))
    earlier = (each for each in code.names[node.id] if code.order(each) < start)
    stores = (each for each in earlier if isinstance(each.ctx, ast.Store))
    own = [each for each in stores if code.scope(each) is code.scope(node)]
    around = set(code.around(max(own, key=code.order))) if own else set()
    return any(isinstance(each, (ast.If, ast.Try)) for each in around - set(code.around(node)))


def _is_whole(node: ast.AST, event: Event, result: State) -> bool:
    table = event.table(node)
    return bool(table and result.table and table.rows is result.table.rows)
