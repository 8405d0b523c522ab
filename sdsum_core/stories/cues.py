"""Cue words: linear models of the n-grams that open and close stories, and that mark the other kinds."""

from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Floats, Ints, offsets
from sdsum_core.stories.units import Units, mix, slots

# In order, that a sentence starts a story, ends a segment, is near a story's start, is near a segment's end,
# or is deep inside a story; then that it is of each other kind.
CUES = ("opens", "closes", "introduces", "concludes", "continues", "headlines", "advert", "link")

# The n-grams at a sentence's two ends are told apart by these zones of distance from the end.
_ZONES = np.array([0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4])


@dataclass(frozen=True)
class Ngrams:
    """A sparse matrix with a row for each sentence, and a column for each slot of a hash table."""

    starts: Ints
    slots: Ints
    values: Floats


def ngrams_of(units: Units, table_size: int) -> Ngrams:
    """Return each sentence's n-grams. Those at its ends reach into its neighbours if it is short."""
    keys = np.append(units.keys, np.ones(1, np.uint64))  # the last stands for all beyond the recording
    is_han = np.append(units.is_han, False)

    def placed(hashes: Ints, at: Ints) -> Ints:
        # Each script has half of the table, or Chinese, with far more n-grams, would drown English.
        return slots(hashes, table_size // 2) + is_han[at] * np.int32(table_size // 2)

    ends = []
    for side, (first, step) in enumerate([(units.starts[:-1], 1), (units.starts[1:] - 1, -1)]):
        at = first[:, None] + step * np.arange(len(_ZONES) + 1)
        at[(at < 0) | (at >= len(keys))] = -1
        singles = mix(keys[at[:, :-1]], 1 + _ZONES + 8 * side)
        pairs = mix(singles, keys[at[:, 1:]])
        triple = mix(pairs[:, :1], keys[at[:, 2:3]])
        ends += [placed(singles, at[:, :-1]), placed(pairs, at[:, :-1]), placed(triple, at[:, :1])]
    at_ends = np.hstack(ends)

    everywhere = np.arange(len(units.keys))
    singles = mix(units.keys, 0)
    following = np.where(np.diff(units.sentence, append=-1) == 0, keys[1:], np.uint64(1))
    inside = np.column_stack([placed(singles, everywhere), placed(mix(singles, following), everywhere)])

    sizes = np.diff(units.starts)
    starts = offsets(2 * sizes + at_ends.shape[1])
    is_end = np.zeros(starts[-1], bool)
    is_end[starts[:-1, None] + np.arange(at_ends.shape[1])] = True
    found, values = np.empty(starts[-1], np.int32), np.full(starts[-1], 0.5, np.float32)
    found[is_end], found[~is_end] = at_ends.ravel(), inside.ravel()
    values[~is_end] = np.repeat(4 / np.sqrt(sizes + 8), 2 * sizes)
    return Ngrams(starts, found, values)


@dataclass(frozen=True)
class Cues:
    weights: Ints  # a row of 8-bit weights for each cue
    scales: Floats  # what one step of each row's weights is worth

    @staticmethod
    def rounded(weights: Floats) -> Cues:
        scales = np.maximum(np.abs(weights).max(axis=1), 1e-6) / 127
        return Cues(np.rint(weights / scales[:, None]).astype(np.int8), scales.astype(np.float32))

    def scores(self, units: Units) -> Floats:
        """Return a row for each sentence, with the log odds that its words add to each cue."""
        ngrams = ngrams_of(units, self.weights.shape[1])
        totals = [
            np.add.reduceat(row[ngrams.slots] * ngrams.values, ngrams.starts[:-1]) for row in self.weights
        ]
        return np.column_stack(totals) * self.scales
