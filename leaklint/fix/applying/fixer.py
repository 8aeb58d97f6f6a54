"""Fixes one file's findings, one at a time, and lints each result before it is kept."""

import ast
import os
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from leaklint import limits
from leaklint.findings import NOT_ANALYSED, Finding
from leaklint.fix.applying.content import with_texts
from leaklint.fix.applying.recheck import Analysed, Linter
from leaklint.fix.plan import Rewritten
from leaklint.fix.planning import Fix, Version, fixes
from leaklint.fix.refusal import FIXED_RULES, NO_FIX_FOR_RULE, NoFix
from leaklint.run.checker import fewer_collections
from leaklint.run.checking import Request
from leaklint.settings import absolute
from leaklint.source import replacing
from leaklint.source.disk import shown

_Key = tuple[str, str, str]


@dataclass
class FixedFile:
    """What fixing did to one file, or would do."""

    path: str
    before: bytes
    after: bytes
    fixed: int = 0
    refusals: list[tuple[Finding, str]] = field(default_factory=list)
    """The unfixed findings, at their positions in `after`, each with the reason."""

    def refused(self, findings: list[Finding], reason: str) -> "FixedFile":
        """The file as it was, with one reason for all of its findings."""
        return FixedFile(self.path, self.before, self.before, 0, [(f, reason) for f in findings])


class Fixer:
    def __init__(self, result: FixedFile, shown_here: list[Finding], linter: Linter) -> None:
        self._result, self._shown, self._linter = result, shown_here, linter
        self._file = absolute(Path(result.path))
        self._found: list[Finding] = []
        """Every finding in the current content, shown or not."""
        self._hidden: set[_Key] = set()
        self._version: Version | None = None
        self._reasons: dict[tuple[Finding, bool], str] = {}
        """Why each attempt failed on the current content."""

    def run(self) -> FixedFile:
        result = self._result
        if not any(each.rule in FIXED_RULES for each in self._shown):
            return result.refused(self._shown, NO_FIX_FOR_RULE)
        cells = self._linter.source(self._file, result.before).cells
        size = sum(isinstance(node, ast.stmt) for cell in cells for node in ast.walk(cell.tree))
        if size > limits.FIX_STATEMENTS:
            reason = f"the file is past the limit of {limits.FIX_STATEMENTS:,} statements"
            return result.refused(self._shown, reason)
        self._found = self._linter.findings(self._file, result.before)
        places = {(f.place, *_key(f)) for f in self._shown}
        if not places <= {(f.place, *_key(f)) for f in self._found}:
            return result.refused(self._shown, "the file changed while it was being checked")
        self._hidden = {
            _key(f)
            for f in self._found
            if f.path == result.path and (f.place, *_key(f)) not in places
        }
        while self._sweep():
            pass
        if not result.fixed and result.after != result.before:
            # Only some of the calls on a line were mended.
            return result.refused(self._shown, result.refusals[0][1])
        return result

    def _pending(self) -> list[Finding]:
        wanted = {_key(f) for f in self._shown}
        here = (f for f in self._found if f.path == self._result.path and f.rule != NOT_ANALYSED)
        return [f for f in here if _key(f) in wanted or _key(f) not in self._hidden]

    def _sweep(self) -> bool:
        """Try each finding once, and return whether any was fixed.

        Refits come first, while the two sides still read alike. Steps move below their split from
        the bottom up, which keeps their order. The rest are narrowed from the top down, so that
        the split is decided above the first.
        """
        result, before = self._result, self._result.after
        result.refusals = []
        for phase in ("refits", "moves", "rest"):
            passed = 0
            while True:
                pending = [
                    f
                    for f in self._pending()
                    if phase == "rest" or (f.rule == "LK006") == (phase == "refits")
                ]
                pending.sort(key=lambda f: f.place, reverse=phase == "moves")
                if passed >= len(pending):
                    break
                reason = self._try(pending[passed], is_moved=phase == "moves")
                if reason and phase == "rest":
                    result.refusals.append((pending[passed], reason))
                passed += bool(reason)
        return result.after != before

    def _try(self, finding: Finding, *, is_moved: bool) -> str:
        """Fix a finding, or return the reason against it."""
        if (finding, is_moved) in self._reasons:
            return self._reasons[finding, is_moved]
        try:
            self._fix(finding, is_moved=is_moved)
        except NoFix as refusal:
            reason = str(refusal)
        except RecursionError:
            reason = "the code is nested too deeply"
        except Exception as error:  # The other findings and files can still be fixed.
            reason = f"leaklint failed on it ({type(error).__name__}: {error})"
        else:
            self._reasons.clear()
            return ""
        self._reasons[finding, is_moved] = reason
        return reason

    def _fix(self, finding: Finding, *, is_moved: bool) -> None:
        if _key(finding) in self._hidden:
            raise NoFix("the same call stands elsewhere in the file, where its finding is hidden")
        if self._version is None:
            self._version = self._linter.version(self._file, self._result.after)
        refusal = NoFix("the step cannot move")
        for attempt in fixes(self._version, finding, self._revised, is_moved=is_moved):
            try:
                self._accept(self._version, attempt())
                return
            except NoFix as error:
                refusal = error
        raise refusal

    def _revised(self, version: Version, cells: Mapping[int | None, Rewritten]) -> Version:
        texts = {number: each.text for number, each in cells.items()}
        content = with_texts(self._result.path, version.content, texts)
        if self._linter.source(self._file, content).problems:
            raise NoFix("the rewritten code would not parse")
        return self._linter.version(self._file, content)

    def _accept(self, version: Version, fix: Fix) -> None:
        self._linter.require_private(self._file, fix.exposed)
        found = self._linter.findings(self._file, fix.result.content)
        if self._hidden & (Counter(map(_key, self._found)) - Counter(map(_key, found))).keys():
            raise NoFix("the fix would also rewrite a finding that is ignored or in the baseline")
        before, after = (Counter(f.rule for f in each) for each in (self._found, found))
        # A line shows one finding of a rule, so progress is counted in calls.
        calls = [len({f.place for f, _ in each.found}) for each in (version, fix.result)]
        if (new := after - before) or calls[1] >= calls[0]:
            raise NoFix(f"the rewritten code would still leak ({', '.join(sorted(new or after))})")
        self._result.fixed += len(self._found) - len(found)
        self._result.after, self._found, self._version = fix.result.content, found, fix.result


def _key(finding: Finding) -> _Key:
    """An identity for a finding that survives changes in line numbers."""
    return finding.path, finding.rule, finding.route.code


def fix_files(
    request: Request, findings: list[Finding], *, write: bool, analysed: Analysed | None = None
) -> list[FixedFile]:
    """Fix `findings`, which are those shown to the user. No other finding is touched."""
    by_path: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.rule != NOT_ANALYSED:
            by_path[finding.path].append(finding)
    overlay, linters = dict(request.overlay), dict[str, Linter]()
    for settings, files in request.projects().items():
        linter = Linter(settings, request.finder(), files, overlay, analysed or Analysed())
        linters |= {shown(str(file)): linter for file in files}
    results, seen = [], set()
    for path, shown_here in by_path.items():
        content = request.read(path)
        result = FixedFile(path, content, content)
        if path not in linters:
            result = result.refused(shown_here, "it stands in a file that was not named")
        elif (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            with fewer_collections():
                result = Fixer(result, shown_here, linters[path]).run()
            if write and result.fixed and (reason := _save(result)):
                result = result.refused(shown_here, reason)
            if result.fixed:
                overlay[absolute(Path(path))] = result.after
        results.append(result)
    return results


def _save(result: FixedFile) -> str:
    """Write the file, or return the reason against it."""
    path = Path(result.path)
    try:
        status = path.stat()
        if not os.access(path, os.W_OK) or not status.st_mode & 0o222:
            return "the file is read-only"
        if status.st_nlink > 1:
            return "the file has several hard links, which replacing it would part"
        if not replacing.replace(path, result.after, expected=result.before):
            return "the file changed while it was being checked"
    except OSError as error:
        return f"the file cannot be written: {error.strerror}"
    return ""
