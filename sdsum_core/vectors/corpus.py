"""Training text as word numbers, in passages, which is how every vectoriser learns from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from sdsum_core.arrays import Bools, Ints, offsets, sums
from sdsum_core.batch import Batch
from sdsum_core.text.index import short_keys
from sdsum_core.text.script import COMMON_HAN

_PASSAGE_WORDS = 800  # about the length of a long news story
_MIN_COUNT = 3


@dataclass(frozen=True)
class Corpus:
    keys: Ints  # short keys, sorted; a word's number is its place here
    counts: Ints
    words: Ints
    starts: Ints  # of the passages: stories, with long ones cut into equal parts
    is_chinese: Bools  # for each passage
    dimensions: int  # of the embeddings to learn
    embedded_words: int  # how many of the commonest words get an embedding

    @classmethod
    def of(cls, batches: Sequence[Batch], dimensions: int = 128, embedded_words: int = 100_000) -> Self:
        keys = np.unique(np.concatenate([short_keys(batch.terms.keys) for batch in batches]))
        words, sizes, chinese = [], [], []
        for batch in batches:
            numbers = np.searchsorted(keys, short_keys(batch.terms.keys)).astype(np.int32)
            words.append(numbers[batch.terms.of_token])
            lengths = np.diff(batch.words.starts[batch.starts]).tolist()
            parts = [len(p) for n in lengths if n for p in np.array_split(range(n), -(-n // _PASSAGE_WORDS))]
            han = batch.folded.codes[batch.words.begins] >= COMMON_HAN.start
            chinese.append(2 * sums(han, offsets(parts)) > parts)
            sizes += parts
        flat = np.concatenate(words)
        counts = np.bincount(flat, minlength=len(keys))
        return cls(keys, counts, flat, offsets(sizes), np.concatenate(chinese), dimensions, embedded_words)

    def passages(self) -> Iterator[Ints]:
        return (self.words[begin:end] for begin, end in pairwise(self.starts.tolist()))

    def embedded(self) -> Ints:
        """Return the numbers of the words to embed, ascending. A tiny corpus keeps its rare words."""
        commonest = np.argsort(-self.counts, kind="stable")[: self.embedded_words]
        enough = max(int((self.counts >= _MIN_COUNT).sum()), 1000)
        return np.sort(commonest[:enough])
