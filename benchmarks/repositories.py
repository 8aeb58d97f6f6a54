"""How fast leaklint is on whole repositories: `python benchmarks/repositories.py FOLDER...`."""

import sys
from pathlib import Path

import click
from measuring import FLOOR, Command, compile_bytecode, folders_argument, leaklint, side_by_side


@click.command()
@folders_argument
@click.option("--repeat", type=click.IntRange(min=1), default=1, show_default=True)
def main(folders: tuple[Path, ...], repeat: int) -> None:
    """Compare the CPU time of an uncached check of each folder with that of parsing it."""
    compile_bytecode()
    click.echo(f"{'':44}{'floor s':>8}{'check s':>9}{'ratio':>7}{'peak MB':>9}")
    rows = []
    for folder in folders:
        commands = {
            "floor": Command([sys.executable, FLOOR], folder),
            "check": leaklint(folder, "--isolated", "--jobs", "1", "--no-cache"),
        }
        floor, check = side_by_side(commands, repeat).values()
        rows.append((floor.cpu_seconds, check.cpu_seconds, check.megabytes))
        show(folder.resolve().name, *rows[-1])
    floors, checks, peaks = zip(*rows, strict=True)
    show("In all", sum(floors), sum(checks), max(peaks))


def show(name: str, floor: float, check: float, megabytes: float) -> None:
    click.echo(f"{name[:43]:44}{floor:8.2f}{check:9.1f}{check / floor:7.0f}{megabytes:9.0f}")


if __name__ == "__main__":
    main()
