"""A recording's words as hashes, alike however a recogniser spells numbers and punctuates.

`text.tokens` keeps numbers apart, as ROUGE must, and needs numba, which ingest otherwise never loads.
Stored finders hold these hashes, so they must never change.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from sdsum_core.arrays import Bools, Ints, offsets, owners
from sdsum_core.text.folding import fold_all
from sdsum_core.text.script import COMMON_HAN

_OTHER, _LETTER, _HAN, _NUMERAL = range(4)
_NUMERALS = "0123456789〇零一二两三四五六七八九十百千万亿"
_STEM_LETTERS = 5
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def mix(keys: Ints, others: Ints | int) -> Ints:
    """Return a 64-bit hash of each pair."""
    mixed = (keys * _MIXER + np.asarray(others, np.uint64)) * _MIXER
    return (mixed ^ (mixed >> np.uint64(29))) * _MIXER


def slots(keys: Ints, size: int) -> Ints:
    """Return each hash's place in a table of this size."""
    return ((keys >> np.uint64(32)) * np.uint64(size) >> np.uint64(32)).astype(np.int32)


@dataclass(frozen=True)
class Units:
    """Han characters, words and numbers. Those of sentence `s` are `starts[s]:starts[s + 1]`."""

    keys: Ints  # every number has the key 0
    stems: Ints
    is_han: Bools
    starts: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        folded = fold_all(texts)
        codes = folded.codes
        classes = _character_classes()[np.minimum(codes, 0xFFFF)]
        before, after = np.roll(classes, 1), np.roll(classes, -1)
        classes[np.isin(codes, list(map(ord, ".,点"))) & (before == _NUMERAL) & (after == _NUMERAL)] = (
            _NUMERAL
        )
        opens = (classes == _HAN) | (classes != np.roll(classes, 1))
        kept = np.flatnonzero(classes != _OTHER)
        codes, classes, begins = codes[kept], classes[kept], np.flatnonzero(opens[kept])
        bounds = np.append(begins, len(kept))
        place = np.arange(len(kept)) - begins[owners(bounds)]
        letters = mix(codes.astype(np.uint64), place) * (classes != _NUMERAL)
        is_plural = (codes == ord("s")) & (place > 2) & np.roll(place == 0, -1)
        keys = np.add.reduceat(letters, begins)
        stems = np.add.reduceat(letters * ((place < _STEM_LETTERS) & ~is_plural), begins)
        return cls(keys, stems, classes[begins] == _HAN, np.searchsorted(kept[begins], folded.starts))

    @cached_property
    def sentence(self) -> Ints:
        """Each unit's sentence."""
        return owners(self.starts)

    @cached_property
    def places(self) -> Ints:
        """The amount of speech before each unit, and in all: 1 for a Han character, 2 for any other unit."""
        return offsets(2 - self.is_han)

    @cached_property
    def edges(self) -> Ints:
        """The amount of speech before each sentence, and in all."""
        return self.places[self.starts]

    @cached_property
    def terms(self) -> tuple[Ints, Ints]:
        """The units that end a term, and the terms' keys. A term is a word's stem or two Han characters."""
        follows_han = np.roll(self.is_han, 1) & (np.diff(self.sentence, prepend=-1) == 0)
        ends = np.flatnonzero(np.where(self.is_han, follows_han, self.keys != 0))
        return ends, mix(self.stems[ends], self.keys[ends - 1] * self.is_han[ends])


@cache
def _character_classes() -> Ints:
    classes = np.strings.isalnum(np.arange(0x10000, dtype=np.uint32).view("U1")).astype(np.uint8) * _LETTER
    classes[COMMON_HAN.start : COMMON_HAN.stop] = _HAN
    classes[list(map(ord, _NUMERALS))] = _NUMERAL
    return classes
