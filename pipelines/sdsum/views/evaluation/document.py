"""An evaluation as JSON. It holds no text of any story."""

import json
import math
from dataclasses import asdict
from typing import Any

from sdsum.views.evaluation.problems import InputProblems
from sdsum_core.evaluation.boundaries import BoundaryEvaluation
from sdsum_core.evaluation.results import METRICS, Evaluation, Result
from sdsum_core.stories.segments import TOLERANCE_S

FORMAT = 1


def as_json(
    evaluation: Evaluation | None, problems: InputProblems, boundaries: BoundaryEvaluation | None = None
) -> str:
    document: dict[str, Any] = {
        "format": FORMAT,
        **(_summaries(evaluation) if evaluation else {"counts": {}}),
    }
    document["counts"] |= {
        "stories_set_aside": problems.stories_set_aside,
        "files_set_aside": problems.files_set_aside,
        "references_unmatched": problems.unmatched,
    }
    document |= {
        "boundaries": boundaries and _boundaries(boundaries),
        "unmatched_references": problems.unmatched_examples,
        "faults": [reject._asdict() for reject in problems.rejects],
    }
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False, default=str) + "\n"


def _summaries(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "signature": evaluation.signature,
        "limit": evaluation.limit.to_json(),
        "model_id": evaluation.model_id,
        "default": evaluation.default,
        "folds": evaluation.folds and asdict(evaluation.folds),
        "counts": {
            "stories_scored": evaluation.stories,
            "stories_trained_on": evaluation.trained_on,
            "stories_without_reference": evaluation.unreferenced,
        },
        "methods": {r.label: _figures(evaluation, r) for r in (evaluation.oracle, *evaluation.ranking)},
    }


def _boundaries(boundaries: BoundaryEvaluation) -> dict[str, object]:
    finders = {
        name: {
            **{key: _number(getattr(s, key)) for key in ("f1", "precision", "recall", "pk", "window_diff")},
            "other_marked": _number(s.other_marked / s.other if s.other else None),
            "news_mismarked": _number(s.news_mismarked / s.news if s.news else None),
        }
        for name, s in boundaries.results.items()
    }
    return {
        "programmes_scored": boundaries.programmes,
        "programmes_joined": boundaries.strung,
        "programmes_trained_on": boundaries.trained_on,
        "programmes_in_input": boundaries.in_archive,
        "tolerance_s": TOLERANCE_S,
        "finders": finders,
    }


def _figures(evaluation: Evaluation, result: Result) -> dict[str, object]:
    scores = {}
    for metric in METRICS:
        gain = result.gain_over(evaluation.lead, metric)
        scores[metric] = {
            "f": _number(result.mean(metric)),
            "p": _number(result.precision[metric]),
            "r": _number(result.recall[metric]),
            "over_lead": _number(gain.mean),
            "margin": _number(gain.margin),
        }
    return {
        **scores,
        "gap_closed": _number(evaluation.gap_closed(result)),
        "length": {name: _number(mean) for name, mean in result.length.items()},
        "cpu_seconds": _number(result.cpu_seconds),
    }


def _number(value: float | None) -> float | None:
    return round(value, 6) if value is not None and math.isfinite(value) else None
