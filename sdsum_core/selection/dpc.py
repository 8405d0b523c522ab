"""Density peaks (Chen et al. 2015): sentences that many others resemble, and no denser one does."""

from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.compiled import compiled
from sdsum_core.selection.budget import Selection, by_rank, ranked
from sdsum_core.selection.task import Task
from sdsum_core.vectors.space import Vectors, similarities


@dataclass(frozen=True)
class Tuning:
    threshold: float | None  # None for DPC_sum
    relevance_share: float


def default_tuning(method: str, vectors: str | None) -> Tuning:
    """Return settings chosen on the train splits. All embeddings share one, since they are whitened."""
    threshold = 0.1 if vectors == "tfidf" else 0.3
    return Tuning(None, 0.0) if method == "dpc-sum" else Tuning(threshold, 0.1)


def select(task: Task) -> Selection:
    settings, tuning = task.settings, default_tuning(task.settings.method, task.settings.vectors)
    if settings.label in task.model:
        tuning = task.model.part(settings.label, Tuning)
    density, divergence = peaks(task.vectors, tuning.threshold)
    return by_rank(mixed(density * divergence, task.vectors, tuning.relevance_share), task.budget)


def mixed(peak_scores: Floats, vectors: Vectors, relevance_share: float) -> Floats:
    return (1 - relevance_share) * peak_scores + relevance_share * vectors.relevance


def peaks(vectors: Vectors, threshold: float | None) -> tuple[Floats, Floats]:
    """Return density (equation 11, or 14 without a threshold) and divergence (equation 13).

    Of two equally dense sentences the earlier counts as the denser, or two copies would both be peaks.
    """
    density = _density(vectors, np.nan if threshold is None else threshold)
    return density, _divergence(vectors, ranked(density, vectors.starts))


@compiled
def _density(vectors: Vectors, threshold: float) -> Floats:
    density = np.empty(vectors.starts[-1], np.float64)
    for story in range(len(vectors.starts) - 1):
        first = vectors.starts[story]
        row = np.empty(vectors.starts[story + 1] - first, np.float64)
        for i in range(len(row)):
            similarities(vectors, story, first + i, row)
            total = 0.0
            for j in range(len(row)):
                total += (j != i) * (row[j] if np.isnan(threshold) else row[j] > threshold)
            density[first + i] = total / max(1, len(row) - 1)
    return density


@compiled
def _divergence(vectors: Vectors, densest_first: Ints) -> Floats:
    divergence = np.empty(vectors.starts[-1], np.float64)
    for story in range(len(vectors.starts) - 1):
        first, end = vectors.starts[story], vectors.starts[story + 1]
        row = np.empty(end - first, np.float64)
        for rank in range(first, end):
            similarities(vectors, story, densest_first[rank], row)
            nearest = 0.0 if rank == first else -1.0
            for denser in densest_first[first:rank]:
                nearest = max(nearest, row[denser - first])
            divergence[densest_first[rank]] = 1 - nearest
    return divergence
