"""The language server: when to check, what to publish, and which actions to offer."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event
from time import monotonic
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from leaklint import __version__
from leaklint.editor import edits
from leaklint.editor.diagnostics import Marking, Result
from leaklint.editor.documents import File, open_files, path_of
from leaklint.findings import Finding, TraceStep
from leaklint.fix.applying.content import lines_of
from leaklint.fix.refusal import NoFix
from leaklint.run.stores import MemoryStore
from leaklint.source.formats import SETTINGS_SUFFIXES, SUFFIXES

DEBOUNCE_SECONDS = 0.2
_SUFFIXES = (*SUFFIXES, *SETTINGS_SUFFIXES, ".Rmd", ".R", ".smk", ".snakefile", ".mk", ".sh")
_WATCHED = (
    "**/*.{" + ",".join(suffix[1:] for suffix in _SUFFIXES) + "}",
    "**/{Makefile,makefile,GNUmakefile,Snakefile,snakefile,MLproject}",
)
_QUICK_FIX = lsp.CodeActionKind.QuickFix
_T = TypeVar("_T")


class Server(LanguageServer):
    def __init__(self) -> None:
        notebooks = [lsp.NotebookDocumentFilterWithNotebook(notebook="*")]
        sync = lsp.NotebookDocumentSyncOptions(notebooks, save=True)
        super().__init__("leaklint", __version__, notebook_document_sync=sync)
        # One thread, since an analysis changes the recursion limit of the whole process.
        self._worker = ThreadPoolExecutor(1)
        self._task: asyncio.Task[None] | None = None
        self._stale = Event()
        self._memory = MemoryStore()
        self._typed: dict[Path, File] = {}
        self._settled: dict[Path, File] = {}
        self._waiting: dict[Path, None] = {}
        """The files to check, the most urgent last."""
        self._seconds: dict[Path, float] = {}
        """What each file's last check took."""
        self._results: dict[Path, Result] = {}
        self._published: dict[str, lsp.PublishDiagnosticsParams] = {}

    def start(self) -> None:
        if self._supports("workspace.did_change_watched_files.dynamic_registration"):
            options = lsp.DidChangeWatchedFilesRegistrationOptions(
                [lsp.FileSystemWatcher(pattern) for pattern in _WATCHED]
            )
            watch = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.client_register_capability(lsp.RegistrationParams([watch]))

    def stop(self) -> None:
        self._stale.set()
        if self._task:
            self._task.cancel()
        self._task, self._stale = None, Event()

    def renew(self) -> None:
        """Any file may change another's findings. Only an edit makes the running check useless."""
        # The command's findings are those at the root, which may have been deleted and made anew.
        with suppress(OSError):
            os.chdir(path_of(self.workspace.root_uri or "") or ".")
        before, self._typed = self._typed, open_files(self.workspace)
        edited = [path for path, file in self._typed.items() if file != before.get(path)]
        urgent = [*self._typed, *self._waiting, *edited]
        self._waiting = dict.fromkeys(sorted(self._typed, key=urgent[::-1].index, reverse=True))
        if self._typed != before:
            self.stop()
        if closed := self._results.keys() - self._typed.keys():
            self._results = {p: each for p, each in self._results.items() if p not in closed}
            self._publish()
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._check_waiting())

    async def _check_waiting(self) -> None:
        def settled(typed: dict[Path, File]) -> dict[Path, File]:
            return {path: file.settled(self._settled.get(path)) for path, file in typed.items()}

        due = monotonic() + DEBOUNCE_SECONDS
        self._settled = await self._in_worker(settled, self._typed)
        while self._waiting:
            path, _ = self._waiting.popitem()
            marking = Marking(self._settled, self.workspace.position_codec, self._memory)
            # A check that fits in the pause can start at once, since it cannot hold up the next.
            if self._seconds.get(path, DEBOUNCE_SECONDS) >= DEBOUNCE_SECONDS:
                await asyncio.sleep(due - monotonic())
            start = monotonic()
            result = await self._in_worker(marking.check, path, self._stale)
            self._seconds[path] = monotonic() - start
            await asyncio.sleep(due - monotonic())
            self._results[path] = result
            self._publish()

    def _in_worker(self, function: Callable[..., _T], *arguments: object) -> asyncio.Future[_T]:
        return asyncio.wrap_future(self._worker.submit(function, *arguments))

    def _publish(self) -> None:
        """Send what has changed. A closed file has the findings that any open file led to."""
        Params, results = lsp.PublishDiagnosticsParams, self._results.values()
        texts = (text for each in results for text in each.file.texts.values())
        opened = {_identity(text.uri): Params(text.uri, [], text.version) for text in texts}
        new = dict(opened)
        for result in results:
            for each in result.marks:
                if result.file.has(each.uri) or _identity(each.uri) not in opened:
                    params = new.setdefault(_identity(each.uri), Params(each.uri, []))
                    if each.diagnostic not in params.diagnostics:
                        params.diagnostics = [*params.diagnostics, each.diagnostic]
        old, self._published = self._published, new
        for key, params in ({key: Params(each.uri, []) for key, each in old.items()} | new).items():
            if params != old.get(key):
                self.text_document_publish_diagnostics(params)

    async def actions(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        uri, only = params.text_document.uri, params.context.only
        result = self._current(uri)
        if not result or (only and _QUICK_FIX not in only):
            return []
        lines = range(params.range.start.line, params.range.end.line + 1)
        fixable = result.fixable
        fixes, ignores = [], []
        for each in result.marks:
            start, end = each.diagnostic.range.start.line, each.diagnostic.range.end.line
            if not (each.uri == uri and each.finding and start < lines.stop and end >= lines.start):
                continue
            rule, data = each.finding.rule, {"uri": uri, "only": _key(each.finding)}
            if each.finding in fixable:
                title = f"leaklint: fix {rule} ({each.finding.name})"
                fixes.append(lsp.CodeAction(title, _QUICK_FIX, [each.diagnostic], data=data))
            assert isinstance(each.span, Finding | TraceStep)
            if texts := edits.ignored(result.file, rule, each.span):
                title, edit = f"leaklint: ignore {rule} here", self._edit(result.file, texts)
                ignores.append(lsp.CodeAction(title, _QUICK_FIX, [each.diagnostic], edit=edit))
        if fixes and len(fixable) > 1:
            title = "leaklint: fix all that can be fixed in this file"
            fixes.append(lsp.CodeAction(title, _QUICK_FIX, data={"uri": uri}))
        # A fix takes several checks, and some editors ask at every move of the cursor.
        if not self._supports("text_document.code_action.resolve_support"):
            for action in fixes:
                with suppress(NoFix):
                    action.edit = await self._fix(action)
            fixes = [action for action in fixes if action.edit]
        return fixes + ignores

    async def resolve(self, action: lsp.CodeAction) -> lsp.CodeAction:
        try:
            action.edit = action.edit or await self._fix(action)
        except NoFix as refusal:
            self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, str(refusal)))
        return action

    async def _fix(self, action: lsp.CodeAction) -> lsp.WorkspaceEdit:
        data: Any = action.data
        result = self._current(data["uri"])
        fixable = result.fixable if result else []
        wanted = [each for each in fixable if data.get("only") in (None, _key(each))]
        if result and wanted:
            texts = await self._in_worker(edits.fixed, result.request, result.file, wanted)
            if (now := self._current(data["uri"])) and now.file == result.file:
                return self._edit(result.file, texts)
        raise NoFix("The file has changed since this fix was offered.")

    def _current(self, uri: str) -> Result | None:
        """A document's result, unless its file has been edited since or is half typed."""
        for path, result in self._results.items():
            if result.file.has(uri):
                return result if result.file == self._typed[path] else None
        return None

    def _edit(self, file: File, texts: edits.Texts) -> lsp.WorkspaceEdit:
        changes = [
            (file.texts[n], e) for n, new in texts.items() if (e := file.texts[n].edits(new))
        ]
        if not self._supports("workspace.workspace_edit.document_changes"):
            return lsp.WorkspaceEdit(changes={text.uri: each for text, each in changes})
        Document = lsp.OptionalVersionedTextDocumentIdentifier
        return lsp.WorkspaceEdit(
            document_changes=[
                lsp.TextDocumentEdit(Document(text.uri, text.version), each)
                for text, each in changes
            ]
        )

    def _supports(self, capability: str) -> bool:
        return bool(get_capability(self.client_capabilities, capability))


def _identity(uri: str) -> str:
    """Editors differ in which characters of a path they escape."""
    return to_fs_path(uri) or uri


def _key(finding: Finding) -> str:
    return repr((finding.rule, finding.place, finding.source))


def serve() -> None:
    # pygls also ends a line at a form feed or U+2028. Editors do not, so edits would go astray.
    TextDocument.lines = property(lambda self: lines_of(self.source))  # type: ignore[method-assign,assignment]
    server = Server()
    server.feature(lsp.INITIALIZED)(lambda _: server.start())
    server.feature(lsp.SHUTDOWN)(lambda _: server.stop())
    for kind in ("textDocument", "notebookDocument"):
        for event in ("didOpen", "didChange", "didSave", "didClose"):
            server.feature(f"{kind}/{event}")(lambda _: server.renew())
    server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)(lambda _: server.renew())
    options = lsp.CodeActionOptions([_QUICK_FIX], resolve_provider=True)
    server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, options)(partial(Server.actions, server))
    server.feature(lsp.CODE_ACTION_RESOLVE)(partial(Server.resolve, server))
    server.start_io()
