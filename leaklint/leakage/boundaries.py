"""Find where a program holds rows out.

Three kinds of evidence give a part of the data its purpose: a model's use of it, a splitter, and
the author's names. Use comes first, and the other two cover what no model is seen to evaluate.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, reduce
from operator import attrgetter, or_

from leaklint.dataflow.events import Learn, Predict, Score, Split, Train
from leaklint.dataflow.graph import Graph, upstream
from leaklint.dataflow.nodes import PREDICTED
from leaklint.dataflow.roles import Named, Purpose, names_outcome
from leaklint.dataflow.rows import (
    Partition,
    PartitionKind,
    PathCondition,
    Rows,
    opposed,
    overlap,
    within,
)
from leaklint.dataflow.rows.partitions import ORDERINGS
from leaklint.dataflow.site import Site
from leaklint.dataflow.table import Table
from leaklint.findings import Assumption
from leaklint.leakage.boundary import Boundary, Use, in_runs_of
from leaklint.leakage.library_splits import Splits
from leaklint.leakage.manual_splits import apart_from, cut_site, past_outcomes, surely_apart
from leaklint.leakage.names import Names

_UNTRACED_TRAINING = Assumption(
    "held-out",
    "The model's training rows were not traced, so these are taken to be others. "
    "If they are training rows, nothing is held out.",
)
_UNTRACED_ROWS = Assumption(
    "held-out",
    "These rows were not traced to the data that they are made from, and are taken to be samples. "
    "If they are not, nothing is held out.",
)
_GENERATED = Assumption(
    "held-out",
    "These rows are generated apart from the training rows. If this step is part of generating "
    "them, ignore this.",
)
_UNKNOWN_OVERLAP = Assumption(
    "disjoint",
    "The two parts are taken to share no row, since one is trained on and the other scored. "
    "Name them `train` and `test` to confirm that.",
)


class Boundaries:
    """Every boundary of one program, with the final tests first."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.trains = [train for train in graph.all(Train) if train.learns == "model"]
        self.scores: dict[Predict, Score] = {
            predict: score
            for score in graph.all(Score)
            if not score.best
            for predict in score.predictions
        }
        self.splits, self.names = Splits(graph, self.trains), Names(graph)
        self.all = list(self._evaluated())
        self.all += self._of_splitters()
        self.all += list(self._of_names())
        self.all = [
            each for each in self.all if not (each.split and each.split.inner) or each.scored
        ]
        has_test = any(self.names.purpose(each.held) is Purpose.TEST for each in self.all)
        self.all.sort(
            key=lambda each: (
                each.unlabelled,
                each.is_validation,
                has_test and self.names.purpose(each.held) is not Purpose.TEST,
            )
        )

    def _evaluated(self) -> Iterator[Boundary]:
        """A boundary for each model that predicts rows which it was not trained on."""
        predicts = [predict for predict in self._graph.all(Predict) if not predict.training]
        features = [train.reads for train in self.trains] + [each.features for each in predicts]
        nodes = [node for table in features if table.taint & PREDICTED for node in table.nodes]
        # A model whose predictions become features is preprocessing, unless it is scored.
        preparing = set(upstream(nodes, PREDICTED))
        for predict in predicts:
            if predict in preparing and predict not in self.scores:
                continue
            trains = [each for each in predict.trains if each.learns == "model"]
            for train in trains:
                if boundary := self._between(train, predict):
                    yield self._with_uses(boundary, train, predict)
            if not trains and (boundary := self._behind(predict)):
                yield self._with_uses(boundary, None, predict)

    def _between(self, train: Train, predict: Predict) -> Boundary | None:
        rows, training, scored = predict.rows, train.rows, predict in self.scores
        if training is rows:
            return None
        theirs = training.cuts - rows.cuts
        apart = [cut for cut in rows.cuts - training.cuts if any(opposed(cut, x) for x in theirs)]
        library = [cut.partition for cut in apart if cut.partition in self.splits]
        if library and not overlap(training, rows) and _sides_differ(training, rows, library):
            partition = min(library, key=attrgetter("serial"))
            return self._of_split(self.splits.before(partition, predict), rows, training)
        is_other_data = rows.sources.isdisjoint(training.sources)
        if is_other_data and not self._was_read(training):
            # The model's rows were lost on the way, but the splitter says which they are.
            boundary = self._of_own_split(predict)
            if boundary and self.names.purpose(boundary.training) is Purpose.TRAINING:
                return boundary
        if is_other_data and all(map(self.splits.only_train_on, (rows, training))):
            return None  # More likely two reads of one data set.
        same_path = (each for each in predict.trains if each.conditions == train.conditions)
        if any(within(rows, each.rows) for each in same_path):
            return None  # Its fits add up, as a GAN's critic learns from real and generated rows.
        is_named = self.names.holds_out(rows)
        # A model that predicts just the missing values of one table is an imputer.
        imputes = not rows.joined and any(cut.tests_missing for cut in apart)
        if not (scored or is_named) and (train.outcome is None or imputes):
            return None
        held = apart_from(rows, training)
        is_sure = is_named or surely_apart(rows, training)
        if held is None or not (is_sure or scored):
            return None
        if train.outcome is not None and not (held := past_outcomes(held, train.outcome.rows)):
            return None
        boundary = self._by_hand(rows, held, training, predict.site, predict.loop_began)
        # Each epoch of a training loop takes the same slices again.
        boundary.folds &= not (train.by_gradient and rows.interval and not rows.moving)
        boundary.unlabelled = not scored and (rows.joined or rows.sources != training.sources)
        if not is_sure:
            boundary.assumptions = (_UNKNOWN_OVERLAP,)
        elif is_other_data and not is_named and not self._was_read(training):
            boundary.assumptions = (_UNTRACED_TRAINING,)
        return boundary

    def _of_own_split(self, predict: Predict) -> Boundary | None:
        """The boundary of the last library split that holds the predicted rows out."""
        rows = predict.rows
        cuts = filter(self.splits.holds_out, rows.cuts)
        partitions = [cut.partition for cut in cuts if rows.side_of(cut.partition) == cut.side]
        if not partitions:
            return None
        partition = max(partitions, key=attrgetter("serial"))
        training = _other_side(rows, partition, self.splits.training_side(partition))
        return self._of_split(self.splits.before(partition, predict), rows, training)

    def _behind(self, predict: Predict) -> Boundary | None:
        """The boundary of a model whose fit is not seen, such as one that is loaded from a file."""
        rows = predict.rows
        if boundary := self._of_own_split(predict):
            return boundary
        if self.names.holds_out(rows):
            pairs = (each for each in self.names.pairs if within(rows, each.named.table.rows))
            pair = next(pairs, None)
            training = pair.training if pair else Rows("mixed" if rows.divided else "unknown")
            held = apart_from(rows, training) or rows
            return self._by_hand(rows, held, training, predict.site, predict.loop_began)
        span = rows.interval
        if predict in self.scores and rows.parent and span and span.stop is None:
            head = rows.parent.slice(None, span.start)
            if head in self._graph.cut_sites and rows in self._graph.cut_sites:
                return self._by_hand(rows, rows, head, predict.site, None)
        return None

    def _of_splitters(self) -> list[Boundary]:
        """The boundaries of the library splits that no evaluation accounts for."""
        sampling = self.splits.sampling(each.train for each in self.all if each.train)
        evaluated = {(each.train, each.split.partition) for each in self.all if each.split}
        final = {each.train for each in self.all}
        found = []
        for train in self.trains:
            for cut in sorted(train.rows.cuts, key=lambda cut: cut.partition.serial):
                partition = cut.partition
                is_done = partition in sampling or (train, partition) in evaluated
                if partition not in self.splits or is_done:
                    continue
                if train.rows.side_of(partition) != cut.side or self.splits.holds_out(cut):
                    continue
                split = self.splits.before(partition, train)
                if split.folds and train in final:
                    continue  # It is a fold's model, but it is not scored on that fold.
                for number in range(split.sides):
                    if self.splits.holds_out(partition.side(number)):
                        held = _other_side(train.rows, partition, number)
                        boundary = self._of_split(split, held, train.rows)
                        found.append(self._with_uses(boundary, train, None))
        last_fit: dict[Partition, int] = defaultdict(lambda: -1)
        for each in (*self.all, *found):
            if each.split and each.train:
                partition = each.split.partition
                last_fit[partition] = max(last_fit[partition], each.train.serial)
        for split in self._graph.all(Split):
            partition = split.partition
            if last_fit[partition] < split.serial and partition not in sampling:
                if not (self.splits.discards(partition) or self._only_cross_fits(split)):
                    found += self._without_model(split)
        return found

    def _without_model(self, split: Split) -> Iterator[Boundary]:
        """With no model to say which columns count, all the data on both sides does."""
        partition = split.partition
        # Any lone column after the predictors may be the outcome. The others are weights or names.
        outcomes = [
            each for each in split.tables[1:] if each.columns.only or each is split.tables[-1]
        ]
        uses = [Use(table, "split", split, is_outcome=table in outcomes) for table in split.tables]
        one_column = any(each.columns.only for each in outcomes)
        for table in self._kept_by_partition.get(partition, ()):
            if (side := table.rows.side_of(partition)) is not None:
                is_outcome = one_column and bool(table.columns.only)
                uses.append(Use(table, "kept", None, side != 0, is_outcome))
        uses += self._named_sides.get(partition, ())
        uses = _without_unsaved_columns(uses, self._graph.saved)
        for number in range(1, split.sides):
            by_rows: dict[Rows, list[Use]] = defaultdict(list)
            for use in uses:
                by_rows[_other_side(use.table.rows, partition, number)].append(use)
            for held, its_uses in by_rows.items():
                boundary = self._of_split(split, held, _other_side(held, partition, 0))
                boundary.held, boundary.uses = in_runs_of(held, split), its_uses
                boundary.outcome = outcomes[0] if len(outcomes) == 1 else None
                yield boundary

    @cached_property
    def _named_sides(self) -> dict[Partition, list[Use]]:
        """The tables on either side of each split that the author names for their purpose."""
        uses: dict[Partition, list[Use]] = defaultdict(list)
        for rows, named in self.names.of_rows.items():
            for partition, side in rows.sides.items():
                if side is not None and partition in self.splits:
                    uses[partition] += _named_uses(named, side != 0)
        return uses

    def _of_names(self) -> Iterator[Boundary]:
        """The boundaries of the named parts that neither a model nor a splitter accounts for."""
        evaluated = {each.predict.rows for each in self.all if each.predict}
        uses = {(each.training, each.predict.rows) for each in self.all if each.predict}
        for training, held, named in self.names.pairs:
            rows = named.table.rows.over_loop()
            by_library = any(cut.partition in self.splits for cut in rows.cuts - training.cuts)
            if by_library or any(within(each, rows) or within(rows, each) for each in evaluated):
                continue
            if (rows, training) in uses and (training, rows) not in uses:
                continue  # The names are the wrong way round, and use beats them.
            train = next((each for each in self.trains[::-1] if within(each.rows, training)), None)
            boundary = self._by_hand(rows, held, training, named.site, None)
            self._with_uses(boundary, train, None)
            boundary.named, boundary.held = named, boundary.held.under(named.conditions)
            boundary.unlabelled = rows.joined or rows.sources != training.sources
            if not boundary.cuts and not self._was_read(rows):
                boundary.assumptions = (_UNTRACED_ROWS,)
            for part in (rows,) if train else (training, rows):
                boundary.uses += _named_uses(self.names.of_rows[part], part is rows)
                kept = (table for table in self._graph.kept if table.rows is part)
                boundary.uses += (
                    Use(each, "kept", None, part is rows, bool(each.columns.only)) for each in kept
                )
            yield boundary

    def _of_split(self, split: Split, held: Rows, training: Rows) -> Boundary:
        named = next((rows for rows in held.at(split.partition) if rows.name), held)
        boundary = Boundary(
            held, training, split.site, split, split.folds, split.shuffled, named_rows=named
        )
        boundary.assumptions = (split.assumption,) if split.assumption else ()
        purpose = self.names.purpose(held)
        is_inner = purpose is not Purpose.TEST and self.splits.only_train_on(split.rows or held)
        boundary.is_validation = purpose is Purpose.VALIDATION or is_inner
        return boundary

    def _by_hand(
        self, rows: Rows, held: Rows, training: Rows, otherwise: Site, loop_began: int | None
    ) -> Boundary:
        site, made = cut_site(self._graph, rows, training)
        is_other_data = rows.sources.isdisjoint(training.sources)
        cuts = frozenset() if is_other_data else rows.cuts ^ training.cuts
        boundary = Boundary(
            held,
            training,
            site or self.names.site(rows) or otherwise,
            cuts=cuts,
            named_rows=made if made and made.name else rows,
        )
        # The same slice in each iteration is one split, whatever the loop is over.
        is_fixed = bool(made and made.interval and not made.moving and not self._has_siblings(made))
        boundary.folds = not is_fixed and bool(
            made
            and made.parent
            and loop_began is not None
            and min(made.serial, training.serial) > loop_began
            # A loop over data sets, or over the groups of one, splits each of them once.
            and _unordered(made.parent).serial < loop_began
        )
        boundary.shuffled = any(
            cut.is_uniform and cut.partition.kind is not PartitionKind.CLEANING
            for cut in boundary.dividing
        )
        boundary.is_validation = self.names.purpose(rows) is Purpose.VALIDATION
        is_guess = is_other_data and not (self._was_read(rows) or self.names.holds_out(rows))
        compared = rows.sources | (training.sources if is_other_data else frozenset())
        if is_guess or any(each.provenance in ("blank", "mixed") for each in compared):
            boundary.assumptions = (_UNTRACED_ROWS,)
        elif is_other_data and any(map(self._is_generated, rows.sources)):
            boundary.assumptions = (_GENERATED,)
        return boundary

    def _has_siblings(self, rows: Rows) -> bool:
        """Whether the place that cuts these rows cuts others too, as in an unrolled loop."""
        site = self._graph.cut_sites.get(rows)
        return any(at == site and each is not rows for each, at in self._graph.cut_sites.items())

    def _was_read(self, rows: Rows) -> bool:
        """Whether all these rows were traced to files or example data sets."""
        return all(
            each in self._graph.read_at or each.provenance == "example" for each in rows.sources
        )

    def _is_generated(self, source: Rows) -> bool:
        site = self._graph.read_at.get(source)
        maker = (site and site.callee()) or ""
        return source.provenance == "example" and maker.startswith("make_")

    def _with_uses(
        self, boundary: Boundary, train: Train | None, predict: Predict | None
    ) -> Boundary:
        boundary.train, boundary.predict = train, predict
        boundary.held = in_runs_of(boundary.held, boundary.split, train, predict)
        if train is not None:
            boundary.outcome = train.outcome
            boundary.uses.append(Use(train.reads, "train", train))
            if train.outcome is not None:
                boundary.uses.append(Use(train.outcome, "train", train, is_outcome=True))
        if predict is not None:
            boundary.uses.append(Use(predict.features, "predict", predict, on_held_side=True))
            score = self.scores.get(predict)
            boundary.scored = score is not None
            if score and score.truth and score.truth.rows is predict.rows:
                boundary.uses.append(Use(score.truth, "predict", score, True, is_outcome=True))
        return boundary

    def _only_cross_fits(self, split: Split) -> bool:
        """Whether these folds only prepare features for a later model, as target encoding does."""
        learned = self._graph.all(Learn) if split.folds else ()
        in_folds = (each for each in learned if each.rows.side_of(split.partition) == 0)
        return any(self._trained_taint & self._graph.taint_of(learn) for learn in in_folds)

    @cached_property
    def _trained_taint(self) -> int:
        return reduce(or_, (train.reads.taint for train in self.trains), 0)

    @cached_property
    def _kept_by_partition(self) -> dict[Partition, list[Table]]:
        kept: dict[Partition, list[Table]] = defaultdict(list)
        for table in self._graph.kept:
            for partition in {cut.partition for cut in table.rows.cuts}:
                if partition in self.splits:
                    kept[partition].append(table)
        return kept


def _without_unsaved_columns(uses: list[Use], files: set[Table]) -> list[Use]:
    """A column that both sides are saved without, such as bins to stratify by, is no predictor."""
    saved = [use for use in uses if use.role == "kept" and use.table in files]
    saved = [use for use in saved if not use.table.columns.only]

    def narrowed(use: Use) -> Use:
        columns = use.table.columns
        gone = [k for k in columns.named if not any(s.table.columns.may_have(k) for s in saved)]
        is_same = columns.only or not gone
        return use if is_same else replace(use, table=use.table.with_columns(columns.drop(gone)))

    return [*map(narrowed, uses)] if len({use.on_held_side for use in saved}) == 2 else uses


def _named_uses(names: list[Named], is_held: bool) -> list[Use]:
    return [Use(each.table, "named", None, is_held, names_outcome(each.name)) for each in names]


def _other_side(rows: Rows, partition: Partition, side: int) -> Rows:
    """The given side of a partition, whether these rows are already cut by it or not."""
    wholes = [each.parent for each in rows.at(partition) if each.parent] or [rows]
    other = Rows.together([whole.take(partition.side(side)) for whole in dict.fromkeys(wholes)])
    return other.under(_conditions_through(rows, partition))


def _conditions_through(rows: Rows, partition: Partition) -> list[PathCondition]:
    """The path conditions under which these rows went through the partition."""
    ways = [
        each.conditions for each in rows.strands if any(c.partition is partition for c in each.cuts)
    ]
    shared = frozenset.intersection(*ways) if ways else ()
    return sorted(shared, key=lambda condition: condition.branch.serial)


def _unordered(rows: Rows) -> Rows:
    """These rows before any last sorts and shuffles."""
    return next(
        each for each in rows.lineage() if not (each.cut and each.cut.partition.kind in ORDERINGS)
    )


def _sides_differ(a: Rows, b: Rows, partitions: list[Partition]) -> bool:
    return any(None not in (a.side_of(each), b.side_of(each)) for each in partitions)
