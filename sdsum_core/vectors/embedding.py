"""Word vectors stored in one byte per number, and sentence vectors as the mean of their words'."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from sdsum_core.arrays import Floats, Ints
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled
from sdsum_core.text.index import KeyIndex
from sdsum_core.vectors import whitening
from sdsum_core.vectors.combining import story_sums
from sdsum_core.vectors.corpus import Corpus
from sdsum_core.vectors.space import Vectors, dense_vectors


@dataclass(frozen=True)
class Embedding:
    """Word `keys[w]` has the vector `table[w] * scales[w]`."""

    keys: Ints
    table: Ints
    scales: Floats

    @cached_property
    def index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    def rows_of(self, corpus: Corpus) -> Ints:
        """Return the row of each of the corpus's words, or -1."""
        return self.index.rows(corpus.keys.astype(np.uint64) << np.uint64(32))

    def sums(self, starts: Ints, rows: Ints) -> Floats:
        """Return the sum of each text's word vectors. A row of -1 adds nothing."""
        totals = np.zeros((len(starts) - 1, self.table.shape[1]), np.float32)
        _add_words(totals, starts, rows, self.table, self.scales)
        return totals


def epochs_for(corpus: Corpus, usual: int) -> int:
    """Return how many passes to train for: up to four times the usual, for a small corpus."""
    return int(np.clip(usual * 1_000_000 // len(corpus.words), usual, 4 * usual))


def quantised(vectors: Floats) -> tuple[Ints, Floats]:
    """Return the vectors as signed bytes, and the scale that restores each row."""
    scales = (np.maximum(np.abs(vectors).max(1), 1e-30) / 127).astype(np.float32)
    return np.rint(vectors / scales[:, None]).astype(np.int8), scales


def whitened(keys: Ints, vectors: Floats, corpus: Corpus) -> Embedding:
    """Return these word vectors, transformed so that the corpus's sentence vectors come out whitened."""
    raw = Embedding(keys, *quantised(vectors))
    starts, rows = whitening.sample_runs(corpus, raw.rows_of(corpus))
    centre, matrix = whitening.fit(raw.sums(starts, rows) / np.diff(starts)[:, None])
    with threadpool_limits(1):
        return Embedding(keys, *quantised((vectors - centre) @ matrix))


def averaged(batch: Batch, embedding: Embedding) -> Vectors:
    """Return each sentence's mean word vector, scaled to length 1 (Chen et al. 2015, equation 10)."""
    sentences = embedding.sums(batch.words.starts, embedding.index.rows(batch.words.keys))
    return dense_vectors(
        batch.starts, sentences, story_sums(sentences, np.ones(len(sentences)), batch.starts)
    )


@compiled
def _add_words(totals: Floats, starts: Ints, rows: Ints, table: Ints, scales: Floats) -> None:
    for text in range(len(totals)):
        for token in range(starts[text], starts[text + 1]):
            word = rows[token]
            if word >= 0:
                scale = scales[word]
                for axis in range(table.shape[1]):
                    totals[text, axis] += np.float32(table[word, axis]) * scale
