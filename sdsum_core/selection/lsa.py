"""Latent semantic analysis (Gong and Liu 2001), scored as by Steinberger and Ježek 2004.

A story's topics are the eigenvectors of the matrix of its sentences' cosines. A sentence's score is its
length in the space of the strongest topics.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from sdsum_core.arrays import Floats, owners
from sdsum_core.compiled import compiled
from sdsum_core.selection.budget import Selection, by_rank
from sdsum_core.selection.task import Task
from sdsum_core.vectors.space import Vectors, similarities

TOPICS = 2
_MAX_EXACT = 100  # sentences; `eigh` takes cubic time, so a longer story is first projected
_PROJECTED = 32  # dimensions: all but exact for the strongest topics


def select(task: Task) -> Selection:
    vectors, scores = task.vectors, np.zeros(task.batch.starts[-1])
    with threadpool_limits(1):  # BLAS rounds differently on other numbers of threads
        for story, (first, end) in enumerate(pairwise(vectors.starts.tolist())):
            if end - first > _MAX_EXACT:
                scores[first:end] = _lengths(*_strongest_topics(_product(vectors, first, end), end - first))
            elif end > first:
                scores[first:end] = _lengths(*np.linalg.eigh(_cosines(vectors, story)))
    return by_rank(scores, task.budget)


def _lengths(strengths: Floats, topics: Floats) -> Floats:
    """Return the sentences' scores from ascending eigenvalues. Topics tied with the last one count too."""
    weakest = strengths.searchsorted(max(strengths[-TOPICS:][0] / 1.00001, 0))
    return np.sqrt(topics[:, weakest:] ** 2 @ strengths[weakest:])


@compiled
def _cosines(vectors: Vectors, story: int) -> Floats:
    first, end = vectors.starts[story], vectors.starts[story + 1]
    matrix = np.empty((end - first, end - first), np.float64)
    for i in range(len(matrix)):
        similarities(vectors, story, first + i, matrix[i])
    return matrix


def _product(vectors: Vectors, first: int, end: int) -> Callable[[Floats], Floats]:
    """Return a function that multiplies by a story's matrix of cosines, without ever holding that matrix."""
    if vectors.dense.shape[1]:
        dense = vectors.dense[first:end]
        return lambda values: dense @ (values.astype(np.float32) @ dense)
    starts, columns, weights = vectors.by_sentence
    rows, entries = owners(starts[first : end + 1]), slice(starts[first], starts[end])
    columns, weights = columns[entries] - columns[entries].min(), weights[entries]
    return lambda values: np.bincount(
        rows, weights * np.bincount(columns, weights * values[rows])[columns], len(values)
    )


def _strongest_topics(product: Callable[[Floats], Floats], size: int) -> tuple[Floats, Floats]:
    """Return eigenvalues and eigenvectors as `eigh` does, but only those within a small Krylov subspace."""
    random = np.random.default_rng(0)
    basis, images = np.empty((2, _PROJECTED, size))
    for k in range(_PROJECTED):
        # A little noise gives a new direction once the matrix has no more to give.
        direction = (images[k - 1] if k else 0) + 1e-10 * random.standard_normal(size)
        for _ in range(2):  # once leaves rounding errors that would grow
            direction -= basis[:k] @ direction @ basis[:k]
        basis[k] = direction / np.linalg.norm(direction)
        images[k] = product(basis[k])
    strengths, topics = np.linalg.eigh(basis @ images.T)
    return strengths, basis.T @ topics
