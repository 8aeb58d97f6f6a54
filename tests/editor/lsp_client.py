"""An editor: pygls' client, on a server in another process, with calls that block."""

import asyncio
import sys
from itertools import count

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from leaklint.fix.applying.content import lines_of

PATIENCE = 60
# The wait for a pause in typing would be most of the tests' time.
SERVER = """\
from leaklint.editor import server
from leaklint.cli import main
server.DEBOUNCE_SECONDS = 0.02
main(["server", "--stdio"])
"""


class Editor:
    def __init__(self, root, capabilities):
        self.run = asyncio.new_event_loop().run_until_complete
        self.client = client = LanguageClient("tests", "1")
        self.published, self.messages, self.registered = [], [], []
        self.texts, self.versions = {}, count(1)
        self._news = asyncio.Event()

        @client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def _(params):
            self.published.append(params)
            self._news.set()

        client.feature(lsp.WINDOW_SHOW_MESSAGE)(lambda params: self.messages.append(params.message))
        client.feature(lsp.CLIENT_REGISTER_CAPABILITY)(
            lambda params: self.registered.extend(params.registrations)
        )
        self.run(client.start_io(sys.executable, "-c", SERVER, cwd=root))
        self.root = root
        self.initialize(capabilities)
        client.initialized(lsp.InitializedParams())

    def initialize(self, capabilities):
        params = lsp.InitializeParams(capabilities, root_uri=self.root.as_uri())
        self.capabilities = self.ask(self.client.initialize_async, params).capabilities

    def ask(self, request, params):
        async def answer():
            return await asyncio.wait_for(request(params), PATIENCE)

        return self.run(answer())

    def tell(self, notification, params):
        async def send():
            notification(params)

        self.published.clear()
        self.run(send())

    def quit(self):
        self.ask(self.client.shutdown_async, None)
        self.tell(self.client.exit, None)
        self.run(self.client.stop())

    def diagnostics(self, uri):
        """The first that are published for a document since the last notification."""

        async def first():
            while not (found := [each for each in self.published if each.uri == uri]):
                self._news.clear()
                await asyncio.wait_for(self._news.wait(), PATIENCE)
            return list(found[0].diagnostics)

        return self.run(first())

    def item(self, uri, text, language="python"):
        self.texts[uri] = text
        return lsp.TextDocumentItem(uri, language, next(self.versions), text)

    def open(self, uri, text):
        params = lsp.DidOpenTextDocumentParams(self.item(uri, text))
        self.tell(self.client.text_document_did_open, params)
        return self.diagnostics(uri)

    def close(self, uri):
        del self.texts[uri]
        params = lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri))
        self.tell(self.client.text_document_did_close, params)

    def change(self, uri, old, new):
        """The incremental change that replaces the first `old`."""
        text = self.texts[uri]
        start = text.index(old)
        span = lsp.Range(_position(text, start), _position(text, start + len(old)))
        self.texts[uri] = text.replace(old, new, 1)
        document = lsp.VersionedTextDocumentIdentifier(next(self.versions), uri)
        return document, [lsp.TextDocumentContentChangePartial(span, new)]

    def type(self, uri, old, new):
        params = lsp.DidChangeTextDocumentParams(*self.change(uri, old, new))
        self.tell(self.client.text_document_did_change, params)

    def replace(self, uri, old, new):
        self.type(uri, old, new)
        return self.diagnostics(uri)

    def actions(self, uri, span):
        context = lsp.CodeActionContext([])
        params = lsp.CodeActionParams(lsp.TextDocumentIdentifier(uri), span, context)
        return list(self.ask(self.client.text_document_code_action_async, params))

    def resolved(self, action):
        return self.ask(self.client.code_action_resolve_async, action)

    def applied(self, edit):
        """The new text of each document that an edit changes."""
        changes = edit.changes or {e.text_document.uri: e.edits for e in edit.document_changes}
        texts = {uri: self.texts[uri] for uri in changes}
        for uri, edits in changes.items():
            for each in reversed(edits):
                start, end = (_offset(texts[uri], at) for at in (each.range.start, each.range.end))
                texts[uri] = texts[uri][:start] + each.new_text + texts[uri][end:]
        return texts


def marked(text, span):
    return text[_offset(text, span.start) : _offset(text, span.end)]


def _position(text, offset):
    *above, line = lines_of(text[:offset] + "|")
    return lsp.Position(len(above), len(line.encode("utf-16-le")) // 2 - 1)


def _offset(text, position):
    lines = [*lines_of(text), ""]
    before = lines[position.line].encode("utf-16-le")[: 2 * position.character]
    return sum(map(len, lines[: position.line])) + len(before.decode("utf-16-le"))
