"""Results of earlier runs, each stored with the `Project` queries that it made and their answers.

A result is reused if every query still has the same answer. The content of each file that was read
is one such query, but an edit to comments, or to functions that the program never ran, is let pass.
The cache is disposable: on any error, the run continues without it.
"""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leaklint.findings import Assumption, Finding, Judgement, Route, TraceStep
from leaklint.project.index import IndexEntry
from leaklint.project.project import Answers, Project
from leaklint.run.result import ProgramResult
from leaklint.run.stores import Store
from leaklint.source.disk import digest_of

if TYPE_CHECKING:
    from leaklint.source.revisions import Revision


class Cache:
    """Disabled if `store` is None."""

    def __init__(
        self, store: Store | None, settings: Callable[[str], str], project: Project
    ) -> None:
        self._store = store
        self._project = project
        self._answer = cache(project.answer)
        self._codes_kept: set[str] = set()
        self._revisions: dict[tuple[str, str], Revision | None] = {}
        # Findings hold paths relative to the working directory.
        self._folder_run_from, self._settings = os.getcwd(), settings
        stored = self._read("index") or {}
        self._index = {path: (digest, IndexEntry(*rest)) for path, (digest, rest) in stored.items()}
        project.index.known.update(self._index)

    def get(self, path: str) -> ProgramResult | None:
        if not (stored := self._read(self._key(path))):
            return None
        answers = {tuple(question): answer for question, answer in stored["answers"]}
        stale = [each for each, answer in answers.items() if self._answer(each) != answer]
        if any(kind != "load" for kind, *_ in stale):
            return None
        result = _result(stored, answers)
        for question in stale:
            if not (carried := self._carried_over(result, path, question[1], answers[question])):
                return None
            result = carried
            result.answers[question] = self._answer(question)
        if stale:
            self.put(path, result)
        return result

    def put(self, path: str, result: ProgramResult) -> None:
        if self._store and self._store.is_writable and not result.fault:
            stored = {"answers": list(result.answers.items()), "called": list(result.called)}
            self._write(self._key(path), vars(result) | stored)
            for question, digest in result.answers.items():
                if question[0] == "load" and digest not in self._codes_kept:
                    self._keep_code(question[1], digest)

    def _keep_code(self, file: str, digest: str) -> None:
        """Store a version of a file, for a later run to compare an edited one with."""
        from leaklint.source.parsing import cell_texts
        from leaklint.source.syntax import Unreadable

        self._codes_kept.add(digest)
        if self._store and not self._store.read(digest):
            content = self._project.content(Path(file))
            if content is not None and digest_of(content) == digest:
                with suppress(Unreadable):
                    self._write(digest, cell_texts(file, content))

    def _carried_over(
        self, result: ProgramResult, program: str, file: str, digest: str
    ) -> ProgramResult | None:
        from leaklint.run.revising import revised, revision_since

        if (file, digest) not in self._revisions:
            self._revisions[file, digest] = revision_since(self._read(digest), file, self._project)
        revision = self._revisions[file, digest]
        return revised(result, program, file, revision) if revision else None

    def get_extra(self, path: str, name: str) -> Any:
        """Other JSON about a program. The caller must check that it still holds."""
        return self._read(f"{self._key(path)}\0{name}")

    def put_extra(self, path: str, name: str, value: object) -> None:
        self._write(f"{self._key(path)}\0{name}", value)

    def close(self) -> None:
        known = self._project.index.known
        if self._store and known != self._index:
            self._write("index", {p: each for p, each in known.items() if os.path.exists(p)})

    def _key(self, path: str) -> str:
        return f"{self._folder_run_from}\0{self._settings(path)}\0{path}"

    def _read(self, key: str) -> Any:
        body = self._store and self._store.read(key)
        return json.loads(body) if body else None

    def _write(self, key: str, value: object) -> None:
        if self._store and self._store.is_writable:
            self._store.write(
                key, json.dumps(value, default=_plain, separators=(",", ":")).encode()
            )


def _plain(value: Finding | TraceStep) -> dict[str, object]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _result(stored: dict[str, Any], answers: Answers) -> ProgramResult:
    return ProgramResult(
        findings=tuple(map(_finding, stored["findings"])),
        unread=tuple(map(_finding, stored["unread"])),
        called=frozenset(map(tuple, stored["called"])),
        if_uncalled=tuple((tuple(name), _finding(each)) for name, each in stored["if_uncalled"]),
        answers=answers,
        written=stored["written"],
        judged=[(_judgement(*each), name and tuple(name)) for each, name in stored["judged"]],
        tests_skipped=stored["tests_skipped"],
        settings=stored["settings"],
    )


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
