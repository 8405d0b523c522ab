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
from sdsum_core.stories.network import Ensemble
from sdsum_core.stories.search import RunningOrder
from sdsum_core.stories.topics import Topics
from sdsum_core.stories.units import Units

FINDER_FOLDER = BUILTIN_FOLDER / "finder"


@dataclass(frozen=True)
class Weights:
    topics: Topics
    cues: Cues
    networks: Ensemble
    order: RunningOrder

    @staticmethod
    @cache
    def builtin() -> Weights:
        return Model.load(FINDER_FOLDER).part("finder", Weights)

    def scores(self, recording: Stories, units: Units) -> Floats:
        """Return for each sentence the log odds of a boundary before it, and each kind's log chance."""
        return normalised(self.networks.run(evidence(recording, units, self.cues, self.topics)))


def evidence(recording: Stories, units: Units, cues: Cues, topics: Topics) -> Floats:
    """Return the networks' inputs, a row for each sentence."""
    return np.hstack([cues.scores(units) / 3, Cohesion(units, topics).measures(), delivery(recording, units)])


def normalised(scores: Floats) -> Floats:
    """Return the scores with those of the kinds as logarithms of chances that add up to 1."""
    kinds = scores[:, 1:]
    return np.hstack([scores[:, :1], kinds - np.logaddexp.reduce(kinds, axis=1, keepdims=True)])
