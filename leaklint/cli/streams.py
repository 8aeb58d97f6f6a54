"""Write to terminals, pipes and files."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import monotonic
from typing import TextIO

import click

from leaklint.report.escaping import for_log

PROGRESS_DELAY = 1.0
"""Seconds before the bar appears. A shorter run never pays for importing rich."""


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def wants_colour(stream: TextIO, choice: str = "auto") -> bool:
    if choice != "auto":
        return choice == "always"
    if os.environ.get("NO_COLOR"):
        return False
    return os.environ.get("FORCE_COLOR", "") not in ("", "0") or is_terminal(stream)


def width(stream: TextIO) -> int | None:
    return shutil.get_terminal_size().columns if stream.isatty() else None


def write(text: str, stream: TextIO) -> None:
    """A reader that has left, such as `head`, is no error, and the exit code stays the verdict."""
    if not text.isascii():
        text = text.encode(stream.encoding, "backslashreplace").decode(stream.encoding)
    try:
        click.echo(text, stream, nl=False, color=True)
    except BrokenPipeError:
        # Python flushes the stream again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def deliver(text: str, file: Path | None) -> None:
    if file is None:
        write(text, sys.stdout)
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8", newline="\n")


def complain(message: str) -> None:
    write(f"leaklint: error: {for_log(message)}\n", sys.stderr)


@contextmanager
def progress_bar(*, wanted: bool) -> Iterator[Callable[[int, int], None] | None]:
    """A callback that draws a bar on standard error once a run has proved long."""
    if not (wanted and is_terminal(sys.stderr)):
        yield None
        return
    due = monotonic() + PROGRESS_DELAY
    draw: Callable[[int, int], None] | None = None

    def advance(done: int, total: int) -> None:
        nonlocal draw
        if draw is None and done < total and monotonic() >= due:
            draw = stack.enter_context(_bar())
        if draw:
            draw(done, total)

    with ExitStack() as stack:
        yield advance


@contextmanager
def _bar() -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = "Checking", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    # No thread refreshes it, since worker processes may be forked meanwhile.
    with Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False
    ) as bar:
        task = bar.add_task("", total=None)
        drawn = 0.0

        def draw(done: int, total: int) -> None:
            nonlocal drawn
            if monotonic() - drawn > 0.1:
                bar.update(task, completed=done, total=total, refresh=True)
                drawn = monotonic()

        yield draw
