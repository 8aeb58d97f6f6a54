"""Which programs may take their paths from which settings files, from a text search."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property

from leaklint.project.configs.files import USUAL_NAME, SettingsFiles
from leaklint.project.index import IndexEntry, ModuleIndex
from leaklint.source.formats import is_wiring


class ConfiguredPrograms:
    """`importers` and `naming` give the files that import some others, and that name a file."""

    def __init__(
        self,
        files: list[str],
        index: ModuleIndex,
        settings: SettingsFiles,
        importers: Callable[[Iterable[str]], set[str]],
        naming: Callable[[str], set[str]],
    ) -> None:
        self._files, self._index, self._settings = files, index, settings
        self._importers, self._naming = importers, naming
        self._users: dict[str, set[str]] = {}

    def users(self, path: str) -> set[str]:
        """The programs that may read a settings file, or that may be given values from it."""
        if path not in self._users:
            found = self._started(path) if is_wiring(path) else self._readers_of(path)
            self._users[path] = found
        return self._users[path]

    def writers(self, file_name: str) -> set[str]:
        """The programs that may write a data file whose name they get from settings."""
        users = self._users_of(self._settings.naming(file_name))
        return users and users & self._writing

    def readers(self, file_name: str) -> set[str]:
        users = self._users_of(self._settings.naming(file_name))
        return users and users & self._reading

    def settings_of(self, program: str) -> list[str]:
        return [path for path in self._settings.paths if program in self.users(path)]

    def downstream(self, settings_files: list[str]) -> set[str]:
        """The programs that may read a data file which these settings name."""
        if not settings_files:
            return set()
        own = set(settings_files)
        roots = tuple({os.path.join(self._settings.project_of(path), "") for path in own})
        literal = (
            path
            for path in self._files
            if path.startswith(roots)
            and self._index[path].reads_files
            and any(own.intersection(self._settings.naming(n)) for n in self._index[path].reads)
        )
        # Two stages may also get one name from different files, such as dvc.yaml and params.yaml.
        near = (path for path in self._settings.paths if path.startswith(roots))
        return {*literal, *(self._users_of(near) & self._reading)}

    def writes_unnamed(self, program: str) -> bool:
        return program in self._writing

    def _users_of(self, paths: Iterable[str]) -> set[str]:
        return set().union(*map(self.users, paths))

    def _started(self, wiring: str) -> set[str]:
        root = os.path.join(self._settings.project_of(wiring), "")
        return {
            p for p in self._files if p.startswith(root) and self._settings.may_start(wiring, p)
        }

    def _readers_of(self, path: str) -> set[str]:
        name, root = os.path.basename(path), self._settings.project_of(path)
        naming = self._naming(name)
        found = (naming | self._importers(naming)) & self._parsing if naming else set()
        for wiring in self._settings.wiring:
            if self._settings.may_hand_on(wiring, path):
                found |= self.users(wiring)
        unnamed = self._composing if name.endswith((".yaml", ".yml")) else set()
        unnamed = self._parsing if USUAL_NAME.fullmatch(name) else unnamed
        return {each for each in found | unnamed if each.startswith(os.path.join(root, ""))}

    def _with(self, has: Callable[[IndexEntry], bool]) -> set[str]:
        direct = {path for path in self._files if has(self._index[path])}
        return direct | self._importers(direct)

    @cached_property
    def _writing(self) -> set[str]:
        return self._with(lambda entry: entry.writes_unnamed)

    @cached_property
    def _reading(self) -> set[str]:
        return self._with(lambda entry: entry.reads_files)

    @cached_property
    def _parsing(self) -> set[str]:
        return self._with(lambda entry: entry.reads_settings)

    @cached_property
    def _composing(self) -> set[str]:
        return self._with(lambda entry: entry.finds_settings)
