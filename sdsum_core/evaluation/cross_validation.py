"""Cross-validation: each story is scored with a model that was trained on the other folds."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from sdsum_core.errors import UsageError
from sdsum_core.evaluation.collecting import ScoreCollector
from sdsum_core.evaluation.labels import DEFAULT, labels_of, usual_names
from sdsum_core.evaluation.results import Evaluation, FoldDetails
from sdsum_core.evaluation.split import Split, among
from sdsum_core.inputs import Stories
from sdsum_core.model import Model
from sdsum_core.scoring.references import signature
from sdsum_core.seen import Seen
from sdsum_core.settings import Limit, RougeUnit
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.training.options import RANKERS, TrainingOptions
from sdsum_core.training.trainer import train


@dataclass(frozen=True)
class FoldOptions:
    folds: int
    base: Model | None  # what training starts from, unless it has seen any of the stories
    segmenter: Segmenter = field(default_factory=Segmenter)
    group_by: re.Pattern[str] | None = None  # stories whose ids give the same match stay in one fold


def cross_validate(
    archive: Iterable[Stories],
    fold_options: FoldOptions,
    methods: Sequence[str] = (),
    limit: Limit | None = None,
    rouge_unit: RougeUnit = "char",
    report: Callable[[str], None] = lambda _: None,
) -> Evaluation:
    """Return the methods' scores over all folds. `default` among the methods is each fold's own default.

    The stories with references are held in memory.
    """
    usual, segmenter = TrainingOptions(), fold_options.segmenter
    labels = labels_of(methods or usual_names(["tfidf", *usual.vectors, *usual.rankers]), "tfidf")
    options, limit = options_for(labels, segmenter), limit or Limit()
    split = Split.of(archive, fold_options.folds, fold_options.group_by, segmenter)
    base, base_had_seen = fold_options.base, 0
    if base and (base_had_seen := int(among(base.part("seen", Seen), split.judged, segmenter).sum())):
        base = None

    collector, defaults = ScoreCollector(labels, limit, rouge_unit), []
    for fold in range(fold_options.folds):
        stage = partial(_report_stage, report, f"fold {fold + 1} of {fold_options.folds}")
        model = train(split.outside(fold), options, base, stage).model
        collector.add([split.inside(fold)], model, stage)
        defaults.append(model.settings().label)
    if not collector.scored:
        raise UsageError("every story has a copy in another fold, so none is a test; give distinct stories")
    return Evaluation(
        results=collector.results(),
        default=DEFAULT,
        limit=limit,
        signature=signature(rouge_unit, segmenter),
        model_id=None,
        folds=FoldDetails(defaults, split.groups, base_had_seen),
        unreferenced=split.unreferenced,
        trained_on=collector.trained_on,
        examples=collector.examples,
    )


def options_for(labels: Sequence[str], segmenter: Segmenter) -> TrainingOptions:
    """Return options that train just what these methods need; `default` needs all that is usual."""
    vectors = [label.partition(":")[2] for label in labels if ":" in label]
    rankers = [label for label in labels if label in RANKERS]
    if "imported" in vectors:
        raise UsageError("--folds cannot learn imported vectors; judge them with --model on other stories")
    if DEFAULT in labels:
        usual = TrainingOptions()
        vectors, rankers = [*usual.vectors, *vectors], [*usual.rankers, *rankers]
    return TrainingOptions(tuple(vectors), tuple(rankers), segmenter)


def _report_stage(report: Callable[[str], None], fold: str, step: str) -> None:
    report(f"{fold}: {step}")
