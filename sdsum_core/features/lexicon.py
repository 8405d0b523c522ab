"""For each word or bigram: how many training stories held it, and how many of their references did."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, sums
from sdsum_core.text.index import KeyIndex, short_keys
from sdsum_core.text.terms import Terms

# The columns of a look-up, all logarithms.
ODDS = 0  # how much more often references held the term than other terms of the same stories
SUPPORT = 1  # in how many stories that was counted
STORY_RATE = 2  # how much of those stories their references held: little, if they were headlines

_PRIOR = 1.0  # references' worth of belief that a term is like any other
_USUAL_RATE = 0.08
_RATE_STEPS = 1024


@dataclass(frozen=True)
class Lexicon:
    """Counts by key. Each array of counts ends with an extra 0, for keys that are not listed."""

    keys: Ints
    held: Ints  # in how many stories
    taken: Ints  # in how many of those the reference had it too
    expected: Floats  # how many that would be for any term of those stories; a headline takes up few
    least_held: int  # rarer keys were left out

    @classmethod
    def of(cls, batches: Iterable[tuple[Terms, Bools]], most: int) -> Self:
        """Count stories' terms, each marked if its story's references hold it. Keep the `most` commonest."""
        packed = np.concatenate(
            [
                short_keys(t.keys).astype(np.int64) << 16 | _rates(t, taken) << 1 | taken
                for t, taken in batches
            ]
        )
        packed.sort()
        firsts = np.flatnonzero(np.diff(packed >> 16, prepend=-1))
        held = np.diff(firsts, append=len(packed))
        least = 2 if len(held) <= most else max(2, int(np.sort(held)[-most]) + 1)
        kept = held >= least
        taken, expected = (
            np.add.reduceat(column, firsts)[kept] for column in (packed & 1, packed >> 1 & 0x7FFF)
        )
        return cls(
            (packed[firsts[kept]] >> 16).astype(np.uint32),
            np.append(held[kept], 0).astype(np.uint16),
            np.append(taken, 0).astype(np.uint16),
            np.append(expected / _RATE_STEPS, 0).astype(np.float16),
            least,
        )

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    @cached_property
    def _table(self) -> Floats:
        """The priors, padded to four columns, since numpy copies rows of 16 bytes three times as fast."""
        return np.pad(_priors(self.held, self.taken, self.expected.astype(np.float32)), ((0, 0), (0, 1)))

    def look_up(self, keys: Ints) -> Floats:
        """Return a row for each key, with the columns `ODDS`, `SUPPORT` and `STORY_RATE`."""
        return self._table.take(self._index.rows(keys), axis=0)[:, :3]

    def look_up_without(self, terms: Terms, counted: Bools, taken: Bools) -> Floats:
        """Return what `look_up` would if the `counted` stories had been left out, each for its own terms."""
        rows, own = self._index.rows(terms.keys), counted[terms.story]
        held = self.held[rows].astype(np.int64) - own
        known = held >= self.least_held
        others_taken = np.maximum(self.taken[rows].astype(np.int64) - (own & taken), 0)
        expected = np.maximum(self.expected[rows] - own * _rates(terms, taken) / _RATE_STEPS, 0)
        return _priors(held * known, others_taken * known, expected * known)


def _rates(terms: Terms, taken: Bools) -> Ints:
    """Return, for each term, the share of its story's terms that references hold, in 1024ths."""
    shares = sums(taken, terms.starts) / np.maximum(np.diff(terms.starts), 1)
    return np.rint(shares * _RATE_STEPS).astype(np.int64)[terms.story]


def _priors(held: Ints, taken: Ints, expected: Floats) -> Floats:
    odds = np.log((taken + _PRIOR) / (expected + _PRIOR))
    usual = np.log((expected + _PRIOR) / (held * _USUAL_RATE + _PRIOR))
    return np.stack([odds, np.log1p(held.astype(float)), usual], axis=1).astype(np.float32)
