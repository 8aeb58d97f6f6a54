"""`python -m leaklint`."""

import sys

if __name__ == "__main__":
    # `-m` puts the working directory first on the path, where the user's own `click.py` or
    # `random.py` would be imported, and so run, in place of the module that we mean.
    if not sys.flags.safe_path:
        del sys.path[0]

    from leaklint.cli import main

    main()
