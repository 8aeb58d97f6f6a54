"""The editor's open files as content for a check, and the way back to the editor's positions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from lsprotocol import types as lsp
from pygls.uris import to_fs_path, urlparse
from pygls.workspace import PositionCodec, Workspace

from leaklint.editor.cells import notebook
from leaklint.findings import Span
from leaklint.fix.applying.content import lines_of
from leaklint.settings import absolute
from leaklint.source.disk import is_notebook
from leaklint.source.formats import holds_python
from leaklint.source.parsing import as_utf_8, parse

_BOM = "\ufeff"


@dataclass(frozen=True)
class Text:
    """One document of the editor: a script, or a notebook's cell."""

    uri: str
    version: int | None
    typed: str
    codec: PositionCodec
    held: str | None = None
    """The last text that parsed, while this one is half typed."""

    @cached_property
    def current(self) -> str:
        return self.typed.removeprefix(_BOM).replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def _lines(self) -> list[str]:
        return self.current.split("\n")

    @property
    def checked(self) -> str:
        return self.current if self.held is None else self.held

    def position(self, line: int, column: int) -> lsp.Position:
        """From a line and a count of characters in `current`, both from 0."""
        margin = _BOM if line == 0 and self.typed.startswith(_BOM) else ""
        before = margin + self._lines[line][:column]
        units = len(before) if before.isascii() else self.codec.client_num_units(before)
        return lsp.Position(line, units)

    def range(self, span: Span) -> lsp.Range:
        start, end = (span.line - 1, span.column - 1), (span.end_line - 1, span.end_column - 1)
        if self.held is not None:  # The end follows its last character, not the next one.
            line, last = self._followed(end[0], max(end[1] - 1, 0))
            start, end = self._followed(*start), (line, last + 1)
        return lsp.Range(self.position(*start), self.position(*max(start, end)))

    def _followed(self, line: int, column: int) -> tuple[int, int]:
        """Where a character of `held` is now: by a diff of the lines, then of those that differ."""
        old, new = self.checked.split("\n"), self._lines
        a, b, c, d = _block(line, old, new)
        offset = len("\n".join([*old[a:line], old[line][:column]]))
        block = "\n".join(new[c:d])
        start, _, moved, end = _block(offset, "\n".join(old[a:b]), block)
        *above, before = block[: min(moved + offset - start, end)].split("\n")
        return min(c + len(above), len(new) - 1), len(before)

    def edits(self, text: str) -> list[lsp.TextEdit]:
        """Turn `current` into `text`. Lines that stay are left alone, with the marks on them."""
        old, new = lines_of(self.current), lines_of(text)
        ending = "\r\n" if "\r\n" in self.typed else "\n"

        def start(line: int) -> lsp.Position:  # The last line may have no end.
            last = self.current.count("\n")
            return self.position(line, 0) if line <= last else self.position(last, len(old[-1]))

        return [
            lsp.TextEdit(lsp.Range(start(a), start(b)), "".join(new[c:d]).replace("\n", ending))
            for tag, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes()
            if tag != "equal"
        ]


def _block(index: int, old: Sequence[str], new: Sequence[str]) -> tuple[int, int, int, int]:
    """The part of a diff that holds an item of `old`: its bounds there, and in `new`."""
    if old == new:
        return 0, len(old), 0, len(new)
    blocks = (each[1:] for each in SequenceMatcher(None, old, new).get_opcodes())
    return next((each for each in blocks if each[0] <= index < each[1]), (index, index, 0, 0))


@dataclass(frozen=True)
class File:
    path: Path
    texts: Mapping[int | None, Text]
    """The Python cells by their number, or a script under None."""

    @cached_property
    def content(self) -> bytes:
        if None in self.texts:
            return as_utf_8(self.texts[None].checked)
        return notebook({number: text.checked for number, text in self.texts.items() if number})

    def has(self, uri: str) -> bool:
        return any(text.uri == uri for text in self.texts.values())

    def settled(self, before: "File | None") -> "File":
        """Hold each text at its version in `before` if that had fewer syntax errors."""
        earlier = {text.uri: text.checked for text in before.texts.values()} if before else {}
        texts = dict(self.texts)
        for number, text in texts.items():
            old = earlier.get(text.uri, text.current)
            errors = old != text.current and self._errors(number, text)
            if errors and errors > self._errors(number, replace(text, held=old)):
                texts[number] = replace(text, held=old)
        return File(self.path, texts)

    def _errors(self, number: int | None, text: Text) -> int:
        return len(parse(self.path, File(self.path, {number: text}).content).problems)


def open_files(workspace: Workspace) -> dict[Path, File]:
    """Installed packages are left out, since "go to definition" opens them."""
    return {
        file.path: file
        for file in _files(workspace)
        if {"site-packages", "dist-packages"}.isdisjoint(file.path.parts)
        and holds_python(str(file.path), file.content)
    }


def _files(workspace: Workspace) -> Iterator[File]:
    def text(uri: str) -> Text:
        document = workspace.get_text_document(uri)
        return Text(document.uri, document.version, document.source, workspace.position_codec)

    for document in workspace.text_documents.values():
        if workspace.get_notebook_document(cell_uri=document.uri):
            continue
        if not (path := path_of(document.uri, ".py")):
            continue
        if not is_notebook(str(path)):
            yield File(path, {None: text(document.uri)})
        elif document.language_id == "python":  # jupyterlab-lsp joins the cells into one text.
            yield File(path, {1: text(document.uri)})
    for book in workspace.notebook_documents.values():
        cells: dict[int | None, Text] = {
            number: text(cell.document)
            for number, cell in enumerate(book.cells, 1)
            if workspace.get_text_document(cell.document).language_id == "python"
        }
        if path := path_of(book.uri, ".ipynb"):
            yield File(path if is_notebook(str(path)) else Path(f"{path}.ipynb"), cells)


def path_of(uri: str, suffix: str = "") -> Path | None:
    """None for a view such as `git:`, which has the path of a file but not its content."""
    scheme, _, name, *_ = urlparse(uri)
    if scheme == "untitled":
        return absolute(Path(name).stem + suffix)
    if not (path := to_fs_path(uri)):
        return None
    # jupyterlab-lsp mirrors the files in a folder of its own.
    return absolute(Path(*(part for part in Path(path).parts if part != ".virtual_documents")))
