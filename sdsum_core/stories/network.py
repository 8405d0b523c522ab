"""A small convolutional network that weighs each sentence's evidence together with its neighbours'."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from sdsum_core.arrays import Floats, Ints

DILATIONS = (1, 2, 4, 8, 16, 1)  # how many sentences away each layer looks


def rectified(values: Floats) -> Floats:
    return np.maximum(values, 0)


@dataclass(frozen=True)
class Network:
    """The last row of each matrix is its bias."""

    entry: Floats
    layers: Floats
    exit: Floats  # gives the log odds of a boundary before the sentence, then a score for each kind

    def run(
        self,
        inputs: Floats,
        recording: Ints,
        trace: list[Floats] | None = None,
        activate: Callable[[Floats], Floats] = rectified,
    ) -> Floats:
        """Return the outputs for sentences of the numbered recordings. `trace` gets each step."""
        state = activate(inputs @ self.entry[:-1] + self.entry[-1])
        for layer, dilation in zip(self.layers, DILATIONS, strict=True):
            around = np.hstack(
                [shifted(state, recording, dilation), state, shifted(state, recording, -dilation)]
            )
            change = activate(around @ layer[:-1] + layer[-1])
            state = state + change
            if trace is not None:
                trace += [around, change]
        if trace is not None:
            trace.append(state)
        return state @ self.exit[:-1] + self.exit[-1]


@dataclass(frozen=True)
class Ensemble:
    """Networks whose outputs are averaged. Each array holds one of `Network`'s for each, in 16 bits."""

    entries: Floats
    layers: Floats
    exits: Floats

    @staticmethod
    def of(networks: Sequence[Network]) -> Ensemble:
        return Ensemble(
            *(np.array(arrays, np.float16) for arrays in zip(*map(astuple, networks), strict=True))
        )

    @cached_property
    def _networks(self) -> list[Network]:
        return list(map(Network, *(array.astype(np.float32) for array in astuple(self)), strict=True))

    def run(self, inputs: Floats) -> Floats:
        """Return the mean outputs for the sentences of one recording."""
        return np.mean(
            [network.run(inputs, np.zeros(len(inputs), np.int8)) for network in self._networks], axis=0
        )


def shifted(rows: Floats, recording: Ints, by: int) -> Floats:
    """Return the rows moved down by so many places, with zeros where they would leave their recording."""
    moved = np.zeros_like(rows)
    to, source = (slice(by, None), slice(None, -by)) if by > 0 else (slice(None, by), slice(-by, None))
    moved[to] = rows[source]
    moved[to][recording[to] != recording[source]] = 0
    return moved
