"""`%load_ext leaklint`: follows IPython's events, and shows each leak under the cell."""

import os
import sys
import traceback
from functools import cache
from pathlib import Path
from typing import Any

from leaklint.editor.display import bundle
from leaklint.editor.watch import Watch
from leaklint.errors import LeaklintError
from leaklint.report.escaping import printable


class Extension:
    def __init__(self, shell: Any) -> None:
        self._shell, self._watch = shell, Watch()
        self._count = 0
        """That of the last cell that was recorded."""
        self._running: list[object] = []
        self._earlier_error = _last_error()
        self._is_behind = False
        """There are runs that no check has seen."""
        self._complaint = ""

    def load(self) -> None:
        self._running = []
        self._shell.events.register("pre_run_cell", self._before)
        self._shell.events.register("post_run_cell", self._after)

    def unload(self) -> None:
        self._shell.events.unregister("pre_run_cell", self._before)
        self._shell.events.unregister("post_run_cell", self._after)

    def _before(self, info: Any) -> None:
        if not self._running:
            self._earlier_error = _last_error()
        self._running.append(info)

    def _after(self, result: Any) -> None:
        is_known = result and result.info in self._running
        del self._running[self._running.index(result.info) if is_known else 0 :]
        if self._running or not result:  # `%%capture` runs its body as a cell inside the cell.
            return
        try:
            self._record(result)
            if self._is_behind:
                self._check()
        except KeyboardInterrupt:
            self._is_behind = False
        except Exception as error:
            complaint = str(error) if isinstance(error, LeaklintError) else repr(error)
            if complaint != self._complaint:
                print(f"leaklint cannot check the cells: {printable(complaint)}", file=sys.stderr)
            self._complaint = complaint

    def _record(self, result: Any) -> None:
        history, inputs = self._watch.history, self._shell.history_manager
        count = result.execution_count or self._count
        # These ran while the extension was not loaded.
        missed = zip(
            range(count - 1, self._count, -1), inputs.input_hist_raw[-2:0:-1], strict=False
        )
        self._count = count
        for number, text in reversed(list(missed)):
            if number not in getattr(inputs, "exceptions", ()):  # Older IPythons keep none.
                self._is_behind |= bool(history.add(text, number, None, None))
        if not result.error_before_exec:
            text, cell = result.info.raw_cell, getattr(result.info, "cell_id", None)
            run = history.add(text, count, cell, self._failed_line(text, result.error_in_exec))
            self._is_behind |= bool(run and run.may_leak)

    def _failed_line(self, text: str, error: BaseException | None) -> int | None:
        is_magic = text.lstrip().startswith("%%")
        if is_magic and _last_error() is not self._earlier_error:  # `%%capture` only prints it.
            error = _last_error()
        if error is None:
            return None
        lines = [
            line
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_name.startswith(("<module>", "<cell line"))
            and frame.f_globals is self._shell.user_global_ns
        ] or [0]
        # IPython drops leading blank lines, and a cell magic counts from the line below its own.
        blank = text.count("\n", 0, len(text) - len(text.lstrip()))
        return blank + (lines[-1] + 1 if is_magic else lines[0])

    def _check(self) -> None:
        # The notebook's own name brings its entries in the baseline and in `per-file-ignores`.
        given = self._shell.user_ns.get("__vsc_ipynb_file__") or os.getenv("JPY_SESSION_NAME", "")
        path = Path.cwd() / (Path(given).name if given.endswith(".ipynb") else "<cells>.ipynb")
        findings = self._watch.news(path, self._watch.history.needed())
        self._is_behind, self._complaint = False, ""
        for finding in findings:
            self._shell.display_pub.publish(bundle(finding))


def _last_error() -> BaseException | None:
    return getattr(sys, "last_value", None)


@cache
def extension_of(shell: Any) -> Extension:
    """It outlives `%unload_ext` and `%reload_ext`, so that nothing is shown twice."""
    return Extension(shell)
