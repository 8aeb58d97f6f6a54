"""Changes to a program's form that leave its meaning alone."""

import ast
import json
from itertools import cycle
from textwrap import indent

_MISLEADING = ["X_test", "X_train", "y_test", "scaler", "train", "test", "model", "thing"]


def renamed(source):
    """Every variable, parameter, function and class gets a name that says the wrong thing."""
    tree = ast.parse(source)
    fields = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.ClassDef: "name"}
    methods = {node for each in tree.body if isinstance(each, ast.ClassDef) for node in each.body}
    nodes = [node for node in ast.walk(tree) if type(node) in fields and node not in methods]
    bound = {
        getattr(node, fields[type(node)])
        for node in nodes
        if not isinstance(getattr(node, "ctx", None), ast.Load)
    }
    pairs = enumerate(zip(sorted(bound), cycle(_MISLEADING)))
    new = {
        old: stem if index < len(_MISLEADING) else f"{stem}_{index}" for index, (old, stem) in pairs
    }
    for node in nodes:
        old = getattr(node, fields[type(node)])
        setattr(node, fields[type(node)], new.get(old, old))
    return ast.unparse(tree) + "\n"


def in_a_function(source):
    imports, definitions, statements = _sections(source)
    call = "if __name__ == '__main__':\n    main()"
    return f"{imports}\n{definitions}\ndef main():\n{indent(statements, '    ')}\n{call}\n"


def in_modules(source):
    """The text of each file, with the helpers in one module and the statements in another."""
    imports, definitions, statements = _sections(source)
    return {
        "helpers.py": f"{imports}\n{definitions}\n",
        "work.py": f"{imports}\nfrom helpers import *\ndef run():\n{indent(statements, '    ')}\n",
        "main.py": "import work\n\nwork.run()\n",
    }


def as_a_notebook(source):
    cells = [
        {
            "cell_type": "code",
            "execution_count": None,
            "metadata": {},
            "outputs": [],
            "source": ast.unparse(statement),
        }
        for statement in ast.parse(source).body
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def _sections(source):
    imports, definitions, statements = [], [], []
    for node in ast.parse(source).body:
        match node:
            case ast.Import() | ast.ImportFrom():
                imports.append(ast.unparse(node))
            case ast.FunctionDef() | ast.ClassDef():
                definitions.append(ast.unparse(node))
            case _:
                statements.append(ast.unparse(node))
    return ["\n".join(section) for section in (imports, definitions, statements)]
