"""The least that any analyser must do: read and parse the code under the working directory."""

import ast
import json
from contextlib import suppress
from pathlib import Path

for script in Path().rglob("*.py"):
    with suppress(SyntaxError, ValueError, RecursionError):
        ast.parse(script.read_bytes())

for notebook in Path().rglob("*.ipynb"):
    with suppress(ValueError, KeyError):
        for cell in json.loads(notebook.read_bytes())["cells"]:
            if cell["cell_type"] == "code":
                with suppress(SyntaxError, ValueError, RecursionError):
                    ast.parse("".join(cell["source"]))
