"""The model of MRE and MRLE (Lo et al. 2012, equation 8), normalised over the sentences of a story."""

import numpy as np

from sdsum_core.arrays import Floats, Ints, spans
from sdsum_core.compiled import compiled
from sdsum_core.ranking.linear import Linear, centred_in_story

_VISITS = 600_000  # of sentences, over all epochs
_MOST_EPOCHS = 40
_LEARNING_RATE = 0.02
# The risk alone would be least with infinite weights. So the variance of a story's scores is penalised,
# and by this much, the weights' distance from their start; more when there are few sentences.
_RIDGE, _RIDGE_SENTENCES = 0.05, 2000
_NEW_FEATURE = 0.05  # the start knows nothing of these, so it holds them less


def minimise_risk(features: Floats, starts: Ints, losses: Floats, start: Floats, stories: Ints) -> Linear:
    """Return the ranker with the least expected loss on these stories, by stochastic gradient descent."""
    own_starts, rows = spans(starts, stories)
    epochs = int(np.clip(_VISITS // max(1, len(rows)), 2, _MOST_EPOCHS))
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(stories)) for _ in range(epochs)])
    # Many features say nearly the same; descent in whitened ones does not count that several times.
    centred = centred_in_story(features[rows], own_starts)
    covariance = (centred.T @ centred).astype(float) / max(1, len(rows))
    is_new = (start == 0) & start.any()
    ridge = _RIDGE + _RIDGE_SENTENCES / max(1, len(rows)) * np.where(is_new, _NEW_FEATURE, 1)
    root = np.linalg.cholesky(covariance + np.diag(ridge)).T
    anchor = np.linalg.solve(root.T, ridge * start)
    whitened = centred @ np.linalg.inv(root).astype(np.float32)
    return Linear(np.linalg.solve(root, _descend(whitened, own_starts, losses[rows], order, anchor)))


@compiled
def _descend(features: Floats, starts: Ints, losses: Floats, order: Ints, anchor: Floats) -> Floats:
    weights = anchor.copy()
    for step, story in enumerate(order):
        own, own_losses = (
            features[starts[story] : starts[story + 1]],
            losses[starts[story] : starts[story + 1]],
        )
        rate = _LEARNING_RATE * (1 - step / len(order))
        gradient = risk_gradient(own, own_losses, weights)
        for f in range(len(weights)):
            weights[f] -= rate * (gradient[f] + weights[f] - anchor[f])
    return weights


@compiled
def risk_gradient(features: Floats, losses: Floats, weights: Floats) -> Floats:
    """Return the gradient of one story's expected loss."""
    posterior, gradient = np.zeros(len(features)), np.zeros(len(weights))
    highest, total, risk = -np.inf, 0.0, 0.0
    for i in range(len(features)):
        for f in range(len(weights)):
            posterior[i] += features[i, f] * weights[f]
        highest = max(highest, posterior[i])
    for i in range(len(features)):
        posterior[i] = np.exp(posterior[i] - highest)
        total += posterior[i]
        risk += posterior[i] * losses[i]
    for i in range(len(features)):
        slope = posterior[i] / total * (losses[i] - risk / total)
        for f in range(len(weights)):
            gradient[f] += slope * features[i, f]
    return gradient
