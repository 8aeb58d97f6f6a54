import ast
import json
import random
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

from leaklint import limits
from leaklint.source.lowering import READS_3_15
from leaklint.source.parsing import parse

PYTHON_3_15 = [
    "lazy import a; fit(a)",
    "lazy from a import b\nfit(a)",
    "[*fit(a) for a in b]",
    "{**fit(a) for a in b}",
    "if g(*(*fit(a) for a in b), **c):\n    pass",
]
CAN_READ_3_15 = READS_3_15 or sys.version_info >= (3, 15)
needs_3_15 = pytest.mark.skipif(not CAN_READ_3_15, reason="needs libcst 1.9 or Python 3.15")


def script(text, encoding="utf-8"):
    return parse(Path("train.py").absolute(), text.encode(encoding))


def notebook_bytes(*cells, **metadata):
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in cells]
    cells.insert(0, {"cell_type": "markdown", "source": "# Title"})
    return json.dumps({"nbformat": 4, "metadata": metadata, "cells": cells}).encode()


def notebook(*cells, **metadata):
    return read_notebook(notebook_bytes(*cells, **metadata))


def read_notebook(content):
    return parse(Path("analysis.ipynb").absolute(), content)


def fits(source):
    """The line of each call of `fit`, and the user's text at the call's position."""
    assert source.problems == []
    found = []
    for cell in source.cells:
        for node in ast.walk(cell.tree):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "fit":
                span = cell.span(node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)
                found.append((span.line, span.source[span.column - 1 : span.end_column - 1]))
    return sorted(found)


def problem(source):
    (only,) = source.problems
    return only


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# a\né = fit(é)\n", "utf-8"),
        ("# a\né = fit(é)\n", "utf-8-sig"),
        ("# a\r\né = fit(é)\r\n", "utf-8"),
        ("# a\ré = fit(é)\r", "utf-8"),
        ("# coding: latin-1\né = fit(é)", "latin-1"),
        ("if a:\n\té = fit(é)\n", "utf-8"),
        ("a = '\f\u2028'\né = fit(é)\n", "utf-8"),
    ],
)
def test_a_script_reads_the_same_however_it_was_saved(text, encoding):
    assert fits(script(text, encoding)) == [(2, "fit(é)")]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_coding_line_may_be_the_second_with_any_line_ends(newline):
    text = "#!/usr/bin/env python\n# coding: latin-1\né = fit(é)\n".replace("\n", newline)
    assert fits(script(text, "latin-1")) == [(3, "fit(é)")]


def test_a_span_is_relative_and_counts_characters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (cell,) = parse(tmp_path / "src" / "a.py", "éé = 1".encode()).cells
    span = cell.span(1, 7, 1, 8)
    assert (span.path, span.column, span.end_column, span.source) == ("src/a.py", 6, 7, "éé = 1")


@pytest.mark.parametrize(
    ("text", "encoding", "cause", "line"),
    [
        ("a = 1\nb = (\n", "utf-8", "was never closed", 2),
        ("g(f'{a}',\n" + "b = 1\n" * 1000, "utf-8", "syntax error", 1),
        ("a = 1\nprint 'done', a\n", "utf-8", "Python 2", 2),
        ("a = 1\nif a: print 'x %s' % a\n", "utf-8", "Python 2", 2),
        ("a = 1\nraise ValueError, 'no'\n", "utf-8", "Python 2", 2),
        ("a = 10L\n", "utf-8", "Python 2", 1),
        ("a = ur'x'\n", "utf-8", "Python 2", 1),
        ("print('<> `a`' 1)\n", "utf-8", "syntax error", 1),
        ("a = 1\n<<<<<<< HEAD\nb = 1\n=======\n", "utf-8", "merge conflict", 2),
        ("a = 'é'\n", "latin-1", "UTF-8", 1),
        ("a = 1\n", "utf-16", "UTF-8", 1),
        ("a = 1\n", "utf-16-le", "null bytes", 1),
        ("# coding: rot13\n", "utf-8", "cannot be decoded", 1),
        ("type A = int\nb = = 1\n", "utf-8", "syntax error", 2),
        ("a = " + "(" * 500 + ")" * 500, "utf-8", "nesting limit", 1),
        ("a = " + "-" * 50_000 + "1", "utf-8", "nesting limit", 1),
        ("type A = " + "|".join("a" * 20_000), "utf-8", "limit", 1),
        ("#" * (limits.CODE_BYTES + 1), "utf-8", "limit of 5 MB", 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unreadable_script_names_the_cause(text, encoding, cause, line):
    found = problem(script(text, encoding))
    assert cause in found.message
    assert (found.line, found.cell, found.whole_file) == (line, None, True)


def test_deep_but_ordinary_code_is_read():
    chain = "".join(f"{'el' * bool(i)}if a == {i}:\n    b = {i}\n" for i in range(600))
    code = f"a = {'+'.join('a' * 1500)}\n{chain}"
    assert fits(script(f"{code}fit(a)")) == [(1202, "fit(a)")]
    assert fits(script(f"{code}%time a = t'{{fit(a)}}'")) == [(1202, "fit(a)")]


def test_the_callers_recursion_limit_changes_nothing():
    texts = [f"a = {'+'.join('a' * terms)}" for terms in (5_000, 200_000)]
    expected = [script(text).problems for text in texts]
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(1_000_000)
    try:
        assert [script(text).problems for text in texts] == expected
    finally:
        sys.setrecursionlimit(limit)


def test_dubious_escapes_make_no_noise():
    with warnings.catch_warnings(record=True, action="always") as noise:
        assert fits(script("fit('\\d', 1if a else 2)")) == [(1, "fit('\\d', 1if a else 2)")]
    assert noise == []


@pytest.mark.parametrize(
    "text",
    [
        "type Rows[T] = list[T]; a = fit(a)",
        "def first[Té: (int, str) = int, *Ts, **P](a=fit(a)): pass",
        "class Box[\n    T = int,  # é\n\n](fit(a)):\n    pass",
        "if a:\n    async def f[T](a):\n        return fit(a)",
        'print(f"é {d["é"]} {fit(a)!r:>{w["x"]}} \\N{EM DASH}")',
        'a = f"{d["("]}" "é" f"{fit(a):#x}"',
        'a = f"{\n    fit(a)  # why\n}"',
        'a = f"{f"{f"{fit(a)}"}"}"',
        "a = f\"{'\\n'.join(fit(a))}\"",
        't"{fit(a)}" T"é"',
        'a = {**b, rt"\\{c}": fit(a)}',
        'if a: pass\nelif t"{fit(a)}":\n    pass',
        '@wrap(t"{fit(a)}")\ndef f(): pass',
        'match t"{a}":\n    case 1 if t"{fit(a)}":\n        pass',
        "try: pass\nexcept A, B,: fit(a)",
        "try: pass\nexcept* A, B:\n    fit(a)",
        *(pytest.param(text, marks=needs_3_15) for text in PYTHON_3_15),
    ],
)
def test_newer_syntax_keeps_its_positions(text):
    line = text.count("\n", 0, text.index("fit(a)")) + 2
    assert fits(script(f"import é\n{text}\n")) == [(line, "fit(a)")]


@pytest.mark.skipif(CAN_READ_3_15, reason="needs a libcst before 1.9")
@pytest.mark.parametrize("text", PYTHON_3_15)
def test_syntax_that_is_too_new_for_libcst_names_the_cause(text):
    found = problem(script(f"import a\n{text}\n"))
    assert "install libcst 1.9" in found.message
    assert found.line == 2


@pytest.mark.parametrize("text", ["lazy import", "[*a for a in]", "b = (*a)", "for a in (*b c): 1"])
def test_a_mistake_near_newer_syntax_is_not_blamed_on_libcst(text):
    assert problem(script(text)).message.startswith("syntax error")


def test_a_newer_f_string_keeps_its_parts():
    (cell,) = script('f"{d["dir"]}/{{x}}\\t{n!r:03d}" ".csv"').cells
    assert ast.unparse(cell.tree) == ast.unparse(
        ast.parse("""f"{d['dir']}/{{x}}\\t{n!r:03d}.csv" """)
    )


@pytest.mark.parametrize(
    "text",
    [
        "%matplotlib inline\nfit(a)",
        "%%time\nb = fit(a)",
        "\n# slow\n%%capture out\n%time b = fit(a)",
        "%%time\n  b = 1\n  fit(a)",
        "%time é = fit(a)",
        "%time for b in c: fit(a)",
        "%time b = g(1,\n    fit(a))",
        "b, c = %time fit(a)",
        "%timeit -n 10 -r3 -q fit(a)",
        "time b = fit(a)",
        "if b:\n    %time fit(a)\n    !ls",
        "for b in c:\n    !echo it's {b} (\nfit(a)",
        "b = !ls 'x\nfit(a)",
        "b = %env HOME\nfit(a)",
        "!tar \\\n  --file='x\nfit(a)",
        "df.head?\n??df\nnp.*load*?\nfit(a)",
        "pip install -q x\ncd ..\nls -la ~\nfit(a)",
        "%ls\nb = (c\n     % fit(a)\n     != 1)",
        "%ls\nb = '''\n!x\n''' + fit(a)",
        "%ls\nb = 1  # why?\ntime = fit(a)",
        "%ls\nprint('n=%d' % fit(a))",
        "%ls\n'''Why?\n'''\nfit(a)",
        "d['a b'] = !ls\nd['a b'].mean?\nfit(a)",
        "%ls\nhistory += g(\n    fit(a))",
        "  b = 1\n  fit(a)",
        ">>> for b in c:\n...     fit(a)",
        "In [1]: fit(a)",
        "await fit(a)",
        "%%some_extension\nfit(a)",
        "%%capture\n%%time\n  fit(a)",
        "b: list = !ls\nd[k[0]] = !ls\nif b: c = %pwd\nfit(a)",
        "%prun -r -T out/p.txt -l 0.5 fit(a)",
        "%timeit -tq -n10 -v t fit(a)",
        "precision 3\nxmode Plain\nfit(a)",
        "%ls\nsave and g(\n    fit(a))",
        "%python\nfit(a)",
        "%python fit(a)",
        "%%capture\n%%writefile -a 'my train.py'\nfit(a)",
        "%time b = t'{fit(a)}'",
    ],
)
def test_python_among_magics_keeps_its_positions(text):
    line = text.count("\n", 0, text.index("fit(a)")) + 1
    assert fits(notebook(text)) == [(line, "fit(a)")]


@pytest.mark.parametrize(
    "text",
    [
        "%%bash\nfit(a)",
        "%%writefile a.txt\nfit(a)",
        "%%script false\nfit(a)",
        "%%capture\n%%bash\nfor a in *; do fit(a); done",
        "%%time\n\n%%sql\nSELECT fit(a) FROM b",
        "%%writefile $env_file\nname: fit(a)",
        "%%some_extension\nSELECT fit(a) FROM b",
        "!echo fit(a)",
        "%pinfo fit(a)",
    ],
)
def test_what_is_not_run_as_python_is_left_out(text):
    assert fits(notebook(text)) == []


COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"
JUPYTEXT = "# ---\n# jupyter:\n#   jupytext:\n# ---\n"


@pytest.mark.parametrize(
    ("text", "is_code"),
    [
        ("!pip install x\nfit(a)", True),
        (COLAB + "# %%time\n# if b:\n# \n#     fit(a)\n\n# a comment", True),
        (COLAB + "if b:\n  b = 1\n#   %time fit(a)", True),
        (COLAB + "# %%bash\n# fit(a)", False),
        (JUPYTEXT + "# %%\n# %time b = fit(a)", True),
        (JUPYTEXT + "# %%\n# # %time b = fit(a)", False),
        ("# %time b = fit(a)", False),
        ("# %%\n%%bash\nfor f in *; do\n# %%\nfit(a)", True),
        ("get_ipython().run_line_magic('time', 'é = fit(a)')", True),
        ("get_ipython().magic(u'timeit -n 1 fit(a)')", True),
        ("if b:\n    get_ipython().run_cell_magic('time', '', 'b = \\'é\\'\\n\\nfit(a)\\n')", True),
        ("get_ipython().run_cell_magic('bash', '', 'fit(a)')", False),
    ],
)
def test_code_that_an_exporter_hid_is_read(text, is_code):
    line = text.count("\n", 0, text.index("fit(a)")) + 1
    assert fits(script(text)) == [(line, "fit(a)")] * is_code


@pytest.mark.parametrize(
    ("line", "module", "level"),
    [
        ("%run prepare.py", "prepare", 1),
        ("%run -i ./lib/prepare.py --fast", "lib.prepare", 1),
        ("%run '../01 load.ipynb'", "01 load", 2),
    ],
)
def test_run_is_a_star_import(line, module, level):
    (statement,) = notebook(f"\n{line}").cells[0].tree.body
    assert (statement.module, statement.level, statement.lineno) == (module, level, 2)
    assert statement.names[0].name == "*"


def test_a_broken_cell_costs_that_cell_alone():
    source = notebook("a = 1", "\n%time df.groupby(", "b = 2")
    found = problem(source)
    assert (found.cell, found.line, found.column, found.whole_file) == (3, 2, 17, False)
    assert [(cell.number, len(cell.tree.body)) for cell in source.cells] == [(2, 1), (3, 0), (4, 1)]


@pytest.mark.parametrize("end", ["\r\n", ""])
def test_format_3_is_read(end):
    cells = [
        {"cell_type": "heading", "source": ["Title"]},
        {"cell_type": "code", "language": "python", "input": [f"a = 1{end}", "fit(a)"]},
    ]
    source = read_notebook(json.dumps({"nbformat": 3, "worksheets": [{"cells": cells}]}).encode())
    assert (source.cells[0].number, fits(source)) == (2, [(2, "fit(a)")])


@pytest.mark.parametrize(
    ("metadata", "is_python"),
    [
        ({}, True),
        ({"kernelspec": {"name": "conda-env", "language": "Python"}}, True),
        ({"language_info": {"name": "pyspark"}, "kernelspec": {"language": ""}}, True),
        ({"language_info": {"name": "plaintext"}}, True),
        ({"kernelspec": {"language": "R"}}, False),
        ({"kernelspec": {"name": "ir"}}, False),
        ({"language_info": {"name": "julia"}}, False),
    ],
)
def test_other_languages_are_skipped(metadata, is_python):
    assert fits(notebook("fit(a)", **metadata)) == [(1, "fit(a)")] * is_python


@pytest.mark.parametrize(("language", "lines"), [("sql", [2]), ("python", [1, 2])])
def test_a_databricks_cell_may_name_its_language(language, lines):
    metadata = {"application/vnd.databricks.v1+notebook": {"language": language}}
    source = notebook("fit(a)", "%python\nfit(a)", "%sql SELECT\n  fit(a) FROM b", **metadata)
    assert [line for line, _ in fits(source)] == lines


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"cells": [', "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[1]", "no list of cells"),
        (b'{\n<<<<<<< HEAD\n"cells": []}', "merge conflict"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unreadable_notebook_names_the_cause(content, cause):
    found = problem(read_notebook(content))
    assert cause in found.message
    assert found.whole_file


def test_empty_notebooks_and_byte_order_marks_are_fine():
    assert fits(read_notebook(b"")) == []
    assert fits(read_notebook(b"\xef\xbb\xbf" + notebook_bytes("fit(a)"))) == [(1, "fit(a)")]


def test_only_newer_syntax_loads_libcst():
    program = (
        "import sys, pathlib; from leaklint.source.parsing import parse\n"
        "parse(pathlib.Path('a.py'), b'%time a = f\"{b}\"\\n!ls\\nprint 1')\n"
        "print({'libcst', 'IPython', 'nbformat'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


PIECES = [
    *"()[]{}'\"\\\n\n\n\t\r\f\0 !?%#:;,=é\ud800",
    *("%time ", "%%time\n", "%%bash\n", "%run ", "a = ", "fit(a)", "if a:", "    ", ">>> ", "'''"),
    *(
        'f"{',
        't"{a}"',
        '}"',
        "type A[T] = ",
        "def f[T](): ",
        "try: a\nexcept A, B:",
        "lazy import a",
    ),
    *("get_ipython().run_cell_magic('time', '', '", "get_ipython().magic('time ", "')", "\\n"),
    *(COLAB, "# %%time\n# ", "# %%\n", "pip install ", "[*a for a in b]", "print "),
    *("%%writefile a.py\n", "%timeit ", "\n```\n", "`{python} a`", "#| a\n", "\n# MAGIC "),
]
JUNK = [None, 1, "", "code", [], [1], {}, [{}], {"cells": 1}, {"name": []}, {"language": {}}]


def damaged(value, rng):
    if rng.random() < 0.04:
        return rng.choice(JUNK)
    if isinstance(value, dict):
        return {key: damaged(inner, rng) for key, inner in value.items() if rng.random() > 0.03}
    return [damaged(inner, rng) for inner in value] if isinstance(value, list) else value


def test_no_input_raises_or_gives_a_position_outside_the_text(seed=0, rounds=600):
    rng = random.Random(seed)
    for _ in range(rounds):
        texts = ["".join(rng.choices(PIECES, k=rng.randint(1, 7))) for _ in range(4)]
        intact = notebook_bytes(*texts, kernelspec={"language": "python"})
        for source in (
            read_notebook(json.dumps(damaged(json.loads(intact), rng)).encode()),
            read_notebook(intact[: rng.randrange(len(intact))]),
            parse(Path("a.py"), texts[0].encode(errors="surrogatepass")),
            parse(Path("a.qmd"), f"```{{python}}\n{texts[1]}".encode(errors="replace")),
            parse(
                Path("a.py"), f"# Databricks notebook source\n{texts[2]}".encode(errors="replace")
            ),
        ):
            for cell in source.cells:
                lines = range(1, cell.text.count("\n") + 2)
                placed = (node for node in ast.walk(cell.tree) if hasattr(node, "lineno"))
                assert all(node.lineno in lines for node in placed), cell.text


def test_a_mistake_in_an_exported_magic_is_reported_on_its_line():
    found = problem(script("a = 1\nget_ipython().run_cell_magic('time', '', 'b = 2\\nc = (')\n"))
    assert (found.line, found.message.partition(":")[0]) == (2, "inside %time")
