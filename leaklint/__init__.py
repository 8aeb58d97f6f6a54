"""Finds data leakage in ML scripts and notebooks, without running them."""

from importlib import import_module

# Not from `typing`: under `python -m`, this file runs while the user's modules come first.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from leaklint.api import check_paths, check_source
    from leaklint.errors import LeaklintError, SettingsError
    from leaklint.findings import Finding, TraceStep

__version__ = "0.1.0"

__all__ = ["Finding", "LeaklintError", "SettingsError", "TraceStep", "check_paths", "check_source"]

_HOMES = {
    "Finding": "findings",
    "TraceStep": "findings",
    "LeaklintError": "errors",
    "SettingsError": "errors",
    "check_paths": "api",
    "check_source": "api",
}


def load_ipython_extension(shell: object) -> None:
    """`%load_ext leaklint`."""
    import_module("leaklint.editor.extension").extension_of(shell).load()


def unload_ipython_extension(shell: object) -> None:
    import_module("leaklint.editor.extension").extension_of(shell).unload()


if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt name.

    def __getattr__(name: str) -> object:
        """Import on first use: every run and every worker process passes through this file."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
