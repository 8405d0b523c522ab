"""Distributed memory (Le and Mikolov 2014): a text's vector and a word's neighbours predict the word."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from sdsum_core.arrays import Floats, Ints, owners
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled, int64
from sdsum_core.model import Model
from sdsum_core.vectors.combining import add_rows, times
from sdsum_core.vectors.corpus import Corpus
from sdsum_core.vectors.embedding import quantised
from sdsum_core.vectors.gensim_training import WINDOW, doc2vec
from sdsum_core.vectors.paragraphs import (
    Context,
    OutputLayer,
    descend,
    inferred,
    noise_shares,
    output_layer,
    with_whitening,
)
from sdsum_core.vectors.space import Vectors
from sdsum_core.vectors.whitening import sample_runs

_FITTED_RUNS = 1000
_FITTED_NEGATIVES = 2000


@dataclass(frozen=True)
class Layers(OutputLayer):
    """What DM's inference needs: the output layer, the words' input vectors, and a model of the drift.

    The drift is the part of the negative samples' gradient that the centroids miss. It is estimated as
    `mean context @ drift_slope + drift_base`.
    """

    inputs: Ints
    input_scales: Floats
    drift_slope: Floats
    drift_base: Floats


def learn(corpus: Corpus) -> Layers:
    return with_whitening(layers_of(corpus, *train(corpus)), infer, corpus)


def train(corpus: Corpus) -> tuple[Any, Ints]:
    return doc2vec(corpus, distributed_memory=True, epochs=8, rate=0.03)


def encode(batch: Batch, model: Model) -> Vectors:
    return inferred(batch, model.part("dm", Layers), infer)


def infer(layers: Layers, starts: Ints, rows: Ints) -> Floats:
    logits, contexts, own_shares, _ = _contexts(layers, starts, rows, keep_all=False)
    drift = times(contexts, layers.drift_slope) + layers.drift_base
    centroid_logits = times(contexts, np.ascontiguousarray(layers.centroids.T))
    return descend(layers, starts, rows, Context(logits, centroid_logits, own_shares, drift))


def layers_of(corpus: Corpus, trainer: Any, rows: Ints) -> Layers:
    output, width = output_layer(corpus, trainer, rows), corpus.dimensions
    inputs, input_scales = quantised(trainer.wv.vectors[rows])
    layers = Layers(
        **{field.name: getattr(output, field.name) for field in fields(output)},
        inputs=inputs,
        input_scales=input_scales,
        drift_slope=np.zeros((width, width), np.float32),
        drift_base=np.zeros(width, np.float32),
    )
    with threadpool_limits(1):
        return _with_drift(layers, corpus, trainer.syn1neg[rows], noise_shares(corpus, trainer))


def _with_drift(layers: Layers, corpus: Corpus, outputs: Floats, noise: Floats) -> Layers:
    """Return the layers with the drift fitted, by ridge regression on a sample of texts.

    The negative samples that matter most are words that suit the context, which centroids cannot show.
    """
    from scipy.special import expit
    from sklearn.linear_model import Ridge

    starts, rows = sample_runs(corpus, layers.rows_of(corpus), _FITTED_RUNS)
    _, contexts, _, of_tokens = _contexts(layers, starts, rows, keep_all=True)
    commonest = np.argsort(-noise, kind="stable")
    quantiles = (np.arange(_FITTED_NEGATIVES) + 0.5) / _FITTED_NEGATIVES
    drawn = outputs[commonest[np.searchsorted(np.cumsum(noise[commonest]), quantiles)]]
    pushes = np.vstack([expit(part @ drawn.T) @ drawn for part in np.array_split(of_tokens, 16)])
    pushes *= layers.centroid_weights.sum() / _FITTED_NEGATIVES
    by_centroids = expit(contexts @ layers.centroids.T) * layers.centroid_weights @ layers.centroids
    text = owners(starts)
    fit = Ridge(1.0).fit(contexts[text].astype(float), by_centroids[text] - pushes, layers.survival[rows])
    slope = np.ascontiguousarray(fit.coef_.reshape(layers.drift_slope.shape).T, np.float32)
    return replace(layers, drift_slope=slope, drift_base=fit.intercept_.astype(np.float32))


def _contexts(layers: Layers, starts: Ints, rows: Ints, keep_all: bool) -> tuple[Floats, ...]:
    """Return the tokens' logits, the texts' mean contexts, the texts' own shares, and the tokens' contexts.

    A token's context is the mean of its neighbours' vectors. Without `keep_all`, the last array is scratch.
    """
    texts, width, longest = len(starts) - 1, layers.table.shape[1], np.diff(starts).max(initial=0)
    results = (
        np.zeros(len(rows), np.float32),
        np.zeros((texts, width), np.float32),
        np.zeros(texts, np.float32),
        np.empty((len(rows) if keep_all else longest, width), np.float32),
    )
    words = (layers.inputs, layers.input_scales, layers.table, layers.scales, layers.survival)
    _average_neighbours(results, starts, rows, words, np.empty((longest, width), np.float32), keep_all)
    return results


@compiled
def _average_neighbours(
    results: tuple[Floats, ...],
    starts: Ints,
    rows: Ints,
    words: tuple[Ints, Floats, Ints, Floats, Floats],
    vectors: Floats,
    keep_all: bool,
) -> None:
    logits, contexts, own_shares, of_tokens = results
    inputs, input_scales, outputs, output_scales, survival = words
    tokens, width = np.empty(len(vectors), np.int64), vectors.shape[1]
    chances, weights = np.empty(len(vectors), np.float32), np.empty(len(vectors), np.float32)
    for text in range(len(contexts)):
        size, total = int64(0), np.float32(0)
        for token in range(starts[text], starts[text + 1]):
            word = rows[token]
            if word >= 0:
                scale = input_scales[word]
                for axis in range(width):
                    vectors[size, axis] = np.float32(inputs[word, axis]) * scale
                tokens[size], chances[size] = token, survival[word]
                size, total = size + 1, total + survival[word]
        for i in range(size):
            first, end, own_share = _window(chances, size, i, weights)
            slot, word, weight = tokens[i] if keep_all else i, rows[tokens[i]], chances[i] / total
            for axis in range(width):
                of_tokens[slot, axis] = 0
            add_rows(of_tokens, slot, weights, vectors, first, end)
            logit = np.float32(0)
            for axis in range(width):
                logit += np.float32(outputs[word, axis]) * of_tokens[slot, axis]
                contexts[text, axis] += weight * of_tokens[slot, axis]
            logits[tokens[i]] = logit * output_scales[word]
            own_shares[text] += weight * own_share


@compiled
def _window(chances: Floats, size: int, middle: int, weights: Floats) -> tuple[int, int, np.float32]:
    """Set each neighbour's expected share of a word's context. Return their span, and the text's share.

    gensim draws the window's reach from 1 to `WINDOW`, and counts only words that survived subsampling.
    """
    first, end, count = middle, middle + 1, np.float32(1)
    for direction in (-1, 1):
        other, within_reach = middle + direction, np.float32(1)
        while 0 <= other < size and within_reach > 0:
            weights[other] = chances[other] * within_reach
            count += weights[other]
            within_reach -= chances[other] / np.float32(WINDOW)
            first, end, other = min(first, other), max(end, other + 1), other + direction
    weights[middle] = 0
    for other in range(first, end):
        weights[other] /= count
    return first, end, np.float32(1) / count
