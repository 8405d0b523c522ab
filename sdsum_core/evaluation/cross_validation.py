"""Judging what training on an archive gives: each story by a model that learned from the others."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from sdsum_core.errors import UsageError
from sdsum_core.evaluation.lineup import DEFAULT, spelled_out, usual_names
from sdsum_core.evaluation.results import Evaluation, Folding
from sdsum_core.evaluation.split import Split, among
from sdsum_core.evaluation.tally import Tally
from sdsum_core.inputs import Stories
from sdsum_core.model import Model
from sdsum_core.scoring.references import signature
from sdsum_core.seen import Seen
from sdsum_core.settings import Limit, RougeUnit
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.training.options import RANKERS, TrainingOptions
from sdsum_core.training.trainer import train


@dataclass(frozen=True)
class Plan:
    folds: int
    base: Model | None  # what training starts from, unless it has seen any of the stories
    segmenter: Segmenter = field(default_factory=Segmenter)
    group_by: re.Pattern[str] | None = None  # stories whose ids give the same match stay in one fold


def cross_validate(
    archive: Iterable[Stories],
    plan: Plan,
    methods: Sequence[str] = (),
    limit: Limit | None = None,
    rouge_unit: RougeUnit = "char",
    report: Callable[[str], None] = lambda _: None,
) -> Evaluation:
    """`default` among the methods is each fold's own. The stories with references are held in memory."""
    usual = TrainingOptions()
    labels = spelled_out(methods or usual_names(["tfidf", *usual.vectors, *usual.rankers]), "tfidf")
    recipe, limit = recipe_for(labels, plan.segmenter), limit or Limit()
    split = Split.of(archive, plan.folds, plan.group_by, plan.segmenter)
    base_had_seen = 0
    if plan.base:
        base_had_seen = int(among(plan.base.part("seen", Seen), split.judged, plan.segmenter).sum())
    base = None if base_had_seen else plan.base

    tally, defaults = Tally(labels, limit, rouge_unit), []
    for fold in range(plan.folds):
        stage = partial(_report_stage, report, f"fold {fold + 1} of {plan.folds}")
        model = train(split.outside(fold), recipe, base, stage).model
        tally.add([split.inside(fold)], model, stage)
        defaults.append(model.settings().label)
    if not tally.scored:
        raise UsageError("every story has a copy in another fold, so none is a test; give distinct stories")
    return Evaluation(
        results=tally.results(),
        default=DEFAULT,
        limit=limit,
        signature=signature(rouge_unit, plan.segmenter),
        model_id=None,
        folding=Folding(defaults, split.groups, base_had_seen),
        unreferenced=split.unreferenced,
        trained_on=tally.trained_on,
        specimens=tally.specimens,
    )


def recipe_for(labels: Sequence[str], segmenter: Segmenter) -> TrainingOptions:
    """Only what these methods need. The default is chosen among all that training learns unasked."""
    vectors = [label.partition(":")[2] for label in labels if ":" in label]
    rankers = [label for label in labels if label in RANKERS]
    if "imported" in vectors:
        raise UsageError("--folds cannot learn imported vectors; judge them with --model on other stories")
    if DEFAULT in labels:
        vectors, rankers = [*TrainingOptions().vectors, *vectors], [*TrainingOptions().rankers, *rankers]
    return TrainingOptions(tuple(vectors), tuple(rankers), segmenter)


def _report_stage(report: Callable[[str], None], fold: str, step: str) -> None:
    report(f"{fold}: {step}")
