"""`leaklint graph`."""

import sys
from pathlib import Path
from typing import Any

import click

from leaklint.cli import options, streams
from leaklint.errors import LeaklintError

_FORMAT_OF_SUFFIX = {".dot": "dot", ".gv": "dot", ".svg": "svg"}
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf")


@click.command(short_help="Draw a program's data flow.")
@click.argument("path", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option(
    "--output-format",
    type=click.Choice(["mermaid", "dot", "svg"]),
    help="By default, what the output file's suffix says, or else `mermaid`.",
)
@options.output_file("Write the picture to this file.")
@click.option("--detailed", is_flag=True, help="Never draw similar steps as one box.")
@options.settings_flags(without=("exclude", "levels"))
@options.no_cache
def graph(
    path: Path,
    output_format: str | None,
    output_file: Path | None,
    detailed: bool,
    no_cache: bool,
    **flags: Any,
) -> None:
    """Draw the data flow of the script or notebook at PATH, from its sources through fits and
    splits to the scores. Training rows, held-out rows and leaks each have a colour.
    """
    from leaklint.diagram.drawing import Painter
    from leaklint.findings import NOT_ANALYSED
    from leaklint.project.discovery import NO_PYTHON
    from leaklint.report.escaping import for_log
    from leaklint.report.wording import place
    from leaklint.run import checking

    output_format = output_format or _format_of(output_file)
    request = options.request([path], **flags)
    skipped: dict[str, str] = {}
    settings = next(iter(request.projects(skipped)), None)
    if NO_PYTHON in skipped.values():
        raise LeaklintError(f"{path}: it is {NO_PYTHON}")
    if settings is None:
        raise LeaklintError(f"{path}: the settings exclude it. --isolated sets them aside.")
    painter = Painter(only=request.paths[0])
    report = checking.check(
        request, jobs=1, use_cache=not no_cache, baseline="skip", watcher=painter
    )
    if report.faults:
        raise LeaklintError(report.faults[0])
    (name,) = report.files
    drawing = painter.program(name, report, output_format, detailed=detailed)
    unanalysed = [f"{place(f)}: {f.message}" for f in report.findings if f.rule == NOT_ANALYSED]
    if unanalysed and not drawing.boxes:
        raise LeaklintError(unanalysed[0])
    warnings = unanalysed if drawing.boxes else [f"{name}: it learns nothing and splits no rows"]
    if drawing.left_out:
        warnings.append(f"{name}: {drawing.left_out}")
    for each in warnings:
        streams.write(f"leaklint: warning: {for_log(each)}\n", sys.stderr)
    streams.deliver(drawing.text, output_file)


def _format_of(file: Path | None) -> str:
    suffix = file.suffix.lower() if file else ""
    if suffix in _IMAGES:
        advice = "Use .svg, or pipe `--output-format dot` into Graphviz."
        raise click.UsageError(f"leaklint cannot draw a {suffix} file. {advice}")
    return _FORMAT_OF_SUFFIX.get(suffix, "mermaid")
