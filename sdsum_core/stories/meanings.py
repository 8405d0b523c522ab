"""Cues from what the terms mean, which hold for wordings that the cue words never met."""

from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.stories.topics import rows_of
from sdsum_core.stories.units import Units


@dataclass(frozen=True)
class Meanings:
    """A linear model of a sentence's word vectors, multiplied out so that each term has its own weights."""

    keys: Ints  # `short_keys` of the terms that have a vector, ascending
    weights: Floats  # a row for each key, and a column for each of `CUES`

    def scores(self, units: Units) -> Floats:
        """Return a row for each sentence, and a column for each cue."""
        sentences, rows, shares = known_terms(units, self.keys)
        added = self.weights[rows].T * shares
        return np.column_stack([np.bincount(sentences, cue, len(units.starts) - 1) for cue in added])


def known_terms(units: Units, keys: Ints) -> tuple[Ints, Ints, Floats]:
    """Return for each use of a listed term its sentence, its place in `keys`, and how much it counts."""
    ends, terms = units.terms
    rows, known = rows_of(terms, keys)
    sentences = units.sentence[ends[known]]
    return sentences, rows[known], (np.bincount(sentences)[sentences] + 4) ** -0.5
