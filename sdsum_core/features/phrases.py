"""Finding listed phrases among a batch's units, many times faster than a regular expression can."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled
from sdsum_core.text import tokens
from sdsum_core.text.folding import fold_all
from sdsum_core.text.tokens import Tokens

_MULTIPLIER = 0x2545F4914F6CDD1D  # makes one key of a run of units
_SLOT_BITS = 14
_PREFIX = -1.0  # the value of a run that only begins a phrase


def listed(value: float, phrases: str) -> dict[str, float]:
    """Return the same value for each phrase. Spaces part the phrases, and hyphens the words of one."""
    return dict.fromkeys(phrases.split(), value)


@dataclass(frozen=True)
class Phrases:
    """Phrases, each with a value of 0 or more. Where several begin at one place, the longest counts."""

    values: Mapping[str, float]

    def find(self, units: Tokens, reach: int | None = None) -> Floats:
        """Return each sentence's highest value among phrases that begin in its first `reach` units, or 0."""
        found = np.zeros(len(units.starts) - 1)
        _find(units.keys, units.starts, reach or len(units.keys), *self._table, found)
        return found

    @cached_property
    def _table(self) -> tuple[Ints, Ints, Floats]:
        """A hash table of every phrase and every start of one: slots, then keys and values from row 1."""
        units, entries = tokens.units(fold_all(list(self.values))), {0: _PREFIX}
        for (begin, end), value in zip(pairwise(units.starts), self.values.values(), strict=True):
            *starts, whole = accumulate(
                units.keys[begin:end].tolist(), lambda a, b: (a * _MULTIPLIER + b) % 2**64
            )
            entries |= {key: _PREFIX for key in starts if key not in entries} | {whole: value}
        slots = np.zeros(2**_SLOT_BITS + len(entries), np.uint16)
        for row, key in enumerate(entries):
            slot = key >> (64 - _SLOT_BITS)
            while slots[slot]:
                slot += 1
            slots[slot] = row
        return slots, np.array(list(entries), np.uint64), np.array(list(entries.values()), float)


def matching(pattern: re.Pattern[str], batch: Batch, suspects: Bools) -> Bools:
    """Return which of the suspected sentences match the pattern."""
    found = suspects.copy()
    found[suspects] = [bool(pattern.search(line)) for line in lines(batch, suspects)]
    return found


def lines(batch: Batch, wanted: Bools) -> list[str]:
    """Return the folded text of these sentences, each with a line break at both ends."""
    string, starts, rows = batch.folded.string, batch.folded.starts, batch.source_rows[wanted]
    bounds = zip(starts[rows].tolist(), starts[rows + 1].tolist(), strict=True)
    return ["\n" + string[begin:end] for begin, end in bounds]


@compiled
def _find(
    units: Ints, starts: Ints, reach: int, slots: Ints, keys: Ints, values: Floats, found: Floats
) -> None:
    shift = np.uint64(64 - _SLOT_BITS)
    for sentence in range(len(found)):
        end = starts[sentence + 1]
        for place in range(starts[sentence], min(starts[sentence] + reach, end)):
            if not slots[units[np.uint64(place)] >> shift]:
                continue
            run, value = np.uint64(0), 0.0
            for unit in range(place, end):
                run = run * np.uint64(_MULTIPLIER) + units[unit]
                slot = np.int64(run >> shift)
                while slots[slot] and keys[slots[slot]] != run:
                    slot += 1
                if not slots[slot]:
                    break
                value = value if values[slots[slot]] == _PREFIX else values[slots[slot]]
            found[sentence] = max(found[sentence], value)
