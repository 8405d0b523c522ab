"""A linear ranker: the form that every trained method but `crf` and `min-risk` ends in."""

from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.features.batch_features import BatchFeatures
from sdsum_core.selection.budget import Budget, Selection, by_rank


@dataclass(frozen=True)
class Linear:
    weights: Floats

    def scores(self, features: Floats) -> Floats:
        # Not a matrix product, since BLAS would round a row differently beside other rows.
        return np.multiply(features, self.weights.astype(np.float32), order="C").sum(1).astype(float)

    def choose(self, features: BatchFeatures, budget: Budget) -> Selection:
        return by_rank(self.scores(features.matrix), budget)


def start_weights(start: Linear | None, features: int) -> Floats:
    """Return an earlier ranker's weights, with zeros for the features that are new since."""
    weights = np.zeros(0) if start is None else start.weights
    return np.pad(weights.astype(float), (0, features - len(weights)))


def centred_in_story(features: Floats, starts: Ints) -> Floats:
    """Return the features less their story's means, which have no effect on its ranking."""
    sizes = np.diff(starts)
    firsts, sizes = starts[:-1][sizes > 0], sizes[sizes > 0]
    means = np.add.reduceat(features, firsts) / sizes[:, None].astype(np.float32)
    return features - np.repeat(means, sizes, axis=0)
