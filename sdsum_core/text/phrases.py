"""Finding listed phrases among the units of many texts, many times faster than a regular expression can."""

from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from sdsum_core.arrays import Ints
from sdsum_core.compiled import compiled
from sdsum_core.text import tokens
from sdsum_core.text.folding import fold_all
from sdsum_core.text.tokens import Tokens

_MULTIPLIER = 0x2545F4914F6CDD1D  # makes one key of a run of units
_SLOT_BITS = 14


class Phrases:
    """Up to 63 groups of phrases. Spaces part a group's phrases, and hyphens the words of one."""

    def __init__(self, *groups: str) -> None:
        self._phrases = [(phrase, 1 << bit) for bit, group in enumerate(groups) for phrase in group.split()]

    def find(self, units: Tokens, reach: int | None = None) -> Ints:
        """Return, for each text, a bit for each group with a phrase that begins in its first `reach` units.

        Where several phrases begin at one place, only the longest counts.
        """
        found = np.zeros(len(units.starts) - 1, np.int64)
        _find(units.keys, units.starts, reach or len(units.keys), *self._table, found)
        return found

    @cached_property
    def _table(self) -> tuple[Ints, Ints, Ints]:
        """A hash table of every phrase and every start of one: slots, then keys and groups from row 1."""
        units, entries = tokens.units(fold_all([phrase for phrase, _ in self._phrases])), {0: 0}
        for (begin, end), (_, group) in zip(pairwise(units.starts), self._phrases, strict=True):
            for key in accumulate(units.keys[begin:end].tolist(), lambda a, b: (a * _MULTIPLIER + b) % 2**64):
                entries.setdefault(key, 0)
            entries[key] |= group
        slots = np.zeros(2**_SLOT_BITS + len(entries), np.uint16)
        for row, key in enumerate(entries):
            slot = key >> (64 - _SLOT_BITS)
            while slots[slot]:
                slot += 1
            slots[slot] = row
        return slots, np.array(list(entries), np.uint64), np.array(list(entries.values()), np.int64)


@compiled
def _find(units: Ints, starts: Ints, reach: int, slots: Ints, keys: Ints, groups: Ints, found: Ints) -> None:
    shift = np.uint64(64 - _SLOT_BITS)
    for sentence in range(len(found)):
        end = starts[sentence + 1]
        for place in range(starts[sentence], min(starts[sentence] + reach, end)):
            if not slots[units[np.uint64(place)] >> shift]:
                continue
            run, longest = np.uint64(0), 0
            for unit in range(place, end):
                run = run * np.uint64(_MULTIPLIER) + units[unit]
                slot = np.int64(run >> shift)
                while slots[slot] and keys[slots[slot]] != run:
                    slot += 1
                if not slots[slot]:
                    break
                longest = groups[slots[slot]] or longest
            found[sentence] |= longest
