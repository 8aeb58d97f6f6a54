"""`leaklint check`."""

import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from leaklint.cli import options, streams

if TYPE_CHECKING:
    from leaklint.checking import Request
    from leaklint.findings import Level
    from leaklint.report.result import Report
    from leaklint.report.text import TextWriter

_EXPANDED_LEVELS: "dict[str, tuple[Level, ...]]" = {
    "text": ("error",),
    "full": ("error", "warning"),
    "concise": (),
}
_MODULES = {
    "json": "json_document",
    "github": "github",
    "gitlab": "gitlab",
    "sarif": "sarif",
    "junit": "junit",
}
_WITHOUT_SUMMARY = ("github", "gitlab", "junit", "sarif")


@click.command(short_help="Report the leaks in files and folders (the default).")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--output-format",
    type=click.Choice([*_EXPANDED_LEVELS, *_MODULES, "html"]),
    default="text",
    envvar="LEAKLINT_OUTPUT_FORMAT",
    help="`text` shows errors with their source, `full` warnings too, and `concise` neither.",
)
@click.option("-o", "--output-file", type=options.FILE, help="Write the report to this file.")
@click.option("--fix", is_flag=True, help="Mend the leaks that have a safe fix, in place.")
@click.option("--diff", is_flag=True, help="Show what --fix would change, and write nothing.")
@click.option("--statistics", is_flag=True, help="Count the findings of each rule instead.")
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@click.option("-q", "--quiet", is_flag=True, help="Print nothing when there is nothing to report.")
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
@click.option("-n", "--no-cache", is_flag=True, help="Neither read nor write the cache.")
def check(
    *,
    paths: tuple[Path, ...],
    output_format: str,
    output_file: Path | None,
    fix: bool,
    diff: bool,
    statistics: bool,
    strict: bool,
    quiet: bool,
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
    from leaklint import checking

    if write_baseline and no_baseline:
        raise click.UsageError("--write-baseline and --no-baseline cannot be used together.")
    if statistics and output_format not in _EXPANDED_LEVELS:
        raise click.UsageError(f"--statistics prints text, so it cannot give {output_format}.")
    if (fix or diff) and write_baseline:
        raise click.UsageError("--write-baseline cannot be used with --fix or --diff.")
    options.refuse_to_overwrite_source(output_file)
    request = options.request(paths, **flags)
    if fix and not diff and request.overlay:
        raise click.UsageError("--fix cannot write to standard input. Use --diff.")
    run = partial(
        checking.check,
        request,
        jobs=jobs,
        use_cache=not no_cache,
        baseline="write" if write_baseline else "skip" if no_baseline else "use",
    )
    with streams.progress_bar(wanted=not quiet) as progress:
        report = run(progress=progress)
    if fix or diff:
        from leaklint.cli import fixing

        if diff:
            fixing.diff(request, report, output_file, color, quiet=quiet)
            return _verdict(report, strict)
        if fixing.fix(request, report, quiet=quiet):
            report = run()

    silent = quiet and not (report.findings or report.notices or report.faults)
    if output_format not in _EXPANDED_LEVELS:
        text = _document(report, output_format, request)
    elif silent:
        text = ""
    else:
        writer = _writer(None if output_file else sys.stdout, color)
        expanded = _EXPANDED_LEVELS[output_format]
        text = writer.statistics(report) if statistics else writer.report(report, expanded)
    streams.deliver(text, output_file)
    if not silent and (output_file or output_format in _WITHOUT_SUMMARY):
        streams.write(_writer(sys.stderr, color).closing(report), sys.stderr)
    return _verdict(report, strict)


def _verdict(report: "Report", strict: bool) -> int:
    for fault in report.faults:
        streams.complain(fault)
    if report.faults:
        return 2
    return 1 if report.errors or (strict and report.findings) else 0


def _document(report: "Report", output_format: str, request: "Request") -> str:
    if output_format == "html":
        from leaklint.drawing import pictures
        from leaklint.report import html_page

        return html_page.render(report, pictures(request, report))
    text: str = import_module(f"leaklint.report.{_MODULES[output_format]}").render(report)
    return text


def _writer(stream: TextIO | None, color: str) -> "TextWriter":
    from leaklint.report.text import TextWriter

    if stream is None:
        return TextWriter(colour=color == "always")
    return TextWriter(colour=streams.wants_colour(stream, color), width=streams.width(stream))
