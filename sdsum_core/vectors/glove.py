"""GloVe (Pennington et al. 2014): word vectors whose products fit the logarithms of co-occurrence counts."""

from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Floats, Ints, offsets, owners
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled, int64
from sdsum_core.model import Model
from sdsum_core.vectors.corpus import Corpus
from sdsum_core.vectors.embedding import Embedding, averaged, epochs_for, whitened
from sdsum_core.vectors.space import Vectors, dot

WINDOW = 10
_MAX_PAIRS = 6_000_000
_FULL_WEIGHT_COUNT = 10.0
_EPOCHS = 15
_RATE = 0.15
_MAX_ERROR = 10.0


class Pairs(NamedTuple):
    words: Ints
    neighbours: Ints
    counts: Floats


def learn(corpus: Corpus) -> Embedding:
    keys = corpus.keys[corpus.embedded()]
    vectors, _ = fitted(cooccurrences(corpus), len(keys), corpus.dimensions, epochs_for(corpus, _EPOCHS))
    return whitened(keys, vectors[: len(keys)] + vectors[len(keys) :], corpus)


def encode(batch: Batch, model: Model) -> Vectors:
    return averaged(batch, model.part("glove", Embedding))


def cooccurrences(corpus: Corpus, max_pairs: int = _MAX_PAIRS) -> Pairs:
    """Return the commonest pairs of nearby words, with counts. Words `d` apart count `1 / d`."""
    numbers = corpus.embedded()
    row_of_word = np.full(len(corpus.keys), -1, np.int32)
    row_of_word[numbers] = np.arange(len(numbers))
    rows = row_of_word[corpus.words]
    rows, passages = rows[rows >= 0], owners(corpus.starts).astype(np.int32)[rows >= 0]
    places, starts = np.argsort(rows, kind="stable"), offsets(corpus.counts[numbers])

    room = min(max_pairs, 2 * WINDOW * len(rows))
    pairs = Pairs(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.float32))
    least = 0.0
    while (found := _count(pairs, rows, passages, places, starts, np.zeros(len(numbers)), least)) > room:
        least = max(1.3 * least, 0.25)
    return Pairs(pairs.words[:found], pairs.neighbours[:found], pairs.counts[:found])


def fitted(pairs: Pairs, words: int, dimensions: int, epochs: int) -> tuple[Floats, Floats]:
    """Return vectors and biases: first those of the words, then those of the same words as neighbours."""
    random = np.random.default_rng(0)
    vectors = (random.random((2 * words, dimensions), np.float32) - 0.5) / dimensions
    biases, squares = np.zeros(2 * words, np.float32), np.ones((2 * words, 2), np.float32)
    order = random.permutation(len(pairs.counts))
    left, right, counts = pairs.words[order], pairs.neighbours[order] + words, pairs.counts[order]
    weights, logarithms = np.minimum(counts / _FULL_WEIGHT_COUNT, 1) ** 0.75, np.log(counts)
    for _ in range(epochs):
        _descend(vectors, biases, squares, left, right, weights, logarithms)
    return vectors, biases


@compiled
def _count(
    pairs: Pairs, rows: Ints, passages: Ints, places: Ints, starts: Ints, counts: Floats, least: float
) -> int:
    """Fill `pairs` with those counted `least` or more. Return how many there are, even if more than fit."""
    met, found = np.empty(len(counts), np.int64), 0
    for word in range(len(counts)):
        distinct = 0
        for place in places[starts[word] : starts[word + 1]]:
            for other in range(max(place - WINDOW, 0), min(place + WINDOW + 1, len(rows))):
                if other != place and passages[other] == passages[place]:
                    if counts[rows[other]] == 0:
                        met[distinct] = rows[other]
                        distinct += 1
                    counts[rows[other]] += 1 / abs(other - place)
        for neighbour in met[:distinct]:
            if found < len(pairs.counts):
                pairs.words[found], pairs.neighbours[found] = word, neighbour
                pairs.counts[found] = counts[neighbour]
            found += counts[neighbour] >= least
            counts[neighbour] = 0
    return found


@compiled
def _descend(
    vectors: Floats,
    biases: Floats,
    squares: Floats,
    left: Ints,
    right: Ints,
    weights: Floats,
    targets: Floats,
) -> None:
    """One pass of AdaGrad, with one sum of squared gradients for each vector, and one for its bias."""
    width = vectors.shape[1]
    for pair in range(len(targets)):
        i, j = int64(left[pair]), int64(right[pair])
        error = dot(vectors, i, vectors, j) + biases[i] + biases[j] - targets[pair]
        gradient = weights[pair] * min(max(error, -_MAX_ERROR), _MAX_ERROR)
        squares[i, 0] += gradient**2 * dot(vectors, j, vectors, j) / width
        squares[j, 0] += gradient**2 * dot(vectors, i, vectors, i) / width
        step_i = np.float32(_RATE * gradient / np.sqrt(squares[i, 0]))
        step_j = np.float32(_RATE * gradient / np.sqrt(squares[j, 0]))
        for axis in range(width):
            x, y = vectors[i, axis], vectors[j, axis]
            vectors[i, axis], vectors[j, axis] = x - step_i * y, y - step_j * x
        for k in (i, j):
            squares[k, 1] += gradient**2
            biases[k] -= _RATE * gradient / np.sqrt(squares[k, 1])
