"""`leaklint server`."""

from importlib.util import find_spec

import click

from leaklint.errors import LeaklintError


@click.command(short_help="Run the language server, for editors.")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors add it.
def server() -> None:
    """Speak the Language Server Protocol on standard input and output. An editor starts this."""
    if not find_spec("pygls"):
        raise LeaklintError(
            'the language server needs the `server` extra: in a clone, run pip install ".[server]"'
        )
    from leaklint.editor.server import serve

    serve()
