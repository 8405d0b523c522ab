"""A linear support vector machine (Cortes and Vapnik 1995) that tells summary sentences from the rest."""

import warnings

import numpy as np

from sdsum_core.arrays import Bools, Floats
from sdsum_core.ranking.examples import Examples
from sdsum_core.ranking.labels import BINARY, grades
from sdsum_core.ranking.linear import Linear, start_weights

Ranker = Linear

_MOST_SENTENCES = 80_000
_COST, _COST_SENTENCES = 20, 4000  # of the mean loss against the margin's width; less with few sentences


def learn(examples: Examples, start: Linear | None) -> Linear:
    """Return the trained ranker, or `start` if all sentences have the same label."""
    wanted = grades(examples.rank_share, BINARY) > 0
    rows = np.sort(np.random.default_rng(0).permutation(len(wanted))[:_MOST_SENTENCES])
    if len(np.unique(wanted[rows])) < 2:
        return Linear(start_weights(start, examples.features.shape[1]))
    return widest_margin(examples.features[rows], wanted[rows], cost_for(len(wanted)), with_bias=True)


def cost_for(sentences: int) -> float:
    return _COST * sentences / (sentences + _COST_SENTENCES)


def widest_margin(points: Floats, sides: Bools, cost: float, with_bias: bool) -> Linear:
    """Return the weights that minimise `|w|² / 2 + cost * mean squared hinge loss`, classes balanced."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    if points.shape[1] == 0:
        return Linear(np.zeros(0))
    machine = LinearSVC(
        C=cost / len(points),
        dual=False,
        tol=1e-3,
        class_weight="balanced",
        fit_intercept=with_bias,
        intercept_scaling=10,  # liblinear penalises the bias too, and this makes that negligible
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return Linear(machine.fit(points, sides).coef_[0].astype(float))
