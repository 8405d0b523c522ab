"""Tuning DPC's threshold and its mix with relevance."""

import math
from collections import defaultdict

import numpy as np

from sdsum_core.arrays import Bools, Floats
from sdsum_core.model import Model
from sdsum_core.ranking.labels import LabelledBatch
from sdsum_core.scoring.comparison import paired_gain
from sdsum_core.selection import dpc
from sdsum_core.selection.budget import by_rank
from sdsum_core.selection.task import Task
from sdsum_core.summaries import ROUGE_2
from sdsum_core.training.folds import Folds

_MOST_PARTS = 40  # that the settings are tried on: some thousands of stories
_RELEVANCE_SHARES = (0.0, 0.1, 0.25, 0.5, 0.8)
_THRESHOLD_FACTORS = (0.3, 0.6, 1.0, 1.3, 1.6)  # of the default, which suits the vectors' range of cosines


def tune(model: Model, vectors: str, folds: Folds) -> dict[str, tuple[dpc.Tuning, Floats]]:
    """Return, for `dpc` and `dpc-sum`, the best tuning and its cross-validated ROUGE."""
    defaults = {method: dpc.default_tuning(method, vectors) for method in ("dpc", "dpc-sum")}
    thresholds: dict[str, list[float | None]] = {
        "dpc": [round((defaults["dpc"].threshold or 0) * f, 4) for f in _THRESHOLD_FACTORS],
        "dpc-sum": [None],
    }
    every = math.ceil(len(folds.parts) / _MOST_PARTS)
    tables: dict[str, dict[dpc.Tuning, list[Floats]]] = {method: defaultdict(list) for method in defaults}
    for part in folds.parts[::every]:
        task = Task(part.batch, model, model.settings("dpc", vectors))
        for method, default in defaults.items():
            for threshold in thresholds[method]:
                shares = sorted({*_RELEVANCE_SHARES, default.relevance_share})
                for share, rouge in zip(shares, _rouge(part, task, threshold, shares), strict=True):
                    tables[method][dpc.Tuning(threshold, share)].append(rouge[:, ROUGE_2])

    fold_of = np.repeat(folds.fold_of[::every], [len(part.batch) for part in folds.parts[::every]])
    judged: dict[str, list[Floats]] = {method: [] for method in defaults}
    for fold in folds.judged:
        tunings = {m: _best(tables[m], default, fold_of != fold) for m, default in defaults.items()}
        for part in folds.inside(fold):
            task = Task(part.batch, model, model.settings("dpc", vectors))
            for method, tuning in tunings.items():
                judged[method] += _rouge(part, task, tuning.threshold, [tuning.relevance_share])
    return {
        f"{method}:{vectors}": (_best(tables[method], default, fold_of >= 0), np.concatenate(judged[method]))
        for method, default in defaults.items()
    }


def _rouge(part: LabelledBatch, task: Task, threshold: float | None, shares: list[float]) -> list[Floats]:
    """Return the stories' ROUGE under this threshold, for each share of relevance."""
    peaks = np.multiply(*dpc.peaks(task.vectors, threshold))
    return [part.scorer.score(by_rank(dpc.mixed(peaks, task.vectors, s), task.budget).chosen) for s in shares]


def _best(table: dict[dpc.Tuning, list[Floats]], default: dpc.Tuning, stories: Bools) -> dpc.Tuning:
    scores = {tuning: np.concatenate(parts)[stories] for tuning, parts in table.items()}
    best = max(scores, key=lambda tuning: scores[tuning].sum())
    return best if paired_gain(scores[best], scores[default], 0.9).is_shown else default
