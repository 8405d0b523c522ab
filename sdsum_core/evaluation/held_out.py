"""Scores one model on stories that it was not trained on."""

from collections.abc import Callable, Iterable, Sequence

from sdsum_core.errors import UsageError
from sdsum_core.evaluation.collecting import ScoreCollector, no_references
from sdsum_core.evaluation.labels import DEFAULT, labels_of, usual_names
from sdsum_core.evaluation.results import Evaluation
from sdsum_core.inputs import Stories
from sdsum_core.model import Model
from sdsum_core.registry import METHODS, VECTORS
from sdsum_core.scoring.references import signature
from sdsum_core.settings import Limit, RougeUnit


def evaluate(
    archive: Iterable[Stories],
    model: Model,
    methods: Sequence[str] = (),
    limit: Limit | None = None,
    rouge_unit: RougeUnit = "char",
    report: Callable[[str], None] = lambda _: None,
) -> Evaluation:
    """Return the scores of these methods (`NAME[:VECTORS]` or `default`), or of all but `ilp`."""
    default = model.settings(limit=limit or Limit())
    names = methods or usual_names([name for name in (*METHODS, *VECTORS) if name in model])
    labels = labels_of(names, usual_vectors=model.settings("vsm").vectors or "tfidf")
    labels = list(dict.fromkeys(default.label if label == DEFAULT else label for label in labels))
    collector = ScoreCollector(labels, default.limit, rouge_unit)
    collector.add(archive, model, report)
    if collector.trained_on and not collector.scored:
        raise UsageError(
            f"the model was trained on every story that has a reference ({collector.trained_on:,}), so they "
            "cannot test it; cross-validate with --folds 5, or give other stories"
        )
    if not collector.scored:
        raise no_references(collector.unreferenced)
    return Evaluation(
        results=collector.results(),
        default=default.label,
        limit=default.limit,
        signature=signature(rouge_unit, model.segmenter),
        model_id=model.id,
        folds=None,
        unreferenced=collector.unreferenced,
        trained_on=collector.trained_on,
        examples=collector.examples,
    )
