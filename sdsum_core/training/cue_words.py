"""Learns cue words: logistic regressions over hashed n-grams, by AdaGrad."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from sdsum_core.arrays import Floats
from sdsum_core.stories.cues import CUES, Cues, ngrams_of
from sdsum_core.stories.programmes import Programme
from sdsum_core.stories.segments import ADVERT, HEADLINES, LINK, STORY

_NEAR, _DEEP = 65, 300  # amounts of speech from a segment's ends
_BATCH = 1024
_DAMPING = 1.0  # keeps an n-gram that is seen once from taking a full step


@dataclass(frozen=True)
class CueExamples:
    ngrams: sparse.csr_array
    labels: Floats  # a column for each of `CUES`

    @classmethod
    def of(cls, programme: Programme, table_size: int) -> Self:
        found = ngrams_of(programme.units, table_size)
        shape = len(programme.opens), table_size
        ngrams = sparse.csr_array((found.values, found.slots, found.starts.astype(np.int32)), shape)
        return cls(ngrams, cue_labels(programme))


def cue_labels(programme: Programme) -> Floats:
    """Return for each sentence whether each of `CUES` holds for it, as 0 or 1."""
    opens, kinds, edges = programme.opens, programme.kinds, programme.units.edges
    segment, bounds = np.cumsum(opens), np.append(edges[:-1][opens], edges[-1])
    said, to_come, is_story = edges[:-1] - bounds[segment - 1], bounds[segment] - edges[1:], kinds == STORY
    labels = [opens & is_story, np.append(opens[1:], True), (said < _NEAR) & is_story]
    labels += [to_come < _NEAR, (said > _DEEP) & is_story]
    labels += [kinds == kind for kind in (HEADLINES, ADVERT, LINK)]
    return np.column_stack(labels).astype(np.float32)


class CueLearner:
    """Can go on learning from further examples, and be copied to do so."""

    def __init__(self, table_size: int):
        self.weights = np.zeros((table_size, len(CUES)), np.float32)
        self.squares = np.full((table_size, len(CUES)), _DAMPING, np.float32)

    def learn(self, examples: Sequence[CueExamples], passes: int, rate: float = 0.12) -> Self:
        if not examples:
            return self
        ngrams = sparse.vstack([example.ngrams for example in examples], "csr")
        labels = np.vstack([example.labels for example in examples])
        prior = np.log((labels.sum(0) + 1) / (len(labels) - labels.sum(0) + 1))
        random = np.random.default_rng(0)
        column_of = np.zeros(len(self.weights), np.int32)
        for _ in range(passes):
            for rows in np.array_split(random.permutation(len(labels)), max(8, len(labels) // _BATCH)):
                batch = ngrams[rows]
                is_used = np.zeros(len(self.weights), bool)
                is_used[batch.indices] = True
                used = np.flatnonzero(is_used)
                column_of[used] = np.arange(len(used))
                batch = sparse.csr_array(
                    (batch.data, column_of[batch.indices], batch.indptr), (len(rows), len(used))
                )
                weights = self.weights.take(used, axis=0)
                gradient = batch.T @ (expit(batch @ weights + prior) - labels[rows])
                self.squares[used] = squares = self.squares.take(used, axis=0) + gradient**2
                self.weights[used] = weights - rate * gradient / np.sqrt(squares)
        return self

    def cues(self) -> Cues:
        return Cues.rounded(self.weights.T)
