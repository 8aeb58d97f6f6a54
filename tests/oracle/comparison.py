"""Sets leaklint's findings beside the judge's verdict."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import leaklint

from .judge import Family, Verdict, judge

FAMILIES = {
    **dict.fromkeys(["LK001", "LK002", "LK003", "LK004", "LK005"], Family.TRAINING),
    "LK006": Family.REFIT,
    "LK007": Family.OUTCOME,
}
THOROUGH = 10


@dataclass
class Comparison:
    source: str
    verdict: Verdict
    findings: list

    @property
    def reported(self):
        return {FAMILIES[finding.rule] for finding in self.findings if finding.rule in FAMILIES}

    @property
    def agrees(self):
        analysed = all(finding.rule != "LK000" for finding in self.findings)
        return analysed and self.verdict.accepts(self.reported)

    @property
    def kind(self):
        ran = self.verdict.family.name.lower() if self.verdict.family else "clean"
        reported = "+".join(sorted(family.name.lower() for family in self.reported)) or "clean"
        return f"ran {ran}, reported {reported}"

    def annotated(self):
        """The program, with both opinions below it so that its lines keep their numbers."""
        notes = [self.kind, *sorted(f"seen: {family.value}" for family in self.verdict.shown)]
        notes += [f"line {each.line}: {each.rule} {each.message}" for each in self.findings]
        return self.source + "\n" + "".join(f"# {note}\n" for note in notes)


def lint(source, filename="program.py"):
    """Lint it in a folder of its own, away from this project's settings and files."""
    with TemporaryDirectory() as folder:
        return leaklint.check_source(source, Path(folder, filename))


def compare(source):
    """One table settles most programs. A disagreement stands only if it lasts through many."""
    findings = lint(source)
    quick = Comparison(source, judge(source), findings)
    return quick if quick.agrees else Comparison(source, judge(source, THOROUGH), findings)
