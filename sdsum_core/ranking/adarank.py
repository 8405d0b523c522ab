"""AdaRank (Xu and Li 2007): boosting of single features, for the ROUGE-2 of the summary that they give."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sdsum_core.arrays import Floats
from sdsum_core.ranking.examples import Examples
from sdsum_core.ranking.linear import Linear, start_weights

Ranker = Linear

_MOST_SENTENCES = 80_000
_ROUNDS = 40


def learn(examples: Examples, start: Linear | None) -> Linear:
    every = math.ceil(len(examples.rank_share) / _MOST_SENTENCES)
    if every > 1:
        examples = replace(
            examples, part_features=examples.part_features[::every], parts=examples.parts[::every]
        )
    features = examples.features
    earlier = start_weights(start, features.shape[1])
    return Linear(boost(lambda weights: examples.rouge_2(Linear(weights).scores(features)), earlier))


def boost(measure: Callable[[Floats], Floats], weights: Floats) -> Floats:
    """Return `weights` after boosting. `measure` gives each story's figure, 0 to 1, under any weights.

    The paper stops at the first round that does not raise the measure. With figures as low as ROUGE's, the
    stories' weights hardly move and one feature would win again, so such a round only retires its feature.
    """
    weak = np.concatenate([np.eye(len(weights)), -np.eye(len(weights))])  # each feature, and its opposite
    merits = np.array([measure(ranker) for ranker in weak])
    reached = measure(weights) if weights.any() else np.zeros(merits.shape[1:])
    retired = np.zeros(len(weak), bool)
    for _ in range(_ROUNDS):
        if retired.all():
            break
        story_weights = np.exp(-reached) / np.exp(-reached).sum()
        weighted = (merits * story_weights).sum(1)
        best = np.where(retired, -1, weighted).argmax()
        # arctanh is the paper's ln((1 + E) / (1 - E)) / 2.
        candidate = weights + np.arctanh(min(weighted[best], 1 - 1e-6)) * weak[best]
        figures = measure(candidate)
        if figures.sum() > reached.sum():
            weights, reached = candidate, figures
        else:
            retired[best] = True
    return weights
