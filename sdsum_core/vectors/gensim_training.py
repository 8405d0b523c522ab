"""Training by gensim, on one thread, which makes it repeatable."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sdsum_core.arrays import Ints
from sdsum_core.vectors.corpus import Corpus
from sdsum_core.vectors.embedding import Embedding, epochs_for, whitened

NEGATIVES = 5
WINDOW = 5
_SUBSAMPLING = 1e-4


def word2vec(corpus: Corpus, skip_gram: bool, epochs: int, rate: float) -> Embedding:
    from gensim.models.word2vec import Word2Vec

    trainer = Word2Vec(sg=int(skip_gram), **_settings(corpus, epochs, rate))
    rows = _train(trainer, corpus, tagged=False)
    return whitened(corpus.keys[corpus.embedded()], trainer.wv.vectors[rows], corpus)


def doc2vec(corpus: Corpus, distributed_memory: bool, epochs: int, rate: float) -> tuple[Any, Ints]:
    """Return a trained gensim model, and its row for each word of `corpus.embedded()`."""
    from gensim.models.doc2vec import Doc2Vec

    trainer = Doc2Vec(dm=int(distributed_memory), dm_mean=1, **_settings(corpus, epochs, rate))
    return trainer, _train(trainer, corpus, tagged=True)


def _settings(corpus: Corpus, epochs: int, rate: float) -> dict[str, Any]:
    return {
        "vector_size": corpus.dimensions,
        "epochs": epochs,  # of inference; training may take more
        "alpha": rate,
        "sample": _SUBSAMPLING,
        "negative": NEGATIVES,
        "window": WINDOW,
        "min_count": 1,
        "workers": 1,
    }


def _train(trainer: Any, corpus: Corpus, tagged: bool) -> Ints:
    logging.getLogger("gensim").setLevel(logging.ERROR)
    numbers, names = corpus.embedded(), np.full(len(corpus.keys), "", object)
    names[numbers] = numbers.astype(str)
    text, usual = _Text(corpus, names, tagged), trainer.epochs
    trainer.build_vocab(text)
    trainer.train(text, total_examples=trainer.corpus_count, epochs=epochs_for(corpus, usual))
    trainer.epochs = usual
    return np.array([trainer.wv.key_to_index[name] for name in names[numbers]])


@dataclass(frozen=True)
class _Text:
    """The corpus as gensim reads it, any number of times."""

    corpus: Corpus
    names: Any  # each word's, or "" for one without an embedding
    tagged: bool

    def __iter__(self) -> Iterator[Any]:
        from gensim.models.doc2vec import TaggedDocument

        embedded = self.names.astype(bool)
        for tag, words in enumerate(self.corpus.passages()):
            named = self.names[words[embedded[words]]].tolist()
            yield TaggedDocument(named, [tag]) if self.tagged else named
