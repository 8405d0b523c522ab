"""How likely a sentence is to open a story, from its words alone.

A story's first sentence cannot lean on an earlier one, so its words teach what stands alone, with no labels.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sdsum_core.arrays import Floats, Ints, offsets, sums
from sdsum_core.batch import Batch
from sdsum_core.text.tokens import Tokens

_BITS = 17  # words are hashed to this many bits
_OPENING_WORDS = 3  # each of these places has its own weight for a word
_RIVALS = 3  # later sentences that each story's first is compared with
_LEAST_STORIES = 500
_RIDGE = 3.0


def opener_chances(weights: Floats, words: Tokens) -> Floats:
    """Return each sentence's probability of being a story's first, at even odds; 1 without weights."""
    if not len(weights):
        return np.ones(len(words.lengths))
    anywhere, opening = _slots(words)
    logits = sums(weights.take(anywhere), words.starts) / np.sqrt(words.lengths) + weights[-1]
    return 1 / (1 + np.exp(-logits - sum(weights[slots] for slots in opening)))


def learn(batches: Sequence[Batch]) -> Floats:
    """Return a weight for each hashed word and then a bias, or no weights if the stories are too few."""
    from scipy import sparse
    from scipy.optimize import minimize
    from scipy.special import expit

    random, firsts, others = np.random.default_rng(0), [], []
    for batch in batches:
        stories = np.flatnonzero(np.diff(batch.starts) > 1).repeat(_RIVALS)
        begins, ends = batch.starts[stories], batch.starts[stories + 1]
        firsts.append(_matrix(batch.words.take(begins)))
        others.append(_matrix(batch.words.take(random.integers(begins + 1, ends))))
    first, other = sparse.vstack(firsts), sparse.vstack(others)
    if first.shape[0] < _LEAST_STORIES * _RIVALS:
        return np.zeros(0, np.float32)
    # Each story is on both sides, so its subject says nothing.
    matrix, is_first = sparse.vstack([first, other]).tocsr(), np.arange(2 * first.shape[0]) < first.shape[0]

    def loss(weights: Floats) -> tuple[float, Floats]:
        words, logits = weights[:-1], matrix @ weights[:-1] + weights[-1]
        errors = expit(logits) - is_first
        total = (np.logaddexp(0, logits) - is_first * logits).sum() + _RIDGE * words @ words / 2
        return total, np.append(errors @ matrix + _RIDGE * words, errors.sum())

    start = np.zeros(matrix.shape[1] + 1)
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x.astype(np.float32)


def _slots(words: Tokens) -> tuple[Ints, list[Ints]]:
    """Return the number of each word's weight, and of the weights of each sentence's opening words."""
    slots = (words.keys >> np.uint64(64 - _BITS)).view(np.int64)
    places = [np.minimum(words.starts[:-1] + place, words.starts[1:] - 1) for place in range(_OPENING_WORDS)]
    return slots, [slots[rows] ^ (place + 1) for place, rows in enumerate(places)]


def _matrix(words: Tokens) -> Any:
    from scipy import sparse

    anywhere, opening = _slots(words)
    shape = (len(words.lengths), 1 << _BITS)
    rows = offsets(np.full(shape[0], _OPENING_WORDS))
    return sparse.csr_matrix(
        (np.repeat(words.lengths**-0.5, words.lengths), anywhere, words.starts), shape
    ) + sparse.csr_matrix((np.ones(rows[-1]), np.stack(opening, axis=1).ravel(), rows), shape)
