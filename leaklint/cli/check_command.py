"""`leaklint check`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from leaklint.cli import formats, options, streams
from leaklint.cli.progress import progress_bar
from leaklint.errors import EXIT_FAILED


@click.command(short_help="Report the leaks in files and folders (the default).")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--output-format",
    type=click.Choice(formats.NAMES),
    default="text",
    envvar="LEAKLINT_OUTPUT_FORMAT",
    help="`text` shows errors with their source, `full` warnings too, and `concise` neither.",
)
@options.output_file("Write the report to this file.")
@options.job_summary
@click.option("--fix", is_flag=True, help="Fix the leaks that have a safe fix, in place.")
@click.option("--diff", is_flag=True, help="Show what --fix would change, and write nothing.")
@click.option("--statistics", is_flag=True, help="Count the findings of each rule instead.")
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@click.option("--exit-zero", is_flag=True, help="Exit with 0 whatever is found.")
@click.option("-q", "--quiet", is_flag=True, help="Print nothing when there is nothing to report.")
@click.option(
    "-v",
    "--verbose",
    is_flag=True,
    help="List the files, and the verdict on each step at each split.",
)
@click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    help="By default, only a terminal gets colour.",
)
@click.option("--baseline", metavar="FILE", help="Hide the findings in this baseline.")
@click.option("--write-baseline", is_flag=True, help="Accept today's findings into the baseline.")
@click.option("--no-baseline", is_flag=True, help="Show the findings in the baseline too.")
@options.settings_flags()
@click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Use at most N processes."
)
@options.no_cache
def check(
    *,
    paths: tuple[Path, ...],
    output_format: str,
    output_file: Path | None,
    job_summary: Path | None,
    fix: bool,
    diff: bool,
    statistics: bool,
    strict: bool,
    exit_zero: bool,
    quiet: bool,
    verbose: bool,
    color: str,
    write_baseline: bool,
    no_baseline: bool,
    jobs: int | None,
    no_cache: bool,
    **flags: Any,
) -> int:
    """Report the leaks in PATHS: scripts, notebooks and folders, or `-` for standard input.

    Exits with 0 when there is no error, with 1 when there is one, and with 2 when leaklint could
    not do its work. A flag that takes a list may be repeated, or hold commas.
    """
    from leaklint.project.discovery import unreadable_repositories
    from leaklint.report.escaping import log_path
    from leaklint.report.wording import seen
    from leaklint.run import checking
    from leaklint.run.stores import MemoryStore

    if write_baseline and no_baseline:
        raise click.UsageError("--write-baseline and --no-baseline cannot be used together.")
    if statistics and output_format not in formats.TEXTS:
        source = click.get_current_context().get_parameter_source("output_format")
        if source is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--statistics prints text, so it cannot give {output_format}.")
        output_format = "text"
    if (fix or diff) and write_baseline:
        raise click.UsageError("--write-baseline cannot be used with --fix or --diff.")
    request = options.request(paths, **flags)
    if fix and not diff and request.overlay:
        raise click.UsageError("--fix cannot write to standard input. Use --diff.")
    if fix and not diff and no_cache:  # The check after the fixes then skips what has not changed.
        request = replace(request, memory=MemoryStore())
    painter = None
    if output_format == "html" and not diff:
        from leaklint.diagram.drawing import Painter

        painter = Painter()
    fixing = None
    if fix or diff:
        from leaklint.cli.fixing import Fixing

        fixing = Fixing(request, painter)
    output = formats.Output(
        format=output_format, file=output_file, color=color, quiet=quiet, statistics=statistics
    )
    run = partial(
        checking.check,
        request,
        jobs=jobs,
        use_cache=not no_cache,
        baseline="write" if write_baseline else "skip" if no_baseline else "use",
    )
    with progress_bar(color, wanted=not quiet) as progress:
        report = run(progress=progress, watcher=fixing.watch if fixing else painter)
    if fixing and diff:
        fixing.diff(report, output)
    elif fixing and fixing.fix(report, quiet=quiet):
        if painter:
            painter.forget()
        report = run(watcher=painter)
    if verbose:  # On the error stream, so that it goes with any format.
        lines = seen(report, unreadable_repositories(request.paths))
        click.echo("\n".join(map(log_path, lines)), err=True)
    if not diff:
        output.show(report, painter)
    if job_summary:
        formats.add_job_summary(report, job_summary)
    for fault in report.faults:
        streams.complain(fault)
    if report.faults:
        return EXIT_FAILED
    fails = report.errors or (strict and report.findings)
    return 1 if fails and not exit_zero else 0
