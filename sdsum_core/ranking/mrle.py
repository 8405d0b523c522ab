"""Minimum ranking loss estimation (Lo et al. 2012, equation 7)."""

import numpy as np

from sdsum_core.arrays import Floats, Ints, owners, sums
from sdsum_core.ranking.examples import Examples
from sdsum_core.ranking.labels import LABELLINGS, grades
from sdsum_core.ranking.linear import Linear, start_weights
from sdsum_core.ranking.log_linear import minimise_risk

Ranker = Linear


def learn(examples: Examples, start: Linear | None) -> Linear:
    return learn_from(examples, start, np.arange(len(examples.starts) - 1))


def learn_from(examples: Examples, start: Linear | None, stories: Ints) -> Linear:
    graded = grades(examples.rank_share, LABELLINGS[examples.labelling])
    losses = ranking_losses(graded, examples.starts)
    # One scale for all stories, so that the same rate suits short reports and long meetings.
    losses /= 2 * max(1, (graded == 2).sum() / (len(examples.starts) - 1))
    weights = start_weights(start, examples.features.shape[1])
    return minimise_risk(examples.features, examples.starts, losses, weights, stories)


def ranking_losses(graded: Ints, starts: Ints) -> Floats:
    """Return, for each sentence, how far its grade is below each summary sentence of its story, summed."""
    return (2 - graded) * sums(graded == 2, starts)[owners(starts)]
