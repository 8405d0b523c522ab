"""A station's habits: what `sdsum train` adds to the built-in finder's scores."""

from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.stories.cues import Cues
from sdsum_core.stories.search import RunningOrder

PART = "habits"  # its name in a model


@dataclass(frozen=True)
class Habits:
    cues: Cues  # the station's own cue words
    correction: Floats  # from `habit_inputs` to a change in each of the built-in finder's scores
    order: RunningOrder
    learned_from: Ints  # each programme's digest


def habit_inputs(scores: Floats, cue_scores: Floats, delivery: Floats) -> Floats:
    """Return a row for each sentence: the built-in scores, its evidence, and that of the sentence before.

    Stored habits weigh these columns by position, so a change to them needs a migration.
    """
    own = np.hstack([cue_scores, delivery])
    before = np.vstack([np.zeros_like(own[:1]), own[:-1]])
    return np.hstack([np.ones_like(scores[:, :1]), scores.clip(-12, 12) / 3, own, before])
