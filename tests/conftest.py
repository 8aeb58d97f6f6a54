import pytest


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Writes files, given as {path: text}, into the working directory and returns that."""
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)

    def write(files):
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        return root

    return write
