"""How long a commit waits for the hook: `python benchmarks/hooks.py FOLDER...`."""

import ast
import random
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
from measuring import FLOOR, Command, compile_bytecode, cost_of, folders_argument, leaklint

EDITS = {"comment": "# A note.", "statement": "print('Here.')"}


@click.command()
@folders_argument
@click.option("--files", type=click.IntRange(min=1), default=20, show_default=True)
def main(folders: tuple[Path, ...], files: int) -> None:
    """Add a line to random scripts in a copy of each folder, and check each from a warm cache."""
    compile_bytecode()
    click.echo(f"{'CPU seconds':32}{'edit':>10}{'target':>8}{'median':>8}{'worst':>8}{'within':>8}")
    for folder in folders:
        with TemporaryDirectory() as scratch:
            copy = shutil.copytree(folder, Path(scratch, "copy"), symlinks=True)
            cost_of(leaklint(copy, "--isolated"))
            Path(scratch, "empty.py").write_text("import sklearn\n")
            start_up = leaklint(Path(scratch), "--isolated", "--no-cache", "empty.py")
            floor = Command([sys.executable, FLOOR], copy)
            target = cost_of(start_up).cpu_seconds + cost_of(floor).cpu_seconds
            places = list(_places(copy, files))
            for edit, text in EDITS.items():
                costs = [_after_edit(copy, path, line, text) for path, line in places]
                within = f"{sum(cost <= target for cost in costs)}/{len(costs)}"
                figures = f"{target:8.2f}{median(costs):8.2f}{max(costs):8.2f}{within:>8}"
                click.echo(f"{folder.resolve().name[:31]:32}{edit:>10}{figures}")


def _places(folder: Path, count: int) -> Iterator[tuple[Path, int]]:
    """A random assignment in each of some random scripts."""
    draw, scripts = random.Random(0), sorted(folder.rglob("*.py"))
    for script in draw.sample(scripts, len(scripts)):
        with suppress(SyntaxError, ValueError):
            nodes = ast.walk(ast.parse(script.read_bytes()))
            if count and (lines := [node.lineno for node in nodes if isinstance(node, ast.Assign)]):
                count -= 1
                yield script, draw.choice(lines)


def _after_edit(folder: Path, script: Path, line: int, text: str) -> float:
    lines = script.read_bytes().splitlines(keepends=True)
    indentation = lines[line - 1].removesuffix(lines[line - 1].lstrip())
    lines.insert(line - 1, indentation + text.encode() + b"\n")
    script.write_bytes(b"".join(lines))
    return cost_of(leaklint(folder, "--isolated", "--jobs", "1", str(script))).cpu_seconds


if __name__ == "__main__":
    main()
