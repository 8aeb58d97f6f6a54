"""networkx takes longer to load than most files take to analyse."""

import subprocess
import sys

import pytest

from .capped import then_a_leak

LOADED = "import sys, leaklint; leaklint.check_paths('.'); print('networkx' in sys.modules)"
NO_ML = """\
import json
def totals(path):
    with open(path) as lines:
        rows = [json.loads(line) for line in lines]
    return sum(row["amount"] for row in rows[:10]) / len(rows[10:])
print(totals("orders.jsonl"))
"""


@pytest.mark.parametrize(
    ("code", "loaded"), [(NO_ML, False), (then_a_leak(""), True)], ids=["no ML", "a leak"]
)
def test_networkx_is_loaded_only_for_ml(tmp_path, code, loaded):
    (tmp_path / "script.py").write_text(code)
    said = subprocess.check_output([sys.executable, "-P", "-c", LOADED], cwd=tmp_path, text=True)
    assert said.strip() == str(loaded)
