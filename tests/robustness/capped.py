"""Run leaklint in a process whose memory and CPU time are capped."""

import json
import resource
import subprocess
import sys

MEMORY_BYTES = 1_000_000_000
CPU_SECONDS = 20

IMPORTS = """\
import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
df = pd.read_csv("data.csv")
X, y = df.drop(columns="target"), df["target"]
"""
LEAK = 'train_test_split(StandardScaler().fit_transform(pd.read_csv("other.csv")))\n'


def then_a_leak(code):
    """A script whose last line is a leak, which is found only if leaklint gets that far."""
    return f"{IMPORTS}{code}\n{LEAK}"


def cap():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 1))
    if sys.platform == "linux":  # macOS refuses a cap on the address space.
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))


def check_capped(folder, files, *paths):
    """Each file's findings, from the real command. No fault of leaklint's is allowed."""
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    options = ["--jobs", "1", "--no-cache", "--output-format", "json"]
    command = [sys.executable, "-P", "-m", "leaklint", "check", *options, *paths]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, preexec_fn=cap)
    assert run.returncode in (0, 1) and "Traceback" not in run.stderr, (run.returncode, run.stderr)
    found = {}
    for finding in json.loads(run.stdout)["findings"]:
        found.setdefault(finding["path"], []).append(finding)
    return found


def rules(findings):
    return [finding["rule"] for finding in findings]
