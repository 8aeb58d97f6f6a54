"""Steps outside a cross-validation or a search become a pipeline inside it.

Other code may rely on the prepared rows. Then the steps stay for its sake, and the folds get the
raw rows. That is safe because scikit-learn fits clones of what it is given.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from leaklint.fix import columns, learners, lineage, readers, searches, splits, stages, syntax
from leaklint.fix.code import NoFix, Statement, between
from leaklint.fix.edits import Plan
from leaklint.fix.stages import Application, Stage

_NEEDS_THE_MODEL = ("fit_params", "params", "return_estimator")


@dataclass(frozen=True)
class _Folds:
    """A call that fits a model on each fold."""

    at: Statement
    call: ast.Call
    data: ast.expr
    outcome: ast.expr | None
    search: learners.Learner | None


def into_pipeline(at: Statement, call: ast.Call) -> Plan:
    return _Rewrite(stages.chain(at, call)).plan


class _Rewrite:
    def __init__(self, chain: list[Stage]) -> None:
        self.chain, self.first = chain, chain[0].at
        self.plan = Plan(self.first.code)
        self.raw_uses: dict[ast.expr, tuple[Statement, Application]] = {}
        users = [
            (folds, depth) for folds in _later_folds(self.first) if (depth := self._depth(folds))
        ]
        if not users:
            raise NoFix("the prepared rows do not go straight into a cross-validation or a search")
        self.chain = chain[: max(depth for _, depth in users)]
        for folds, depth in users:
            self._give_raw(depth, folds.at, folds.data)
            self._give_raw_outcome(folds, depth)
            if folds.search:
                self._adapt_search(folds, folds.search, depth)
        self._require_no_other_folds()
        self.stays = self._is_needed_elsewhere()
        for folds, depth in users:
            self._wrap(folds, self.chain[:depth])
        self._write_raw_uses()
        if not self.stays:
            self._remove_steps()

    def _depth(self, folds: _Folds) -> int:
        """How many of the stages the rows have been through."""
        made = self._made_by(folds.at, folds.data)
        return next((n for n, stage in enumerate(self.chain, 1) if stage.applied is made), 0)

    def _made_by(self, at: Statement, node: ast.expr | None) -> Application | None:
        if not isinstance(node, ast.Name):
            return None
        applications = [each for stage in self.chain for each in stage.applications]
        for each in sorted(applications, key=lambda each: -each.at.order):
            if each.result == node.id and each.at.order < at.order:
                handles = {node.id, *columns.other_handles(at.code, node.id, at)}
                changes = any(
                    columns.alters(s, name) for s in between(each.at, at) for name in handles
                )
                return None if changes else each
        return None

    def _give_raw(self, depth: int, at: Statement, node: ast.expr) -> None:
        """Follow some rows back through the stages."""
        where, rows, made = at, node, None
        for stage in reversed(self.chain[:depth]):
            found = self._made_by(where, rows)
            if stage.resampled_outcome and found is not stage.applied:
                continue
            same_columns = found and ast.dump(found.key or ast.Pass()) == ast.dump(
                stage.applied.key or ast.Pass()
            )
            if not found or found not in stage.applications or not same_columns:
                raise NoFix(f"{at.place} gives the search rows that were prepared in another way")
            where, rows, made = found.at, found.raw, found
        is_fit = any(folds.data is node for folds in _folds_in(at))
        if not is_fit and any(
            stage.resampled_outcome and stage.applied.result == ast.unparse(node)
            for stage in self.chain
        ):
            raise NoFix(f"{at.place} asks the search about resampled rows")
        if made:
            self.raw_uses[node] = at, made

    def _give_raw_outcome(self, folds: _Folds, depth: int) -> None:
        where, outcome = folds.at, folds.outcome
        for stage in reversed(self.chain[:depth]):
            if resampled := stage.resampled_outcome:
                if self._made_by(where, outcome) is not resampled or not folds.outcome:
                    raise NoFix(f"{folds.at.place} does not use the resampled outcome as it is")
                if "predict" in ast.unparse(folds.call.func) or syntax.keyword(
                    folds.call, "groups"
                ):
                    raise NoFix(f"{folds.at.place} needs one value for each resampled row")
                self.raw_uses[folds.outcome] = folds.at, resampled
                where, outcome = stage.at, resampled.raw
            elif stage.outcome and not (outcome and syntax.same(stage.outcome, outcome)):
                raise NoFix("the step is fitted with another outcome than the model")

    def _adapt_search(self, folds: _Folds, search: learners.Learner, depth: int) -> None:
        at, made_at, owner = folds.at, search.made_at, syntax.receiver(folds.call)
        names = {each for each in (at.target, getattr(owner, "id", None)) if each}
        reused = any(
            each.uses(name) and not readers.is_glance(each)
            for each in between(made_at, at)
            for name in names
        )
        if (
            reused
            or at.value is not folds.call
            or len(folds.call.args) > 2
            or any(k.arg not in ("X", "y", "groups") for k in folds.call.keywords)
        ):
            raise NoFix(f"{at.place} uses the search in a way that a pipeline would change")
        if made_at.scope is not at.scope or (at.parent and made_at.block is not at.block):
            raise NoFix(f"the search on {made_at.place} is fitted elsewhere")
        prefix = "" if _own_steps(made_at, _estimator(search.constructor)) else "model__"
        if prefix:
            searches.prefix_grid(self.plan, made_at, search.constructor, prefix)
        keeps_columns = not any(stage.applied.key for stage in self.chain[:depth])
        give_raw = partial(self._give_raw, depth)
        searches.adapt_readers(
            self.plan, at, names, prefix, keeps_columns=keeps_columns, give_raw=give_raw
        )
        self.plan.exposed |= names

    def _require_no_other_folds(self) -> None:
        for stage in self.chain:
            results = [each.result for each in (stage.applied, stage.resampled_outcome) if each]
            for at in lineage.further_holdouts(stage.applied.at, results, self.raw_uses):
                raise NoFix(f"{at.place} holds out rows too, and cannot be given a pipeline")

    def _statements(self) -> list[Statement]:
        found = {
            s for stage in self.chain for s in (stage.at, *(each.at for each in stage.applications))
        }
        return sorted(found, key=lambda each: each.order)

    def _is_needed_elsewhere(self) -> bool:
        own = self._statements()
        watched = [(each.at, each.result) for stage in self.chain for each in stage.applications]
        watched += [(stage.at, stage.holder) for stage in self.chain if stage.holder]
        self.plan.exposed.update(name for _, name in watched if not self.first.scope)
        in_place = any(each.key for stage in self.chain for each in stage.applications)
        shared = self.first.scope or any(
            columns.other_handles(at.code, name, at) for at, name in watched
        )
        if (in_place and shared) or any(each.is_loop for each in self.first.ancestors()):
            return True
        try:
            reads = [read for after, name in watched for read in readers.reads(after.later(), name)]
        except NoFix:
            return True
        return any(at not in own and use not in self.raw_uses for at, use in reads)

    def _remove_steps(self) -> None:
        for at in self._statements():
            self.plan.remove(at)

    def _write_raw_uses(self) -> None:
        removed = [] if self.stays else self._statements()
        kept: dict[Application, str] = {}
        for node, (at, made) in self.raw_uses.items():
            text = made.at.text(made.raw)
            window = [each for each in (made.at, *between(made.at, at)) if each not in removed]
            names = {
                n
                for name in syntax.names(made.raw)
                for n in (name, *columns.other_handles(at.code, name, at))
            }
            changes = [
                (each, name) for each in window for name in names if columns.alters(each, name)
            ]
            if changes and made not in kept:
                stem = made.raw.id if isinstance(made.raw, ast.Name) else made.result
                kept[made] = at.code.fresh(f"{stem}_raw", kept.values())
                copy = ".copy()" * any(not each.replaces(name) for each, name in changes)
                self.plan.insert_before(made.at, [f"{kept[made]} = {text}{copy}"])
            self.plan.replace(at, {node: kept.get(made, text)})

    def _wrap(self, folds: _Folds, chain: list[Stage]) -> None:
        at, call = (
            (folds.search.made_at, folds.search.constructor)
            if folds.search
            else (folds.at, folds.call)
        )
        estimator = _estimator(call)
        if any(syntax.keyword(call, name) for name in _NEEDS_THE_MODEL) or any(
            k.arg is None for k in call.keywords
        ):
            raise NoFix(f"{at.place} passes on arguments that a pipeline would change")
        steps = [self._step(stage, at) for stage in chain]
        labels = _labels(chain)
        named = [f'("{label}", {step})' for label, step in zip(labels, steps, strict=True)]
        module = (
            "imblearn.pipeline"
            if any(stage.resampled_outcome for stage in chain)
            else "sklearn.pipeline"
        )
        if own := _own_steps(at, estimator):
            assert isinstance(estimator, ast.Call)
            kind = at.code.qualified(estimator.func).rpartition(".")[2]
            text = ast.unparse(estimator)
            if any(
                f"'{label}'" in text or stage.made.title in text
                for label, stage in zip(labels, chain, strict=True)
            ):
                raise NoFix(f"the pipeline on {at.place} has such a step already")
            added = ", ".join([*(named if kind == "Pipeline" else steps), at.text(own[0])])
            self.plan.replace(at, {own[0]: added})
            if module.startswith("imblearn"):
                self.plan.replace(at, {estimator.func: self.plan.need(module, kind, at)})
        elif folds.search:
            listed = ", ".join([*named, f'("model", {at.text(estimator)})'])
            self.plan.replace(
                at, {estimator: f"{self.plan.need(module, 'Pipeline', at)}([{listed}])"}
            )
        else:
            listed = ", ".join([*steps, at.text(estimator)])
            self.plan.replace(
                at, {estimator: f"{self.plan.need(module, 'make_pipeline', at)}({listed})"}
            )

    def _step(self, stage: Stage, user: Statement) -> str:
        """The step's object by its name where that still stands for it, and otherwise a new one."""
        made, key = stage.made, stage.applied.key
        by_name = made.made_at.target and made.made_at.value is made.constructor
        holder = made.made_at.target or ""
        binding = user.binding(holder)
        rebound = binding is not made.made_at and not (
            binding is stage.at and stage.at.target == holder
        )
        text = holder if by_name and not rebound else made.made_at.text(made.constructor)
        needed = syntax.names(key) if key else set()
        needed |= set() if text == holder else syntax.names(made.constructor)
        since = between(made.made_at, user)
        imported_late = user.order < made.made_at.order
        if imported_late or any(
            columns.alters(each, name)
            for each in since
            if each.order > stage.at.order
            for name in needed
        ):
            raise NoFix(f"the step cannot be named on {user.place}")
        if (
            any("set_params" in each.words and each.uses(holder) for each in since)
            and text != holder
        ):
            raise NoFix(f"the step cannot be named on {user.place}")
        if not key:
            return text
        later = [each for each in self.chain if each.at.order > stage.at.order]
        if any(each.applied.key for each in later) or made.title == "FunctionTransformer":
            raise NoFix(
                "several steps change different columns, and a pipeline would reorder those"
            )
        by_columns = self.plan.need("sklearn.compose", "make_column_transformer", user)
        return f'{by_columns}(({text}, {stage.applied.at.text(key)}), remainder="passthrough")'


def _later_folds(first: Statement) -> Iterator[_Folds]:
    for statement in first.block[first.index + 1 :]:
        for at in statement.leaves():
            if at.scope is first.scope:
                yield from _folds_in(at)


def _folds_in(at: Statement) -> Iterator[_Folds]:
    for call in syntax.calls(at.node) if "(" in at.lines[0] or len(at.lines) > 1 else ():
        search = (
            learners.learner(at, syntax.receiver(call)) if syntax.method(call) == "fit" else None
        )
        is_search = search and splits.library_name(at, search.constructor) in splits.SEARCHES
        skipped = 0 if is_search else 1
        data = syntax.argument(call, skipped, "X")
        if data and (is_search or splits.scores_folds(at, call)):
            yield _Folds(at, call, data, syntax.argument(call, skipped + 1, "y"), search)


def _estimator(call: ast.Call) -> ast.expr:
    found = syntax.argument(call, 0, "estimator")
    if found is None or isinstance(found, ast.Starred):
        raise NoFix("the model is not in sight")
    return found


def _own_steps(at: Statement, estimator: ast.expr) -> list[ast.expr]:
    """The steps of a pipeline that is written out in place."""
    match estimator:
        case ast.Call(function, [ast.List(steps)]) if at.code.qualified(function).endswith(
            ".Pipeline"
        ):
            return steps
        case ast.Call(function, steps) if at.code.qualified(function).endswith(".make_pipeline"):
            return steps
    return []


def _labels(chain: list[Stage]) -> list[str]:
    names = [stage.made.nickname for stage in chain]
    return [name if names.count(name) == 1 else f"{name}_{n}" for n, name in enumerate(names, 1)]
