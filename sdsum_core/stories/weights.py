"""What the built-in finder has learned, and the scores that it gives each sentence."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from sdsum_core.arrays import Floats
from sdsum_core.inputs import Stories
from sdsum_core.manifest import BUILTIN_FOLDER
from sdsum_core.model import Model
from sdsum_core.stories.cohesion import Topics, cohesion
from sdsum_core.stories.cues import Cues
from sdsum_core.stories.delivery import delivery
from sdsum_core.stories.network import Network
from sdsum_core.stories.search import RunningOrder
from sdsum_core.stories.units import Units

FINDER_FOLDER = BUILTIN_FOLDER / "finder"


@dataclass(frozen=True)
class Weights:
    topics: Topics
    cues: Cues
    networks: Network  # each array has a further first axis, for the networks whose outputs are averaged
    order: RunningOrder

    @staticmethod
    @cache
    def builtin() -> Weights:
        return Model.load(FINDER_FOLDER).part("finder", Weights)

    def scores(self, recording: Stories, units: Units) -> Floats:
        """Return for each sentence the log odds of a boundary before it, and each kind's log chance."""
        inputs, networks = evidence(recording, units, self.cues, self.topics), self.networks
        members = map(Network, networks.entry, networks.layers, networks.exit, strict=True)
        return normalised(
            np.mean([one.run(inputs, np.zeros(len(inputs), np.int8)) for one in members], axis=0)
        )


def evidence(recording: Stories, units: Units, cues: Cues, topics: Topics) -> Floats:
    """Return the network's inputs, a row for each sentence."""
    return np.hstack([cues.scores(units) / 3, cohesion(units, topics), delivery(recording, units)])


def normalised(scores: Floats) -> Floats:
    """Return the scores with those of the kinds as logarithms of chances that add up to 1."""
    kinds = scores[:, 1:]
    return np.hstack([scores[:, :1], kinds - np.logaddexp.reduce(kinds, axis=1, keepdims=True)])
