"""Run leaklint from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from leaklint.errors import LeaklintError
from leaklint.findings import Finding
from leaklint.fix.marking import mark
from leaklint.run.checking import Request, check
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

    `settings` has the keys of `[tool.leaklint]`, and overrides the project's settings as flags do.
    Raises `LeaklintError` wherever the command would exit with 2.
    """
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    request = Request(paths=[Path(path) for path in named], marker=mark, overrides=settings or {})
    return _findings(request, jobs, cache)


def check_source(
    source: str | bytes,
    filename: StrPath = "source.py",
    *,
    settings: Mapping[str, object] | None = None,
) -> list[Finding]:
    """Like `check_paths`, for the content of one script or notebook.

    `filename` need not exist. It decides the file type, the settings and how imports resolve.
    """
    from leaklint.source.parsing import as_utf_8

    path = Path(filename)
    content = source if isinstance(source, bytes) else as_utf_8(source)
    request = Request(
        paths=[path], marker=mark, overlay={absolute(path): content}, overrides=settings or {}
    )
    return _findings(request, jobs=1, cache=False)


def _findings(request: Request, jobs: int, cache: bool) -> list[Finding]:
    try:
        report = check(request, jobs=jobs, use_cache=cache)
    except OSError as error:
        raise LeaklintError(str(error)) from error
    if report.faults:
        raise LeaklintError("\n".join(report.faults))
    return report.findings
