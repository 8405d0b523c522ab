"""Tuning DPC's threshold and its mix with relevance."""

from collections import defaultdict

import numpy as np

from sdsum_core.arrays import Bools, Floats
from sdsum_core.model import Model
from sdsum_core.scoring.comparison import paired_gain
from sdsum_core.selection import dpc
from sdsum_core.selection.budget import by_rank
from sdsum_core.selection.task import Task
from sdsum_core.settings import Limit
from sdsum_core.summaries import ROUGE_2
from sdsum_core.training.folds import Folds

_RELEVANCE_SHARES = (0.0, 0.1, 0.25, 0.5, 0.8)
_THRESHOLD_FACTORS = (0.3, 0.6, 1.0, 1.3, 1.6)  # of the default, which suits the vectors' range of cosines


def tune(model: Model, vectors: str, folds: Folds) -> dict[str, tuple[dpc.Tuning, Floats]]:
    """Return, for `dpc` and `dpc-sum`, the best tuning and its cross-validated ROUGE."""
    defaults = {method: dpc.default_tuning(method, vectors) for method in ("dpc", "dpc-sum")}
    thresholds: dict[str, list[float | None]] = {
        "dpc": [round((defaults["dpc"].threshold or 0) * f, 4) for f in _THRESHOLD_FACTORS],
        "dpc-sum": [None],
    }
    tables: dict[str, dict[dpc.Tuning, list[Floats]]] = {method: defaultdict(list) for method in defaults}
    for part in folds.parts:
        task = Task(part.batch, model, model.settings("dpc", vectors, Limit()))
        for method, default in defaults.items():
            for threshold in thresholds[method]:
                peaks = np.multiply(*dpc.peaks(task.vectors, threshold))
                for share in sorted({*_RELEVANCE_SHARES, default.relevance_share}):
                    chosen = by_rank(dpc.mixed(peaks, task.vectors, share), task.budget).chosen
                    tables[method][dpc.Tuning(threshold, share)].append(part.scorer.score(chosen))

    fold_of = np.repeat(folds.fold_of, [len(part.batch) for part in folds.parts])
    tuned = {}
    for method, default in defaults.items():
        table = {tuning: np.concatenate(scores) for tuning, scores in tables[method].items()}
        judged = [table[_best(table, default, fold_of != fold)][fold_of == fold] for fold in folds.judged]
        tuned[f"{method}:{vectors}"] = _best(table, default, fold_of >= 0), np.concatenate(judged)
    return tuned


def _best(table: dict[dpc.Tuning, Floats], default: dpc.Tuning, stories: Bools) -> dpc.Tuning:
    scores = {tuning: rouge[stories, ROUGE_2] for tuning, rouge in table.items()}
    best = max(scores, key=lambda tuning: scores[tuning].sum())
    return best if paired_gain(scores[best], scores[default], 0.9).is_shown else default
