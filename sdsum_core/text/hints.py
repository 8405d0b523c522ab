"""A quick first test of which texts may hold a phrase, so that slow patterns are tried on few of them."""

from functools import cached_property

import numpy as np

from sdsum_core.arrays import Bools, Ints
from sdsum_core.text import tokens
from sdsum_core.text.folding import fold_all
from sdsum_core.text.tokens import Tokens


class Hints:
    """Phrases of one or two units each, with commas between them."""

    def __init__(self, phrases: str) -> None:
        self._phrases = phrases.split(",")

    def texts(self, units: Tokens) -> Ints:
        """Return the texts that hold one of the phrases, in order, and by chance a few that do not."""
        alone, first, pairs = self._tables
        slots = _slots(units.keys)
        places = np.flatnonzero(first.take(slots))
        after = slots.take(places + 1, mode="clip")
        places = places[alone[slots[places]] | pairs[_pair_slots(slots[places], after)]]
        return np.unique(np.searchsorted(units.starts, places, side="right") - 1)

    @cached_property
    def _tables(self) -> Bools:
        units = tokens.units(fold_all(self._phrases))
        slots, firsts = _slots(units.keys), units.starts[:-1]
        alone, first, pairs = tables = np.zeros((3, 1 << 16), bool)
        first[slots[firsts]] = alone[slots[firsts[units.lengths == 1]]] = True
        firsts = firsts[units.lengths > 1]
        pairs[_pair_slots(slots[firsts], slots[firsts + 1])] = True
        return tables


def _slots(keys: Ints) -> Ints:
    return (keys >> np.uint64(48)).view(np.int64)


def _pair_slots(firsts: Ints, seconds: Ints) -> Ints:
    return (3 * firsts + seconds) & 0xFFFF
