"""Run leaklint from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from leaklint.checking import Request, check
from leaklint.errors import LeaklintError
from leaklint.findings import Finding
from leaklint.settings import absolute

StrPath = str | os.PathLike[str]


def check_paths(
    paths: StrPath | Iterable[StrPath],
    *,
    settings: Mapping[str, object] | None = None,
    jobs: int = 1,
    cache: bool = False,
) -> list[Finding]:
    """Return what `leaklint check` reports for these files and folders, sorted by place.

    `settings` has the keys of `[tool.leaklint]`, and changes the project's own as flags do.
    Raises `LeaklintError` wherever the command would exit with 2.
    """
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    request = Request(paths=[Path(path) for path in named], overrides=settings or {})
    return _findings(request, jobs, cache)


def check_source(
    source: str | bytes,
    filename: StrPath = "source.py",
    *,
    settings: Mapping[str, object] | None = None,
) -> list[Finding]:
    """Like `check_paths`, for the content of one script or notebook.

    `filename` need not exist. It gives the kind of file, its settings and where imports lead.
    """
    path = Path(filename)
    content = source if isinstance(source, bytes) else _as_saved(source)
    request = Request(paths=[path], overlay={absolute(path): content}, overrides=settings or {})
    return _findings(request, jobs=1, cache=False)


def _as_saved(source: str) -> bytes:
    """Encode text as its coding line says, which is how it will be decoded."""
    import io
    import tokenize

    content = source.encode(errors="surrogatepass")
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
    except SyntaxError:  # The analysis meets the same error, and reports it as LK000.
        return content
    return content if encoding.startswith("utf-8") else source.encode(encoding, "backslashreplace")


def _findings(request: Request, jobs: int, cache: bool) -> list[Finding]:
    report = check(request, jobs=jobs, use_cache=cache)
    if report.faults:
        raise LeaklintError("\n".join(report.faults))
    return report.findings
