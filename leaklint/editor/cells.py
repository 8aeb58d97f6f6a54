"""Cells that are in no file, as a notebook for a check to read."""

import json
from collections.abc import Mapping


def notebook(texts: Mapping[int, str]) -> bytes:
    """`texts` holds the code by the cell's number. The cells between are empty."""
    cells = [
        {"cell_type": "code", "source": texts[number]} if number in texts else {"cell_type": "raw"}
        for number in range(1, max(texts, default=0) + 1)
    ]
    return json.dumps({"cells": cells}).encode()
