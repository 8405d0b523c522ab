"""A quick first test of which texts may hold a phrase, so that slow patterns are tried on few of them."""

from functools import cached_property

import numpy as np

from sdsum_core.arrays import Bools, Ints
from sdsum_core.text import tokens
from sdsum_core.text.folding import fold_all
from sdsum_core.text.tokens import Tokens


class Hints:
    """Up to 32 groups of phrases with commas between them. Only a phrase's first two units count."""

    def __init__(self, *groups: str) -> None:
        self._groups = [group.split(",") for group in groups]

    def texts(self, units: Tokens) -> Ints:
        """Return the texts that hold one of the phrases, in order, and by chance a few that do not."""
        return self.find(units)[0]

    def find(self, units: Tokens) -> tuple[Ints, Ints]:
        """Return those texts, and for each a bit for every group that it has a phrase of."""
        opens, alone, pairs = self._tables
        slots = _slots(units.keys)
        places = np.flatnonzero(opens.take(slots))
        firsts, seconds = slots.take(places), slots.take(places + 1, mode="clip")
        groups = alone.take(firsts) | pairs.take(_pair_slots(firsts, seconds))
        texts = np.searchsorted(units.starts, places[groups > 0], side="right") - 1
        runs = np.flatnonzero(np.diff(texts, prepend=-1))
        return texts[runs], np.bitwise_or.reduceat(groups[groups > 0], runs)

    @cached_property
    def _tables(self) -> tuple[Bools, Ints, Ints]:
        units = tokens.units(fold_all([phrase for group in self._groups for phrase in group]))
        bits = np.repeat(1 << np.arange(len(self._groups), dtype=np.uint32), list(map(len, self._groups)))
        slots, single = _slots(units.keys), units.lengths == 1
        firsts, seconds = slots[units.starts[:-1]], slots.take(units.starts[:-1] + 1, mode="clip")
        opens, (alone, pairs) = np.zeros(1 << 16, bool), np.zeros((2, 1 << 16), np.uint32)
        opens[firsts] = True
        np.bitwise_or.at(alone, firsts[single], bits[single])
        np.bitwise_or.at(pairs, _pair_slots(firsts, seconds)[~single], bits[~single])
        return opens, alone, pairs


def _slots(keys: Ints) -> Ints:
    return (keys >> np.uint64(48)).view(np.int64)


def _pair_slots(firsts: Ints, seconds: Ints) -> Ints:
    return (3 * firsts + seconds) & 0xFFFF
