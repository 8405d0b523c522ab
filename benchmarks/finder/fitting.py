"""Fits the finder's topics and its network."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.utils.extmath import randomized_svd

from sdsum_core.arrays import Bools, Floats, Ints, offsets, owners
from sdsum_core.stories.network import DILATIONS, Network, rectified, shifted
from sdsum_core.stories.segments import KINDS
from sdsum_core.stories.topics import Topics, short_keys
from sdsum_core.stories.units import Units

TOPIC_DIMENSIONS = 64
_BATCH = 1500  # sentences, in whole recordings
_DROPOUT = 0.25


def fit_topics(languages: Sequence[tuple[list[str], int, int]]) -> Topics:
    """Return the terms' rarity and vectors, given each language's stories and how many terms get each."""
    keys, rarities, rows, vectors = [], [], [], [np.zeros((1, TOPIC_DIMENSIONS), np.int8)]
    for stories, with_rarity, with_vector in languages:
        units = Units.of(stories)
        ends, terms = units.terms
        terms, column = np.unique(short_keys(terms), return_inverse=True)
        counts = sparse.csr_array((np.ones(len(ends), np.float32), (units.sentence[ends], column)))
        common = np.argsort(-np.bincount(counts.indices), kind="stable")[:with_rarity]
        counts = counts[:, common]
        frequency = np.bincount(counts.indices)
        idf = np.log(len(stories) / frequency)
        keys.append(terms[common])
        rarities.append(255 * np.minimum(idf / np.log(len(stories) / 5), 1))

        # Terms that recur within their stories are the topical ones.
        recurring = np.bincount(counts.indices, counts.data > 1)
        chosen = np.argsort(-(recurring + 0.05 * frequency) * (idf > 1.2), kind="stable")[:with_vector]
        rows.append(np.zeros(len(common), np.uint16))
        rows[-1][chosen] = sum(map(len, vectors)) + np.arange(len(chosen))
        vectors.append(_term_vectors(counts[:, chosen], idf[chosen].astype(np.float32)))
    # A Latin word in Chinese text is as common as the first language has it.
    distinct, at = np.unique(np.concatenate(keys), return_index=True)
    return Topics(
        distinct, np.concatenate(rarities)[at].astype(np.uint8), np.concatenate(rows)[at], np.vstack(vectors)
    )


def _term_vectors(counts: sparse.csr_array, idf: Floats) -> Ints:
    matrix = counts.log1p() * idf
    matrix = (matrix / (np.sqrt((matrix * matrix).sum(1))[:, None] + 1)).tocsr()
    _, strengths, axes = randomized_svd(matrix, TOPIC_DIMENSIONS + 1, n_iter=3, random_state=0)
    vectors = axes[1:].T * np.sqrt(strengths[1:])  # the first axis is what all stories share
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors *= idf[:, None] / (lengths + np.median(lengths))
    return np.rint(vectors * 127 / np.quantile(np.abs(vectors), 0.9995)).clip(-127, 127).astype(np.int8)


class Example(NamedTuple):
    inputs: Floats
    opens: Bools
    kinds: Ints


def fit_network(
    examples: Sequence[Example],
    seed: int,
    passes: int = 11,
    width: int = 64,
    noise: float = 0.15,
    decay: float = 0.4,
) -> Network:
    """Return a network trained by AdamW, with dropout and with noise on its inputs."""
    random = np.random.default_rng(seed)
    inputs = examples[0].inputs.shape[1]
    mean = np.concatenate([example.inputs[::7] for example in examples]).mean(0)

    def drawn(scale: float, *shape: int) -> Floats:
        return (random.standard_normal(shape) * scale / np.sqrt(shape[-2])).astype(np.float32)

    network = Network(
        drawn(1.5, inputs + 1, width),
        drawn(0.4, len(DILATIONS), 3 * width + 1, width),
        drawn(0.3, width + 1, 1 + len(KINDS)),
    )
    network.exit[-1, :2] = -3, 3
    weights = [network.entry, network.layers, network.exit]
    means, squares = ([np.zeros_like(matrix) for matrix in weights] for _ in range(2))
    batches = [batch for _ in range(passes) for batch in _batches(examples, random)]
    # Slices of these stand in for fresh draws, which would take as long as the training.
    jitter = random.standard_normal((1 << 15, inputs), np.float32) * noise
    masks = (random.random((1 << 15, width)) >= _DROPOUT) / np.float32(1 - _DROPOUT)

    def some(table: Floats, count: int) -> Floats:
        return table[random.integers(len(table) - count) :][:count]

    def thinned(values: Floats) -> Floats:
        return rectified(values) * some(masks, len(values))

    for step, batch in enumerate(batches, 1):
        rows = np.concatenate([example.inputs for example in batch]) - mean
        rows += some(jitter, len(rows))
        rate = 0.006 * min(step / 50, 1.02 - step / len(batches))
        for matrix, gradient, first, second in zip(
            weights, _gradients(network, rows, batch, thinned), means, squares, strict=True
        ):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            matrix *= 1 - rate * decay
            matrix -= rate * first / (np.sqrt(second / (1 - 0.99**step)) + 1e-6)
    network.entry[-1] -= mean @ network.entry[:-1]
    return network


def _batches(examples: Sequence[Example], random: np.random.Generator) -> list[list[Example]]:
    order = random.permutation(len(examples))
    batch_of = np.cumsum([len(examples[number].opens) for number in order]) // _BATCH
    return [
        [examples[n] for n in numbers] for numbers in np.split(order, np.flatnonzero(np.diff(batch_of)) + 1)
    ]


def _gradients(
    network: Network, rows: Floats, batch: Sequence[Example], thinned: Callable[[Floats], Floats]
) -> list[Floats]:
    """Return the gradients of the cross-entropy of boundaries and kinds, for the entry, layers and exit."""
    starts = offsets([len(example.opens) for example in batch])
    recording, trace = owners(starts), []
    outputs = network.run(rows, recording, trace, thinned)
    errors = np.column_stack([expit(outputs[:, 0]), softmax(outputs[:, 1:], axis=1)])
    errors[:, 0] -= np.concatenate([example.opens for example in batch])
    errors[np.arange(len(rows)), 1 + np.concatenate([example.kinds for example in batch])] -= 1
    errors[starts[:-1], 0] = 0  # a recording's start is no boundary to find
    errors[:, 1:] *= 0.3
    errors /= _BATCH

    def of_matrix(inputs: Floats, back: Floats) -> Floats:
        return np.vstack([inputs.T @ back, back.sum(0)])

    of_exit, back = of_matrix(trace.pop(), errors), errors @ network.exit[:-1].T
    of_layers = []
    for layer, dilation in zip(network.layers[::-1], DILATIONS[::-1], strict=True):
        active, around = back * (trace.pop() > 0) / (1 - _DROPOUT), trace.pop()
        of_layers.append(of_matrix(around, active))
        earlier, own, later = (active @ part.T for part in np.split(layer[:-1], 3))
        back += own + shifted(earlier, recording, -dilation) + shifted(later, recording, dilation)
    first_state = np.split(around, 3, axis=1)[1]
    return [of_matrix(rows, back * (first_state > 0) / (1 - _DROPOUT)), np.array(of_layers[::-1]), of_exit]
