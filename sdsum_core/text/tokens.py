"""Tokens as 64-bit keys in arrays. Stored models hold these keys, so the hash must never change."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from sdsum_core.arrays import Ints, offsets, spans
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
    def at(cls, folded: Folded, begins: Ints, ends: Ints) -> Self:
        starts = np.searchsorted(begins, folded.starts.astype(np.int32))
        return cls(span_keys(folded.codes, begins, ends), starts, begins, ends)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def take(self, texts: Ints) -> Tokens:
        starts, places = spans(self.starts, texts)
        return Tokens(self.keys.take(places), starts, self.begins.take(places), self.ends.take(places))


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
    kinds = character_kinds().take(folded.codes)
    letter = kinds == LETTER
    inside, continues = kinds >= LETTER, letter & np.roll(letter, 1)
    begins = np.flatnonzero(inside & ~continues).astype(np.int32)
    return Tokens.at(folded, begins, np.flatnonzero(inside & ~np.roll(continues, -1)).astype(np.int32) + 1)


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
