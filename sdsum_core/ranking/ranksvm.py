"""Ranking SVM (Joachims 2002): a summary sentence is to score above each other sentence of its story."""

import numpy as np

from sdsum_core.arrays import Bools, Ints, offsets
from sdsum_core.ranking.examples import Examples
from sdsum_core.ranking.labels import BINARY, grades
from sdsum_core.ranking.linear import Linear, start_weights
from sdsum_core.ranking.svm import cost_for, widest_margin

Ranker = Linear

_MOST_PAIRS = 50_000


def learn(examples: Examples, start: Linear | None) -> Linear:
    features = examples.features
    better, worse = pairs(grades(examples.rank_share, BINARY) > 0, examples.starts)
    if len(better) == 0:
        return Linear(start_weights(start, features.shape[1]))
    if len(better) == 1:
        better, worse = better.repeat(2), worse.repeat(2)
    # A classifier needs two sides, so every other pair is turned round, which leaves its loss the same.
    sides = np.arange(len(better)) % 2 == 0
    differences = features[np.where(sides, better, worse)] - features[np.where(sides, worse, better)]
    return widest_margin(differences, sides, cost_for(len(features)), with_bias=False)


def pairs(wanted: Bools, starts: Ints) -> tuple[Ints, Ints]:
    """Return the rows of (summary sentence, other sentence) pairs within stories: all, or a sample."""
    better, worse = np.flatnonzero(wanted), np.flatnonzero(~wanted)
    better_starts, worse_starts = np.searchsorted(better, starts), np.searchsorted(worse, starts)
    rivals = np.diff(worse_starts)
    pair_starts = offsets(np.diff(better_starts) * rivals)
    total = int(pair_starts[-1])
    numbers = np.sort(np.random.default_rng(0).choice(total, min(total, _MOST_PAIRS), replace=False))
    story = np.searchsorted(pair_starts, numbers, side="right") - 1
    first, second = np.divmod(numbers - pair_starts[story], rivals[story])
    return better[better_starts[story] + first], worse[worse_starts[story] + second]
