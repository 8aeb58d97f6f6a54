import io
import json
from dataclasses import dataclass

import pytest

from leaklint.cli import main


@dataclass
class Done:
    code: int
    out: str
    err: str


class Scratch:
    """A repository to work in, as a user would."""

    def __init__(self, root, capsys, monkeypatch):
        self.root, self._capsys, self._monkeypatch = root, capsys, monkeypatch

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def run(self, *arguments, stdin=""):
        self._monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as exit:
            main(arguments)
        return Done(exit.value.code, *self._capsys.readouterr())

    def json(self, *arguments, **more):
        done = self.run("check", "--output-format", "json", *arguments, **more)
        assert done.code != 2, done.err
        return json.loads(done.out)

    def found(self, *arguments, **more):
        """Each finding as "path:line code", with the cell before the line in a notebook."""
        return [
            ":".join(str(f[key]) for key in ("path", "cell", "line") if f[key]) + f" {f['rule']}"
            for f in self.json(*arguments, **more)["findings"]
        ]


@pytest.fixture
def repo(tmp_path, capsys, monkeypatch):
    root = tmp_path / "repo"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    for name in ("NO_COLOR", "FORCE_COLOR", "LEAKLINT_OUTPUT_FORMAT"):
        monkeypatch.delenv(name, raising=False)
    return Scratch(root, capsys, monkeypatch)
