"""How much input is read. Each limit is well above real use; docs/files.md lists them."""

MEGABYTE = 1_000_000

CODE_BYTES = 5 * MEGABYTE
"""A script, or all the code of one notebook."""
NOTEBOOK_BYTES = 300 * MEGABYTE
"""A notebook with its outputs."""

PARSER_FRAMES = 1_000
"""The recursion left to a parser. Python 3.11 builds three levels of a tree for each."""

NEWER_STATEMENT_TOKENS = 2_000
NEWER_STATEMENT_DEPTH = 25
"""One statement given to libcst, whose parser can overflow the process's stack."""

PROJECT_FOLDERS = 20_000
LOOSE_FOLDERS = 2_000
"""The folders searched for importers and writers, inside a project and outside any."""
