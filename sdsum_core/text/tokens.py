"""Tokens as 64-bit keys in arrays. Stored models hold these keys, so the hash must never change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from sdsum_core.arrays import Ints, offsets, spans
from sdsum_core.compiled import compiled
from sdsum_core.text.folding import Folded, fold_all
from sdsum_core.text.script import COMMON_HAN

OTHER, UNDERSCORE, LETTER, HAN = range(4)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Tokens:
    """Text `t` is `keys[starts[t]:starts[t + 1]]`; a token is `begins:ends` of the folded string."""

    keys: Ints
    starts: Ints
    begins: Ints
    ends: Ints

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def take(self, texts: Ints) -> Tokens:
        starts, positions = spans(self.starts, texts)
        return Tokens(self.keys[positions], starts, self.begins[positions], self.ends[positions])


@cache
def character_kinds() -> Ints:
    kinds = np.zeros(0x110000, np.uint8)
    assigned = np.arange(0x40000, dtype=np.uint32)  # later planes hold no letters
    kinds[: len(assigned)] = np.strings.isalnum(assigned.view("U1")) * LETTER
    kinds[ord("_")] = UNDERSCORE
    kinds[COMMON_HAN.start : COMMON_HAN.stop] = HAN
    return kinds


def units(folded: Folded) -> Tokens:
    """What ROUGE counts by default: each Han character, and each run of other letters and digits."""
    return _tokens(folded, *_unit_spans(folded.codes, character_kinds()))


def words(folded: Folded, pieces: Sequence[str]) -> Tokens:
    """The words among the pieces that a segmenter cut the folded string into."""
    sizes = np.fromiter(map(len, pieces), np.int64, len(pieces))
    return _tokens(folded, *_word_spans(folded.codes, character_kinds(), sizes))


def keys_of(spellings: Sequence[str]) -> Ints:
    """The key that each spelling has as one token."""
    folded = fold_all(spellings)
    starts = folded.starts.astype(np.int32)
    return _span_keys(folded.codes, starts[:-1], starts[1:] - 1)


def bigrams(keys: Ints, starts: Ints) -> tuple[Ints, Ints]:
    """The pairs of neighbours in each text: their keys and their `starts`."""
    pair_starts = offsets(np.maximum(np.diff(starts) - 1, 0))
    return _pair_keys(keys, starts, pair_starts), pair_starts


def _tokens(folded: Folded, begins: Ints, ends: Ints) -> Tokens:
    return Tokens(
        _span_keys(folded.codes, begins, ends),
        np.searchsorted(begins, folded.starts.astype(np.int32)),
        begins,
        ends,
    )


@compiled
def _mix(key: np.uint64, item: np.uint64) -> np.uint64:
    key = (key + item + _MIXER) * _MIXER
    return (key ^ (key >> np.uint64(29))) * _MIXER


@compiled
def _span_keys(codes: Ints, begins: Ints, ends: Ints) -> Ints:
    keys = np.empty(len(begins), np.uint64)
    for token in range(len(begins)):
        key = np.uint64(0)
        for at in range(begins[token], ends[token]):
            key = _mix(key, np.uint64(codes[at]))
        keys[token] = key
    return keys


@compiled
def _pair_keys(keys: Ints, starts: Ints, pair_starts: Ints) -> Ints:
    pairs = np.empty(pair_starts[-1], np.uint64)
    for text in range(len(starts) - 1):
        shift = starts[text] - pair_starts[text]
        for pair in range(pair_starts[text], pair_starts[text + 1]):
            pairs[pair] = _mix(keys[pair + shift] * _MIXER, keys[pair + shift + 1])
    return pairs


@compiled
def sequence_keys(keys: Ints, starts: Ints) -> Ints:
    """One key for each whole sequence of tokens."""
    whole = np.empty(len(starts) - 1, np.uint64)
    for text in range(len(whole)):
        key = np.uint64(0)
        for at in range(starts[text], starts[text + 1]):
            key = _mix(key, keys[at])
        whole[text] = key
    return whole


@compiled
def _unit_spans(codes: Ints, kinds: Ints) -> tuple[Ints, Ints]:
    begins, ends = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
    count, previous = 0, OTHER
    for at in range(len(codes)):
        kind = kinds[codes[at]]
        if kind == LETTER and previous == LETTER:
            ends[count - 1] = at + 1
        elif kind >= LETTER:
            begins[count], ends[count] = at, at + 1
            count += 1
        previous = kind
    return begins[:count], ends[:count]


@compiled
def _word_spans(codes: Ints, kinds: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    begins, ends = np.empty(len(sizes), np.int32), np.empty(len(sizes), np.int32)
    count = at = 0
    for size in sizes:
        begins[count], ends[count] = at, at + size
        count += kinds[codes[at]] != OTHER
        at += size
    return begins[:count], ends[:count]
