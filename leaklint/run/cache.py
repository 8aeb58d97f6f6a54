"""Results of earlier runs, each stored with the `Project` queries that it made and their answers.

A result is reused if every query still has the same answer. The content of each file that was read
is one such query. The cache is disposable: on any error, the run continues without it.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

import leaklint
from leaklint.findings import Assumption, Finding, Judgement, Route, TraceStep
from leaklint.project.index import IndexEntry
from leaklint.project.project import Project
from leaklint.run.checker import ProgramResult
from leaklint.source.disk import digest_of

_OWN_FILE = re.compile(r"[0-9a-f]{32}\.json(?:\.\w+)?")
_KEPT_SECONDS = 30 * 24 * 3600
_MARKERS = {
    ".gitignore": "*\n",
    "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n",
}


class Cache:
    """Disabled if `folder` is None."""

    def __init__(
        self,
        folder: Path | None,
        settings: Callable[[str], str],
        project: Project,
        *,
        read_only: bool = False,
    ) -> None:
        self._folder = os.path.abspath(folder) if folder else None
        self._writable = not read_only
        self._prepared = False
        self._project = project
        # Findings hold paths relative to the working directory.
        self._folder_run_from, self._settings = os.getcwd(), settings
        stored = self._read("index") or {}
        self._index = {path: (digest, IndexEntry(*rest)) for path, (digest, rest) in stored.items()}
        project.index.known.update(self._index)

    def get(self, path: str) -> ProgramResult | None:
        if not (stored := self._read(self._key(path))):
            return None
        answers = {tuple(question): answer for question, answer in stored["answers"]}
        if any(self._project.answer(question) != answer for question, answer in answers.items()):
            return None
        return ProgramResult(
            findings=tuple(map(_finding, stored["findings"])),
            unread=tuple(map(_finding, stored["unread"])),
            called=frozenset(stored["called"]),
            if_uncalled=tuple((name, _finding(each)) for name, each in stored["if_uncalled"]),
            answers=answers,
            written=stored["written"],
            judged=[(_judgement(*each), name) for each, name in stored["judged"]],
            tests_skipped=stored["tests_skipped"],
            settings=stored["settings"],
        )

    def put(self, path: str, result: ProgramResult) -> None:
        if self._folder and not result.fault:
            stored = {"answers": list(result.answers.items()), "called": sorted(result.called)}
            self._write(self._key(path), vars(result) | stored)

    def get_extra(self, path: str, name: str) -> Any:
        """Other JSON about a program. The caller must check that it still holds."""
        return self._read(f"{self._key(path)}\0{name}")

    def put_extra(self, path: str, name: str, value: object) -> None:
        if self._folder:
            self._write(f"{self._key(path)}\0{name}", value)

    def close(self) -> None:
        known = self._project.index.known
        if self._folder and known != self._index:
            self._write("index", {p: each for p, each in known.items() if os.path.exists(p)})

    def _key(self, path: str) -> str:
        return f"{self._folder_run_from}\0{self._settings(path)}\0{path}"

    def _read(self, key: str) -> Any:
        if self._folder:
            with suppress(OSError), open(self._path(key), "rb", buffering=0) as file:
                content = file.read()
                body = content[len(_with_checksum(b"", "")) - 1 : -1]
                if content == _with_checksum(body, key):
                    return json.loads(body)
        return None

    def _write(self, key: str, value: object) -> None:
        if not self._writable:
            return
        body = json.dumps(value, default=_plain, separators=(",", ":")).encode()
        temporary = f"{self._path(key)}.{os.urandom(6).hex()}"
        try:
            self._prepare()
            Path(temporary).write_bytes(_with_checksum(body, key))
            os.replace(temporary, self._path(key))
        except OSError:
            with suppress(OSError):
                os.unlink(temporary)

    def _path(self, key: str) -> str:
        return f"{self._folder}{os.sep}{digest_of(key)}.json"

    def _prepare(self) -> None:
        """Before a run's first write, make the folder or clear old entries out of it."""
        if self._prepared or not self._folder:
            return
        self._prepared = True
        os.makedirs(self._folder, exist_ok=True)
        with os.scandir(self._folder) as listing:
            entries = list(listing)
        if not entries:  # A folder that holds anything else must not be git-ignored.
            for name, text in _MARKERS.items():
                Path(self._folder, name).write_text(text)
        oldest = time.time() - _KEPT_SECONDS
        for entry in entries:
            with suppress(OSError):
                if _OWN_FILE.fullmatch(entry.name) and entry.stat().st_mtime < oldest:
                    os.unlink(entry.path)


def _with_checksum(body: bytes, key: str) -> bytes:
    """JSON with a checksum, which fails for a damaged entry or another build of leaklint."""
    checksum = digest_of(f"{_build()}{key}{digest_of(body)}")
    return b'["%s",%s]' % (checksum.encode(), body)


@cache
def _build() -> str:
    """A digest of leaklint's own code, and of the Python whose parser it uses."""
    parts = [leaklint.__version__, sys.version]
    for folder, folders, names in os.walk(os.path.dirname(leaklint.__file__)):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                parts += name, digest_of(file.read())
    return digest_of(" ".join(parts))


def _plain(value: Finding | TraceStep) -> dict[str, object]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _finding(stored: dict[str, Any]) -> Finding:
    for each in (stored, *stored["trace"]):
        each["call_lines"] = tuple(each["call_lines"])
    stored["assumptions"] = tuple(Assumption(*each) for each in stored["assumptions"])
    route = Route(*stored["route"])
    stored["route"] = route._replace(files=tuple(route.files))
    stored["trace"] = tuple(TraceStep(**step) for step in stored["trace"])
    return Finding(**stored)


def _judgement(split: Any, name: str, step: Any, *rest: Any) -> Judgement:
    return Judgement(tuple(split), name, step and tuple(step), *rest)
