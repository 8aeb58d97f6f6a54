"""Time commands side by side. Needs Linux or macOS."""

import os
import shlex
import subprocess
import sys
import sysconfig
import time
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple

import click

LEAKLINT = str(Path(sysconfig.get_path("scripts"), "leaklint"))
FLOOR = str(Path(__file__).with_name("floor.py").absolute())
_MEMORY_UNIT = 1 if sys.platform == "darwin" else 1024

folders_argument = click.argument(
    "folders",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)


class Command(NamedTuple):
    arguments: Sequence[str]
    folder: Path
    successes: Sequence[int] = (0,)
    """The exit codes with which it did its work."""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of the process and of those that it waited for."""
    megabytes: float
    """The peak resident memory of the largest of them. Linux reports no less than our own."""


def leaklint(folder: Path, *options: str) -> Command:
    return Command([LEAKLINT, "check", "--output-format", "json", *options], folder, (0, 1))


def side_by_side(commands: Mapping[str, Command], repeat: int) -> dict[str, Cost]:
    """The median costs. The commands take turns, so that a busy spell slows them all alike."""
    rounds = [{name: cost_of(each) for name, each in commands.items()} for _ in range(repeat)]
    return {
        name: Cost(*map(median, zip(*(costs[name] for costs in rounds), strict=True)))
        for name in commands
    }


def cost_of(command: Command) -> Cost:
    with TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            command.arguments, cwd=command.folder, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        said = errors.read()
    if process.returncode not in command.successes or "Traceback (most recent" in said:
        line = shlex.join(command.arguments)
        raise click.ClickException(f"{line} exited with {process.returncode}\n{said[-2000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _MEMORY_UNIT / 1e6)


def compile_bytecode() -> None:
    """As pip does. An editable install, uv and PYTHONDONTWRITEBYTECODE can all leave none."""
    for package in ("leaklint", "click", "networkx", "gitmatch", "rich", "libcst"):
        spec = find_spec(package)
        if spec and spec.origin:
            folder = Path(spec.origin).parent
            subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
