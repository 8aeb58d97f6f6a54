"""Tells scripts and notebooks from the other files that share their suffixes."""

import os
import re

from leaklint import limits

MARKDOWN = (".md", ".markdown", ".myst")
QUARTO = (".qmd", ".rmd")
"""Quarto took its chunks from R Markdown."""
DATABRICKS = (".sql", ".scala", ".r")
SUFFIXES = (".py", ".ipynb", *MARKDOWN, *QUARTO, *DATABRICKS)
SETTINGS_SUFFIXES = (".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".json")

# A pipe must not block.
_READING = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_WIRING = re.compile(
    r"dvc\.yaml|MLproject|[sS]nakefile|(GNU)?[mM]akefile|.*\.(smk|snakefile|mk|sh)"
)
_FRONT_MATTER = re.compile(
    rb"\s*---[ \t]*[\r\n](?:(?!---)[^\r\n]*[\r\n])*?"
    rb"(?: *(?:jupytext|kernelspec|marimo-version):|file_format: *['\"]?mystnb)"
)
_PYTHON_CHUNK = re.compile(
    rb"(?:``` *\{(?:python\b|[^}\n]{0,200}(?:\.marimo|engine *= *.python|child *=)))"
    rb"|\{\{< *include [^>\n]{0,200}\.qmd"
)
_DATABRICKS_HEADER = re.compile(rb"\s*(?:#|--|//) Databricks notebook source")
_PYTHON_CELL = re.compile(rb"MAGIC +%(?:py|run)")
_SHEBANG = re.compile(rb"#!.*\b(?:i?python|pypy|uv)")


def is_wiring(path: str) -> bool:
    """Whether a file of this name declares stages."""
    return _WIRING.fullmatch(os.path.basename(path)) is not None


def holds_python(path: str, content: bytes | None = None) -> bool:
    """Whether a file is a script or a notebook. It is read only if its name leaves that open.

    One that cannot be read counts as one, so that the run says why.
    """
    try:
        if (lower := path.lower()).endswith(MARKDOWN):
            return bool(_FRONT_MATTER.match(_start(path, content, limits.HEADER_BYTES)))
        if lower.endswith(QUARTO):
            return bool(_PYTHON_CHUNK.search(_start(path, content, limits.CODE_BYTES)))
        if lower.endswith(DATABRICKS):
            header = _DATABRICKS_HEADER.match(_start(path, content, limits.HEADER_BYTES))
            return bool(header and _PYTHON_CELL.search(_start(path, content, limits.CODE_BYTES)))
        name = os.path.basename(path)
        if lower.endswith(SETTINGS_SUFFIXES) or is_wiring(name):
            return False
        if "." in name or (content is None and not os.path.isfile(path)):
            return True
        code = _start(path, content, limits.CODE_BYTES)
        return bool(_SHEBANG.match(code)) if code.startswith(b"#!") else _parses(code)
    except OSError:
        return True


def _start(path: str, content: bytes | None, size: int) -> bytes:
    if content is None:
        # `open` takes twice as long, and a repository may hold tens of thousands of Markdown files.
        file = os.open(path, _READING)
        try:
            content = os.read(file, size)
        finally:
            os.close(file)
    # Without its byte order mark and null bytes, a UTF-16 notebook is known, and then refused.
    return content[:size].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")


def _parses(content: bytes) -> bool:
    from leaklint.source.syntax import Unreadable, headroom, parse_any_version

    try:
        with headroom(limits.PARSER_FRAMES):
            return bool(parse_any_version(content.decode(errors="replace")).body)
    except Unreadable:
        return False
