"""An analysis's queries about the files around it, recorded so that results can be cached."""

import ast
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from leaklint import limits
from leaklint.findings import FunctionPlace
from leaklint.project.configs.files import SettingsFiles
from leaklint.project.file_graph import FileGraph
from leaklint.project.index import ModuleIndex
from leaklint.project.resolver import ImportResolver
from leaklint.project.roots import Roots
from leaklint.project.stages.declared import Declared, DeclaredStages
from leaklint.source.disk import Disk, digest_of

if TYPE_CHECKING:
    from leaklint.project.stages.stage import Stage
    from leaklint.source.parsing import SourceFile


Question = tuple[Any, ...]
"""The name of one of `Project`'s methods, then its arguments, as strings and numbers."""
Answers = dict[Question, Any]

_KEPT_CHARACTERS = 2_000_000  # A tree takes up to a hundred times the memory of its text.


class Project:
    """A view of the files that does not change during a run.

    `overlay` is content to read in place of files, which need not exist. For files with no project
    marker above them, the root is the working directory or else one of `loose_roots`.
    `own_roots` gives the source roots in the settings of a folder, which may be another project's.
    """

    def __init__(
        self,
        source_roots: Sequence[Path] = (),
        overlay: Mapping[Path, bytes] | None = None,
        loose_roots: Sequence[Path] = (),
        own_roots: Callable[[str], Sequence[Path]] | None = None,
    ) -> None:
        self._disk = Disk(overlay or {})
        self.roots = Roots(self._disk, [os.getcwd(), *map(os.path.abspath, loose_roots)])
        self.index = ModuleIndex(self._disk)
        roots = [os.path.abspath(root) for root in source_roots]
        self._modules = ImportResolver(self._disk, self.roots, self.index, roots, own_roots)
        self._links: dict[str, FileGraph] = {}
        self._settings: dict[str, SettingsFiles] = {}
        self._stages: dict[str, DeclaredStages] = {}
        self._loaded: dict[str, tuple[SourceFile, Answers, int]] = {}
        self._loaded_characters = 0
        self._answered: dict[Question, Answers] = {}
        self._sound: set[str] = set()
        self._records: list[Answers] = []

    def load(self, path: Path) -> "SourceFile":
        """The parsed file. While a recording lasts, it is the same object each time."""
        file = os.path.abspath(path)
        loaded = self._loaded.pop(file, None) or self._parse(file)
        self._loaded[file] = loaded  # The most recently used comes last.
        source, answers, _ = loaded
        self.depend_on(answers)
        self._forget_old_files()
        return source

    @contextmanager
    def entry_point(self, path: Path) -> Iterator["SourceFile"]:
        """The parsed file, which is not kept afterwards unless another program has needed it."""
        file = os.path.abspath(path)
        is_shared = file in self._loaded
        yield self.load(path)
        if not is_shared and file in self._loaded:
            self._loaded_characters -= self._loaded.pop(file)[2]

    def note_function(self, function: FunctionPlace) -> None:
        """Record that the current work reads this body, so that an edit to it counts."""
        self._ask("function", *function)

    def content(self, path: Path) -> bytes | None:
        content = self._disk.read(os.path.abspath(path))
        return content if isinstance(content, bytes) else None

    def has_problems(self, path: Path) -> bool:
        """Whether any of a file cannot be read. A file known to parse is not parsed again."""
        return os.path.abspath(path) not in self._sound and bool(self.load(path).problems)

    def resolve(self, importer: Path, module: str, level: int = 0) -> Path | None:
        """A module's file, a package's `__init__.py` or bare folder, or None if not the user's."""
        found = self._ask("resolve", os.path.abspath(importer), module, level)
        return Path(found) if found else None

    def submodule(self, package: Path, name: str) -> Path | None:
        """Like `resolve`, for a name inside a package that `resolve` gave."""
        found = self._ask("submodule", os.path.abspath(package), name)
        return Path(found) if found else None

    def lacks(self, package: Path, name: str) -> bool:
        """Whether a package has nothing of this name, not even a compiled module or its source."""
        return bool(self._ask("lacks", os.path.abspath(package), name))

    def module_name(self, path: Path) -> str:
        """The dotted name, as best known."""
        return str(self._ask("module_name", os.path.abspath(path)))

    def root(self, path: Path) -> Path:
        """The root of the project that holds this file."""
        return Path(self._ask("root", os.path.abspath(path)))

    def writers(self, reader: Path, file_name: str) -> list[Path]:
        """The other programs in the reader's project that may write a data file.

        `file_name` is a base name or, for a tighter answer, the path as the reader gives it.
        """
        data = file_name.replace("\\", "/").rstrip("/")
        return [Path(path) for path in self._ask("writers", os.path.abspath(reader), data)]

    def spells_out(self, script: Path, file_name: str) -> bool:
        """Whether a script has a `to_csv` or the like with this very name in it, run or not."""
        return bool(self._ask("spells_out", os.path.abspath(script), file_name))

    def imports_any(self, path: Path, packages: str) -> bool:
        """Whether a file, or a module of the project that it needs, imports one of these."""
        return bool(self._ask("imports_any", os.path.abspath(path), packages))

    def submodules(self, package: Path) -> list[Path]:
        return [Path(path) for path in self._ask("submodules", os.path.abspath(package))]

    def locate(self, folder: str, name: str) -> str | None:
        """The file of the project that a program in this folder means by a path."""
        found: str | None = self._ask("locate", folder, name)
        return found

    def settings_paths(self, folder: str) -> list[str]:
        """The settings files of the project around a folder."""
        return list(self._ask("settings_paths", folder))

    def settings(self, path: str) -> SettingsFiles:
        """The reader for a settings file, on whose content the current work now depends."""
        self._ask("settings", path)
        return self._settings_around(os.path.dirname(path))

    def stages(self, script: Path) -> Declared:
        """The commands that the project declares for a script."""
        self._ask("stages", os.path.abspath(script))
        return self._declared(os.path.abspath(script))

    def started_by(self, folder: str, command: str) -> "list[Stage]":
        """The stages that a shell command in a program starts."""
        self._ask("started_by", folder, command)
        return self._started_by(folder, command)

    def links(self, root: str) -> FileGraph:
        if root not in self._links:
            files, settings = self.roots.listing(root).files, self._settings_in(root)
            self._links[root] = FileGraph(files, self.index, self._modules, settings)
        return self._links[root]

    def _settings_in(self, root: str) -> SettingsFiles:
        if root not in self._settings:
            self._settings[root] = SettingsFiles(self._disk, self.roots, root)
        return self._settings[root]

    def _settings_around(self, folder: str) -> SettingsFiles:
        return self._settings_in(self.roots.top(folder))

    def _declared(self, script: str) -> Declared:
        files = self._settings_around(os.path.dirname(script))
        return self._stages.setdefault(files.root, DeclaredStages(files)).of(script)

    def _started_by(self, folder: str, command: str) -> "list[Stage]":
        from leaklint.project.stages.shell import stages_in

        return stages_in(self._settings_around(folder), command, folder, ())

    @contextmanager
    def recording(self) -> Iterator[Answers]:
        """Collect every question asked inside the block, with its answer. Recordings nest."""
        self._records.append({})
        try:
            yield self._records[-1]
        finally:
            self._records.pop()

    def depend_on(self, answers: Answers) -> None:
        """Note that the current work reuses a result that rests on these recorded answers."""
        for record in self._records:
            record.update(answers)

    def answer(self, question: Question) -> Any:
        """The current answer to a recorded question."""
        match question:
            case "load", path:
                return self._disk.digest(path)
            case "function", _, _, _:
                return None  # A change shows in its file's content.
            case "resolve", importer, module, level:
                return self._modules.resolve(importer, module, level)
            case "submodule", package, name:
                return self._modules.submodule(package, name)
            case "lacks", package, name:
                folder = package.removesuffix(f"{os.sep}__init__.py")
                return all(each.partition(".")[0] != name for each in self._disk.names(folder))
            case "module_name", path:
                return self._modules.name(path)
            case "root", path:
                return self.roots.root(os.path.dirname(path))
            case "imports_any", path, packages:
                links = self.links(self.roots.root(os.path.dirname(path)))
                return not links.packages_imported(path).isdisjoint(packages.split())
            case "submodules", package:
                return self._modules.submodules(package)
            case "locate", folder, name:
                return self._settings_around(folder).locate(folder, name)
            case "settings_paths", folder:
                return self._settings_around(folder).paths
            case "settings", path:
                return digest_of(self._disk.read(path, limits.SETTINGS_BYTES))
            case "stages", script:
                return digest_of(repr(self._declared(script)))
            case "started_by", folder, command:
                return digest_of(repr(self._started_by(folder, command)))
            case "writers", reader, data:
                return self._writers(reader, data)
            case "spells_out", script, name:
                return self._spells_out(Path(script), name)
        raise ValueError(f"not a question: {question}")

    def _writers(self, reader: str, data: str) -> list[str]:
        root = self.roots.root(os.path.dirname(reader))
        links, (folder, _, name) = self.links(root), data.rpartition("/")
        writers = sorted(links.writers(name) - {reader})
        return [
            w for w in writers if not (folder and links.writes_elsewhere(w, reader, data, root))
        ]

    def _spells_out(self, script: Path, name: str) -> bool:
        likely = rb"\.to_\w+\([^()]*" + re.escape(name.encode(errors="replace"))
        if not re.search(likely, self.content(script) or b""):
            return False
        with self.entry_point(script) as source:
            nodes = [node for cell in source.cells for node in ast.walk(cell.tree)]
        return any(
            isinstance(path, ast.Constant) and PurePath(str(path.value)).name == name
            for node in nodes
            if isinstance(node, ast.Call) and getattr(node.func, "attr", "").startswith("to_")
            for path in node.args[:1]
        )

    def _ask(self, *question: Any) -> Any:
        # Most programs of a package ask the same questions, so their records share the answers.
        if question not in self._answered:
            self._answered[question] = {question: self.answer(question)}
        self.depend_on(self._answered[question])
        return self._answered[question][question]

    def _parse(self, file: str) -> "tuple[SourceFile, Answers, int]":
        from leaklint.source.parsing import Problem, SourceFile, parse

        content = self._disk.read(file)
        if isinstance(content, str):
            source = SourceFile(Path(file), [], [Problem(content)])
        else:
            source = parse(Path(file), content)
        if not source.problems:
            self._sound.add(file)
        characters = sum(len(cell.text) for cell in source.cells)
        self._loaded_characters += characters
        return source, {("load", file): digest_of(content)}, characters

    def _forget_old_files(self) -> None:
        while self._loaded_characters > _KEPT_CHARACTERS and len(self._loaded) > 1:
            oldest = next(iter(self._loaded))
            if self._records and ("load", oldest) in self._records[0]:
                return
            self._loaded_characters -= self._loaded.pop(oldest)[2]
