"""How long a user waits in an editor and in a kernel: `python benchmarks/editing.py`."""

import asyncio
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import shapes
from lsprotocol import types as lsp
from measuring import LEAKLINT
from pygls.lsp.client import LanguageClient

from leaklint import check_source
from leaklint.editor.cells import notebook
from leaklint.editor.server import DEBOUNCE_SECONDS
from leaklint.editor.watch import Watch

EDITS, CELLS, LAST = 30, 500, 50
EXPLORING = [
    "df.describe()",
    'df["c{n}"] = df["a"] * {n}',
    'df["c{n}"].hist()',
    'X, y = df.drop(columns="target"), df["target"]',
    shapes.EXPERIMENT,
]
SESSIONS: dict[str, Callable[[int], str]] = {
    "exploring": lambda n: EXPLORING[n % len(EXPLORING)].format(n=n - n % len(EXPLORING)),
    "one experiment, edited and run again": lambda n: shapes.EXPERIMENT.format(n=n),
    "every cell feeds the next": lambda n: f"X_train['c{n}'] = X_train['a'] * {n}",
}


async def editing(file: Path) -> None:
    """Each edit is followed by the same check in this process, so both meet the same load."""
    (text,) = shapes.sections(300).values()
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue[object]()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda each: published.put_nowait(each))
    await client.start_io(LEAKLINT, "server")
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    item = lsp.TextDocumentItem(file.as_uri(), "python", 0, text)
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    await published.get()
    check_source(text, file)
    waits, checks = [], []
    for version in range(1, EDITS + 1):
        text = f"n = {version}\n{text}"
        document = lsp.VersionedTextDocumentIdentifier(version, item.uri)
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        start = time.perf_counter()
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        await published.get()
        waits.append((middle := time.perf_counter()) - start)
        check_source(text, file)
        checks.append(time.perf_counter() - middle)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]
    wait, check = median(waits), median(checks)
    print(f"From an edit to its diagnostics: {wait * 1000:.0f} ms")
    print(f"check_source: {check * 1000:.0f} ms, and the debounce {DEBOUNCE_SECONDS * 1000:.0f} ms")
    print(f"Ratio: {wait / (check + DEBOUNCE_SECONDS):.2f}\n")


def running(name: str, file: Path, note: str = "") -> None:
    """What the extension does after each cell. The cells themselves are not run."""
    cells = [shapes.START + shapes.MODEL.format(n=0), *map(SESSIONS[name], range(CELLS))]
    watch, waits = Watch(), []
    for count, text in enumerate(cells, 1):
        start = time.perf_counter()
        run = watch.history.add(text, count, None, None)
        if run and run.may_leak and count > len(cells) - LAST:
            watch.news(file, watch.history.needed())
        waits.append((time.perf_counter() - start) * 1000)
    start = time.perf_counter()
    check_source(notebook(dict(enumerate(cells, 1))), file)
    full, last = (time.perf_counter() - start) * 1000, waits[-LAST:]
    print(f"{name + note:40}{mean(last):9.0f}{max(last):9.0f}{full:12.0f}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        asyncio.run(editing(Path.cwd() / "train.py"))
        print(f"{f'ms for the last {LAST} of {CELLS} cells':40}     mean  longest  full check")
        for name in SESSIONS:
            running(name, Path.cwd() / "cells.ipynb")
        shapes.write(shapes.files(100), Path.cwd())
        running("exploring", Path.cwd() / "cells.ipynb", ", beside 100 scripts")
