"""Centring and whitening. Raw embeddings share a few strong directions, which make sentences look alike."""

import numpy as np
from threadpoolctl import threadpool_limits

from sdsum_core.arrays import Floats, Ints, offsets
from sdsum_core.vectors.corpus import Corpus

_RUN_WORDS = np.arange(4, 44)  # the lengths of sentences
_RUNS = 20_000


def sample_runs(corpus: Corpus, row_of_word: Ints, limit: int = _RUNS) -> tuple[Ints, Ints]:
    """Return the `starts` and rows of sentence-sized samples of the corpus, without unknown words."""
    count = int(np.clip(len(corpus.words) // _RUN_WORDS.mean(), 1, limit))
    sizes = np.minimum(np.resize(_RUN_WORDS, count), len(corpus.words))
    firsts = np.arange(count) * (len(corpus.words) - sizes) // count
    places = np.arange(sizes.max())
    within = places < sizes[:, None]
    rows = np.where(within, row_of_word[corpus.words[firsts[:, None] + places * within]], -1)
    known = (rows >= 0).sum(1)
    return offsets(known[known > 0]), rows[rows >= 0]


def fit(samples: Floats) -> tuple[Floats, Floats]:
    """Return the centre and matrix that give `(sample - centre) @ matrix` equal variance on all axes.

    A prior of one sample along each axis keeps a small corpus from changing the vectors much.
    """
    samples, width = samples.astype(float), samples.shape[1]
    centre = samples.sum(0) / (len(samples) + width)
    prior = max(float((samples**2).sum()) / max(len(samples), 1), 1e-30) * np.eye(width)
    with threadpool_limits(1):  # BLAS rounds differently on other numbers of threads
        variances, axes = np.linalg.eigh((samples - centre).T @ (samples - centre) + prior)
        matrix = axes * np.sqrt(variances.mean() / variances) @ axes.T
    return centre.astype(np.float32), matrix.astype(np.float32)
