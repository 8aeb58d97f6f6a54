"""Where the cache keeps its entries: in a folder, or in the memory of a process that lives on."""

import os
import re
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import leaklint
from leaklint import limits
from leaklint.source.disk import digest_of

_OWN_FILE = re.compile(r"[0-9a-f]{32}\.json(?:\.\w+)?")
_KEPT_SECONDS = 30 * 24 * 3600
_MARKERS = {
    ".gitignore": "*\n",
    "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n",
}


class MemoryStore:
    is_writable = True

    def __init__(self) -> None:
        self._entries: dict[str, bytes] = {}
        """The most recently used comes last."""
        self._size = 0

    def read(self, key: str) -> bytes | None:
        if key in self._entries:
            self._entries[key] = self._entries.pop(key)
        return self._entries.get(key)

    def write(self, key: str, body: bytes) -> None:
        self._size += len(body) - len(self._entries.pop(key, b""))
        self._entries[key] = body
        while self._size > limits.CACHE_IN_MEMORY:
            self._size -= len(self._entries.pop(next(iter(self._entries))))


class FolderStore:
    def __init__(self, folder: Path, *, is_writable: bool = True) -> None:
        self._folder, self.is_writable = os.path.abspath(folder), is_writable
        self._prepared = False

    def read(self, key: str) -> bytes | None:
        with suppress(OSError), open(self._path(key), "rb", buffering=0) as file:
            content = file.read()
            body = content[len(_with_checksum(b"", "")) - 1 : -1]
            if content == _with_checksum(body, key):
                return body
        return None

    def write(self, key: str, body: bytes) -> None:
        temporary = f"{self._path(key)}.{os.urandom(6).hex()}"
        try:
            self._prepare()
            Path(temporary).write_bytes(_with_checksum(body, key))
            os.replace(temporary, self._path(key))
        except OSError:
            with suppress(OSError):
                os.unlink(temporary)

    def _path(self, key: str) -> str:
        return f"{self._folder}{os.sep}{digest_of(key)}.json"

    def _prepare(self) -> None:
        """Before a run's first write, make the folder or clear old entries out of it."""
        if self._prepared:
            return
        self._prepared = True
        os.makedirs(self._folder, exist_ok=True)
        with os.scandir(self._folder) as listing:
            entries = list(listing)
        if not entries:  # A folder that holds anything else must not be git-ignored.
            for name, text in _MARKERS.items():
                Path(self._folder, name).write_text(text)
        oldest = time.time() - _KEPT_SECONDS
        for entry in entries:
            with suppress(OSError):
                if _OWN_FILE.fullmatch(entry.name) and entry.stat().st_mtime < oldest:
                    os.unlink(entry.path)


Store = MemoryStore | FolderStore


def _with_checksum(body: bytes, key: str) -> bytes:
    """JSON with a checksum, which fails for a damaged entry or another build of leaklint."""
    checksum = digest_of(f"{_build()}{key}{digest_of(body)}")
    return b'["%s",%s]' % (checksum.encode(), body)


@cache
def _build() -> str:
    """A digest of leaklint's own code, and of the Python whose parser it uses."""
    parts = [leaklint.__version__, sys.version]
    for folder, folders, names in os.walk(os.path.dirname(leaklint.__file__)):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                parts += name, digest_of(file.read())
    return digest_of(" ".join(parts))
