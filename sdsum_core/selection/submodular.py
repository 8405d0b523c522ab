"""Budgeted submodular maximisation (Lin and Bilmes 2010).

A summary is worth its sentences' similarity to those left out, less a penalty for their similarity to
one another. Negative cosines count as 0, or that worth would not be submodular.
"""

import numpy as np

from sdsum_core.arrays import Bools, Floats
from sdsum_core.compiled import compiled
from sdsum_core.selection.budget import NOTHING, Budget, Selection, plus
from sdsum_core.selection.greedy import LEAST_COST, best_fitting, is_padding
from sdsum_core.selection.task import Task
from sdsum_core.vectors.space import Vectors, similarities

PENALTY = 1.0
COST_EXPONENT = 0.1


def select(task: Task) -> Selection:
    """Return the better of two greedy summaries: the paper's, and one begun with the best sentence."""
    vectors, budget = task.vectors, task.budget
    alone, scales = _cuts(vectors), np.maximum(budget.costs, LEAST_COST) ** -COST_EXPONENT

    def grown(first_merits: Floats) -> tuple[Bools, Floats, Floats]:
        chosen, gains = np.zeros(len(alone), bool), alone.copy()
        return chosen, gains, _grow(chosen, gains, first_merits, scales, vectors, budget, PENALTY)

    greedy, greedy_gains, greedy_worth = grown(alone * scales)
    other, other_gains, other_worth = grown(alone.copy())
    better = (other_worth.astype(np.float32) > greedy_worth.astype(np.float32))[task.batch.story]
    return Selection(np.where(better, other, greedy), np.where(better, other_gains, greedy_gains))


@compiled
def _cuts(vectors: Vectors) -> Floats:
    """Return each sentence's total similarity to the others of its story."""
    cuts = np.empty(vectors.starts[-1], np.float64)
    for story in range(len(vectors.starts) - 1):
        first = vectors.starts[story]
        row = np.empty(vectors.starts[story + 1] - first, np.float64)
        for i in range(len(row)):
            similarities(vectors, story, first + i, row)
            row[i] = total = 0.0
            for j in range(len(row)):
                total += row[j] * (row[j] > 0)
            cuts[first + i] = total
    return cuts


@compiled
def _grow(
    chosen: Bools,
    gains: Floats,
    merits: Floats,
    scales: Floats,
    vectors: Vectors,
    budget: Budget,
    penalty: float,
) -> Floats:
    """Add sentences while any fits, and return each summary's worth. `merits` decide the first."""
    worth = np.empty(len(budget.targets), np.float64)
    for story in range(len(worth)):
        first = budget.starts[story]
        row = np.empty(budget.starts[story + 1] - first, np.float64)
        used, worth[story] = NOTHING, 0.0
        while True:
            best = best_fitting(merits, chosen, budget, story, used)
            if best < 0 or is_padding(gains[best], budget, story, used):
                break
            chosen[best] = True
            used = plus(budget, used, best)
            worth[story] += gains[best]
            similarities(vectors, story, best, row)
            for other in range(first, first + len(row)):
                # Were this one chosen too, their link would leave the cut and be penalised, both ways.
                gains[other] -= 2 * (1 + penalty) * max(row[other - first], 0.0) * (not chosen[other])
                merits[other] = gains[other] * scales[other]
    return worth
