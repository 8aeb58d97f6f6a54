"""Settings: where they are found, what they may hold, and how flags change them."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal

from leaklint.declarations import Declarations
from leaklint.errors import SettingsError, nearest
from leaklint.findings import Level
from leaklint.rules.index import RULES
from leaklint.selection import NOT_ANALYSED, matching_codes

Task = Literal["inductive", "transductive"]
TASKS = ("inductive", "transductive")
DEFAULT_BASELINE = ".leaklint-baseline.json"


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """One project's settings. The fields after `root` are the keys of the settings file."""

    root: Path
    select: frozenset[str] = frozenset(RULES)
    ignore: frozenset[str] = frozenset()
    exclude: tuple[str, ...] = ()
    per_file_ignores: tuple[tuple[str, frozenset[str]], ...] = ()
    levels: tuple[tuple[str, Level], ...] = ()
    task: Task = "inductive"
    baseline: Path | None = None
    source_roots: tuple[Path, ...] = ()
    groups: tuple[str, ...] = ()
    outcome: tuple[str, ...] = ()
    unavailable: tuple[str, ...] = ()
    splitters: tuple[str, ...] = ()
    transformers: tuple[str, ...] = ()
    stateless: tuple[str, ...] = ()

    @property
    def enabled(self) -> frozenset[str]:
        """The rules to report. Only `ignore` turns LK000 off, so a skipped file is never missed."""
        return (self.select | {NOT_ANALYSED}) - self.ignore

    @property
    def declarations(self) -> Declarations:
        return Declarations(**{f.name: getattr(self, f.name) for f in fields(Declarations)})

    @property
    def baseline_file(self) -> Path:
        return self.baseline or self.root / DEFAULT_BASELINE


@dataclass(slots=True, kw_only=True)
class SettingsFinder:
    """Gives each folder the settings of the nearest file above it, with the overrides on top."""

    default_root: Path
    """The root for folders that have no settings file above them."""
    overrides: Mapping[str, object] = field(default_factory=dict)
    override_prefix: str = ""
    """What stands before an override's key in an error: `--` for flags."""
    config: Path | None = None
    """One file for every folder, in place of the search."""
    isolated: bool = False
    _known: dict[Path | None, Settings] = field(default_factory=dict)

    def of(self, folder: Path) -> Settings:
        return self._search(None if self.config or self.isolated else folder)

    def _search(self, folder: Path | None) -> Settings:
        if folder not in self._known:
            if folder is None:
                self._known[folder] = self._override(self._default())
            elif found := _read(folder / "leaklint.toml") or _read(folder / "pyproject.toml"):
                self._known[folder] = self._override(found)
            else:
                self._known[folder] = self._search(next(iter(folder.parents), None))
        return self._known[folder]

    def _default(self) -> Settings:
        if self.config is None:
            return Settings(root=self.default_root)
        if found := _read(absolute(self.config)):
            return found
        raise SettingsError(f"{self.config}: there is no [tool.leaklint] table")

    def _override(self, settings: Settings) -> Settings:
        """`select` starts the choice of rules afresh, other lists grow, the rest is replaced."""
        given = _validate(self.overrides, Path.cwd(), self.override_prefix)
        if "select" in given:
            settings = replace(settings, ignore=frozenset())
        if "exclude" in given:
            given["exclude"] = tuple(_rebase(p, settings.root) for p in given["exclude"])
        if "per_file_ignores" in given:
            pairs = given["per_file_ignores"]
            given["per_file_ignores"] = tuple((_rebase(p, settings.root), c) for p, c in pairs)
        for name, value in given.items():
            if name == "ignore":
                given[name] = settings.ignore | value
            elif isinstance(value, tuple):
                given[name] = getattr(settings, name) + value
        return replace(settings, **given)


def absolute(path: str | Path) -> Path:
    """Links stay as they are, so that a report gives the names that the user gave."""
    return Path(os.path.normpath(Path.cwd() / path))


def _rebase(pattern: str, root: Path) -> str:
    """Turn a pattern given in the working directory into one that starts at the root."""
    negation, path = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    if "/" not in path.rstrip("/") or path.startswith("**/"):
        return pattern
    if not Path(path).is_relative_to(root):
        path = path.lstrip("/")
    return f"{negation}/{Path(os.path.relpath(path, root)).as_posix()}"


def _read(file: Path) -> Settings | None:
    """The settings in a file, or None when there is no such file or it is not about leaklint."""
    shared = file.name == "pyproject.toml"
    try:
        content = file.read_bytes() if file.is_file() else None
        if content is None or (shared and b"leaklint" not in content):
            return None
        import tomllib

        document = tomllib.loads(content.decode("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SettingsError(f"{os.path.relpath(file)}: {error}") from error
    match document:
        case {"tool": {"leaklint": dict(table)}}:
            prefix = "tool.leaklint."
        case {"tool": {"leaklint": _}}:
            raise SettingsError(f"{os.path.relpath(file)}: tool.leaklint: expected a table")
        case {"leaklint": dict()} | {"tools": {"leaklint": _}} if shared:
            hint = "Did you mean `[tool.leaklint]`?"
            raise SettingsError(f"{os.path.relpath(file)}: misplaced leaklint table. {hint}")
        case _ if shared:
            return None
        case _:
            table, prefix = document, ""
    given = _validate(table, file.parent, f"{os.path.relpath(file)}: {prefix}")
    return Settings(root=file.parent, **given)


def _validate(table: Mapping[str, object], folder: Path, prefix: str) -> dict[str, Any]:
    """Turn a table into fields of `Settings`. Relative paths start at `folder`."""
    readers: dict[str, Callable[[object], object]] = {
        "select": _codes,
        "ignore": _codes,
        "exclude": lambda value: tuple(map(_pattern, _strings(value))),
        "per-file-ignores": _per_file_ignores,
        "levels": _levels,
        "task": lambda value: _choice(value, TASKS),
        "baseline": lambda value: absolute(folder / _string(value)),
        "source-roots": lambda value: tuple(_folder(folder, name) for name in _strings(value)),
        "groups": _strings,
        "outcome": _strings,
        "unavailable": _strings,
        "splitters": _qualified_names,
        "transformers": _qualified_names,
        "stateless": _qualified_names,
    }
    given = {}
    for key, value in table.items():
        if key not in readers:
            raise SettingsError(f"{prefix}{key}: unknown key. {nearest(key, readers)}")
        try:
            given[key.replace("-", "_")] = readers[key](value)
        except ValueError as error:
            raise SettingsError(f"{prefix}{key}: {error}") from error
    return given


def _string(value: object) -> str:
    if isinstance(value, str) and value:
        return value
    raise ValueError(f"expected a string that is not empty, got {value!r}")


def _strings(value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        return (_string(value),)
    if isinstance(value, list | tuple):
        return tuple(map(_string, value))
    raise ValueError(f"expected a list of strings, got {value!r}")


def _table(value: object) -> Mapping[str, object]:
    if isinstance(value, Mapping):
        return value
    raise ValueError(f"expected a table, got {value!r}")


def _choice(value: object, choices: tuple[str, ...]) -> str:
    if (word := _string(value)) in choices:
        return word
    raise ValueError(f"unknown value `{word}`. {nearest(word, choices)}")


def _codes(value: object) -> frozenset[str]:
    return frozenset(code for selector in _strings(value) for code in matching_codes(selector))


def _pattern(pattern: str) -> str:
    from pathspec import GitIgnoreSpec

    GitIgnoreSpec.from_lines([pattern])  # Raises ValueError for a malformed one.
    return pattern.replace("./", "/", 1) if pattern.startswith("./") else pattern


def _per_file_ignores(value: object) -> tuple[tuple[str, frozenset[str]], ...]:
    return tuple((_pattern(pattern), _codes(rules)) for pattern, rules in _table(value).items())


def _levels(value: object) -> tuple[tuple[str, str], ...]:
    # A later pair wins, so the broadest selectors go first.
    broadest_first = sorted(_table(value).items(), key=lambda item: -len(matching_codes(item[0])))
    return tuple(
        (code, _choice(level, ("error", "warning")))
        for selector, level in broadest_first
        for code in sorted(matching_codes(selector))
    )


def _folder(base: Path, name: str) -> Path:
    if not (base / name).is_dir():
        raise ValueError(f"there is no folder `{name}`")
    return base / name


def _qualified_names(value: object) -> tuple[str, ...]:
    for name in (names := _strings(value)):
        if not all(part.isidentifier() for part in name.split(".")):
            raise ValueError(f"`{name}` is not a dotted name such as `mylib.data.split`")
    return names
