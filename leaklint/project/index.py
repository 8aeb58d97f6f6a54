"""What a file imports and which data files it names, from a text search and without parsing.

The index only chooses the programs worth interpreting. It never decides a finding.
"""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from leaklint.source.disk import Disk
from leaklint.source.runs import run_of

_IMPORT = re.compile(
    r"\n[ \t]*(?:(?:try|else):[ \t]*|lazy[ \t]+)?"
    r"(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import\b[ \t]*(\([^)]*|(?:.*\\\n)*.*)"
)
_RUN = re.compile(r"""%run\s+(.*)|magic\(u?['"]run['",]* +(?:u?['"])?([^'"\n]*)""")
_SEARCH_PATH = re.compile(r"\.(?:path\.(?:append|insert|extend)|path \+?=|chdir\().*")
_COMMENT_LINE = re.compile(r"\n[ \t]*#.*")
_LITERAL = re.compile(r""""([^"\n]{1,300})"|'([^'\n]{1,300})'""")
_FIELD = re.compile(r"\{[^{}]*\}|%[0-9]*[sd]")
_FILE_NAME = re.compile(r"[^\\/:\[\]]*\.(?:[A-Za-z][A-Za-z0-9]{0,9}|\*)")
_TABLE = re.compile(r"""(?:\* +from +|to_sql\(\s*(?:name=)?['"])(?:\w+\.)?"?(\w+)""", re.IGNORECASE)
_KEY = re.compile(r"""(?<=[\w\])])\[['"][\w-]+['"]\]""")
_WORD = re.compile(r"[\w-]+")

_WRITE_CALL = re.compile(
    r"(?:to_(?:csv|parquet|pickle|feather|hdf|sql|json|excel|orc|stata|netcdf|zarr)|tofile"
    r"|save(?!fig)\w{0,40}|dump\w{0,40}|write(?:_\w{1,40}|\.\w{1,40})|sink_\w{1,40})\((?!\))"
    # The path, if it is a literal: the first argument, or a second one that has a suffix.
    r"""(?:\s*(?:\w+\s*=\s*|\w+,\s*(?=['"][^'"\n]*\.))?r?(['"][^'"{%\n]+['"])\s*[,)])?.*"""
)
_READ_CALL = re.compile(
    r"""((?:read\w{0,40}|load\w{0,40}|scan_\w{1,40}|genfromtxt)\(\s*(?:\w+\s*=\s*)?"""
    r"""(?:[\w.]+\(|[\w.]+\s*[+/,]\s*|[rf]?(?:"[^"\n]*"|'[^'\n]*')\s*[+/]?\s*){1,8})"""
)
_UPLOAD_CALL = re.compile(r"\.(?:upload_f\w{1,20}|f?put_object)\(|\.put\(\s*Body")
_LOG_CALL = re.compile(r"log_\w{1,40}\(|Artifact\(")
_ARTIFACT = re.compile(r"(?:[\w.*-]+/){0,2}(\w[\w.*-]*)(?::[\w*-]+)?")
_TAKES_STEM = re.compile(r"""\.stem\b|splitext|with_suffix|(?:split|replace)\(['"]\.""")
_SETTINGS_CALL = re.compile(r"json\.loads?\(")
_SETTINGS_PACKAGES = frozenset(
    """box configparser dvc dynaconf hydra kedro omegaconf ruamel toml tomli tomllib tomlkit
    yaml""".split()  # noqa: SIM905
)
_LOADING_CALL = re.compile(r"import_module|__import__|spec_from_file_location")
_STARTING_CALL = re.compile(r"subprocess|os\.system|BashOperator")
_MODULE_NAME = re.compile(r"\.*[A-Za-z_][\w.]*\*?")
_SCRIPT_NAME = re.compile(r"([\w./-]+)\.py\b")


class IndexEntry(NamedTuple):
    imports: list[str]
    """Dotted names, after the dots of a relative import. `from a import b` gives `a.b`.

    What the file may load or start by name is among them. `a.*` is every module in `a`.
    """
    search_path: list[str]
    """The words on lines that change where modules are looked for."""
    reads: list[str]
    """The base names of the files mentioned, except those that appear only in write calls.

    A `*` stands for a computed part, as in `train.*`.
    """
    names: list[str]
    """Likewise, except those that appear only in read calls."""
    writes: list[str]
    """Those that the file's own write calls may write."""
    writes_unnamed: bool
    """Whether some write call's path is not a literal."""
    whole_paths: list[str]
    """Where the file writes, if every write call is a `to_*` with a literal path."""
    reads_files: bool
    reads_settings: bool
    finds_settings: bool
    """Whether a framework reads settings files for it, which it need not name."""
    instantiates: bool
    """Whether it may build the objects that a Hydra configuration names."""
    runs_mlproject: bool


def index_entry(code: str) -> IndexEntry:
    runs = _runs(code) if "%run" in code or "'run" in code else []
    code = _COMMENT_LINE.sub("", "\n" + code)
    calls = list(_WRITE_CALL.finditer(code))
    writes_unnamed = any(not call[1] for call in calls) or "from kedro" in code
    has_artifacts = "wandb" in code
    writes_unnamed |= bool(_UPLOAD_CALL.search(code) or (has_artifacts and _LOG_CALL.search(code)))
    is_plain = not writes_unnamed and all(call[0].startswith("to_") for call in calls)
    is_plain &= "to_sql" not in code
    written = _file_names("\n".join(call[1] or call[0] for call in calls), in_call=True)
    pieces = _READ_CALL.split(_WRITE_CALL.sub(_without_path, code) if calls else code)
    tables = {f"{name.lower()}.table" for name in _TABLE.findall(code)} if "_sql" in code else set()
    undecided = _file_names(" ".join(pieces[::2])) | tables
    undecided |= _artifact_names(code) if has_artifacts else set()
    written |= tables if "to_sql" in code else set()
    names = undecided | written
    imports = _imports(code)
    packages = {name.partition(".")[0] for name in imports}
    return IndexEntry(
        imports=sorted({*imports, *runs, *_loaded(code, packages)}),
        search_path=sorted(set(_WORD.findall(" ".join(_SEARCH_PATH.findall(code))))),
        reads=sorted(undecided | _file_names("\n".join(pieces[1::2]), in_call=True)),
        names=sorted(names),
        writes=sorted(names if writes_unnamed else written),
        writes_unnamed=writes_unnamed,
        whole_paths=[call[1][1:-1] for call in calls] if is_plain else [],
        reads_files=len(pieces) > 1 or "read_" in code or "load(" in code or "kedro" in packages,
        reads_settings=bool(packages & _SETTINGS_PACKAGES or _SETTINGS_CALL.search(code)),
        finds_settings=not packages.isdisjoint(("dvc", "hydra", "kedro")),
        instantiates="hydra" in packages and "instantiate" in code,
        runs_mlproject="mlflow.run(" in code or "projects.run(" in code,
    )


def _loaded(code: str, packages: set[str]) -> set[str]:
    """The modules that the code may load or start by a name in a string."""
    found = {".pipelines.*"} if "kedro" in packages and "find_pipelines" in code else set()
    loads = "importlib" in packages and _LOADING_CALL.search(code)
    if loads or (packages & {"subprocess", "os", "airflow"} and _STARTING_CALL.search(code)):
        for literal in _literals(code):
            for path in _SCRIPT_NAME.findall(literal):
                parts = [part for part in path.split("/") if part.isidentifier()]
                found.update(".".join(parts[start:]) for start in range(len(parts)))
            if loads and _MODULE_NAME.fullmatch(name := _FIELD.sub("*", literal)):
                found.add(f"{name}*" if name.endswith(".") else name)
    return found


def _artifact_names(code: str) -> set[str]:
    """An artifact's name needs no suffix, and may come with a project and a version."""
    found = (_ARTIFACT.fullmatch(_FIELD.sub("*", each)) for each in _literals(_KEY.sub("", code)))
    return {each[1] for each in found if each}


def _without_path(call: re.Match[str]) -> str:
    return call[0].replace(call[1], "", 1) if call[1] else call[0]


def may_be_same(one: str, other: str) -> bool:
    """Whether two mentions can name one file."""
    return (
        one == other
        or f"{one}.*" == other
        or f"{other}.*" == one
        or _fits(one, other)
        or _fits(other, one)
    )


def _fits(name: str, pattern: str) -> bool:
    start, star, _ = pattern.partition("*")
    return bool(star) and name.startswith(start) and fnmatchcase(name, pattern)


def _imports(code: str) -> list[str]:
    found = []
    for dots, module, names in _IMPORT.findall(code):
        prefix = dots + module + "." * bool(module)
        for name in re.sub(r"#.*|;.*|[(\\]", "", names).split(","):
            if words := name.split():
                found.append(prefix + words[0].replace("*", "__all__"))
    return found


def _runs(code: str) -> list[str]:
    runs = (run_of(magic or call) for magic, call in _RUN.findall(code))
    return ["." * run.level + run.module for run in runs if run]


def _file_names(code: str, *, in_call: bool = False) -> set[str]:
    """The file names in string literals.

    A single word is a stem where the code builds a name around it, or gives it to the call that
    reads or writes.
    """
    names = set()
    suffixes = {"*"} if in_call else set()
    for literal in _literals(code):
        if "." not in literal and "/" not in literal:
            continue
        name = _FIELD.sub("*", literal).replace("\\", "/").rstrip("/").rpartition("/")[2]
        stem, _, suffix = name.rpartition(".")
        if _WORD.fullmatch(name):
            names.add(name)
        elif not _FILE_NAME.fullmatch(name):
            continue
        elif not stem.strip("*_-"):
            suffixes.add(suffix)
        else:
            # A leading separator suggests a concatenation: `name + "_clean.csv"`.
            names.add("*" * name.startswith(("_", "-")) + name)
    words = names | _literals(_KEY.sub("", code)) if suffixes else set()
    if suffixes and _TAKES_STEM.search(code):
        words |= {name.partition(".")[0] for name in names}
    stems = filter(_WORD.fullmatch, words)
    return names | {f"{stem}.{suffix}" for stem in stems for suffix in suffixes}


def _literals(code: str) -> set[str]:
    return {double or single for double, single in _LITERAL.findall(code)}


class ModuleIndex:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self.known: dict[str, tuple[str, IndexEntry]] = {}
        """For each path, the digest of its content and its index entry."""

    def __getitem__(self, path: str) -> IndexEntry:
        digest = self._disk.digest(path)
        if path not in self.known or self.known[path][0] != digest:
            self.known[path] = digest, index_entry(self._code(path))
        return self.known[path][1]

    def _code(self, path: str) -> str:
        from leaklint.source.parsing import code_texts
        from leaklint.source.syntax import Unreadable

        content = self._disk.read(path)
        if isinstance(content, str):
            return ""
        try:
            return "\n".join(text for _, text in code_texts(path, content))
        except Unreadable:
            return ""
