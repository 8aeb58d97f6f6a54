"""`leaklint server`, as an editor sees it."""

import sys
from pathlib import Path

import pytest
from lsp_client import Editor, marked
from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from leaklint import check_source
from leaklint.cli.commands import run
from leaklint.editor import edits
from leaklint.editor.documents import File, Text
from leaklint.findings import Span

IMPORTS = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
"""
LOAD = IMPORTS + 'df = pd.read_csv("data.csv")\nX, y = df[["a", "b"]], df["y"]\n'
SCALE = "X = StandardScaler().fit_transform(X)\n"
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)\n"
SCORE = "Ridge().fit(X_train, y_train).score(X_test, y_test)\n"
LEAKY = LOAD + SCALE + SPLIT + SCORE
HELPER = IMPORTS + "def scale(X):\n    é = '😀'; return StandardScaler().fit_transform(X)\n"
CALLER = LOAD + "from helper import scale\nX = scale(X)\n" + SPLIT + SCORE
CAPABILITIES = lsp.ClientCapabilities(
    workspace=lsp.WorkspaceClientCapabilities(
        workspace_edit=lsp.WorkspaceEditClientCapabilities(document_changes=True),
        did_change_watched_files=lsp.DidChangeWatchedFilesClientCapabilities(True),
    ),
    text_document=lsp.TextDocumentClientCapabilities(
        code_action=lsp.CodeActionClientCapabilities(
            resolve_support=lsp.ClientCodeActionResolveOptions(["edit"])
        )
    ),
    notebook_document=lsp.NotebookDocumentClientCapabilities(
        lsp.NotebookDocumentSyncClientCapabilities()
    ),
)


@pytest.fixture(scope="module")
def shared_editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("workspace"), CAPABILITIES)
    yield editor
    editor.quit()


@pytest.fixture
def editor(shared_editor):
    shared_editor.messages.clear()
    yield shared_editor
    for uri in list(shared_editor.texts):
        shared_editor.close(uri)
    assert not [each for each in shared_editor.messages if "Error in server" in each]


@pytest.fixture
def root(tree):
    return tree({"leaklint.toml": ""})


@pytest.fixture
def uri(root):
    return (root / "my träin.py").as_uri()


def codes(diagnostics):
    return [each.code for each in diagnostics]


def test_an_unsaved_leak_has_its_trace_and_goes_when_mended(editor, uri):
    (leak,) = editor.open(uri, LEAKY)
    assert (leak.code, leak.severity) == ("LK001", lsp.DiagnosticSeverity.Error)
    (finding,) = check_source(LEAKY)
    assert leak.message == f"{finding.message}\n{finding.remedy}"
    trace = [(marked(LEAKY, e.location.range), e.message) for e in leak.related_information]
    assert trace[1] == ("train_test_split", "held out here")
    assert editor.replace(uri, "StandardScaler().fit_transform(X)", "X / 255") == []


@pytest.mark.parametrize("start", ["", "\ufeff", "# coding: latin-1\n"])
def test_positions_count_utf_16_in_any_text(editor, uri, start):
    line = f"é = '😀\u2028\f'; {(LOAD + SCALE).strip().replace(chr(10), '; ')}\n"
    text = (start + line + SPLIT + SCORE).replace("\n", "\r\n")
    (leak,) = editor.open(uri, text)
    assert marked(text, leak.range) == "fit_transform"
    (leak,) = editor.replace(uri, "X_train, X_test", "'😀'; a, X_test")
    assert marked(editor.texts[uri], leak.related_information[1].location.range) == (
        "train_test_split"
    )


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 10), ("utf-16", 7), ("utf-32", 6)])
def test_positions_are_in_the_negotiated_encoding(encoding, column):
    text = Text("", 1, "'é😀'; x", PositionCodec(encoding))
    assert text.range(Span(path="", column=7, end_column=8)).start.character == column


def test_findings_stay_on_their_code_while_a_line_is_half_typed(editor, uri):
    editor.open(uri, LEAKY)
    for old, new in [(SCALE, "print(X,\n\n" + SCALE), ("X = Stand", "X2 = (Stand")]:
        (leak,) = editor.replace(uri, old, new)
        assert (leak.code, marked(editor.texts[uri], leak.range)) == ("LK001", "fit_transform")
    assert editor.actions(uri, leak.range) == []
    assert codes(editor.replace(uri, editor.texts[uri], "(")) == ["LK001"]
    assert editor.replace(uri, "(", LOAD) == []


def test_a_syntax_error_is_left_to_other_linters_but_python_2_is_not(editor, uri):
    assert editor.open(uri, LEAKY + "def (") == []
    assert codes(editor.replace(uri, "def (", 'print "a"')) == ["LK000"]


def test_only_the_last_of_quick_edits_is_published(editor, uri):
    editor.open(uri, LOAD + SPLIT + SCORE)
    slow = (SCALE + SPLIT + SCORE) * 200  # Its check cannot end before the next edit arrives.
    steps = [(SPLIT, slow), (slow, "pass\n")]
    changes = [lsp.DidChangeTextDocumentParams(*editor.change(uri, *each)) for each in steps]
    editor.tell(lambda _: [*map(editor.client.text_document_did_change, changes)], None)
    assert editor.diagnostics(uri) == []
    assert editor.published[-1].version == changes[-1].text_document.version


def test_an_edit_renews_the_findings_of_other_files(editor, root, uri):
    helper = (root / "helper.py").as_uri()
    assert editor.open(helper, HELPER) == []
    (pointer,) = editor.open(uri, CALLER)
    assert pointer.severity == lsp.DiagnosticSeverity.Information
    assert "helper.py:6:" in pointer.message
    assert codes(editor.diagnostics(helper)) == ["LK001"]
    assert editor.replace(helper, "StandardScaler().fit_transform(X)", "X") == []
    assert editor.diagnostics(uri) == []


def test_a_finding_in_a_closed_file_lasts_as_long_as_its_caller_is_open(editor, tree, uri):
    helper = (tree({"helper.py": HELPER}) / "helper.py").as_uri()
    editor.open(uri, CALLER)
    (leak,) = editor.diagnostics(helper)
    assert marked(HELPER, leak.range) == "fit_transform"
    editor.close(uri)
    assert editor.diagnostics(helper) == editor.diagnostics(uri) == []


def test_a_file_keeps_its_findings_when_it_opens_under_another_spelling(editor, tree, uri):
    helper = (tree({"helper.py": HELPER}) / "helper.py").as_uri()
    editor.open(uri, CALLER)
    editor.diagnostics(helper)
    assert codes(editor.open(helper.replace("helper.py", "%68elper.py"), HELPER)) == ["LK001"]
    earlier = list(editor.published)
    editor.replace(uri, "X = scale", "\nX = scale")
    assert helper not in {each.uri for each in earlier + editor.published}


def test_settings_and_the_baseline_are_followed_as_they_change(editor, tree, root):
    def after(files):
        changes = [
            lsp.FileEvent((tree(files) / name).as_uri(), lsp.FileChangeType.Changed)
            for name in files
        ]
        params = lsp.DidChangeWatchedFilesParams(changes)
        editor.tell(editor.client.workspace_did_change_watched_files, params)
        return editor.diagnostics(uri)

    uri = (tree({"a.py": LEAKY}) / "a.py").as_uri()
    assert codes(editor.open(uri, LEAKY)) == ["LK001"]
    assert after({"leaklint.toml": 'exclude = ["a.py"]'}) == []
    (failure,) = after({"leaklint.toml": "selct = []"})
    assert "Did you mean `select`?" in failure.message
    (leak,) = after({"leaklint.toml": 'levels = { LK001 = "warning" }'})
    assert leak.severity == lsp.DiagnosticSeverity.Warning
    run(["--write-baseline", "--no-cache"])
    assert after({"other.json": ""}) == []


def test_the_editor_is_asked_to_watch_code_settings_and_stages(editor, uri):
    editor.open(uri, LEAKY)
    (watch,) = editor.registered
    assert watch.method == "workspace/didChangeWatchedFiles"
    globs = (each["globPattern"].partition("{") for each in watch.register_options["watchers"])
    patterns = [start + end for start, _, ends in globs for end in ends[:-1].split(",")]
    names = ["a.py", "a.Rmd", "a.sql", "leaklint.toml", "a.conf", "run.sh", "Makefile", "Snakefile"]
    for name in [*names, "data.csv"]:
        assert any(map(Path("/project", name).match, patterns)) == (name in names), name


def test_the_fix_is_that_of_the_command_and_keeps_line_ends(editor, tree, uri):
    text = ("# coding: latin-1\n" + LEAKY).replace("\n", "\r\n").rstrip()
    (leak,) = editor.open(uri, text)
    fix, _ = editor.actions(uri, leak.range)
    (tree({}) / "a.py").write_bytes(text.encode())
    assert run(["a.py", "--fix", "--no-cache"]) == 0
    assert editor.applied(editor.resolved(fix).edit) == {uri: Path("a.py").read_bytes().decode()}
    editor.replace(uri, SCALE.strip(), "pass")
    assert editor.resolved(fix).edit is None
    assert editor.messages == ["The file has changed since this fix was offered."]


def test_one_leak_of_two_can_be_fixed_or_both(editor, uri):
    leak, _ = editor.open(uri, LEAKY.replace(SCALE, "X = X.fillna(X.mean())\n" + SCALE))
    one, both, _ = editor.actions(uri, leak.range)
    for action, left in [(one, ["LK001"]), (both, [])]:
        text = editor.applied(editor.resolved(action).edit)[uri]
        assert [each.rule for each in check_source(text)] == left


def test_an_ignore_comment_hides_the_leak_and_is_noticed_once_unused(editor, uri):
    (leak,) = editor.open(uri, LEAKY)
    _, ignore = editor.actions(uri, leak.range)
    assert editor.replace(uri, LEAKY, editor.applied(ignore.edit)[uri]) == []
    (notice,) = editor.replace(uri, "StandardScaler().fit_transform(X)", "X")
    assert notice.message == "there is no LK001 here to ignore"


@pytest.mark.parametrize(
    "scale",
    [
        "X = StandardScaler().fit_transform(X)  # leaklint: ignore[LK002] why\n",
        "if X is not None:\n    X = StandardScaler().fit_transform(X) \\\n        + 1\n",
        "X = StandardScaler() \\\n    .fit_transform(\n    X)\n",
        "X = StandardScaler().fit_transform(X); note = '''\n'''\n",
    ],
)
def test_an_ignore_comment_goes_where_a_comment_can(root, scale):
    text = LEAKY.replace(SCALE, scale)
    (finding,) = check_source(text)
    file = File(root / "a.py", {None: Text("", 1, text, PositionCodec())})
    assert check_source(edits.ignored(file, finding.rule, finding)[None]) == []


def test_a_notebook_s_cells_are_checked_edited_moved_and_fixed(editor, root):
    def change(**cells):
        event = lsp.NotebookDocumentChangeEvent(cells=lsp.NotebookDocumentCellChanges(**cells))
        params = lsp.DidChangeNotebookDocumentParams(
            lsp.VersionedNotebookDocumentIdentifier(2, book), event
        )
        editor.tell(editor.client.notebook_document_did_change, params)

    def edit(uri, old, new):
        text = lsp.NotebookDocumentCellContentChanges(*editor.change(uri, old, new))
        change(text_content=[text])
        return editor.diagnostics(uri)

    assert editor.capabilities.notebook_document_sync
    book = (root / "a.ipynb").as_uri()
    load, prose, scale, split = uris = [f"vscode-notebook-cell:/a.ipynb#W{n}%3D" for n in range(4)]
    items = [
        editor.item(load, "%matplotlib inline\n" + LOAD),
        editor.item(prose, "X = 0", "markdown"),
        editor.item(scale, SCALE),
        editor.item(split, SPLIT + SCORE),
    ]
    cells = [lsp.NotebookCell(lsp.NotebookCellKind(1 if u == prose else 2), u) for u in uris]
    document = lsp.NotebookDocument(book, "jupyter-notebook", 1, cells)
    params = lsp.DidOpenNotebookDocumentParams(document, items)
    editor.tell(editor.client.notebook_document_did_open, params)
    (leak,) = editor.diagnostics(scale)
    assert leak.related_information[1].location.uri == split

    texts = editor.texts | editor.applied(
        editor.resolved(editor.actions(scale, leak.range)[0]).edit
    )
    assert check_source("\n".join([LOAD, texts[scale], texts[split]])) == []
    assert edit(split, "y)\n", "y\n") == []
    (leak,) = edit(scale, "X = ", "\nX = ")
    assert marked(editor.texts[scale], leak.range) == "fit_transform"
    gone = [lsp.TextDocumentIdentifier(scale)]
    array = lsp.NotebookCellArrayChange(2, 1)
    change(structure=lsp.NotebookDocumentCellChangeStructure(array, did_close=gone))
    assert editor.diagnostics(scale) == []
    closed = [lsp.TextDocumentIdentifier(each) for each in uris]
    params = lsp.DidCloseNotebookDocumentParams(lsp.NotebookDocumentIdentifier(book), closed)
    editor.tell(editor.client.notebook_document_did_close, params)
    editor.texts.clear()


def test_untitled_and_mirrored_documents_are_checked_but_views_and_packages_are_not(editor, root):
    others = [f"git:{root}/a.py", (root / "site-packages" / "a.py").as_uri()]
    for each in others:
        params = lsp.DidOpenTextDocumentParams(editor.item(each, LEAKY))
        editor.tell(editor.client.text_document_did_open, params)
    for each in ["untitled:Untitled-1", (root / ".virtual_documents" / "a.ipynb").as_uri()]:
        assert codes(editor.open(each, LEAKY)) == ["LK001"]
    assert {each.uri for each in editor.published}.isdisjoint(others)


def test_an_editor_that_cannot_resolve_actions_gets_the_edit_at_once(editor, uri):
    editor.initialize(lsp.ClientCapabilities())  # In place of a second server.
    try:
        (leak,) = editor.open(uri, LEAKY)
        fix, _ = editor.actions(uri, leak.range)
        assert fix.edit.changes
        assert check_source(editor.applied(fix.edit)[uri]) == []
        editor.close(uri)
    finally:
        editor.initialize(CAPABILITIES)


def test_the_workspace_may_be_deleted_and_made_anew(editor, uri):
    editor.open(uri, LOAD)
    editor.root.rmdir()
    editor.root.mkdir()
    assert codes(editor.replace(uri, LOAD, LEAKY)) == ["LK001"]


def test_without_the_extra_the_command_says_how_to_get_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pygls", None)
    assert run(["server"]) == 2
    assert 'pip install ".[server]"' in capsys.readouterr().err
