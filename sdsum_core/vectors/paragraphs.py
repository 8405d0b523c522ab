"""Paragraph vectors (Le and Mikolov 2014), inferred without sampling: what DBOW and DM share.

gensim infers by random steps. This follows the expectation of those steps: each word counts by its
chance of surviving subsampling, and a few centroids stand in for the negative samples.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled, int64
from sdsum_core.vectors import whitening
from sdsum_core.vectors.combining import add_rows, norms, story_sums, times
from sdsum_core.vectors.corpus import Corpus
from sdsum_core.vectors.embedding import Embedding, quantised
from sdsum_core.vectors.space import Vectors, dense_vectors, dot

_CENTROIDS = 8
_STEPS = 3
_TINY = np.float32(1e-20)


@dataclass(frozen=True)
class OutputLayer(Embedding):
    """What inference needs of a trained Doc2Vec: the vectors by which a paragraph predicts its words."""

    survival: Floats  # each word's chance of surviving subsampling
    centroids: Floats
    centroid_weights: Floats  # negative samples a word
    duration: float  # the learning rate, summed over gensim's epochs
    centre: Floats  # of inferred sentences, once they are unit vectors
    whitening: Floats


# Gives texts' vectors, from their `starts` and their words' rows in the layer (-1 for an unknown word).
type Inference[Layer: OutputLayer] = Callable[[Layer, Ints, Ints], Floats]


class Context(NamedTuple):
    """What the neighbouring words add to each prediction. In DBOW they add nothing."""

    word_logits: Floats  # each token's
    centroid_logits: Floats  # texts by centroids
    own_shares: Floats  # each text's vector's share in what predicts its words
    drift: Floats  # texts by dimensions, or by none: the push on a word that the centroids miss


def noise_shares(corpus: Corpus, trainer: Any) -> Floats:
    """Return each embedded word's chance of being drawn as a negative sample."""
    noise = corpus.counts[corpus.embedded()] ** trainer.ns_exponent
    return noise / noise.sum()


def output_layer(corpus: Corpus, trainer: Any, rows: Ints) -> OutputLayer:
    """Return the output layer of a trained gensim model, without whitening."""
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    outputs, noise = trainer.syn1neg[rows], noise_shares(corpus, trainer)
    clusters = KMeans(min(_CENTROIDS, len(np.unique(outputs[:1000], axis=0))), n_init=1, random_state=0)
    with threadpool_limits(1):
        clusters.fit(outputs, sample_weight=noise)
    shares = np.bincount(clusters.labels_, noise, clusters.n_clusters)
    return OutputLayer(
        corpus.keys[corpus.embedded()],
        *quantised(outputs),
        survival=(trainer.wv.expandos["sample_int"][rows] / 2**32).astype(np.float32),
        centroids=clusters.cluster_centers_.astype(np.float32),
        centroid_weights=(trainer.negative * shares).astype(np.float32),
        duration=trainer.epochs * (trainer.alpha + trainer.min_alpha) / 2,
        centre=np.zeros(corpus.dimensions, np.float32),
        whitening=np.eye(corpus.dimensions, dtype=np.float32),
    )


def with_whitening[Layer: OutputLayer](layer: Layer, infer: Inference[Layer], corpus: Corpus) -> Layer:
    samples = infer(layer, *whitening.sample_runs(corpus, layer.rows_of(corpus)))
    centre, matrix = whitening.fit(samples / (norms(samples)[:, None] + _TINY))
    return replace(layer, centre=centre, whitening=matrix)


def inferred[Layer: OutputLayer](batch: Batch, layer: Layer, infer: Inference[Layer]) -> Vectors:
    """Return the sentences' inferred vectors. A story's is their mean by length, which does as well."""
    sentences = infer(layer, batch.words.starts, layer.index.rows(batch.words.keys))
    sentences -= norms(sentences)[:, None] * layer.centre
    sentences = times(sentences, layer.whitening)
    stories = story_sums(sentences, batch.words.lengths / (norms(sentences) + _TINY), batch.starts)
    return dense_vectors(batch.starts, sentences, stories)


def descend(layer: OutputLayer, starts: Ints, rows: Ints, context: Context) -> Floats:
    """Return each text's vector after gradient descent from zero for the layer's duration."""
    vectors = np.zeros((len(starts) - 1, layer.table.shape[1]), np.float32)
    outputs = np.empty((len(layer.centroids) + np.diff(starts).max(initial=0), vectors.shape[1]), np.float32)
    outputs[: len(layer.centroids)] = layer.centroids
    words = (layer.table, layer.scales, layer.survival)
    _descend(vectors, starts, rows, words, context, outputs, layer.centroid_weights, layer.duration / _STEPS)
    return vectors


@compiled
def sigmoid(logit: np.float32) -> np.float32:
    """Return the logistic function to within 0.002. `exp` would keep loops from vectorising."""
    x = min(max(logit, np.float32(-6)), np.float32(6))
    slope = (np.float32(0.2483) + np.float32(0.00303) * x * x) / (np.float32(1) + np.float32(0.0917) * x * x)
    return np.float32(0.5) + slope * x


@compiled
def _descend(
    vectors: Floats,
    starts: Ints,
    rows: Ints,
    words: tuple[Ints, Floats, Floats],
    context: Context,
    outputs: Floats,  # the centroids, with room after them for a text's words
    centroid_weights: Floats,
    interval: float,
) -> None:
    table, scales, survival = words
    word_logits, centroid_logits, own_shares, drift = context
    negatives, width = len(centroid_weights), vectors.shape[1]
    scratch, gradient = np.empty((5, len(outputs)), np.float32), np.empty((1, width), np.float32)
    weights, logits, pulls, stiffness, slopes = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for text in range(len(vectors)):
        size, total = negatives, np.float32(0)
        for token in range(starts[text], starts[text + 1]):
            word = rows[token]
            if word >= 0:
                scale = scales[word]
                for axis in range(width):
                    outputs[size, axis] = np.float32(table[word, axis]) * scale
                weights[size], logits[size] = survival[word], word_logits[token]
                size, total = size + 1, total + survival[word]
        for k in range(negatives):
            weights[k], logits[k] = total * centroid_weights[k], centroid_logits[text, k]

        for _ in range(_STEPS if total > 0 else 0):
            for k in range(size):
                chance = sigmoid(logits[k])
                pulls[k] = weights[k] * (np.float32(k >= negatives) - chance)
                stiffness[k] = weights[k] * chance * (np.float32(1) - chance)
            for axis in range(width):
                gradient[0, axis] = 0
            for axis in range(drift.shape[1]):
                gradient[0, axis] = total * drift[text, axis]
            add_rows(gradient, int64(0), pulls, outputs, int64(0), size)
            for k in range(size):
                slopes[k] = dot(outputs, k, gradient, int64(0))
            curvature = np.float32(0)
            for k in range(size):
                curvature += stiffness[k] * slopes[k] * slopes[k]
            # The step that is exact where the loss is a parabola, so a long text cannot overshoot.
            square = dot(gradient, int64(0), gradient, int64(0))
            rate = own_shares[text] * curvature / (square + _TINY) + _TINY
            step = np.float32(-np.expm1(-rate * interval) / rate)
            shift = step * own_shares[text]
            for k in range(size):
                logits[k] += shift * slopes[k]
            for axis in range(width):
                vectors[text, axis] += step * gradient[0, axis]
