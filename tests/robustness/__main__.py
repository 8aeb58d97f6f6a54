"""Lint many odd programs: `python -m tests.robustness 5000`."""

from collections import Counter

import click

from .faults import described, fault_on, minimised
from .mutation import mutant
from .odd_calls import odd_calls


@click.command()
@click.argument("count", type=click.IntRange(min=1))
@click.option("--seed", default=1, show_default=True, help="The tests use 0.")
def main(count, seed):
    """Lint COUNT programs, half mutated and half of odd calls. Print each distinct fault."""
    kinds = Counter()
    for number in range(count):
        files = (odd_calls if number % 2 else mutant)(seed, number)
        if not (fault := fault_on(files)):
            continue
        if fault.kind not in kinds:
            if not fault.kind.startswith("Hang"):  # Each try would take as long again.
                files = minimised(files, fault.kind)
            click.echo(f"== program {number} of seed {seed}\n{described(files, fault)}")
        kinds[fault.kind] += 1
    for kind, total in kinds.most_common():
        click.echo(f"{total:6}  {kind}")
    click.echo(f"leaklint failed on {kinds.total()} of {count} programs.")
    raise SystemExit(bool(kinds))


if __name__ == "__main__":
    main()
