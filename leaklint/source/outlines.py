"""The outlines of a run's files, each made once."""

from leaklint.source.disk import Disk
from leaklint.source.outline import Outline, outline


class Outlines:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self.known: dict[str, tuple[str, Outline]] = {}
        """Each path's outline, after the digest of the content that it was made from."""

    def __getitem__(self, path: str) -> Outline:
        digest = self._disk.digest(path)
        if path not in self.known or self.known[path][0] != digest:
            self.known[path] = digest, outline(self._code(path))
        return self.known[path][1]

    def _code(self, path: str) -> str:
        from leaklint.source.files import cell_texts
        from leaklint.source.syntax import Unreadable

        content = self._disk.read(path)
        if isinstance(content, str):
            return ""
        try:
            return "\n".join(text or "" for _, text in cell_texts(path, content))
        except Unreadable:
            return ""
