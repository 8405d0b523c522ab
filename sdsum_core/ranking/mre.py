"""Maximum relevance estimation (Lo et al. 2012, equation 5): the most posterior on summary sentences."""

import numpy as np

from sdsum_core.ranking.examples import Examples
from sdsum_core.ranking.labels import BINARY, grades
from sdsum_core.ranking.linear import Linear, start_weights
from sdsum_core.ranking.log_linear import minimise_risk

Ranker = Linear


def learn(examples: Examples, start: Linear | None) -> Linear:
    losses = (grades(examples.rank_share, BINARY) == 0).astype(float)
    weights, stories = start_weights(start, examples.features.shape[1]), np.arange(len(examples.starts) - 1)
    return minimise_risk(examples.features, examples.starts, losses, weights, stories)
