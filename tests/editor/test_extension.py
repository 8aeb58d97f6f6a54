"""`%load_ext leaklint`, in a real kernel."""

import os
from html.parser import HTMLParser

import pytest
from jupyter_client.manager import start_new_kernel

from leaklint.cli.commands import run
from leaklint.editor.cells import notebook

# leaklint reads only the code, and the real libraries would take seconds to import.
STUBS = """\
import sys, types
class Anything:
    __getattr__ = __call__ = __getitem__ = __add__ = lambda self, *_, **__: self
    __iter__ = lambda self: iter([self] * 4)
parts = ["", ".linear_model", ".model_selection", ".preprocessing"]
for name in ["pandas", *(f"sklearn{part}" for part in parts)]:
    sys.modules[name] = module = types.ModuleType(name)
    for each in "read_csv Ridge train_test_split StandardScaler".split():
        setattr(module, each, Anything())
"""
AFRESH = """\
%cd -q {}
%unload_ext leaklint
import leaklint.editor.extension
leaklint.editor.extension.extension_of.cache_clear()
%reset -f
del get_ipython().history_manager.input_hist_raw[1:]
"""
IMPORTS = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
"""
LOAD = IMPORTS + 'df = pd.read_csv("data.csv")\n'
PICK = 'X, y = df[["a", "b"]], df["y"]\n'
SCALE = "X = StandardScaler().fit_transform(X)\n"
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)\n"
SCORE = "model = Ridge().fit(X_train, y_train)\nprint(model.score(X_test, y_test))\n"
MENDED = "s = StandardScaler().fit(X_train)\nX_train, X_test = map(s.transform, [X_train, X_test])"


class Kernel:
    def __init__(self, client):
        self.client = client

    def run(self, code, cell=None, *, raises=False):
        """The rules that are shown under a cell. `cell` is its identifier, as JupyterLab sends."""
        content = {"code": code, "silent": False, "store_history": True, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata={"cellId": cell})
        self.client.shell_channel.send(request)
        self.outputs, self.printed, errors = [], "", []
        while True:
            message = self.client.get_iopub_msg(timeout=60)
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") != request["msg_id"]:
                continue
            if content.get("execution_state") == "idle":
                break
            self.count = content.get("execution_count") or getattr(self, "count", 0)
            self.outputs += [content["data"]] if kind == "display_data" else []
            self.printed += content["text"] if kind == "stream" else ""
            errors += [content["evalue"]] if kind == "error" else []
        assert bool(errors) == raises, errors
        return [each["text/plain"].partition("[")[2][:5] for each in self.outputs]

    def run_all(self, *cells, ids=False):
        """The positions of the cells that show something."""
        return [n for n, code in enumerate(cells) if self.run(code, str(n) if ids else None)]


@pytest.fixture(scope="module")
def shared_kernel(tmp_path_factory):
    home = str(tmp_path_factory.mktemp("ipython"))
    environment = os.environ | {"IPYTHONDIR": home, "JPY_SESSION_NAME": "/some/where/a.ipynb"}
    manager, client = start_new_kernel(env=environment, cwd=home)
    kernel = Kernel(client)
    kernel.run(STUBS)
    yield kernel
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def unloaded(shared_kernel, tree):
    shared_kernel.run(AFRESH.format(tree({"leaklint.toml": ""})))
    return shared_kernel


@pytest.fixture
def kernel(unloaded):
    unloaded.run_all("%load_ext leaklint", LOAD, PICK)
    return unloaded


def test_the_process_and_the_variables_are_left_as_they_were(unloaded):
    state = "[gc.get_threshold(), gc.isenabled(), sys.getrecursionlimit(), warnings.filters[:]]"
    unloaded.run_all("import gc, sys, warnings\ngc.set_threshold(701)", LOAD, PICK, SCALE, SPLIT)
    unloaded.run(f"before = {state}\nnames = dict(globals())")
    assert unloaded.run("%load_ext leaklint") == ["LK001"]
    changed = "[n for n, v in globals().items() if names.get(n, n) is not v and n[:2] != '_i']"
    unloaded.run(f"print(before == {state}, {changed})")
    assert unloaded.printed == "True ['names']\n"


def test_a_leak_is_shown_once_under_the_cell_that_completes_it(kernel):
    assert kernel.run(SCALE) == []
    assert kernel.run(SPLIT) == ["LK001"]
    text = kernel.outputs[0]["text/plain"]
    assert f"In[{kernel.count - 1}]:1  {SCALE.strip()}" in text.replace("   ", "  ")
    assert kernel.run_all(SCORE, SPLIT, PICK, SCALE, SPLIT, SCORE) == []


def test_the_order_is_that_in_which_the_cells_ran(kernel):
    assert kernel.run_all(SCALE, PICK, SPLIT, SCORE) == []
    assert kernel.run_all(SCALE, SPLIT, SCORE) == [1]


def test_a_warning_that_a_second_run_wipes_is_put_back_until_it_is_mended(kernel):
    for _ in range(2):
        assert kernel.run_all(PICK, SCALE, SPLIT, SCORE, ids=True) == [2]
    assert kernel.run(SPLIT, "2") == ["LK001"]
    assert kernel.run(SPLIT.strip() + "  # leaklint: ignore[LK001]", "2") == []
    assert kernel.run(SPLIT, "2") == ["LK001"]
    assert kernel.run("", "1") == kernel.run("pass", "1") == kernel.run(SPLIT, "2") == []
    assert kernel.run_all(PICK, "pass", SPLIT + MENDED, SCORE, ids=True) == []


def test_a_cell_that_raised_counts_up_to_the_error(kernel):
    kernel.run(f"{SCALE}def (", raises=True)
    for n, start in enumerate(["\n\n", "%%time\n", "%%capture\n"]):
        scale = f"{SCALE.strip()}  # {n}\n"
        assert kernel.run(f"{start}{PICK}1 / 0\n{scale}{SPLIT}", raises=True) == []
        assert kernel.run(f"{start}{scale}{SPLIT}1 / 0\n{PICK}", raises=True) == ["LK001"]


def test_code_in_magics_counts_once_and_only_if_it_ran(kernel):
    assert kernel.run_all(f"%%writefile a.py\n{LOAD}{PICK}{SCALE}{SPLIT}", SPLIT) == []
    assert kernel.run_all(f"%time {SCALE}", f"%%capture\n{SPLIT}") == [1]


def test_comments_for_the_whole_notebook_count(kernel):
    assert kernel.run_all("# leaklint: ignore-file[LK001]", SCALE, SPLIT) == []
    assert kernel.run_all("X = X.fillna(X.mean())", SPLIT) == [1]


def test_settings_and_imports_come_from_the_working_directory(kernel, tree):
    helper = f"{IMPORTS}def scale(X):\n    {SCALE}    return X\n"
    tree({"steps.py": helper, "leaklint.toml": 'levels = { LK001 = "warning" }'})
    assert kernel.run_all("import steps", "X = steps.scale(X)", SPLIT) == [2]
    assert kernel.outputs[0]["text/plain"].startswith("leaklint warning[LK001]")
    assert "steps.py:6:" in kernel.outputs[0]["text/plain"]


def test_the_notebook_s_baseline_hides_a_leak_however_often_it_runs(kernel, tree):
    tree({"a.ipynb": notebook({1: LOAD + PICK + SCALE + SPLIT}).decode()})
    assert run(["--write-baseline", "--no-cache"]) == 0
    assert kernel.run_all(SCALE, SPLIT + SCORE, SCALE, SPLIT) == []


def test_wrong_settings_are_named_once_and_the_check_is_made_up_for(kernel, tree):
    tree({"leaklint.toml": "selct = []"})
    kernel.run(SCALE)
    assert "Did you mean `select`?" in kernel.printed
    assert (kernel.run(SPLIT), kernel.printed) == ([], "")
    tree({"leaklint.toml": ""})
    assert kernel.run("pass") == ["LK001"]


def test_unloading_silences_it_and_reloading_repeats_nothing(kernel):
    assert kernel.run_all("%unload_ext leaklint", SCALE, SPLIT, "%load_ext leaklint") == [3]
    assert kernel.run_all("%reload_ext leaklint", SPLIT, SCORE) == []
    assert kernel.run(f"{PICK}X = X.fillna(X.mean())\n{SPLIT}") == ["LK002"]


def test_the_user_s_text_stays_text(kernel):
    kernel.run(f'X = X.fillna(X["<img src=x>"].mean())  # </pre><script>\x1b[2J &amp;\n{SPLIT}')
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(kernel.outputs[0]["text/html"])
    assert tags == {"div", "b", "i", "code", "pre"}
    for text in ("".join(texts), kernel.outputs[0]["text/plain"]):
        assert r"# </pre><script>\x1b[2J &amp;" in text
