"""The cells that a kernel has run, and the few of them that a check of the newest must read."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from leaklint.editor.cells import notebook
from leaklint.editor.effects import Effects, Namespace
from leaklint.source.parsing import parse

_REPEATS = 2
"""The runs of one text that count, if all it does is to change a value again."""


@dataclass(eq=False)
class Run:
    """One execution of a cell."""

    count: int
    """Its number in the prompt."""
    cell_id: str | None
    """A terminal gives none."""
    text: str
    effects: Effects
    parents: "set[Run]"
    """The runs that last wrote the data that it reads."""
    near_split: bool
    """It, or a run that its data comes from, may hold rows out."""

    @property
    def cell(self) -> str:
        return self.cell_id or self.text

    @property
    def may_leak(self) -> bool:
        return self.effects.acts and self.near_split


@dataclass
class History:
    runs: list[Run] = field(default_factory=list)
    _namespace: Namespace = field(default_factory=Namespace)
    _writers: dict[str, Run] = field(default_factory=dict)

    def add(self, text: str, count: int, cell: str | None, failed_at: int | None) -> Run | None:
        """Of a cell that raised on a line, the statements above that line have run."""
        source = parse(Path("cell.ipynb"), notebook({1: text}))
        if source.problems or not source.cells or source.cells[0].script:
            return None
        tree, lines = source.cells[0].tree, source.cells[0].text.split("\n")
        if failed_at is not None:
            tree.body = [each for each in tree.body if (each.end_lineno or 0) < failed_at]
            lines = lines[: tree.body[-1].end_lineno if tree.body else 0]
        effects = self._namespace.run(tree, ran := "\n".join(lines))
        data = (effects.reads - self._namespace.imports.keys()) & self._writers.keys()
        parents = {self._writers[name] for name in data}
        near_split = effects.may_hold_out or any(each.near_split for each in parents)
        self.runs.append(run := Run(count, cell, ran, effects, parents, near_split))
        self._writers |= dict.fromkeys(effects.writes, run)
        return run

    def needed(self) -> list[Run]:
        """A backward slice from the newest run, and from each live value that may be held out.

        Those values give the other side of a split, and the models that were trained on it.
        """
        newest, outdated = self.runs[-1], set[Run]()
        for run in self.runs[:-1]:
            if run.cell == newest.cell or not outdated.isdisjoint(run.parents):
                outdated.add(run)
        imports = self._namespace.imports
        live = {run for name, run in self._writers.items() if name not in imports}
        roots = {newest, *(run for run in live - outdated if run.effects.may_hold_out)}
        kept = set(self._slice(roots))
        # A score that was only printed leaves no value, but tells how its rows were used.
        reports = {run.cell: run for run in self.runs if run.may_leak and not run.effects.writes}
        return self._slice(
            roots | {r for r in reports.values() if r.effects.may_hold_out and r.parents <= kept}
        )

    def _slice(self, roots: set[Run]) -> list[Run]:
        kept, wanted, repeats = [], set[str](), Counter[str]()
        for run in reversed(self.runs):
            reads, writes = run.effects.reads, run.effects.writes
            is_repeat = repeats[run.text] >= _REPEATS and wanted & writes <= reads
            if run in roots or (wanted & writes and not is_repeat):
                kept.append(run)
                repeats[run.text] += 1
                wanted -= writes
                wanted |= reads
        return kept[::-1]
