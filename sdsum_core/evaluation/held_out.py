"""Judging one model on stories that it has not seen."""

from collections.abc import Callable, Iterable, Sequence

from sdsum_core.errors import UsageError
from sdsum_core.evaluation.lineup import DEFAULT, spelled_out, usual_names
from sdsum_core.evaluation.results import Evaluation
from sdsum_core.evaluation.tally import Tally, no_references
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
    """`methods` are `NAME[:VECTORS]` or `default`; with none, all that the model can run but `ilp`."""
    default = model.settings(limit=limit or Limit())
    names = methods or usual_names([name for name in (*METHODS, *VECTORS) if name in model])
    labels = spelled_out(names, usual_vectors=model.settings("vsm").vectors or "tfidf")
    labels = list(dict.fromkeys(default.label if label == DEFAULT else label for label in labels))
    tally = Tally(labels, default.limit, rouge_unit)
    tally.add(archive, model, report)
    if tally.trained_on and not tally.scored:
        raise UsageError(
            f"the model was trained on every story that has a reference ({tally.trained_on:,}), so they "
            "cannot test it; cross-validate with --folds 5, or give other stories"
        )
    if not tally.scored:
        raise no_references(tally.unreferenced)
    return Evaluation(
        results=tally.results(),
        default=default.label,
        limit=default.limit,
        signature=signature(rouge_unit, model.segmenter),
        model_id=model.id,
        folding=None,
        unreferenced=tally.unreferenced,
        trained_on=tally.trained_on,
        specimens=tally.specimens,
    )
