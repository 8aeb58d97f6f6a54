"""The command line."""

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

from leaklint.errors import EXIT_INTERRUPTED


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # Freeing every syntax tree, one by one, would be a tenth of a run.
    atexit.register(gc.freeze)
    gc.set_threshold(100_000)  # Start-up makes many objects, and hardly any garbage.
    try:
        # Imported here so that Ctrl-C is quiet during start-up too.
        from leaklint.cli.commands import run

        sys.exit(run(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        sys.exit(EXIT_INTERRUPTED)
