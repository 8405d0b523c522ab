"""What the built-in finder has learned, and the scores that it gives each sentence."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from sdsum_core.arrays import Floats
from sdsum_core.inputs import Stories
from sdsum_core.manifest import BUILTIN_FOLDER
from sdsum_core.model import Model
from sdsum_core.stories.cohesion import Cohesion
from sdsum_core.stories.cues import Cues
from sdsum_core.stories.delivery import delivery
from sdsum_core.stories.meanings import Meanings
from sdsum_core.stories.network import Ensemble
from sdsum_core.stories.search import RunningOrder
from sdsum_core.stories.topics import Topics
from sdsum_core.stories.units import Units

FINDER_FOLDER = BUILTIN_FOLDER / "finder"
# Lower log odds tell nothing more and vary with each training, which would upset the habits that add to them.
_FLOOR = -10.0


@dataclass(frozen=True)
class Weights:
    topics: Topics
    cues: Cues
    meanings: Meanings
    networks: Ensemble
    order: RunningOrder

    @staticmethod
    @cache
    def builtin() -> Weights:
        return Model.load(FINDER_FOLDER).part("finder", Weights)

    def scores(self, recording: Stories, units: Units) -> Floats:
        """Return for each sentence the log odds of a boundary before it, and each kind's log chance."""
        scores = self.networks.run(evidence(recording, units, self.topics, self.cues, self.meanings))
        scores[:, 0] = np.maximum(scores[:, 0], _FLOOR)
        return normalised(scores)


def evidence(recording: Stories, units: Units, topics: Topics, cues: Cues, meanings: Meanings) -> Floats:
    """Return the networks' inputs, a row for each sentence."""
    words = cues.scores(units) / 3
    columns = [words, standardised(words) / 2, meanings.scores(units) / 2]
    return np.hstack(
        [*columns, Cohesion(units, topics).measures(), delivery(recording, units)], dtype=np.float32
    )


def standardised(scores: Floats) -> Floats:
    """Return each column in standard deviations from its mean; a short recording keeps near the usual ones.

    Cue words score faintly on a station that they don't know, but still stand out within its recording.
    """
    centred = scores - scores.sum(0) / (len(scores) + 5)
    return centred / np.sqrt((np.sum(centred**2, axis=0) + 5) / (len(scores) + 20))


def normalised(scores: Floats) -> Floats:
    """Return the scores with those of the kinds as logarithms of chances that add up to 1."""
    kinds = scores[:, 1:]
    return np.hstack([scores[:, :1], kinds - np.logaddexp.reduce(kinds, axis=1, keepdims=True)])
