"""TF-IDF vectors, and the vocabulary that they need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.batch import Batch
from sdsum_core.model import Model
from sdsum_core.text.index import KeyIndex
from sdsum_core.vectors.corpus import Corpus
from sdsum_core.vectors.space import Vectors, sparse_vectors

_MAX_WORDS = 60_000
_UNSEEN_PASSAGES = 20  # keeps the rates of a handful of passages from looking certain


@dataclass(frozen=True)
class Vocabulary:
    keys: Ints
    idf: Floats  # with one more at the end, for words that are not here

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    def idf_of(self, keys: Ints) -> Floats:
        return self.idf[self._index.rows(keys)].astype(float)


def learn(corpus: Corpus) -> Vocabulary:
    """Return the commonest words' IDF. Each is taken in the word's own language, or "the" would be rare."""
    holders = np.zeros((2, len(corpus.keys)))
    for chinese, words in zip(corpus.is_chinese.tolist(), corpus.passages(), strict=True):
        holders[int(chinese), words] += 1
    passages = np.bincount(corpus.is_chinese, minlength=2) + _UNSEEN_PASSAGES
    rates = (holders / passages[:, None]).max(0)
    kept = np.sort(np.argsort(-rates, kind="stable")[:_MAX_WORDS])
    idf = -np.log(np.append(rates[kept], rates[kept].min()))
    return Vocabulary(corpus.keys[kept], idf.astype(np.float16))


def encode(batch: Batch, model: Model) -> Vectors:
    return weighted(batch, model.part("tfidf", Vocabulary).idf_of(batch.terms.keys))


def weighted(batch: Batch, idf: Floats) -> Vectors:
    terms = batch.terms
    return sparse_vectors(batch.starts, terms, terms.bags.counts * idf[terms.bags.terms], terms.counts * idf)
