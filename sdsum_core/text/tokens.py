"""Tokens as 64-bit keys in arrays. Stored models hold these keys, so the hash must never change."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from sdsum_core.arrays import Bools, Ints, following, offsets
from sdsum_core.compiled import compiled
from sdsum_core.text.folding import Folded, fold_all
from sdsum_core.text.script import COMMON_HAN

OTHER, ACCENT, UNDERSCORE, LETTER, HAN = range(5)  # the kinds of character
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Tokens:
    """Text `t` is `keys[starts[t]:starts[t + 1]]`; a token is `begins:ends` of the folded string."""

    keys: Ints
    starts: Ints
    begins: Ints
    ends: Ints

    @classmethod
    def of(cls, folded: Folded, continues: Bools, joining: Sequence[int], least: int) -> Self:
        """Return the pieces of the text that open with a character of the kind `least` or a later one.

        A character is in one piece with the one before if it `continues`, or both are of `joining` kinds.
        """
        starts, rule = np.empty(len(folded.starts), np.int64), (sum(1 << kind for kind in joining), least)
        keys = np.empty(len(continues), np.uint64)
        begins, ends = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
        _cut(folded.codes, folded.starts, continues, character_kinds(), *rule, starts, keys, begins, ends)
        for column in (keys, begins, ends):  # without a copy
            column.resize(starts[-1], refcheck=False)
        return cls(keys, starts, begins, ends)

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def take(self, texts: Ints) -> Tokens:
        # Neighbours are copied in one piece, since as a rule only a few texts are left out.
        is_first = np.diff(texts, prepend=-2) != 1
        firsts, lasts = texts[is_first], texts[following(is_first)]
        runs = [
            slice(0),
            *map(slice, self.starts[firsts].tolist(), self.starts[lasts + 1].tolist(), strict=True),
        ]
        keys, begins, ends = (
            np.concatenate([column[run] for run in runs]) for column in (self.keys, self.begins, self.ends)
        )
        return Tokens(keys, offsets(self.lengths[texts]), begins, ends)


@cache
def character_kinds() -> Ints:
    """Return the kind of every code point."""
    kinds = np.zeros(0x110000, np.uint8)
    assigned = np.arange(0x40000, dtype=np.uint32)  # later planes hold no letters
    kinds[: len(assigned)] = np.strings.isalnum(assigned.view("U1")) * LETTER
    # Nearly all the accents and vowel signs in use lie this early.
    kinds[[code for code in range(0x300, 0x1800) if unicodedata.category(chr(code))[0] == "M"]] = ACCENT
    kinds[ord("_")] = UNDERSCORE
    kinds[COMMON_HAN.start : COMMON_HAN.stop] = HAN
    return kinds


def units(folded: Folded) -> Tokens:
    """Return what ROUGE counts by default: each Han character, and each run of other letters and digits."""
    return Tokens.of(folded, np.zeros(len(folded.codes), bool), [LETTER], LETTER)


def keys_of(spellings: Sequence[str]) -> Ints:
    """Return the key that each spelling has as one token."""
    folded = fold_all(spellings)
    starts = folded.starts.astype(np.int32)
    return span_keys(folded.codes, starts[:-1], starts[1:] - 1)


def bigrams(keys: Ints, starts: Ints) -> tuple[Ints, Ints]:
    """Return the keys of the pairs of neighbours in each text, and their `starts`."""
    pair_starts = offsets(np.maximum(np.diff(starts) - 1, 0))
    return _bigram_keys(keys, starts, pair_starts), pair_starts


def pair_keys(firsts: Ints, seconds: Ints) -> Ints:
    """Return the key that `bigrams` gives each of these pairs."""
    return bigrams(np.stack([firsts, seconds], axis=1).ravel(), 2 * np.arange(len(firsts) + 1))[0]


def sequence_keys(keys: Ints, starts: Ints) -> Ints:
    """Return one key for each whole sequence of tokens."""
    return span_keys(keys, starts[:-1], starts[1:])


@compiled
def _mix(key: np.uint64, item: np.uint64) -> np.uint64:
    key = (key + item + _MIXER) * _MIXER
    return (key ^ (key >> np.uint64(29))) * _MIXER


@compiled
def _cut(
    codes: Ints,
    line_starts: Ints,
    continues: Bools,
    kinds: Ints,
    joining: int,
    least: int,
    starts: Ints,
    keys: Ints,
    begins: Ints,
    ends: Ints,
) -> None:
    # Every piece is written, which is faster than to ask; the next overwrites one that is not kept.
    key = count = begin = is_kept = joined = starts[0] = np.uint64(0)
    for line in range(len(starts) - 1):
        for at in range(np.uint64(line_starts[line]), np.uint64(line_starts[line + 1])):
            kind = kinds[codes[at]]
            joins = np.uint64(joining >> kind & 1)
            goes_on, joined = joins & joined | np.uint64(continues[at]), joins
            opens = goes_on ^ np.uint64(1)
            count += is_kept & opens
            is_kept = is_kept & goes_on | np.uint64(kind >= least) & opens
            begin, key = max(begin, at * opens), _mix(key & -goes_on, np.uint64(codes[at]))
            keys[count], begins[count], ends[count] = key, begin, at + np.uint64(1)
        starts[line + 1] = count + is_kept


@compiled
def span_keys(items: Ints, begins: Ints, ends: Ints) -> Ints:
    """Return a key for each span of code points, or of other keys."""
    keys = np.empty(len(begins), np.uint64)
    for token in range(len(begins)):
        key = np.uint64(0)
        for at in range(np.uint64(begins[token]), np.uint64(ends[token])):
            key = _mix(key, np.uint64(items[at]))
        keys[token] = key
    return keys


@compiled
def _bigram_keys(keys: Ints, starts: Ints, pair_starts: Ints) -> Ints:
    pairs = np.empty(pair_starts[-1], np.uint64)
    for text in range(len(starts) - 1):
        shift = starts[text] - pair_starts[text]
        for pair in range(pair_starts[text], pair_starts[text + 1]):
            pairs[pair] = _mix(keys[pair + shift] * _MIXER, keys[pair + shift + 1])
    return pairs
