"""Compare leaklint with execution on many programs: `python -m tests.oracle 5000`."""

import os
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from textwrap import indent

import click
from threadpoolctl import threadpool_limits

from leaklint import LeaklintError

from .comparison import compare
from .generator import numbered_program

TARGET = 0.995


def examine(seed, number):
    """The kind of result, and the program with notes if leaklint is wrong about it."""
    source = numbered_program(seed, number)
    try:
        comparison = compare(source)
    except Exception as error:
        kind = "leaklint failed" if isinstance(error, LeaklintError) else "the program failed"
        return kind, f"{source}\n{indent(traceback.format_exc(), '# ')}"
    return comparison.kind, None if comparison.agrees else comparison.annotated()


@click.command()
@click.argument("count", type=click.IntRange(min=1))
@click.option("--seed", default=0, show_default=True)
@click.option("--jobs", type=click.IntRange(min=1), default=os.cpu_count())
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for disagreeing programs. By default, a new temporary one.",
)
def main(count, seed, jobs, output):
    """Lint and run COUNT generated programs. Exit with 1 if under 99.5% agree."""
    output = output or Path(tempfile.mkdtemp(prefix="leaklint-oracle-"))
    output.mkdir(parents=True, exist_ok=True)
    kinds, wrong = Counter(), Counter()
    with ProcessPoolExecutor(jobs, initializer=threadpool_limits, initargs=(1,)) as pool:
        results = pool.map(partial(examine, seed), range(count), chunksize=5)
        for number, (kind, disagreement) in enumerate(results):
            kinds[kind] += 1
            if disagreement:
                wrong[kind] += 1
                (output / f"seed{seed}_{number}.py").write_text(disagreement, encoding="utf-8")
    click.echo("programs  disagree")
    for kind, total in sorted(kinds.items()):
        click.echo(f"{total:8}  {wrong[kind]:8}  {kind}")
    agreed = count - wrong.total()
    click.echo(f"leaklint agrees on {agreed} of {count} programs ({agreed / count:.2%}).")
    if wrong:
        click.echo(f"The others are in {output}")
    raise SystemExit(agreed / count < TARGET)


if __name__ == "__main__":
    main()
