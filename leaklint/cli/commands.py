"""The group of commands, and the mapping of exceptions to exit codes."""

import io
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from leaklint import __version__
from leaklint.cli import streams
from leaklint.cli.check_command import check
from leaklint.cli.graph_command import graph
from leaklint.cli.rule_command import rule
from leaklint.cli.server_command import server
from leaklint.errors import EXIT_FAILED, EXIT_INTERRUPTED, LeaklintError


class _Program(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no command named, the command is `check`."""
        if not args or args[0] not in (*self.commands, "-h", "--help", "-V", "--version"):
            args = ["check", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # click would print "Aborted!" and exit with 1.
            return EXIT_INTERRUPTED


@click.group(
    cls=_Program,
    commands=[check, graph, rule, server],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, "-V", "--version", message="leaklint %(version)s")
def program() -> None:
    """Find data leakage in ML scripts and notebooks, without running them.

    `leaklint PATH` is short for `leaklint check PATH`.
    """


def run(arguments: Sequence[str]) -> int:
    streams.prepare()
    try:
        return int(program.main(list(arguments), "leaklint", standalone_mode=False) or 0)
    except click.Abort:
        return EXIT_INTERRUPTED
    except click.ClickException as error:
        error.show(usage := io.StringIO())
        streams.write(usage.getvalue(), sys.stderr)
    except LeaklintError as error:
        streams.complain(str(error))
    except OSError as error:
        streams.complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:  # Left alone it would exit with 1, which means "leaks found".
        streams.complain(_describe_fault(error))
    return EXIT_FAILED


def _describe_fault(error: Exception) -> str:
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(frame.filename).name}:{frame.lineno}"
    return f"a fault in leaklint {__version__}: {error!r} in {frame.name} ({where})"
