"""The steps that methods which build a summary sentence by sentence have in common."""

import numpy as np

from sdsum_core.arrays import Bools, Floats
from sdsum_core.compiled import compiled, int64
from sdsum_core.selection.budget import Budget, Used, fits

LEAST_COST = 0.001  # to divide by, since a sentence may last no time at all


@compiled
def best_fitting(merits: Floats, chosen: Bools, budget: Budget, story: int, used: Used) -> int:
    """Return the story's best sentence that fits and is not yet chosen, or -1. Of equals, the earliest."""
    best = int64(-1)
    for sentence in range(budget.starts[story], budget.starts[story + 1]):
        better = best < 0 or np.float32(merits[sentence]) > np.float32(merits[best])
        if better and not chosen[sentence] and fits(budget, story, used, sentence):
            best = sentence
    return best


@compiled
def is_padding(gain: float, budget: Budget, story: int, used: Used) -> bool:
    """Return whether a sentence with this gain adds nothing to a summary that is already long enough."""
    return gain <= 0 and used.cost >= budget.enough[story]
