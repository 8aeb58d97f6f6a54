"""The flags that override settings, shared by the commands that analyse."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from leaklint.fix.marking import mark
from leaklint.source.formats import QUARTO

if TYPE_CHECKING:
    from leaklint.run.checking import Request


Command = TypeVar("Command", bound=Callable[..., Any])

_LISTS = {
    "select": ("RULES", "Report only these rules: codes, names or the start of a code."),
    "ignore": ("RULES", "Do not report these rules."),
    "exclude": ("PATTERNS", "Skip these files and folders."),
    "per-file-ignores": ("PATTERN:RULE", "Do not report a rule in these files."),
    "levels": ("RULE=LEVEL", "Make a rule an error or a warning."),
    "groups": ("COLUMNS", "Columns whose values must not fall on both sides of a split."),
    "outcome": ("COLUMNS", "Columns that are predicted."),
    "unavailable": ("COLUMNS", "Columns that are not yet known at prediction time."),
    "source-roots": ("FOLDERS", "More folders in which to look for imported modules."),
    "splitters": ("NAMES", "Your functions that split rows, by dotted name."),
    "transformers": ("NAMES", "Your classes or functions that learn from rows."),
    "stateless": ("NAMES", "Your classes or functions that learn nothing."),
}

_FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


def settings_flags(*, without: Sequence[str] = ()) -> Callable[[Command], Command]:
    flags = [
        click.option(f"--{key}", multiple=True, metavar=metavar, help=text)
        for key, (metavar, text) in _LISTS.items()
        if key not in without
    ]
    flags += [
        click.option(
            "--task", metavar="TASK", help="`transductive` lets held-out predictors be read."
        ),
        click.option("--include-tests", is_flag=True, default=None, help="Analyse unit tests too."),
        click.option(
            "--config",
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            help="Use this settings file for every path.",
        ),
        click.option("--isolated", is_flag=True, help="Use no settings file."),
        click.option(
            "--stdin-filename", type=_FILE, help="Read standard input as if it were this file."
        ),
    ]

    def decorate(command: Command) -> Command:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


def output_file(text: str) -> Callable[[Command], Command]:
    return click.option("-o", "--output-file", type=_FILE, callback=_destination, help=text)


def _destination(context: click.Context, flag: click.Parameter, file: Path | None) -> Path | None:
    """None is standard output."""
    return None if file == Path("-") else _not_source(context, flag, file)


def _not_source(context: click.Context, flag: click.Parameter, file: Path | None) -> Path | None:
    # `-o train.py` is a mistake that would overwrite the source.
    if file and file.suffix.lower() in (".py", ".pyw", ".ipynb", *QUARTO):
        raise click.BadParameter(f"{str(file)!r} is the name of a source file.")
    return file


job_summary = click.option(
    "--job-summary",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_not_source,
    help="Also add the report to this file as Markdown, for $GITHUB_STEP_SUMMARY.",
)
no_cache = click.option("-n", "--no-cache", is_flag=True, help="Neither read nor write the cache.")


def request(
    paths: Sequence[Path],
    *,
    config: Path | None,
    isolated: bool,
    stdin_filename: Path | None,
    **flags: Any,
) -> "Request":
    from leaklint.run.checking import Request
    from leaklint.settings import absolute

    if config and isolated:
        raise click.UsageError("--config and --isolated cannot be used together.")
    overlay = {}
    if stdin_filename or Path("-") in paths:
        if any(path != Path("-") for path in paths):
            raise click.UsageError("Standard input cannot be checked together with other paths.")
        paths = [stdin_filename or Path("stdin.py")]
        overlay = {absolute(paths[0]): sys.stdin.buffer.read()}
    overrides = {
        name.replace("_", "-"): _setting(name, value)
        for name, value in flags.items()
        if value not in (None, ())
    }
    return Request(
        paths=paths or [Path()],
        marker=mark,
        overlay=overlay,
        overrides=overrides,
        override_prefix="--",
        config=config,
        isolated=isolated,
    )


def _setting(name: str, value: bool | str | tuple[str, ...]) -> object:
    """A flag's value as the settings file would hold it."""
    if not isinstance(value, tuple):
        return value
    items = [item.strip() for given in value for item in given.split(",")]
    if name == "levels":
        return dict(_pair(item, "=", "levels") for item in items)
    if name == "per_file_ignores":
        table: dict[str, list[str]] = {}
        for pattern, rule in (_pair(item, ":", "per-file-ignores") for item in items):
            table.setdefault(pattern, []).append(rule)
        return table
    return items


def _pair(item: str, separator: str, key: str) -> tuple[str, str]:
    left, _, right = item.rpartition(separator)
    if not (left and right):
        raise click.UsageError(f"--{key}: expected {_LISTS[key][0]}, got {item!r}")
    return left, right
