"""Maximal marginal relevance (Carbonell and Goldstein 1998): near the story, far from the summary."""

import numpy as np

from sdsum_core.arrays import Bools, Floats
from sdsum_core.compiled import compiled
from sdsum_core.selection.budget import NOTHING, Budget, Selection, fits, plus
from sdsum_core.selection.greedy import best_fitting
from sdsum_core.selection.task import Task
from sdsum_core.vectors.space import Vectors, similarities

RELEVANCE_SHARE = 0.8


def select(task: Task) -> Selection:
    scores = RELEVANCE_SHARE * task.vectors.relevance
    chosen = np.zeros(len(scores), bool)
    _choose(chosen, scores, task.vectors, task.budget, RELEVANCE_SHARE)
    return Selection(chosen, scores)


@compiled
def _choose(chosen: Bools, scores: Floats, vectors: Vectors, budget: Budget, share: float) -> None:
    for story in range(len(budget.targets)):
        first = budget.starts[story]
        row = np.empty(budget.starts[story + 1] - first, np.float64)
        used = NOTHING
        while True:
            # As in any ranking, a best sentence that does not fit ends the summary.
            best = best_fitting(scores, chosen, budget, story, NOTHING)
            if best < 0 or not fits(budget, story, used, best):
                break
            chosen[best] = True
            used = plus(budget, used, best)
            similarities(vectors, story, best, row)
            for other in range(first, first + len(row)):
                if not chosen[other]:
                    marginal = share * vectors.relevance[other] - (1 - share) * row[other - first]
                    scores[other] = marginal if used.sentences == 1 else min(scores[other], marginal)
