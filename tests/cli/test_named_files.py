"""Whatever a whole run finds, naming any file that the leak's data passes through finds too."""

from contextlib import chdir
from itertools import count

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

IMPORTS = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
"""
READ = 'pd.read_csv("raw.csv")'
LEARNED = 'df["a"] = df["a"].fillna(df["a"].mean())'
FIXED = 'df["a"] = df["a"].fillna(0)'
PLAIN = [
    'df["b"] = df["b"] * 2',
    'df = df.dropna(subset=["b"])',
    "df = df.copy()",
    "print(len(df))",
]
MODEL = 'a, b, ya, yb = train_test_split(df[["a", "b"]], df["y"]); Ridge().fit(a, ya).score(b, yb)'
HOMES = {
    "beside": ("app", {}),
    "src": ("src", {}),
    "member": ("libs/core/src", {"libs/core/pyproject.toml": '[project]\nname = "core"\n'}),
    "source root": ("app/vendor/inner", {}),
}

stages = st.fixed_dictionaries(
    {
        "shape": st.sampled_from(["inline", "function", "class", "relay", "re-export", "star"]),
        "home": st.sampled_from(list(HOMES)),
        "written": st.sampled_from([False, False, True]),
    }
)


def project(lines, stages, own_project):
    """The files of a program that runs `lines` in order, and those that its data passes through."""
    roots = 'source-roots = ["vendor/inner"]\n'
    files = {"app/leaklint.toml": roots}
    if not own_project:
        files = {"leaklint.toml": roots.replace("vendor", "app/vendor")}
    # As a package, the folder is searched only because the settings name it.
    files["app/vendor/inner/__init__.py"] = ""
    passed, script = {}, [IMPORTS, "df = None"]
    for n, (line, stage) in enumerate(zip(lines, stages, strict=False)):
        home, more = HOMES[stage["home"]]
        files |= more
        shape, module, call = stage["shape"], f"step_{n}", f"run_{n}(df)"
        if shape == "inline":
            script.append(line)
        else:
            body = f"def run_{n}(df):\n    {line}\n    return df\n"
            if shape == "class":
                body = f"class run_{n}:\n    def on(self, df):\n        {line}\n        return df\n"
                call = f"run_{n}().on(df)"
            passed[f"{home}/{module}.py"] = IMPORTS + body
            outer = {
                "relay": f"import {module}\ndef run_{n}(df):\n    return {module}.run_{n}(df)\n",
                "re-export": f"from {module} import run_{n}\n",
                "star": f"from {module} import *\n",
            }
            if shape in outer:
                module = f"outer_{n}"
                passed[f"{home}/{module}/__init__.py"] = outer[shape]
            script += [f"from {module} import run_{n}", f"df = {call}"]
        if stage["written"] and n < len(lines) - 1:
            passed[f"app/write_{n}.py"] = "\n".join([*script, f'df.to_csv("part_{n}.csv")\n'])
            script = [IMPORTS, f'df = pd.read_csv("part_{n}.csv")']
    passed["app/main.py"] = "\n".join([*script, ""])
    return files | passed | {"app/bystander.py": IMPORTS + f"print({READ})\n"}, sorted(passed)


_numbers = count()


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    phases=[Phase.generate],  # Shrinking would take minutes.
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.lists(stages, min_size=5, max_size=5),
    st.tuples(*[st.sampled_from(PLAIN)] * 2),
    st.booleans(),
)
def test_each_file_on_the_way_finds_what_the_whole_run_finds(repo, stages, plain, own_project):
    lines = [f"df = {READ}", plain[0], LEARNED, plain[1], MODEL]
    files, passed = project(lines, stages, own_project)
    folder = f"example_{next(_numbers)}"
    repo.write({f"{folder}/{name}": text for name, text in files.items()})
    (repo.root / folder / ".git").mkdir()
    with chdir(folder):
        whole = repo.found("--no-cache")
        assert [each.split()[1] for each in whole] == ["LK002"]
        assert [path for path in passed if repo.found("--no-cache", path) != whole] == []
        assert repo.found("--no-cache", "app/bystander.py") == []
        repo.write({f"{folder}/{name}": t.replace(LEARNED, FIXED) for name, t in files.items()})
        assert repo.found("--no-cache") == []
