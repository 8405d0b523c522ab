"""A weight for each feature, which is what most rankers come to."""

from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.compiled import compiled
from sdsum_core.features.evidence import Reading
from sdsum_core.selection.budget import Budget, Selection, by_rank
from sdsum_core.vectors.space import dot


@dataclass(frozen=True)
class Linear:
    weights: Floats

    def scores(self, features: Floats) -> Floats:
        return weighted_sums(features, self.weights.astype(np.float32)[None])

    def choose(self, reading: Reading, budget: Budget) -> Selection:
        return by_rank(self.scores(reading.features), budget)


def start_weights(start: Linear | None, features: int) -> Floats:
    """An earlier ranker's weights, with zeros for the features that are new since."""
    weights = np.zeros(0) if start is None else start.weights
    return np.pad(weights.astype(float), (0, features - len(weights)))


def centred_in_story(features: Floats, starts: Ints) -> Floats:
    """Only differences within a story bear on its ranking."""
    sizes = np.diff(starts)
    firsts, sizes = starts[:-1][sizes > 0], sizes[sizes > 0]
    means = np.add.reduceat(features, firsts) / sizes[:, None].astype(np.float32)
    return features - np.repeat(means, sizes, axis=0)


@compiled
def weighted_sums(features: Floats, weights: Floats) -> Floats:
    """Not BLAS, whose rounding of one row depends on the rows around it."""
    totals = np.empty(len(features), np.float64)
    for row in range(len(features)):
        totals[row] = dot(features, row, weights, 0)
    return totals
